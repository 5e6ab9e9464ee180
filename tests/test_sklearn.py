import pickle

import numpy as np
import pandas as pd
import pyarrow as pa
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


TEXTS = ["The red fox", "a red hén", "the hén"] * 5
TOKENS = [text.lower().split() for text in TEXTS]
FORMS = {
    "bytes": [text.encode() for text in TEXTS],
    "array of bytes": np.array([text.encode() for text in TEXTS]),
    "array of str": np.array(TEXTS),
    "Arrow strings": pa.array(TEXTS),
    "Arrow bytes": pa.array(TEXTS, pa.binary()),
    "Arrow dictionary": pa.array(TEXTS).dictionary_encode(),
    "Arrow lists": pa.chunked_array([TOKENS[:4], TOKENS[4:]]),
    "Arrow scalars": list(pa.array(TEXTS)),
    "Arrow arrays": [pa.array(tokens) for tokens in TOKENS],
    "pandas on Arrow": pd.Series(TOKENS, dtype=pd.ArrowDtype(pa.list_(pa.string()))),
}


@pytest.mark.parametrize("form", FORMS)
def test_n4_every_form_of_documents_gives_what_lists_give(form):
    vectorizer = Word2VecVectorizer(4, min_count=1, workers=1)
    expected = vectorizer.fit_transform(TOKENS)
    np.testing.assert_array_equal(vectorizer.transform(FORMS[form]), expected)
    np.testing.assert_array_equal(vectorizer.fit_transform(FORMS[form]), expected)


@pytest.mark.parametrize(
    ("documents", "message"),
    [
        (np.array(TEXTS)[:, None], r"shape \(15, 1\)"),
        (np.array([[text, "news"] for text in TEXTS], object), r"shape \(15, 2\)"),
        (pa.table({"text": TEXTS}), "not a Table"),
        (b"red fox", "not a bytes"),
        ([b"red \xff"], "can't decode"),
        (["red fox", np.nan], "not nan"),
        (pa.array(["red fox", None]), "not None"),
        ([{"text": "red fox"}], "a document must be"),
    ],
)
def test_n4_what_is_not_documents_is_refused(documents, message):
    vectorizer = Word2VecVectorizer(4, min_count=1).fit(TOKENS)
    for method in (vectorizer.transform, vectorizer.fit):
        with pytest.raises(ValueError, match=message):
            method(documents)


def test_n4_tokens_of_the_wrong_type_are_not_unknown_words():
    walks = np.arange(40).reshape(10, 4) % 7
    vectorizer = Word2VecVectorizer(4, min_count=1)
    assert vectorizer.fit(walks).transform(walks).all() and not vectorizer.transform([[99]]).any()
    with pytest.raises(ValueError, match="fitted on the str '3'"):
        vectorizer.fit(walks.astype(str)).transform([[3]])
    with pytest.raises(TypeError, match="not b'3'"):
        vectorizer.transform([[b"3"]])
