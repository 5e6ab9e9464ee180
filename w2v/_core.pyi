from collections.abc import Iterable, Iterator, Mapping
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

UNKNOWN: int
"""The id of a word outside the vocabulary."""
ENDS_SENTENCE: int
"""A token is `id << 1`, with this bit set on the last of a sentence."""
INSTRUCTION_SETS: tuple[str, ...]
"""The kernels this processor can run, fastest first."""

def return_free_memory() -> None: ...
def translate(tokens: NDArray[np.uint32], new_ids: NDArray[np.uint32]) -> None:
    """Renumber tokens in place."""

def split_long(tokens: NDArray[np.uint32], longest: int, open_length: int) -> int:
    """End sentences after `longest` tokens; takes and returns the length of the one under way."""

def require_sentence(sentence: object) -> None: ...
def count_sentences(tokens: NDArray[np.uint32]) -> int: ...

class WordTable:
    """Counts str and int keys, and numbers them in order of first sight. For one thread at a time."""

    def __len__(self) -> int: ...
    def pack(self) -> tuple[NDArray[np.uint8], NDArray[np.int64], NDArray[np.int64]]: ...
    @staticmethod
    def unpack(text: NDArray[np.uint8], offsets: NDArray[np.int64], counts: NDArray[np.int64]) -> WordTable: ...
    def counts(self) -> NDArray[np.int64]: ...
    def keys(self, ids: ArrayLike | None = None) -> list[Any]: ...
    def unknown_numbers(self, rows: NDArray[np.uint32]) -> list[Any]: ...
    def look_up(self, mapping: Mapping[Any, int]) -> NDArray[np.uint32]:
        """What `mapping` gives for each word, or UNKNOWN."""

    def add_counts(self, counts: Iterable[tuple[Any, int]]) -> NDArray[np.uint32]: ...
    def absorb(self, part: WordTable, chosen: NDArray[np.bool_] | None = None) -> NDArray[np.uint32]:
        """Add the chosen words of `part` with their counts, and return their ids here."""

    def count_until(self, part: WordTable, tokens: NDArray[np.uint32], limit: int) -> int:
        """Count tokens numbered by `part` until there are more than `limit` words; return how many."""

    def spell(self, tokens: NDArray[np.uint32]) -> memoryview:
        """Tokens of str words as UTF-8 text, a sentence a line."""

    def encode_text(self, text: str) -> NDArray[np.uint32]: ...
    def encode_integers(self, values: NDArray[np.int64]) -> NDArray[np.uint32]: ...
    def encode_strings(self, text: NDArray[np.uint8], offsets: NDArray[np.int64]) -> NDArray[np.uint32]: ...
    def encode_sentences(self, sentences: Iterator[Any], enough: int) -> tuple[NDArray[np.uint32], int]:
        """Take sentences until there are about `enough` tokens; return those and the number of sentences."""

def sigmoid(x: float) -> float:
    """The sigmoid as the lookup table gives it."""

class UnigramTable:
    def __init__(self, counts: NDArray[np.int64], exponent: float) -> None: ...
    @property
    def buckets(self) -> NDArray[np.uint32]:
        """For each bucket, its own word's share out of 2**32, and its alias."""

def huffman_tree(counts: NDArray[np.int64]) -> NDArray[np.int32]:
    """The two children of each inner node: an earlier inner node, or ~word."""

class HuffmanPaths:
    """Word w's codes and points are those in `starts[w]:starts[w + 1]`."""

    def __init__(self, children: NDArray[np.int32]) -> None: ...
    @property
    def starts(self) -> NDArray[np.int64]: ...
    @property
    def codes(self) -> NDArray[np.uint8]: ...
    @property
    def points(self) -> NDArray[np.uint32]: ...

class Network:
    """The arrays that training changes in place. `output` without `unigram` means full softmax."""

    def __init__(
        self,
        *,
        input: NDArray[np.float32],
        keep: NDArray[np.uint32],
        skip_gram: bool,
        cbow_mean: bool,
        shrink_windows: bool,
        left: int,
        right: int,
        locks: NDArray[np.float32] | None = None,
        output: NDArray[np.float32] | None = None,
        negative: int = 0,
        unigram: UnigramTable | None = None,
        nodes: NDArray[np.float32] | None = None,
        paths: HuffmanPaths | None = None,
        sharing: int = 8,
    ) -> None: ...

