"""Working through the queue: in a thread of the app, or in `oracy worker` processes."""
