"""`Sessions`: a table of events as a corpus."""

import logging
from collections.abc import Iterator
from datetime import timedelta
from functools import partial
from itertools import pairwise
from typing import Any

import numpy as np

from w2v import _core
from w2v.arrays import Array, Key, Tokens
from w2v.corpus.numbered import Job, Numbered
from w2v.corpus.readers import decoded_sentences
from w2v.corpus.records import batches_of, complete_rows, files_named, number_ids
from w2v.corpus.source import PIECE_TOKENS, Encodable, Reading
from w2v.extras import import_extra
from w2v.formats.cells import is_text
from w2v.formats.files import is_path
from w2v.machine import usable_cores
from w2v.settings import Column, checked_column, real_number

logger = logging.getLogger(__name__)
_MOMENT, _SECOND = np.dtype("datetime64[us]"), np.timedelta64(1, "s")


def _parsed(texts: Any, name: Column, time_format: str | None) -> Any:
    """Times that are written as text, as Arrow's numbers or timestamps. Nothing that could mean two dates is taken."""
    arrow, compute = import_extra("pyarrow", "arrow"), import_extra("pyarrow.compute", "arrow")
    if time_format is not None:
        moments = compute.strptime(texts, time_format, "us", error_is_null=True)
        if moments.null_count:
            bad = texts.filter(moments.is_null())[0].as_py()
            raise ValueError(f"the time {bad!r:.60} in the column {name!r} does not have the format {time_format!r}")
        return moments
    first = texts[0].as_py()
    if first[4:5] == "/" or first.endswith(" UTC"):  # two common forms that are nearly ISO 8601
        texts = compute.replace_substring(compute.replace_substring(texts, "/", "-"), " UTC", "Z")
    fault = ""
    moments = [arrow.timestamp(unit, zone) for unit in ("us", "ns") for zone in (None, "UTC")]
    for kind in (arrow.int64(), arrow.float64(), *moments):
        try:
            texts[:1].cast(kind)
        except arrow.ArrowInvalid:
            continue
        try:
            return texts.cast(kind)
        except arrow.ArrowInvalid as error:
            fault = f" ({error!s:.120})"
    raise ValueError(
        f"the times in the column {name!r}, such as {first!r:.60}, are not all numbers or all written like "
        f"2024-01-31 17:05:00{fault}. Give their format, as in time_format='%d/%m/%Y %H:%M'"
    )


def _times(cells: Any, name: Column, time_format: str | None) -> Array:
    """A column of times as NumPy's numbers, or as its moments in UTC."""
    times = (_parsed(cells, name, time_format) if is_text(cells.type) else cells).to_numpy(zero_copy_only=False)
    if times.dtype.kind not in "iufM":
        raise TypeError(f"the column {name!r} must hold numbers or dates, not {cells.type}")
    return times.astype({"M": _MOMENT, "f": np.float64}.get(times.dtype.kind, np.int64))


def _longest_pause(gap: float | timedelta | np.timedelta64, times: Array) -> Any:
    """`gap` in the type that the differences between `times` have."""
    if isinstance(gap, timedelta | np.timedelta64):
        if times.dtype != _MOMENT:
            raise TypeError("the times are plain numbers, so gap must be a number in their unit, and not a timedelta")
        return np.timedelta64(gap)
    return np.timedelta64(int(min(gap * 1e6, 2**62)), "us") if times.dtype == _MOMENT else gap


