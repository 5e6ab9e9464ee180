"""Reading and writing a table in the formats of word2vec.c, GloVe and fastText."""

import logging
import re
from typing import Self

import numpy as np
from numpy.typing import DTypeLike

from w2v.arrays import Array
from w2v.formats import vector_writer
from w2v.formats.files import File, name_of
from w2v.formats.vector_reader import Layout, read_counts, read_vectors
from w2v.settings import whole_number
from w2v.vectors.editing import EditableTable

logger = logging.getLogger(__name__)
_INT = re.compile(r"[+-]?[0-9]+")  # int() alone would also take "1_0" and the digits of other scripts


class Word2VecFormat(EditableTable):
    """The part of `KeyedVectors` that reads and writes word2vec.c's formats."""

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
        """Write word2vec.c's text or binary format, which most other programs can read.

        Text gives back every number exactly, including float64 ones. If writing fails, local files stay as they were.

        Args:
            fname: A path, a URL or an open binary file. A name that ends in .gz, .bz2, .xz or .zst is compressed.
            fvocab: A second file, which receives a line for each key with its `sort_attr`.
            binary: Whether to write float32 bytes instead of text.
            total_vec: The number of vectors that the header gives, if more are to be appended later.
            write_header: Whether to start with the number of vectors and their size. Text without it is GloVe's format.
            prefix: Text to put before each key.
            append: Whether to add to the files instead of replacing them.
            sort_attr: The attribute by which keys are ordered, largest first. Without it, they keep their order.
            newlines: Whether a binary row ends in a newline, as word2vec.c's do and gensim's do not.

        Raises:
            ValueError: The format cannot hold a key, `fname` and `fvocab` are one file, or `fvocab` is given and the
                keys lack `sort_attr`.
            OSError: A file cannot be written.

        Example:
            >>> import io
            >>> from w2v import KeyedVectors
            >>> vectors = KeyedVectors(2)
            >>> vectors.add_vectors(["cat", "dog"], [[1, 0], [0.5, 2]])
            >>> vectors.save_word2vec_format(file := io.BytesIO())
            >>> file.getvalue().decode().splitlines()
            ['2 2', 'cat 1.0 0.0', 'dog 0.5 2.0']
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
        """Read word2vec.c's text or binary format, fastText's .vec, or GloVe's.

        A repeated key keeps its first vector, with a warning.

        Args:
            fname: A path, a URL or an open binary file. A name that ends in .gz, .bz2, .xz or .zst is decompressed.
            fvocab: A file with a line for each key and its count. Without one, counts are made up by rank.
            binary: Whether the numbers are float32 bytes instead of text.
            encoding: The encoding of the keys.
            unicode_errors: What to do with a key that cannot be decoded: 'strict', 'replace' or 'ignore'.
            limit: Read only this many rows.
            datatype: The NumPy type in which to keep the vectors.
            no_header: Whether the line with the number of vectors and their size is absent, as in GloVe's files.
            key_type: `str`, or `int` to get back keys that were ints. These formats hold every key as text.

        Returns:
            The vectors.

        Raises:
            ValueError: The file is malformed; the message gives the line or row. With `key_type=int`, a key is not an
                int, or two keys spell the same int.
            EOFError: The file is cut short.
            OSError: The file cannot be read.

        Example:
            >>> import io
            >>> from w2v import KeyedVectors
            >>> file = io.BytesIO(b"2 2\\n7 1 0\\n3 0.5 2\\n")
            >>> vectors = KeyedVectors.load_word2vec_format(file, key_type=int)
            >>> vectors.index_to_key, vectors[3].tolist()
            ([7, 3], [0.5, 2.0])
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
            loaded.expandos["count"] = counts_by_rank(len(loaded))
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
        """Replace the vectors of the keys that a file in word2vec.c's format has too. No key is added.

        Args:
            fname: A path, a URL or an open binary file. An int key here matches its digits in the file.
            lockf: The factor that scales later training of those vectors: 0 freezes them, and 1 trains them fully.
            binary: Whether the numbers are float32 bytes instead of text.
            encoding: The encoding of the keys.
            unicode_errors: What to do with a key that cannot be decoded: 'strict', 'replace' or 'ignore'.

        Raises:
            ValueError: The file is malformed, or its vectors have another size.
            OSError: The file cannot be read.
        """
        other = Word2VecFormat.load_word2vec_format(fname, None, binary, encoding, unicode_errors)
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


def _as_ints(keys: list[str], name: str) -> list[int]:
    """The ints that the distinct keys of the file `name` spell."""
    spellings: dict[int, str] = {}
    for key in keys:
        if not _INT.fullmatch(key):
            raise ValueError(f"{name} cannot be read with key_type=int: the key {key!r:.60} is not an int")
        if (earlier := spellings.setdefault(int(key), key)) != key:
            raise ValueError(f"{name} cannot be read with key_type=int: the keys {earlier!r} and {key!r} are one int")
    return list(spellings)


def counts_by_rank(rows: int) -> Array:
    """Make up counts for keys that have none, as gensim does. Sorting by them keeps the keys in order.

    Args:
        rows: The number of keys.

    Returns:
        The numbers from `rows` down to 1.
    """
    return np.arange(rows, 0, -1)


def _without_repeats(keys: list[str], vectors: Array, name: str) -> tuple[list[str], Array]:
    """Keep the first row of each key. The matrix is rearranged in place."""
    first: dict[str, int] = {}
    repeats = [key for row, key in enumerate(keys) if first.setdefault(key, row) != row]
    logger.warning("%s repeats %d keys, which keep their first vector: %s", name, len(repeats), repeats[:5])
    rows = np.fromiter(first.values(), np.int64)
    for start in range(0, len(rows), 1024):  # rows only move up, so this needs no second matrix
        vectors[start : min(start + 1024, len(rows))] = vectors[rows[start : start + 1024]]
    return list(first), vectors[: len(rows)]
