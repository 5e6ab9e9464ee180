"""Words made of parts: n-grams, attributes, and the tables that compose vectors from them."""

import copy
import io
import pickle

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from tests.with_parts import ITEMS, WORDS, add_words, with_attributes, with_ngrams
from w2v import AttributeKeyedVectors, FastTextKeyedVectors, KeyedVectors
from w2v.parts import composition, ngrams

both_kinds = pytest.mark.parametrize("make", [with_ngrams, with_attributes])


def close(first, second):
    assert_allclose(first, second, atol=2e-5)


@pytest.mark.parametrize("lengths", [(3, 6), (1, 1), (1, 4), (0, 2), (5, 2), (2, 40)])
def test_ngrams_and_hashes_are_gensims(lengths):
    from gensim.models import fasttext, fasttext_inner

    for word in [*WORDS, "", "<>", "two words", "é" * 30]:
        cut = ngrams.compute_ngrams_bytes(word, *lengths)
        assert cut == fasttext_inner.compute_ngrams_bytes(word, *lengths)
        assert list(map(ngrams.ft_hash_bytes, cut)) == list(map(fasttext_inner.ft_hash_bytes, cut))
        assert ngrams.ft_ngram_hashes(word, *lengths, 1009) == fasttext.ft_ngram_hashes(word, *lengths, 1009)
        if lengths[0] > 1:  # gensim's text form keeps a lone bracket, which its vectors do not use
            assert ngrams.compute_ngrams(word, *lengths) == fasttext_inner.compute_ngrams(word, *lengths)


def test_a_vector_is_the_mean_of_its_rows(monkeypatch):
    monkeypatch.setattr(composition, "_WORDS_AT_ONCE", 2)
    table = with_ngrams()
    dense, singly = np.asarray(table.vectors_ngrams), table[WORDS]
    for row, buckets in enumerate(table.buckets_word):
        close(table.vectors[row], np.vstack([table.vectors_vocab[row], dense[buckets]]).mean(axis=0))
    assert_array_equal(singly, table.vectors)
    close(table["nightly"], dense[ngrams.ft_ngram_hashes("nightly", 3, 6, 5000)].mean(axis=0))
    assert table["nightly"].any() and not table[""].any() and not table.get_vector("", norm=True).any()


def test_unused_buckets_take_no_memory_or_disk():
    table = with_ngrams(bucket=2**31 - 1)
    assert len(table.part_vectors) == len({n for word in WORDS for n in ngrams.compute_ngrams(word, 3, 6)})
    table.save(file := io.BytesIO())
    assert file.tell() < 10_000 and table.vectors_ngrams.shape == (2**31 - 1, 6)


def test_growing_keeps_old_rows_and_vectors():
    table = with_ngrams()
    rows, matrix, vectors, unseen = table.parts.rows, table.part_vectors.copy(), table.vectors.copy(), table["knightly"]
    add_words(table, ["nightly", "zebra"])
    assert len(table.part_vectors) > len(matrix) and table.parts.rows.max() == len(table.part_vectors) - 1
    assert_array_equal(table.parts.rows[: len(rows)], rows)
    assert_array_equal(table.part_vectors[: len(matrix)], matrix)
    assert_array_equal(table.vectors[:-2], vectors)
    assert_array_equal(table["knightly"], unseen)


def test_unseen_words_serve_in_queries_and_evaluators():
    table = with_ngrams()
    assert "knights" in table and not table.has_index_for("knights") and 99 not in table
    assert dict(table.most_similar("knights")) == pytest.approx(dict(table.most_similar([table["knights"]])), abs=1e-6)
    assert table.most_similar("night", candidates=["knights"])[0][1] == pytest.approx(
        table.similarity("night", "knights")
    )
    close(table.get_sentence_vector(["knights", "day"]), sum(table.get_vector(w, True) for w in ["knights", "day"]) / 2)
    assert table.vectors_for_all(["knights", "day"]).index_to_key == ["knights", "day"]
    pairs = [("knights", "night"), ("days", "daily"), ("nightly", "days")]
    rated = "".join(f"{a}\t{b}\t{table.similarity(a, b)}\n" for a, b in pairs)
    pearson, _, unknown = table.evaluate_word_pairs(io.BytesIO(rated.encode()))
    assert pearson.statistic == pytest.approx(1) and unknown == 0
    sections = table.evaluate_word_analogies(io.BytesIO(b": s\nday days knights night\n"))[1]
    assert len(sections[-1]["correct"] + sections[-1]["incorrect"]) == 1


def test_without_buckets_an_unseen_word_is_missing():
    table = with_ngrams(bucket=0)
    assert_array_equal(table.vectors, table.vectors_vocab)
    assert "knights" not in table
    with pytest.raises(KeyError, match="knights"):
        table["knights"]


@pytest.mark.parametrize("settings", [(-1, 6, 9), (3, 6.5, 9), (3, 6, 2**31), (3, 6, None)])
def test_bad_ngram_settings_are_refused(settings):
    with pytest.raises(ValueError, match="must be a whole number"):
        FastTextKeyedVectors(2, *settings)


