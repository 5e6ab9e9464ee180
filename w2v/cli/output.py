"""Printing results as a table or as JSON."""

import json
import math
import sys
import unicodedata
from argparse import ArgumentParser, Namespace
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, TextIO

from w2v.formats.native import to_json
from w2v.formats.overlap import is_same_file
from w2v.formats.text import printable


def stream_for_messages(outputs: Iterable[str | None]) -> TextIO:
    """Return standard output, or standard error if messages would otherwise be mixed into one of `outputs`."""
    return sys.stderr if any(is_same_file(path, sys.stdout) for path in outputs if path) else sys.stdout


def add_json_flag(parser: ArgumentParser) -> None:
    """Add `--json` to `parser`."""
    parser.add_argument("--json", action="store_true", help="print JSON instead of a table")


def _cell(value: Any) -> str:
    if isinstance(value, float):
        return f"{value:.4f}" if math.isfinite(value) else "-"
    return printable(value)


def _width(text: str) -> int:
    """Return the columns that a terminal gives to `text`: none to a mark or a joiner, and two to a wide character."""
    spacing = (char for char in text if unicodedata.category(char) not in ("Mn", "Me", "Cf"))
    return sum(1 + (unicodedata.east_asian_width(char) in "WF") for char in spacing)


def print_table(rows: Sequence[Sequence[Any]]) -> None:
    """Print `rows` with their columns lined up."""
    cells = [[_cell(value) for value in row] for row in rows]
    widths = [max(map(_width, column)) for column in zip(*cells, strict=True)]
    for row in cells:
        print("  ".join(text + " " * (width - _width(text)) for text, width in zip(row, widths, strict=True)).rstrip())


def print_json(value: Any) -> None:
    """Print `value` as JSON."""
    print(json.dumps(json.loads(to_json(value), parse_constant=lambda _: None), indent=2))  # NaN becomes null


def print_records(args: Namespace, records: Sequence[Mapping[str, Any]]) -> None:
    """Print `records` as JSON if `args` asks for that, and otherwise as a table with their keys for a header."""
    if args.json:
        print_json(records)
    elif records:
        print_table([list(records[0]), *(list(record.values()) for record in records)])
