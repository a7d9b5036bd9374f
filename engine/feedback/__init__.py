"""What a learner reads: the rationale and its check, the tips, and a strength."""
