"""The whole `Word2Vec(corpus_file=...)` call in each library: time and peak memory.

gensim is slow, so it trains for one epoch, and its time for the other four is worked out from that one.
"""

import argparse
import time
from pathlib import Path

from bench import corpora, measure
from bench.libraries import MODES, library

EPOCHS = 5


def train(name: str, path: Path, epochs: int, parameters: dict) -> tuple[float, int]:
    """The seconds for `EPOCHS` epochs, judged by a run of so many `epochs`, and the peak megabytes."""
    model_class = library(name).Word2Vec
    started = time.perf_counter()
    model = model_class(corpus_file=str(path), epochs=epochs, **parameters)
    return time.perf_counter() - started + model.total_train_time * (EPOCHS / epochs - 1), measure.peak_megabytes()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--modes", nargs="*", choices=MODES, default=list(MODES))
    parser.add_argument("--workers", type=int, default=2)
    parser.add_argument("--epochs", type=int, default=1, help="that gensim trains for")
    parser.add_argument("--tenfold", action="store_true", help="also run w2v's CBOW on the corpus ten times over")
    args = parser.parse_args()
    path, common = corpora.english(), {"workers": args.workers}
    measure.print_header("mode", "gensim", "w2v", "ratio", "peak MB, gensim / w2v")
    for mode in args.modes:
        # The median of one run before gensim's and two after it evens out changes in the machine's speed.
        turns = [("w2v", EPOCHS), ("gensim", args.epochs), ("w2v", EPOCHS), ("w2v", EPOCHS)]
        runs = [measure.in_fresh_process(train, name, path, epochs, common | MODES[mode]) for name, epochs in turns]
        theirs, ours = runs.pop(1), sorted(runs)[1]
        measure.print_ratio(mode, theirs[0], ours[0], f"{theirs[1]} / {ours[1]}")
    if args.tenfold:
        large = corpora.cached("tenfold.txt", lambda target: target.write_bytes(path.read_bytes() * 10))
        once = measure.in_fresh_process(train, "w2v", path, 1, common)
        tenfold = measure.in_fresh_process(train, "w2v", large, 1, common | {"min_count": 50})
        print(f"\nTen times the corpus: {tenfold[0] / once[0]:.1f} times as long, and {tenfold[1]} MB at the peak")


if __name__ == "__main__":
    main()
