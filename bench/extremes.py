"""Sizes too large for the tests. They need 20 GB of memory and 20 GB in TMPDIR."""

import argparse
import tempfile
import time

import numpy as np

from bench import corpora, measure
from w2v import KeyedVectors, Word2Vec


def many_tokens() -> None:
    """One word alone passes 2 ** 32. The last sentences' words are new, so they train only if the end is reached."""
    rows = 2**32 // 998 + 1000
    with tempfile.TemporaryFile() as file:
        corpus = np.memmap(file, np.int8, "w+", shape=(rows, 1000))
        corpus[:, :2], corpus[-500:, :2] = (1, 2), (3, 4)
        settings = {"vector_size": 8, "epochs": 1, "sample": 1e-6, "window": 1, "min_alpha": 0.02, "sg": 1}
        model, untrained = Word2Vec(corpus, **settings), Word2Vec(**settings)
    counts = {key: int(model.wv.get_vecattr(key, "count")) for key in model.wv.index_to_key}
    untrained.build_vocab_from_freq(counts)
    assert counts == {0: 998 * rows, 1: rows - 500, 2: rows - 500, 3: 500, 4: 500} and counts[0] > 2**32
    assert model.corpus_total_words == model.history[0].words == 1000 * rows
    assert all(np.abs(model.wv[key] - untrained.wv.vectors[model.wv.get_index(key)]).max() > 0.1 for key in (3, 4))
    print(f"{1000 * rows:,} tokens, {counts[0]:,} of one word: counted and trained")


def many_weights() -> None:
    """The last rows, past 2 ** 31 floats, are trained, searched, saved and mapped."""
    words, size = 2**31 // 1000 + 20_000, 1000
    model = Word2Vec(vector_size=size, min_count=1, sample=0, sg=1, sorted_vocab=0, ns_exponent=2)
    model.build_vocab_from_freq({word: 1 if word < words - 100 else 10**6 for word in range(words)})
    sums = model.wv.vectors.sum(axis=1)
    topics = np.random.default_rng(0).integers(10, size=(2, 3000, 10))
    sentences = words - 100 + topics[0] + 10 * topics[1, :, :1]
    for model.deterministic in (False, True):
        model.train(sentences, total_examples=len(sentences), epochs=1)
    assert np.flatnonzero(model.wv.vectors.sum(axis=1) != sums).tolist() == list(range(words - 100, words))
    with tempfile.TemporaryDirectory() as folder:
        model.wv.save(f"{folder}/large.w2v")
        del model
        loaded = KeyedVectors.load(f"{folder}/large.w2v", mmap="r")
        rows, _ = loaded.most_similar_batch([words - 1] * 32, topn=9)
        assert (
            {key for key, _ in loaded.most_similar(words - 1, topn=9)}
            == set(rows[0])
            == set(range(words - 10, words - 1))
        )
    print(f"{words * size:,} floats in each matrix: trained, saved, mapped and searched")


def _train(parameters: dict) -> tuple[float, int]:
    before, started = measure.peak_megabytes(), time.perf_counter()
    Word2Vec(**{"corpus_file": corpora.english_start(corpora.SLICE_LINES), "epochs": 1, "sg": 1} | parameters)
    return time.perf_counter() - started, measure.peak_megabytes() - before


def _zipf(words: int) -> dict:
    return {"corpus_file": corpora.zipf(words), "min_count": 1}


def tenfold() -> None:
    measure.print_header("ten times the", "time", "memory")
    changes = {name: ({}, {name: value}) for name, value in (("vector_size", 1000), ("window", 50), ("negative", 50))}
    for name, settings in (changes | {"words and tokens": (_zipf(300_000), _zipf(3_000_000))}).items():
        usual, larger = (measure.in_fresh_process(_train, parameters) for parameters in settings)
        measure.print_row(name, *(f"{more / less:.1f}×" for less, more in zip(usual, larger, strict=True)))


def main() -> None:
    jobs = {"tokens": many_tokens, "weights": many_weights, "tenfold": tenfold}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--jobs", nargs="+", choices=jobs, default=list(jobs))
    for job in parser.parse_args().jobs:
        jobs[job]()


if __name__ == "__main__":
    main()
