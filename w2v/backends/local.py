"""The back end that runs in this process."""

from collections.abc import Callable

from w2v.backends import rounds, stretches, threads
from w2v.backends.blocks import Pass
from w2v.corpus.epochs import Epochs
from w2v.training.backend import Advance
from w2v.training.run import Stage, Tally
from w2v.training.spec import Spec
from w2v.weights.matrices import Matrices


class Local:
    """A `Backend` that trains with free threads or in deterministic rounds, as the spec asks.

    Args:
        corpus: What to train on.
    """

    def __init__(self, corpus: Epochs) -> None:
        self._corpus, self.tokens, self.files = corpus, corpus.tokens, corpus.files

    def train_epoch(self, spec: Spec, matrices: Matrices, stage: Stage, advance: Advance) -> Tally:
        """Train on the corpus once. `Backend` describes `spec`, `matrices`, `stage`, `advance` and the result."""
        return in_parts(spec, matrices, Pass.over(self._corpus, spec.settings, stage))(advance)


def in_parts(spec: Spec, matrices: Matrices, reading: Pass) -> Callable[[Advance], Tally]:
    """Return a function that trains `matrices` by `spec` on the next part of the pass `reading` at each call."""
    if spec.composition:
        return stretches.in_parts(spec, matrices, reading)
    return (rounds.in_parts if spec.settings.deterministic else threads.in_parts)(spec.network(matrices), reading)
