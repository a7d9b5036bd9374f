"""Score the queued attempts, in a thread of the app or in `oracy worker` processes."""
