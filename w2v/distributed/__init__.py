"""Training on many machines with Ray. It needs the `ray` extra."""

from collections.abc import Sequence
from typing import Any

from w2v.corpus.text_files import list_files
from w2v.distributed.cluster import connected
from w2v.distributed.crew import Crew
from w2v.distributed.shares import divide
from w2v.formats.files import PathLike
from w2v.model import Word2Vec
from w2v.settings import whole_number, worker_count

__all__ = ["resume", "train"]


def train(
    paths: PathLike | Sequence[PathLike], num_workers: int = 2, address: str | None = None, **parameters: Any
) -> Word2Vec:
    """Build a vocabulary and train a model on text files, with `num_workers` processes that each read a share.

    Args:
        paths: A file, a folder or a list of either. Every node must have them under the same names.
        num_workers: Ray workers. One for each machine is best.
        address: That of a running cluster, as in 'head:6379' or 'auto'. Without one, Ray is started on this
            machine for this call, unless the program has called `ray.init` already.
        parameters: Those of `Word2Vec`. Here `workers` is each Ray worker's threads, by default its share of the
            cluster's cores. Callbacks run in this process.
    """
    for name in parameters.keys() & {"sentences", "corpus_file"}:
        raise TypeError(f"the workers read the corpus from paths, so there is no {name}=")
    model = Word2Vec(**parameters)
    _run(model, paths, num_workers, address, parameters.get("workers"), (), fresh=True)
    return model


def resume(
    checkpoint: PathLike | Word2Vec,
    paths: PathLike | Sequence[PathLike],
    num_workers: int = 2,
    address: str | None = None,
    workers: int | None = None,
    callbacks: Sequence[Any] = (),
) -> Word2Vec:
    """Train the epochs that a run had left when `callbacks.Checkpoint` saved it. The rest is as for `train`."""
    model = checkpoint if isinstance(checkpoint, Word2Vec) else Word2Vec.load(checkpoint)
    model._saved_run()
    _run(model, paths, num_workers, address, workers, callbacks, fresh=False)
    return model


def _run(
    model: Word2Vec,
    paths: Any,
    num_workers: int,
    address: str | None,
    threads: int | None,
    callbacks: Sequence[Any],
    fresh: bool,
) -> None:
    threads = None if threads in (None, -1) else worker_count(threads)
    shares = divide(list_files(paths), whole_number("num_workers", num_workers, 1), model.encoding)
    with model._exclusively(), connected(address) as ray, Crew(ray, model, shares, threads) as crew:
        if fresh:
            model._adopt(crew.take_census(), update=False, keep_raw_vocab=False, trim_rule=None)
        (model._start_run if fresh else model._resume_run)(crew.encode(), crew.train_epoch, callbacks)
