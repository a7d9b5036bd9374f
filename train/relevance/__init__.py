"""Setting and measuring the relevance check."""
