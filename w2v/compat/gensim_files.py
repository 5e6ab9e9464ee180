"""Reading the files that gensim saved, each into the document that w2v would have saved for the same object.

gensim pickles an object's attributes, and puts each large array in a .npy file of its own beside the pickle. An object
is recognised by its attributes and not by its class, because that may be a subclass of the user's.
"""

import gc
import pickle
from collections.abc import Iterator, Mapping
from contextlib import ExitStack
from typing import IO, Any

import numpy as np

from w2v._core import Record
from w2v.arrays import Array
from w2v.compat import gensim_fasttext, inert_pickle
from w2v.compat.inert_pickle import RefusedGlobal, items_of, joined, plain, plain_items
from w2v.formats.native import Document, refusing_damage
from w2v.formats.vector_document import vectors_document

_SCALARS = (bool, int, float, str, type(None))
_PARTS = ("vocabulary", "trainables")  # the attributes in which gensim 3.3 to 3.8 keep most of a model
_DERIVED_ATTRIBUTES = ("index", "sample_int", "code", "point")  # w2v works these out from the counts or the tree
# What the releases of gensim call each thing, the newest first.
_KEYS = ("index_to_key", "index2word", "index2entity")
_VECTORS = ("vectors", "syn0")
_LOCKS = ("vectors_lockf", "syn0_lockf")
_TAG_KEYS = ("offset2doctag", "index2doctag")
_TAG_VECTORS = ("vectors_docs", "doctag_syn0")
_EPOCHS = ("epochs", "iter")


def is_pickle(head: bytes) -> bool:
    """Tell whether `head`, the first bytes of a file, is the start of a pickle of protocol 2 to 5."""
    return len(head) > 1 and head[0] == pickle.PROTO[0] and 2 <= head[1] <= 5


class _Attributes(Mapping[str, Any]):
    """The attributes of a pickled object. Each is made plain when it is asked for, so the user's own can be anything.

    Args:
        record: The object.
        prefix: How the names of the files of its large arrays start.
        compressed: Whether those are .npz files.
        mmap: The mode in which to map them, or None to read them.
    """

    def __init__(self, record: Record, prefix: str, compressed: bool, mmap: Any) -> None:
        self._prefix, self._compressed, self._mmap = prefix, compressed, mmap
        self.pickled: dict[str, Any] = dict(record.state)
        self._files = {name: f"{prefix}.{name}" for name in self.pickled.get("__numpys", ())}

    def __iter__(self) -> Iterator[str]:
        return iter(self.pickled | self._files)

    def __len__(self) -> int:
        return len(self.pickled | self._files)

    def __contains__(self, name: object) -> bool:
        return name in self.pickled or name in self._files

    def __getitem__(self, name: str) -> Any:
        if name not in self._files:
            return plain(self.pickled[name])
        if not self._compressed:
            return np.load(f"{self._files[name]}.npy", mmap_mode=self._mmap)
        with np.load(f"{self._files[name]}.npz") as archive:
            return archive["val"]

    def first(self, names: tuple[str, ...]) -> Any:
        """Return the first of the attributes `names` that the object has, or None if it has none."""
        return next((self[name] for name in names if name in self), None)

    def part(self, name: str) -> _Attributes:
        """Return the attributes of the object that is this one's attribute `name`."""
        return _Attributes(self.pickled[name], f"{self._prefix}.{name}", self._compressed, self._mmap)

    def absorb(self, name: str) -> None:
        """Add the attributes of the part `name` to these."""
        part = self.part(name)
        self.pickled |= part.pickled
        self._files |= part._files

    def scalars(self) -> dict[str, Any]:
        """Return the attributes that are numbers, text or None."""
        values = {name: plain(value) if _is_numpy_scalar(value) else value for name, value in self.pickled.items()}
        return {name: value for name, value in values.items() if isinstance(value, _SCALARS)}


def _is_numpy_scalar(value: Any) -> bool:
    return isinstance(value, Record) and value.name == "scalar"


def _column(table: _Attributes, name: str) -> list[Any]:
    """One attribute of each key, as it was pickled. Before 4.0, gensim had an object for each key."""
    if "expandos" in table:
        return items_of(table["expandos"][name])
    entries = table["vocab"]
    return [entries[key].state[name] for key in table.first(_KEYS)]


def _vectors(table: _Attributes) -> Document:
    """The document of a `KeyedVectors`."""
    keys = plain_items(table.first(_KEYS))
    while keys and keys[-1] is None:  # these rows were reserved and never filled
        keys.pop()
    if "expandos" in table:
        columns = {name: plain(each) for name, each in table["expandos"].items() if name not in _DERIVED_ATTRIBUTES}
        columns = {name: each[: len(keys)] for name, each in columns.items() if not _holds_records(each)}
    else:
        columns = {"count": np.array([count or 0 for count in plain_items(_column(table, "count"))], np.int64)}
    has_ngrams = gensim_fasttext.has_usable_ngrams(table)
    vectors, locks = gensim_fasttext.own_rows(table) if has_ngrams else (table.first(_VECTORS), table.first(_LOCKS))
    if vectors is None:
        raise RefusedGlobal("it was saved without its vectors")
    document = vectors_document(keys, vectors[: len(keys)], columns, locks, stored=False)
    if has_ngrams:
        gensim_fasttext.add_ngrams(document, table)
    return document


def _holds_records(column: Array) -> bool:
    return column.dtype.hasobject and Record in set(map(type, column.flat))


