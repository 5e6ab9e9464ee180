"""Printing results as a table or as JSON."""

import json
import math
import unicodedata
from argparse import ArgumentParser, Namespace
from collections.abc import Mapping, Sequence
from typing import Any

from w2v.formats.native import to_json
from w2v.formats.text import printable


def add_json_flag(parser: ArgumentParser) -> None:
    parser.add_argument("--json", action="store_true", help="print JSON instead of a table")


def _cell(value: Any) -> str:
    if isinstance(value, float):
        return f"{value:.4f}" if math.isfinite(value) else "-"
    return printable(value)


def _width(text: str) -> int:
    return sum(0 if unicodedata.combining(char) else 1 + (unicodedata.east_asian_width(char) in "WF") for char in text)


def print_table(rows: Sequence[Sequence[Any]]) -> None:
    cells = [[_cell(value) for value in row] for row in rows]
    widths = [max(map(_width, column)) for column in zip(*cells, strict=True)]
    for row in cells:
        print("  ".join(text + " " * (width - _width(text)) for text, width in zip(row, widths, strict=True)).rstrip())


def print_json(value: Any) -> None:
    print(json.dumps(json.loads(to_json(value), parse_constant=lambda _: None), indent=2))  # JSON has no NaN


def print_records(args: Namespace, records: Sequence[Mapping[str, Any]]) -> None:
    if args.json:
        print_json(records)
    elif records:
        print_table([list(records[0]), *(list(record.values()) for record in records)])
