"""Doc2Vec beside gensim's: python -m bench.documents [speed] [reuters] [reuters-gensim]

Speed is for the English corpus with a document on each line, and two workers. gensim is timed on one epoch, and that
is multiplied by the number of epochs. The Reuters scores are the accuracy of a classifier that is trained on `dv` and
tested on inferred vectors.
"""

import sys
import time
from itertools import islice
from typing import Any

import gensim.models
import numpy as np
from sklearn.linear_model import LogisticRegression
from sklearn.preprocessing import normalize

import w2v
from bench import corpora
from bench.measure import print_header, print_ratio, print_row, seconds

MODES = {"PV-DBOW": {"dm": 0}, "PV-DM": {"dm": 1}}
EPOCHS, WORKERS, INFERRED = 10, 2, 2000


def speed() -> None:
    path = str(corpora.english())
    new = [document.words for document in islice(w2v.TaggedLineDocument(path), INFERRED)]
    print_header("job", "gensim", "w2v", "speed")
    counted = gensim.models.Doc2Vec()
    counting = seconds(lambda: counted.build_vocab(corpus_file=path), patience=0)
    for name, mode in MODES.items():
        theirs = gensim.models.Doc2Vec(workers=WORKERS, **mode)
        theirs.reset_from(counted)
        started = time.perf_counter()
        theirs.train(corpus_file=path, total_words=counted.corpus_total_words, epochs=1)
        epoch, started = time.perf_counter() - started, time.perf_counter()
        ours = w2v.Doc2Vec(corpus_file=path, workers=WORKERS, epochs=EPOCHS, **mode)
        whole = time.perf_counter() - started
        print_ratio(f"{name}: count, and train {EPOCHS} epochs", counting + EPOCHS * epoch, whole)
        print_ratio(f"{name}: one epoch", epoch, ours.total_train_time / EPOCHS)
        print_inference(name, theirs, ours, new)


def print_inference(name: str, theirs: Any, ours: w2v.Doc2Vec, new: list[list[str]]) -> None:
    loop = seconds(lambda: [theirs.infer_vector(words, epochs=EPOCHS) for words in new], patience=0)
    print_ratio(f"{name}: infer_vectors, {len(new):,} documents", loop, seconds(lambda: ours.infer_vectors(new), 1))
    print_ratio(f"{name}: infer_vector on each", loop, seconds(lambda: [ours.infer_vector(words) for words in new], 1))


def reuters_part(part: str) -> tuple[list[list[str]], list[str]]:
    rows = [line.split("\t") for line in corpora.unpacked("reuters-r8.tsv").read_text().splitlines()]
    return [text.split() for each, _, text in rows if each == part], [label for each, label, _ in rows if each == part]


def reuters_score(library: Any, **settings: Any) -> float:
    (train, labels), (test, answers) = reuters_part("train"), reuters_part("test")
    model = library.Doc2Vec([w2v.TaggedDocument(words, [tag]) for tag, words in enumerate(train)], **settings)
    inferred = np.array([model.infer_vector(words) for words in test])
    classifier = LogisticRegression(alpha=1 / 10, max_iter=1000).fit(normalize(model.dv.vectors), labels)
    return 100 * classifier.score(normalize(inferred), answers)


def reuters(library: Any = w2v) -> None:
    print_header("Reuters R8, epochs=20", "seed 1", "seed 2", "seed 3")
    for name, mode in MODES.items():
        scores = (reuters_score(library, epochs=20, workers=WORKERS, seed=seed, **mode) for seed in (1, 2, 3))
        print_row(name, *(f"{score:.1f}" for score in scores))


if __name__ == "__main__":
    jobs = {"speed": speed, "reuters": reuters, "reuters-gensim": lambda: reuters(gensim.models)}
    for job in sys.argv[1:] or ["speed", "reuters"]:
        jobs[job]()
        print()
