"""Train on the text of Python's standard library, and show the speed and some neighbours."""

import time
from argparse import ArgumentParser, Namespace

from w2v.cli import output
from w2v.datasets import standard_library
from w2v.machine import simd
from w2v.models import Word2Vec

_WORDS = ("socket", "integer", "thread", "directory", "red", "monday", "january")


def add_arguments(parser: ArgumentParser) -> None:
    """Add this command's arguments to `parser`."""
    parser.add_argument("words", nargs="*", default=_WORDS, help="whose neighbours to show")


def run(args: Namespace) -> None:
    """Carry out the command that the parsed `args` describe."""
    print("Reading Python's standard library...", flush=True)
    paragraphs = list(standard_library())
    started = time.perf_counter()
    model = Word2Vec(paragraphs, sg=1)
    seconds = time.perf_counter() - started
    print(
        f"Skip-gram on {model.corpus_total_words:,} words, {model.epochs} epochs: {seconds:.1f} s, "
        f"{model.corpus_total_words * model.epochs / seconds:,.0f} words/s ({model.workers} workers, {simd()})\n"
    )
    known = [word for word in args.words if word in model.wv or args.words is not _WORDS]
    output.print_table([(word, ", ".join(key for key, _ in model.wv.most_similar(word, topn=6))) for word in known])
