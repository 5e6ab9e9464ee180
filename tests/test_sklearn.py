import pickle

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from sklearn.base import clone
from sklearn.exceptions import NotFittedError
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline

from tests.helpers import keyed, random_keyed, topics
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


@pytest.mark.parametrize("as_path", [False, True])
def test_pretrained_vectors_with_scikit_learns_tfidf(tmp_path, as_path):
    vectors, documents = random_keyed(51, 4), DOCUMENTS[:100]
    vectors.save_word2vec_format(path := tmp_path / "vectors.txt")
    vectorizer = clone(Word2VecVectorizer(weighting="tfidf", vectors=path if as_path else vectors)).fit(documents)
    theirs = TfidfVectorizer(norm="l1", vocabulary=vectors.key_to_index).fit(documents)
    asked = [*DOCUMENTS[100:110], "w50 w1 w1 unknown", ""]  # only the vectors know w50
    features = pickle.loads(pickle.dumps(vectorizer)).transform(asked)
    np.testing.assert_allclose(features, theirs.transform(asked) @ vectors.vectors, atol=1e-5)
    assert len(vectorizer.get_feature_names_out()) == 4 and features.dtype == np.float32
    assert vectorizer.set_params(vectors=None, vector_size=3).fit_transform(documents).shape == (100, 3)


def test_subwords_give_vectors_to_unseen_words():
    documents = ["the kitten purrs softly", "a lorry honks loudly"] * 200
    vectorizer = Word2VecVectorizer(16, subwords=True, sample=0, workers=1).fit(documents)
    kittens, kitten, lorry = vectorizer.transform(["kittens purring", "kitten purrs", "lorry honks"])
    assert kittens @ kitten > kittens @ lorry
    reused = Word2VecVectorizer(vectors=vectorizer.vectors_).fit(["other words"])
    np.testing.assert_array_equal(reused.transform(["kittens purring"]), [kittens])


def test_pretrained_vectors_that_cannot_serve():
    for parameters, error, cause in (
        ({"vectors": keyed(Fox=[1])}, ValueError, "no word of the documents"),
        ({"vectors": keyed(fox=[1]), "subwords": True}, ValueError, "n-grams"),
        ({"vectors": {"fox": [1]}}, TypeError, "KeyedVectors"),
        ({"weighting": "idf"}, ValueError, "tfidf"),
    ):
        with pytest.raises(error, match=cause):
            Word2VecVectorizer(**parameters).fit(["Fox"])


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
