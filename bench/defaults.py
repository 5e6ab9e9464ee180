"""What shuffling and a rate for each word cost: the default call beside `alpha=0.025, shuffle=False`, in turns."""

import argparse
import time
from statistics import median
from typing import Any

from bench import corpora, measure
from bench.libraries import MODES
from w2v import Word2Vec

PLAIN = {"alpha": 0.025, "shuffle": False}


def seconds(**parameters: Any) -> float:
    started = time.perf_counter()
    Word2Vec(corpus_file=corpora.english(), workers=2, **parameters)
    return time.perf_counter() - started


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--modes", nargs="+", choices=MODES, default=list(MODES))
    parser.add_argument("--runs", type=int, default=5)
    args = parser.parse_args()
    measure.print_header("mode", "plain", "defaults", "median ratio")
    for mode in args.modes:
        pairs = [(seconds(**MODES[mode], **PLAIN), seconds(**MODES[mode])) for _ in range(args.runs)]
        times = (f"{median(each):.3g} s" for each in zip(*pairs, strict=True))
        measure.print_row(mode, *times, f"{median(default / plain for plain, default in pairs):.3f}")


if __name__ == "__main__":
    main()
