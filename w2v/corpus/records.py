"""Several columns of a table, from files or from memory, and the ids that they hold."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import numpy as np

from w2v import _core
from w2v.arrays import Tokens
from w2v.corpus.columns import arrow_tokens
from w2v.corpus.frames import column_of, is_a, is_frame
from w2v.corpus.source import Reading
from w2v.extras import import_extra
from w2v.formats.cells import as_text, choose_column, is_text
from w2v.formats.files import File, is_path
from w2v.formats.listing import list_files, open_each
from w2v.formats.tables import read_columns, tables_among
from w2v.settings import Column


def _is_file(value: object) -> bool:
    return is_path(value) or (hasattr(value, "read") and not is_frame(value))


def files_named(table: Any) -> list[File] | None:
    """Return the files that `table` stands for, if it is a path, an open file or a list of those. Otherwise None."""
    several = isinstance(table, list | tuple) and bool(table) and all(map(_is_file, table))
    return list_files(table) if several or _is_file(table) else None


def as_arrow(cells: Any, name: object) -> Any:
    """Return `cells`, a column of any library or a list, as one Arrow array. `name` is for the TypeError."""
    arrow = import_extra("pyarrow", "arrow")
    cells = cells.to_arrow() if is_a(cells, "polars", "Series") else cells
    try:
        cells = cells if is_a(cells, "pyarrow", "Array", "ChunkedArray") else arrow.array(cells, from_pandas=True)
    except (arrow.ArrowException, OverflowError) as error:
        raise TypeError(f"the column {name!r} must hold values of one type, so convert it with str: {error}") from None
    if is_text(cells.type) and "string" in str(cells.type):  # a plain string array cannot hold over 2 GB
        cells = cells.cast(arrow.large_string())
    cells = cells.combine_chunks() if isinstance(cells, arrow.ChunkedArray) else cells
    return cells.dictionary_decode() if arrow.types.is_dictionary(cells.type) else cells


def batches_of(table: Any, wanted: Sequence[Column], reading: Reading) -> Iterator[list[Any]]:
    """Read some columns of a table.

    Args:
        table: The result of `files_named`, a data frame, a mapping from names to columns, or an iterable of rows,
            which may be mappings or tuples.
        wanted: The columns, by name or by position. Tuples have their cells in this order, unless it has positions.
        reading: How to decode files.

    Yields:
        An Arrow array for each column, a batch of rows at a time.

    Raises:
        ValueError: A column is missing, or a file is damaged.
    """
    if (files := files_named(table)) is not None:
        for opened in tables_among(open_each(files, reading.encoding, reading.unicode_errors)):
            for batch in read_columns(opened, wanted, reading.workers):
                yield list(map(as_arrow, batch, wanted, strict=True))
    elif is_frame(table):
        yield [as_arrow(column_of(table, each), each) for each in wanted]
    elif isinstance(table, Mapping):
        yield [as_arrow(table[choose_column(list(table), each, "the table")], each) for each in wanted]
    elif len(rows := list(table)):
        if isinstance(rows[0], Mapping):
            keys = [choose_column(list(rows[0]), each, "a row") for each in wanted]
            yield [as_arrow([row.get(key) for row in rows], key) for key in keys]
            return
        keys = [each if isinstance(each, int) else at for at, each in enumerate(wanted)]
        for row in rows:
            if isinstance(row, str | bytes) or not hasattr(row, "__len__") or len(row) <= max(keys):
                raise TypeError(f"each row must be a tuple of {', '.join(map(str, wanted))}, not {row!r:.60}")
        yield [as_arrow([row[key] for row in rows], name) for key, name in zip(keys, wanted, strict=True)]


def trimmed(cells: Any, reading: Reading) -> Any:
    """Return the Arrow array `cells` without white space around its texts, and with nulls for blank ones and NaN."""
    arrow, compute = import_extra("pyarrow", "arrow"), import_extra("pyarrow.compute", "arrow")
    if arrow.types.is_floating(cells.type):
        return compute.if_else(compute.is_nan(cells), None, cells)
    if not is_text(cells.type):
        return cells
    cells = compute.utf8_trim_whitespace(as_text(cells, reading.encoding, reading.unicode_errors))
    return compute.if_else(compute.equal(cells, ""), None, cells)


def complete_rows(batch: list[Any], reading: Reading) -> list[Any]:
    """Return the Arrow arrays of `batch` as `trimmed` makes them with `reading`, without the rows that have a null."""
    batch = [trimmed(cells, reading) for cells in batch]
    if not any(cells.null_count for cells in batch):
        return batch
    complete = np.all([cells.is_valid().to_numpy(zero_copy_only=False) for cells in batch], axis=0)
    return [cells.filter(complete) for cells in batch]


def number_ids(words: _core.WordTable, cells: Any, name: object, reading: Reading) -> Tokens:
    """Give each id in a column a number.

    Args:
        words: The table that numbers the ids, in order of first sight.
        cells: A `trimmed` Arrow array of texts or whole numbers, without nulls.
        name: What an error should call the column.
        reading: How to decode bytes.

    Returns:
        The number of each cell's id.

    Raises:
        TypeError: The cells are of another type.
    """
    arrow, compute = import_extra("pyarrow", "arrow"), import_extra("pyarrow.compute", "arrow")
    # pandas turns a column of integers into floats as soon as one of them is missing, and so writes 7 as 7.0.
    has_point = is_text(cells.type) and len(cells) and cells[0].as_py().endswith(".0")
    if has_point and compute.all(compute.match_substring_regex(cells, r"^-?\d+\.0$")).as_py():
        cells = compute.utf8_slice_codeunits(cells, 0, -2)
    try:
        cells = cells.cast(arrow.int64()) if arrow.types.is_floating(cells.type) else cells
        return arrow_tokens(words, cells, reading) >> np.uint32(1)
    except TypeError, arrow.ArrowInvalid:
        raise TypeError(f"the ids in the column {name!r} must be text or whole numbers, not {cells.type}") from None
