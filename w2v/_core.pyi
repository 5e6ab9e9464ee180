"""The C core. These names are internal, and may change in any release."""

from collections.abc import Iterable, Iterator, Mapping
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

UNKNOWN: int
"""The id of a word outside the vocabulary."""
ENDS_SENTENCE: int
"""A token is `id << 1`, with this bit set in the last token of a sentence."""
INSTRUCTION_SETS: tuple[str, ...]
"""The kernels this processor can run, fastest first."""

def return_free_memory() -> None:
    """Give the memory that threads have freed back to the system."""

def translate(tokens: NDArray[np.uint32], new_ids: NDArray[np.uint32]) -> None:
    """Replace each token's id with `new_ids[id]`, in place. An id past the end of `new_ids` becomes UNKNOWN."""

def split_long(tokens: NDArray[np.uint32], longest: int, open_length: int) -> int:
    """Cut sentences of more than `longest` tokens into several, in place.

    `open_length` is the length of the sentence that the previous call left unfinished. Returns that of this call.
    """

def require_sentence(sentence: object) -> None:
    """Raise a TypeError unless iterating over `sentence` gives its tokens."""

def find_marks(
    text: NDArray[np.uint8], starts: NDArray[np.int64], mark: bytes
) -> tuple[NDArray[np.int64], NDArray[np.int64]]:
    """Each place where `mark` stands in one of the words that have these `starts` in `text`, and that word's number.

    An empty mark stands between any two characters of a word.
    """

def count_sentences(tokens: NDArray[np.uint32]) -> int:
    """The number of sentences that end among these tokens."""

def next_sentence(tokens: NDArray[np.uint32], start: int) -> int:
    """The place after the first end of a sentence from `start` on, or 0 if no sentence ends there."""

def shuffle(tokens: NDArray[np.uint32], begun: bool, least: int, seed: int) -> NDArray[np.uint32]:
    """The start and length of stretches of whole sentences, in a random order (see csrc/text/shuffle.h)."""

def join_stretches(
    tokens: NDArray[np.uint32], stretches: NDArray[np.uint32], first: int, end: int
) -> NDArray[np.uint32]:
    """The part from `first` to `end` of what those stretches of the tokens make when they are joined."""

class WordTable:
    """Counts str and int keys, and gives them ids in order of first sight. Only one thread may use it at a time."""

    def __len__(self) -> int: ...
    def pack(self) -> tuple[NDArray[np.uint8], NDArray[np.int64], NDArray[np.int64]]:
        """The table as arrays: the bytes of all the keys, the offsets between them, and their counts."""

    @staticmethod
    def unpack(text: NDArray[np.uint8], offsets: NDArray[np.int64], counts: NDArray[np.int64]) -> WordTable:
        """Make a table from the arrays that `pack` returned."""

    def counts(self) -> NDArray[np.int64]:
        """A copy of the counts, in the order of the ids."""

    def keys(self, ids: ArrayLike | None = None) -> list[Any]:
        """The keys that have these ids, or all the keys."""

    def unknown_numbers(self, rows: NDArray[np.uint32]) -> list[Any]:
        """The keys whose entry in `rows` is UNKNOWN, and that are ints or text that ends in a digit."""

    def look_up(self, mapping: Mapping[Any, int]) -> NDArray[np.uint32]:
        """What `mapping` gives for each word, or UNKNOWN."""

    def add_counts(self, counts: Iterable[tuple[Any, int]]) -> NDArray[np.uint32]:
        """Add each count to that of its key, and return the keys' ids."""

    def absorb(self, part: WordTable, chosen: NDArray[np.bool_] | None = None) -> NDArray[np.uint32]:
        """Add the chosen words of `part` with their counts. Returns each word's id here, or UNKNOWN if not chosen."""

    def count_until(self, part: WordTable, tokens: NDArray[np.uint32], limit: int) -> int:
        """Count tokens, whose ids are those of `part`, until this table has more than `limit` words.

        Returns the number of tokens that were counted.
        """

    def spell(self, tokens: NDArray[np.uint32]) -> memoryview:
        """Write tokens as UTF-8 text, with one sentence on each line. Their keys must be str."""

    def encode_text(self, text: str) -> NDArray[np.uint32]:
        """Split text at white space, count the words, and return their tokens. A line break ends a sentence."""

    def encode_cells(self, text: NDArray[np.uint8], offsets: NDArray[np.int64]) -> NDArray[np.uint32]:
        """Split each UTF-8 string of an Arrow column at white space, as one sentence."""

    def encode_integers(self, values: NDArray[np.int64]) -> NDArray[np.uint32]:
        """Count integer keys, and return their tokens. The caller marks the ends of sentences."""

    def encode_strings(self, text: NDArray[np.uint8], offsets: NDArray[np.int64]) -> NDArray[np.uint32]:
        """Like `encode_integers`, for UTF-8 keys. Key i is `text[offsets[i]:offsets[i + 1]]`."""

    def find_spans(
        self, text: NDArray[np.uint8], starts: NDArray[np.int64], ends: NDArray[np.int64]
    ) -> NDArray[np.uint32]:
        """Return the id of each `text[start:end]`, or UNKNOWN."""

    def encode_sentences(self, sentences: Iterator[Any], enough: int) -> tuple[NDArray[np.uint32], int]:
        """Take sentences, and count their keys, until there are about `enough` tokens.

        Returns the tokens and the number of sentences that were taken.
        """

