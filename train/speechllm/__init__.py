"""Training and measuring the SpeechLLM."""
