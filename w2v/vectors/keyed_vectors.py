"""`KeyedVectors`: the queries, with files and evaluation."""

import logging
import re
from collections.abc import Iterable
from typing import Any, Self

import numpy as np
from numpy.typing import DTypeLike

from w2v.arrays import Array, Key
from w2v.formats import evaluation_sets, native, vector_writer
from w2v.formats.attributes import Ignore, ignored_names, pack_user_attributes, restore_user_attributes
from w2v.formats.files import File, name_of
from w2v.formats.saved import load_document
from w2v.formats.vector_document import vectors_document, vectors_of
from w2v.formats.vector_reader import Layout, read_counts, read_vectors
from w2v.settings import whole_number
from w2v.vectors import evaluation
from w2v.vectors.evaluation import Correlation
from w2v.vectors.missing import removed
from w2v.vectors.neighbours import Neighbours

logger = logging.getLogger(__name__)
_INT = re.compile(r"[+-]?[0-9]+")  # int() alone would also take "1_0" and the digits of other scripts


class KeyedVectors(Neighbours):
    """Vectors by key, with gensim 4's methods. Keys are str or int.

    `KeyedVectors(vector_size)` is empty; `count` sets rows aside for `add_vector`. `mapfile_path` has no effect.
    """

    accuracy = removed("accuracy", "evaluate_word_analogies")
    add = removed("add", "add_vectors")
    get_keras_embedding = removed("get_keras_embedding", "embedding_matrix")

    def vectors_for_all(
        self, keys: Iterable[Key], allow_inference: bool = True, copy_vecattrs: bool = False
    ) -> "KeyedVectors":
        """New vectors for just those of `keys` that are known, in that order. `allow_inference` has no effect."""
        subset = KeyedVectors(self.vector_size)
        subset._take_keys(self, keys, allow_inference, copy_vecattrs)
        subset.expandos.setdefault("count", _counts_by_rank(len(subset)))
        return subset

    def _snapshot(self) -> "KeyedVectors":
        """A table with the keys that are here at this moment. It shares the arrays, and leaves out unfilled rows."""
        with self._lock:
            keys, vectors, columns = self._contents()
            locks, pruned_below = self.vectors_lockf, self._pruned_below
        if np.size(locks) > max(len(keys), 1):  # it has a factor for each reserved row too
            locks = locks[: len(keys)]
        if vectors.ndim != 2:
            raise ValueError(f"there are {len(keys)} keys, but vectors has the shape {vectors.shape}")
        snapshot = KeyedVectors(self.vector_size)
        snapshot._fill(keys, vectors, columns, rows={})  # saving looks up no key, so `key_to_index` is not built
        snapshot.vectors_lockf, snapshot._pruned_below = locks, pruned_below
        return snapshot

    def _document(self, ignore: Ignore = (), snapshot: "KeyedVectors | None" = None) -> native.Document:
        """What `save` writes. A model passes the `snapshot` to which it has fitted its other weights."""
        table, ignored = self._snapshot() if snapshot is None else snapshot, ignored_names(ignore)
        columns = {name: column for name, column in table.expandos.items() if name == "count" or name not in ignored}
        document = vectors_document(table.index_to_key, table.vectors, columns, table.vectors_lockf)
        document.fields["pruned_below"] = table._pruned_below
        document.tensors |= pack_user_attributes("vectors", self, _own_attributes(), ignored)
        return document

    @classmethod
    def _from_document(cls, document: native.Document) -> Self:
        keys, vectors, attributes, locks = vectors_of(document)
        loaded = cls(vectors.shape[1])
        loaded._fill(keys, vectors, attributes)
        loaded.vectors_lockf = loaded.vectors_lockf if locks is None else np.array(locks)
        loaded._pruned_below = int(document.fields.get("pruned_below", 0))
        restore_user_attributes("vectors", loaded, _own_attributes(), document.tensors)
        return loaded

    def save(
        self,
        fname_or_handle: File,
        separately: Any = None,
        sep_limit: int = 0,
        ignore: Ignore = (),
        pickle_protocol: int = 4,
    ) -> None:
        """Write one native file, whole or not at all. Another thread may be training or changing the vectors.

        Attributes that you have set, on this object or with `set_vecattr`, are saved with their types. They must
        be plain data or NumPy arrays; docs/formats.md lists the types.

        Args:
            fname_or_handle: A path, a URL or an open binary file. A name that ends in .gz, .bz2 or .xz is compressed.
            ignore: Names of attributes to leave out. As in gensim, an attribute of this object comes back as None.
            separately, sep_limit, pickle_protocol: These tune gensim's pickles and have no effect.

        Raises:
            TypeError: An attribute is not plain data, or a key is neither a str nor an int. Nothing is written.
            PermissionError: The file exists, and is read-only or belongs to another user.
        """
        native.save(fname_or_handle, self._document(ignore))

    @classmethod
    def load(cls, fname: File, mmap: str | None = None) -> Self:
        """Open the vectors of a file that w2v or gensim saved, whether it holds vectors or a whole model.

        With `mmap='r'` the matrix is read on demand, and processes share it. Nothing in the file is run.
        """
        document = load_document(fname, ["vectors", "model"], mmap)
        with native.refusing_damage(name_of(fname)):
            return cls._from_document(document)

    def save_word2vec_format(
        self,
        fname: File,
        fvocab: File | None = None,
        binary: bool = False,
        total_vec: int | None = None,
        write_header: bool = True,
        prefix: str = "",
        append: bool = False,
        sort_attr: str = "count",
        newlines: bool = True,
    ) -> None:
        """Write word2vec.c's text or binary format, by falling `sort_attr`; without the header, text is GloVe's.

        `fvocab` receives each key with that attribute. `total_vec` is the count for the header, and `prefix`
        goes before each key. `newlines=False` ends binary rows without one, as gensim does and word2vec.c does not.
        """
        keys, vectors, columns = self._contents()
        # Only if `key_to_index` is short, as it is when `index_to_key` was edited by hand, are the keys counted again.
        distinct = len(keys) if len(self.key_to_index) >= len(keys) else len(set(keys) - {None})
        if vectors.shape != (distinct, self.vector_size):
            raise ValueError(f"there are {distinct} keys, but vectors has the shape {vectors.shape}")
        order = None
        if sort_attr in columns:
            column = columns[sort_attr]
            if (column[1:] > column[:-1]).any():
                order = (len(column) - 1 - np.argsort(column[::-1], kind="stable"))[::-1]
                keys, column = [keys[row] for row in order.tolist()], column[order]
        elif fvocab is not None:
            raise ValueError(f"cannot write fvocab: the keys have no attribute {sort_attr!r}")
        encoded = vector_writer.encode_keys(keys, binary, prefix)
        vector_writer.write_files(
            fname,
            encoded,
            vectors,
            order,
            header_count=(len(keys) if total_vec is None else total_vec) if write_header else None,
            binary=binary,
            newlines=newlines,
            append=append,
            counts_file=fvocab,
            counts=None if fvocab is None else column,
        )

    @classmethod
    def load_word2vec_format(
        cls,
        fname: File,
        fvocab: File | None = None,
        binary: bool = False,
        encoding: str = "utf8",
        unicode_errors: str = "strict",
        limit: int | None = None,
        datatype: DTypeLike = np.float32,
        no_header: bool = False,
        *,
        key_type: type[str] | type[int] = str,
    ) -> Self:
        """Read word2vec.c's text or binary format, fastText's .vec, or with `no_header`, GloVe's; compressed or not.

        `fvocab` is a file of counts, and `limit` the number of rows to read. `encoding` and `unicode_errors`
        say how to decode keys. A repeated key keeps its first vector. These formats hold every key as text, so pass
        `key_type=int` to get back keys that were ints.
        """
        if key_type not in (str, int):
            raise ValueError(f"key_type must be str or int, not {key_type!r}")
        counts = None if fvocab is None else read_counts(fvocab, encoding, unicode_errors)
        limit = whole_number("limit", limit, 1) if limit else None
        keys, vectors = read_vectors(fname, Layout(bool(binary), no_header), encoding, unicode_errors, limit, datatype)
        loaded = cls(vectors.shape[1], dtype=datatype)
        loaded._fill(keys, vectors, {})
        if len(loaded.key_to_index) < len(keys):
            loaded._fill(*_without_repeats(keys, vectors, name_of(fname)), {})
        if counts is None:
            loaded.expandos["count"] = _counts_by_rank(len(loaded))
        else:
            loaded.expandos["count"] = np.array([counts.get(key, 0) for key in loaded.index_to_key], np.int64)
            if missing := [key for key in loaded.index_to_key if key not in counts]:
                logger.warning("%s has no count for %d keys, such as %r", fvocab, len(missing), missing[0])
        if key_type is int:
            loaded._fill(_as_ints(loaded.index_to_key, name_of(fname)), loaded.vectors, loaded.expandos)
        return loaded

    def intersect_word2vec_format(
        self,
        fname: File,
        lockf: float = 0.0,
        binary: bool = False,
        encoding: str = "utf8",
        unicode_errors: str = "strict",
    ) -> None:
        """Take the file's vectors for the keys that are here too. `lockf` scales their training: 0 freezes them."""
        other = KeyedVectors.load_word2vec_format(fname, None, binary, encoding, unicode_errors)
        if other.vector_size != self.vector_size:
            raise ValueError(f"{name_of(fname)} has vectors of size {other.vector_size}, not {self.vector_size}")
        with self._lock:
            keys = self.index_to_key[: self._filled()]
            theirs = np.fromiter((other.key_to_index.get(str(key), -1) for key in keys), np.int64)
            shared = np.flatnonzero(theirs >= 0)
            self._write(shared, other.vectors[theirs[shared]])
            self.vectors_lockf = np.array(np.broadcast_to(self.vectors_lockf, len(self)), np.float32)
            self.vectors_lockf[shared] = lockf
        logger.info("took %d vectors from %s", len(shared), name_of(fname))

    def evaluate_word_analogies(
        self,
        analogies: File,
        restrict_vocab: int | None = 300_000,
        case_insensitive: bool = True,
        dummy4unknown: bool = False,
        similarity_function: str = "most_similar",
        encoding: str = "utf8",
    ) -> tuple[float, list[dict[str, Any]]]:
        """The accuracy on a file like questions-words.txt, and the questions right and wrong in each section.

        Only the first `restrict_vocab` keys count. A question with another word is left out, or with
        `dummy4unknown` is wrong. The last section is the total.
        """
        sections = evaluation_sets.read_analogies(analogies, encoding)
        return evaluation.score_analogies(
            self, sections, restrict_vocab, case_insensitive, dummy4unknown, similarity_function
        )

    def evaluate_word_pairs(
        self,
        pairs: File,
        delimiter: str = "\t",
        encoding: str = "utf8",
        restrict_vocab: int | None = 300_000,
        case_insensitive: bool = True,
        dummy4unknown: bool = False,
    ) -> tuple[Correlation, Correlation, float]:
        """Pearson's and Spearman's correlation with a file of `word word rating` lines, and the percentage unknown.

        Only the first `restrict_vocab` keys count. A pair with another word is left out, or with
        `dummy4unknown` has similarity 0.
        """
        rated = evaluation_sets.read_pairs(pairs, delimiter, encoding)
        return evaluation.score_pairs(self, rated, restrict_vocab, case_insensitive, dummy4unknown)


