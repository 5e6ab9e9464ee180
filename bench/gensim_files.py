"""How long it takes to load what gensim saved: python -m bench.gensim_files"""

from functools import partial
from pathlib import Path
from typing import Any

import gensim.models

import w2v
from bench import corpora
from bench.measure import compare, print_header


def model_of(words: int, **settings: Any) -> Any:
    model = gensim.models.Word2Vec(min_count=1, **settings)
    model.build_vocab_from_freq({f"word{rank}": 10**7 // rank for rank in range(1, words + 1)})
    return model


def phrases() -> Any:
    sentences = gensim.models.word2vec.LineSentence(corpora.english_start(corpora.SLICE_LINES))
    return gensim.models.Phrases(sentences, connector_words=w2v.ENGLISH_CONNECTOR_WORDS)


FILES = {
    "a million vectors": ("KeyedVectors", lambda: model_of(10**6).wv),
    "a model of 300,000 words": ("Word2Vec", lambda: model_of(300_000)),
    "the same with hs=1": ("Word2Vec", lambda: model_of(300_000, hs=1, negative=0)),
    "phrases of 30,000 lines": ("Phrases", phrases),
}


def saved(number: int, make: Any) -> str:
    def write(folder: Path) -> None:
        folder.mkdir(exist_ok=True)
        make().save(str(folder / "saved"))

    return str(corpora.cached(f"gensim-file-{number}", write) / "saved")


if __name__ == "__main__":
    print_header("file", "gensim", "w2v", "speed", "")
    for number, (label, (kind, make)) in enumerate(FILES.items()):
        path = saved(number, make)
        compare(label, *(partial(getattr(library, kind).load, path) for library in (gensim.models, w2v)))
