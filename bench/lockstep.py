"""Quality with more workers than there are cores.

The workers take turns of one plan each, so every one of them trains on private rows that are as
stale as they would be with a core apiece.
"""

import argparse
from collections import deque
from collections.abc import Callable, Iterable
from itertools import chain
from typing import Any
from unittest import mock

from bench import corpora, scores
from bench.libraries import MODES
from w2v import Word2Vec
from w2v.training.run import Tally


def _epoch(hire: Callable, workers: int, handed: Iterable[Any], schedule: Any, advance: Callable) -> Tally:
    crew = [hire() for _ in range(workers)]
    turns, blocks, tally = deque(crew), chain.from_iterable(handed), Tally()
    while turns:
        worker = turns.popleft()
        if not worker.run(0):
            if (block := next(blocks, None)) is None:
                continue
            block.load_into(worker, schedule)
            tally.read += block.end - block.first
        turns.append(worker)
    for worker in crew:
        worker.flush()
        tally.add(*worker.tally)
    return tally


def _stretch(gang: Any, crew: list[Any], blocks: Iterable[Any], schedule: Any) -> None:
    _epoch(iter(crew).__next__, len(crew), [blocks], schedule, lambda tokens: None)


def train_in_lock_step(*args: Any, model_class: type[Word2Vec] = Word2Vec, **parameters: Any) -> Word2Vec:
    with (
        mock.patch("w2v.backends.threads.train_freely", _epoch),
        mock.patch("w2v.backends.stretches.train_together", _stretch),
    ):
        return model_class(*args, **parameters)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--tasks", nargs="+", default=["cora", "baskets", "english"])
    parser.add_argument("--modes", nargs="+", choices=MODES, default=list(MODES))
    parser.add_argument("--workers", nargs="+", type=int, default=[1, 2, 8, 32, 64])
    args = parser.parse_args()
    print("| corpus | mode |", " | ".join(f"{count} workers" for count in args.workers), "|")
    print("| --- " * (2 + len(args.workers)) + "|")
    for task in args.tasks:
        for mode in args.modes:
            path = getattr(corpora, task)()
            models = (train_in_lock_step(corpus_file=path, workers=count, **MODES[mode]) for count in args.workers)
            cells = (
                " / ".join(f"{score:.1f}" for score in getattr(scores, task)(model.wv).values()) for model in models
            )
            print(f"| {task} | {mode} |", " | ".join(cells), "|", flush=True)


if __name__ == "__main__":
    main()
