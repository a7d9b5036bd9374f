"""Training and evaluating the relevance check."""
