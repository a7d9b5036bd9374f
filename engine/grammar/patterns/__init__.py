"""The language in which `engine/data/mistakes` describes mistakes. See docs/feedback.md."""
