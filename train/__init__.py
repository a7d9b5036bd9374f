"""Corpora, losses, trainers and metrics, which make the bundles that the engine loads."""
