"""Each way to pass a corpus, vocabulary building, phrases and small jobs, in each library."""

import argparse
import tempfile
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import numpy as np
from gensim.models.word2vec import LineSentence as TheirLineSentence

import w2v
from bench import corpora, measure
from bench.libraries import MODES, library
from w2v.cli import main as command
from w2v.datasets import common_texts

gensim = library("gensim")
BOTH = (gensim, w2v)


class Lines:
    """The class that most users write."""

    def __init__(self, path: Path) -> None:
        self.path = path

    def __iter__(self) -> Iterator[list[str]]:
        with self.path.open(encoding="utf-8") as lines:
            for line in lines:
                yield line.split()


def time_training(path: Path, sentences: list, modes: list[str], epochs: int) -> None:
    for mode in modes:

        def run(module: Any, corpus: Callable[[], Any], mode: str = mode) -> float:
            return measure.seconds(lambda: module.Word2Vec(corpus(), workers=2, epochs=epochs, **MODES[mode]), 0)

        from_list = run(gensim, lambda: sentences)
        measure.print_ratio(f"{mode}, list", from_list, run(w2v, lambda: sentences), "")
        measure.print_ratio(
            f"{mode}, generator", from_list, run(w2v, lambda: (s for s in sentences)), "gensim has a list"
        )
        theirs = run(gensim, lambda: TheirLineSentence(str(path)))
        measure.print_ratio(f"{mode}, LineSentence", theirs, run(w2v, lambda: w2v.LineSentence(path)), "")
        measure.print_ratio(f"{mode}, own class", run(gensim, lambda: Lines(path)), run(w2v, lambda: Lines(path)), "")


def time_columns(path: Path, sentences: list) -> None:
    import pyarrow

    walks = corpora.blogcatalog()
    for name, file, column in (
        ("integer array", walks, np.loadtxt(walks, int)),
        ("Arrow", path, pyarrow.array(sentences)),
    ):
        jobs = (
            lambda k=corpus: w2v.Word2Vec(workers=2, epochs=1, **k)
            for corpus in ({"corpus_file": file}, {"sentences": column})
        )
        measure.print_ratio(
            f"one epoch: w2v's corpus_file, then {name}", *(measure.seconds(job, 6) for job in jobs), ""
        )


def time_vocabulary(path: Path, sentences: list) -> None:
    for name, corpus in (("file", {"corpus_file": str(path)}), ("list", {"corpus_iterable": sentences})):
        measure.compare(
            f"build_vocab, {name}", *(lambda m=m, k=corpus: m.Word2Vec(workers=2).build_vocab(**k) for m in BOTH)
        )


def time_phrase_files(path: Path) -> None:
    def their_file_to_file(output: str) -> None:
        lines = TheirLineSentence(str(path))
        with open(output, "w", encoding="utf-8") as stream:
            stream.writelines(" ".join(sentence) + "\n" for sentence in gensim.Phrases(lines).freeze()[lines])

    with tempfile.TemporaryDirectory() as folder:
        output = f"{folder}/joined.txt"
        measure.compare(
            "Phrases, file to file",
            lambda: their_file_to_file(output),
            lambda: command(["phrases", str(path), "-o", output]),
        )


def time_phrase_lists(sentences: list) -> None:
    measure.compare(
        "Phrases, lists to lists", *(lambda m=m: list(m.Phrases(sentences).freeze()[sentences]) for m in BOTH)
    )


def time_small_jobs(sentences: list) -> None:
    def tiny_models(module: Any) -> None:
        for _ in range(1000):
            module.Word2Vec(common_texts, min_count=1, workers=2)

    def small_calls(model: Any) -> None:
        for start in range(0, 10_000, 10):
            model.train(sentences[start : start + 10], total_examples=10, epochs=1)

    measure.compare("1,000 tiny models", *(lambda m=m: tiny_models(m) for m in BOTH))
    models = [module.Word2Vec(min_count=1, workers=2) for module in BOTH]
    for model in models:
        model.build_vocab(sentences)
    measure.compare(
        "1,000 small train calls", *(lambda m=m: small_calls(m) for m in models), f"{len(models[0].wv):,} words"
    )


def main() -> None:
    jobs = ["training", "columns", "vocabulary", "phrase-files", "phrase-lists", "small"]
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--jobs", nargs="+", choices=jobs, default=jobs)
    parser.add_argument("--modes", nargs="+", choices=MODES, default=list(MODES))
    parser.add_argument("--epochs", type=int, default=5)
    parser.add_argument("--lines", type=int, help="use only this many lines of the English corpus")
    args = parser.parse_args()
    path = corpora.english() if args.lines is None else corpora.english_start(args.lines)
    measure.print_header("job", "gensim", "w2v", "ratio", "")
    runs = {
        "training": lambda: time_training(path, list(Lines(path)), args.modes, args.epochs),
        "columns": lambda: time_columns(path, list(Lines(path))),
        "vocabulary": lambda: time_vocabulary(path, list(Lines(path))),
        "phrase-files": lambda: time_phrase_files(path),
        "phrase-lists": lambda: time_phrase_lists(list(Lines(path))),
        "small": lambda: time_small_jobs(list(Lines(path))),
    }
    for job in args.jobs:
        runs[job]()


if __name__ == "__main__":
    main()
