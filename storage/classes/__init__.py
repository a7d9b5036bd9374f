"""Classes, with their learners, assignments and marks."""
