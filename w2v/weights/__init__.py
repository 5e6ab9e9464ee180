"""A model's named matrices, how they start, and how they grow with its vocabulary. Nothing here knows of corpora."""
