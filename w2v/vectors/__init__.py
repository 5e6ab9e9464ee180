"""Vectors by key: look-ups, search and evaluation. Nothing here knows about training."""
