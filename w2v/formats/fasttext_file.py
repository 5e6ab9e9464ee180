"""fastText's .bin files, as plain values. docs/formats.md describes the layout."""

import struct
import traceback
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import IO, Any, Literal, NamedTuple, Protocol

import numpy as np

from w2v import _core
from w2v.arrays import Array, Counts, Key
from w2v.formats.files import File, name_of, writing
from w2v.formats.native import local_copy, refusing_damage
from w2v.formats.system import open_shared

HIERARCHICAL_SOFTMAX, NEGATIVE_SAMPLING, SOFTMAX, ONE_VS_ALL = 1, 2, 3, 4
CBOW, SKIP_GRAM, SUPERVISED = 1, 2, 3

_MAGIC = (793712314).to_bytes(4, "little")  # files from before 2017 have neither this nor a version
_VERSION = 12
_SETTINGS = struct.Struct("<12id")
_DICTIONARY = struct.Struct("<3iq")  # the numbers of entries, of words, of labels and of tokens in the corpus
_SHAPE = struct.Struct("<2q")
_INT32, _INT64, _FLAG = struct.Struct("<i"), struct.Struct("<q"), struct.Struct("B")
_ENTRY_END = np.dtype([("count", "<i8"), ("is_label", "u1")])  # what follows a word and its NUL
_NOT_PRUNED = -1
_BYTES_AT_ONCE = 1 << 22
HEAD_SIZE = _SETTINGS.size + _DICTIONARY.size
"""How many of a file's first bytes `is_fasttext` needs."""


class UnsupportedModelError(ValueError, NotImplementedError):
    """A fastText file is sound, but is a classifier or is quantised. gensim raises NotImplementedError for those."""


class Settings(NamedTuple):
    """The settings in a fastText file, in its order, and under gensim's names where it has them.

    Attributes:
        vector_size: How many numbers a vector has.
        window: The most context words on each side.
        epochs: The passes over the corpus.
        min_count: The fewest times that a kept word was seen.
        negative: The negatives for each prediction. fastText stores a number here whatever the loss is.
        word_ngrams: The longest run of words that a classifier uses as a feature.
        loss: `HIERARCHICAL_SOFTMAX`, `NEGATIVE_SAMPLING`, `SOFTMAX` or `ONE_VS_ALL`.
        architecture: `CBOW`, `SKIP_GRAM` or `SUPERVISED`.
        bucket: The number of buckets for n-grams.
        min_n: The fewest characters in an n-gram.
        max_n: The most.
        lr_update_rate: The tokens between two updates of fastText's learning rate.
        sample: The threshold for leaving out frequent words.
    """

    vector_size: int
    window: int = 5
    epochs: int = 5
    min_count: int = 5
    negative: int = 5
    word_ngrams: int = 1
    loss: int = NEGATIVE_SAMPLING
    architecture: int = CBOW
    bucket: int = 2_000_000
    min_n: int = 3
    max_n: int = 6
    lr_update_rate: int = 100
    sample: float = 1e-3


class Rows(Protocol):
    """A matrix, or something that gives a slice of a matrix's rows without holding them all."""

    @property
    def shape(self) -> tuple[int, ...]:
        """The numbers of rows and of columns."""

    def __getitem__(self, rows: slice, /) -> Array:
        """Some of the rows."""


@dataclass(frozen=True, eq=False)
class FastTextFile:
    """The contents of a .bin file. After `read`, the three matrices are NumPy arrays that map the file.

    Attributes:
        settings: How the model was trained.
        words: The vocabulary.
        counts: How often each word was seen.
        tokens: How many tokens the corpus had.
        word_rows: Each word's own input row.
        bucket_rows: The input row of each bucket.
        output_rows: The output weights, with a row for each word.
    """

    settings: Settings
    words: Sequence[Key]
    counts: Counts
    tokens: int
    word_rows: Rows
    bucket_rows: Rows
    output_rows: Rows


def _are_possible(settings: Settings) -> bool:
    kinds_exist = HIERARCHICAL_SOFTMAX <= settings.loss <= ONE_VS_ALL and CBOW <= settings.architecture <= SUPERVISED
    return kinds_exist and settings.vector_size > 0 and min(settings.bucket, settings.min_n, settings.max_n) >= 0


def is_fasttext(head: bytes) -> bool:
    """Tell whether `head`, the first `HEAD_SIZE` or more bytes of a file, is the start of a fastText model."""
    if head.startswith(_MAGIC) or len(head) < HEAD_SIZE:
        return head.startswith(_MAGIC)
    entries, words, labels, _ = _DICTIONARY.unpack_from(head, _SETTINGS.size)
    return _are_possible(Settings(*_SETTINGS.unpack_from(head))) and entries == words + labels


