"""Check whether an attempt answers its questions."""
