"""Recommending the next item, from vectors that are learned on sessions or baskets."""

from w2v.recommend.recommender import Recommender

__all__ = ["Recommender"]
