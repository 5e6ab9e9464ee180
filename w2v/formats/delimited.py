"""CSV and TSV as spreadsheets and programs write them: finding the separator and the header, and reading columns.

The text is cut into stretches of whole rows here, and Arrow parses each stretch on a thread of its own.
"""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice
from typing import Any, NamedTuple

from w2v.extras import import_extra
from w2v.formats.cells import find_column, named, position_in
from w2v.formats.text import whole_lines
from w2v.parallel import ordered_map

LONGEST_CELL = 1 << 26
"""The most characters in a quoted cell. Without a limit, one stray quote would pull the whole file into memory."""
_SEPARATORS = "\t,;|"
_SAMPLE_CHARACTERS, _SAMPLE_ROWS = 100_000, 50  # the csv module refuses a cell that is much longer than this sample
_EXCEL_HINT = re.compile(r"sep=(.)(?:\r\n?|\n)")
_NO_SEPARATOR = "\x1f"  # for a table of one column, whose commas need not be in quotes
_UNCLOSED = r'"[^"]*+(?:""[^"]*+)*+'


class _Row(NamedTuple):
    start: int
    end: int
    cells: list[str]


def _sample(text: str, separator: str) -> list[_Row]:
    """The first rows of `text` that are not blank, each with its place in the text."""
    stream, rows, start = io.StringIO(text[:_SAMPLE_CHARACTERS], newline=""), [], 0
    for cells in islice(csv.reader(stream, delimiter=separator, skipinitialspace=True), _SAMPLE_ROWS):
        if "".join(cells).strip():
            rows.append(_Row(start, stream.tell(), cells))
        start = stream.tell()
    return rows


def _usual_width(rows: list[_Row]) -> tuple[int, int]:
    """How many of `rows` have the commonest number of cells, and that number."""
    return max(((count, width) for width, count in Counter(len(row.cells) for row in rows).items()), default=(0, 0))


