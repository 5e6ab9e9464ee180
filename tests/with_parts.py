"""Tables of words made of parts, filled with random rows in place of training."""

import io

import numpy as np

from w2v import AttributeKeyedVectors, FastTextKeyedVectors
from w2v.formats import fasttext_file

WORDS = ["night", "nights", "knight", "day", "daily", "a", "naïve", "北京", "🙂ok"]
ITEMS = {"sku1": ["brand:x", "soap"], "sku2": ["soap", 7], "not sold": ["brand:y"]}


def add_words(table, words):
    """Grow the vocabulary as a model does."""
    table.key_to_index.update({word: row for row, word in enumerate(words, len(table))})
    table.index_to_key.extend(words)
    table.resize_vectors()


def _randomised(table):
    rng = np.random.default_rng(0)
    for matrix in (table.vectors_vocab, table.part_vectors):
        matrix[:] = rng.normal(size=matrix.shape)
    table.expandos["count"] = np.arange(len(table), 0, -1)
    table.adjust_vectors()
    return table


def with_ngrams(words=WORDS, size=6, min_n=3, max_n=6, bucket=5000):
    table = FastTextKeyedVectors(size, min_n, max_n, bucket)
    add_words(table, words)
    return _randomised(table)


def with_attributes(own_weight=0.25):
    table = AttributeKeyedVectors(3, own_weight)
    add_words(table, ["sku1", "sku2", 3])
    table.set_attributes(ITEMS)
    return _randomised(table)


def fasttext_contents(table):
    return table._to_fasttext(fasttext_file.Settings(0), 100, np.ones((len(table), table.vector_size)))


def fasttext_bytes(table):
    fasttext_file.write(stream := io.BytesIO(), fasttext_contents(table))
    return stream.getvalue()
