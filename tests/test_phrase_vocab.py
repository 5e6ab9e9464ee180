"""`Phrases.vocab` while the model learns."""

import random

import pytest

from w2v import Phrases
from w2v.phrases.counts import PhraseCounts


def sentences(count, words=300):
    rng = random.Random(0)
    tokens = [*map(str, range(words)), 7, "1_2", *["of"] * (words // 5)]
    return [rng.choices(tokens, k=6) for _ in range(count)]


def test_g1_reading_vocab_in_a_learning_loop_spells_out_only_what_is_new(monkeypatch):
    spelled, by_spelling = [], PhraseCounts.by_spelling
    monkeypatch.setattr(PhraseCounts, "by_spelling", lambda *args: spelled.append(len(args[0])) or by_spelling(*args))
    phrases, dicts = Phrases(), []
    for sentence in sentences(500):
        phrases.add_vocab([sentence])
        dicts.append(id(phrases.vocab))
    assert sum(spelled) < 500 * 12 and len(set(dicts[10:])) == 1


@pytest.mark.parametrize("options", [{}, {"connector_words": ["of"]}, {"max_vocab_size": 60}], ids=str)
def test_vocab_is_the_same_however_often_it_is_read(options):
    phrases = Phrases(**options)
    for number, sentence in enumerate(sentences(150, words=20)):
        phrases.add_vocab([sentence] * (100 if number == 70 else 1))
        phrases.delimiter = "_" if number < 100 else "+"
        if number % 3:
            assert phrases.vocab == phrases._counts.by_spelling(phrases.delimiter)


def test_a_vocab_that_was_read_earlier_does_not_change():
    phrases = Phrases([["a", "b", "c"]])
    before = phrases.vocab
    phrases.add_vocab([["a"]])
    counts = phrases.vocab.values()
    phrases.add_vocab([["a"]])
    assert (phrases.vocab["a"], max(counts), before["a"]) == (3, 2, 1)
