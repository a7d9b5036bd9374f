"""The scale, a teacher's labels and adjustment, and the change between two tries."""
