"""Training on the English corpus as a plain file and as each kind of table, and the memory at ten times its size."""

import argparse
import json
import tempfile
import time
from collections.abc import Callable, Iterator
from itertools import islice
from pathlib import Path

import w2v
from bench import corpora, measure

Rows = Iterator[tuple[int, str]]


def write_text(path: Path, rows: Rows) -> None:
    with path.open("w", encoding="utf-8") as stream:
        stream.writelines(f"{text}\n" for _, text in rows)


def write_csv(path: Path, rows: Rows) -> None:
    with path.open("w", encoding="utf-8") as stream:
        stream.write("id,body\n")
        stream.writelines(f'{number},"{text}"\n' for number, text in rows)


def write_json(path: Path, rows: Rows) -> None:
    with path.open("w", encoding="utf-8") as stream:
        stream.writelines(json.dumps({"id": number, "body": text}) + "\n" for number, text in rows)


def write_parquet(path: Path, rows: Rows, as_lists: bool = False) -> None:
    """Rows come in groups of a million, which is what Arrow writes by default."""
    import pyarrow as pa
    import pyarrow.compute as pc
    import pyarrow.parquet as pq

    writer = None
    while group := list(islice(rows, 1 << 20)):
        numbers, texts = zip(*group, strict=True)
        body = pa.array(texts, pa.large_string())
        table = pa.table({"id": numbers, "body": pc.utf8_split_whitespace(body) if as_lists else body})
        writer = writer or pq.ParquetWriter(path, table.schema)
        writer.write_table(table)
    writer.close()


FORMS: dict[str, Callable[[Path, Rows], None]] = {
    "text.txt": write_text,
    "text.csv": write_csv,
    "text.jsonl": write_json,
    "text.parquet": write_parquet,
    "lists.parquet": lambda path, rows: write_parquet(path, rows, as_lists=True),
}


def write(path: Path, copies: int) -> None:
    lines = corpora.english().read_text("utf-8").splitlines()
    FORMS[path.name](path, enumerate(lines * copies))


def train(path: Path, epochs: int, copies: int = 1) -> tuple[float, int]:
    """The seconds, with the import of Arrow, and the peak megabytes. The vocabulary is that of one copy."""
    started = time.perf_counter()
    w2v.Word2Vec(
        corpus_file=path, column=None if path.suffix == ".txt" else "body", epochs=epochs, min_count=5 * copies
    )
    return time.perf_counter() - started, measure.peak_megabytes()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--epochs", type=int, default=5)
    parser.add_argument("--repeats", type=int, default=3, help="the best of this many runs counts")
    parser.add_argument("--copies", type=int, default=10, help="the size of the large corpus; 0 leaves it out")
    args = parser.parse_args()
    measure.print_header("file", "time", "to plain text", "peak memory", f"at {args.copies} times the size")
    plain = 0.0
    for name in FORMS:
        with tempfile.TemporaryDirectory() as folder:
            measure.in_fresh_process(write, path := Path(folder, name), 1)
            seconds, peak = min(measure.in_fresh_process(train, path, args.epochs) for _ in range(args.repeats))
            plain, large = plain or seconds, ""
            if args.copies:
                measure.in_fresh_process(write, path, args.copies)
                large = f"{measure.in_fresh_process(train, path, 1, args.copies)[1]} MB"
            measure.print_row(name, f"{seconds:.3g} s", f"{seconds / plain:.2f}×", f"{peak} MB", large)


if __name__ == "__main__":
    main()
