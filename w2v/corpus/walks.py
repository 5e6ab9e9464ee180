"""`Walks`: a graph as a corpus of random walks."""

import hashlib
from collections.abc import Iterator
from functools import cached_property, partial
from typing import Any, NamedTuple

import numpy as np

from w2v import _core
from w2v.arrays import Array, Key
from w2v.corpus.edges import EdgeColumns, Edges
from w2v.corpus.numbered import Job, Numbered
from w2v.corpus.readers import decoded_sentences
from w2v.corpus.records import files_named
from w2v.corpus.source import PIECE_TOKENS, Encodable, Reading
from w2v.formats.files import is_path
from w2v.machine import usable_cores
from w2v.settings import Column, checked_column, real_number, whole_number

_LEAST_BIAS = 1e-30  # its reciprocal, times any number of neighbours, is still an ordinary number


class _Graph(NamedTuple):
    """A graph in the layout of `w2v_graph`, which csrc/graph/walks.h describes."""

    starts: Array
    targets: Array
    sums: Array | None
    symmetric: bool


def _graph(nodes: int, sources: Array, targets: Array, weights: Array | None, directed: bool) -> _Graph:
    """Sort edges by their nodes. A repeated edge becomes one, with the sum of its weights if there are any."""
    if weights is not None:
        if len(bad := weights[~(np.isfinite(weights) & (weights >= 0))]):
            raise ValueError(f"a weight must be a finite number of at least 0, not {bad[0]}. weight=False ignores them")
        sources, targets, weights = sources[weights > 0], targets[weights > 0], weights[weights > 0]
    if not len(sources):
        raise ValueError("the graph has no edges")
    codes = sources.astype(np.int64) << 32 | targets
    if not directed:
        reverse = sources != targets
        codes = np.concatenate([codes, targets[reverse].astype(np.int64) << 32 | sources[reverse]])
        weights = None if weights is None else np.concatenate([weights, weights[reverse]])
    if weights is None:
        codes.sort()
    else:
        order = np.argsort(codes, kind="stable")
        codes, weights = codes[order], weights[order] / weights.max()
    firsts = np.append(True, codes[1:] != codes[:-1])
    codes, sums = codes[firsts], None
    if weights is not None and np.ptp(weights := np.add.reduceat(weights, np.flatnonzero(firsts))):
        sums = np.append(0, (weights / np.bincount(codes >> 32, weights)[codes >> 32]).cumsum())
    starts = np.searchsorted(codes, np.arange(nodes + 1, dtype=np.int64) << 32).astype(np.int64)
    return _Graph(starts, codes.astype(np.uint32), sums, not directed)


