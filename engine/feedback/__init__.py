"""Feedback for the learner: the rationale and its check, the tips, and a strength."""
