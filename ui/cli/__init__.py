"""The commands for learners and schools."""
