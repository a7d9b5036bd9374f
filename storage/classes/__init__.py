"""Classes, assignments and marking."""
