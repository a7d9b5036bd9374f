"""The SpeechLLM: one reply of labels and a rationale, from speech."""
