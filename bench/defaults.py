"""What shuffling and a rate for each word cost: the default call beside `alpha=0.025, shuffle=False`, in turns.

The last column is the part of the default call's processor time that the calling thread takes.
"""

import argparse
import time
from functools import partial
from statistics import median
from typing import Any

from bench import corpora, measure
from bench.libraries import MODES
from w2v import Word2Vec

PLAIN = {"alpha": 0.025, "shuffle": False}


def train(**parameters: Any) -> float:
    """Make the whole call, and return the calling thread's share of its processor time."""
    own, everyone = time.thread_time(), time.process_time()
    Word2Vec(corpus_file=corpora.english(), workers=2, **parameters)
    return (time.thread_time() - own) / (time.process_time() - everyone)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--modes", nargs="+", choices=MODES, default=list(MODES))
    parser.add_argument("--runs", type=int, default=5)
    args = parser.parse_args()
    measure.print_header("mode", "plain", "defaults", "median ratio", "calling thread")
    for mode in args.modes:
        jobs = partial(train, **MODES[mode], **PLAIN), partial(train, **MODES[mode])
        pairs = (measure.in_turns(*jobs) for _ in range(args.runs))
        runs = [(plain, default, share) for (plain, _), (default, share) in pairs]
        plain, default, share = map(median, zip(*runs, strict=True))
        ratios = sorted(default / plain for plain, default, _ in runs)
        spread = f"{median(ratios):.3f} ({ratios[0]:.3f} to {ratios[-1]:.3f})"
        measure.print_row(mode, f"{plain:.3g} s", f"{default:.3g} s", spread, f"{share:.1%}")


if __name__ == "__main__":
    main()
