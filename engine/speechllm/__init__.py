"""The SpeechLLM: it takes speech, and replies with labels and a rationale."""
