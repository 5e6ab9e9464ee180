"""`KeyedVectors`: the queries, with files and evaluation."""

import logging
from collections.abc import Iterable
from contextlib import ExitStack
from typing import Any, Self

import numpy as np
from numpy.typing import DTypeLike

from w2v.arrays import Array, Key
from w2v.formats import evaluation_sets, native, vector_writer
from w2v.formats.files import File, name_of, writing
from w2v.formats.saved import load_document
from w2v.formats.vector_document import vectors_document, vectors_of
from w2v.formats.vector_reader import Layout, read_counts, read_vectors
from w2v.settings import whole_number
from w2v.vectors import evaluation
from w2v.vectors.evaluation import Correlation
from w2v.vectors.missing import removed
from w2v.vectors.neighbours import Neighbours

logger = logging.getLogger(__name__)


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
        rows = self._rows(key for key in dict.fromkeys(keys) if key in self)
        subset = KeyedVectors(self.vector_size)
        subset._take(self, rows, self.expandos if copy_vecattrs else ())
        subset.expandos.setdefault("count", _counts_by_rank(len(rows)))
        return subset

    def _document(self) -> native.Document:
        filled = len(self.key_to_index) if None in self.index_to_key[-1:] else len(self)
        self.allocate_vecattrs()
        vectors = np.asarray(self.vectors) if filled == len(self) else self.vectors[:filled]
        attributes = {name: column[:filled] for name, column in self.expandos.items()}
        document = vectors_document(self.index_to_key[:filled], vectors, attributes, self.vectors_lockf)
        document.fields["pruned_below"] = self._pruned_below
        return document

    @classmethod
    def _from_document(cls, document: native.Document) -> Self:
        keys, vectors, attributes, locks = vectors_of(document)
        loaded = cls(vectors.shape[1])
        loaded._fill(keys, vectors, attributes)
        loaded.vectors_lockf = loaded.vectors_lockf if locks is None else np.array(locks)
        loaded._pruned_below = int(document.fields.get("pruned_below", 0))
        return loaded

    def save(
        self,
        fname_or_handle: File,
        separately: Any = None,
        sep_limit: int = 0,
        ignore: Any = (),
        pickle_protocol: int = 4,
    ) -> None:
        """Write one native file, whole or not at all. The other parameters tune gensim's pickles and have no effect."""
        native.save(fname_or_handle, self._document())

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
        keys, order = self.index_to_key, None
        if sort_attr in self.expandos:
            column = self.expandos[sort_attr]
            if (column[1:] > column[:-1]).any():
                order = (len(column) - 1 - np.argsort(column[::-1], kind="stable"))[::-1]
                keys, column = [keys[row] for row in order.tolist()], column[order]
        elif fvocab is not None:
            raise ValueError(f"cannot write fvocab: the keys have no attribute {sort_attr!r}")
        if np.shape(self.vectors) != (len(keys), self.vector_size) or len(self.key_to_index) != len(keys):
            raise ValueError(
                f"there are {len(self.key_to_index)} keys, but vectors has the shape {np.shape(self.vectors)}"
            )
        encoded = vector_writer.encode_keys(keys, binary, prefix)
        with ExitStack() as files:
            if fvocab is not None:
                vector_writer.write_counts(files.enter_context(writing(fvocab, append)), encoded, column)
            stream = files.enter_context(writing(fname, append))
            if write_header:
                stream.write(f"{len(keys) if total_vec is None else total_vec} {self.vector_size}\n".encode())
            vector_writer.write_rows(stream, encoded, self.vectors, order, binary, newlines or not binary)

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
    ) -> Self:
        """Read word2vec.c's text or binary format, fastText's .vec, or with `no_header`, GloVe's; compressed or not.

        `fvocab` is a file of counts, and `limit` the number of rows to read. `encoding` and `unicode_errors`
        say how to decode keys. A repeated key keeps its first vector.
        """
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
        theirs = np.fromiter((other.key_to_index.get(str(key), -1) for key in self.index_to_key), np.int64)
        shared = np.flatnonzero(theirs >= 0)
        self.vectors = self._writable_vectors()
        self.vectors[shared] = other.vectors[theirs[shared]]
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
