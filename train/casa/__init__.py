"""Training and evaluating CASA."""
