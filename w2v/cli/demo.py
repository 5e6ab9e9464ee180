"""Train on the text of Python's standard library, show some neighbours, and save the model and a picture."""

import shlex
import time
from argparse import ArgumentParser, Namespace
from pathlib import Path

from w2v import plot
from w2v.cli import output
from w2v.datasets import standard_library
from w2v.machine import simd
from w2v.models import Word2Vec

_WORDS = ("red", "monday", "linux", "socket", "thread", "directory", "mouse")


def add_arguments(parser: ArgumentParser) -> None:
    """Add this command's arguments to `parser`."""
    parser.add_argument("words", nargs="*", default=_WORDS, help="whose neighbours to show")
    parser.add_argument(
        "-o",
        "--output",
        type=Path,
        default="w2v-demo",
        metavar="FOLDER",
        help="where to write stdlib.w2v and stdlib.png (default: w2v-demo)",
    )


def run(args: Namespace) -> None:
    """Carry out the command that the parsed `args` describe."""
    print("Reading Python's standard library...", flush=True)
    paragraphs = list(standard_library())
    started = time.perf_counter()
    model = Word2Vec(paragraphs)
    seconds = time.perf_counter() - started
    print(
        f"CBOW on {model.corpus_total_words:,} words, {model.epochs} epochs: {seconds:.1f} s, "
        f"{model.corpus_total_words * model.epochs / seconds:,.0f} words/s ({model.workers} workers, {simd()})\n"
    )
    known = [word for word in args.words if word in model.wv or args.words is not _WORDS]
    output.print_table([(word, ", ".join(key for key, _ in model.wv.most_similar(word, topn=6))) for word in known])

    args.output.mkdir(parents=True, exist_ok=True)
    model.save(saved := args.output / "stdlib.w2v")
    print(f"\nThe model is in {saved}")
    try:
        plot.plot_words(model.wv, path=(picture := saved.with_suffix(".png")))
    except ModuleNotFoundError as error:
        print(f"There is no picture, because {error}")
    else:
        print(f"A picture of its clusters is in {picture}")
    name = shlex.quote(saved.as_posix())
    print(
        "\nTry these next. For the last one, bring a text file with a sentence or a paragraph on each line.\n"
        f"  w2v similar {name} password\n"
        f"  w2v analogy {name} read reading write\n"
        "  w2v train corpus.txt --kind text --tokenizer simple -o vectors.w2v"
    )
