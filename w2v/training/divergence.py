"""Noticing that training has diverged."""

import math

from w2v.training import tuning
from w2v.weights.matrices import Layout, Matrices, RowKind


def require_steady(loss: float, alpha: float, matrices: Matrices, layout: Layout) -> None:
    """Check the weights that an epoch has left.

    Args:
        loss: The epoch's total loss.
        alpha: The highest learning rate of the run.
        matrices: The weights by name.
        layout: What their rows stand for.

    Raises:
        FloatingPointError: The loss or some weights are huge or not finite.
    """
    rows, limit = tuning.WATCHED_ROWS, tuning.LARGEST_WEIGHT
    # The rows that are used most come first, except that a tree's busiest nodes come last.
    watched = (
        matrix if alpha > tuning.HUGE_ALPHA else matrix[-rows:] if layout.get(name) is RowKind.NODES else matrix[:rows]
        for name, matrix in matrices.items()
        if len(matrix)
    )
    if not (math.isfinite(loss) and all(part.min() > -limit and part.max() < limit for part in watched)):
        raise FloatingPointError(
            f"training diverged, and some weights are beyond ±{limit:,} or not finite: "
            f"alpha={alpha:g} is too large, or the vectors held such values or NaN to begin with"
        )
