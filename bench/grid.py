"""One epoch of the whole call with `corpus_file` in each library, changing one thing at a time."""

import argparse
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

from bench import corpora, measure
from bench.libraries import MODES, library

_english = partial(corpora.english_start, corpora.SLICE_LINES)
_CHANGES = {
    "vector_size": [16, 50, 128, 200, 300, 768],
    "window": [2, 10, 40],
    "negative": [1, 10, 15, 25],
    "sample": [0, 1e-5],
    "workers": [1],
}
CELLS: dict[str, tuple[Callable[[], Path], dict[str, Any]]] = {
    "defaults": (_english, {}),
    **{f"{name}={value}": (_english, {name: value}) for name, values in _CHANGES.items() for value in values},
    "chinese": (corpora.chinese_start, {}),
    "baskets": (corpora.baskets, {}),
    "walks": (corpora.cora, {}),
    "two-words": (corpora.two_word_sentences, {}),
    "one-line": (corpora.one_line, {}),
    "fasttext": (_english, {"model": "FastText"}),
    "doc2vec": (_english, {"model": "Doc2Vec"}),
    "zipf": (corpora.zipf, {"min_count": 1}),
}


def seconds(name: str, cell: str, mode: str) -> float:
    corpus, changes = CELLS[cell]
    if (name, cell) == ("gensim", "one-line"):  # of one long line, it trains on 20,000 words a worker and stops
        corpus = corpora.english
    parameters = {"corpus_file": str(corpus()), "epochs": 1, "workers": 2} | MODES[mode] | changes
    model_class = getattr(library(name), parameters.pop("model", "Word2Vec"))
    if cell == "doc2vec":
        parameters["dm"] = 1 - parameters.pop("sg")
    return measure.seconds(lambda: model_class(**parameters), patience=1)


def compared(cell: str, mode: str, runs: int) -> str:
    """The run with the median ratio (the lower, if there are two), and the range of them all."""
    times = [(seconds("gensim", cell, mode), seconds("w2v", cell, mode)) for _ in range(runs)]
    ratios = sorted((theirs / ours, theirs, ours) for theirs, ours in times)
    ratio, theirs, ours = ratios[(runs - 1) // 2]
    spread = f" ({ratios[0][0]:.1f} to {ratios[-1][0]:.1f})" if runs > 1 else ""
    return f"{theirs:.3g} s / {ours:.3g} s = {ratio:.1f}×{spread}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--cells", nargs="+", choices=CELLS, default=list(CELLS))
    parser.add_argument("--modes", nargs="+", choices=MODES, default=["sg-ns", "cbow-ns"])
    parser.add_argument("--runs", type=int, default=1, help="of each library, in turn")
    args = parser.parse_args()
    measure.print_header("cell", *(f"{mode}: gensim / w2v" for mode in args.modes))
    for cell in args.cells:
        measure.print_row(cell, *(compared(cell, mode, args.runs) for mode in args.modes))


if __name__ == "__main__":
    main()
