"""A corpus that has been read once, for the tools that count it first or train on it several times."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any, Self

import numpy as np

from w2v import _core
from w2v.arrays import Tokens
from w2v.corpus.census import Census, take_census
from w2v.corpus.inputs import open_corpus
from w2v.corpus.numbered import Job, Numbered
from w2v.corpus.source import PIECE_TOKENS, Encodable, Reading
from w2v.corpus.walks import Walks
from w2v.formats.files import File
from w2v.settings import Settings

READING_SETTINGS = ("tokenizer", "encoding", "unicode_errors", "column")
"""The settings that say how a corpus becomes tokens. They have no further effect on an `Encoded` one."""


@dataclass(frozen=True)
class Encoded(Encodable):
    """A corpus whose tokens are kept, so that a model can read it without decoding or splitting anything.

    Args:
        words: The table that numbers the tokens.
        arrays: The tokens. Each pass over this gives them all.
        files: The files that they came from.
    """

    words: _core.WordTable
    arrays: Iterable[Tokens]
    files: Sequence[File] = ()

    @classmethod
    def of_array(cls, words: _core.WordTable, tokens: Tokens) -> Self:
        """Return the corpus of `tokens`, which are numbered by `words`."""
        return cls(words, np.array_split(tokens, len(tokens) // PIECE_TOKENS + 1))

    def _jobs(self, epoch: int) -> Iterator[Job]:
        return (partial(np.copy, tokens) for tokens in self.arrays if len(tokens))

    def _source(self, reading: Reading) -> Numbered:
        return Numbered(self.words, self._jobs, reading.workers, self.files, int(self.words.counts().sum()))


def read_once(corpus: Any, settings: Mapping[str, Any]) -> tuple[Encoded | Walks, Census]:
    """Count a corpus, and keep it in a form that is quick to read again.

    Args:
        corpus: Sentences in any form that a model takes, or a path, or a list of `Path` objects.
        settings: A model's settings, of which `READING_SETTINGS` and `workers` matter. Phrases are not joined here.

    Returns:
        The corpus to give to models, and its census. Walks stay as they are, because they are new in each epoch.
    """
    source = open_corpus(corpus, replace(Reading.of(Settings.among(settings)), phrases=None))
    census = take_census(source, keep_tokens=not isinstance(corpus, Walks))
    return (corpus if census.encoded is None else Encoded(census.words, census.encoded, source.files_read())), census
