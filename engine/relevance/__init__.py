"""Whether an attempt answers its questions."""
