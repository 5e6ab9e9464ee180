"""word2vec.c's accuracy on the analogy questions of standard input."""

import io
import math
import sys
from argparse import ArgumentParser, Namespace
from collections.abc import Sequence
from itertools import takewhile
from typing import Any

from w2v.cli import options
from w2v.formats.evaluation_sets import Section, parse_analogies
from w2v.formats.text import printable, read_lines
from w2v.vectors.evaluation import score_analogies

_SEMANTIC_SECTIONS = 5  # questions-words.txt starts with this many sections on meaning; the rest are on grammar


def add_arguments(parser: ArgumentParser) -> None:
    """Add this command's arguments to `parser`."""
    options.add_vectors(parser)
    parser.add_argument("threshold", type=int, nargs="?", default=0, help="use only this many words; 0 is all")


def _tally(results: Sequence[dict[str, Any]]) -> tuple[int, int]:
    """Return how many questions of these sections were answered rightly, and how many were asked."""
    correct = sum(len(result["correct"]) for result in results)
    return correct, correct + sum(len(result["incorrect"]) for result in results)


def _percent(part: int, whole: int) -> str:
    return f"{100 * part / whole if whole else math.nan:.2f} %"


def _sections_until_exit() -> list[Section]:
    """Read questions up to a line that says EXIT, in any case, or else to the end of standard input."""
    lines = takewhile(lambda line: line.strip().upper() != b"EXIT", sys.stdin.buffer)
    return parse_analogies(read_lines(io.BytesIO(b"".join(lines))), "standard input")


def run(args: Namespace) -> None:
    """Carry out the command that the parsed `args` describe."""
    args.limit = args.threshold or args.limit
    vectors, sections = options.vectors_of(args), _sections_until_exit()
    results = score_analogies(vectors, sections, None, True, False, "most_similar")[1][:-1]
    for done, result in enumerate(results, 1):
        correct, asked = _tally([result])
        asked = max(asked, 1)
        print(f"{printable(result['section'])}:\nACCURACY TOP1: {_percent(correct, asked)}  ({correct} / {asked})")
        groups = {
            "Total": results[:done],
            "Semantic": results[:done][:_SEMANTIC_SECTIONS],
            "Syntactic": results[_SEMANTIC_SECTIONS:done],
        }
        print("   ".join(f"{name} accuracy: {_percent(*_tally(group))}" for name, group in groups.items()), "")
    seen, total = _tally(results)[1], sum(len(section.questions) for section in sections)
    print(f"Questions seen / total: {seen} {total}   {_percent(seen, total)} ")
