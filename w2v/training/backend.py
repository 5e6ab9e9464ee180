"""What the run loop asks of a back end. `w2v.backends` has those that exist."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any, Protocol

from w2v.corpus.census import Census, Survivors
from w2v.corpus.fit import FitCheck
from w2v.formats.files import File
from w2v.training.run import Stage, Tally
from w2v.training.spec import Spec
from w2v.weights.matrices import Matrices

type Advance = Callable[[int], object]
"""A function that is told each further number of tokens done, for the progress bar."""


class Backend(Protocol):
    """Holds one corpus, and trains any model on it an epoch at a time. It knows a model only by spec and matrices."""

    @property
    def tokens(self) -> int:
        """How many tokens the next epoch is expected to read, or 0 if that is not known yet."""

    @property
    def files(self) -> Sequence[File]:
        """The files that the corpus comes from, as far as they are known."""

    def train_epoch(self, spec: Spec, matrices: Matrices, stage: Stage, advance: Advance) -> Tally:
        """Train on the whole corpus once.

        Args:
            spec: What to compute.
            matrices: The weights by name, which are changed in place. They may differ in height.
            stage: The epoch's seed and learning rates.
            advance: What to tell of the progress. It is called in the calling thread.

        Returns:
            What the epoch did.
        """


class RemoteBackend(Backend, Protocol):
    """A back end whose corpus is on other machines, so that it must also count and encode the corpus itself."""

    changes: bool
    """Whether each epoch has other tokens, so that the corpus's length says nothing of whether it is a run's own."""

    def take_census(self, most_words: int | None, survivors: Survivors) -> Census:
        """Count the corpus.

        Args:
            most_words: The most distinct words to hold, or None for no limit.
            survivors: The rule for which words stay when there are more.

        Returns:
            The counts, without the tokens.
        """

    def encode(self, rows: Mapping[Any, int], check: FitCheck) -> None:
        """Number the corpus's tokens, so that it can be trained on.

        Args:
            rows: The vocabulary, from key to row.
            check: What to tell how well the corpus fits the vocabulary. The caller asks for its verdict.
        """
