import pickle

import numpy as np
import pandas as pd
import pytest
from sklearn.base import clone
from sklearn.exceptions import NotFittedError
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline

from tests.helpers import topics
from w2v.sklearn import Word2VecVectorizer

DOCUMENTS = [" ".join(sentence).upper() for sentence in topics(600)]
LABELS = [int(document.split()[0][1:]) // 10 for document in DOCUMENTS]


@pytest.mark.parametrize("weighting", [None, "frequency"])
def test_documents_become_mean_vectors(weighting):
    vectorizer = Word2VecVectorizer(4, min_count=1, weighting=weighting).fit([["a"] * 999 + ["b"]])
    a, b = vectorizer.model_.wv[["a", "b"]]
    weights = [0.001, 0.001, 0.5] if weighting else None
    expected = [np.average([a, a, b], axis=0, weights=weights), b, np.zeros(4), np.zeros(4)]
    np.testing.assert_allclose(vectorizer.transform(["A a, b!", ["b", "c"], "unknown", ""]), expected, atol=1e-6)


def test_in_a_grid_search_on_two_processes():
    pipeline = make_pipeline(Word2VecVectorizer(sample=0), LogisticRegression())
    grid = {"word2vecvectorizer__vector_size": [4, 16], "word2vecvectorizer__weighting": [None, "frequency"]}
    search = GridSearchCV(pipeline, grid, cv=2, n_jobs=2, error_score="raise").fit(DOCUMENTS, LABELS)
    assert search.best_score_ > 0.99


def test_conventions():
    vectorizer = Word2VecVectorizer(vector_size=2, workers=1)
    with pytest.raises(NotFittedError):
        vectorizer.transform(DOCUMENTS)
    table = vectorizer.set_output(transform="pandas").fit_transform(pd.Series(DOCUMENTS))
    assert list(table) == list(vectorizer.get_feature_names_out()) == ["word2vecvectorizer0", "word2vecvectorizer1"]
    for twin in (clone(vectorizer).fit(DOCUMENTS), pickle.loads(pickle.dumps(vectorizer))):
        np.testing.assert_array_equal(twin.transform(DOCUMENTS), table)
    with pytest.raises(ValueError, match="iterable of documents"):
        vectorizer.fit("one text")
