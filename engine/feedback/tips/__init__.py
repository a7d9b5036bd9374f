"""The tips of each criterion, the choice among them, and a strength."""