def _own_attributes() -> set[str]:
    """The attributes that `KeyedVectors` manages itself. Any other is the user's, and is saved as plain data."""
    return set(vars(KeyedVectors(1)))


def _as_ints(keys: list[str], name: str) -> list[int]:
    """The ints that the distinct keys of the file `name` spell."""
    spellings: dict[int, str] = {}
    for key in keys:
        if not _INT.fullmatch(key):
            raise ValueError(f"{name} cannot be read with key_type=int: the key {key!r:.60} is not an int")
        if (earlier := spellings.setdefault(int(key), key)) != key:
            raise ValueError(f"{name} cannot be read with key_type=int: the keys {earlier!r} and {key!r} are one int")
    return list(spellings)


def _counts_by_rank(rows: int) -> Array:
    """gensim's stand-in where there are no counts. It keeps the order."""
    return np.arange(rows, 0, -1)


def _without_repeats(keys: list[str], vectors: Array, name: str) -> tuple[list[str], Array]:
    first: dict[str, int] = {}
    repeats = [key for row, key in enumerate(keys) if first.setdefault(key, row) != row]
    logger.warning("%s repeats %d keys, which keep their first vector: %s", name, len(repeats), repeats[:5])
    rows = np.fromiter(first.values(), np.int64)
    for start in range(0, len(rows), 1024):  # rows only move up, so this needs no second matrix
        vectors[start : min(start + 1024, len(rows))] = vectors[rows[start : start + 1024]]
    return list(first), vectors[: len(rows)]
