import numpy as np
import pytest

from tests.helpers import (
    topic_purity,
    topics,
)
from w2v import Cooccurrence, cooccurrence


@pytest.mark.parametrize("window", [1, 3, 10**6])
def test_the_matrix_holds_plain_window_counts(monkeypatch, window):
    monkeypatch.setattr(cooccurrence, "_PAIRS_AT_ONCE", 50)
    corpus = [*topics(30, words=20, length=9), [], ["w1", "rare", "w12"]]
    counted = Cooccurrence(corpus, window=window, min_count=2)
    expected = np.zeros((20, 20), int)
    for sentence in corpus:
        rows = [counted.key_to_index[word] for word in sentence if word != "rare"]
        for i, j in np.ndindex(len(rows), len(rows)):
            expected[rows[i], rows[j]] += 0 < abs(i - j) <= window
    np.testing.assert_array_equal(counted.matrix.toarray(), expected)


@pytest.mark.parametrize("weighting", ["ppmi", "raw"])
def test_factorize_is_the_truncated_svd(weighting):
    counted = Cooccurrence(topics())
    matrix = counted.matrix.toarray().astype(float)
    if weighting == "ppmi":
        matrix = np.log(np.maximum(matrix * matrix.sum() / np.outer(matrix.sum(0), matrix.sum(0)), 1))
    left, singular, _ = np.linalg.svd(matrix)
    vectors = counted.factorize(5, weighting)
    np.testing.assert_allclose(
        vectors.vectors @ vectors.vectors.T, left[:, :5] * singular[:5] @ left[:, :5].T, atol=1e-3 * singular[0]
    )
    assert topic_purity(vectors) == 1
    with pytest.raises(ValueError, match="50 words"):
        counted.factorize(100)
