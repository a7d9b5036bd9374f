"""The learner's own answer, one level better: a language model's rewrite, and the checks on it."""
