"""One worker's speed in each mode, as a share of this core's FMA limit and of its memory limit.

The memory limit is the speed of a loop that only reads and writes a window's rows, once each, with prefetching.
"""

import ctypes
import subprocess
from pathlib import Path

import numpy as np

from bench import corpora, measure
from bench.libraries import MODES
from w2v import Word2Vec
from w2v.arrays import aligned_zeros
from w2v.training.tables import keep_chances

WINDOWS, SIZE = 1 << 20, 100
SETS, SPAN = 32, 256  # of negatives, and the windows that share them


def compiled() -> ctypes.CDLL:
    path, source = corpora.CACHE / "hardware.so", Path(__file__).with_suffix(".c")
    subprocess.run(["cc", "-O3", "-march=native", "-shared", "-fPIC", source, "-o", path], check=True)
    library = ctypes.CDLL(str(path))
    library.multiply_add.restype = ctypes.c_double
    return library


def rows_of_windows(model: Word2Vec) -> np.ndarray:
    """For the corpus's first windows: the input row that enters each, then its output rows, which follow the inputs."""
    rng, counts, rows = np.random.default_rng(0), model.wv.expandos["count"], model.wv.key_to_index
    with corpora.english().open(encoding="utf-8") as text:
        words = np.array([rows[word] for word in text.read(12 * WINDOWS).split() if word in rows])
    words = words[rng.random(len(words)) < keep_chances(counts, model.sample)[words]][:WINDOWS]
    if model.hs:
        paths = model._spec(model._settings()).tables.paths
        starts, points = paths.starts, paths.points + len(counts)
        return np.concatenate([np.append(word, points[starts[word] : starts[word + 1]]) for word in words])
    drawn = rng.choice(len(counts), (WINDOWS // SPAN + 1, SETS, 5), p=counts**0.75 / (counts**0.75).sum())
    noise = drawn[np.arange(WINDOWS) // SPAN, np.arange(WINDOWS) % SETS]
    return np.column_stack([words, words + len(counts), noise + len(counts)]).ravel()


def main() -> None:
    library, turns = compiled(), ctypes.c_long(10**7)
    scratch = aligned_zeros((SIZE,)).ctypes
    peak = library.multiply_add(turns, scratch) / measure.seconds(lambda: library.multiply_add(turns, scratch))
    measure.print_header(
        "mode", "million windows a second", f"of the FMA limit ({2 * peak / 1e9:.0f} GFLOPS)", "of the memory limit"
    )
    contexts = 0.0
    for mode, settings in MODES.items():  # skip-gram comes first, and its predictions are the contexts
        model = Word2Vec(workers=1, compute_loss=True, **settings)
        model.build_vocab(corpus_file=corpora.english())
        windows, _ = model.train(corpus_file=corpora.english(), total_words=model.corpus_total_words, epochs=1)
        speed, rows = windows / model.history[0].seconds, rows_of_windows(model).astype(np.int64)
        contexts = contexts or model.get_latest_training_loss() / model.history[0].loss / windows
        outputs = len(rows) / WINDOWS - 1
        work = SIZE * (3 * contexts * outputs if model.sg else 3 * outputs + 2 * contexts)
        arguments = aligned_zeros((2 * len(model.wv), SIZE)).ctypes, rows.ctypes, ctypes.c_long(len(rows))
        most = WINDOWS / measure.seconds(lambda arguments=arguments: library.touch_rows(*arguments), 1)
        measure.print_row(mode, f"{speed / 1e6:.2f}", f"{speed * work / peak:.0%}", f"{speed / most:.0%}")


if __name__ == "__main__":
    main()
