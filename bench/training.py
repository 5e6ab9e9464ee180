"""The whole `Word2Vec(corpus_file=...)` call in each library: time, quality and peak memory."""

import argparse
import time
from pathlib import Path

from bench import corpora, measure, scores
from bench.libraries import MODES, library


def train(name: str, path: Path, parameters: dict) -> tuple[float, int, float]:
    model_class = library(name).Word2Vec
    started = time.perf_counter()
    model = model_class(corpus_file=str(path), **parameters)
    return time.perf_counter() - started, measure.peak_megabytes(), scores.analogies(model.wv)


def draw(times: dict[str, tuple[float, float]], path: str) -> None:
    from matplotlib.figure import Figure

    figure = Figure(figsize=(7, 2.6), layout="constrained")
    axes, places = figure.add_subplot(), range(len(times))
    theirs, ours = zip(*times.values(), strict=True)
    slow = axes.barh([place - 0.2 for place in places], theirs, 0.4, color="0.7", label="gensim 4.4")
    fast = axes.barh([place + 0.2 for place in places], ours, 0.4, color="C0", label="w2v")
    axes.bar_label(slow, fmt="%.0f s", padding=3)
    axes.bar_label(fast, [f"{b:.0f} s, {a / b:.1f}× faster" for a, b in times.values()], padding=3)
    names = [
        mode.replace("sg", "skip-gram").replace("cbow", "CBOW").replace("-ns", "").replace("-hs", ", hs=1")
        for mode in times
    ]
    axes.set(yticks=places, yticklabels=names, xticks=[], xlim=(0, 1.1 * max(theirs)), frame_on=False)
    axes.invert_yaxis()
    axes.legend(loc="lower right", frameon=False)
    figure.savefig(path, metadata={"Date": None})


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--modes", nargs="*", choices=MODES, default=list(MODES))
    parser.add_argument("--workers", type=int, default=2)
    parser.add_argument("--epochs", type=int, default=5)
    parser.add_argument("--tenfold", action="store_true", help="also run w2v's CBOW on the corpus ten times over")
    parser.add_argument("--chart", help="draw the times to this file")
    args = parser.parse_args()
    path, common = corpora.english(), {"workers": args.workers, "epochs": args.epochs}
    measure.print_header("mode", "gensim", "w2v", "ratio", "analogies, gensim / w2v", "peak MB, gensim / w2v")
    times = {}
    for mode in args.modes:
        # w2v's runs are short, so the median of one before and two after evens out the machine's moods.
        runs = [
            measure.in_fresh_process(train, name, path, common | MODES[mode])
            for name in ("w2v", "gensim", "w2v", "w2v")
        ]
        theirs, ours = runs.pop(1), sorted(runs)[1]
        measure.print_ratio(mode, theirs[0], ours[0], f"{theirs[2]:.1f} / {ours[2]:.1f}", f"{theirs[1]} / {ours[1]}")
        times[mode] = theirs[0], ours[0]
    if args.chart:
        draw(times, args.chart)
    if args.tenfold:
        large = corpora.cached("tenfold.txt", lambda target: target.write_bytes(path.read_bytes() * 10))
        once = measure.in_fresh_process(train, "w2v", path, common)
        tenfold = measure.in_fresh_process(train, "w2v", large, common | {"min_count": 50})
        print(f"\nTen times the corpus: {tenfold[0] / once[0]:.1f} times as long, and {tenfold[1]} MB at the peak")


if __name__ == "__main__":
    main()
