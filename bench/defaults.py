"""What shuffling and a rate for each word cost: the default call beside `alpha=0.025, shuffle=False`, in turns.

The last column is the part of the default call's processor time that the calling thread takes.
"""

import argparse
import time
from statistics import median
from typing import Any

from bench import corpora, measure
from bench.libraries import MODES
from w2v import Word2Vec

PLAIN = {"alpha": 0.025, "shuffle": False}


def timed(**parameters: Any) -> tuple[float, float]:
    """The seconds of the whole call, and the calling thread's share."""
    started, own, everyone = time.perf_counter(), time.thread_time(), time.process_time()
    Word2Vec(corpus_file=corpora.english(), workers=2, **parameters)
    return time.perf_counter() - started, (time.thread_time() - own) / (time.process_time() - everyone)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--modes", nargs="+", choices=MODES, default=list(MODES))
    parser.add_argument("--runs", type=int, default=5)
    args = parser.parse_args()
    measure.print_header("mode", "plain", "defaults", "median ratio", "calling thread")
    for mode in args.modes:
        runs = [(timed(**MODES[mode], **PLAIN)[0], *timed(**MODES[mode])) for _ in range(args.runs)]
        plain, default, share = map(median, zip(*runs, strict=True))
        ratio = median(default / plain for plain, default, _ in runs)
        measure.print_row(mode, f"{plain:.3g} s", f"{default:.3g} s", f"{ratio:.3f}", f"{share:.1%}")


if __name__ == "__main__":
    main()
