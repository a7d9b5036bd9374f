"""Corpora, losses, trainers and metrics. Writes the bundles that the engine loads."""
