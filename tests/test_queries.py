"""KeyedVectors' queries, beside gensim's. V numbers are known faults of gensim."""

import difflib
import pickle
from types import SimpleNamespace

import gensim.models
import numpy as np
import pytest
from gensim.test.utils import datapath

from tests.helpers import (
    keyed,
    random_keyed,
    small,
)
from w2v import KeyedVectors
from w2v.vectors import search


@pytest.fixture(scope="module")
def both():
    ours = random_keyed(700, 12)
    theirs = gensim.models.KeyedVectors(12)
    theirs.add_vectors(ours.index_to_key, ours.vectors)
    return ours, theirs


def assert_close(ours, theirs):
    if isinstance(theirs, list | tuple):
        assert len(ours) == len(theirs)
        for a, b in zip(ours, theirs, strict=True):
            assert_close(a, b)
    elif isinstance(theirs, str):
        assert ours == theirs
    else:
        np.testing.assert_allclose(ours, theirs, atol=1e-5, rtol=1e-5)


VECTOR = np.linspace(-1, 2, 12, dtype=np.float32)
WORDS = ["w1", "w20", "w300", "w4"]
QUERIES = [
    lambda kv: kv["w3"],
    lambda kv: kv[3],
    lambda kv: kv[WORDS],
    lambda kv: kv.get_vector("w3", norm=True),
    lambda kv: kv.get_normed_vectors(),
    lambda kv: (kv.get_index("w3"), kv.get_index("no", -1), "w3" in kv, 3 in kv, 700 in kv, len(kv)),
    lambda kv: kv.most_similar("w3"),
    lambda kv: kv.most_similar(WORDS[:2], WORDS[2:], topn=30),
    lambda kv: kv.most_similar([("w1", 0.3), VECTOR], [("w2", -2)]),
    lambda kv: kv.most_similar(negative="w3", topn=699),
    lambda kv: kv.most_similar(VECTOR, topn=None),
    lambda kv: kv.most_similar("w3", topn=0),
    lambda kv: kv.most_similar("w3", restrict_vocab=7),
    lambda kv: kv.most_similar("w3", clip_start=100, clip_end=200),
    lambda kv: kv.most_similar_cosmul(WORDS[:2], "w9"),
    lambda kv: kv.most_similar_cosmul("w1", topn=None),
    lambda kv: (kv.similar_by_word("w3", 4), kv.similar_by_key("w3", 4, 50), kv.similar_by_vector(VECTOR)),
    lambda kv: (kv.similarity("w1", "w2"), kv.distance("w1", "w2"), kv.n_similarity(WORDS, ["w7", "no"])),
    lambda kv: (kv.distances("w1"), kv.distances(VECTOR, WORDS), kv.cosine_similarities(VECTOR, kv.vectors)),
    lambda kv: (kv.rank("w1", "w2"), kv.closer_than("w1", "w2"), kv.most_similar_to_given("w9", WORDS)),
    lambda kv: (kv.doesnt_match([*WORDS, "no"]), kv.rank_by_centrality(WORDS), kv.rank_by_centrality(WORDS, False)),
    lambda kv: kv.relative_cosine_similarity("w1", "w2"),
    lambda kv: kv.get_mean_vector([*WORDS, "no", VECTOR], [1, -2, 3, 4, 5, 6]),
    lambda kv: kv.get_mean_vector(WORDS, pre_normalize=False, post_normalize=True),
    lambda kv: kv.get_mean_vector(["no"]),
    lambda kv: (
        kv.wmdistance(WORDS, ["w1", "w1", "w8", "no"]),
        kv.wmdistance(WORDS, ["w8"], False),
        kv.wmdistance(WORDS, ["no"]),
    ),
    lambda kv: ((subset := kv.vectors_for_all(["w5", "no", "w2", "w5"])).index_to_key, subset.vectors),
]


@pytest.mark.parametrize("query", QUERIES, ids=lambda query: str(QUERIES.index(query)))
def test_queries_give_gensims_answers(both, query):
    assert_close(*map(query, both))


@pytest.fixture(scope="module")
def english():
    """Vectors with some structure, and with words in two cases."""
    ours = small(corpus_file=datapath("head500.noblanks.cor"), vector_size=24, sample=1e-3, min_count=3).wv
    ours.add_vectors([key.title() for key in ours.index_to_key[:400]], ours.vectors[:400] + 0.01)
    theirs = gensim.models.KeyedVectors(24)
    theirs.add_vectors(ours.index_to_key, ours.vectors)
    return ours, theirs


