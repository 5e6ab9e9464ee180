"""Choosing between the two back ends that run in this process."""

from w2v.backends.rounds import Rounds
from w2v.backends.threads import FreeThreads
from w2v.corpus.epochs import Epochs
from w2v.settings import Settings


def local_backend(corpus: Epochs, settings: Settings) -> FreeThreads:
    """Return the back end that trains on `corpus` in this process, in the way that `settings` ask for."""
    return Rounds(corpus) if settings.deterministic else FreeThreads(corpus)
