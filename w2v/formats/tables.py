"""Reading some columns of Parquet, JSON Lines, CSV and TSV files, a batch of rows at a time."""

import os
import shutil
from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from typing import IO, Any, Protocol

from w2v.extras import import_extra
from w2v.formats.cells import choose_column, listed
from w2v.formats.delimited import Delimited
from w2v.formats.files import is_plain, is_replaceable, local_path
from w2v.formats.json_lines import JsonLines
from w2v.formats.listing import Kind, Listed, Opened, report_passed_over, suffix_of
from w2v.formats.temporary import unlinked_file
from w2v.formats.text import CHUNK

_BYTES_A_BATCH, _MOST_ROWS_A_BATCH = 4 * CHUNK, 1 << 16


class Table(Protocol):
    """A table that is being read. `names` are those of its columns."""

    names: list[str]

    def batches(self, wanted: Sequence[str | int], workers: int) -> Iterator[list[Any]]:
        """Yield an Arrow array for each `wanted` column, a batch of rows at a time, on up to `workers` threads."""


class _Parquet:
    def __init__(self, source: str | IO[bytes], name: str) -> None:
        self._name = name
        with self._naming_damage():
            # With a buffer, Arrow reads a page at a time, and not a whole row group, which may be the whole file.
            parquet = import_extra("pyarrow.parquet", "arrow")
            self.file = parquet.ParquetFile(source, buffer_size=CHUNK, pre_buffer=False)
            self.names = self.file.schema_arrow.names

    @contextmanager
    def _naming_damage(self) -> Iterator[None]:
        try:
            yield
        except (import_extra("pyarrow", "arrow").ArrowInvalid, OSError) as error:
            raise ValueError(f"{self._name} cannot be read as Parquet: {error}") from None

    def batches(self, wanted: Sequence[str | int], workers: int) -> Iterator[list[Any]]:
        columns, groups = [choose_column(self.names, each, self._name) for each in wanted], self.file.metadata
        with self._naming_damage():
            for number in range(groups.num_row_groups):
                group = groups.row_group(number)
                rows = min(_BYTES_A_BATCH * group.num_rows // max(group.total_byte_size, 1) + 1, _MOST_ROWS_A_BATCH)
                for batch in self.file.iter_batches(rows, [number], list(dict.fromkeys(columns)), use_threads=False):
                    yield [batch.column(column) for column in columns]


@contextmanager
def open_table(opened: Opened, wanted: Sequence[str | int] = ()) -> Iterator[Table]:
    """Start to read a file as a table. Text of no known kind is taken for CSV or TSV.

    Args:
        opened: The file.
        wanted: The columns that will be read, by which the header of a CSV file is found.

    Yields:
        The table.

    Raises:
        ValueError: The file is not a table, or is damaged.
    """
    if opened.kind is Kind.BINARY:
        raise ValueError(f"{opened.name} is not Parquet, JSON Lines, CSV or TSV in {opened.encoding}: save it as one")
    if opened.kind is Kind.JSON_LINES:
        yield JsonLines(opened.chunks(), opened.name, opened.errors)
    elif opened.kind is not Kind.PARQUET:
        yield Delimited(opened.chunks(), opened.name, wanted, suffix_of(opened.name) == ".tsv")
    else:
        with ExitStack() as stack:
            if is_plain(opened.file) and is_replaceable(opened.file):
                source: Any = local_path(opened.file)
            else:  # Parquet is read from its end, which a stream cannot do
                source, _ = stack.enter_context(unlinked_file())
                shutil.copyfileobj(opened, source)
                source.seek(0)
            table = _Parquet(source, opened.name)
            with table.file:
                yield table


def needs_a_column(opened: Opened) -> ValueError:
    """Return the error for the table `opened`, for which no column was chosen. It lists the columns if it can."""
    try:
        with open_table(opened) as table:
            found = f"Its columns are {listed(table.names)}"
            found += ", or else it has no header and they count from 0" if opened.kind is Kind.DELIMITED else ""
    except (ValueError, ImportError) as error:
        found = f"But {error}"
    return ValueError(
        f"{opened.name} is a table ({opened.kind.value}), so choose its column of text with column= or --column. "
        f"{found}. If it is plain text after all, pass column=False or --as-text. "
        "Events need Sessions or --sessions, and edges need Walks or --walks"
    )


def tables_among(files: Iterable[Opened]) -> Iterator[Opened]:
    """Yield the `files` that the user named, and those that were found and are tables. The rest are counted."""
    skipped = []
    for opened in files:
        # Spark and Dask put summaries beside the data, under names such as _metadata.
        if not opened.found or (opened.kind.is_table and not os.path.basename(opened.name).startswith("_")):
            yield opened
        else:
            skipped.append(opened.name)
    report_passed_over(skipped, "files that are not tables")


def read_columns(opened: Opened, wanted: Sequence[str | int], workers: int) -> Iterator[list[Any]]:
    """Read some columns of a table.

    Args:
        opened: The file. An empty one has no rows.
        wanted: The columns, by name or by position.
        workers: The threads that parse it.

    Yields:
        An Arrow array for each column, a batch of rows at a time.

    Raises:
        ValueError: A column is missing, or the file is damaged.
    """
    low, high = opened.file.rows if isinstance(opened.file, Listed) else (0, 1)
    with open_table(opened, wanted) as table:
        for batch in table.batches(wanted, workers) if table.names else ():
            yield [cells[int(low * len(cells)) : int(high * len(cells))] for cells in batch]