def _model(model: _Attributes) -> Document:
    """The document of a `Word2Vec`, a `FastText` or a `Doc2Vec`. Its scalars serve as settings and counters."""
    for part in _PARTS:
        if isinstance(model.pickled.get(part), Record):
            model.absorb(part)
    table = model.part("wv") if "wv" in model else model  # before 1.0, a model held its vectors itself
    document, kind = _vectors(table), "model"
    if "min_n" in table:
        if not gensim_fasttext.has_usable_ngrams(table):
            return document
        kind = "fasttext model"
    fields = model.scalars() | {"epochs": model.first(_EPOCHS)}
    fields.setdefault("vector_size", document.tensors["vectors"].shape[1])
    found = {"syn1neg": model.get("syn1neg"), "syn1": model.get("syn1"), "vectors_lockf": model.first(_LOCKS)}
    tensors = document.tensors | {name: array for name, array in found.items() if array is not None}
    if "syn1" in tensors:
        tensors["tree"] = _tree(_column(table, "code"), _column(table, "point"))
    if "dv" in model or "docvecs" in model:
        kind, tensors = "doc2vec model", tensors | {f"dv.{name}": each for name, each in _tags(model).tensors.items()}
        if fields.get("dm_concat") and not fields["sg"]:  # these are wider than the vectors, and cannot be used
            tensors = {name: each for name, each in tensors.items() if name not in ("syn1neg", "syn1", "tree")}
    return Document(kind, document.fields | {"settings": fields, "state": fields}, tensors)


def _tags(model: _Attributes) -> Document:
    """The document of a `Doc2Vec`'s tags. Before 4.0, gensim listed only the str tags, which follow the int ones."""
    table = model.part("dv" if "dv" in model else "docvecs")
    if "index_to_key" in table:
        return _vectors(table)
    vectors, named = table.first(_TAG_VECTORS), plain_items(table.first(_TAG_KEYS))
    return vectors_document([*range(len(vectors) - len(named)), *named], vectors, {}, None, stored=False)


def _phrases(phrases: _Attributes) -> Document:
    """The document of either kind of phrases. It has no tensors, and holds gensim's dicts as fields."""
    if not isinstance(phrases.get("delimiter"), str) or "connector_words" not in phrases:
        raise RefusedGlobal("a gensim older than 4.0 saved these phrases. Load and save them with gensim 4 first")
    scorer, learned = phrases["scoring"], "phrasegrams" if "phrasegrams" in phrases else "vocab"
    scorers = {"original_scorer": "default", "npmi_scorer": "npmi"} if scorer.module.startswith("gensim.") else {}
    fields = phrases.scalars() | {name: phrases[name] for name in (learned, "connector_words")}
    fields["scoring"] = scorers.get(scorer.name)
    return Document("phrases" if learned == "vocab" else "frozen phrases", fields, {})


def _tree(codes: list[Any], points: list[Any]) -> Array:
    """Rebuild gensim's Huffman tree from each word's path, because syn1 fits only the tree that it was trained with.

    A word's `points` are the inner nodes on its path, and its `codes` are the branch that it takes at each. The result
    has the two children of each inner node, where word w is written as -1 - w.
    """
    children = np.zeros((max(len(codes) - 1, 0), 2), np.int32)
    if len(children):
        (branches, _), (nodes, lengths) = joined(codes), joined(points)
        below = np.roll(nodes, -1).astype(np.int32)
        below[lengths.cumsum() - 1] = ~np.arange(len(lengths))
        children[nodes, branches] = below
    return children


def _document(record: Any, name: str, mmap: str | None) -> Document:
    if isinstance(record, Record) and record.module.partition(".")[0] == "w2v":
        raise RefusedGlobal("it is a pickle of w2v's own objects. If you trust it, open it with pickle.load")
    if isinstance(record, Record) and isinstance(record.state, dict):
        saved = _Attributes(record, name, name.endswith((".gz", ".bz2")), mmap)
        has_keys = any(keys in saved for keys in _KEYS)
        if "sg" in saved and (has_keys or "wv" in saved):
            return _model(saved)
        if has_keys or "kv" in saved:  # a Poincaré model calls its vectors `kv`
            return _vectors(saved if has_keys else saved.part("kv"))
        if "threshold" in saved and "delimiter" in saved:
            return _phrases(saved)
    kind = record.name if isinstance(record, Record) else type(record).__name__
    raise RefusedGlobal(f"it holds a {kind:.60}, not a model")


def load(stream: IO[bytes], name: str, mmap: str | None) -> Document:
    """Read a model, vectors or phrases that gensim saved. Nothing in the file is run.

    Args:
        stream: The pickle, as an open local file.
        name: Its path, by which the files of its large arrays are found.
        mmap: 'r', 'r+' or 'c' to map those arrays instead of reading them.

    Returns:
        The document that w2v would have saved. An old `FastText`, whose n-grams cannot be used, gives only vectors.

    Raises:
        ValueError: The file is damaged, or holds something other than a model, vectors or phrases.
        OSError: The file of one of its arrays cannot be read.
    """
    try:
        with refusing_damage(name), ExitStack() as afterwards:
            if gc.isenabled():  # looking for garbage among millions of new records would take most of the time
                afterwards.callback(gc.enable)
                gc.disable()
            record = inert_pickle.load(stream, unwanted=["key_to_index", "raw_vocab"], counted={"vocab": "Phrases"})
            return _document(record, name, mmap)
    except ValueError as error:
        if isinstance(error.__cause__, RefusedGlobal):
            raise RefusedGlobal(f"{name} is refused: {error.__cause__}") from None
        raise
