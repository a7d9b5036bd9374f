"""The model voice."""
