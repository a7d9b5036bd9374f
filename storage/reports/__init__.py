"""Figures over many attempts, for learners, teachers and researchers."""
