"""Score vectors on files of analogy questions or of rated word pairs."""

from argparse import ArgumentParser, Namespace
from typing import Any

from w2v.cli import options, output
from w2v.formats.evaluation_sets import holds_analogies
from w2v.formats.files import PathLike
from w2v.vectors.any_format import rereadable
from w2v.vectors.evaluation import accuracy
from w2v.vectors.keyed_vectors import KeyedVectors


def add_arguments(parser: ArgumentParser) -> None:
    """Add this command's arguments to `parser`."""
    options.add_vectors(parser)
    parser.add_argument("sets", nargs="+", metavar="SET", help="such as questions-words.txt or wordsim353.tsv")
    parser.add_argument(
        "--restrict-vocab", type=int, default=300_000, metavar="N", help="use only the first N words (default: 300000)"
    )
    parser.add_argument("--case-sensitive", action="store_true")
    parser.add_argument("--dummy4unknown", action="store_true", help="count items with unknown words as wrong")
    parser.add_argument("--set-encoding", default="utf-8", metavar="ENCODING", help="of the sets (default: utf-8)")
    output.add_json_flag(parser)


def _evaluate(vectors: KeyedVectors, path: PathLike, args: Namespace) -> dict[str, Any]:
    settings = {"restrict_vocab": args.restrict_vocab, "case_insensitive": not args.case_sensitive}
    settings |= {"dummy4unknown": args.dummy4unknown, "encoding": args.set_encoding}
    if not holds_analogies(path, args.set_encoding):
        pearson, spearman, unknown = vectors.evaluate_word_pairs(path, **settings)
        return {"spearman": spearman.statistic, "pearson": pearson.statistic, "unknown_percent": unknown}
    total, sections = vectors.evaluate_word_analogies(path, **settings)
    scored = [
        {
            "section": s["section"],
            "accuracy": accuracy(s),
            "correct": len(s["correct"]),
            "asked": len(s["correct"] + s["incorrect"]),
            "skipped": s.skipped,
        }
        for s in sections
    ]
    return {"accuracy": total, "sections": scored}


def run(args: Namespace) -> None:
    """Carry out the command that the parsed `args` describe."""
    vectors = options.vectors_of(args)
    results = []
    for name in args.sets:
        with rereadable(name) as path:
            results.append({"file": name} | _evaluate(vectors, path, args))
    if args.json:
        output.print_json(results)
        return
    for result in results:
        if len(results) > 1:
            print(f"\n{result['file']}")
        output.print_records(args, result.get("sections") or [{name: result[name] for name in list(result)[1:]}])
