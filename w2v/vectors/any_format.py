"""Opening vectors without being told their format."""

from typing import Any

from w2v.formats.files import PathLike, is_plain, reading
from w2v.formats.saved import is_saved
from w2v.formats.text import CHUNK
from w2v.formats.vector_reader import Layout, guess_layout
from w2v.vectors.keyed_vectors import KeyedVectors


def layout_of(path: PathLike, encoding: str = "utf-8") -> Layout | None:
    """None for a file that w2v or gensim saved."""
    with reading(path) as stream:
        head = stream.read(2 * CHUNK)
    if is_saved(head):
        return None
    return guess_layout(head, encoding)


def open_vectors(path: PathLike, encoding: str = "utf-8", **options: Any) -> KeyedVectors:
    """A saved matrix is mapped if it can be. `options` are those of `load_word2vec_format`."""
    layout = layout_of(path, encoding)
    if layout is not None:
        return KeyedVectors.load_word2vec_format(
            path, binary=layout.binary, no_header=layout.no_header, encoding=encoding, **options
        )
    vectors = KeyedVectors.load(path, mmap="r" if is_plain(path) else None)
    limit = options.get("limit")
    return vectors.vectors_for_all(vectors.index_to_key[:limit], copy_vecattrs=True) if limit else vectors
