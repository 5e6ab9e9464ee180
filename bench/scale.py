"""Many threads, deterministic threads and Ray workers beside ordinary training, on the English corpus."""

import argparse
from functools import partial
from statistics import median
from time import perf_counter, process_time
from typing import Any
from unittest import mock

from bench import corpora, measure, scores
from bench.libraries import MODES
from w2v import Word2Vec, distributed
from w2v.backends.ray import crew, replica


def _summary(model: Word2Vec) -> tuple[float, float]:
    return median(epoch.seconds for epoch in model.history), scores.analogies(model.wv)


def _processor_seconds(workers: int, mode: str) -> float:
    """The processor time of an epoch, without that of counting the words."""
    model = Word2Vec(workers=workers, **MODES[mode])
    model.build_vocab(corpus_file=corpora.english())
    started = process_time()
    model.train(corpus_file=corpora.english(), total_words=model.corpus_total_words, epochs=1)
    return process_time() - started


def threads(modes: list[str], counts: list[int], runs: int = 3) -> None:
    """An epoch's processor time with each count of workers, against that with the first, as a median of `runs`."""
    measure.print_header("mode", *(f"{count} workers" for count in counts[1:]))
    for mode in modes:
        jobs = [partial(_processor_seconds, count, mode) for count in counts]
        times = ([seconds for _, seconds in measure.in_turns(*jobs)] for _ in range(runs))
        ratios = ([seconds / first for seconds in others] for first, *others in times)
        measure.print_row(mode, *(f"{median(each) - 1:+.0%}" for each in zip(*ratios, strict=True)))


def deterministic(modes: list[str], counts: list[int]) -> None:
    measure.print_header("mode", "normal: s an epoch, analogies", *(f"{n} workers: speed, analogies" for n in counts))
    for mode in modes:
        common = {"corpus_file": corpora.english(), **MODES[mode]}
        seconds, score = _summary(Word2Vec(workers=2, **common))
        runs = (_summary(Word2Vec(workers=count, deterministic=True, **common)) for count in counts)
        measure.print_row(mode, f"{seconds:.2f}, {score:.1f}", *(f"{seconds / s:.2f}×, {a:.1f}" for s, a in runs))


class Metered(replica.Replica):
    """Keeps the latest epoch's rounds, seconds of training, and bytes for other workers."""

    def begin(self, *args: Any) -> Any:
        self.rounds = self.training = self.sent = 0
        owned, train = super().begin(*args), self._train_part

        def timed(advance: Any) -> Any:
            started, tally = perf_counter(), train(advance)
            self.training += perf_counter() - started
            return tally

        self._train_part = timed
        return owned

    def train(self, *args: Any) -> Any:
        results = super().train(*args)
        self.sent += sum(_size(rows) for owner, rows in enumerate(results[1:]) if owner != self._number)
        return results

    def merge(self, number: int, *copies: Any) -> Any:
        merged = super().merge(number, *copies)
        self.rounds, self.sent = number + 1, self.sent + _size(merged) * (len(copies) - 1)
        return merged

    def meters(self) -> tuple[int, float, int]:
        return self.rounds, self.training, self.sent


def _size(rows: dict[str, Any]) -> int:
    return sum(matrix.nbytes for matrix in rows.values())


def on_ray(modes: list[str], counts: list[int]) -> None:
    meters: list[Any] = []

    class MeteredCrew(crew.Crew):
        def train_epoch(self, *args: Any) -> Any:
            tally = super().train_epoch(*args)
            meters[:] = self._ray.get(self._actors[0].meters.remote())
            return tally

    columns = "rounds", "MB a worker sends a round", "ms a round", "of which training"
    measure.print_header("mode", "workers", "analogies", "speed", *columns)
    for mode in modes:
        alone, score = _summary(Word2Vec(corpus_file=corpora.english(), workers=1, **MODES[mode]))
        measure.print_row(mode, "one process", f"{score:.1f}", f"{alone:.2f} s an epoch", *[""] * len(columns))
        for count in counts:
            with mock.patch.object(crew, "Replica", Metered), mock.patch.object(distributed, "Crew", MeteredCrew):
                model = distributed.train(corpora.english(), count, workers=1, **MODES[mode])
            (seconds, score), (rounds, training, sent) = _summary(model), meters
            each = (f"{total / rounds:.1f}" for total in (sent / 1e6, 1e3 * model.history[-1].seconds, 1e3 * training))
            measure.print_row(mode, count, f"{score:.1f}", f"{alone / seconds:.2f}×", rounds, *each)


def main() -> None:
    jobs = {"threads": threads, "deterministic": deterministic, "ray": on_ray}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("job", choices=jobs)
    parser.add_argument("--modes", nargs="+", choices=MODES, default=["sg-ns", "cbow-ns"])
    parser.add_argument("--workers", nargs="+", type=int, default=[2, 4, 8])
    args = parser.parse_args()
    jobs[args.job](args.modes, args.workers)


if __name__ == "__main__":
    main()
