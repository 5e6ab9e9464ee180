"""Every lookup and query with keys that mislead, with reserved rows, and on subclasses."""

import pickle

import gensim.models
import numpy as np
import pytest

from tests.helpers import ROOT, keyed, random_keyed
from tests.test_queries import QUERIES, assert_close
from tests.without_gensim import needs_gensim
from w2v import KeyedVectors

# Each takes the vectors, the key under test and another key.
USES_OF_A_KEY = {
    "item": lambda kv, key, other: kv[key],
    "items": lambda kv, key, other: kv[[other, key]],
    "in": lambda kv, key, other: key in kv,
    "get_vector": lambda kv, key, other: kv.get_vector(key, norm=True),
    "word_vec": lambda kv, key, other: kv.word_vec(key),
    "embedding_matrix": lambda kv, key, other: kv.embedding_matrix([key, other]),
    "get_mean_vector": lambda kv, key, other: kv.get_mean_vector([key, other]),
    "similarity": lambda kv, key, other: kv.similarity(key, other),
    "n_similarity": lambda kv, key, other: kv.n_similarity([key], [other]),
    "distances from": lambda kv, key, other: kv.distances(key, [other]),
    "distances to": lambda kv, key, other: kv.distances(other, [key]),
    "most_similar_to_given": lambda kv, key, other: kv.most_similar_to_given(key, [other, key]),
    "closer_than": lambda kv, key, other: kv.closer_than(other, key),
    "rank": lambda kv, key, other: kv.rank(other, key),
    "rank_by_centrality": lambda kv, key, other: kv.rank_by_centrality([key, other, other]),
    "wmdistance": lambda kv, key, other: kv.wmdistance([key], [other]),
    "most_similar": lambda kv, key, other: kv.most_similar(key, topn=3, restrict_vocab=20),
    "weighted": lambda kv, key, other: kv.most_similar([other], [(key, -2)], topn=3, restrict_vocab=20),
    "candidates": lambda kv, key, other: kv.most_similar(other, candidates=[key, other]),
    "candidates' cosines": lambda kv, key, other: kv.most_similar(other, topn=None, candidates=[key, other]),
    "batch": lambda kv, key, other: kv.most_similar_batch([key, other], topn=3, restrict_vocab=20),
    "cosmul": lambda kv, key, other: kv.most_similar_cosmul([key], [other], topn=3, restrict_vocab=20),
}
USES_OF_A_ROW = {
    "get_index": lambda kv, key, other: kv.get_index(key, -1),
    "has_index_for": lambda kv, key, other: kv.has_index_for(key),
    "get_vecattr": lambda kv, key, other: kv.get_vecattr(key, "count"),
    "set_vecattr": lambda kv, key, other: kv.set_vecattr(key, "count", 1),
    "assignment": lambda kv, key, other: kv.__setitem__(key, [1, 1]),
    "vectors_for_all": lambda kv, key, other: kv.vectors_for_all([key]),
    "array of keys": lambda kv, key, other: kv.most_similar_batch(np.array([key])),
}


@pytest.mark.parametrize("use", USES_OF_A_KEY | USES_OF_A_ROW)
def test_q1_an_int_that_is_a_str_key_in_another_row_is_an_error(use):
    kv = keyed({"2": [1, 0], "35": [1, 1], "0": [0, 1], "-1": [2, 1]})
    kv.set_vecattr("2", "count", 1)
    for key, readings in [
        (2, "'2', which is in row 0, or row 2, which holds the key '0'"),
        (np.int32(0), "'0', which is in row 2, or row 0, which holds the key '2'"),
        (35, "'35', which is in row 1, or row 35, which does not exist"),
        (-1, "'-1', which is in row 3, or row -1, which does not exist"),
    ]:
        with pytest.raises(ValueError, match=readings):
            (USES_OF_A_KEY | USES_OF_A_ROW)[use](kv, key, "35")
    assert len(kv) == 4


def test_q1_an_int_with_one_reading_is_answered():
    kv = keyed({"0": [1, 0], "cat": [1, 1], "7": [0, 1]})
    assert kv[[0, 1, 2]].tolist() == [vector.tolist() for vector in kv] == kv.vectors.tolist() and 3 not in kv
    assert next(reversed(kv)).tolist() == [0, 1]
    kv.add_vector(7, [5, 5])
    assert (kv[7].tolist(), kv["7"].tolist(), 0 in kv) == ([5, 5], [0, 1], False)


