"""Read a class list. Start at `roster`."""
