"""A fixed set of phrases in the tables of the C core, which joins them in sentences or in a corpus's pieces."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import chain

import numpy as np

from w2v import _core
from w2v.arrays import Key
from w2v.corpus.source import Piece, Source
from w2v.formats.files import File
from w2v.phrases.counts import Parts, PhraseCounts, spelling


class ScoredPhrase(str):
    """A joined phrase that carries its score. It is still a token, so a later pass can join it further."""

    score: float


def with_score(phrase: str, score: float) -> ScoredPhrase:
    """Return `phrase` as a token that carries `score`."""
    scored = ScoredPhrase(phrase)
    scored.score = score
    return scored


class Joiner:
    """A set of phrases, ready for the C core. It does not change once it is made.

    Args:
        scores: The score of each phrase that joins.
        connectors: The words that may stand inside a phrase.
        delimiter: What goes between the words of a phrase.

    Attributes:
        by_spelling: The score of each joined phrase. Where several phrases are spelled alike, as `a_b c` and
            `a b_c` are, it is the highest of their scores.
        spellings: The joined phrases, in the order in which `core` numbers them.
        core: The compiled joiner.
    """

    def __init__(self, scores: Mapping[Parts, float], connectors: frozenset[Key], delimiter: str) -> None:
        self.scores = scores
        self.by_spelling: dict[str, float] = {}
        spelled = [spelling(parts, delimiter) for parts in scores]
        for phrase, score in zip(spelled, scores.values(), strict=True):
            self.by_spelling[phrase] = max(score, self.by_spelling.get(phrase, score))
        self.spellings = list(self.by_spelling)
        numbers = {phrase: number for number, phrase in enumerate(self.spellings, 1)}
        table = PhraseCounts(connectors)  # where a count would go, it holds each phrase's number
        table.add(
            dict.fromkeys(chain.from_iterable(scores), 0),
            dict(zip(scores, map(numbers.__getitem__, spelled), strict=True)),
        )
        self.core = _core.PhraseJoiner(table.words.keys(), table.connectors, table.links, table.pairs, self.spellings)

    @cached_property
    def scored(self) -> list[ScoredPhrase]:
        """The same phrases as `spellings`, each with its score."""
        return [with_score(*entry) for entry in self.by_spelling.items()]


@dataclass
class JoinedSource(Source):
    """The tokens of `source`, with the phrases of `joiner` joined."""

    source: Source
    joiner: Joiner

    def __post_init__(self) -> None:
        self.changes, self.one_shot = self.source.changes, self.source.one_shot

    def files_read(self) -> Sequence[File]:
        """Return the files of the underlying source."""
        return self.source.files_read()

    def has_more(self) -> bool:
        """Tell whether the underlying source has grown since it was read."""
        return self.source.has_more()

    def pieces(self) -> Iterator[Piece]:
        """Yield the joined pieces. Words that end a piece and may start a phrase move to the next piece."""
        undecided: list[Key] = []
        for words, tokens, sentences in self.source.pieces():
            if undecided:
                tokens = np.concatenate([words.add_counts((key, 0) for key in undecided) << 1, tokens])
            words, tokens, undecided = self.joiner.core.join_piece(words, tokens)
            yield Piece(words, tokens, sentences)
