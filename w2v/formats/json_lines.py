"""JSON Lines: an object on each line, whose fields are the columns."""

import json
import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from itertools import chain, islice
from typing import Any

from w2v.extras import import_extra
from w2v.formats.cells import as_text, choose_column, is_null
from w2v.formats.text import split_lines, whole_lines
from w2v.parallel import ordered_map

_ARRAY_OF_OBJECTS = re.compile(r"\s*\[\s*\{")


class JsonLines:
    """A JSON Lines file that is being read. A line that is a list or a text counts as an object with the field '0'.

    Args:
        chunks: The decoded text.
        name: What a message should call the file.
        errors: What to do with half of a surrogate pair, which is what a text that was cut in an emoji ends with.

    Attributes:
        names: The fields that the first megabyte has.

    Raises:
        ValueError: The start of the file is not JSON Lines.
    """

    def __init__(self, chunks: Iterable[str], name: str, errors: str) -> None:
        self._name, self._errors, chunks = name, errors, iter(chunks)
        start = next(chunks, "")
        if _ARRAY_OF_OBJECTS.match(start):
            raise ValueError(f"{name} is one JSON array. Write an object on each line, as `jq -c '.[]'` does")
        self._texts = whole_lines(chain([start], chunks), name)
        self._head = "".join(islice(self._texts, 2))  # the second may be a last line without its end
        self._sample = self._rows(self._head, 0)
        self.names = list(dict.fromkeys(chain.from_iterable(self._sample)))

    def _rows(self, text: str, lines_before: int) -> list[dict[str, Any]]:
        rows = []
        for number, line in enumerate(split_lines(text), lines_before + 1):
            try:
                rows += [json.loads(line.removeprefix("\ufeff"))] if line.strip() else []
            except (ValueError, RecursionError) as error:
                cause = getattr(error, "msg", error)
                raise ValueError(f"{self._name}, line {number} is not one JSON value ({cause}): {line!r:.60}") from None
        return [row if isinstance(row, dict) else {"0": row} for row in rows]

    def _column(self, rows: list[dict[str, Any]], field: str) -> Any:
        """One field of `rows` as an Arrow array. Where numbers and text are mixed, all become text."""
        arrow = import_extra("pyarrow", "arrow")
        cells = [None if is_null(cell := row.get(field)) else cell for row in rows]
        with suppress(arrow.ArrowException, UnicodeError, OverflowError):
            return arrow.array(cells)
        if not any(isinstance(cell, list | dict) for cell in cells):
            raw = [cell if cell is None else str(cell).encode("utf-8", "surrogatepass") for cell in cells]
            return as_text(arrow.array(raw, arrow.large_binary()), "utf-8", self._errors)
        raise TypeError(f"the field {field!r} of {self._name} must hold text throughout, or lists of one type of token")

    def _type_of(self, field: str) -> Any:
        """The Arrow type of a field. Text is told apart here, because to infer a type Arrow imports pandas."""
        if {type(row.get(field)) for row in self._sample} <= {str, type(None)}:
            return import_extra("pyarrow", "arrow").large_string()
        return self._column(self._sample, field).type

    def _stretches(self) -> Iterator[tuple[str, int]]:
        lines = 0
        for text in chain([self._head], self._texts):
            yield text, lines
            lines += text.count("\n")

    def batches(self, wanted: Sequence[str | int], workers: int) -> Iterator[list[Any]]:
        """Yield the `wanted` fields as Arrow arrays, with nulls for missing ones. `workers` threads parse them."""
        arrow, parser = import_extra("pyarrow", "arrow"), import_extra("pyarrow.json", "arrow")
        fields = [choose_column(self.names, each, self._name) for each in wanted]
        # Arrow is told the types, and passes over the other fields, so that those may hold anything.
        schema = arrow.schema({field: self._type_of(field) for field in fields})
        options = parser.ParseOptions(explicit_schema=schema, unexpected_field_behavior="ignore")

        def parse(stretch: tuple[str, int]) -> list[Any]:
            data = stretch[0].encode()
            whole = parser.ReadOptions(use_threads=False, block_size=len(data) + 1)
            try:
                table = parser.read_json(arrow.BufferReader(data), whole, options)
            except arrow.ArrowException:  # a field has changed its type, or a line is faulty and needs to be found
                rows = self._rows(*stretch)
                return [self._column(rows, field) for field in fields]
            return [table[field].combine_chunks() for field in fields]

        return ordered_map(parse, self._stretches(), workers)
