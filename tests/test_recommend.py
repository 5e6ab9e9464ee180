"""`Recommender` and `w2v recommend`, on shops whose customers follow known rules."""

import json
import math
import pickle
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest

from tests.helpers import S, small, write_corpus
from w2v import Recommender, Sessions, _core
from w2v.corpus.source import Reading
from w2v.recommend.attribute_files import read_attributes
from w2v.recommend.held_out import hold_out


def ring(sessions, seed=0, items=200):
    """Each session goes forwards round a ring of items, by steps of one or two."""
    rng = np.random.default_rng(seed)
    return ((rng.integers(items, size=(sessions, 1)) + rng.integers(1, 3, (sessions, 5)).cumsum(1)) % items).tolist()


def aisles(sessions, seed=0, items=3000, size=30):
    """Each session stays in one aisle. With few sessions, they alone cannot show which items an aisle has."""
    rng = np.random.default_rng(seed)
    return [(size * rng.integers(items // size) + rng.choice(size, 3, replace=False)).tolist() for _ in range(sessions)]


AISLE = {item: [f"aisle:{item // 30}"] for item in range(3000)}


def fitted(sessions, attributes=None, **settings):
    return Recommender(workers=1, vector_size=32, **settings).fit(sessions, attributes)


def items_of(ranked):
    return [item for item, _ in ranked]


@pytest.fixture(scope="module")
def on_ring():
    return fitted(ring(2000))


@pytest.fixture(scope="module")
def on_aisles():
    return fitted(aisles(1000), AISLE | {"new": ["aisle:7", "unheard of"], "lost": ["unheard of"]})


def test_what_comes_next_is_recommended_and_not_what_came_before(on_ring):
    assert set(items_of(on_ring.recommend([150, 151, 50], topn=4))) >= {51, 52}
    result = on_ring.evaluate(ring(300, seed=1), topn=3)
    assert result["recall"] > 0.9 and result["popularity_recall"] < 0.1 and result["cases"] == 300
    assert on_ring.evaluate(topn=3)["recall"] == pytest.approx(result["recall"], abs=0.05)


def test_seen_and_unknown_items_and_candidates(on_ring):
    everything = on_ring.recommend([5, "unknown", 6, 9999], topn=500)
    assert everything == on_ring.recommend(np.array([5, 6]), topn=500)
    assert sorted(items_of(everything)) == [item for item in range(200) if item not in (5, 6)]
    allowed = [90, 7, 6, 7, "unknown", 120]
    assert items_of(on_ring.recommend([5, 6], candidates=allowed)) == [i for i in items_of(everything) if i in allowed]
    assert on_ring.recommend([5], candidates=[]) == on_ring.recommend([5], topn=0) == []


def test_an_empty_history_gets_the_popular_items(on_ring):
    counts = np.bincount(np.ravel(ring(2000)))
    for history in ([], ["unknown"]):
        assert counts[items_of(on_ring.recommend(history))].tolist() == sorted(counts, reverse=True)[:10]


def test_evaluate_agrees_with_the_lists():
    shop = fitted(aisles(1000))
    sessions = [*aisles(300, seed=1), [1, "unknown"], ["unknown", shop.items[0]], [4, 4], [1]]
    lists = map(items_of, shop.recommend_batch([session[:-1] for session in sessions[:-1]]))
    popular = ([item for item in shop.items if item not in session[:-1]][:10] for session in sessions[:-1])
    result = shop.evaluate(sessions)
    for prefix, found in (("", lists), ("popularity_", popular)):
        places = [each.index(s[-1]) for each, s in zip(found, sessions, strict=False) if s[-1] in each]
        assert result[f"{prefix}recall"] == pytest.approx(len(places) / 303)
        assert result[f"{prefix}ndcg"] == pytest.approx(sum(1 / math.log2(place + 2) for place in places) / 303)


def test_a_batch_gives_what_single_calls_do(on_ring):
    histories = [[], [3], list(range(150)), ["unknown"]]
    for history, found in zip(histories, on_ring.recommend_batch(iter(histories), 3), strict=True):
        assert dict(found) == pytest.approx(dict(on_ring.recommend(history, 3)), abs=1e-4)


def test_attributes_count_only_if_they_help(on_aisles):
    sessions, rng = aisles(500, seed=1), np.random.default_rng(0)
    plain = fitted(aisles(1000))
    assert on_aisles.weights["attributes"] > 1
    assert on_aisles.evaluate(sessions)["recall"] > plain.evaluate(sessions)["recall"] + 0.05
    noise = fitted(ring(2000), {item: [int(rng.integers(20))] for item in range(200)})
    assert noise.weights["attributes"] == 0 and noise.evaluate(ring(300, seed=1), topn=3)["recall"] > 0.9


def test_new_items_enter_by_their_attributes(on_aisles):
    assert "lost" not in on_aisles.items
    assert "new" in items_of(on_aisles.recommend([211, 212], topn=30))
    grown = pickle.loads(pickle.dumps(on_aisles))
    assert grown.add_items({"newer": ["aisle:9"], 211: ["aisle:9"], "lost": []}) == ["newer"]
    assert {item // 30 for item in items_of(grown.recommend(["newer"]))} == {9}
    assert items_of(grown.recommend([271], candidates=["new", "newer"])) == ["newer", "new"]
    assert "newer" not in on_aisles.items


def test_baskets_have_no_order_and_may_repeat():
    baskets = [sorted(basket) for basket in aisles(3000, items=100, size=10)]
    recommender = fitted(baskets, ordered=False)
    assert dict(recommender.recommend([11, 35])) == pytest.approx(dict(recommender.recommend([35, 11])), abs=1e-4)
    assert sorted(items_of(recommender.recommend([19], topn=9))) == list(range(10, 19))
    assert 19 in items_of(fitted(baskets, repeats=True).recommend([19], topn=100))


def test_held_out_items_leave_the_corpus():
    sessions = [[1000 * user + step for step in range(length)] for user, length in enumerate([1, 2, 5, 40] * 50)]
    words = _core.WordTable()
    rest, cases = hold_out(words, words.encode_sentences(iter(sessions), 10**6)[0], seed=1, longest=30)
    left = [words.keys(part >> 1) for part in np.split(rest, np.flatnonzero(rest & 1)[:-1] + 1)]
    answers = {case[-1] for case in cases}
    assert left == [[item for item in session if item not in answers] for session in sessions]
    assert 100 < len(cases) <= 120
    assert all(case == list(range(max(case[-1] // 1000 * 1000, case[-1] - 30), case[-1] + 1)) for case in cases)


def test_saved_mapped_and_pickled(on_aisles, tmp_path):
    on_aisles.save(path := tmp_path / "shop.w2v")
    for other in (Recommender.load(path), Recommender.load(path, mmap="r"), pickle.loads(pickle.dumps(on_aisles))):
        assert other.recommend([5, "new"]) == on_aisles.recommend([5, "new"])
        assert other.evaluate() == on_aisles.evaluate() and other.add_items({"x": ["aisle:1"]}) == ["x"]
    assert pickle.loads(pickle.dumps(Recommender(seed=4))).fit(S).items
    small(S).save(path)
    with pytest.raises(ValueError, match=r"Word2Vec\.load"):
        Recommender.load(path)


def test_any_corpus_gives_the_same_recommender(tmp_path):
    sessions = [list(map(str, session)) for session in ring(200)]
    events = [(user, item, time) for user, session in enumerate(sessions) for time, item in enumerate(session)]
    forms = iter(sessions), write_corpus(tmp_path / "sessions.txt", sessions), Sessions(events)
    expected = fitted(sessions).recommend(["7"])
    assert all(fitted(form).recommend(["7"]) == expected for form in forms)


@pytest.mark.parametrize(
    ("call", "error", "cause"),
    [
        (lambda _: Recommender(window=3), TypeError, "no setting 'window'"),
        (lambda _: Recommender().recommend([1]), RuntimeError, "not been fitted"),
        (lambda _: Recommender().fit([]), ValueError, "no sessions"),
        (lambda _: Recommender().fit([["a"], ["b"]]), ValueError, "two items"),
        (lambda _: Recommender().fit([[1, 2]], {"1": ["x"]}), ValueError, "none of the sessions"),
        (lambda _: Recommender().fit([[1, 2]], {1: "brand"}), TypeError, "must be a list"),
        (lambda _: Recommender().fit([[1, 2]]).evaluate(), ValueError, "too few"),
        (lambda shop: shop.recommend("12"), TypeError, "not a str"),
        (lambda shop: shop.recommend(["12"]), ValueError, "convert your items with int"),
        (lambda shop: shop.recommend([1.5]), TypeError, "str or an int"),
        (lambda shop: shop.recommend([1], topn=-1), ValueError, "topn"),
        (lambda shop: shop.add_items({"new": ["x"]}), RuntimeError, "attributes"),
    ],
)
def test_refusals(on_ring, call, error, cause):
    with pytest.raises(error, match=cause):
        call(on_ring)


def test_files_of_attributes(tmp_path):
    frame = pd.DataFrame({"sku": [7, 8, None], "brand": ["Acme Co", None, "x"], "size": [None, 2, 3]})
    frame.to_csv(tmp_path / "a.csv")
    frame.to_parquet(tmp_path / "a.parquet")
    for name in ("a.csv", "a.parquet"):
        assert read_attributes(tmp_path / name, Reading()) == {"7": ["brand:Acme Co"], "8": ["size:2"]}
    (tmp_path / "a.txt").write_text("\ufeff7 soap\r\n\r\n8\tsoap red\r\n7 blue\r\n", "utf-8", newline="")
    assert read_attributes(tmp_path / "a.txt", Reading()) == {"7": ["soap", "blue"], "8": ["soap", "red"]}


def test_the_command(cli):
    rows = [(user, item, time) for user, session in enumerate(ring(1000)) for time, item in enumerate(session)]
    pd.DataFrame(rows, columns=["who", "sku", "at"]).to_parquet("events.parquet")
    Path("attributes").write_text("50 red\n51 red\n777 red\n")
    Path("stock").write_text("52\n777\n")
    cli("recommend", "events.parquet", "--sessions", "who,sku,at", "--attributes", "attributes", "-o", "shop.w2v")
    shop = Recommender.load("shop.w2v")
    asked = cli("recommend", "shop.w2v", 50, "unknown", "--json", "-n", 2)
    assert [tuple(each.values()) for each in json.loads(asked.out)] == shop.recommend(
        [50], 2
    ) and "unknown" in asked.err
    lines = cli("recommend", "shop.w2v", "--histories", "-", "--candidates", "stock", stdin="50\n\n52\n").out
    assert [{each["item"] for each in json.loads(line)} for line in lines.splitlines()] == [{52, 777}, {52, 777}, {777}]
    write_corpus(Path("test"), [map(str, session) for session in ring(50, seed=1)])
    assert json.loads(cli("recommend", "shop.w2v", "--evaluate", "test", "--json").out) == [shop.evaluate(ring(50, 1))]
    assert json.loads(cli("info", "shop.w2v", "--json").out)["kind"] == "recommender"
    assert "is for fitting" in cli("recommend", "shop.w2v", "--baskets", status=1).err
    assert cli("recommend", "-", "a", "-n", 1, stdin="a b\nc d\n" * 300).out.split()[2] == "b"
    assert "be lost" in cli("recommend", "test", "-o", "test", status=1).err


def test_attributes_from_a_data_frame():
    frame = pd.DataFrame({"sku": [-1, 2, 3], "brand": ["Acme", None, "Acme"], "tags": [["a", "b"], ["b"], None]})
    expected = {"-1": ["brand:Acme", "tags:a", "tags:b"], "2": ["tags:b"], "3": ["brand:Acme"]}
    for form in (frame, frame.set_index("sku"), frame.set_index("sku", drop=False), pa.Table.from_pandas(frame)):
        assert read_attributes(form, Reading()) == expected
    assert set(Recommender(workers=1).fit([[-1, 2]] * 5, frame).items) == {-1, 2, 3}
