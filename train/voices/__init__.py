"""Train and evaluate the head that tells one voice from another."""