def sigmoid(x: float) -> float:
    """The sigmoid as the lookup table gives it."""

class UnigramTable:
    """The table from which negatives are drawn, each word in proportion to `count ** exponent`."""

    def __init__(self, counts: NDArray[np.int64], exponent: float) -> None: ...
    @property
    def buckets(self) -> NDArray[np.uint32]:
        """A row for each word: its share of its own bucket, out of 2**32, and the word that has the rest."""

def huffman_tree(counts: NDArray[np.int64]) -> NDArray[np.int32]:
    """Build the Huffman tree. Returns each inner node's two children: an earlier inner node, or `~word` for a leaf."""

class HuffmanPaths:
    """Each word's path from the root of a tree that `huffman_tree` built."""

    def __init__(self, children: NDArray[np.int32]) -> None: ...
    @property
    def starts(self) -> NDArray[np.int64]:
        """Word w's path is `starts[w]:starts[w + 1]` of `codes` and `points`."""

    @property
    def codes(self) -> NDArray[np.uint8]:
        """The branch, 0 or 1, that a path takes at each of its nodes."""

    @property
    def points(self) -> NDArray[np.uint32]:
        """The inner nodes on the paths."""

class Network:
    """The weights that training changes in place, with its tables and settings. See csrc/train/model.h.

    `output` with `unigram` means negative sampling, and without it full softmax. `nodes` with `paths` means
    hierarchical softmax. `tags` means documents, and an `inferring` network is only for `infer`.
    """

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
        input_rates: NDArray[np.float32] | None = None,
        output_rates: NDArray[np.float32] | None = None,
        node_rates: NDArray[np.float32] | None = None,
        output: NDArray[np.float32] | None = None,
        negative: int = 0,
        unigram: UnigramTable | None = None,
        nodes: NDArray[np.float32] | None = None,
        paths: HuffmanPaths | None = None,
        sharing: int = 8,
        tags: NDArray[np.float32] | None = None,
        tag_rates: NDArray[np.float32] | None = None,
        inferring: bool = False,
    ) -> None: ...

FIRST_TAG: int
"""In a token, the id of the tag in row 0."""

def known_rows(document: Iterable[Any], rows: Mapping[Any, int], found: list[int]) -> int:
    """Append to `found` the row of each word of `document` that the dict `rows` has, and return their number."""

def infer(
    network: Network,
    simd: str,
    words: NDArray[np.uint32],
    offsets: NDArray[np.int64],
    seed: int,
    epochs: int,
    alpha: float,
    last_alpha: float,
) -> None:
    """Fill in the tags of an `inferring` network. Tag i's document is `words[offsets[i]:offsets[i + 1]]`."""

class Worker:
    """One thread's state in a training run, which uses the kernel that `simd` names.

    It trains private copies of each matrix's `private_rows` most frequent rows. After every `windows` windows, it
    merges those that have been used `uses` times. csrc/train/merge.h explains `slack`, which is in units of alpha.
    """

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
    ) -> None:
        """Start on a block of tokens, of which those outside `first:end` serve only as context.

        `position` is that of `tokens[0]` in the epoch. At position p, the learning rate is
        `alpha - decay * min(p, last_position)`.
        """

    def run(self, flops: int) -> bool:
        """Train on the loaded block for about `flops` operations, and return whether some of it is left."""

    def flush(self) -> None:
        """Merge all the private rows into the shared weights."""

    @property
    def tally(self) -> tuple[int, int, float]:
        """The words trained on so far, the predictions made, and their total loss."""

