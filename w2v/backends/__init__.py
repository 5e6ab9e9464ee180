"""The ways to carry out an epoch: free threads, deterministic rounds, and Ray.

Each follows `w2v.training.backend.Backend`, and knows a model only by its spec and its named matrices.
"""
