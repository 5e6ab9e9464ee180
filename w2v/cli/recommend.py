"""Recommend items for a history, from sessions or from a recommender that was saved."""

import json
import sys
from argparse import SUPPRESS, ArgumentParser, Namespace
from itertools import batched
from typing import Any

from w2v.arrays import Key
from w2v.cli import made_corpora, options, output, output_formats
from w2v.corpus.inputs import Files
from w2v.formats.files import File, archive_of, is_replaceable, reading
from w2v.formats.listing import list_files
from w2v.formats.saved import is_saved
from w2v.formats.text import read_lines
from w2v.recommend import Recommender
from w2v.settings import Settings
from w2v.vectors.any_format import can_map

_READING = ("encoding", "unicode_errors")
_SETTINGS = ("vector_size", "epochs", "min_count", "seed", "workers", "column", *_READING)
_OF_FITTING = ("attributes", "baskets", "repeats", "sessions", "gap", "time_format", *_SETTINGS[: -len(_READING)])
_HISTORIES_AT_ONCE = 4096


def add_arguments(parser: ArgumentParser) -> None:
    """Add this command's arguments to `parser`."""
    parser.add_argument("source", help="a saved recommender; or sessions to fit one on, one on each line or as a table")
    parser.add_argument("history", nargs="*", metavar="ITEM", help="a user's items, the oldest first")
    parser.add_argument("-n", "--topn", type=int, default=10, help="how many to recommend (default: 10)")
    parser.add_argument("--histories", metavar="PATH", help="answer each line of this file with a line of JSON")
    parser.add_argument("--candidates", metavar="PATH", help="recommend only the items in this file, one on each line")
    parser.add_argument(
        "--evaluate",
        metavar="PATH",
        nargs="?",
        const="",
        help="score on the last item of each line of this file, or else on the items that fitting held out",
    )
    parser.add_argument("-o", "--output", help="where to save the recommender")
    output.add_json_flag(parser)
    fitting = parser.add_argument_group("fitting", argument_default=SUPPRESS)
    fitting.add_argument("--attributes", metavar="PATH", help="an item and its attributes on each line, or a table")
    fitting.add_argument("--baskets", action="store_true", help="the order within a session means nothing")
    fitting.add_argument("--repeats", action="store_true", help="a history's own items may be recommended")
    for name in _SETTINGS:
        declared: Any = Settings.declarations()[name]
        fitting.add_argument(f"--{name.replace('_', '-')}", type=declared.flag, metavar="X", help=declared.meaning)
    made_corpora.add_session_arguments(parser)


def _holds_saved(files: list[File]) -> bool:
    """Whether `files` are a single saved object. A pipe cannot be looked into, so it is taken for sessions."""
    if len(files) != 1 or not is_replaceable(files[0]) or archive_of(files[0]):
        return False
    with reading(files[0]) as stream:
        return is_saved(stream.read(64))


def _recommender(args: Namespace, files: list[File]) -> Recommender:
    given = vars(args)
    if _holds_saved(files):
        for name in filter(given.__contains__, _OF_FITTING):
            raise ValueError(f"--{name.replace('_', '-')} is for fitting, but {args.source} is a saved file")
        return Recommender.load(args.source, "r" if can_map(args.source) else None)
    settings = {name: given[name] for name in _SETTINGS if name in given}
    recommender = Recommender(ordered="baskets" not in given, repeats="repeats" in given, **settings)
    sessions = made_corpora.corpus_of(args, files, settings) or Files(files)
    return recommender.fit(sessions, given.get("attributes"))


def run(args: Namespace) -> None:
    """Carry out the command that the parsed `args` describe."""
    if bool(args.history) + bool(args.histories) + (args.evaluate is not None) > 1:
        raise ValueError("give only one of a history, --histories and --evaluate")
    files = list_files(sys.stdin.buffer if args.source == "-" else args.source)
    others = [args.histories, args.candidates, args.evaluate, vars(args).get("attributes")]
    output_formats.require_native_name(args.output)
    options.check_outputs([args.output], [*files, *list_files([name for name in others if name and name != "-"])])
    recommender = _recommender(args, files)
    if args.output:
        recommender.save(args.output)
    # Text cannot tell the int 7 from the str '7', so each word means the item that is spelled like it.
    spelled = {str(item): item for item in recommender.items}

    def lines_of(name: str) -> list[str]:
        decoding = vars(args).get("encoding", "utf-8"), vars(args).get("unicode_errors", "strict")
        return read_lines(sys.stdin.buffer if name == "-" else name, *decoding)

    def items_of(words: list[str]) -> list[Key]:
        return [spelled.get(word, word) for word in words]

    candidates = items_of([line.strip() for line in lines_of(args.candidates)]) if args.candidates else None
    if candidates is not None and not any(str(item) in spelled for item in candidates):
        raise ValueError(f"no line of {args.candidates} is a known item")
    if args.evaluate is not None:
        if candidates is not None:
            raise ValueError("--evaluate scores among all the items, so it takes no --candidates")
        sessions = [items_of(line.split()) for line in lines_of(args.evaluate)] if args.evaluate else None
        output.print_records(args, [recommender.evaluate(sessions, args.topn)])
    elif args.histories:
        for lines in batched(lines_of(args.histories), _HISTORIES_AT_ONCE, strict=False):
            for found in recommender.recommend_batch([items_of(line.split()) for line in lines], args.topn, candidates):
                print(json.dumps([{"item": item, "score": score} for item, score in found]))
    elif args.history or not args.output:
        if unknown := [word for word in args.history if word not in spelled]:
            print(f"w2v: passed over unknown items: {', '.join(map(repr, unknown))}", file=sys.stderr)
        found = recommender.recommend(items_of(args.history), args.topn, candidates)
        output.print_records(args, [{"item": item, "score": score} for item, score in found])