class Delimited:
    """A CSV or TSV file that is being read.

    The header is the row that has the wanted names, so titles above it do no harm. Where columns are wanted only by
    position, there is no header, and `names` holds the cells of the first row.

    Args:
        chunks: The decoded text.
        name: What a message should call the file.
        wanted: The columns that will be read.
        tabs: Whether the file's name says that tabs separate its cells.

    Attributes:
        names: The cells of the header.
        first_rows: The cells of that row and of some after it.
        has_header: Whether `batches` leaves that row out.
    """

    def __init__(self, chunks: Iterable[str], name: str, wanted: Sequence[str | int], tabs: bool) -> None:
        self._name, self._texts = name, whole_lines(chunks, name)
        self._head = "".join(islice(self._texts, 2))  # the second may be a last line without its end
        hint = _EXCEL_HINT.match(self._head)
        self._hinted = hint.end() if hint else 0
        samples = {each: _sample(self._head[self._hinted :], each) for each in (hint[1] if hint else _SEPARATORS)}
        found = self._header_with(samples, [each for each in wanted if isinstance(each, str)])
        self.has_header = found is not None
        self._separator, self._first = found or self._first_row(samples, tabs)
        self.names = self._first.cells
        self.first_rows = [row.cells for row in samples[self._separator] if row.start >= self._first.start]
        if len(self.names) == 1:
            self._separator = _NO_SEPARATOR
        self._padded = f"{self._separator} " in self._head[self._hinted :][self._first.start : self._first.end]
        self._padded &= self._separator != "\t"

    @staticmethod
    def _header_with(samples: dict[str, list[_Row]], wanted: list[str]) -> tuple[str, _Row] | None:
        """The separator and the row that show the most of the `wanted` names, and agree best with the other rows."""

        def merit(separator: str, row: _Row) -> tuple[int, int]:
            shown = sum(bool(named(row.cells, name)) for name in wanted)
            return shown, sum(len(other.cells) == len(row.cells) for other in samples[separator])

        # Digits may be a position, so they count as a name only in the first row, and if it has no such position.
        digits = all(name.isdecimal() for name in wanted)
        candidates = [(separator, row) for separator, rows in samples.items() for row in rows[: 1 if digits else None]]
        if digits:
            candidates = [each for each in candidates if all(int(name) >= len(each[1].cells) for name in wanted)]
        best = max(candidates, key=lambda each: merit(*each), default=None)
        return best if best and merit(*best)[0] else None

    @staticmethod
    def _first_row(samples: dict[str, list[_Row]], tabs: bool) -> tuple[str, _Row]:
        """The separator that gives the most rows one width, and the first row of that width."""

        def merit(separator: str) -> tuple[bool, int]:
            count, width = _usual_width(samples[separator])
            return tabs and separator == "\t", count if width > 1 else 0

        separator = max(samples, key=merit)
        width = _usual_width(samples[separator])[1]
        return separator, next((row for row in samples[separator] if len(row.cells) == width), _Row(0, 0, []))

    def _whole_rows(self) -> Iterator[tuple[str, int, bool]]:
        """Stretches of whole rows, each with the number of lines before it and whether its quotes mark cells."""
        separator, padding = re.escape(self._separator), " " if self._padded else ""
        cell_start = rf"(?<![^{separator}{padding}\r\n])"
        # This stops at the first quote that opens a cell and is not closed at that cell's end.
        sound = re.compile(rf'(?:[^"]++|{cell_start}{_UNCLOSED}" *(?=[{separator}\r\n])|(?!{cell_start})")*+')
        start = self._hinted + (self._first.end if self.has_header else self._first.start)
        lines, carried, quoted = self._head[:start].count("\n"), "", True
        for more in chain([self._head[start:]], self._texts, [None]):
            text = carried + (more or "")
            cut = len(text)
            if quoted and (stop := _end_of(sound, text, cut)) < cut:
                still_open = _end_of(re.compile(_UNCLOSED), text, cut, stop) == cut
                if still_open and more is not None and cut - stop <= LONGEST_CELL:
                    while stop < cut:  # the line end before the open cell may be inside an earlier cell
                        cut = max(text.rfind("\n", 0, stop), text.rfind("\r", 0, stop)) + 1
                        stop = _end_of(sound, text, cut)
                elif self._separator in ("\t", _NO_SEPARATOR):  # many such files never quote, and their text has quotes
                    quoted = False
                else:
                    line = lines + text[:stop].count("\n") + 1
                    raise ValueError(f"{self._name}, line {line}: a cell starts with a quote, and does not end with it")
            text, carried = text[:cut], text[cut:]
            if text and not text.isspace():
                yield text, lines, quoted
            lines += text.count("\n")

    def batches(self, wanted: Sequence[str | int], workers: int) -> Iterator[list[Any]]:
        """Yield the `wanted` columns as Arrow strings, with nulls for empty cells. `workers` threads parse them."""
        arrow, parser = import_extra("pyarrow", "arrow"), import_extra("pyarrow.csv", "arrow")
        if not self.has_header:  # the first row's cells are data, so digits among them are not names
            wanted = [each if (position := position_in(each)) is None else position for each in wanted]
        columns = [str(find_column(self.names, each, self._name)) for each in wanted]
        numbers = list(map(str, range(len(self.names))))
        conversion = parser.ConvertOptions(
            column_types=dict.fromkeys(columns, arrow.large_string()),
            include_columns=list(dict.fromkeys(columns)),
            null_values=[""],  # NA and null are words too
            strings_can_be_null=True,
            check_utf8=False,
        )
        padded_cell = re.compile(rf'(?<![^{re.escape(self._separator)}\r\n]) *({_UNCLOSED}")')

        def parse(stretch: tuple[str, int, bool]) -> list[Any]:
            text, lines, quoted = stretch
            ragged: list[Any] = []

            def on_ragged(row: Any) -> str:
                ragged.extend([row] if row.text.strip(self._separator + " \t") else [])
                return "skip"

            data = (padded_cell.sub(r"\1", text) if self._padded else text).encode()
            table = parser.read_csv(
                arrow.BufferReader(data),
                parser.ReadOptions(use_threads=False, block_size=len(data) + 1, column_names=numbers),
                parser.ParseOptions(
                    delimiter=self._separator,
                    quote_char=quoted and '"',
                    newlines_in_values=True,
                    invalid_row_handler=on_ragged,
                ),
                conversion,
            )
            if ragged:
                row = ragged[0]
                line = lines + text.count("\n", 0, max(("\n" + text).find("\n" + row.text), 0)) + 1
                raise ValueError(
                    f"{self._name}, line {line}: the table has {row.expected_columns} columns, but this row has "
                    f"{row.actual_columns}: {row.text!r:.80}. A cell that holds the separator must be in quotes"
                )
            return [table[column].combine_chunks() for column in columns]

        return ordered_map(parse, self._whole_rows(), workers)


def _end_of(pattern: re.Pattern[str], text: str, end: int, start: int = 0) -> int:
    found = pattern.match(text, start, end)
    return found.end() if found else start
