"""Each mode's speed from one worker up to all cores. It makes its own corpus, and needs nothing but w2v."""

import argparse
import time

import numpy as np

from bench import measure
from bench.libraries import MODES
from w2v import Word2Vec
from w2v.machine import usable_cores

WORDS, SENTENCE = 70_000, 100


def corpus(tokens: int) -> np.ndarray:
    """Sentences of word numbers, whose frequencies fall with their rank as those of English words do."""
    chances = 1 / np.arange(2, WORDS + 2) ** 1.05
    return np.random.default_rng(0).choice(WORDS, (tokens // SENTENCE, SENTENCE), p=chances / chances.sum())


def speed(sentences: np.ndarray, workers: int, mode: str) -> str:
    """Millions of words a second, and the processor's nanoseconds for each, which stay level if scaling is perfect."""
    model = Word2Vec(workers=workers, **MODES[mode])
    model.build_vocab(sentences)
    epochs = -(-workers // 4)  # many workers would finish one epoch too soon to be timed
    started = time.process_time()
    model.train(sentences, total_examples=len(sentences), epochs=epochs)
    busy, words = time.process_time() - started, epochs * sentences.size
    return f"{words / sum(epoch.seconds for epoch in model.history) / 1e6:.1f} ({busy / words * 1e9:.0f} ns)"


def main() -> None:
    cores = usable_cores()
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "--workers", nargs="+", type=int, default=[2**n for n in range((cores - 1).bit_length())] + [cores]
    )
    parser.add_argument("--tokens", type=int, default=10_000_000)
    args = parser.parse_args()
    sentences = corpus(args.tokens)
    print("Millions of words a second, with the processor time for one word")
    measure.print_header("workers", *MODES)
    for workers in args.workers:
        measure.print_row(workers, *(speed(sentences, workers, mode) for mode in MODES))


if __name__ == "__main__":
    main()
