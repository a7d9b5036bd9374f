"""Whisper's encoder and decoder, and the transcript that they give."""
