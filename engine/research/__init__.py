"""A view inside one score, and figures over many. Start at `engine.research.inside`."""
