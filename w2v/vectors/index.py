"""Approximate search. faiss finds candidates among 8-bit copies of the vectors, and they are then scored exactly."""

import math
from typing import Any

import numpy as np

from w2v.arrays import Array, Counts, Floats, Key
from w2v.extras import import_extra
from w2v.formats import native
from w2v.formats.files import File, name_of
from w2v.formats.pickling import PickledAsDocument
from w2v.formats.saved import load_document
from w2v.vectors import search
from w2v.vectors.table import VectorTable, divided, unit

_ROWS_AT_ONCE = 1 << 15
_SAMPLES_A_CELL = 40
_ROUNDS_ON_ALL_ROWS = 3
_TRIAL_QUERIES = 500
_IN_THE_DOCUMENT = ("probes", "_centroids", "_cells", "_fingerprint", "_norms", "_faiss")


def _units(table: VectorTable, rows: slice | Counts) -> Floats:
    """Some rows of the table at length 1, as float32, with zeros in place of NaN."""
    vectors = divided(np.asarray(table.vectors[rows], np.float32), table._norms()[rows, None].astype(np.float32))
    return np.ascontiguousarray(np.nan_to_num(vectors, copy=False))  # faiss's add_preassigned assumes C order


def _spread(rows: int, count: int) -> Counts:
    """Up to `count` distinct row numbers below `rows`, in order. They are random, but the same on every call."""
    return np.sort(np.random.default_rng(0).choice(rows, min(rows, count), replace=False))


def _assign(table: VectorTable, centroids: Floats) -> tuple[Array, Floats]:
    """Run one round of k-means, and return each row's cell and the cells' new centroids."""
    cells, sums = np.empty(len(table), np.int32), np.zeros_like(centroids)
    for start in range(0, len(table), _ROWS_AT_ONCE):
        units = _units(table, slice(start, start + _ROWS_AT_ONCE))
        chosen = search.nearest(centroids, np.ones(len(centroids)), units, 1)[0][:, 0]
        cells[start : start + len(units)] = chosen
        order = np.argsort(chosen)
        occupied, firsts = np.unique(chosen[order], return_index=True)
        for cell, members in zip(occupied.tolist(), np.split(order, firsts[1:]), strict=True):
            sums[cell] += units[members].sum(axis=0)
    return cells, unit(sums)


