"""Aligning vectors, exporting them, and the forms of evaluation sets."""

import io
import json
import logging
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from tests.helpers import keyed, random_keyed, small, topics
from w2v import AttributeKeyedVectors, KeyedVectors
from w2v.formats import evaluation_sets, exports


def test_aligning_undoes_a_rotation_and_carries_new_keys_along():
    whole, turn = random_keyed(60, 8), np.linalg.qr(np.random.default_rng(1).standard_normal((8, 8)))[0]
    old, new = whole.vectors_for_all(whole.index_to_key[:20:-1]), KeyedVectors(8)
    new.add_vectors(whole.index_to_key, whole.vectors @ turn, extras={"count": np.arange(60)})
    before, aligned = new.vectors.copy(), new.align_to(old)
    np.testing.assert_allclose(aligned.vectors, whole.vectors, atol=1e-5)
    assert (new.vectors == before).all() and aligned.get_vecattr("w7", "count") == 7
    assert aligned.vectors.dtype == np.float32


def test_only_the_given_keys_fix_the_rotation():
    old, new = random_keyed(200, 4), random_keyed(200, 4, seed=1)
    new.vectors[:10] = -old.vectors[:10]
    np.testing.assert_allclose(new.align_to(old, [*old.index_to_key[:10], "absent"]).vectors, -new.vectors, atol=1e-5)


def test_two_runs_agree_once_aligned():
    old, new = (small(topics(500), seed=seed).wv for seed in (1, 2))
    agreement = [
        (each.get_normed_vectors() * old.get_normed_vectors()).sum(1).mean() for each in (new, new.align_to(old))
    ]
    assert agreement[0] < 0.6 and agreement[1] > 0.95


def test_parts_turn_with_their_words():
    new = AttributeKeyedVectors(2, own_weight=0.5)
    new.add_vectors(["a", "b"], [[1, 0], [0, 1]])
    new.set_attributes({"a": ["soap"]})
    new.part_vectors[:] = [[3, 0]]
    aligned = new.align_to(keyed(a=[0, 1], b=[-1, 0]))
    np.testing.assert_allclose([aligned.vector_from(["soap"]), aligned["a"]], [[0, 3], [0, 2]], atol=1e-6)
    assert new.vector_from(["soap"]).tolist() == [3, 0]


def test_what_cannot_be_aligned(caplog):
    for other, cause in ((keyed(a=[1, 0, 0]), "size 2"), (keyed(b=[1, 0]), "no key"), (keyed(a=[np.nan, 0]), "NaN")):
        with pytest.raises(ValueError, match=cause):
            keyed(a=[1, 0]).align_to(other)
    keyed(a=[1, 0]).align_to(keyed(a=[0, 1]))
    assert "too few" in caplog.text


def read_npz(path):
    with np.load(path, allow_pickle=False) as arrays:
        return arrays["keys"].tolist(), arrays["vectors"], arrays["counts"].tolist()


def read_parquet(path):
    frame = pd.read_parquet(path)
    return frame["key"].tolist(), np.stack(frame["vector"]), frame["count"].tolist()


@pytest.mark.parametrize(("ending", "read"), [("npz", read_npz), ("parquet", read_parquet)])
@pytest.mark.parametrize(
    ("keys", "expected"),
    [(["new york", "北京", ""], None), ([7, -1, 2**40], None), ([7, "a", 2**70], ["7", "a", str(2**70)])],
)
def test_exports_open_without_w2v(cli, monkeypatch, ending, read, keys, expected):
    monkeypatch.setattr(exports, "_BYTES_A_ROW_GROUP", 8)
    vectors = KeyedVectors(2, count=5)
    vectors.add_vectors(keys, np.arange(6).reshape(3, 2) / 7, extras={"count": [9, 5, 1]})
    getattr(vectors, f"save_{ending}")(f"direct.{ending}")
    vectors.save("saved")
    cli("convert", "saved", f"converted.{ending}")
    for name in ("direct", "converted"):
        found, matrix, counts = read(f"{name}.{ending}")
        assert (found, counts, matrix.dtype) == (expected or keys, [9, 5, 1], np.float32)
        assert (matrix == vectors.vectors[:3]).all()
    assert "does not read them" in cli("info", f"direct.{ending}", status=1).err


def test_keys_that_an_export_would_confuse(tmp_path):
    with pytest.raises(ValueError, match="cannot tell them apart"):
        keyed({7: [1], "7": [2]}).save_parquet(tmp_path / "out")
    with pytest.raises(ValueError, match="NUL"):
        keyed({"\0": [1]}).save_npz(tmp_path / "out")
    assert not list(tmp_path.iterdir())


PAIRS = pd.DataFrame({"word1": ["old", "new york", "7"], "word2": ["new", "city", "seven"], "score": [1.58, 9, 0]})
SIMLEX = "word1\tword2\tPOS\tSimLex999\tconc(w1)\tconc(w2)\tconcQ\tAssoc(USF)\tSimAssoc333\tSD(SimLex)\n" + "".join(
    f"{first}\t{second}\tA\t{rating}\t2.72\t2.81\t2\t7.25\t1\t0.41\n" for first, second, rating in PAIRS.values
)
FORMS = {
    "simlex": SIMLEX,
    "pandas": PAIRS.to_csv(),
    "no header": PAIRS.to_csv(header=False),
    "numbers for names": PAIRS.set_axis(range(3), axis=1).to_csv(),
    "other names": PAIRS.set_axis(["left", "right", "gold"], axis=1).to_csv(index_label="id"),
    "quoted": PAIRS.to_csv(quoting=1),
    "german": "Wortpaare;;;\n" + PAIRS.to_csv(sep=";", decimal=","),
    "raters": PAIRS.rename(columns={"score": "Human (mean)"}).assign(a=1, b=2).to_csv(index=False),
}


@pytest.mark.parametrize("text", FORMS.values(), ids=FORMS)
def test_rated_pairs_among_other_columns(text):
    assert evaluation_sets.read_pairs(io.BytesIO(text.encode())) == list(map(tuple, PAIRS.values))
    assert not evaluation_sets.holds_analogies(io.BytesIO(text.encode()))


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("a,b,1,2\nc,d,3,4\n", "header"),
        ("1,2,0.5,7\n3,4,0.2,8\n", "header"),
        (SIMLEX.replace("1.58", ""), "line 2"),
        (PAIRS.to_csv() + "3,a,b\n", "line 5"),
    ],
)
def test_doubtful_tables_of_pairs_are_refused(text, cause):
    with pytest.raises(ValueError, match=cause):
        evaluation_sets.read_pairs(io.BytesIO(text.encode()))


def test_evaluators_say_what_they_skipped(cli, caplog):
    vectors = keyed(man=[1, 0, 0], king=[1, 1, 0], woman=[0, 0, 1], queen=[0, 1, 1])
    vectors.save("royals")
    Path("questions").write_text("man king woman queen\nman king girl princess\n")
    Path("pairs").write_text("0\tman\tking\t9\n1\tman\tqueen\t2\n2\tboy\tking\t5\n")
    with caplog.at_level(logging.INFO):
        analogies, pairs = json.loads(cli("evaluate", "royals", "questions", "pairs", "--json").out)
    assert analogies["sections"][0] == {"section": "questions", "accuracy": 1, "correct": 1, "asked": 1, "skipped": 1}
    assert pairs["spearman"] == pytest.approx(1)
    assert "skipped 1 of 2 questions" in caplog.text and "skipped 1 of 3 pairs" in caplog.text
    assert vectors.evaluate_word_analogies("questions", dummy4unknown=True)[1][-1].skipped == 0
