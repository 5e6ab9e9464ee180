"""`FastTextKeyedVectors`, which has a vector for any word, and opening fastText's files as such a table."""

from collections.abc import Iterable
from dataclasses import replace
from itertools import pairwise
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, DTypeLike

from w2v.arrays import AnyKey, Array, Floats, Tokens
from w2v.formats import fasttext_file
from w2v.formats.fasttext_file import FastTextFile
from w2v.formats.files import File, name_of
from w2v.formats.native import refusing_damage
from w2v.parts.ngrams import Ngrams
from w2v.vectors.buckets import BucketMatrix
from w2v.vectors.composed import ComposedVectors
from w2v.vectors.table import unit


class FastTextKeyedVectors(ComposedVectors[Ngrams]):
    """Vectors for any word, made from its character n-grams, with gensim 4's attributes and methods.

    A known word's vector is the mean of its own row and its n-grams' rows. An unseen word's is the mean of its n-grams'
    rows, and serves in every lookup, query and evaluator. Neighbours are always known words.

    A `FastText` model's `wv` is such a table. `load_facebook_vectors` opens one from a fastText file.

    Args:
        vector_size: How many numbers a vector has.
        min_n: The fewest characters in an n-gram, counting the '<' and '>' that are put around a word.
        max_n: The most.
        bucket: The number of buckets that n-grams are hashed into. N-grams in one bucket share a row. A bucket that no
            known word uses takes no memory, and counts as zeros. With 0 buckets, unseen words have no vectors.
        count: Rows to reserve, as for `KeyedVectors`.
        dtype: The NumPy type of the vectors. The buckets' rows are always float32.

    Attributes:
        vectors: The finished vector of each known word.
        vectors_ngrams_lockf: What training multiplies a bucket's changes by: one factor, or one for each bucket.
        compatible_hash: Always True: n-grams are hashed as fastText hashes them.

    Raises:
        ValueError: `min_n`, `max_n` or `bucket` is negative or not whole.

    Example:
        >>> from gensim.test.utils import datapath
        >>> vectors = load_facebook_vectors(datapath("crime-and-punishment.bin"))
        >>> "landladies" in vectors.key_to_index, "landladies" in vectors
        (False, True)
        >>> vectors["landladies"].shape
        (5,)
    """

    _pickled_as = "FastTextKeyedVectors"
    _kind_of_parts = Ngrams.KIND
    compatible_hash = True

    def __init__(
        self,
        vector_size: int,
        min_n: int = 0,
        max_n: int = 0,
        bucket: int = 0,
        count: int = 0,
        dtype: DTypeLike = np.float32,
    ) -> None:
        super().__init__(vector_size, count, dtype)
        self._start_parts(Ngrams.empty(min_n, max_n, bucket))
        self.vectors_ngrams_lockf = np.ones(1, np.float32)

    @classmethod
    def _no_parts(cls) -> Ngrams:
        return Ngrams.empty(0, 0, 0)

    @classmethod
    def _from_fasttext(cls, contents: FastTextFile) -> Self:
        """The table of a fastText file. It shares the file's matrices, and composes nothing yet."""
        settings = contents.settings
        table = cls(settings.vector_size)
        table._fill(list(contents.words), contents.word_rows[:], {"count": contents.counts})
        table._set_parts(Ngrams(settings.min_n, settings.max_n, settings.bucket, None), contents.bucket_rows[:])
        if len(table.key_to_index) < len(table):
            repeated = next(word for row, word in enumerate(contents.words) if table.key_to_index[word] != row)
            raise ValueError(f"it lists the word {repeated!r:.60} twice")
        return table

    def _to_fasttext(self, settings: fasttext_file.Settings, tokens: int, output_rows: Array) -> FastTextFile:
        """What a fastText file of this table holds. The table's own size and n-gram settings go into `settings`."""
        with self._lock:
            count = self._filled()
            settings = settings._replace(
                vector_size=self.vector_size, min_n=self.min_n, max_n=self.max_n, bucket=self.bucket
            )
            words, counts = self.index_to_key[:count], self._counts()[:count]
            return FastTextFile(settings, words, counts, tokens, self._own[:count], self.vectors_ngrams, output_rows)

    def _change_ngrams(self, **settings: Any) -> None:
        with self._lock:
            self._set_parts(replace(self._naming, **settings))
            self.adjust_vectors()

    @property
    def min_n(self) -> int:
        """The fewest characters in an n-gram."""
        return self._naming.min_n

    @min_n.setter
    def min_n(self, min_n: int) -> None:
        self._change_ngrams(min_n=min_n)

    @property
    def max_n(self) -> int:
        """The most characters in an n-gram."""
        return self._naming.max_n

    @max_n.setter
    def max_n(self, max_n: int) -> None:
        self._change_ngrams(max_n=max_n)

    @property
    def bucket(self) -> int:
        """The number of buckets. It can be changed only while none has a row."""
        return self._naming.bucket

    @bucket.setter
    def bucket(self, bucket: int) -> None:
        if bucket != self.bucket:
            if self._naming.row_count:
                raise ValueError("bucket cannot change once buckets have rows: every n-gram would lose its own")
            self._change_ngrams(bucket=bucket, used=np.empty(0, np.uint32))

    @property
    def vectors_vocab_lockf(self) -> Array:
        """gensim's name here for `vectors_lockf`: what training multiplies the changes to a word's own row by."""
        return self.vectors_lockf

    @vectors_vocab_lockf.setter
    def vectors_vocab_lockf(self, factors: Array) -> None:
        self.vectors_lockf = factors

    @property
    def vectors_ngrams(self) -> Floats | BucketMatrix:
        """A row for each bucket. After changing rows, call `adjust_vectors`.

        It is an array if it came from fastText or gensim, or if one was assigned. Otherwise only the buckets in use
        have rows, and it is a `BucketMatrix`, which is indexed like an array.
        """
        return self._part_vectors if self._naming.used is None else BucketMatrix(self)

    @vectors_ngrams.setter
    def vectors_ngrams(self, rows: ArrayLike) -> None:
        with self._lock:
            self._set_parts(replace(self._naming, used=None), self._checked(rows, "vectors_ngrams", self.bucket))
            self.adjust_vectors()

    def _part_locks(self) -> Floats | None:
        factors, naming = np.ascontiguousarray(self.vectors_ngrams_lockf, np.float32), self._naming
        if factors.shape == (1,):
            return None if factors[0] == 1 else factors.repeat(naming.row_count)
        if factors.shape != (self.bucket,):
            raise ValueError(
                f"vectors_ngrams_lockf must hold one factor, or one for each of the {self.bucket} buckets, "
                f"not {factors.shape}"
            )
        return factors if naming.used is None else factors[naming.used]

    def _write_buckets(self, buckets: Tokens, rows: Floats) -> None:
        with self._lock:
            self._set_parts(self._naming.with_buckets(buckets))
            if not self._part_vectors.flags.writeable:
                self._part_vectors = np.array(self._part_vectors)
            self._part_vectors[self._naming.rows_of(buckets)] = rows

    @property
    def buckets_word(self) -> list[Tokens]:
        """For each known word, the buckets of its n-grams, which are rows of `vectors_ngrams`."""

        def split(words: list[Any]) -> list[Tokens]:
            starts, buckets = self._naming.buckets_of(words)
            return [buckets[start:end] for start, end in pairwise(starts.tolist())]

        return self._derive("buckets_word", split)

    def recalc_char_ngram_buckets(self) -> None:
        """Make `buckets_word` follow keys that were replaced by hand in `index_to_key`."""
        self._derived = {}

    def init_post_load(self, fb_vectors: ArrayLike) -> None:
        """Take all the input rows from one matrix, laid out as in a fastText file.

        Args:
            fb_vectors: The own row of each known word, and then a row for each bucket. It is copied.

        Raises:
            ValueError: The matrix has another shape.
        """
        with self._lock:
            matrix = np.array(self._checked(fb_vectors, "fb_vectors", len(self) + self.bucket))
            self.vectors_vocab, self.vectors_ngrams = matrix[: len(self)], matrix[len(self) :]

    def __contains__(self, word: object) -> bool:
        """Whether `self[word]` would give a vector. To ask whether a word is known, use `has_index_for`.

        Args:
            word: A word, or a row number as for `get_index`.

        Returns:
            True for every str, unless there are no buckets.
        """
        return (isinstance(word, str) and self._naming.bucket > 0) or self.has_index_for(word)

    def get_vector(self, word: AnyKey, norm: bool = False) -> Array:
        """Look up the vector of a known word, or compose one for an unseen word.

        Args:
            word: Any str, a known int, or a row number as for `get_index`.
            norm: Whether to scale the vector to length 1. A zero vector stays zero.

        Returns:
            The vector. A known word's is read-only. An unseen word's is zeros if none of its n-grams has a row.

        Raises:
            KeyError: The word is unseen, and either it is not a str or there are no buckets.
        """
        if isinstance(word, str) and self._naming.bucket and word not in self.key_to_index:
            with self._lock:
                parts, matrix = self._naming.parts_of([word]), self._part_vectors
            parts.own_weights[0] = 0
            vector = parts.compose(np.zeros((1, self.vector_size)), matrix)[0].astype(self._dtype, copy=False)
            return unit(vector) if norm else vector
        if self._composed is not None:
            return super().get_vector(word, norm)
        with self._lock:  # one word is composed alone, so that a lookup in a large mapped file reads only its rows
            row = self.get_index(word)
            parts = self._naming.parts_of(self.index_to_key[row : row + 1])
            vector = parts.compose(self._own[row : row + 1], self._part_vectors)[0].astype(self._dtype, copy=False)
        vector = unit(vector) if norm else vector
        vector.setflags(write=False)
        return vector

    def get_sentence_vector(self, sentence: Iterable[AnyKey]) -> Array:
        """Average the vectors of some words, each scaled to length 1, as fastText does for a line.

        Args:
            sentence: The words, known or unseen.

        Returns:
            The mean.

        Raises:
            TypeError: `sentence` is a str. Split it first.
            ValueError: It is empty.
        """
        return self.get_mean_vector(sentence)


@fasttext_file.unmapping_on_refusal()
def load_facebook_vectors(path: File, encoding: str = "utf-8") -> FastTextKeyedVectors:
    """Open the vectors of a .bin file that fastText, gensim or w2v wrote.

    The file is mapped, and a lookup reads only the rows that it needs, so the largest published models open in
    seconds. The first search composes every known word's vector, which takes the memory of `vectors`. Do not let
    another program overwrite the file while the vectors are in use.

    Args:
        path: A path, a URL or an open binary file. A compressed or remote file is first copied to a temporary one.
        encoding: The encoding of the words. Bytes that are not in it become escapes such as '\\xe9'.

    Returns:
        The vectors. Their `vectors_vocab` and `vectors_ngrams` are read-only.

    Raises:
        ValueError: The file is cut short, damaged or in another format, or is a classifier or quantised.
        OSError: The file cannot be read.
    """
    contents = fasttext_file.read(path, encoding)
    with refusing_damage(name_of(path)):
        return FastTextKeyedVectors._from_fasttext(contents)
