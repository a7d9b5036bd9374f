"""Grammar corrections: a tagger that says what to do with each word."""
