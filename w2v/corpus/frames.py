"""Data frames and their columns as a corpus: those of pandas, Arrow and Polars. None of these need be installed."""

import sys
from typing import Any

from w2v.arrays import Array
from w2v.corpus.columns import ArrowCells
from w2v.corpus.source import Reading, Source
from w2v.formats.cells import find_column, is_list, is_text, listed
from w2v.settings import Column

_FRAMES = ("pandas", "DataFrame"), ("polars", "DataFrame"), ("pyarrow", "Table", "RecordBatch")
_COLUMNS = ("pandas", "Series"), ("polars", "Series"), ("pyarrow", "Array", "ChunkedArray")


def is_a(value: Any, module: str, *names: str) -> bool:
    """Tell whether `value` is of a class with one of these `names` in `module`, without importing that."""
    return module in sys.modules and isinstance(value, tuple(getattr(sys.modules[module], name) for name in names))


def is_frame(value: Any) -> bool:
    """Tell whether `value` is a table in memory."""
    return any(is_a(value, *kind) for kind in _FRAMES)


def is_column(value: Any) -> bool:
    """Tell whether `value` is one column of a table in memory."""
    return any(is_a(value, *kind) for kind in _COLUMNS)


def column_names(frame: Any) -> list[Any]:
    """Return the names of the columns of `frame`."""
    return list(frame.schema.names if is_a(frame, *_FRAMES[2]) else frame.columns)


def column_of(frame: Any, wanted: Column | None) -> Any:
    """Take one column of a table in memory.

    Args:
        frame: The table.
        wanted: The column's name or position.

    Returns:
        The column, in the type of the table's own library.

    Raises:
        TypeError: No column was chosen.
        ValueError: There is no such column.
    """
    names = column_names(frame)
    if wanted is None or wanted is False:
        raise TypeError(
            f"the corpus is a table: pass the column that holds it, or column=, one of {listed(names)}. "
            "Events need Sessions, and edges need Walks"
        )
    position = find_column(names, wanted, "the table")
    if is_a(frame, *_FRAMES[0]):
        return frame.iloc[:, position]
    return frame.to_series(position) if is_a(frame, *_FRAMES[1]) else frame.column(position)


def cells_of(column: Any, reading: Reading) -> Source | Array | list[Any]:
    """Choose how to read a column in memory. Its nulls are passed over.

    Args:
        column: A column of pandas, Arrow or Polars.
        reading: How to read it.

    Returns:
        A source if Arrow's buffers can be read as they are, and otherwise the cells as Python objects.
    """
    if is_a(column, *_COLUMNS[0]):
        if not is_a(column.array, "pandas.arrays", "ArrowExtensionArray"):
            return column.dropna().to_numpy(object)
        column = column.array.__arrow_array__()
    elif is_a(column, *_COLUMNS[1]):
        column = column.to_arrow()
    if is_list(column.type) or reading.has_column or (is_text(column.type) and reading.tokenizer is not None):
        return ArrowCells(lambda: getattr(column, "chunks", [column]), reading)
    return [cell for cell in column.to_pylist() if cell is not None]
