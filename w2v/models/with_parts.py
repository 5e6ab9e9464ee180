"""How a model starts, grows and trains a `wv` whose words are made of parts, such as n-grams or attributes."""

from typing import Any

import numpy as np

from w2v.arrays import Floats, aligned_zeros
from w2v.machine import require_memory
from w2v.parts.attributes import AttributeSource
from w2v.parts.composition import Naming
from w2v.settings import Settings
from w2v.training.composition import Composition
from w2v.training.spec import lock_factors
from w2v.vectors.attribute_vectors import AttributeKeyedVectors
from w2v.vectors.composed import ComposedVectors
from w2v.vocab import Vocabulary
from w2v.weights.initial import random_vectors
from w2v.weights.matrices import Matrices

type Table = ComposedVectors[Any]


def _new_part_rows(naming: Naming, old: int, settings: Settings) -> Floats:
    """Random rows for the parts of `naming` after the first `old`, from another stream than any word's."""
    rows, size = naming.row_count, settings.vector_size
    require_memory(4 * rows * size, f"the rows of {rows:,} {naming.KIND} with vector_size={size}")
    return random_vectors(rows - old, size, [settings.seed, old, 1], settings.workers)


def restart(wv: Table, vocabulary: Vocabulary, own: Floats, settings: Settings) -> None:
    """Fill `wv` with a new `vocabulary` and its `own` rows. Its parts get random rows, drawn as `settings` say."""
    naming = wv._naming.without_rows().grown(vocabulary.keys)
    part_vectors = _new_part_rows(naming, 0, settings)
    with wv._lock:
        wv._fill(vocabulary.keys, own, {"count": vocabulary.counts})
        wv._set_parts(naming, part_vectors)
        wv.adjust_vectors()


def add_words(wv: Table, keys: list[Any], own: Floats, settings: Settings) -> None:
    """Add `keys` with their `own` rows to `wv`. Their new parts get random rows, drawn as `settings` say."""
    naming, old = wv._naming.grown(keys), len(wv.part_vectors)
    part_vectors = wv.part_vectors
    if naming.row_count > old:
        fresh = _new_part_rows(naming, old, settings)
        part_vectors = np.concatenate([part_vectors, fresh], out=aligned_zeros((naming.row_count, wv.vector_size)))
    with wv._lock:
        wv._set_parts(naming, part_vectors)
        wv.add_vectors(keys, own)
        # That gave each word the own row that cancels its parts. A new word should start from what those have learned.
        if keys:
            wv.vectors_vocab[wv._rows(keys)] = own
        wv.adjust_vectors()


def start_from_own_rows(wv: Table) -> None:
    """Give the parts of the words in `wv` rows of zeros, so that each vector is what its own row has been until now."""
    wv._set_parts(wv._naming.grown(wv.index_to_key))
    wv.vectors_vocab = wv.parts.own_rows_for(wv.vectors_vocab, wv.part_vectors)


def learn_attributes(wv: AttributeKeyedVectors, source: AttributeSource | None, keys: list[Any], update: bool) -> None:
    """Prepare a table for new items.

    Args:
        wv: The table.
        source: A function that tells their attributes, or None if the table has been told already.
        keys: The items.
        update: Whether they join the table's items. Otherwise they are about to replace them.

    Raises:
        ValueError: Attributes were given, but for none of the items of a new vocabulary.
    """
    naming = wv._naming if source is None else wv._naming.including(source, keys)
    if not update and (source or naming.of_item) and naming.of_item.keys().isdisjoint(keys):
        given = f", and they were given for items such as {next(iter(naming.of_item))!r:.60}" if naming.of_item else ""
        raise ValueError(f"no word of the vocabulary has attributes: it has words such as {keys[0]!r:.60}{given}")
    wv._set_parts(naming)


def inputs_of(wv: Table) -> dict[str, Floats]:
    """Return the matrices of `wv` that training changes, under the names that a spec knows them by."""
    return {"vectors": wv.vectors_vocab, "parts": wv.part_vectors}


def hand_over(wv: Table, matrices: Matrices) -> None:
    """Make `wv` hold those of `matrices` that `inputs_of` names."""
    with wv._lock:
        wv._own, wv._part_vectors = matrices["vectors"], matrices["parts"]
        wv.adjust_vectors()


def composition_of(wv: Table) -> Composition:
    """Return what a spec needs to know of `wv`. Raise a ValueError if its locks do not fit it."""
    locks = lock_factors(wv.vectors_lockf, len(wv)), wv._part_locks()
    return Composition(wv.parts, len(wv.part_vectors), *locks, crowded=isinstance(wv, AttributeKeyedVectors))
