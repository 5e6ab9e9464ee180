"""The random vectors that training starts from."""

from collections.abc import Sequence

import numpy as np

from w2v.arrays import Floats, aligned_zeros
from w2v.parallel import ordered_map

_FLOATS_AT_ONCE = 1 << 19


def random_vectors(rows: int, size: int, seed: int | Sequence[int], workers: int) -> Floats:
    """Draw the numbers that gensim starts from, which are uniform in [-1, 1) / size.

    Args:
        rows: How many vectors to make.
        size: How many numbers each has.
        seed: The seed of NumPy's generator.
        workers: The threads that share the work. The result does not depend on them.

    Returns:
        The matrix.
    """
    vectors = aligned_zeros((rows, size))

    def fill(start: int) -> None:
        part = vectors.reshape(-1)[start : start + _FLOATS_AT_ONCE]
        # `Generator.random` makes two floats of 24 bits from each step of the generator. This makes the same, faster.
        bits = np.random.PCG64(seed).advance(start // 2).random_raw((len(part) + 1) // 2).view(np.uint32)[: len(part)]
        bits >>= 8
        bits -= 1 << 23
        np.divide(bits.view(np.int32), np.float32(size << 23), out=part, dtype=np.float32)

    list(ordered_map(fill, range(0, vectors.size, _FLOATS_AT_ONCE), workers, queued=workers))
    return vectors
