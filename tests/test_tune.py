"""`tune`, with scores whose best settings are known."""

import math
import time

import pytest

from tests.helpers import S, topic_purity, topics, write_corpus
from w2v import Walks, Word2Vec, tune
from w2v.callbacks import Callback

SMALL = {"vector_size": 8, "workers": 1}


def test_the_best_model_comes_with_the_table_and_the_corpus_is_read_once(capsys):
    corpus, passes = topics(100), []

    class Counted:
        def __iter__(self):
            passes.append(1)
            return iter(corpus)

    model, trials = tune(Counted(), lambda model: topic_purity(model.wv), trials=10, progress=True, **SMALL)
    first = next(row for row in trials if row["trial"] == 0)
    assert first["score"] == topic_purity(Word2Vec(corpus, **SMALL).wv) < trials[0]["score"] == topic_purity(model.wv)
    assert [row["score"] for row in trials] == sorted((row["score"] for row in trials), reverse=True)
    assert (model.window, len(model.history)) == (trials[0]["window"], trials[0]["epochs"])
    assert len(trials) == 10 and passes == [1] and not model.callbacks
    assert "trials=10" in capsys.readouterr().err


def test_a_space_of_ones_own_with_trials_that_diverge(tmp_path):
    space = {"window": [(0, 2), 3], "alpha": [0.025, 1e6], "epochs": [1, 2], "min_alpha": (0.0, 0.01)}
    path = write_corpus(tmp_path / "raw.txt", [["A,", "b!", "c"]] * 50)
    model, trials = tune(path, lambda m: m.epochs + (m.window == (0, 2)), trials=30, space=space, tokenizer="simple")
    assert (model.window, model.epochs, model.alpha) == ((0, 2), 2, 0.025) and model.tokenize("A!") == ["a"]
    assert math.isnan(trials[-1]["score"]) and trials[-1]["alpha"] == 1e6


def test_it_keeps_to_its_time(monkeypatch):
    """Time passes only in epochs and in scoring, at rates that the search has to find out."""
    now = [0.0]
    monkeypatch.setattr(time, "perf_counter", lambda: now[0])

    class Slow(Word2Vec):
        def _spec(self, settings, rates=None):
            now[0] += 2 if settings.sg else 1
            return super()._spec(settings, rates)

    def score(model):
        now[0] += 3
        return model.epochs

    trials = tune(S, score, seconds=200, model_class=Slow, **SMALL).trials
    assert 150 < now[0] <= 200 and len(trials) >= 4
    now[0] = 0
    assert len(tune(S, score, seconds=0, model_class=Slow, **SMALL).model.history) == 1


def test_walks_and_callbacks():
    class Count(Callback):
        runs = 0

        def on_train_end(self, model):
            self.runs += 1

    tune(Walks([(1, 2), (2, 3)], length=5), lambda _: 0, trials=3, callbacks=[count := Count()], epochs=1, **SMALL)
    assert count.runs == 3


@pytest.mark.parametrize(
    ("arguments", "error", "cause"),
    [
        ({"score": lambda _: (1, 2)}, TypeError, "one number"),
        ({"score": lambda _: math.nan}, RuntimeError, "NaN"),
        ({"score": 3}, TypeError, "function"),
        ({"space": {"window": 5}}, ValueError, "list of choices"),
        ({"space": {"window": (1, 5)}, "window": 2}, ValueError, "both fixed"),
        ({"windoww": 2}, TypeError, "windoww"),
        ({"seconds": -1}, ValueError, "seconds"),
    ],
)
def test_refusals(arguments, error, cause):
    with pytest.raises(error, match=cause):
        tune(S, **{"score": lambda _: 0, "trials": 2} | arguments)
