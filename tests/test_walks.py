"""Random walks: their chances against node2vec's formula, the forms of a graph, and training on them."""

import gzip
import pickle
from collections import Counter, defaultdict
from itertools import combinations

import numpy as np
import pandas as pd
import pytest
from scipy import sparse, stats

from tests.helpers import assert_same_model, small
from w2v import Walks, Word2Vec
from w2v.callbacks import Callback
from w2v.corpus import walks as module


def chances(matrix, before, node, p, q):
    """Grover and Leskovec (2016), section 3.2.2. The first step of a walk has no node before it."""
    bias = (
        1 if before is None else np.where(np.arange(len(matrix)) == before, 1 / p, np.where(matrix[before], 1, 1 / q))
    )
    return matrix[node] * bias / (matrix[node] * bias).sum()


def fit(walks, matrix, p, q):
    """The p-value of a chi-squared test of all the steps of `walks` against the formula."""
    seen = defaultdict(lambda: np.zeros(len(matrix)))
    for (before, node, following), count in Counter(
        step for walk in walks for step in zip([None, *walk], walk, walk[1:], strict=False)
    ).items():
        seen[before, node][following] = count
    statistic = freedom = 0
    for (before, node), counts in seen.items():
        expected = counts.sum() * chances(matrix, before, node, p, q)
        assert not counts[expected == 0].any()
        enough = expected > 5
        statistic += ((counts - expected)[enough] ** 2 / expected[enough]).sum()
        freedom += enough.sum() - (enough.any() and expected[~enough].sum() < 1)
    return stats.chi2.sf(statistic, freedom)


@pytest.mark.parametrize(("p", "q"), [(1, 1), (0.5, 2), (2, 0.5), (0.1, 0.3), (4, 1), (1e6, 1e6), (1, 1e-3)])
@pytest.mark.parametrize("weighted", [False, True])
@pytest.mark.parametrize("directed", [False, True])
def test_steps_follow_the_formula(p, q, weighted, directed):
    rng = np.random.default_rng(1)
    matrix = (rng.random((12, 12)) < 0.4) * (rng.uniform(0.2, 3, (12, 12)) if weighted else 1.0)
    matrix[11] = 0  # with directions, this is a dead end
    matrix = matrix if directed else np.triu(matrix)
    rows = np.column_stack([*matrix.nonzero(), matrix[matrix > 0]])[:, : 2 + weighted]
    walks = list(Walks(rows, per_node=700, length=12, p=p, q=q, directed=directed))
    matrix = np.maximum(matrix, matrix.T) if not directed else matrix
    assert fit(walks, matrix, p, q) > 1e-4
    assert p > 100 or fit(walks, matrix, 1.3 * p, q) < 1e-4 or q < 0.01
    assert all(len(walk) == 12 or not matrix[walk[-1]].any() for walk in walks)
    assert Counter(walk[0] for walk in walks) == dict.fromkeys(range(12), 700)


def steps(edges, **options):
    """How often each edge is the first step of a walk, in tenths of its node's walks."""
    counts = Counter((str(walk[0]), str(walk[-1])) for walk in Walks(edges, 3000, 2, **options))
    return {edge: round(count / 300) for edge, count in counts.items()}


WEIGHTED = {("0", "1"): 2, ("0", "2"): 8, ("1", "0"): 10, ("2", "0"): 10}
PLAIN = WEIGHTED | {("0", "1"): 5, ("0", "2"): 5}
TEXTS = {
    "a.txt": "0 1 1\n0 2 4",
    "snap.txt": "\ufeff# A graph\r\n# From\tTo\r\n0\t1\t0.5\r\n\r\n0\t2\t2e0\r\n",
    "header.txt": "u v weight\n0 1 1\n0 2 4\n",
    "networkx.edgelist": "0 1 {}\n0 2 {'colour': 'red', 'weight': np.float64(4.0)}\n",
    "commas.edges": "% A graph\n0,1,1\n0,2,3\n2,0,1\n",
    "gephi.csv": "Id;Target;Source;Weight\n7;1;0;1\n8;2;0;4\n",
    "padded.csv": "first, second, weight\n0, 1, 1\n0, 2, 4\n0,,4\n",
    "titled.csv": "My graph,,\n,,\nsource,target,weight\n0,1.0,1\n0,2.0,4\n",
    "spaces.csv": "0 1 1\n0 2 4\n",
    "a.jsonl": '{"weight": 1, "src": 0, "dst": 1}\n{"src": 0, "dst": 2, "weight": 4.0}',
}


@pytest.mark.parametrize("name", TEXTS)
def test_files_of_edges(tmp_path, name):
    (path := tmp_path / f"{name}.gz").write_bytes(gzip.compress(TEXTS[name].encode()))
    assert steps(path) == WEIGHTED
    assert steps(tmp_path, weight=False) == PLAIN


