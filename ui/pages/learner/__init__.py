"""The learners' pages."""
