"""Training and evaluating the phone scorer."""
