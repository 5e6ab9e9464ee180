"""Writing vectors for programs that do not have w2v: as NumPy's .npz, and as Parquet."""

from collections import Counter
from collections.abc import Sequence
from typing import Any

import numpy as np

from w2v.arrays import KEY_TYPES, Array, Counts
from w2v.extras import import_extra
from w2v.formats.files import File, rewriting
from w2v.machine import require_memory

_BYTES_A_ROW_GROUP = 1 << 26
_INT64 = np.iinfo(np.int64)


def is_export(head: bytes) -> bool:
    """Tell whether `head`, the first bytes of a file, is the start of a Parquet file or of an .npz file."""
    return head.startswith(b"PAR1") or (head.startswith(b"PK\3\4") and b".npy" in head[:256])


def _of_one_type(keys: Sequence[Any]) -> Counts | list[str]:
    """The keys as 64-bit integers if they all are such, and otherwise as text, because a column has a single type."""
    for key in keys:
        if not isinstance(key, KEY_TYPES):
            raise TypeError(f"only str and int keys can be saved, not {key!r:.60}")
    if keys and all(not isinstance(key, str) and _INT64.min <= key <= _INT64.max for key in keys):
        return np.array(keys, np.int64)
    texts = list(map(str, keys))
    if len(set(texts)) < len(texts):
        text = Counter(texts).most_common(1)[0][0]
        raise ValueError(f"the int {text} and the str '{text}' are both keys, and this format cannot tell them apart")
    return texts


def write_npz(file: File, keys: Sequence[Any], vectors: Array, counts: Counts) -> None:
    """Write `keys`, `vectors` and `counts` to `file`, as arrays of those names that need no unpickling."""
    column = _of_one_type(keys)
    if isinstance(column, list):
        if cut := [key for key in column if key.endswith("\0")]:
            raise ValueError(f"NumPy drops the NUL at the end of the key {cut[0]!r:.60}, so use Parquet")
        longest = max(map(len, column), default=0)
        require_memory(
            4 * longest * len(column), f"padding {len(column):,} keys to the longest, of {longest:,} letters"
        )
        column = np.array(column, str)
    with rewriting(file) as stream:
        np.savez(stream, keys=column, vectors=vectors, counts=counts)


def write_parquet(file: File, keys: Sequence[Any], vectors: Array, counts: Counts) -> None:
    """Write `keys`, `vectors` and `counts` to `file`, as the columns key, vector and count."""
    arrow, parquet = import_extra("pyarrow", "arrow"), import_extra("pyarrow.parquet", "arrow")
    column, size = _of_one_type(keys), vectors.shape[1]
    key_type = arrow.string() if isinstance(column, list) else arrow.int64()
    vector_type = arrow.list_(arrow.from_numpy_dtype(vectors.dtype), size)
    schema = arrow.schema({"key": key_type, "vector": vector_type, "count": arrow.int64()})
    step = _BYTES_A_ROW_GROUP // (size * vectors.itemsize) + 1
    with rewriting(file) as stream, parquet.ParquetWriter(stream, schema, use_dictionary=False) as writer:
        for start in range(0, len(keys), step):
            rows = slice(start, start + step)
            lists = arrow.FixedSizeListArray.from_arrays(np.ravel(vectors[rows]), size)
            writer.write_table(arrow.table([column[rows], lists, counts[rows]], schema=schema))