@pytest.mark.parametrize("text", ["cat", np.str_("cat"), b"\0\1"], ids=repr)
@pytest.mark.parametrize(
    "query",
    [
        lambda kv, text: kv.n_similarity(text, ["a"]),
        lambda kv, text: kv.n_similarity(["a"], text),
        lambda kv, text: kv.get_mean_vector(text),
        lambda kv, text: kv.distances("a", text),
        lambda kv, text: kv.most_similar_to_given("a", text),
        lambda kv, text: kv.most_similar("a", candidates=text),
        lambda kv, text: kv.most_similar_batch(["a"], candidates=text),
        lambda kv, text: kv.doesnt_match(text),
        lambda kv, text: kv.rank_by_centrality(text),
        lambda kv, text: kv.wmdistance(text, ["a"]),
        lambda kv, text: kv.wmdistance(["a"], text),
        lambda kv, text: kv.embedding_matrix(text),
        lambda kv, text: kv.vectors_for_all(text),
        lambda kv, text: kv.allocate_vecattrs(text, [int] * len(text)),
    ],
)
def test_q2_text_is_not_a_list_of_keys(query, text):
    with pytest.raises(TypeError, match="must be a list of keys"):
        query(keyed(c=[1, 0], a=[1, 1], t=[0, 1], cat=[2, 1]), text)


def test_q2_bytes_are_not_row_numbers():
    kv = keyed(a=[1, 0], b=[1, 1])
    for query in (
        kv.__getitem__,
        kv.most_similar,
        kv.most_similar_batch,
        kv.most_similar_cosmul,
        lambda text: kv.add_vectors(text, np.eye(2)),
    ):
        with pytest.raises(TypeError, match="not a bytes"):
            query(b"\0\1")


@pytest.mark.parametrize("count", [1, 2, 3, 9])
def test_q3_reserved_rows_are_filled_in_order(count, tmp_path):
    kv = KeyedVectors(2, count=count)
    kv.add_vectors(["a", "b"], [[1, 0], [-1, 1]], {"count": [1, 2]})
    kv["c"] = [-1, 0]
    assert kv.index_to_key == ["a", "b", "c"] + [None] * (count - 3) and kv.next_index == 3
    assert [key for key, _ in kv.most_similar("a")] == [*kv.closer_than("a", "c"), "c"] == ["b", "c"]
    kv.save(tmp_path / "saved")
    assert KeyedVectors.load(tmp_path / "saved").vectors.tolist() == [[1, 0], [-1, 1], [-1, 0]]
    kv.save_word2vec_format(tmp_path / "text")
    assert KeyedVectors.load_word2vec_format(tmp_path / "text").index_to_key == ["b", "a", "c"]
    kv.sort_by_descending_frequency()
    assert kv.add_vector("d", [1, 1]) == 3 and kv.key_to_index == {"b": 0, "a": 1, "c": 2, "d": 3}


def test_q3_no_query_sees_a_reserved_row(tmp_path):
    full, reserving = random_keyed(700, 12), KeyedVectors(12, count=900)
    reserving.add_vectors(full.index_to_key, full.vectors)
    (tmp_path / "pairs").write_text("w1\tw2\t1\nw1\tw3\t2\nw2\tw3\t9\nnone\tw1\t4\n")
    for query in [
        *(query for number, query in enumerate(QUERIES) if number not in (4, 5, 18)),  # those use the matrix or len
        lambda kv: kv.distances("w1"),
        lambda kv: (list(kv), kv.embedding_matrix(), 700 in kv, kv.most_similar_batch(["w1"], topn=800)),
        lambda kv: kv.evaluate_word_pairs(tmp_path / "pairs"),
        lambda kv: kv.most_similar("w1", topn=800, indexer=kv.build_index()),
    ]:
        assert_close(query(reserving), query(full))


def test_q3_an_old_pickle_with_reserved_rows_first():
    kv = pickle.loads((ROOT / "tests/formats/reserved-rows-0.2.3.pickle").read_bytes())
    assert kv.most_similar("a") == [("b", pytest.approx(0.6))] and kv.get_vecattr("b", "count") == 7
    assert kv.add_vector("c", [0, 1]) == 2


class Mirrored:
    """Overrides `get_vector` for the keys that are there."""

    def get_vector(self, key, norm=False):
        return super().get_vector(key, norm)[::-1]


def filled_like(kind, source):
    result = kind(source.vector_size)
    result.add_vectors(source.index_to_key, source.vectors)
    return result