class Team:
    """Workers that train in deterministic rounds, as csrc/train/rounds.h describes. `member` indexes `members`."""

    members: tuple[Worker, ...]
    def __init__(self, network: Network, simd: str, workers: int) -> None: ...
    def survey(self, member: int) -> None:
        """Note the rows that this member's loaded block uses."""

    def separate(self, member: int) -> None:
        """Give this member private copies of the rows that another member uses too."""

    def merge(self, member: int, alpha: float) -> None:
        """Merge the whole team's copies of this member's share of the rows. `alpha` is the round's learning rate."""

def merge_rows(
    simd: str,
    merged: NDArray[np.float32],
    mine: NDArray[np.float32],
    base: NDArray[np.float32],
    slacks: NDArray[np.float32],
) -> None:
    """Merge the changes in `mine` into `merged`, in place. Both started as `base`. See csrc/train/merge.h."""

def read_rows(
    buffer: bytes, vectors: NDArray[Any], binary: bool, is_last: bool = True
) -> tuple[NDArray[np.int64], int, str | None]:
    """Fill `vectors` from the whole rows of a vector file that are in `buffer`.

    Returns the start and end of each key, the number of bytes used, and what is wrong with the next row, if anything.
    Unless `is_last` says that the file ends with this buffer, the last binary rows are left for the next call.
    """

def decode_keys(keys: list[Any], buffer: bytes, spans: NDArray[np.int64], encoding: str, errors: str) -> None:
    """Decode the keys that `read_rows` found, and append them to `keys`. After an error, `len(keys)` shows where."""

def write_rows(keys: list[bytes], vectors: NDArray[np.float32], binary: bool, newlines: bool) -> memoryview:
    """The bytes of these rows of a vector file. Each key must end with its separator."""

def rank(
    scores: NDArray[np.float32],
    rows: NDArray[np.int64],
    dots: NDArray[np.float32],
    norms: NDArray[np.float32],
    first_row: int,
    analogies: NDArray[np.int64] | None = None,
) -> None:
    """Update each query's best rows with the scores `dots / norms`, which belong to the rows from `first_row` on.

    `scores` and `rows` hold a heap for each query, and the scores start as -inf. If `analogies` is given, it has three
    indices a, b and c for each query, whose dot products are then `dots[b] + dots[c] - dots[a]`.
    """

def scan(
    scores: NDArray[np.float32],
    rows: NDArray[np.int64],
    queries: NDArray[np.float32],
    vectors: NDArray[np.float32],
    norms: NDArray[np.float32],
    first_row: int,
    simd: str,
) -> None:
    """Like `rank`, but compute the dot products of `queries` and `vectors` on the way, without storing them."""

FIRST_LINK: int
"""Phrase prefixes from this id up are links; see csrc/text/phrases.h."""

class PairTable:
    """A hash table from pairs of ids to numbers. It starts with `values[i]` for the pair `left[i], right[i]`."""

    def __init__(self, left: ArrayLike = (), right: ArrayLike = (), values: ArrayLike = ()) -> None: ...
    def __len__(self) -> int: ...
    def items(self, least: int = 1) -> tuple[NDArray[np.uint32], NDArray[np.uint32], NDArray[np.int64]]:
        """The left ids, right ids and values of the pairs whose value is at least `least`."""

    def count_windows(self, tokens: NDArray[np.uint32], recent: NDArray[np.uint32], held: int) -> int:
        """Count the pairs of words that lie within `len(recent)` words of each other.

        The first `held` entries of `recent` carry an unfinished sentence from call to call. Returns the new `held`.
        """

    def count_phrases(self, links: PairTable, connectors: int, tokens: NDArray[np.uint32], prefix: int) -> int:
        """Count candidate phrases, as csrc/text/phrases.h describes.

        `prefix` is the start of a phrase that the previous call left open, or UNKNOWN. Returns that of this call.
        """

    def find_phrases(self, links: PairTable, words: WordTable, phrases: list[tuple[Any, ...]]) -> NDArray[np.int64]:
        """Three rows: the counts of each phrase's first word, last word and whole. All are 0 for an unseen phrase."""

class PhraseJoiner:
    """Joins the words of known phrases into single tokens, as csrc/text/phrases.h describes.

    The first `connectors` of `words` are the connector words. `phrases` gives each phrase a number n, from 1 up, and
    `spellings[n - 1]` is its joined form.
    """

    def __init__(
        self, words: list[Any], connectors: int, links: PairTable, phrases: PairTable, spellings: list[str]
    ) -> None: ...
    def join_piece(
        self, part: WordTable, tokens: NDArray[np.uint32]
    ) -> tuple[WordTable, NDArray[np.uint32], list[Any]]:
        """Join the phrases in `tokens`, which are overwritten, and whose ids are those of `part`.

        Returns a new table, the joined tokens, and the keys at the end that may yet join with those of the next piece.
        """

    def join_sentence(self, sentence: tuple[Any, ...], phrases: list[Any]) -> list[Any]:
        """The sentence, with each phrase replaced by its item of `phrases`."""

