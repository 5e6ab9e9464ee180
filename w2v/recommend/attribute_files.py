"""Reading items' attributes from a file or a data frame."""

import re
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from w2v.corpus.frames import column_names, column_of, is_a, is_frame
from w2v.corpus.records import as_arrow, trimmed
from w2v.corpus.source import Reading
from w2v.formats.listing import Kind, Opened, list_files, open_each
from w2v.formats.tables import open_table
from w2v.formats.text import split_lines

_WHOLE_FLOAT = re.compile(r"^(-?\d+)\.0$")


def _text(cell: Any) -> str:
    """A cell as text. pandas writes 7 as 7.0 if its column has a gap."""
    return _WHOLE_FLOAT.sub(r"\1", str(cell))


def _cells(batches: Iterable[Sequence[Any]], names: Sequence[Any], reading: Reading) -> Iterator[tuple[Any, ...]]:
    for batch in batches:
        columns = map(as_arrow, batch, names, strict=True)
        yield from zip(*(trimmed(cells, reading).to_pylist() for cells in columns), strict=True)


def _labelled(rows: Iterable[tuple[Any, ...]], header: Sequence[Any], where: str) -> Iterator[list[str]]:
    """Each row as its item and then its attributes, each of which starts with the name of its column."""
    # pandas writes its row numbers in a column that has no name, or one of this form.
    named = [(at, name) for at, name in enumerate(header) if name and not name.startswith(("__index", "Unnamed: "))]
    if len(named) < 2:
        raise ValueError(f"{where} must have a header that names the item's column, and then its attributes'")
    for row in rows:
        if (item := row[named[0][0]]) is not None:
            lists = ((name, row[at] if isinstance(row[at], list) else [row[at]]) for at, name in named[1:])
            found = (f"{name}:{_text(value)}" for name, values in lists for value in values if value is not None)
            yield [_text(item), *found]


def _rows_of_frame(frame: Any, reading: Reading) -> Iterator[list[str]]:
    if is_a(frame, "pandas", "DataFrame") and frame.index.name not in (None, *frame.columns):
        frame = frame.reset_index()  # a named index holds the items
    names = list(map(str, column_names(frame)))
    columns = [column_of(frame, at) for at in range(len(names))]
    return _labelled(_cells([columns], names, reading), names, "the table of attributes")


def _rows_of_table(opened: Opened, reading: Reading) -> Iterator[list[str]]:
    with open_table(opened) as table:
        batches = table.batches(range(len(table.names)), reading.workers) if table.names else ()
        rows, header = _cells(batches, table.names, reading), table.names
        if opened.kind is Kind.DELIMITED:  # a title above the header fills only one cell
            header = list(next((row for row in rows if sum(map(bool, row)) > 1), ()))
        yield from _labelled(rows, header, opened.name)


def _rows_of_files(files: Any, reading: Reading) -> Iterator[list[str]]:
    for opened in open_each(list_files(files), reading.encoding, reading.unicode_errors):
        if opened.kind.is_table:
            yield from _rows_of_table(opened, reading)
        else:
            yield from filter(None, map(str.split, split_lines("".join(opened.chunks()))))


def read_attributes(source: Any, reading: Reading) -> dict[str, list[str]]:
    """Read the attributes of items.

    Args:
        source: Text files with an item and its attributes on each line. Or a data frame or tables with a header, whose
            first column is the item. There a cell such as Acme in the column brand is the attribute 'brand:Acme'.
        reading: How to decode the files.

    Returns:
        The attributes of each item, from all its rows.

    Raises:
        ValueError: A file is damaged.
    """
    attributes: dict[str, list[str]] = {}
    for item, *names in (_rows_of_frame if is_frame(source) else _rows_of_files)(source, reading):
        attributes.setdefault(item, []).extend(names)
    return attributes
