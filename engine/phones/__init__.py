"""The phone scorer: from a text and encoder states to a score for every word and sound."""
