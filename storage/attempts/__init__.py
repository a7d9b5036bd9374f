"""Recordings, attempts, and the queue that scores them."""
