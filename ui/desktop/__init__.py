"""The desktop window and its microphone."""
