"""Loading, saving and searching vectors in each library."""

import argparse
import tempfile
from pathlib import Path
from typing import Any

import numpy as np

from bench import measure, scores
from bench.libraries import library

QUESTIONS = str(scores.EVAL / "questions-words.txt")


def clustered(rows: int, size: int) -> tuple[list[str], np.ndarray]:
    """Random vectors in clusters of about 200, whose keys start with the words of the analogy questions."""
    rng = np.random.default_rng(0)
    vectors = rng.standard_normal((rows, size), np.float32)
    centres = rng.standard_normal((rows // 200, size), np.float32)
    for start in range(0, rows, 1 << 16):
        part = vectors[start : start + (1 << 16)]
        part += centres[rng.integers(len(centres), size=len(part))]
    words = list(dict.fromkeys(Path(QUESTIONS).read_text().lower().split()))
    return words + [f"word{row}" for row in range(len(words), rows)], vectors / 4


def filled(name: str, keys: list[str], vectors: np.ndarray) -> Any:
    result = library(name).KeyedVectors(vectors.shape[1])
    result.add_vectors(keys, vectors)
    result.expandos["count"] = np.arange(len(keys), 0, -1)
    return result


def load_growth(path: str, binary: bool) -> int:
    before = measure.peak_megabytes()
    library("w2v").KeyedVectors.load_word2vec_format(path, binary=binary)
    return measure.peak_megabytes() - before


def time_files(theirs: Any, ours: Any, folder: str) -> None:
    for kind, binary in (("text", False), ("binary", True)):
        path = f"{folder}/{kind}"
        measure.compare(
            f"save {kind}",
            *(lambda kv=kv, p=path, b=binary: kv.save_word2vec_format(p, binary=b) for kv in (theirs, ours)),
        )
        growth = measure.in_fresh_process(load_growth, path, binary)
        note = f"w2v's peak: +{growth} MB for {ours.vectors.nbytes // 10**6} MB of vectors"
        loads = (lambda kv=kv, p=path, b=binary: kv.load_word2vec_format(p, binary=b) for kv in (theirs, ours))
        measure.compare(f"load {kind}", *loads, note)
        Path(path).unlink()
    theirs.save(path := f"{folder}/gensim")
    measure.compare("load what gensim saved", lambda: theirs.load(path), lambda: ours.load(path))


def time_queries(theirs: Any, ours: Any) -> None:
    words, both = ours.index_to_key[:: len(ours) // 1000][:1000], (theirs, ours)
    measure.compare("one most_similar", *(lambda kv=kv: kv.most_similar(words[1]) for kv in both))
    measure.compare("100,000 kv[word]", *(lambda kv=kv: [kv[word] for word in words * 100] for kv in both))
    measure.compare(
        "1,000 queries", lambda: [theirs.most_similar(word) for word in words], lambda: ours.most_similar_batch(words)
    )


def time_analogies(theirs: Any, ours: Any) -> None:
    measure.compare(
        "evaluate_word_analogies", *(lambda kv=kv: kv.evaluate_word_analogies(QUESTIONS) for kv in (theirs, ours))
    )


def time_index(ours: Any) -> None:
    indexes: list[Any] = []
    building = measure.seconds(lambda: indexes.append(ours.build_index()), patience=0)
    words = ours.index_to_key[7 :: len(ours) // 1000][:1000]
    truth, found = ours.most_similar_batch(words)[0], ours.most_similar_batch(words, indexer=indexes[0])[0]
    recall = np.mean([len(set(a) & set(b)) / 10 for a, b in zip(truth, found, strict=True)])
    measure.compare(
        "100 queries: exact, then approximate",
        lambda: [ours.most_similar(word) for word in words[:100]],
        lambda: [ours.most_similar(word, indexer=indexes[0]) for word in words[:100]],
        f"recall@10 {recall:.3f}; {indexes[0].probes} probes; built in {building:.0f} s",
    )


def main() -> None:
    jobs = ["files", "queries", "analogies", "index"]
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--shapes", nargs="+", default=["68000x100", "1000000x300"])
    parser.add_argument("--jobs", nargs="+", choices=jobs, default=jobs)
    args = parser.parse_args()
    for shape in args.shapes:
        keys, vectors = clustered(*map(int, shape.split("x")))
        theirs, ours = filled("gensim", keys, vectors), filled("w2v", keys, vectors)
        del vectors
        measure.print_header(shape, "gensim", "w2v", "ratio", "")
        if "files" in args.jobs:
            with tempfile.TemporaryDirectory() as folder:
                time_files(theirs, ours, folder)
        if "queries" in args.jobs:
            time_queries(theirs, ours)
        if "analogies" in args.jobs:
            time_analogies(theirs, ours)
        if "index" in args.jobs:
            time_index(ours)


if __name__ == "__main__":
    main()
