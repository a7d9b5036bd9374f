"""Fluency on free speech: what is counted, and the score that the counts give."""
