"""Each person's account and data."""
