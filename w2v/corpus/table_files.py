"""A column of Parquet, JSON Lines, CSV or TSV files as a corpus."""

import ast
import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, cast

from w2v.corpus.columns import ArrowCells
from w2v.corpus.source import MOST_READERS, Piece
from w2v.corpus.text_files import Files
from w2v.extras import import_extra
from w2v.formats.listing import Kind
from w2v.formats.tables import read_columns, tables_among
from w2v.settings import Column

_QUOTED = r"""(?:'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*")"""
_TOKEN = re.compile(rf"{_QUOTED}|-?\d+")
_WRITTEN_LIST = rf"^\s*\[(?:[\s,]*(?:{_QUOTED}|-?\d+))*[\s,]*\]\s*$"


def _as_lists_if_written_so(cells: Any) -> Any:
    """CSV has no lists, so pandas writes a list of tokens as Python shows it. Split as text, that would be junk."""
    arrow, compute = import_extra("pyarrow", "arrow"), import_extra("pyarrow.compute", "arrow")
    if not compute.all(compute.match_substring_regex(cells, _WRITTEN_LIST)).as_py():
        return cells
    lists = (_TOKEN.findall(cell) for cell in cells.drop_null().to_pylist())
    return arrow.array([list(map(_unquoted, tokens)) for tokens in lists], arrow.list_(arrow.string()))


def _unquoted(token: str) -> str:
    if "\\" in token:  # JSON writes a character beyond U+FFFF as two escapes, which UTF-16 puts together again
        return ast.literal_eval(token).encode("utf-16", "surrogatepass").decode("utf-16", "replace")
    return token[1:-1] if token[0] in "'\"" else token


def _may_be_lists(cells: Any) -> bool:
    return next((cell.as_py() for cell in cells if cell.is_valid), "").lstrip().startswith("[")


@dataclass
class TableFiles(Files):
    """Tables that are read one after another. Each cell of the column that `reading` names is a sentence."""

    def _chunks(self) -> Iterator[Any]:
        column, workers = cast(Column, self.reading.column), min(self.reading.workers, MOST_READERS)
        for opened in tables_among(self._open_each()):
            untyped = opened.kind in (Kind.DELIMITED, Kind.TEXT)
            try:
                for (cells,) in read_columns(opened, [column], workers):
                    yield _as_lists_if_written_so(cells) if untyped and _may_be_lists(cells) else cells
            except ValueError as error:
                if opened.kind is not Kind.TEXT or isinstance(error, UnicodeError):
                    raise
                raise ValueError(f"{error}. If it is plain text, pass column=False or --as-text") from None

    def pieces(self) -> Iterator[Piece]:
        return ArrowCells(self._chunks, self.reading).pieces()