def ngram_hash(text: bytes) -> int:
    """The hash that fastText gives these bytes."""

def ngram_spans(text: bytes, min_n: int, max_n: int) -> NDArray[np.int64]:
    """The start and the end of each n-gram of a word, which is in UTF-8 and between '<' and '>'."""

def ngram_hashes(words: list[bytes], min_n: int, max_n: int) -> tuple[NDArray[np.int64], NDArray[np.uint32]]:
    """`starts` and `hashes`: the n-grams of such a word `i` have the hashes `hashes[starts[i] : starts[i + 1]]`."""

class BucketTable:
    """Numbers the distinct `buckets`, of which there are at most `most`, in the order of their first sight."""

    def __init__(self, buckets: NDArray[np.uint32], most: int) -> None: ...
    @property
    def buckets(self) -> NDArray[np.uint32]:
        """The bucket that has each number."""

    def rows_of(self, buckets: NDArray[np.uint32]) -> NDArray[np.uint32]:
        """The number of each of `buckets`, or UNKNOWN."""

def compose(
    vectors: NDArray[np.float32],
    own_weights: NDArray[np.float32],
    starts: NDArray[np.int64],
    rows: NDArray[np.uint32],
    part_bytes: NDArray[np.uint8],
) -> None:
    """Mix each word's parts into its own row in `vectors`. `part_bytes` is the parts' float32 matrix, seen as bytes."""

class Composer:
    """Composes the inputs of a network for a stretch, and spreads their changes, as csrc/train/stretch.h describes."""

    def __init__(
        self,
        network: Network,
        own: NDArray[np.float32],
        shared: NDArray[np.float32],
        own_weights: NDArray[np.float32],
        starts: NDArray[np.int64],
        rows: NDArray[np.uint32],
        own_locks: NDArray[np.float32] | None = None,
        part_locks: NDArray[np.float32] | None = None,
    ) -> None: ...
    def start(self, tokens: NDArray[np.uint32], first: int, end: int) -> int:
        """Start on the stretch `tokens[first:end]`, and return the number of its distinct words."""

    def compose(self, first: int, end: int) -> None:
        """Compose the vectors of this range of the stretch's words."""

    def weigh(self, pull: float, stiffness: float) -> None:
        """Find the loads of the parts, if a token corrects the share `pull` of its word's error."""

    def measure(self, first: int, end: int) -> None:
        """Find the changes of this range of the stretch's words, and add them to their own rows."""

    def spread(self, most_load: float, member: int, members: int) -> None:
        """Add the changes to this member's share of the parts."""

def terminated_spans(data: NDArray[np.uint8], count: int, gap: int) -> NDArray[np.int64]:
    """The start and end of up to `count` texts in `data`, each of which is followed by a NUL and `gap` more bytes."""

class Record:
    """Stands in a pickle for the class or function `name` of `module`, or for what came of calling it."""

    module: str
    name: str
    args: Any
    """The arguments with which the pickle called it, or None if this is the class or function itself."""
    state: Any
    """What the pickle then passed to `__setstate__`, which is usually a dict of attributes."""

class InertUnpickler:
    """Reads the pickle `data` without importing or calling anything. `inert_pickle.load` describes the rest."""

    def __init__(self, data: memoryview, unwanted: frozenset[str], counted: dict[str, str]) -> None: ...
    def load(self) -> Any:
        """The pickled value, with lists for tuples. Raises a ValueError or another built-in error if it is damaged."""

class Walker:
    """Makes random walks on a graph, whose arrays csrc/graph/walks.h describes. Threads may share one."""

    def __init__(
        self,
        starts: NDArray[np.int64],
        targets: NDArray[np.uint32],
        sums: NDArray[np.float64] | None,
        symmetric: bool,
        p: float,
        q: float,
    ) -> None: ...
    def origins(self, first_round: int, rounds: int, seed: int) -> NDArray[np.uint32]:
        """Every node once for each round, in that round's order."""

    def walk(self, origins: NDArray[np.uint32], length: int, seed: int, first: int) -> NDArray[np.uint32]:
        """The tokens of a walk from each origin. `first` is the number of the first walk within its epoch."""

def recount(words: WordTable, tokens: NDArray[np.uint32]) -> WordTable:
    """Count `tokens`, which `words` numbers, in a new table, and give them its ids in place."""
