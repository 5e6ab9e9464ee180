"""A word's parts as fastText names them: its character n-grams, hashed into buckets."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from numbers import Real
from typing import Any, ClassVar, Self

import numpy as np

from w2v import _core
from w2v.arrays import Array, Counts, Key, Tokens
from w2v.parts.composition import NO_ROW, Parts

_LARGEST_SETTING = 2**31 - 1  # fastText keeps its settings in 32 bits


def _bracketed(word: Key) -> bytes:
    """The bytes from which a word's n-grams are cut. An int is spelled in digits, as it is in a fastText file."""
    return f"<{word}>".encode("utf-8", "surrogatepass")


@dataclass(frozen=True, eq=False)
class Ngrams:
    """Names a word's parts by the buckets of its n-grams. This is a `Naming`.

    A word with n n-grams gives its own row the weight 1 / (1 + n), so its vector is the plain mean of all its rows.

    Attributes:
        min_n: The fewest characters in an n-gram.
        max_n: The most. If it is under `min_n`, words have no n-grams.
        bucket: The number of buckets. If it is 0, words have no n-grams.
        used: The bucket that each row belongs to. Other buckets have no row, and count as zeros. None means that
            every bucket has a row, in the order of their numbers, as in fastText's and gensim's files.

    Raises:
        ValueError: One of the three numbers is negative, too large or not whole.
    """

    KIND: ClassVar[str] = "ngrams"

    min_n: int
    max_n: int
    bucket: int
    used: Tokens | None

    def __post_init__(self) -> None:
        for name in ("min_n", "max_n", "bucket"):
            value = getattr(self, name)
            if not isinstance(value, Real) or not 0 <= float(value) <= _LARGEST_SETTING or float(value) % 1:
                raise ValueError(f"{name} must be a whole number from 0 to {_LARGEST_SETTING:,}, not {value!r}")
            object.__setattr__(self, name, int(float(value)))

    def __reduce__(self) -> tuple[Any, ...]:
        return Ngrams, (self.min_n, self.max_n, self.bucket, self.used)  # without the cached table

    @classmethod
    def empty(cls, min_n: int, max_n: int, bucket: int) -> Self:
        """A naming with these `min_n`, `max_n` and `bucket`, in which no bucket has a row yet."""
        return cls(min_n, max_n, bucket, np.empty(0, np.uint32))

    @property
    def row_count(self) -> int:
        """How many buckets have a row."""
        return self.bucket if self.used is None else len(self.used)

    @cached_property
    def _table(self) -> _core.BucketTable:
        assert self.used is not None
        return _core.BucketTable(self.used, len(self.used))

    def buckets_of(self, words: Sequence[Key]) -> tuple[Counts, Tokens]:
        """`starts` and `buckets`, such that the n-grams of `words[i]` fall in `buckets[starts[i] : starts[i + 1]]`."""
        starts, hashes = _core.ngram_hashes(list(map(_bracketed, words)), self.min_n, self.max_n if self.bucket else 0)
        hashes %= np.uint32(self.bucket or 1)
        return starts, hashes

    def rows_of(self, buckets: Tokens) -> Tokens:
        """The row of each of `buckets`, or `NO_ROW`."""
        return buckets if self.used is None else self._table.rows_of(buckets)

    def parts_of(self, words: Sequence[Key]) -> Parts:
        """The parts of `words`, which need not be in any vocabulary."""
        starts, buckets = self.buckets_of(words)
        return Parts(starts, self.rows_of(buckets), (1 / (1 + starts[1:] - starts[:-1])).astype(np.float32))

    def with_buckets(self, buckets: Tokens) -> Self:
        """A naming in which each of `buckets` has a row. New rows follow the old ones, in the order of first use."""
        if self.used is None or not (missing := self.rows_of(buckets) == NO_ROW).any():
            return self
        wanted = np.concatenate([self.used, buckets[missing]])
        return replace(self, used=_core.BucketTable(wanted, min(len(wanted), self.bucket)).buckets)

    def grown(self, words: Sequence[Key]) -> Self:
        """A naming in which every n-gram of `words` has a row. Those of the first words get the first rows."""
        return self if self.used is None else self.with_buckets(self.buckets_of(words)[1])

    def without_rows(self) -> Self:
        """A naming that cuts the same n-grams, in which no bucket has a row."""
        return self.empty(self.min_n, self.max_n, self.bucket)

    def packed(self) -> tuple[dict[str, Any], dict[str, Array]]:
        """The fields and the tensors that a native file needs to hold this naming."""
        fields = {"min_n": self.min_n, "max_n": self.max_n, "bucket": self.bucket}
        return fields, {} if self.used is None else {"parts.buckets": self.used}

    @classmethod
    def unpacked(cls, fields: Mapping[str, Any], tensors: Mapping[str, Array]) -> Self:
        """Rebuild a naming from the `fields` and `tensors` that `packed` gave, or raise ValueError."""
        used = tensors.get("parts.buckets")
        naming = cls(fields["min_n"], fields["max_n"], fields["bucket"], used)
        if used is not None and (len(naming._table.buckets) < len(used) or (used >= naming.bucket).any()):
            raise ValueError("its list of buckets repeats one, or has one that does not exist")
        return naming


def compute_ngrams_bytes(word: str, min_n: int, max_n: int) -> list[bytes]:
    """Cut a word into n-grams as fastText does, after putting it between '<' and '>'.

    Args:
        word: The word.
        min_n: The fewest characters in an n-gram.
        max_n: The most.

    Returns:
        The n-grams in UTF-8, in fastText's order: by their starts, and the shortest first.
    """
    text = _bracketed(word)
    return [text[start:end] for start, end in _core.ngram_spans(text, min_n, max_n).tolist()]


def compute_ngrams(word: str, min_n: int, max_n: int) -> list[str]:
    """List the n-grams of a word as text.

    Args:
        word: The word.
        min_n: The fewest characters in an n-gram.
        max_n: The most.

    Returns:
        The n-grams of `compute_ngrams_bytes`, in gensim's order: by their lengths, and then by their starts.

    Example:
        >>> compute_ngrams("cat", 3, 4)
        ['<ca', 'cat', 'at>', '<cat', 'cat>']
    """
    return sorted(
        (ngram.decode("utf-8", "surrogatepass") for ngram in compute_ngrams_bytes(word, min_n, max_n)), key=len
    )


def ft_hash_bytes(bytez: bytes) -> int:
    """Hash an n-gram as fastText does.

    Args:
        bytez: The n-gram in UTF-8.

    Returns:
        A number of 32 bits. The n-gram's bucket is its remainder after division by the number of buckets.
    """
    return _core.ngram_hash(bytez)


def ft_ngram_hashes(word: str, minn: int, maxn: int, num_buckets: int) -> list[int]:
    """Find the buckets of a word's n-grams.

    Args:
        word: The word.
        minn: The fewest characters in an n-gram.
        maxn: The most.
        num_buckets: The number of buckets.

    Returns:
        The bucket of each n-gram of `compute_ngrams_bytes`, which is its row in `vectors_ngrams`.

    Raises:
        ValueError: One of the numbers is negative, too large or not whole.
    """
    buckets: list[int] = Ngrams(minn, maxn, num_buckets, None).buckets_of([word])[1].tolist()
    return buckets
