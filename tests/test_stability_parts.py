"""Words made of parts train as steadily as plain words, however many of them share a part."""

import numpy as np
import pytest

from bench.lockstep import train_in_lock_step
from tests.helpers import every_mode
from tests.plain_loop import plain_loss
from tests.test_stability import draw_corpus, draw_settings, largest_weight, nearest_share_the_topic, sessions
from w2v import FastText
from w2v.training import tuning

KINDS = {
    "n-grams": {"model_class": FastText, "min_n": 1},  # every number shares its digits with many others
    "one attribute for all": {"attributes": lambda item: ["all"], "own_weight": 0.2},
}


@pytest.fixture
def long_stretches(monkeypatch):
    """Give a small corpus stretches in which many words meet, and which 64 workers can share."""
    monkeypatch.setattr(tuning, "SHORTEST_STRETCH", 1 << 13)
    monkeypatch.setattr(tuning, "SMALLEST_BLOCK", 1 << 7)


@pytest.mark.parametrize("kind", KINDS.values(), ids=KINDS)
@pytest.mark.parametrize("seed", range(12))
def test_any_corpus_and_settings_stay_near_the_model_without_parts(seed, kind):
    rng = np.random.default_rng(seed)
    (shape, sentences), settings = draw_corpus(rng), draw_settings(rng) | {"shuffle": True}
    settings |= {"alpha": None} if seed % 2 else {}
    ours, plain = train_in_lock_step(sentences, **settings, **kind), train_in_lock_step(sentences, **settings)
    assert largest_weight(ours) < 3 * largest_weight(plain) + 3, (shape, settings)
    assert plain_loss(ours, sentences) < 1.6 * plain_loss(plain, sentences) + 0.1, (shape, settings)


@every_mode
@pytest.mark.parametrize("workers", [1, 64])
@pytest.mark.usefixtures("long_stretches")
def test_an_attribute_that_every_item_has_does_no_harm(mode, workers):
    corpus, settings = sessions(8000, 25, 20, (5, 15)), {"vector_size": 24, "workers": workers, **mode}
    model = train_in_lock_step(corpus, **settings, **KINDS["one attribute for all"])
    assert largest_weight(model) < 10 and nearest_share_the_topic(model, 20) > 0.97


@pytest.mark.parametrize("options", [{"workers": 1}, {"workers": 64}, {"workers": 64, "deterministic": True}], ids=str)
@pytest.mark.usefixtures("long_stretches")
def test_words_that_share_most_of_their_ngrams_learn_steadily(options):
    corpus = [[f"https://example.com/{item}" for item in items] for items in sessions(6000, 25, 20, (5, 15))]
    model = train_in_lock_step(corpus, model_class=FastText, sg=1, vector_size=24, **options)
    losses = [epoch.loss for epoch in model.history]
    assert largest_weight(model) < 10 and losses == sorted(losses, reverse=True) and losses[-1] < 0.7 * losses[0]


@pytest.mark.usefixtures("long_stretches")
def test_it_is_the_limit_on_the_load_that_keeps_them_steady(monkeypatch):
    corpus, settings = sessions(3000, 25, 20, (5, 15)), {"sg": 1, "vector_size": 24} | KINDS["one attribute for all"]
    steady = train_in_lock_step(corpus, **settings)
    monkeypatch.setattr(tuning, "MOST_LOAD", 1e9)
    monkeypatch.setattr(tuning, "LARGEST_WEIGHT", 1e30)  # so that the run goes on, however far it diverges
    assert train_in_lock_step(corpus, **settings).history[1].loss > 2 * steady.history[1].loss
