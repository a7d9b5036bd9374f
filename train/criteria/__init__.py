"""Train and evaluate the criteria."""
