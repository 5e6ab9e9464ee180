"""Finding the rotation that takes one table of vectors onto another."""

import logging
from collections.abc import Iterable
from itertools import batched

import numpy as np

from w2v.arrays import Array, Key
from w2v.vectors.missing import listed
from w2v.vectors.table import VectorTable, unit

logger = logging.getLogger(__name__)
_KEYS_AT_ONCE = 1 << 14


def rotation_between(source: VectorTable, target: VectorTable, keys: Iterable[Key] | None) -> Array:
    """Solve the orthogonal Procrustes problem, for `KeyedVectors.align_to`.

    Args:
        source: The vectors to turn.
        target: The vectors to turn them towards.
        keys: The keys to match, or None for all. Those that either table lacks are passed over.

    Returns:
        The orthogonal matrix R for which the cosines between `source[key] @ R` and `target[key]` have the largest sum.

    Raises:
        ValueError: The vectors differ in size or are not finite, or the tables share none of the keys.
    """
    size = source.vector_size
    if size != target.vector_size:
        raise ValueError(f"cannot align vectors of size {size} to vectors of size {target.vector_size}")
    wanted = source.key_to_index if keys is None else dict.fromkeys(listed("keys", keys))
    shared = [key for key in wanted if key in source.key_to_index and key in target.key_to_index]
    if not shared:
        examples = f"One has keys like {source.index_to_key[:3]}, and the other like {target.index_to_key[:3]}"
        raise ValueError(f"there is no key that both tables have, so there is nothing to align them by. {examples}")
    products = np.zeros((size, size))
    for some in batched(shared, _KEYS_AT_ONCE, strict=False):
        products += unit(source[some].astype(float)).T @ unit(target[some].astype(float))
    if not np.isfinite(products).all():
        raise ValueError("cannot align vectors that hold NaN or infinity")
    if len(shared) < size:
        logger.warning("%d shared keys are too few to fix a rotation of %d dimensions", len(shared), size)
    left, agreement, right = np.linalg.svd(products)
    logger.info("aligned by %d shared keys, whose mean cosine is now %.3f", len(shared), agreement.sum() / len(shared))
    return left @ right
