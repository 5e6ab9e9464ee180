"""Quality scores, in percent, for the vectors of either library."""

from collections import Counter
from typing import Any

import numpy as np

from bench import corpora

Scores = dict[str, float]
EVAL = corpora.DATA / "eval"


def _spearman(vectors: Any, name: str) -> float:
    return 100 * float(vectors.evaluate_word_pairs(str(EVAL / name))[1][0])


def analogies(vectors: Any, name: str = "questions-words.txt") -> float:
    return 100 * float(vectors.evaluate_word_analogies(str(EVAL / name), restrict_vocab=30_000)[0])


def english(vectors: Any) -> Scores:
    return {
        "analogies": analogies(vectors),
        "WordSim-353": _spearman(vectors, "ws-353-all.tsv"),
        "SimLex-999": _spearman(vectors, "simlex-999.tsv"),
    }


def chinese(vectors: Any) -> Scores:
    return {"WordSim-240": _spearman(vectors, "wordsim-240.tsv")}


def _micro_f1(vectors: Any, graph: str) -> Scores:
    """Logistic regression on half the nodes, over five splits; a node gets as many labels as it has."""
    from sklearn.linear_model import LogisticRegression
    from sklearn.multiclass import OneVsRestClassifier
    from sklearn.preprocessing import MultiLabelBinarizer

    rows = [line.split() for line in (corpora.DATA / f"graphs/{graph}.labels").read_text().splitlines()]
    rows = [row for row in rows if row[0] in vectors]
    features = vectors[[row[0] for row in rows]]
    labels = MultiLabelBinarizer().fit_transform([row[1:] for row in rows])
    results = []
    for split in range(5):
        train, test = np.array_split(np.random.default_rng(split).permutation(len(rows)), 2)
        classifier = OneVsRestClassifier(LogisticRegression(max_iter=1000)).fit(features[train], labels[train])
        rank = (-classifier.decision_function(features[test])).argsort(axis=1).argsort(axis=1)
        chosen = rank < labels[test].sum(axis=1, keepdims=True)
        results.append((chosen * labels[test]).sum() / labels[test].sum())
    return {"micro-F1": 100 * float(np.mean(results))}


def cora(vectors: Any) -> Scores:
    return _micro_f1(vectors, "cora")


def blogcatalog(vectors: Any) -> Scores:
    return _micro_f1(vectors, "blogcatalog")


def baskets(vectors: Any) -> Scores:
    """How often the 20 neighbours of a held-out basket's first item hold another of its items."""
    every = [line.split() for line in corpora.all_baskets()]
    counts = Counter(item for basket in every[: corpora.TRAINING_BASKETS] for item in basket)
    commonest = {item for item, _ in counts.most_common(20)}
    hits = []
    for basket in every[corpora.TRAINING_BASKETS :]:
        items = [item for item in basket if item not in commonest and item in vectors]
        if len(items) > 1:
            hits.append(any(key in items[1:] for key, _ in vectors.most_similar(items[0], topn=20)))
    return {"hit rate": 100 * float(np.mean(hits))}


def next_item_recall(vectors: Any, queries: np.ndarray, targets: np.ndarray) -> float:
    """How often a session's last item is among the ten unseen ones whose `targets` best match its row of `queries`."""
    rows, sessions, hits = vectors.key_to_index, corpora.all_sessions(), 0
    for start in range(0, len(sessions), 1000):
        for products, (*seen, last) in zip(queries[start : start + 1000] @ targets.T, sessions[start:], strict=False):
            products[[rows[item] for item in seen]] = -np.inf
            hits += last in rows and (products > products[rows[last]]).sum() < 10
    return 100 * float(hits) / len(sessions)


def beauty(vectors: Any) -> Scores:
    """Recall@10 of each user's last item, by cosine from the one before it."""
    unit = vectors.get_normed_vectors()
    before = [vectors.key_to_index[session[-2]] for session in corpora.all_sessions()]
    return {"recall@10": next_item_recall(vectors, unit[before], unit)}
