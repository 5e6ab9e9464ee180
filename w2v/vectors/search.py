"""Exact search for the highest cosines, by blocked matrix products in bounded memory."""

import threading
from itertools import takewhile

import numpy as np

from w2v import _core
from w2v.arrays import Array, Counts, Floats
from w2v.machine import simd, usable_cores
from w2v.parallel import ordered_map

_QUERIES_AT_ONCE = 4096
_DOTS_AT_ONCE = 1 << 21  # 8 MB of dot products
_PANEL = 32  # the most queries that the compiled product takes at once; with fewer, NumPy's is used
_PRODUCTS_BETWEEN_CHECKS = 1 << 30  # how much a thread multiplies before it checks whether to stop, as on Ctrl-C


class Ranking:
    """The `topn` best rows that each of a number of queries has been offered so far, and their scores."""

    def __init__(self, queries: int, topn: int) -> None:
        self.scores = np.full((queries, topn), -np.inf, np.float32)
        self.rows = np.full((queries, topn), -1, np.int64)

    def offer(self, dots: Array, norms: Array, first_row: int = 0, analogies: Counts | None = None) -> None:
        """Consider a block of rows, which starts at `first_row`. A score is a dot product divided by one of `norms`.

        `dots` has a line for each query and a column for each row. With `analogies` it has a line for each word
        instead, and the query (a, b, c) takes line b plus line c minus line a.
        """
        if self.scores.size:
            dots, norms = np.ascontiguousarray(dots, np.float32), np.ascontiguousarray(norms, np.float32)
            _core.rank(self.scores, self.rows, dots, norms, first_row, analogies)

    def result(self) -> tuple[Counts, Floats]:
        """Each query's rows and scores, the best first. A place that nothing filled has the row -1."""
        order = np.arange(len(self.rows))[:, None], np.lexsort((self.rows, -self.scores))
        return self.rows[order], self.scores[order]


def _search(vectors: Array, norms: Array, queries: Array, topn: int, analogies: Counts | None) -> tuple[Counts, Floats]:
    """Search with NumPy's matrix product, a block of rows at a time. `Ranking.offer` explains `analogies`."""
    ranking = Ranking(len(queries if analogies is None else analogies), topn)
    queries = queries.astype(np.float32, copy=False)
    copied = vectors.dtype != np.float32 or not vectors.flags.c_contiguous
    step = max(_DOTS_AT_ONCE // max(len(queries), vectors.shape[1] if copied else 1), 256)
    dots = np.empty(len(queries) * min(step, len(vectors)), np.float32)
    for start in range(0, len(vectors), step):
        block = np.asarray(vectors[start : start + step], np.float32)
        with np.errstate(invalid="ignore", over="ignore"):
            product = np.dot(queries, block.T, out=dots[: len(queries) * len(block)].reshape(-1, len(block)))
        ranking.offer(product, norms[start : start + step], start, analogies)
    return ranking.result()


def _scan(vectors: Array, norms: Array, queries: Array, topn: int) -> tuple[Counts, Floats]:
    """Search with the compiled product, which ranks without storing the dot products. Threads share out the queries."""
    ranking, stop, cores = Ranking(len(queries), topn), threading.Event(), usable_cores()
    queries, norms = np.ascontiguousarray(queries, np.float32), np.ascontiguousarray(norms, np.float32)
    share = min(-(-len(queries) // (cores * _PANEL)) * _PANEL, _QUERIES_AT_ONCE)
    step = _PRODUCTS_BETWEEN_CHECKS // (max(share, 256) * vectors.shape[1]) + 1

    def scan(first: int) -> None:
        part = slice(first, first + share)
        for start in takewhile(lambda _: not stop.is_set(), range(0, len(vectors), step)):
            block = np.ascontiguousarray(vectors[start : start + step], np.float32)
            _core.scan(
                ranking.scores[part],
                ranking.rows[part],
                queries[part],
                block,
                norms[start : start + step],
                start,
                simd(),
            )

    list(ordered_map(scan, range(0, len(queries), share), cores, on_exit=stop.set))
    return ranking.result()


def nearest(vectors: Array, norms: Array, queries: Array, topn: int) -> tuple[Counts, Floats]:
    """The `topn` rows of `vectors` closest to each of `queries`, and their cosines.

    `norms` holds the length of each of `vectors`. The queries must have length 1.
    """
    if len(queries) < _PANEL or not topn:
        return _search(vectors, norms, queries, topn, None)
    return _scan(vectors, norms, queries, topn)


def nearest_to_analogies(vectors: Array, norms: Array, units: Array, questions: Counts, topn: int) -> Counts:
    """Find the `topn` rows of `vectors`, whose lengths are `norms`, that are closest to each b + c - a.

    Each of `questions` is (a, b, c), which are rows of the unit vectors `units`.
    Questions share most of their words, so each word's cosines are worked out once and then added up.
    """
    answers = np.empty((len(questions), topn), np.int64)
    for start in range(0, len(questions), _QUERIES_AT_ONCE):
        part = questions[start : start + _QUERIES_AT_ONCE]
        words, terms = np.unique(part, return_inverse=True)
        answers[start : start + len(part)] = _search(vectors, norms, units[words], topn, terms.reshape(part.shape))[0]
    return answers
