"""How a model's table of tags, `dv`, starts and grows, and how it is laid out in the model's document."""

from typing import Any

import numpy as np

from w2v.arrays import Counts
from w2v.corpus.tags import TagCounts
from w2v.formats.native import Document
from w2v.machine import require_memory
from w2v.settings import Settings
from w2v.vectors.keyed_vectors import KeyedVectors
from w2v.weights.initial import random_vectors

_MOST_UNUSED_ROWS = 1_000_000
COUNTS = ("doc_count", "word_count")
"""The attributes of a tag that hold the number of its documents, and of their tokens."""
PREFIX = "dv."
"""How the names of the tensors of `dv` start."""
BYTES_A_KEY = 150
"""About what a tag takes beside its vector: its key, its entry in a dict and its counts."""


def _in_row_order(old: list[Any], tags: list[Any]) -> list[Any]:
    """The keys of the rows for new `tags`, which follow the `old` ones.

    As in gensim, an int tag is its own row number, so the numbers that no document has get rows too, and the str tags
    come after those. That is given up where it would waste much memory, as with ids from a database.
    """
    numbers = [tag for tag in tags if type(tag) is int]
    if not numbers or min(numbers) < len(old) or max(numbers) - len(old) - len(numbers) >= _MOST_UNUSED_ROWS:
        return tags
    if old != list(range(len(old))):
        return tags
    return [*range(len(old), max(numbers) + 1), *(tag for tag in tags if type(tag) is not int)]


def counts_of(dv: KeyedVectors, name: str) -> Counts:
    """Return a copy of the attribute `name` of each tag in `dv`, which is 0 where that is not known."""
    return np.array(dv.expandos.get(name, np.zeros(len(dv))), np.int64)


def adopt(dv: KeyedVectors, tags: TagCounts, settings: Settings, update: bool) -> None:
    """Give `dv` a random row for each of `tags`, drawn as `settings` say. An `update` keeps the rows that it has."""
    old, size = dv.index_to_key if update else [], settings.vector_size
    keys = _in_row_order(old, [tag for tag in tags.keys if tag not in dv.key_to_index] if update else tags.keys)
    require_memory(
        (len(old) + len(keys)) * (4 * size + BYTES_A_KEY), f"{len(old) + len(keys):,} tags with vector_size={size}"
    )
    vectors = random_vectors(len(keys), size, [settings.seed, len(old), 2], settings.workers)
    first = len(old)
    if update:
        dv.add_vectors(keys, vectors)
    else:
        dv._fill(list(keys), vectors, {})
    rows = dv._rows(tags.keys)
    for name, added in zip(COUNTS, (tags.documents, tags.words), strict=True):
        counts = counts_of(dv, name)
        counts[rows] += added
        dv.expandos[name] = counts
    dv.vectors[first:][dv.expandos["word_count"][first:] == 0] = 0  # these will never learn, so they resemble nothing


def tags_of(dv: KeyedVectors) -> TagCounts:
    """Return the tags in `dv`, with their counts."""
    documents, words = (counts_of(dv, name) for name in COUNTS)
    return TagCounts(list(dv.index_to_key), documents, words)


def nested_in(document: Document) -> Document:
    """Return the document of the `dv` that a model's `document` holds."""
    tensors = {name.removeprefix(PREFIX): each for name, each in document.tensors.items() if name.startswith(PREFIX)}
    return Document("vectors", {}, tensors)
