"""Read a recording, measure it, refuse it if need be, and cut it into windows."""
