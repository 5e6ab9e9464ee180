"""word2vec.c's conventions: the word </s> for the end of a line, and its output files."""

import io
import re
from collections.abc import Iterator, Mapping
from typing import IO, Any, cast

import numpy as np

from w2v.arrays import Array
from w2v.corpus.source import Encodable, Reading, Source
from w2v.corpus.text_files import TextFiles
from w2v.formats import vector_writer
from w2v.formats.files import File, writing
from w2v.formats.listing import list_files
from w2v.models import Word2Vec
from w2v.settings import whole_number
from w2v.vectors import search
from w2v.vectors.keyed_vectors import KeyedVectors
from w2v.vectors.table import lengths
from w2v.weights.initial import random_vectors

END = "</s>"
_WRITTEN_END = re.compile(r"(?<!\S)</s>(?!\S)")
_K_MEANS_ROUNDS = 10


class _Lines(TextFiles, Encodable):
    """Text in which the word </s> ends a sentence, as a newline does. After a pass, `ends` counts both."""

    ends = 0

    def _source(self, reading: Reading) -> Source:
        return self

    def _texts(self) -> Iterator[str]:
        self.ends = 0
        for text in super()._texts():
            text = _WRITTEN_END.sub("\n", text) if END in text else text
            self.ends += text.count("\n")
            yield text


def train(
    file: File, settings: Mapping[str, Any], counts: dict[str, int] | None, vocabulary_only: bool
) -> KeyedVectors:
    """Train a new model on a text, as word2vec.c does.

    Args:
        file: The text, or a folder of texts.
        settings: Arguments for `Word2Vec`.
        counts: The vocabulary with each word's count, or None to count the text.
        vocabulary_only: Whether to stop before training, and so leave the vectors as they start.

    Returns:
        The vectors, with </s> in row 0 and each word's count as the attribute `count`.
    """
    model = Word2Vec(**settings)
    text = _Lines(list_files(file), Reading(model.workers, encoding=model.encoding))
    if counts is not None:
        model.build_vocab_from_freq({word: count for word, count in counts.items() if word != END})
        if not vocabulary_only:
            model.train(text, total_examples=0, epochs=model.epochs)
    elif vocabulary_only:
        model.build_vocab(text)
    else:
        model = Word2Vec(text, **settings)  # the constructor reads the text once, for both counting and training
    vectors = KeyedVectors(model.vector_size)
    ends = text.ends if counts is None else counts.get(END, 0)
    vectors.add_vectors([END], random_vectors(1, model.vector_size, seed=0, workers=1) / 2, {"count": [ends]})
    vectors.add_vectors(model.wv.index_to_key, model.wv.vectors, {"count": model.wv.expandos["count"]})
    return vectors


def classes(vectors: Array, count: int) -> Array:
    """Cluster vectors by their cosine with k-means. As in word2vec.c, row i starts in class i modulo `count`.

    Args:
        vectors: The matrix.
        count: The number of classes.

    Returns:
        The class of each row.
    """
    chosen = np.arange(len(vectors)) % whole_number("classes", count, 1)
    for _ in range(_K_MEANS_ROUNDS):
        occupied, members = np.unique(chosen, return_inverse=True)
        order = np.argsort(members, kind="stable")
        sums = np.add.reduceat(vectors[order], np.searchsorted(members[order], np.arange(len(occupied))))
        chosen = occupied[search.nearest(sums, lengths(sums), vectors, 1)[0][:, 0]]
    return chosen


def write_numbers(file: File, vectors: KeyedVectors, numbers: Array, encoding: str = "utf-8") -> None:
    """Write a vocabulary or its classes: a line for each key, with a number.

    Args:
        file: Where to write.
        vectors: The vectors whose keys to write.
        numbers: A count or a class for each key.
        encoding: The encoding of the file.
    """
    lines = io.BytesIO()
    vector_writer.write_counts(lines, vector_writer.encode_keys(vectors.index_to_key, binary=False), numbers)
    with writing(file) as stream:
        stream.write(lines.getvalue().decode().encode(encoding))


class _SpaceBeforeNewline:
    """A stream that puts a space before every newline that is written to it."""

    def __init__(self, stream: IO[bytes]) -> None:
        self.stream = stream

    def write(self, data: Any) -> None:
        self.stream.write(bytes(data).replace(b"\n", b" \n"))


def write_vectors(file: File, vectors: KeyedVectors, binary: bool) -> None:
    """Write vectors as word2vec.c does: in the order of their rows, and in text with a space after every number.

    Args:
        file: Where to write.
        vectors: The vectors.
        binary: Whether to write the binary format.
    """
    with writing(file) as stream:
        stream.write(f"{len(vectors)} {vectors.vector_size}\n".encode())
        rows = stream if binary else cast(IO[bytes], _SpaceBeforeNewline(stream))
        vector_writer.write_rows(
            rows, vector_writer.encode_keys(vectors.index_to_key, binary), vectors.vectors, None, binary, True
        )
