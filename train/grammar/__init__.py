"""Training and measuring the grammar tagger."""
