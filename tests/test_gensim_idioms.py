"""gensim's import paths, helpers and idioms."""

import io
import math
import random

import gensim.utils
import numpy as np
import pytest

from tests.helpers import S, keyed, python, small
from w2v import KeyedVectors, LineSentence, Phrases, Word2Vec, utils
from w2v.corpus.readers import decoded_sentences
from w2v.corpus.tokenizers import tokenized_pieces

ALPHABET = "aaabbcDE   _1.,'\n\t\x00éÉİΣßǅ²٣中ह्ि\u0301\u00a0\u2003—😀\ud800"


def texts(seed):
    rng = random.Random(seed)
    alphabets = [ALPHABET, ALPHABET[:17], "abé ", "abcdefghij" * 2 + " "]
    return ["".join(rng.choices(rng.choice(alphabets), k=rng.randrange(60))) for _ in range(2000)]


@pytest.mark.parametrize("options", [{}, {"deacc": True, "min_len": 1, "max_len": 4}], ids=str)
def test_text_is_split_as_gensim_splits_it(options):
    for text in [*texts(0), b"caf\xc3\xa9 \xff bytes"]:
        assert utils.simple_preprocess(text, **options) == gensim.utils.simple_preprocess(text, **options)
        assert list(utils.tokenize(text, errors="ignore")) == list(gensim.utils.tokenize(text, errors="ignore"))


@pytest.mark.parametrize("corpus", [texts(1), ["", "1 a"], [""]], ids=["random", "no word", "empty"])
def test_simple_preprocess_gives_the_same_tokens_as_a_tokenizer(corpus):
    fast, plain = (
        list(tokenized_pieces(corpus, split, 1)) for split in (utils.simple_preprocess, gensim.utils.simple_preprocess)
    )
    assert list(decoded_sentences(fast)) == list(decoded_sentences(plain))
    for ours, theirs in zip(fast, plain, strict=True):
        assert (ours.sentences, ours.words.counts().tolist()) == (theirs.sentences, theirs.words.counts().tolist())


def reloaded(saved):
    saved.save(stream := io.BytesIO())
    return type(saved).load(io.BytesIO(stream.getvalue()))


def test_simple_preprocess_is_saved_as_a_tokenizer():
    phrases = Phrases(["New York!"] * 10, min_count=1, threshold=0.1, tokenizer=utils.simple_preprocess)
    assert Word2Vec(phrases=reloaded(phrases)).tokenize("I love New York.") == ["love", "new_york"]


def test_sentences_are_saved_as_lines(tmp_path):
    utils.save_as_line_sentence(S, tmp_path / "corpus.gz")
    assert list(LineSentence(tmp_path / "corpus.gz")) == S


def test_the_helpers_need_no_gensim():
    code = """if True:
        import sys
        sys.modules["gensim"] = None
        import w2v as gensim
        assert "w2v.test" not in sys.modules
        print(gensim.test.utils.common_texts[5], gensim.parsing.preprocessing.remove_stopwords("in the end"))
        try:
            gensim.test.utils.datapath("lee.cor")
        except FileNotFoundError as error:
            print(error)
    """
    assert python(code).startswith("['trees'] end\nlee.cor comes with gensim")


def test_the_vectors_of_a_model_file_have_wv(tmp_path):
    (model := small(S)).save(tmp_path / "m")
    assert KeyedVectors.load(tmp_path / "m").wv["a"].tolist() == model.wv["a"].tolist()


def test_changes_reach_a_file_that_is_mapped_for_writing(tmp_path):
    small(S).save(path := tmp_path / "m")
    for value in (1, 2):
        KeyedVectors.load(path, mmap="r+").vectors[0] = value
        assert np.all(Word2Vec.load(path).wv.vectors[0] == value)
    before = path.read_bytes()
    with pytest.raises(ValueError, match="mmap must be"):
        KeyedVectors.load(path, mmap="w+")
    assert path.read_bytes() == before


def test_phrases_take_an_infinite_size():
    assert reloaded(Phrases(S, max_vocab_size=math.inf)).vocab == Phrases(S).vocab


@pytest.mark.parametrize("make", [lambda: keyed(a=[1]), lambda: Phrases(S)])
def test_lifecycle_events_are_saved(make):
    saved = make()
    assert saved.lifecycle_events == []
    saved.add_lifecycle_event("cleaned", rows=3)
    assert [(event["event"], event["rows"]) for event in reloaded(saved).lifecycle_events] == [("cleaned", 3)]
    saved.lifecycle_events = None
    saved.add_lifecycle_event("unrecorded")
    assert saved.lifecycle_events is None