class Walks(Encodable):
    """A graph as a corpus of random walks: DeepWalk's, or with `p` and `q`, node2vec's.

    Only the graph is kept. Training makes new walks for each epoch as it goes, on the model's threads. They follow from
    `seed` and the number of epochs that the model has had. Iterating gives those of epoch 0, as lists of nodes.

    A step from v to x has a chance in proportion to that edge's weight. If the walk came to v from t, the weight is
    divided by `p` where x is t, and by `q` where no edge leads from t to x. A walk ends early where no edge leads on.

    Args:
        edges: (source, target) or (source, target, weight) tuples, or an array of such rows; a data frame; a SciPy
            sparse matrix; a NetworkX graph; or files in any form that `corpus_file=` takes. A file is a table, or has
            an edge on each line, or if its name ends in .adjlist, a node and all its neighbours. Ids keep their type,
            which in a text file is str. An id that is neither a str nor an int becomes its str.
        per_node: The walks that start at each node in each epoch.
        length: The nodes in a walk.
        p: Below 1, a walk tends to step back.
        q: Below 1, a walk tends to move away. Above 1, it stays near where it came from.
        directed: Whether edges lead only from source to target. By default they lead both ways, except in a matrix
            and in a directed NetworkX graph.
        source, target: A table's columns, by name or by position from 0. By default they are those called source and
            target, src and dst, from and to, head and tail, or node1 and node2, or else the first two.
        weight: The column of weights, or False to ignore weights. By default it is the one called weight, or the third
            where there is no header. The weights of a repeated edge add up, and without weights it counts once.
        seed: The seed of the walks.
        encoding, unicode_errors: How to decode files, as for `Word2Vec`.

    Raises:
        ValueError: A setting is out of range, a weight is negative or not a number, or there are no edges.
        TypeError: `edges` is of none of these forms.

    Example:
        >>> walks = Walks([("a", "b"), ("b", "c")], per_node=1, length=3, directed=True)
        >>> sorted(walks)
        [['a', 'b', 'c'], ['b', 'c'], ['c']]
    """

    def __init__(
        self,
        edges: Any,
        per_node: int = 10,
        length: int = 80,
        p: float = 1,
        q: float = 1,
        *,
        directed: bool | None = None,
        source: Column | None = None,
        target: Column | None = None,
        weight: Column | None = None,
        seed: int = 1,
        encoding: str = "utf-8",
        unicode_errors: str = "strict",
    ) -> None:
        self._per_node, self._length = whole_number("per_node", per_node, 1), whole_number("length", length, 2)
        self._p, self._q = real_number("p", p, _LEAST_BIAS), real_number("q", q, _LEAST_BIAS)
        self._seed = whole_number("seed", seed, 0)
        columns = EdgeColumns(
            *map(checked_column, ("source", "target", "weight"), (source, target, weight), strict=True)
        )
        found = Edges(columns, Reading(usable_cores(), encoding=encoding, unicode_errors=unicode_errors))
        if (files := files_named(edges)) is None:
            found.add(edges)
        else:
            found.add_files(files)
        self._files, self._nodes = [file for file in files or () if is_path(file)], found.nodes
        self._graph = _graph(len(found.nodes), *found.arrays(), found.directed if directed is None else directed)

    @property
    def nodes(self) -> list[Key]:
        """The id of each node."""
        return self._nodes.keys()

    def epoch(self, number: int) -> Iterator[list[Key]]:
        """Return the walks, as lists of nodes, that a model trains on once it has had `number` epochs."""
        number = whole_number("number", number, 0)
        return decoded_sentences(self._source(Reading(usable_cores())).of_epoch(number).pieces())

    def __iter__(self) -> Iterator[list[Key]]:
        """Yield the walks of epoch 0."""
        return self.epoch(0)

    def __len__(self) -> int:
        """The number of walks in an epoch."""
        return self._per_node * len(self._nodes)

    def __repr__(self) -> str:
        settings = f"per_node={self._per_node}, length={self._length}, p={self._p:g}, q={self._q:g}"
        return f"{type(self).__name__}<{len(self._nodes):,} nodes, {settings}>"

    def __getstate__(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if name != "_walker"}

    @cached_property
    def _walker(self) -> _core.Walker:
        return _core.Walker(*self._graph, self._p, self._q)

    def _jobs(self, epoch: int) -> Iterator[Job]:
        """In each of `per_node` rounds, a walk starts at every node, in a random order. A job makes about a piece."""
        seed = int.from_bytes(
            hashlib.blake2b(f"{self._seed} {epoch}".encode(), digest_size=8, person=b"walks").digest()
        )
        nodes, walks = len(self._nodes), PIECE_TOKENS // self._length + 1
        rounds = max(walks // nodes, 1)
        for first in range(0, self._per_node, rounds):
            origins = self._walker.origins(first, min(rounds, self._per_node - first), seed)
            for at in range(0, len(origins), walks):
                yield partial(self._walker.walk, origins[at : at + walks], self._length, seed, first * nodes + at)

    def _source(self, reading: Reading) -> Numbered:
        return Numbered(self._nodes, self._jobs, reading.workers, self._files, len(self) * self._length, changes=True)
