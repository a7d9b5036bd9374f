"""Text to speech, for the model voice."""
