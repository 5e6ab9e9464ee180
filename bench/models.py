"""The scores of the count-based baseline beside word2vec's, and of two passes of phrases."""

import time

import w2v
from bench import corpora, measure, scores


def main() -> None:
    path = corpora.english()
    models = {
        "skip-gram": lambda: w2v.Word2Vec(corpus_file=path, sg=1).wv,
        "CBOW": lambda: w2v.Word2Vec(corpus_file=path).wv,
        "co-occurrence, PPMI": lambda: w2v.Cooccurrence(path, window=5, min_count=5).factorize(100),
        "co-occurrence, raw": lambda: w2v.Cooccurrence(path, window=5, min_count=5).factorize(100, "raw"),
    }
    measure.print_header("model", "seconds", "analogies", "WordSim-353", "SimLex-999")
    for name, make in models.items():
        started = time.perf_counter()
        vectors = make()
        measure.print_row(
            name, f"{time.perf_counter() - started:.0f}", *(f"{s:.1f}" for s in scores.english(vectors).values())
        )

    corpus = w2v.LineSentence(path)
    for _ in range(2):
        corpus = w2v.Phrases(corpus, connector_words=w2v.ENGLISH_CONNECTOR_WORDS).freeze()[corpus]
    accuracy, sections = w2v.Word2Vec(corpus, sg=1).wv.evaluate_word_analogies(scores.EVAL / "questions-phrases.txt")
    asked = len(sections[-1]["correct"]) + len(sections[-1]["incorrect"])
    print(f"\nTwo passes of phrases, then skip-gram: {100 * accuracy:.1f}% of {asked} phrase analogies")


if __name__ == "__main__":
    main()