def test_edges_in_memory(tmp_path):
    rows = [(0, 1, 1), (0, 2, 4), (1, 2, 0)]
    frame = pd.DataFrame(rows, columns=["a", "b", "n"])
    matrix = sparse.csr_array([[0, 1, 4], [1, 0, 0], [4, 0, 0]])
    for edges in (rows, iter(rows), np.array(rows, float), pd.DataFrame(rows), matrix):
        assert steps(edges) == WEIGHTED
    assert steps(sparse.triu(matrix), directed=False) == steps(frame, weight="n") == WEIGHTED
    assert steps(matrix, weight=False) == steps(frame[:2]) == steps([(0, 1), (1, 0), (0, 1), (2, 0)]) == PLAIN
    frame.to_parquet(tmp_path / "a.parquet")
    assert steps(tmp_path, source="b", target="a", weight=2) == WEIGHTED


def test_any_ids_and_lone_nodes(tmp_path):
    assert Walks([("new york", 7), (2**70, (1, 2)), ("7", None)]).nodes == ["new york", 7, 2**70, "(1, 2)"]
    (tmp_path / "a.adjlist").write_text("#make.py --small\n# GMT\n#\n0 1 2\n1 0\n#tag\n")
    assert steps(tmp_path / "a.adjlist") == PLAIN | {("#tag", "#tag"): 10}
    (tmp_path / "cities.txt").write_text("New York\tLos Angeles\nRome\t007\n")
    assert set(Walks(tmp_path / "cities.txt").nodes) == {"New York", "Los Angeles", "Rome", "007"}
    assert Walks(sparse.coo_array(([1], ([0], [1])), shape=(3, 3))).nodes == [0, 1, 2]


def test_bad_input_names_its_cause(tmp_path):
    (tmp_path / "lists.txt").write_text("0 1 2\n1 0\n")
    (tmp_path / "labels.txt").write_text("0 1 likes\n")
    (tmp_path / "empty.txt").write_text("# nothing\n")
    for edges, options, error, message in (
        (tmp_path / "lists.txt", {}, ValueError, "'1 0'.*adjlist"),
        (tmp_path / "labels.txt", {}, ValueError, "likes.*weight=False"),
        (tmp_path / "labels.txt", {"source": "from"}, ValueError, "no column 'from'"),
        (tmp_path / "empty.txt", {}, ValueError, "no edges"),
        ([(0, 1, -1)], {}, ValueError, "at least 0"),
        ([(0, 1, np.nan)], {}, ValueError, "finite"),
        ([(0, 1, 2, 3)], {}, TypeError, "an edge must be"),
        ({0: [1]}, {}, TypeError, "edges must be"),
        (np.eye(5), {}, ValueError, "adjacency matrix"),
        (np.array([[0.5, 1]]), {}, TypeError, "whole numbers"),
        (sparse.csr_array((2, 3)), {}, ValueError, "square"),
        *(([(0, 1)], {name: 0}, ValueError, f"{name} must be") for name in ("p", "q", "length", "per_node")),
    ):
        with pytest.raises(error, match=message):
            Walks(edges, **options)


CLIQUES = [pair for first in (0, 10, 20) for pair in combinations(range(first, first + 10), 2)] + [(9, 10), (19, 20)]


def test_walks_follow_from_the_seed_and_the_epoch_alone(monkeypatch):
    walks = Walks(CLIQUES, length=9, p=0.5, q=2)
    first, second = list(walks), list(walks.epoch(1))
    assert len(first) == len(walks) == 300 and len({*map(tuple, first + second)}) == 600
    assert [walk[0] for walk in first[:30]] != [walk[0] for walk in first[30:60]]
    assert first != list(Walks(CLIQUES, length=9, p=0.5, q=2, seed=2))
    for size in (100, 1000):
        monkeypatch.setattr(module, "PIECE_TOKENS", size)
        assert list(pickle.loads(pickle.dumps(walks)).epoch(1)) == second


class Stop(Callback):
    def on_epoch_end(self, model):
        model.stop_training = len(model.history) == 2


def test_nodes_of_the_wrong_type_are_refused():
    model = small([["0", "1"]] * 9)
    model.history.clear()
    model.train_count = 0
    with pytest.raises(ValueError, match="has the int"):
        model.train(Walks([(0, 1)]), total_examples=20, epochs=1)


def test_the_command(tmp_path, cli):
    (path := tmp_path / "edges.txt").write_text("".join(f"{a} {b}\n" for a, b in CLIQUES))
    flags = ["train", path, "-o", "m", "--walks", "--per-node", 6, "--length", 9, "--q", 2, "-q"]
    cli(*flags, "--seed", 3, "--workers", 1, "--checkpoint", "c")
    assert_same_model(Word2Vec.load("m"), Word2Vec(Walks(path, 6, 9, q=2, seed=3), seed=3, workers=1))
    cli(*flags, "--resume", "c")
    assert "--length needs --walks" in cli("train", path, "-o", "m", "--length", 9, status=1).err