@pytest.mark.parametrize(
    "options", [{}, {"restrict_vocab": 3000}, {"case_insensitive": False}, {"dummy4unknown": True}], ids=str
)
def test_evaluators_give_gensims_answers(english, options):
    ours, theirs = (kv.evaluate_word_analogies(datapath("questions-words.txt"), **options) for kv in english)
    assert ours == theirs and ours[1][-1]["incorrect"]
    ours, theirs = (kv.evaluate_word_pairs(datapath("wordsim353.tsv"), **options) for kv in english)
    assert_close(ours, theirs)
    assert ours[0].pvalue == pytest.approx(theirs[0].pvalue, rel=1e-3)


@pytest.mark.parametrize(
    "content",
    [
        "\ufeffw1\tw2\t1.5\r\n\r\nW1\tw3\t2\r\nw2\tw3\t9",
        'Ratings\nword 1,word 2,score\nw1,w2,1.5\n,,\n"w1",w3,2\nw2, w3, 9\n',
        "# comment\nw1;w2;1,5\nw1;w3;2\nw2;w3;9\n",
        "w1  w2 1.5\nw1 w3 2\nw2 w3 9\n",
    ],
)
def test_pairs_as_users_save_them(both, tmp_path, content):
    (tmp_path / "clean").write_text("w1\tw2\t1.5\nw1\tw3\t2\nw2\tw3\t9\n")
    (tmp_path / "saved").write_bytes(content.encode())
    assert both[0].evaluate_word_pairs(tmp_path / "saved") == both[0].evaluate_word_pairs(tmp_path / "clean")


def test_a_broken_line_of_an_evaluation_set_is_named(both, tmp_path):
    (path := tmp_path / "set").write_text("w1\tw2\t1\nw1\tw3\n")
    with pytest.raises(ValueError, match="line 2"):
        both[0].evaluate_word_pairs(path)
    path.write_text("w1\tw2\tn/a\nw1\tw3\t2\n")
    with pytest.raises(ValueError, match="line 1"):
        both[0].evaluate_word_pairs(path)
    path.write_text(": s\nw1 w2 w3 w4\nw1 w2 w3\n")
    with pytest.raises(ValueError, match="line 3"):
        both[0].evaluate_word_analogies(path)


def test_v1_with_int_keys_an_int_is_a_key():
    wv = small([[10, 20, 30]] * 20).wv
    assert 1 not in wv and wv[20].shape == (8,)
    for query in (wv.__getitem__, wv.most_similar):
        with pytest.raises(KeyError, match="'1'"):
            query(1)


def test_v2_norms_are_never_stale():
    kv = keyed(a=[1, 0], b=[1, 1], c=[0, 1])
    kv.most_similar("a")
    kv["b"] = np.array([10, 10])
    assert kv.most_similar("a")[0] == ("b", pytest.approx(0.7071, abs=1e-4))
    kv.vectors[1] *= 10
    kv.fill_norms(force=True)
    assert kv.most_similar("a")[0] == ("b", pytest.approx(0.7071, abs=1e-4))
    kv.add_vectors(["d"], [[4, 3]])
    assert kv.most_similar("a")[0] == ("d", pytest.approx(0.8))


@pytest.mark.filterwarnings("error")
def test_v3_zero_vectors():
    kv = keyed(a=[1, 0], b=[1, 1], z=[0, 0])
    assert dict(kv.most_similar("a"))["z"] == kv.similarity("a", "z") == kv.n_similarity(["a"], ["z"]) == 0
    assert kv.most_similar("z") == [("a", 0), ("b", 0)]
    assert kv.distances("a")[2] == kv.distance("z", "a") == 1
    assert not kv.get_vector("z", norm=True).any() and not kv.get_normed_vectors()[2].any()
    kv.unit_normalize_all()
    assert kv["z"].tolist() == [0, 0]


@pytest.mark.parametrize("norm", [False, True])
def test_a_key_and_its_vector_rank_close_neighbours_alike(norm):
    kv = KeyedVectors(16)
    kv.add_vectors(list(range(300)), 3 + np.random.default_rng(0).normal(size=(300, 16)) / 100)
    for key in kv.index_to_key:
        by_vector = [pair for pair in kv.most_similar([kv.get_vector(key, norm)], topn=300) if pair[0] != key]
        assert kv.most_similar(key, topn=300) == by_vector


def test_nan_is_never_a_neighbour():
    assert keyed(a=[1, 0], n=[np.nan, 1], b=[0, 1]).most_similar("a") == [("b", 0)]


