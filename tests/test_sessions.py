"""A table of events as a corpus."""

import pickle
import random
from datetime import datetime, timedelta

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest

from tests.helpers import assert_same_model, small
from w2v import Phrases, Sessions, Word2Vec
from w2v.callbacks import Checkpoint
from w2v.corpus import sessions as module

START = datetime(2024, 1, 31, 23)
ROWS = [("bob", "red tea", 3), ("ann", "007", 9), ("ann", "pot", 2), ("bob", "cup", 3), ("ann", "pot", 7200)]
FRAME = pd.DataFrame([(user, item, START + timedelta(seconds=at)) for user, item, at in ROWS])
FRAME.columns = ["user", "item", "time"]
EXPECTED = [["red tea", "cup"], ["pot", "007"], ["pot"]]
FORMS = {
    "tuples": lambda path: ROWS,
    "generator": lambda path: iter(ROWS),
    "dicts": lambda path: FRAME.to_dict("records"),
    "columns": lambda path: FRAME.to_dict("list"),
    "pandas": lambda path: FRAME.astype({"item": "category"}),
    "zoned": lambda path: FRAME.assign(time=FRAME.time.dt.tz_localize("Asia/Tokyo")),
    "arrow": lambda path: pa.concat_tables([pa.table(FRAME[:2]), pa.table(FRAME[2:])]),
    "parquet": lambda path: FRAME.to_parquet(path) or path,
    "csv": lambda path: FRAME.rename(columns=str.title).to_csv(path, sep=";") or path,
    "json": lambda path: FRAME.to_json(path, orient="records", lines=True, date_format="iso") or [str(path)],
}


@pytest.mark.parametrize("form", FORMS.values(), ids=FORMS)
def test_every_form_gives_the_same_sessions(tmp_path, form):
    sessions = Sessions(form(tmp_path / "events"), gap=1800)
    assert list(sessions) == [sessions[at] for at in range(-3, 0)] == EXPECTED
    assert sessions.users == ["bob", "ann", "ann"] and len(sessions) == 3
    assert list(pickle.loads(pickle.dumps(sessions))) == EXPECTED


def test_against_a_plain_loop_over_several_pieces(monkeypatch):
    monkeypatch.setattr(module, "PIECE_TOKENS", 50)
    rng = random.Random(0)
    rows = [(rng.randrange(20), rng.randrange(30), rng.randrange(300)) for _ in range(2000)]
    expected = []
    for user in dict.fromkeys(row[0] for row in rows):
        last = -99
        for _, item, time in sorted((row for row in rows if row[0] == user), key=lambda row: row[2]):
            expected += [[]] if time - last > 5 else []
            expected[-1].append(item)
            last = time
    sessions = Sessions(np.array(rows), gap=5)
    assert list(sessions) == expected
    assert_same_model(small(sessions), small(expected))
    assert Phrases(sessions).vocab == Phrases(expected).vocab


def test_gaps_and_order():
    for gap in (timedelta(minutes=30), pd.Timedelta("30min"), np.timedelta64(30, "m"), 7):
        assert list(Sessions(FRAME, gap=gap)) == EXPECTED
    assert len(Sessions(FRAME, gap=6.9)) == 4
    assert list(Sessions(FRAME))[1] == ["pot", "007", "pot"]
    assert list(Sessions(FRAME, time=None))[1] == ["007", "pot", "pot"]


def test_incomplete_rows_are_passed_over_and_ids_stay_whole(caplog):
    frame = pd.DataFrame({"user": ["a", " ", "a ", "a", "a"], "item": [7, 8, 9, None, 5], "time": [2, 1, 1, 1, None]})
    (session,) = Sessions(frame)
    assert session == [9, 7] and type(session[0]) is int and "3 of 5" in caplog.text


@pytest.mark.parametrize(
    ("later", "earlier", "time_format"),
    [
        ("10", "9.5", None),
        ("2024-01-02", "2024-01-01 23:59", None),
        ("2024/01/02", "2024/01/01", None),
        ("2024-01-01T01:00:00-05:00", "2024-01-01T05:00:00Z", None),
        ("2024-01-02 00:00:00 UTC", "2024-01-01 00:00:00.123456789 UTC", None),
        ("01/02/2024", "02/01/2024", "%d/%m/%Y"),
    ],
)
def test_times_as_text(later, earlier, time_format):
    assert list(Sessions([("u", "b", later), ("u", "a", earlier)], time_format=time_format)) == [["a", "b"]]


def test_bad_input_names_its_cause():
    for events, options, error, message in (
        ([("u", "a", "01/02/2024")], {}, ValueError, "'01/02/2024'.*time_format="),
        ([("u", "a", "2024-01-01"), ("u", "a", "soon")], {}, ValueError, "soon"),
        ([("u", "a", "2024")], {"time_format": "%d/%m"}, ValueError, "does not have the format"),
        (FRAME, {"item": "sku"}, ValueError, "no column 'sku'. Its columns are 'user', 'item', 'time'"),
        (FRAME, {"item": "time"}, TypeError, "text or whole numbers"),
        ([("u", 1.5, 1)], {}, TypeError, "text or whole numbers"),
        ([("u", 1, 1), ("u", "a", 2)], {}, TypeError, "one type"),
        ([("u", "a")], {}, TypeError, "tuple of user, item, time"),
        (ROWS, {"gap": timedelta(1)}, TypeError, "in their unit"),
        (ROWS, {"gap": -1}, ValueError, "gap must be"),
        (ROWS, {"gap": 1, "time": None}, ValueError, "needs the column"),
        ([], {}, ValueError, "no events"),
    ):
        with pytest.raises(error, match=message):
            Sessions(events, **options)


def test_the_command(tmp_path, cli):
    FRAME.to_csv(path := tmp_path / "events.csv", header=False, index=False)
    cli("train", path, "-o", "m", "--sessions", "0,1,2", "--gap", 60, "--min-count", 1, "-q")
    assert Word2Vec.load("m").corpus_count == 3 and "red tea" in Word2Vec.load("m").wv
    assert "--gap needs --sessions" in cli("train", path, "-o", "m", "--gap", 60, status=1).err
    with pytest.raises(ValueError, match="also an input"):
        small(Sessions(path, 0, 1, 2), callbacks=[Checkpoint(path)])
