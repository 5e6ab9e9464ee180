"""Noticing that training has diverged."""

import math

from w2v.arrays import Floats

LARGEST_WEIGHT = 1000
"""Weights of useful vectors are below about 10. Beyond this, every score is off the sigmoid's table."""
WATCHED_ROWS = 64
"""Divergence shows in the rows that are used most, so at ordinary rates only this many of each matrix are read."""
HUGE_ALPHA = 0.5
"""Above this rate, one step can throw a rare row far out, so every row is read."""


def require_steady(loss: float, alpha: float, vectors: Floats, syn1neg: Floats | None, syn1: Floats | None) -> None:
    """Raise a FloatingPointError if an epoch at the rate `alpha` has left weights that are huge or not finite."""
    rows = len(vectors) if alpha > HUGE_ALPHA else WATCHED_ROWS
    # Frequent words come first, and the tree's busiest nodes last.
    watched = [matrix[:rows] for matrix in (vectors, syn1neg) if matrix is not None]
    watched += [] if syn1 is None else [syn1[-rows:]]
    if not (math.isfinite(loss) and all(m.min() > -LARGEST_WEIGHT and m.max() < LARGEST_WEIGHT for m in watched)):
        raise FloatingPointError(
            f"training diverged, and some weights are beyond ±{LARGEST_WEIGHT:,} or not finite: "
            f"alpha={alpha:g} is too large, or the vectors held such values or NaN to begin with"
        )