def test_a_missing_key_suggests_others_only_when_read(monkeypatch):
    wv = small([["king", "queen"]] * 5 + [["rare"]], min_count=2).wv
    with monkeypatch.context() as patch, pytest.raises(KeyError) as caught:
        patch.delattr(difflib, "get_close_matches")
        wv["Kingg"]
    assert "'king'?" in str(caught.value) and "min_count=2" in str(caught.value)
    assert "'king'" in str(pickle.loads(pickle.dumps(caught.value)))
    with pytest.raises(KeyError) as caught:
        keyed(paris=[1])["PARIS"]
    assert "'paris'" in str(caught.value) and "min_count" not in str(caught.value)


def test_adding_vectors_and_attributes():
    kv = KeyedVectors(2, count=1)
    assert [kv.add_vector(key, [n, n]) for n, key in enumerate("abca")] == [0, 1, 2, 0]
    kv.add_vectors(["b", "d", "d"], [[7, 7], [3, 3], [8, 8]], extras={"tag": np.array(["x", "y", "z"])})
    assert kv.vectors[:, 0].tolist() == [0, 1, 2, 3] and kv.get_vecattr("d", "tag") == "y"
    kv.set_vecattr("a", "weight", 1)
    kv.set_vecattr("b", "weight", 0.5)
    assert kv.expandos["weight"].tolist() == [1, 0.5, 0, 0]
    with pytest.raises(ValueError, match="size 2"):
        kv.add_vectors(["e"], [[1, 2, 3]])
    assert len(kv) == 4


def test_candidates(both):
    ours, theirs = both
    expected = [pair for pair in theirs.most_similar("w1", topn=699) if pair[0] in WORDS]
    assert_close(ours.most_similar("w1", candidates=[*WORDS, "w4", "no"]), expected)
    assert ours.most_similar("w1", candidates=[]) == []


@pytest.mark.parametrize("queries", [1, 31, 32, 77, 700])
def test_a_batch_gives_the_single_answers(both, simd, monkeypatch, queries):
    monkeypatch.setattr(search, "_PRODUCTS_BETWEEN_CHECKS", 256 * 12 * 100)
    kv = both[0]
    for terms in (kv.index_to_key[:queries], kv.vectors[:queries] + 1):
        rows, scores = kv.most_similar_batch(terms, topn=7)
        found = [
            list(zip([kv.index_to_key[row] for row in r], s, strict=True)) for r, s in zip(rows, scores, strict=True)
        ]
        assert_close(found, [kv.most_similar([term], topn=7) for term in terms])


def test_a_batch_larger_than_the_vocabulary():
    kv = keyed(a=[1, 0], b=[1, 1], c=[0, 1])
    assert kv.most_similar_batch(["a", "c"])[0].tolist() == [[1, 2], [1, 0]]
    assert kv.most_similar_batch([])[0].shape[0] == 0


def test_the_index_finds_the_neighbours_and_can_be_saved(tmp_path):
    kv = random_keyed(5000, 16)
    kv.vectors += 2 * kv.vectors[np.arange(5000) % 50]
    index, words = kv.build_index(), kv.index_to_key[::25]
    exact, found = kv.most_similar_batch(words)[0], kv.most_similar_batch(words, indexer=index)[0]
    assert np.mean([len(set(a) & set(b)) for a, b in zip(exact, found, strict=True)]) >= 9.5
    assert index.probes < 30
    index.save(tmp_path / "index")
    assert kv.most_similar("w1", indexer=kv.load_index(tmp_path / "index")) == kv.most_similar("w1", indexer=index)
    assert len(kv.most_similar("w1", topn=4000, indexer=index)) == 4000
    kv["w7"] = np.ones(16)
    with pytest.raises(ValueError, match="build it again"):
        kv.most_similar("w1", indexer=index)
    with pytest.raises(ValueError, match="other vectors"):
        random_keyed(5000, 16, seed=1).load_index(tmp_path / "index")


def test_tiny_and_foreign_indexes():
    kv = keyed(a=[1, 0], b=[1, 1], z=[0, 0])
    assert_close(kv.most_similar("a", indexer=kv.build_index()), kv.most_similar("a"))
    assert kv.most_similar("a", topn=3, indexer=SimpleNamespace(most_similar=lambda vector, n: (*vector, n))) == (
        1,
        0,
        3,
    )


def test_embedding_matrix():
    kv = keyed(a=[1, 2], b=[3, 4])
    assert kv.embedding_matrix(["b", "no", "a"], pad=True).tolist() == [[0, 0], [3, 4], [0, 0], [1, 2]]
    assert kv.embedding_matrix({"a": 2, "b": 1}).tolist() == [[0, 0], [3, 4], [1, 2]]
    assert kv.embedding_matrix().tolist() == kv.vectors.tolist()
