"""Checking that a corpus fits a vocabulary, so that training never learns nothing in silence."""

import os
import re
import sys
import warnings
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from w2v import _core
from w2v.arrays import Tokens

_is_numeral = re.compile(r"0|-?[1-9][0-9]{0,99}").fullmatch
_PACKAGE = os.path.dirname(os.path.dirname(__file__)) + os.sep


def mistyped_token(words: _core.WordTable, found: Tokens, rows: Mapping[Any, int]) -> str | None:
    """Describe a number that the corpus has as an int and the vocabulary as a str, or the reverse.

    A vocabulary that holds numbers of both types mixes them on purpose, so nothing is mistyped for it.

    Args:
        words: The distinct words of the corpus, or of a piece of it.
        found: The row of each of those words, or `UNKNOWN`.
        rows: The vocabulary, from key to row.

    Returns:
        A message that gives both readings of the first such token, or None if there is none.
    """
    for token in words.unknown_numbers(found):
        key = str(token) if isinstance(token, int) else int(token) if _is_numeral(token) else None
        if key is None or key not in rows:
            continue
        if isinstance(token, int):
            mixed = any(isinstance(other, int | np.integer) for other in rows)
            remedy = "Convert the tokens with str, or load the vectors with key_type=int"
        else:
            mixed = any(isinstance(other, str) and _is_numeral(other) for other in rows)
            remedy = "Convert the tokens with int"
        if mixed:
            return None
        return (
            f"the corpus has the {type(token).__name__} {token!r}, but the vocabulary has the {type(key).__name__} "
            f"{key!r}, in row {rows[key]}. The token could mean that key or a new word. {remedy}"
        )
    return None


def _no_context_error(tokens: int) -> ValueError:
    """The error for a corpus of `tokens` tokens in which no word has a neighbour."""
    return ValueError(
        f"there is nothing to learn from this corpus of {tokens:,} tokens: no sentence has two words of the "
        "vocabulary. A sentence must be split into words, as in ['the', 'red', 'fox']. For raw text pass tokenizer=, "
        "such as 'simple' or, for Chinese, 'jieba'. If the words are split but rare, lower min_count"
    )


class Findings(NamedTuple):
    """What a `FitCheck` has seen.

    Attributes:
        tokens: The number of tokens.
        has_known: Whether any of them is in the vocabulary.
        has_pair: Whether any sentence has two that are.
    """

    tokens: int
    has_known: bool
    has_pair: bool


@dataclass
class FitCheck:
    """Watches the first pass over a corpus, and objects if training on it would learn nothing or skip numbers.

    Before a model's first epoch, either is an error. A trained model may be fed small batches, some of which teach
    it nothing, so such a batch only gets a warning.

    Args:
        rows: The vocabulary, from key to row.
        trained: Whether the model has been trained before.
        counted: The number of tokens in the corpus that the vocabulary was last built from.
    """

    rows: Mapping[Any, int]
    trained: bool
    counted: int

    def __post_init__(self) -> None:
        self._tokens = 0
        self._mistyped: str | None = None
        self._has_known = self._has_pair = False
        self._open_has_known = False  # whether the sentence that the last piece left unfinished has a known word

    def see_words(self, words: _core.WordTable, found: Tokens) -> None:
        """Take note of a piece's distinct `words`, whose rows are `found`."""
        self._mistyped = self._mistyped or mistyped_token(words, found, self.rows)

    def see_tokens(self, tokens: Tokens) -> None:
        """Take note of the next `tokens`, which are numbered by row.

        Raises:
            ValueError: Some tokens are mistyped, and training would go on without them.
        """
        self._tokens += len(tokens)
        if not self._has_pair and len(tokens):
            self._look_for_pair(tokens)
        if self._mistyped and (self._has_known or not self.trained):
            raise ValueError(self._mistyped)

    def _look_for_pair(self, tokens: Tokens) -> None:
        head = tokens[:2].tolist()  # in most corpora the first two tokens settle it, which spares small calls the rest
        if len(head) == 2 and max(head) >> 1 != _core.UNKNOWN and not head[0] & _core.ENDS_SENTENCE:
            self._has_known = self._has_pair = True
            return
        ends = tokens & _core.ENDS_SENTENCE
        ended = ends.cumsum()
        sentences = (ended - ends)[tokens >> 1 != _core.UNKNOWN].astype(np.int64)  # of each known word, from 0
        if self._open_has_known:
            sentences = np.append(0, sentences)
        if len(sentences):
            self._has_known = True
            self._has_pair = bool((sentences[1:] == sentences[:-1]).any())
            self._open_has_known = bool(sentences[-1] == ended[-1])

    @property
    def findings(self) -> Findings:
        """What has been seen so far."""
        return Findings(self._tokens, self._has_known, self._has_pair)

    def add(self, findings: Findings) -> None:
        """Take note of the `findings` of another process, which has read a share of the corpus."""
        self._tokens += findings.tokens
        self._has_known |= findings.has_known
        self._has_pair |= findings.has_pair

    def finish(self) -> None:
        """Judge the whole pass.

        Raises:
            ValueError: The model's first corpus has no sentence with two known words.
        """
        if self._has_pair or not self._tokens:
            return
        if not self.trained and self._tokens == self.counted:
            raise _no_context_error(self._tokens)
        if self._has_known:
            _warn("nothing was trained: no sentence has two words of the vocabulary")
        else:
            cause = self._mistyped or "add new words with build_vocab(corpus, update=True)"
            _warn(f"nothing was trained, because every token is unknown to the vocabulary: {cause}")


def _warn(message: str) -> None:
    """Python shows a warning once for each place, so the place given is the user's call and not a line of ours."""
    frame, level = sys._getframe(), 1
    while frame.f_back and frame.f_code.co_filename.startswith(_PACKAGE):
        frame, level = frame.f_back, level + 1
    warnings.warn(message, stacklevel=level)
