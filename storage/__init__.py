"""People, classes, attempts, marks and the queue. Knows the engine's data types, not its models."""