def test_the_bucket_matrix_is_indexed_like_an_array():
    table = with_ngrams(bucket=200)
    view, dense = table.vectors_ngrams, np.array(table.vectors_ngrams)
    mask = np.arange(200) % 3 == 0
    for index in (3, -1, slice(5, 90, 7), [4, 4, 1], mask, (slice(None), 2), ([1, 2], [0, 3]), (7, 1), (..., 0)):
        assert_array_equal(view[index], dense[index])
        view[index] = dense[index] = dense[index] + 1
        assert_array_equal(view, dense)
    assert_array_equal(view * 2, dense * 2)
    view *= 3
    dense *= 3
    assert table.vectors_ngrams.mean() == dense.mean()
    with pytest.raises(ValueError, match="read-only"):
        view[3][:] = 0
    with pytest.raises(IndexError):
        view[200]
    unseen = table["knights"]
    table.vectors_ngrams = 2 * dense
    close(table["knights"], 2 * unseen)


@both_kinds
def test_edits_survive_composing_again(make):
    table = make()
    first, ones = table.index_to_key[0], np.ones(table.vector_size)
    table[first] = ones
    table.add_vector("nightly", 2 * ones)
    table.set_vecattr("nightly", "count", 99)
    expected = {key: table[key].copy() for key in table.index_to_key}
    table.sort_by_descending_frequency()
    table.resize_vectors()
    assert table.index_to_key[0] == "nightly"
    close(table[[first, "nightly"]], [ones, 2 * ones])
    close(table[list(expected)], list(expected.values()))


def _saved(table, path, mmap=None):
    table.save(path)
    return KeyedVectors.load(path, mmap=mmap)


@both_kinds
@pytest.mark.parametrize(
    "travel",
    [
        _saved,
        lambda table, path: _saved(table, path, "r"),
        lambda table, _: pickle.loads(pickle.dumps(table)),
        lambda table, _: copy.deepcopy(table),
    ],
    ids=["native", "mapped", "pickle", "copy"],
)
def test_saving_keeps_the_class_and_the_parts(make, travel, tmp_path):
    table = make()
    table.note = "mine"
    loaded = travel(table, tmp_path / "saved")
    assert type(loaded) is type(table) and loaded.note == "mine"
    assert_array_equal(loaded.vectors, table.vectors)
    for each in (table, loaded):
        each[each.index_to_key[0]] = np.ones(each.vector_size)
        add_words(each, ["not sold"])
    assert_array_equal(loaded.vectors, table.vectors)
    assert_array_equal(loaded.part_vectors, table.part_vectors)
    assert_array_equal(loaded.parts.rows, table.parts.rows)


def test_a_table_with_reserved_rows_is_pickled_and_saved(tmp_path):
    table = FastTextKeyedVectors(2, 3, 4, 50, count=3)
    table.add_vector("night", [1, 2])
    table.vectors_ngrams[:] = 1
    for loaded in (pickle.loads(pickle.dumps(table)), _saved(table, tmp_path / "saved")):
        assert loaded["night"].tolist() == [1, 2] and loaded.add_vector("day", [3, 4]) == 1
        close(loaded["unseen"], [1, 1])


def test_an_item_mixes_its_own_row_with_its_attributes():
    table = with_attributes()
    own, rows = table.vectors_vocab, {name: table.part_vectors[row] for name, row in table.attribute_to_index.items()}
    assert list(rows) == ["brand:x", "soap", 7] and table.attributes == {k: tuple(v) for k, v in ITEMS.items()}
    close(table["sku2"], 0.25 * own[1] + 0.75 * (rows["soap"] + rows[7]) / 2)
    assert_array_equal(table[3], own[2])
    close(table.vector_from(["soap", "soap", "brand:x", "brand:y"]), (rows["soap"] + rows["brand:x"]) / 2)
    with pytest.raises(KeyError, match=r"none of the attributes \['brand:y'\] is known"):
        table.vector_from(["brand:y"])


def test_a_function_gives_attributes_and_is_not_kept():
    table = AttributeKeyedVectors(2, 0.5)
    add_words(table, ["北京", "南京"])
    table.set_attributes(lambda word: set(word))
    assert pickle.loads(pickle.dumps(table)).attributes == {"北京": ("京", "北"), "南京": ("京", "南")}


@pytest.mark.parametrize("attributes", [{"sku1": "soap"}, {"sku1": [1.5]}, {"sku1": 4}, {(1,): ["a"]}, ["soap"], str])
def test_bad_attributes_are_refused_and_change_nothing(attributes):
    table = with_attributes()
    with pytest.raises(TypeError, match="must be"):
        table.set_attributes(attributes)
    assert table.attributes == with_attributes().attributes


@pytest.mark.parametrize("weight", [-0.1, 1.5, float("nan"), "1"])
def test_the_own_weight_lies_between_0_and_1(weight):
    with pytest.raises(ValueError, match="from 0 to 1"):
        AttributeKeyedVectors(2, weight)
