"""The profile: six criteria, each with its evidence and what the next level does."""
