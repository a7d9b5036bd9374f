"""The stages that work on answers: transcription, pronunciation, fluency and own words."""
