"""Words made of parts: speed beside gensim and fastText, quality, a large .bin file, and new items on Beauty.

gensim and fastText take minutes for five epochs. So they train for one, and their times for five are worked out as the
time to start plus five times that of the epoch. w2v's time is that of its whole call. `--epochs 5` runs them in full.
"""

import argparse
import os
import subprocess
import tempfile
import time
from collections import defaultdict
from itertools import pairwise
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from bench import corpora, fasttext_file, measure, scores
from bench.libraries import library
from w2v import FastText, Word2Vec

EPOCHS = 5
ARCHITECTURES = {"skipgram": 1, "cbow": 0}
GENSIMS_SCORES = {"skipgram": (54.9, 55.4, 39.7), "cbow": (52.2, 39.7, 27.3)}
"""Analogies, WordSim-353 and Rare Words for gensim 4.4's `FastText` at its defaults, on the English corpus."""
NEW_ITEMS = 1000


class Cost(NamedTuple):
    seconds: float
    megabytes: int


def english_scores(vectors: Any) -> tuple[float, ...]:
    """Rare Words counts all its pairs. Analogies count only the 30,000 commonest words."""
    pairs = (scores._spearman(vectors, name) for name in ("ws-353-all.tsv", "rare-words.tsv"))
    return scores.analogies(vectors), *pairs


def run_ours(sg: int, workers: int) -> tuple[Cost, tuple[float, ...]]:
    path, started = corpora.english(), time.perf_counter()
    model = FastText(corpus_file=path, sg=sg, workers=workers, epochs=EPOCHS)
    model.wv.get_normed_vectors()  # gensim's call composes the known words, which w2v puts off until they are needed
    return Cost(time.perf_counter() - started, measure.peak_megabytes()), english_scores(model.wv)


def run_gensim(sg: int, workers: int, epochs: int) -> Cost:
    gensim, path, marks = library("gensim"), corpora.english(), []

    class Clock(gensim.callbacks.CallbackAny2Vec):  # type: ignore[name-defined]
        def on_epoch_begin(self, model: Any) -> None:
            marks.append(time.perf_counter())

        on_epoch_end = on_epoch_begin

    started = time.perf_counter()
    gensim.FastText(corpus_file=str(path), sg=sg, workers=workers, epochs=epochs, callbacks=[Clock()])
    seconds = time.perf_counter() - started + (marks[-1] - marks[0]) * (EPOCHS / epochs - 1)
    return Cost(seconds, measure.peak_megabytes())


def run_fasttext(architecture: str, workers: int, epochs: int) -> Cost:
    """The program's time, less that of writing its files. It prints its progress from when training starts."""
    settings = {"epoch": epochs, "thread": workers, "lr": 0.025, "t": 1e-3, "input": corpora.english()}
    with tempfile.TemporaryDirectory() as folder:
        flags = [f"{part}" for name, value in settings.items() for part in (f"-{name}", value)]
        started = time.perf_counter()
        command = ["fasttext", architecture, *flags, "-output", str(Path(folder, "model"))]
        with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as process:
            marks = [time.perf_counter() for line in process.stderr or () if "Progress" in line]
            _, status, usage = os.wait4(process.pid, 0)
    if status:
        raise SystemExit(f"{' '.join(command)} failed")
    return Cost(marks[-1] - started + (marks[-1] - marks[0]) * (EPOCHS / epochs - 1), usage.ru_maxrss * 1024 // 10**6)


def print_training(rivals: list[str], workers: int, epochs: int) -> None:
    measure.print_header("architecture", "library", "time", "to w2v's", "peak MB", "analogies, WordSim-353, Rare Words")
    for architecture, sg in ARCHITECTURES.items():
        ours, quality = measure.in_fresh_process(run_ours, sg, workers)
        rows = [("w2v", ours, quality)]
        if "gensim" in rivals:
            theirs = measure.in_fresh_process(run_gensim, sg, workers, epochs)
            rows.append(("gensim", theirs, GENSIMS_SCORES[architecture]))
        if "fasttext" in rivals:
            rows.append(("fastText", run_fasttext(architecture, workers, epochs), ()))
        for name, (seconds, megabytes), figures in rows:
            times = f"{seconds:.1f} s", f"{seconds / ours.seconds:.1f}×"
            measure.print_row(architecture, name, *times, megabytes, ", ".join(f"{x:.1f}" for x in figures))


def hit_rate(known: Any, new: np.ndarray, steps: list[tuple[str, int]]) -> float:
    """How often, in a step from a known item to a row of `new`, that row is among the ten nearest to the item."""
    items, rows = zip(*steps, strict=True)
    products = known[items] @ (new / np.linalg.norm(new, axis=1, keepdims=True)).T
    # Items with the same attributes have the same vector. Their order is left to chance, as the items' own order is.
    nearest = np.argsort(-products, axis=1, kind="stable")[:, :10]
    return 100 * float((nearest == np.array(rows)[:, None]).any(axis=1).mean())


def attribute_means(vectors: Any, attributes: dict[str, list[str]], new: list[str]) -> np.ndarray:
    """For each new item, the mean over its attributes of the mean vector of the known items that have that one."""
    having = defaultdict(list)
    for item in vectors.index_to_key:
        for name in attributes[item]:
            having[name].append(item)
    means = {name: vectors.get_mean_vector(items) for name, items in having.items()}
    return np.array([np.mean([means[name] for name in attributes[item] if name in means], axis=0) for item in new])


def new_item_rates(seed: int, **settings: Any) -> tuple[float, float]:
    """The hit rates of `vector_from` and of a plain model's attribute means, for items that were never trained on."""
    lines = corpora.unpacked("beauty-attributes.txt").read_text().splitlines()
    attributes = {item: names for item, *names in map(str.split, lines)}
    new = np.random.default_rng(seed).choice(sorted(attributes), NEW_ITEMS, replace=False).tolist()
    row_of, sessions = {item: row for row, item in enumerate(new)}, corpora.all_sessions()
    steps = [(a, row_of[b]) for session in sessions for a, b in pairwise(session) if b in row_of and a not in row_of]
    corpus = [[item for item in session if item not in row_of] for session in sessions]
    ours, plain = (Word2Vec(corpus, min_count=1, attributes=given, **settings).wv for given in (attributes, None))
    composed = np.array([ours.vector_from(attributes[item]) for item in new])  # type: ignore[attr-defined]
    return hit_rate(ours, composed, steps), hit_rate(plain, attribute_means(plain, attributes, new), steps)


def print_new_items(workers: int) -> None:
    measure.print_header("settings", "vector_from", "mean of the items with its attributes")
    for settings in ({"sg": 0}, {"sg": 1}):
        rates = np.mean([new_item_rates(seed, workers=workers, **settings) for seed in range(3)], axis=0)
        label = ", ".join(f"{name}={value}" for name, value in settings.items())
        measure.print_row(label, *(f"{rate:.1f}%" for rate in rates))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    sections = ["training", "file", "items"]
    parser.add_argument("--only", nargs="+", choices=sections, default=sections)
    parser.add_argument("--rivals", nargs="*", choices=["gensim", "fasttext"], default=["gensim", "fasttext"])
    parser.add_argument("--workers", type=int, default=2)
    parser.add_argument("--epochs", type=int, default=1, help="that gensim and fastText train for")
    args = parser.parse_args()
    if "training" in args.only:
        print_training(args.rivals, args.workers, args.epochs)
    if "file" in args.only:
        fasttext_file.main()
    if "items" in args.only:
        print_new_items(args.workers)


if __name__ == "__main__":
    main()
