"""Opening vectors without being told their format."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from w2v.formats import exports, fasttext_file
from w2v.formats.files import PathLike, is_local, is_plain, is_replaceable, reading
from w2v.formats.native import local_copy
from w2v.formats.saved import is_saved
from w2v.formats.text import CHUNK
from w2v.formats.vector_reader import Layout, guess_layout
from w2v.vectors.composed import ComposedVectors
from w2v.vectors.fasttext_vectors import load_facebook_vectors
from w2v.vectors.keyed_vectors import KeyedVectors


@contextmanager
def rereadable(path: PathLike) -> Iterator[PathLike]:
    """Yield `path`, or a temporary copy if it names a pipe, whose start is gone once its format has been told."""
    if is_local(path) and not is_replaceable(path):
        with local_copy(path) as copy:
            yield copy
    else:
        yield path


def can_map(path: PathLike) -> bool:
    """Tell whether `path` names a file that can be mapped into memory: a regular, local, uncompressed one."""
    return is_plain(path) and is_replaceable(path)


def holds_fasttext(path: PathLike) -> bool:
    """Tell from its first bytes whether the file at `path` is one of fastText's .bin files."""
    with reading(path) as stream:
        return fasttext_file.is_fasttext(stream.read(fasttext_file.HEAD_SIZE))


def layout_of(path: PathLike, encoding: str = "utf-8") -> Layout | None:
    """Tell a file's format from its first bytes.

    Args:
        path: The file.
        encoding: The encoding of its keys, if it is one of word2vec.c's or GloVe's.

    Returns:
        The layout of such a file, or None for one that w2v, gensim or fastText saved.

    Raises:
        ValueError: It is in a format that w2v only writes.
    """
    with reading(path) as stream:
        head = stream.read(2 * CHUNK)
    if is_saved(head) or fasttext_file.is_fasttext(head):
        return None
    if exports.is_export(head):
        raise ValueError(f"{path} is an .npz or Parquet file. w2v writes vectors as those, but does not read them back")
    return guess_layout(head, encoding)


def open_vectors(path: PathLike, encoding: str = "utf-8", **options: Any) -> KeyedVectors:
    """Open vectors of any format, or those of a saved model.

    Args:
        path: A file or a pipe.
        encoding: The encoding of the keys, in word2vec.c's, GloVe's and fastText's formats.
        **options: More arguments for `KeyedVectors.load_word2vec_format`. Only `limit` also applies to a saved file.

    Returns:
        The vectors. A saved matrix is mapped read-only where that is possible.

    Raises:
        ValueError: The file is damaged, or holds no vectors.
    """
    with rereadable(path) as path:
        layout = layout_of(path, encoding)
        if layout is not None:
            return KeyedVectors.load_word2vec_format(
                path, binary=layout.binary, no_header=layout.no_header, encoding=encoding, **options
            )
        if holds_fasttext(path):
            vectors: KeyedVectors = load_facebook_vectors(path, encoding)
        else:
            vectors = KeyedVectors.load(path, mmap="r" if can_map(path) else None)
    limit = options.get("limit")
    if limit and isinstance(vectors, ComposedVectors):  # a copy of the first vectors would not serve unseen words
        vectors._keep_first(limit)
        return vectors
    return vectors.vectors_for_all(vectors.index_to_key[:limit], copy_vecattrs=True) if limit else vectors
