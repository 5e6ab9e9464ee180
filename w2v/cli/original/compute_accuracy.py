"""word2vec.c's accuracy on the analogy questions of standard input."""

import math
import sys
from argparse import ArgumentParser, Namespace
from collections.abc import Sequence
from typing import Any

from w2v.cli import options
from w2v.formats.evaluation_sets import read_analogies
from w2v.formats.text import printable
from w2v.vectors.evaluation import score_analogies

_SEMANTIC_SECTIONS = 5  # the first ones of questions-words.txt


def add_arguments(parser: ArgumentParser) -> None:
    options.add_vectors(parser)
    parser.add_argument("threshold", type=int, nargs="?", default=0, help="use only this many words; 0 is all")


def _tally(results: Sequence[dict[str, Any]]) -> tuple[int, int]:
    correct = sum(len(result["correct"]) for result in results)
    return correct, correct + sum(len(result["incorrect"]) for result in results)


def _percent(part: int, whole: int) -> str:
    return f"{100 * part / whole if whole else math.nan:.2f} %"


def run(args: Namespace) -> None:
    args.limit = args.threshold or args.limit
    vectors, sections = options.vectors_of(args), read_analogies(sys.stdin.buffer)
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
