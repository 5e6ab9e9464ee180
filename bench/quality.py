"""Scores of both libraries at default settings, on every corpus, as a mean over seeds.

gensim is given `sentences=`, because its `corpus_file` keeps alpha above the linear schedule. Its scores take hours, so
they are kept in gensim_scores.json, and only missing ones are measured. With --chart, this draws English analogies
against seconds instead.
"""

import argparse
import json
import time
from pathlib import Path
from statistics import mean
from typing import Any

from bench import corpora, measure, scores
from bench.libraries import MODES, library

TASKS = {
    "english": (corpora.english, scores.english, {}),
    "english-start": (lambda: corpora.english_start(15_000), scores.english, {}),
    "chinese": (corpora.chinese, scores.chinese, {}),
    "beauty": (corpora.beauty, scores.beauty, {"min_count": 1}),
    "baskets": (corpora.baskets, scores.baskets, {}),
    "cora": (corpora.cora, scores.cora, {}),
    "blogcatalog": (corpora.blogcatalog, scores.blogcatalog, {}),
}
KEPT = Path(__file__).with_name("gensim_scores.json")
NAMES = {"sg-ns": "skip-gram", "cbow-ns": "CBOW"}


def mean_scores(name: str, task: str, seeds: int, **parameters: Any) -> scores.Scores:
    """Train with the library `name` on a task's corpus, once for each seed, and return the mean of each score."""
    make_corpus, score, settings = TASKS[task]
    corpus: dict[str, Any] = {"corpus_file": make_corpus()}
    if name == "gensim":
        corpus = {"sentences": library(name).word2vec.LineSentence(str(make_corpus()))}
    models = (library(name).Word2Vec(**corpus, seed=seed + 1, **settings, **parameters) for seed in range(seeds))
    runs = [score(model.wv) for model in models]
    return {each: round(mean(run[each] for run in runs), 2) for each in runs[0]}


def gensim_scores(task: str, mode: str, seeds: int) -> scores.Scores:
    key = f"{task}, {mode}, 5 epochs"
    if key not in json.loads(KEPT.read_text()):
        result = {"seeds": seeds} | mean_scores("gensim", task, seeds, workers=2, **MODES[mode])
        entries = sorted((json.loads(KEPT.read_text()) | {key: result}).items())
        KEPT.write_text("{\n" + ",\n".join(f"  {json.dumps(k)}: {json.dumps(v)}" for k, v in entries) + "\n}\n")
    return json.loads(KEPT.read_text())[key]


def gensim_curve(mode: str) -> list[tuple[float, float]]:
    """Seconds and analogies after 1 and 5 epochs. One epoch is timed, and the longer run's time follows from that."""
    path, started = str(corpora.english()), time.perf_counter()
    model = library("gensim").Word2Vec(corpus_file=path, workers=2, epochs=1, **MODES[mode])
    seconds, after_five = time.perf_counter() - started, gensim_scores("english", mode, 3)["analogies"]
    return [(seconds, scores.analogies(model.wv)), (seconds + 4 * model.total_train_time, after_five)]


def our_curve(mode: str, vectors: str) -> list[tuple[float, float]]:
    """Seconds and analogies of the model's attribute `vectors`, after each of several numbers of epochs."""
    points = []
    for epochs in (1, 2, 3, 5):
        started = time.perf_counter()
        model = library("w2v").Word2Vec(corpus_file=corpora.english(), workers=2, epochs=epochs, **MODES[mode])
        result = getattr(model, vectors)
        points.append((time.perf_counter() - started, scores.analogies(result)))
    return points


def draw(path: str) -> None:
    import matplotlib
    from matplotlib.figure import Figure

    curves = {f"gensim, {name}": gensim_curve(mode) for mode, name in NAMES.items()}
    curves |= {f"w2v, {name}": our_curve(mode, "wv") for mode, name in NAMES.items()}
    curves["w2v, CBOW, combined_vectors"] = our_curve("cbow-ns", "combined_vectors")
    figure = Figure(figsize=(7, 3.6), layout="constrained")
    axes = figure.add_subplot(xscale="log", xlabel="seconds for the whole call", ylabel="analogies answered (%)")
    measure.print_header("model", "seconds: analogies, for each number of epochs")
    for (label, points), colour in zip(curves.items(), ("0.3", "0.65", "C0", "C1", "C2"), strict=True):
        axes.plot(*zip(*points, strict=True), "o-", color=colour, label=label, markersize=4)
        measure.print_row(label, ", ".join(f"{seconds:.3g}: {score:.1f}" for seconds, score in points))
    axes.xaxis.set_major_formatter("{x:g}")
    axes.spines[["top", "right"]].set_visible(False)
    figure.legend(loc="outside upper center", ncols=3, frameon=False)
    with matplotlib.rc_context({"svg.fonttype": "none"}):
        figure.savefig(path, metadata={"Date": None})


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--tasks", nargs="+", choices=TASKS, default=list(TASKS))
    parser.add_argument("--modes", nargs="+", choices=MODES, default=list(MODES))
    parser.add_argument("--seeds", type=int, default=3)
    parser.add_argument("--workers", type=int, default=2, help="for w2v; gensim always has 2")
    parser.add_argument("--chart", help="draw score against seconds to this file")
    args = parser.parse_args()
    if args.chart:
        draw(args.chart)
        return
    measure.print_header("corpus", "mode", "score", "gensim", "w2v", "difference")
    for task in args.tasks:
        for mode in args.modes:
            theirs = gensim_scores(task, mode, args.seeds)
            for name, ours in mean_scores("w2v", task, args.seeds, workers=args.workers, **MODES[mode]).items():
                measure.print_row(task, mode, name, f"{theirs[name]:.1f}", f"{ours:.1f}", f"{ours - theirs[name]:+.1f}")


if __name__ == "__main__":
    main()
