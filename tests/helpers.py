"""Shorthand that the tests share."""

import subprocess
import sys
from contextlib import suppress
from pathlib import Path

import numpy as np
import pytest

from w2v import KeyedVectors, Word2Vec

ROOT = Path(__file__).resolve().parent.parent
SHARED = ROOT.parent / "shared" / "data"
needs_shared = pytest.mark.skipif(not SHARED.is_dir(), reason="../shared/data is absent")

S = [["a", "b", "c", "d"]] * 50
MODES = {
    "sg-ns": {"sg": 1},
    "cbow-ns": {"sg": 0},
    "sg-hs": {"sg": 1, "hs": 1, "negative": 0},
    "cbow-hs": {"sg": 0, "hs": 1, "negative": 0},
}
every_mode = pytest.mark.parametrize("mode", MODES.values(), ids=MODES)


def small(sentences=None, **parameters):
    return Word2Vec(sentences, **{"vector_size": 8, "min_count": 1, "sample": 0, "workers": 1} | parameters)


def built(sentences=S, **parameters):
    model = small(**parameters)
    model.build_vocab(sentences)
    return model


def train_once(model, sentences=S, **parameters):
    return model.train(sentences, total_examples=len(sentences), epochs=1, **parameters)


def moved(model, sentences=S):
    """The words whose vectors one more epoch changes."""
    before = model.wv.vectors.copy()
    train_once(model, sentences)
    return {model.wv.index_to_key[row] for row in np.flatnonzero((model.wv.vectors != before).any(axis=1))}


def assert_same_model(first, second):
    assert first.wv.index_to_key == second.wv.index_to_key
    np.testing.assert_array_equal(first.wv.vectors, second.wv.vectors)
    for name in ("syn1neg", "syn1"):
        np.testing.assert_array_equal(getattr(first, name, 0), getattr(second, name, 0))


def keyed(vectors=(), **more):
    vectors = dict(vectors, **more)
    result = KeyedVectors(len(next(iter(vectors.values()))))
    result.add_vectors(list(vectors), list(vectors.values()))
    return result


def random_keyed(rows, size, seed=0):
    result = KeyedVectors(size)
    result.add_vectors([f"w{row}" for row in range(rows)], np.random.default_rng(seed).standard_normal((rows, size)))
    return result


def topics(sentences=2000, words=50, length=20, seed=0):
    """Each sentence draws from one topic of ten words: w0 to w9, w10 to w19 and so on."""
    rng = np.random.default_rng(seed)
    ids = 10 * rng.integers(words // 10, size=(sentences, 1)) + rng.integers(10, size=(sentences, length))
    return [[f"w{word}" for word in row] for row in ids.tolist()]


def topic_purity(vectors):
    """The share of each word's nine neighbours that are of its topic."""
    topic = np.array([int(key[1:]) // 10 for key in vectors.index_to_key])
    return (topic[vectors.most_similar_batch(vectors.index_to_key, topn=9)[0]] == topic[:, None]).mean()


def write_corpus(path, sentences, encoding="utf-8"):
    path.write_text("".join(" ".join(sentence) + "\n" for sentence in sentences), encoding)
    return path


def symlink(path, target):
    """Make a symbolic link, or skip the test. Windows needs a privilege for it, and Wine 8 only pretends."""
    with suppress(OSError):
        path.symlink_to(target)
    if not path.is_symlink():
        pytest.skip("cannot make symbolic links")


def python(code, *args, **options):
    """Run code in a new interpreter, and return what it prints."""
    command = [sys.executable, "-c", code, *map(str, args)]
    done = subprocess.run(command, cwd=ROOT, capture_output=True, text=True, timeout=240, **options)
    assert done.returncode == 0, done.stderr
    return done.stdout.strip()
