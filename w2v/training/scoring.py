"""The log probability of sentences. The weights are only read, so they may be mapped read-only from a file."""

from collections.abc import Iterable, Iterator
from dataclasses import replace

import numpy as np

from w2v import _core
from w2v.arrays import Array, Counts, Floats
from w2v.machine import simd
from w2v.settings import Settings
from w2v.training import tuning
from w2v.training.spec import window_arguments
from w2v.training.tables import ALWAYS, Tables
from w2v.weights import tree as trees
from w2v.weights.matrices import Matrices


def log_probabilities(sentences: Iterable[Counts], settings: Settings, tables: Tables, matrices: Matrices) -> Floats:
    """Score sentences by all of their whole windows, without subsampling.

    Args:
        sentences: The rows of each sentence's known words.
        settings: Those of a model with `hs` or `full_softmax`.
        tables: The model's tables.
        matrices: The model's weights.

    Returns:
        For each sentence, the sum of the log probabilities of its predictions.
    """
    if settings.hs:
        scores = [score for batch in _batches(sentences) for score in _by_tree(batch, settings, tables, matrices)]
    else:
        scores = [_by_softmax(words, settings, matrices) for words in sentences]
    return np.array(scores, np.float32)


def _batches(sentences: Iterable[Counts]) -> Iterator[list[Counts]]:
    batch, tokens = [], 0
    for words in sentences:
        batch.append(words)
        tokens += len(words) + 1
        if tokens >= tuning.TOKENS_SCORED_AT_ONCE:
            yield batch
            batch, tokens = [], 0
    if batch:
        yield batch


def _by_tree(batch: list[Counts], settings: Settings, tables: Tables, matrices: Matrices) -> list[float]:
    """Training at a learning rate of zero leaves nothing but the loss.

    The kernel writes to its rows even then. So it is given a small model with copies of just the rows that are needed.
    """
    words, tokens = np.unique(np.concatenate(batch), return_inverse=True)
    if tables.tree is None or not len(tables.tree) or not len(words):
        return [0.0] * len(batch)
    tree, nodes, leaves = trees.part_for(tables.tree, tables.paths, words)
    vectors = np.zeros((len(tree) + 1, settings.vector_size), np.float32)
    vectors[leaves] = matrices["vectors"][words]
    network = _core.Network(
        input=vectors,
        keep=np.full(len(vectors), ALWAYS, np.uint32),
        nodes=np.require(matrices["syn1"][nodes], np.float32, ["C", "W"]),
        paths=_core.HuffmanPaths(tree),
        **window_arguments(replace(settings, shrink_windows=False)),
    )
    worker, encoded = _core.Worker(network, simd()), (leaves[tokens] << 1).astype(np.uint32)
    losses, start = [0.0], 0
    for length in map(len, batch):
        worker.load(encoded[start : start + length], 0, length, 0, 0, 0, 0, 0)
        while worker.run(tuning.FLOPS_BETWEEN_CHECKS):
            pass
        losses.append(worker.tally[2])
        start += length
    return (0 - np.diff(losses)).tolist()


def _by_softmax(words: Counts, settings: Settings, matrices: Matrices) -> float:
    """Every prediction reads the whole output matrix, so this is done with matrix products and not by the kernel."""
    if len(words) < 2:
        return 0.0
    left, right = settings.window_sides
    places, outputs = np.arange(len(words)), matrices["syn1neg"]
    first, end = np.maximum(places - left, 0), np.minimum(places + right + 1, len(words))
    neighbours = end - first - 1

    def sum_over_windows(rows: Array) -> Array:
        totals = np.cumsum(np.concatenate([np.zeros_like(rows[:1]), rows]), axis=0, dtype=float)
        return totals[end] - totals[first] - rows

    # At each place, `hidden` makes `predictions` predictions, of words whose output rows add up to `predicted`.
    if settings.sg:
        hidden, predicted, predictions = matrices["vectors"][words], sum_over_windows(outputs[words]), neighbours
    else:
        hidden, predicted, predictions = (
            sum_over_windows(matrices["vectors"][words]),
            outputs[words],
            np.minimum(neighbours, 1),
        )
        hidden /= np.maximum(neighbours, 1)[:, None] if settings.cbow_mean else 1
    total, step = 0.0, max(tuning.LOGITS_AT_ONCE // len(outputs), 1)
    for start in range(0, len(words), step):
        part = slice(start, start + step)
        logits = hidden[part].astype(np.float32) @ outputs.T
        highest = logits.max(axis=1)
        normaliser = highest + np.log(np.exp(logits - highest[:, None]).sum(axis=1, dtype=float))
        scores = (hidden[part] * predicted[part]).sum(axis=1) - predictions[part] * normaliser
        total += scores[predictions[part] > 0].sum()
    return total
