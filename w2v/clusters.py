"""Finding tight groups of common words, and laying them out side by side, for a picture of vectors as a whole."""

import math

import numpy as np

from w2v.arrays import Array, Key
from w2v.vectors.keyed_vectors import KeyedVectors
from w2v.vectors.table import unit

MOST_CLUSTERS = 12
_CANDIDATES = 3000  # rarer words form tighter groups, but ones that few readers would recognise
_STOP_WORDS = 100
_RADIUS = 0.27  # of a cluster's patch, where the patches' centres are 1 apart


def unit_rows(vectors: KeyedVectors, keys: list[Key]) -> Array:
    """Return the vectors of `keys` at length 1, with zeros for any that is not finite."""
    return unit(np.nan_to_num(vectors[keys].astype(float), posinf=0, neginf=0))


def principal_plane(rows: Array) -> Array:
    """Return each of the `rows` as a point in the plane of their first two principal components."""
    left, singular, _ = np.linalg.svd(rows - rows.mean(axis=0), full_matrices=False)
    return np.pad(left * singular, ((0, 0), (0, 1)))[:, :2]


def find_clusters(vectors: KeyedVectors, size: int) -> list[list[Key]]:
    """Choose groups of common keys that are alike within each group, and unlike the other groups.

    The keys are taken to be in order of frequency, as they are in a model. The very first are left out, because in
    text they are words such as "the".

    Args:
        vectors: The vectors to search. There must be at least one.
        size: The number of keys in a group. It is less only where there are too few keys for one group.

    Returns:
        Up to `MOST_CLUSTERS` groups, with no key in two of them. The first key of each is the one at its centre.
    """
    filled = vectors._filled()
    keys = vectors.index_to_key[min(_STOP_WORDS, filled // 20) : filled][:_CANDIDATES]
    units = unit_rows(vectors, keys)
    units = unit(units - units.mean(axis=0)).astype(np.float32)  # what all words share would hide the differences
    size, cosines = min(size, len(keys)), units @ units.T
    np.fill_diagonal(cosines, 2)  # a key comes first in its own group, even if another has the same vector
    members = np.argpartition(-cosines, size - 1, axis=1)[:, :size].copy()
    means = units[members].mean(axis=1)
    tightness, directions = np.linalg.norm(means, axis=1), unit(means)

    clusters, likeness, is_free = list[list[Key]](), np.zeros(len(keys)), np.ones(len(keys), bool)
    while len(clusters) < MOST_CLUSTERS and is_free.any():
        best = int(np.where(is_free, tightness - likeness, -np.inf).argmax())
        clusters.append([keys[row] for row in sorted(members[best], key=lambda row: -cosines[best, row])])
        likeness = np.maximum(likeness, directions @ directions[best])
        is_free &= ~np.isin(members, members[best]).any(axis=1)
    return clusters


def side_by_side(vectors: KeyedVectors, clusters: list[list[Key]]) -> Array:
    """Give each cluster a patch of a grid, and project its keys within that patch.

    One projection of all the keys would pile the clusters up, since a plane keeps only two of their many directions.

    Args:
        vectors: The vectors of the keys.
        clusters: The groups of keys.

    Returns:
        A point for each key, in the order of `clusters`.
    """
    columns, patches = math.ceil(math.sqrt(len(clusters))), []
    for number, cluster in enumerate(clusters):
        points, (row, column) = principal_plane(unit_rows(vectors, cluster)), divmod(number, columns)
        patches.append(points * _RADIUS / np.maximum(np.abs(points).max(axis=0), 1e-6) + (column, -row))
    return np.vstack(patches)
