"""Opening a fastText file as large as the published ones. The file is sparse, so it takes little disk."""

import struct
import tempfile
import time
from pathlib import Path

from bench import measure
from w2v import load_facebook_vectors

WORDS, BUCKETS, SIZE = 1_000_000, 2_000_000, 300
MOST_SECONDS, MOST_MEGABYTES = 3, 500


def write_sparse(path: Path) -> None:
    """Write the header and the words, and leave holes for the matrices."""
    with path.open("wb") as file:
        file.write(struct.pack("<14id", 793712314, 12, SIZE, 5, 5, 5, 5, 1, 2, 2, BUCKETS, 3, 6, 100, 1e-4))
        file.write(struct.pack("<3i2q", WORDS, WORDS, 0, 10**9, -1))
        file.writelines(b"word%d\0" % row + struct.pack("<qb", WORDS - row, 0) for row in range(WORDS))
        for rows in (WORDS + BUCKETS, WORDS):
            file.write(struct.pack("<b2q", 0, rows, SIZE))
            file.seek(4 * rows * SIZE, 1)
        file.truncate()


def open_and_ask(path: Path) -> tuple[float, int]:
    """The seconds until an unseen word has its vector, and the peak memory of the process in megabytes."""
    started = time.perf_counter()
    assert load_facebook_vectors(path)["unseenword"].shape == (SIZE,)
    return time.perf_counter() - started, measure.peak_megabytes()


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        write_sparse(path := Path(folder, "large.bin"))
        seconds, megabytes = measure.in_fresh_process(open_and_ask, path)
        measure.print_header("file", "open and look up an unseen word", "peak memory")
        measure.print_row(f"{path.stat().st_size / 1e9:.1f} GB", f"{seconds:.2f} s", f"{megabytes} MB")
    if seconds > MOST_SECONDS or megabytes > MOST_MEGABYTES:
        raise SystemExit(f"over the limits of {MOST_SECONDS} s and {MOST_MEGABYTES} MB")


if __name__ == "__main__":
    main()
