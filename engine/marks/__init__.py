"""The scale, a teacher's labels, adjustment and agreement, change, and counts of sounds."""