class Sessions(Encodable):
    """A table of events as a corpus: each user's items, in the order of time, are a sentence.

    The table is read at once, and 4 bytes are kept for each event. Its rows may be in any order, and those of one
    user and time stay in theirs. A row that lacks one of its three values is passed over. This needs the `arrow` extra.

    Iterating gives each session as a list of items. Ids keep their type, which in a CSV or TSV file is str.

    Args:
        events: Parquet, JSON Lines, CSV or TSV files in any form that `corpus_file=` takes; a data frame; a dict of
            columns; or rows, which are dicts or (user, item, time) tuples.
        user: The column that says whose event it is, by name or by position from 0.
        item: The column of what was bought, played or seen.
        time: The column of numbers, dates or ISO 8601 texts that orders the events. None keeps the order of the rows.
        gap: A pause longer than this starts a new session. For dates it is a timedelta or a number of seconds, and for
            times that are plain numbers it is in their unit. With None, each user has one session.
        time_format: How times that are text are written, as in '%d/%m/%Y %H:%M', if that is not ISO 8601.
        encoding, unicode_errors: How to decode files, as for `Word2Vec`.

    Raises:
        ValueError: A column is missing, a time cannot be read, there is no complete row, or `gap` has no times.
        TypeError: An id is neither text nor a whole number, or `gap` is a timedelta and the times are numbers.

    Example:
        >>> events = [("ann", "tea", 30), ("bob", "soap", 5), ("ann", "pot", 10), ("ann", "cup", 900)]
        >>> sessions = Sessions(events, gap=60)
        >>> list(sessions), sessions.users
        ([['pot', 'tea'], ['cup'], ['soap']], ['ann', 'ann', 'bob'])
    """

    def __init__(
        self,
        events: Any,
        user: Column = "user",
        item: Column = "item",
        time: Column | None = "time",
        gap: float | timedelta | np.timedelta64 | None = None,
        *,
        time_format: str | None = None,
        encoding: str = "utf-8",
        unicode_errors: str = "strict",
    ) -> None:
        columns = {"user": user, "item": item} | ({} if time is None else {"time": time})
        wanted: list[Any] = [checked_column(name, value) for name, value in columns.items()]
        if gap is not None:
            real_number("gap", np.timedelta64(gap) / _SECOND if isinstance(gap, timedelta | np.timedelta64) else gap)
            if time is None:
                raise ValueError("gap is a pause in time, so it needs the column time=")
        reading = Reading(usable_cores(), encoding=encoding, unicode_errors=unicode_errors)
        files = files_named(events)
        self._files = [file for file in files or () if is_path(file)]
        self._users, self._items = _core.WordTable(), _core.WordTable()
        users, items, times = self._read(events if files is None else files, wanted, time_format, reading)

        order = np.argsort(users, kind="stable") if times is None else np.lexsort((times, users))
        users = users[order]
        ends = np.append(users[1:] != users[:-1], True)
        if gap is not None and times is not None:
            ends[:-1] |= np.diff(times[order]) > _longest_pause(gap, times)
        self._tokens: Tokens = items[order] << np.uint32(1) | ends
        self._starts, self._user_of = np.append(0, np.flatnonzero(ends) + 1), users[ends]

    def _read(
        self, events: Any, wanted: list[Column], time_format: str | None, reading: Reading
    ) -> tuple[Tokens, Tokens, Array | None]:
        """The number of each event's user, that of its item, and its time if there is such a column."""
        users, items, times, rows = [], [], [], 0
        for batch in batches_of(events, wanted, reading):
            rows, batch = rows + len(batch[0]), complete_rows(batch, reading)
            if len(batch[0]):
                users.append(number_ids(self._users, batch[0], wanted[0], reading))
                items.append(number_ids(self._items, batch[1], wanted[1], reading))
                times += [_times(cells, wanted[2], time_format) for cells in batch[2:]]
        if not users:
            raise ValueError(f"there are no events: no row has a value for each of {', '.join(map(repr, wanted))}")
        if len({each.dtype == _MOMENT for each in times}) > 1:
            raise ValueError(f"the column {wanted[2]!r} holds numbers in some rows and dates in others")
        if skipped := rows - sum(map(len, users)):
            logger.warning("passed over rows that lack a value: %d of %d", skipped, rows)
        return np.concatenate(users), np.concatenate(items), np.concatenate(times) if times else None

    @property
    def users(self) -> list[Key]:
        """The user of each session. Users come in order of first sight, and each one's sessions in order of time."""
        return self._users.keys(self._user_of)

    def __len__(self) -> int:
        """The number of sessions."""
        return len(self._user_of)

    def __getitem__(self, at: int) -> list[Key]:
        """Return the items of the session `at`, which may count from the end. Raise an IndexError if there is none."""
        at = range(len(self))[at]
        return self._items.keys(self._tokens[self._starts[at] : self._starts[at + 1]] >> np.uint32(1))

    def __iter__(self) -> Iterator[list[Key]]:
        """Yield each session as a list of items."""
        return decoded_sentences(self._source(Reading()).pieces())

    def __repr__(self) -> str:
        sizes = f"{len(self._tokens):,} events, {len(self._users):,} users, {len(self._items):,} items"
        return f"{type(self).__name__}<{len(self):,} sessions, {sizes}>"

    def _jobs(self, epoch: int) -> Iterator[Job]:
        marks = np.append(np.arange(0, len(self._tokens), PIECE_TOKENS), len(self._tokens))
        cuts = np.unique(self._starts[np.searchsorted(self._starts, marks)])
        return (partial(np.copy, self._tokens[start:end]) for start, end in pairwise(cuts))

    def _source(self, reading: Reading) -> Numbered:
        return Numbered(self._items, self._jobs, reading.workers, self._files, len(self._tokens))