class Worker:
    """One thread's scratch space and private rows. Every `windows`, it merges those that have had `uses`."""

    def __init__(
        self, network: Network, simd: str, private_rows: int = 0, windows: int = 0, uses: int = 1, slack: float = 0
    ) -> None: ...
    def load(
        self,
        tokens: NDArray[np.uint32],
        first: int,
        end: int,
        position: int,
        seed: int,
        alpha: float,
        decay: float,
        last_position: int,
    ) -> None: ...
    def run(self, flops: int) -> bool:
        """Train on the loaded block for about `flops`; true if some of it is left."""

    def flush(self) -> None:
        """Hand every private change to the shared weights."""

    @property
    def tally(self) -> tuple[int, int, float]:
        """Words trained on, predictions made, and their total loss."""

class Team:
    """Workers that train in rounds, as csrc/train/rounds.h describes. The methods take a member's number."""

    members: tuple[Worker, ...]
    def __init__(self, network: Network, simd: str, workers: int) -> None: ...
    def survey(self, member: int) -> None: ...
    def separate(self, member: int) -> None: ...
    def merge(self, member: int, alpha: float) -> None: ...

def merge_rows(
    simd: str, merged: NDArray[np.float32], mine: NDArray[np.float32], base: NDArray[np.float32], slack: float
) -> None:
    """`merged` holds the others' changes since `base`, and takes those of `mine`."""

def read_rows(
    buffer: bytes, vectors: NDArray[Any], binary: bool, is_last: bool = True
) -> tuple[NDArray[np.int64], int, str | None]:
    """Fill `vectors` from whole rows; return each key's span, the bytes used, and what is wrong with the next row.

    Unless `is_last` says that the file ends with this buffer, the last binary rows are left for the next call.
    """

def decode_keys(keys: list[Any], buffer: bytes, spans: NDArray[np.int64], encoding: str, errors: str) -> None:
    """Append the keys, so that after an error `len(keys)` tells which one failed."""

def write_rows(keys: list[bytes], vectors: NDArray[np.float32], binary: bool, newlines: bool) -> memoryview:
    """Each key comes with its separator."""

def rank(
    scores: NDArray[np.float32],
    rows: NDArray[np.int64],
    dots: NDArray[np.float32],
    norms: NDArray[np.float32],
    first_row: int,
    analogies: NDArray[np.int64] | None = None,
) -> None:
    """Update each query's heap of best `dots / norms`. With `analogies`, query i is row b + row c - row a of `dots`."""

def scan(
    scores: NDArray[np.float32],
    rows: NDArray[np.int64],
    queries: NDArray[np.float32],
    vectors: NDArray[np.float32],
    norms: NDArray[np.float32],
    first_row: int,
    simd: str,
) -> None:
    """`rank` for the dot products of `queries` and `vectors`, without storing those."""

FIRST_LINK: int
"""Phrase prefixes from this id up are links; see csrc/text/phrases.h."""

class PairTable:
    """A number for each pair of ids."""

    def __init__(self, left: ArrayLike = (), right: ArrayLike = (), values: ArrayLike = ()) -> None: ...
    def __len__(self) -> int: ...
    def items(self, least: int = 1) -> tuple[NDArray[np.uint32], NDArray[np.uint32], NDArray[np.int64]]:
        """The left ids, right ids and values of the pairs whose value is at least `least`."""

    def count_windows(self, tokens: NDArray[np.uint32], recent: NDArray[np.uint32], held: int) -> int:
        """Count pairs within `len(recent)` words. The first `held` of `recent` carry over; returns the new `held`."""

    def count_phrases(self, links: PairTable, connectors: int, tokens: NDArray[np.uint32], prefix: int) -> int:
        """Count candidate phrases; takes and returns the prefix left open, or UNKNOWN."""

    def find_phrases(self, links: PairTable, words: WordTable, phrases: list[tuple[Any, ...]]) -> NDArray[np.int64]:
        """Three rows: the counts of each phrase's first word, last word and whole. All are 0 for an unseen phrase."""

class PhraseJoiner:
    """`words` starts with the `connectors`, and `phrases` numbers the `spellings` from 1."""

    def __init__(
        self, words: list[Any], connectors: int, links: PairTable, phrases: PairTable, spellings: list[str]
    ) -> None: ...
    def join_piece(
        self, part: WordTable, tokens: NDArray[np.uint32]
    ) -> tuple[WordTable, NDArray[np.uint32], list[Any]]:
        """The joined words and tokens, and the last keys if they may yet join with the next piece."""

    def join_sentence(self, sentence: tuple[Any, ...], phrases: list[Any]) -> list[Any]:
        """The sentence, with each phrase replaced by its item of `phrases`."""
