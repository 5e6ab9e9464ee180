"""Training on many machines with Ray. It needs the `ray` extra."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from typing import Any

from w2v.backends.ray.cluster import connected
from w2v.backends.ray.crew import Crew
from w2v.backends.ray.shares import Share, divide, take_turns
from w2v.corpus.sessions import Sessions
from w2v.corpus.walks import Walks
from w2v.formats.files import PathLike
from w2v.formats.listing import list_files
from w2v.models import Word2Vec
from w2v.settings import Settings, whole_number, worker_count

__all__ = ["resume", "train"]

type Corpus = PathLike | Sequence[PathLike] | Sessions | Walks


def train(
    paths: Corpus,
    num_workers: int = 2,
    address: str | None = None,
    model_class: type[Word2Vec] = Word2Vec,
    **parameters: Any,
) -> Word2Vec:
    """Build a vocabulary and train a model, with `num_workers` processes that each read a share.

    Args:
        paths: Files in any form that `corpus_file=` takes, apart from open ones. Every node must have them under the
            same names. Or a `Sessions` or a `Walks`, of which each worker is sent a copy.
        num_workers: Ray workers. One for each machine is best.
        address: That of a running cluster, as in 'head:6379' or 'auto', or 'local' to start Ray on this machine for
            this call. Without one, the program's own `ray.init` holds, then RAY_ADDRESS, then 'local'.
        model_class: `Word2Vec`, `FastText` or a subclass of one.
        parameters: Those of that class. Here `workers` is each Ray worker's threads, by default its share of the
            cluster's cores. Callbacks run in this process.

    Returns:
        An ordinary trained model.

    Raises:
        ValueError: A setting is out of range, the corpus is not files, or no sentence in it has two known words.
        ConnectionError: No cluster answers at the address.
        TimeoutError: The cluster has no room for the workers.
        RuntimeError: The vocabulary is empty, or workers keep dying.
    """
    for name in parameters.keys() & {"sentences", "corpus_file"}:
        raise TypeError(f"the workers read the corpus from paths, so there is no {name}=")
    model = model_class(**parameters)
    model.train_on(partial(_crew, paths, num_workers, address, parameters.get("workers")))
    return model


def resume(
    checkpoint: PathLike | Word2Vec,
    paths: Corpus,
    num_workers: int = 2,
    address: str | None = None,
    workers: int | None = None,
    callbacks: Sequence[Any] = (),
) -> Word2Vec:
    """Train the epochs that a run had left when `callbacks.Checkpoint` saved it.

    Args:
        checkpoint: The saved file, or the model itself.
        paths: The run's corpus, as for `train`.
        num_workers: Ray workers. There may be more or fewer than before.
        address: The cluster, as for `train`.
        workers: Each Ray worker's threads, by default its share of the cluster's cores.
        callbacks: What to call between epochs, in this process.

    Returns:
        The trained model.

    Raises:
        ValueError: The corpus is not the run's.
        RuntimeError: The model has no run to resume, or workers keep dying.
        ConnectionError: No cluster answers at the address.
        TimeoutError: The cluster has no room for the workers.
    """
    model = checkpoint if isinstance(checkpoint, Word2Vec) else Word2Vec.load(checkpoint)
    model.train_on(partial(_crew, paths, num_workers, address, workers), resume=True, callbacks=callbacks)
    return model


@contextmanager
def _crew(
    paths: Corpus, num_workers: int, address: str | None, threads: int | None, settings: Settings
) -> Iterator[Crew]:
    """The back end, for the length of a `with` block. The arguments are checked first, since Ray is slow to start."""
    threads = None if threads in (None, -1) else worker_count(threads)
    num_workers = whole_number("num_workers", num_workers, 1)
    if isinstance(paths, Sessions | Walks):
        shares: Sequence[Share] = take_turns(paths, num_workers)
    else:
        shares = divide(list_files(paths), num_workers, settings.encoding, settings.column)
    with connected(address) as ray, Crew(ray, settings, shares, threads) as crew:
        yield crew
