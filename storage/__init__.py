"""Attempts, recordings and the scoring queue. Knows the engine's data types, not its models."""
