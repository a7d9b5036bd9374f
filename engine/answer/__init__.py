"""One answer, live or uploaded: its words, pauses and fillers."""
