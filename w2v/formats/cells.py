"""The columns of a table and their cells, wherever the table comes from."""

import sys
from collections.abc import Sequence
from contextlib import suppress
from typing import Any

from w2v.extras import import_extra
from w2v.formats.text import explained, printable

_MOST_NAMES_SHOWN = 30


def listed(names: Sequence[object]) -> str:
    """Return `names` for a message, with very many or very long ones cut short."""
    shown = [f"'{printable(name):.40}'" for name in names[:_MOST_NAMES_SHOWN]]
    return ", ".join(shown) + (f" and {len(names) - len(shown):,} more" if len(names) > len(shown) else "")


def position_in(wanted: str | int) -> int | None:
    """Return the position that `wanted` gives, as an int or as digits from a command line, or None if it is a name."""
    return wanted if isinstance(wanted, int) else int(wanted) if wanted.isdecimal() else None


def named(names: Sequence[Any], wanted: str | int) -> list[int]:
    """Return the positions in `names` of `wanted`, or else of the names that differ from it only in case or spaces."""
    if not isinstance(wanted, str):
        return []
    exact = [at for at, name in enumerate(names) if name == wanted]
    return exact or [at for at, name in enumerate(names) if str(name).strip().casefold() == wanted.strip().casefold()]


def find_column(names: Sequence[Any], wanted: str | int, table: str) -> int:
    """Find a column by its name or its position.

    Args:
        names: The names of a table's columns.
        wanted: A name or a position from 0. Digits are a position unless they are a name.
        table: What a message should call the table.

    Returns:
        The column's position.

    Raises:
        ValueError: There is no such column, or there are several.
    """
    found = named(names, wanted)
    if len(found) > 1:
        raise ValueError(f"{table} has several columns called {wanted!r}: give the position of one, from {found}")
    if not found and (position := position_in(wanted)) is not None and position < len(names):
        return position
    if not found:
        raise ValueError(f"{table} has no column {wanted!r}. Its columns are {listed(names)}")
    return found[0]


def choose_column(names: Sequence[Any], wanted: str | int, table: str) -> Any:
    """Like `find_column`, with the same `names`, `wanted` and `table`, but the result is the column's own name."""
    return names[find_column(names, wanted, table)]


def is_null(cell: object) -> bool:
    """Tell whether `cell` is one of the values by which Python and pandas mark a missing one."""
    pandas_null = getattr(sys.modules.get("pandas"), "NA", None)
    return cell is None or cell is pandas_null or (isinstance(cell, float) and cell != cell)


def is_list(kind: object) -> bool:
    """Tell whether the Arrow type `kind` is a list of any layout."""
    return "list" in str(kind).partition("<")[0]


def is_text(kind: object) -> bool:
    """Tell whether the Arrow type `kind` is a string or a run of bytes, of any layout."""
    return any(name in str(kind).partition("<")[0] for name in ("string", "binary"))


def as_text(cells: Any, encoding: str, errors: str) -> Any:
    """Make valid text of an Arrow array. Nothing has checked the strings that come from a Parquet file.

    Args:
        cells: Strings, which are UTF-8, or bytes.
        encoding: That of bytes.
        errors: What to do with bytes that cannot be decoded, as in `bytes.decode`.

    Returns:
        An Arrow array of strings or of large strings.

    Raises:
        UnicodeDecodeError: A cell cannot be decoded.
    """
    arrow = import_extra("pyarrow", "arrow")
    encoding = "utf-8" if "string" in str(cells.type) else encoding
    if encoding == "utf-8":
        with suppress(arrow.ArrowInvalid):  # Python's decoder can say where the fault is, or mend it
            text = cells if cells.type in (arrow.string(), arrow.large_string()) else cells.cast(arrow.large_string())
            text.validate(full=True)
            return text
    try:
        raw = cells.cast(arrow.large_binary()).to_pylist()
        texts = [cell if cell is None else cell.decode(encoding, errors) for cell in raw]
    except UnicodeDecodeError as error:
        raise explained(error, "in a cell of the table", "Pass unicode_errors='replace' to go on") from None
    return arrow.array(texts, arrow.large_string())