@needs_gensim
@pytest.mark.parametrize("number", [0, 1, 2, 3, 6, 7, 8, 14, 16, 17, 20, 21, 22, 23, 25])
def test_q5_an_overridden_get_vector_is_honoured_as_in_gensim(number):
    source = random_keyed(700, 12)
    kinds = [type("Subclass", (Mirrored, base), {}) for base in (KeyedVectors, gensim.models.KeyedVectors)]
    assert_close(*(QUERIES[number](filled_like(kind, source)) for kind in kinds))


WHOLE = random_keyed(23, 4)


class Inferring(KeyedVectors):
    """Has rows for the first 20 keys of WHOLE, and serves the other three as FastText serves unseen words."""

    def __contains__(self, key):
        return key in WHOLE

    def get_vector(self, word, norm=False):
        return super().get_vector(word, norm) if self.has_index_for(word) else WHOLE.get_vector(word, norm)


@pytest.fixture
def inferring():
    return filled_like(Inferring, WHOLE.vectors_for_all(WHOLE.index_to_key[:20]))


@pytest.mark.parametrize("use", USES_OF_A_KEY)
def test_q5_unseen_words_work_in_every_query(inferring, use):
    with_a_row = WHOLE.vectors_for_all([*WHOLE.index_to_key[:20], "w21"])
    assert_close(*(USES_OF_A_KEY[use](kv, "w21", "w3") for kv in (inferring, with_a_row)))


def test_q5_an_unseen_word_has_no_row_and_an_unknown_one_no_vector(inferring):
    assert not inferring.has_index_for("w21")
    assert (
        inferring.rank("w21", "w3") == 1 + (inferring.distances("w21") < inferring.distance("w21", "w3") - 1e-6).sum()
    )
    for query in (inferring.most_similar, lambda key: inferring.rank("w1", key), lambda key: inferring[[key]]):
        with pytest.raises(KeyError, match="'nothing'"):
            query("nothing")


@pytest.mark.parametrize("method", ["most_similar", "most_similar_cosmul"])
def test_q5_unseen_words_work_in_the_evaluators(inferring, tmp_path, method):
    (path := tmp_path / "set").write_text("w1\tW21\t1\nw22\tw3\t2\nw2\tw19\t9\nw4\tw5\t3\nnothing\tw1\t4\n")
    assert_close(inferring.evaluate_word_pairs(path), WHOLE.evaluate_word_pairs(path))
    assert inferring.evaluate_word_pairs(path, restrict_vocab=10)[2] == pytest.approx(80)  # all but w4 and w5
    best, second = (key for key, _ in getattr(WHOLE, method)(["w21", "w2"], ["w20"], topn=2, restrict_vocab=20))
    path.write_text(f": s\nw20 w21 w2 {best}\nw20 w21 w2 {second}\nw20 w21 w2 w22\nnothing w21 w2 w3\n")
    accuracy, sections = inferring.evaluate_word_analogies(path, similarity_function=method)
    assert accuracy == 0.5 and sections[0]["correct"] == [("W20", "W21", "W2", best.upper())]


def test_q5_a_subset_can_hold_unseen_words(inferring):
    inferring.set_vecattr("w3", "count", 8)
    subset = inferring.vectors_for_all(["w21", "nothing", "w3"], copy_vecattrs=True)
    assert subset.index_to_key == ["w21", "w3"] and subset.expandos["count"].tolist() == [0, 8]
    np.testing.assert_array_equal(subset.vectors, WHOLE[["w21", "w3"]])
    assert inferring.vectors_for_all(["w21", "w3"], allow_inference=False).index_to_key == ["w3"]


def test_q5_an_overridden_add_vectors_sees_a_single_new_key():
    class Doubling(KeyedVectors):
        def add_vectors(self, keys, weights):
            super().add_vectors(keys, 2 * np.asarray(weights))

    kv = Doubling(1)
    assert kv.add_vector("a", [3]) == 0 and kv["a"].tolist() == [6]


def test_q5_an_overridden_get_index_is_honoured():
    class AnyCase(KeyedVectors):
        def get_index(self, key, default=None):
            return super().get_index(key.lower(), default)

    kv = filled_like(AnyCase, keyed(a=[1, 0], b=[3, 4]))
    assert "A" in kv and kv["B"].tolist() == [3, 4]
    assert kv.most_similar("A") == kv.most_similar("A", candidates=["a", "B"]) == [("b", pytest.approx(0.6))]