def _fingerprint(table: VectorTable) -> Floats:
    """A sample of the vectors, by which an index recognises the table that it was built on."""
    return np.nan_to_num(np.asarray(table.vectors[:: len(table) // 256 + 1], np.float32))


def _quantized(table: VectorTable, centroids: Floats, cells: Array) -> Any:
    """A faiss index that holds an 8-bit copy of each vector, filed under its cell."""
    faiss, ivf_tools = import_extra("faiss", "ann"), import_extra("faiss.contrib.ivf_tools", "ann")
    coarse = faiss.IndexFlatIP(table.vector_size)
    coarse.add(centroids)
    index = faiss.IndexIVFScalarQuantizer(
        coarse, table.vector_size, len(centroids), faiss.ScalarQuantizer.QT_8bit, faiss.METRIC_INNER_PRODUCT, False
    )
    index.train(_units(table, _spread(len(table), _ROWS_AT_ONCE)))
    for start in range(0, len(table), _ROWS_AT_ONCE):
        rows = slice(start, start + _ROWS_AT_ONCE)
        ivf_tools.add_preassigned(index, _units(table, rows), cells[rows].astype(np.int64))
    return index


class Index(PickledAsDocument):
    """An index for approximate search. `KeyedVectors.build_index` makes one, and `load_index` opens a saved one.

    The vectors are divided into clusters, called cells, each with a centroid. A query searches only the cells whose
    centroids are closest to it.

    Args:
        table: The vectors to search.
        centroids: A row of length 1 for each cell.
        cells: The number of each vector's cell.
        probes: How many cells a query searches. It is kept as an attribute, which you may change: more cells take
            longer, and find more of the true neighbours.

    Raises:
        ImportError: faiss, which the `ann` extra installs, is missing.

    Example:
        >>> from w2v import KeyedVectors
        >>> vectors = KeyedVectors(2)
        >>> vectors.add_vectors(["cat", "kitten", "car"], [[1, 0], [1, 0.1], [0, 1]])
        >>> index = vectors.build_index()
        >>> vectors.most_similar("cat", topn=1, indexer=index)[0][0]
        'kitten'
    """

    _pickled_as = "Index"

    def __init__(self, table: VectorTable, centroids: Floats, cells: Array, probes: int) -> None:
        self._table, self._norms = table, table._norms()
        self._centroids, self._cells, self.probes = centroids, cells, probes
        self._fingerprint = _fingerprint(table).copy()
        self._faiss = _quantized(table, centroids, cells)

    def _document(self) -> native.Document:
        tensors = {"centroids": self._centroids, "cells": self._cells, "fingerprint": self._fingerprint}
        return native.Document("index", {"probes": self.probes}, tensors)

    def _pickled_parts(self) -> tuple[native.Document | None, dict[str, Any]]:
        document = self._document()
        # Unlike a file, a pickle holds faiss's 8-bit vectors, because it is often sent to many processes.
        document.tensors |= {"norms": self._norms, "faiss": import_extra("faiss", "ann").serialize_index(self._faiss)}
        return document, self._attributes_except(_IN_THE_DOCUMENT)

    def _restore_document(self, document: native.Document) -> None:
        tensors, self.probes = document.tensors, document.fields["probes"]
        self._centroids, self._cells = tensors["centroids"], tensors["cells"]
        self._fingerprint, self._norms = tensors["fingerprint"], tensors["norms"]
        self._faiss = import_extra("faiss", "ann").deserialize_index(np.asarray(tensors["faiss"]))

    @classmethod
    def build(cls, table: VectorTable, recall: float) -> Index:
        """Cluster a table's vectors, and choose how many cells a query must search.

        Args:
            table: The vectors to index.
            recall: The share of a query's ten true nearest neighbours that it should find, above 0 and at most 1.

        Returns:
            The index.

        Raises:
            ValueError: The table is empty, or `recall` is out of range.
        """
        if not 0 < recall <= 1 or not len(table):
            raise ValueError(
                f"an index needs some vectors and a recall above 0 and at most 1, not {len(table)} and {recall}"
            )
        count = max(min(int(2 * math.sqrt(len(table))), len(table) // _SAMPLES_A_CELL), 1)
        means = import_extra("faiss", "ann").Kmeans(
            table.vector_size, count, niter=10, spherical=True, min_points_per_centroid=1
        )
        means.train(_units(table, _spread(len(table), count * _SAMPLES_A_CELL)))
        # A sample misses small clusters, which are then scattered over many cells. Rounds on all rows gather them.
        centroids = means.centroids
        for _ in range(_ROUNDS_ON_ALL_ROWS):
            cells, centroids = _assign(table, centroids)

        # A query finds a true neighbour if it searches that neighbour's cell. So for some trial queries, rank the
        # cells by closeness, note the place of each true neighbour's cell, and search enough cells to reach `recall`.
        queries = _units(table, np.random.default_rng(1).integers(len(table), size=_TRIAL_QUERIES))
        truth = search.nearest(table.vectors, table._norms(), queries, min(11, len(table)))[0]
        closeness = queries @ centroids.T
        places = np.take_along_axis((-closeness).argsort(axis=1).argsort(axis=1), cells[truth[:, len(table) > 1 :]], 1)
        probes = count if recall == 1 else int(np.quantile(places, recall, method="higher")) + 1
        return cls(table, centroids, cells, probes)

    def search(self, table: VectorTable, queries: Floats, topn: int) -> tuple[Counts, Floats]:
        """Find the nearest vectors to each of several queries.

        Args:
            table: The vectors that the index was built on.
            queries: A row of length 1 for each query.
            topn: How many neighbours to find for each.

        Returns:
            The neighbours' row numbers and their exact cosines. Each is a matrix with a row for each query, best
            first. A row number of -1 means that there are no more neighbours.

        Raises:
            ValueError: The vectors are not those that the index was built on.
        """
        norms = table._norms()
        if norms is not self._norms:
            if not np.array_equal(norms, self._norms, equal_nan=True) or not np.array_equal(
                _fingerprint(table), self._fingerprint
            ):
                raise ValueError("this index was built on other vectors, or they have changed since: build it again")
            self._norms = norms
        topn = min(topn, len(table))
        self._faiss.nprobe = self.probes
        found = self._faiss.search(np.nan_to_num(queries), min(2 * topn + 8, len(table)))[1]
        ranking = search.Ranking(*found.shape)
        for at, (query, rows) in enumerate(zip(queries, found, strict=True)):
            if rows[topn - 1] < 0:  # the cells that were searched hold too few vectors, so search them all
                rows = search.nearest(table.vectors, norms, query[None], len(rows))[0][0]
            scores = divided(table.vectors[rows] @ query, norms[rows])
            usable = (rows >= 0) & ~np.isnan(scores)
            ranking.rows[at], ranking.scores[at] = np.where(usable, rows, -1), np.where(usable, scores, -np.inf)
        rows, scores = ranking.result()
        return rows[:, :topn], scores[:, :topn]

    def most_similar(self, vector: Array, num_neighbors: int) -> list[tuple[Key, float]]:
        """Find the nearest keys to a vector. This is the method that gensim's indexers have.

        Args:
            vector: The query, of any length.
            num_neighbors: How many keys to find.

        Returns:
            (key, cosine) pairs, best first.

        Raises:
            ValueError: The vectors have changed since the index was built.
        """
        rows, scores = self.search(self._table, unit(np.asarray(vector, np.float32))[None], num_neighbors)
        return [
            (self._table.index_to_key[row], float(score))
            for row, score in zip(rows[0], scores[0], strict=True)
            if row >= 0
        ]

    def save(self, fname: File) -> None:
        """Save the cells, which are what takes time to find. `KeyedVectors.load_index` opens the file.

        Args:
            fname: A path, a URL or an open binary file. The vectors are not in it, so save them too.

        Raises:
            OSError: The file cannot be written.
        """
        native.save(fname, self._document())

    @classmethod
    def load(cls, fname: File, table: VectorTable) -> Index:
        """Open a saved index. Nothing in the file is run.

        Args:
            fname: A path, a URL or an open binary file.
            table: The vectors that the index was built on.

        Returns:
            The index.

        Raises:
            ValueError: The file is damaged, or is not an index of these vectors.
        """
        document = load_document(fname, ["index"])
        with native.refusing_damage(name_of(fname)):
            centroids, cells, fingerprint = (document.tensors[name] for name in ("centroids", "cells", "fingerprint"))
            probes = max(int(document.fields["probes"]), 1)
            if cells.min() < 0 or cells.max() >= len(centroids) or centroids.shape[1:] != fingerprint.shape[1:]:
                raise ValueError("its cells do not fit its centroids")
        if cells.shape != (len(table),) or not np.array_equal(fingerprint, _fingerprint(table)):
            raise ValueError(f"{name_of(fname)} is an index of other vectors")
        return cls(table, centroids, cells, probes)
