"""Find the stretches of an answer that are in another voice or another language."""