class _Cursor:
    """Takes the parts of a mapped file in order, and raises ValueError for one that runs past its end."""

    def __init__(self, data: Array) -> None:
        self.rest = data

    def take(self, size: int, part: str) -> Array:
        if size > len(self.rest):
            raise ValueError(f"it ends within its {part}, {size - len(self.rest):,} bytes too soon")
        taken, self.rest = self.rest[:size], self.rest[size:]
        return taken

    def numbers(self, layout: struct.Struct, part: str) -> tuple[Any, ...]:
        return layout.unpack(self.take(layout.size, part).tobytes())

    def entries(self, count: int) -> tuple[bytes, Counts, Array]:
        """The dictionary's bytes, the start and end of each word in them, and each word's `_ENTRY_END`."""
        end_size = _ENTRY_END.itemsize
        spans = _core.terminated_spans(self.rest, min(count, len(self.rest) // (1 + end_size)), end_size)
        if len(spans) < count:
            raise ValueError(f"it ends within its list of {count:,} words")
        data = self.take(spans[-1, 1] + 1 + end_size if count else 0, "list of words")
        ends = np.empty((count, end_size), np.uint8)
        for byte in range(end_size):
            ends[:, byte] = data[spans[:, 1] + 1 + byte]
        return data.tobytes(), spans, ends.view(_ENTRY_END)[:, 0]

    def is_quantised(self) -> bool:
        """Read the flag in front of a matrix."""
        (flag,) = self.numbers(_FLAG, "matrices")
        if flag > 1:
            raise ValueError("a matrix does not start where it should")
        return bool(flag)

    def matrix(self, rows: int, size: int, part: str) -> Array:
        if (shape := self.numbers(_SHAPE, part)) != (rows, size):
            raise ValueError(f"its {part} has the shape {shape}, where its words and settings call for {rows, size}")
        return self.take(4 * rows * size, part).view("<f4").reshape(rows, size)


@contextmanager
def unmapping_on_refusal() -> Iterator[None]:
    """Decorate a loader, so that its ValueError does not keep the file mapped through the frames of its traceback.

    Windows would not let a sound copy be written over the file for as long as the error is kept, as a notebook does.
    """
    try:
        yield
    except ValueError as error:
        for each in filter(None, (error, error.__cause__)):
            traceback.clear_frames(each.__traceback__)
        raise


@unmapping_on_refusal()
def read(file: File, encoding: str = "utf-8", errors: str = "backslashreplace", mmap: str = "r") -> FastTextFile:
    """Open a .bin file. Its words are read, and its matrices are mapped, so that only the rows in use cost memory.

    Args:
        file: A path, a URL or an open binary file. Anything but an uncompressed local file is first copied to a
            temporary one, which lasts as long as the matrices do.
        encoding: The encoding of the words.
        errors: What to do with bytes that are not in that encoding, as for `bytes.decode`. Published models have some.
        mmap: 'r' for read-only matrices, or 'c' for ones whose changes stay in memory.

    Returns:
        The contents. The matrices may start at any address, so the training kernel needs copies of them.

    Raises:
        ValueError: The file is cut short, damaged or in another format, or is a classifier or quantised.
        OSError: The file cannot be read.
    """
    if mmap not in ("r", "c"):
        raise ValueError(f"mmap must be 'r' or 'c', not {mmap!r}")
    name = name_of(file)
    with local_copy(file) as path:
        cursor = _Cursor(_mapped(path, "r" if mmap == "r" else "c"))
    if not is_fasttext(cursor.rest[:HEAD_SIZE].tobytes()):
        raise ValueError(
            f"{name} is cut short or damaged, or is not a fastText model. "
            "For a .vec file, or word2vec.c's binary format, use KeyedVectors.load_word2vec_format"
        )
    with refusing_damage(name):
        found = _parse(cursor, encoding, errors)
    if isinstance(found, str):
        raise UnsupportedModelError(f"{name} {found}")
    return found


def _mapped(path: Path, mode: Literal["r", "c"]) -> Array:
    with open_shared(path) as stream:
        return np.asarray(np.memmap(stream, np.uint8, mode)) if stream.seek(0, 2) else np.empty(0, np.uint8)


def _parse(cursor: _Cursor, encoding: str, errors: str) -> FastTextFile | str:
    """The contents, or the reason why a sound file cannot be used, as the rest of a sentence about the file."""
    versioned = cursor.rest[: len(_MAGIC)].tobytes() == _MAGIC
    if versioned:
        cursor.take(len(_MAGIC), "header")
        (version,) = cursor.numbers(_INT32, "header")
        if not _VERSION - 1 <= version <= _VERSION:
            return f"has version {version} of fastText's format, and w2v reads versions {_VERSION - 1} and {_VERSION}"
    settings = Settings(*cursor.numbers(_SETTINGS, "settings"))
    entries, word_count, labels, tokens = cursor.numbers(_DICTIONARY, "header")
    if not _are_possible(settings) or min(word_count, labels, tokens) < 0 or entries != word_count + labels:
        raise ValueError("its header has impossible values")
    (pruned,) = cursor.numbers(_INT64, "header") if versioned else (_NOT_PRUNED,)
    text, spans, ends = cursor.entries(entries)
    cursor.take(8 * max(pruned, 0), "list of kept buckets")
    if versioned and cursor.is_quantised():
        return "is a quantised fastText model (.ftz), which w2v cannot read. Use the .bin file that it was made from"
    if settings.architecture == SUPERVISED:
        return "is a supervised fastText model, which is a classifier. w2v reads only skip-gram and CBOW models"
    if pruned >= 0:
        raise ValueError("it lists pruned buckets, which only a quantised model has")
    if (ends["count"] < 0).any() or (ends["is_label"] != (np.arange(entries) >= word_count)).any():
        raise ValueError("its list of words has impossible values")
    inputs = cursor.matrix(word_count + settings.bucket, settings.vector_size, "input matrix")
    if versioned:
        cursor.is_quantised()  # fastText heeds this flag only if the input matrix is quantised
    outputs = cursor.matrix(word_count, settings.vector_size, "output matrix")
    if len(cursor.rest):
        raise ValueError(f"{len(cursor.rest):,} bytes follow its last matrix")
    # A corpus can hold tokens that fastText takes for labels. They are listed after the words, and have no rows.
    words: list[Any] = []
    _core.decode_keys(words, text, spans[:word_count], encoding, errors)
    counts = ends["count"][:word_count].astype(np.int64)
    return FastTextFile(settings, words, counts, tokens, inputs[:word_count], inputs[word_count:], outputs)


def write(file: File, contents: FastTextFile, encoding: str = "utf-8") -> None:
    """Write a .bin file, whole or not at all. The matrices are asked for a few megabytes at a time.

    Args:
        file: A path, a URL or an open binary file. A name that ends in .gz, .bz2, .xz or .zst is compressed.
        contents: What to write. An int key is written in digits.
        encoding: The encoding of the words. fastText cuts n-grams from the bytes in the file, and w2v and gensim cut
            them from UTF-8, so with any other encoding they agree only on ASCII words.

    Raises:
        ValueError: The format cannot hold a word or a setting, or the matrices do not fit them. Nothing is written.
        OSError: The file cannot be written.
    """
    settings, count = contents.settings, len(contents.words)
    size = settings.vector_size
    shapes = [tuple(rows.shape) for rows in (contents.word_rows, contents.bucket_rows, contents.output_rows)]
    if shapes != [(count, size), (settings.bucket, size), (count, size)] or len(contents.counts) != count:
        raise ValueError(f"matrices of the shapes {shapes} do not fit {count} words and {settings.bucket} buckets")
    if not settings.bucket and settings.max_n >= settings.min_n:
        settings = settings._replace(max_n=0)  # fastText would cut n-grams, and divide their hashes by zero
    try:
        header = _MAGIC + _INT32.pack(_VERSION) + _SETTINGS.pack(*settings)
        header += _DICTIONARY.pack(count, count, 0, contents.tokens) + _INT64.pack(_NOT_PRUNED)
    except struct.error as error:
        raise ValueError(f"a fastText file cannot hold {settings}: {error}") from None
    if not _are_possible(settings) or settings.architecture == SUPERVISED:
        raise ValueError(f"these are not the settings of a skip-gram or CBOW model: {settings}")
    dictionary = b"".join(_entries(contents, encoding))
    with writing(file) as stream:
        stream.write(header)
        stream.write(dictionary)
        _write_matrix(stream, size, contents.word_rows, contents.bucket_rows)
        _write_matrix(stream, size, contents.output_rows)


def _entries(contents: FastTextFile, encoding: str) -> Iterator[bytes]:
    seen = set()
    for word, count in zip(contents.words, contents.counts.tolist(), strict=True):
        text = str(word).encode(encoding)
        if b"\0" in text or text in seen:
            problem = "another key is spelled the same" if text in seen else f"in {encoding} it has a NUL byte"
            raise ValueError(f"a fastText file cannot hold the key {word!r:.60}: {problem}")
        seen.add(text)
        # fastText draws negatives in proportion to the counts, and fails to load a model whose counts are all 0.
        yield text + b"\0" + _INT64.pack(max(count, 1)) + _FLAG.pack(False)


def _write_matrix(stream: IO[bytes], size: int, *pieces: Rows) -> None:
    """Write `pieces`, one below the other, as one matrix that is not quantised."""
    stream.write(_FLAG.pack(False) + _SHAPE.pack(sum(piece.shape[0] for piece in pieces), size))
    step = max(_BYTES_AT_ONCE // (4 * size), 1)
    for piece in pieces:
        for start in range(0, piece.shape[0], step):
            stream.write(np.asarray(piece[start : start + step], "<f4").tobytes())
