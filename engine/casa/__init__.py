"""CASA: a CEFR level from delivery (how it was said) and content (what was said)."""
