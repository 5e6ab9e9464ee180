"""Reading the files of gensim 3.3 to 4.x, each into the document that w2v would have saved for the same object.

gensim pickles an object's attributes, and puts each large array in a .npy file of its own beside the pickle.
"""

import pickle
import struct
from collections.abc import Iterable
from typing import IO, Any

import numpy as np

from w2v.arrays import Array
from w2v.compat import gensim_fasttext, inert_pickle
from w2v.compat.inert_pickle import Record, RefusedGlobal, plain
from w2v.formats.native import Document, refusing_damage
from w2v.formats.vector_document import vectors_document

_SCALARS = (bool, int, float, str, type(None))
_PARTS = ("vocabulary", "trainables")  # the attributes in which gensim 3 keeps most of a model
_KEY_LISTS = ("index_to_key", "index2word", "index2entity")  # what different releases call the list of keys
_DERIVED_ATTRIBUTES = ("index", "sample_int", "code", "point")  # w2v works these out from the counts or the tree


def is_pickle(head: bytes) -> bool:
    """Tell whether `head`, the first bytes of a file, is the start of a pickle of protocol 2 to 5."""
    return len(head) > 1 and head[0] == pickle.PROTO[0] and 2 <= head[1] <= 5


class _Importer:
    """Converts the records of the pickle at the path `name`. With `mmap`, the arrays beside it are mapped."""

    def __init__(self, name: str, mmap: Any) -> None:
        self.name, self.mmap = name, mmap

    def attributes(self, record: Record, prefix: str) -> dict[str, Any]:
        """Return an object's attributes, including the arrays in the files whose names start with `prefix`."""
        state = {name: plain(value) for name, value in record.state.items()}
        for attribute in state.get("__numpys", ()):
            if not attribute.isidentifier():
                raise ValueError(f"{attribute!r} is not the name of an array")
            if self.name.endswith((".gz", ".bz2")):
                with np.load(f"{prefix}.{attribute}.npz") as archive:
                    state[attribute] = archive["val"]
            else:
                state[attribute] = np.load(f"{prefix}.{attribute}.npy", mmap_mode=self.mmap)
        return state

    def vectors(self, record: Record, prefix: str) -> tuple[Document, dict[str, Any]]:
        """Return the document of a `KeyedVectors`, and all its per-key attributes, even those that are not kept."""
        state = self.attributes(record, prefix)
        if has_ngrams := record.name == "FastTextKeyedVectors":
            state |= gensim_fasttext.own_rows(state)
        keys = state[next((name for name in _KEY_LISTS if name in state), _KEY_LISTS[0])]
        if "expandos" in state:
            columns = {name: plain(column) for name, column in state["expandos"].items()}
        else:  # gensim 3 has an object for each key instead of an array for each attribute
            entries = [state["vocab"][key].state for key in keys]
            columns = {
                name: [plain(entry[name]) for entry in entries]
                for name in ("count", "code", "point")
                if entries and name in entries[0]
            }
            columns["count"] = np.array([count or 0 for count in columns.get("count", ())], np.int64)
        keys = [plain(key) for key in keys]
        while keys and keys[-1] is None:  # these rows were reserved and never filled
            keys.pop()
        vectors = state["vectors" if "vectors" in state else "syn0"][: len(keys)]
        kept = {name: column[: len(keys)] for name, column in columns.items() if name not in _DERIVED_ATTRIBUTES}
        document = vectors_document(keys, vectors, kept, state.get("vectors_lockf"))
        if has_ngrams:
            gensim_fasttext.add_ngrams(document, state)
        return document, columns

    def model(self, record: Record) -> Document:
        """Return the document of a `Word2Vec` or a `FastText`. Its plain attributes serve as settings and counters."""
        state = self.attributes(record, self.name)
        if "wv" not in state or "epochs" not in state:
            raise RefusedGlobal("a gensim older than 3.3 saved it. Load and save it with gensim 3.8 first")
        for part in _PARTS:
            state |= self.attributes(state[part], f"{self.name}.{part}") if part in state else {}
        document, columns = self.vectors(state["wv"], f"{self.name}.wv")
        fields = {name: value for name, value in state.items() if isinstance(value, _SCALARS)}
        tensors = {name: state[name] for name in ("syn1neg", "syn1", "vectors_lockf") if state.get(name) is not None}
        if "syn1" in tensors:
            tensors["tree"] = _tree(columns["code"], columns["point"])
        kind = "fasttext model" if record.name == "FastText" else "model"
        return Document(kind, document.fields | {"settings": fields, "state": fields}, document.tensors | tensors)

    def phrases(self, record: Record) -> Document:
        """Return the document of either kind of phrases. It has no tensors, and holds gensim's dicts as fields."""
        state = self.attributes(record, self.name)
        if not isinstance(state.get("delimiter"), str) or "connector_words" not in state:
            raise RefusedGlobal("a gensim older than 4.0 saved these phrases. Load and save them with gensim 4 first")
        state["scoring"] = {"original_scorer": "default", "npmi_scorer": "npmi"}[state["scoring"].name]
        return Document("phrases" if record.name == "Phrases" else "frozen phrases", state, {})


def _tree(codes: Iterable[Array], points: Iterable[Array]) -> Array:
    """Rebuild gensim's Huffman tree from each word's path, because syn1 fits only the tree that it was trained with.

    A word's `points` are the inner nodes on its path, and its `codes` are the branch that it takes at each. The result
    has the two children of each inner node, where word w is written as -1 - w.
    """
    paths = list(zip(codes, points, strict=True))
    children = np.zeros((max(len(paths) - 1, 0), 2), np.int32)
    for word, (code, point) in enumerate(paths if len(paths) > 1 else ()):
        children[point, code] = [*point[1:], ~word]
    return children


def load(stream: IO[bytes], name: str, mmap: str | None) -> Document:
    """Read a model, vectors or phrases that gensim saved. Nothing in the file is run.

    Args:
        stream: The pickle, as an open local file.
        name: Its path, by which the files of its large arrays are found.
        mmap: 'r' or 'c' to map those arrays instead of reading them.

    Returns:
        The document that w2v would have saved.

    Raises:
        ValueError: The file is damaged, is too old, or holds something that is not part of a word2vec model.
        OSError: The file of one of its arrays cannot be read.
    """
    importer = _Importer(name, mmap)
    try:
        with refusing_damage(name):
            try:
                record = inert_pickle.load(stream)
            except (pickle.UnpicklingError, EOFError, MemoryError, struct.error) as error:
                raise error if isinstance(error, RefusedGlobal) else ValueError(error) from None
            kind = record.name if isinstance(record, Record) else type(record).__name__
            if kind in ("Word2Vec", "FastText"):
                return importer.model(record)
            if kind.endswith("KeyedVectors"):
                return importer.vectors(record, name)[0]
            if "Phrase" in kind:
                return importer.phrases(record)
            raise RefusedGlobal(f"it holds a {kind}, not a model")
    except ValueError as error:
        if isinstance(error.__cause__, RefusedGlobal):
            raise RefusedGlobal(f"{name} is refused: {error.__cause__}") from None
        raise
