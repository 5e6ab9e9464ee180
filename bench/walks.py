"""From BlogCatalog's edges to vectors, with `Walks` and with pecanpy and gensim, at node2vec's usual settings.

pecanpy needs a Python of its own: python -m venv DIR && DIR/bin/pip install pecanpy
"""

import argparse
import json
import subprocess
import tempfile
import time
from pathlib import Path

import w2v
from bench import corpora, measure, scores
from w2v.machine import usable_cores

SIZE, WINDOW, LENGTH = 128, 10, 80
# A first run on a tiny graph keeps the start of Numba out of the time. pecanpy counts steps, and not nodes.
PECANPY = """
import json, sys, time
from gensim.models import Word2Vec
from pecanpy import pecanpy
edges, tiny, output, p, q, per_node, length, size, window, workers = json.loads(sys.argv[1])
for path in (tiny, edges):
    started = time.perf_counter()
    graph = (pecanpy.FirstOrderUnweighted if p == q == 1 else pecanpy.SparseOTF)(p=p, q=q, workers=workers)
    graph.read_edg(path, weighted=False, directed=False)
    walks = graph.simulate_walks(per_node, length - 1)
    walked = time.perf_counter()
    model = Word2Vec(walks, vector_size=size, window=window, sg=1, min_count=0, workers=workers, epochs=1)
print(json.dumps([walked - started, time.perf_counter() - started]))
model.wv.save_word2vec_format(output, binary=True)
"""


def edge_list() -> Path:
    """Each of BlogCatalog's edges once, as two nodes with a tab between them."""

    def write(path: Path) -> None:
        rows = map(str.split, corpora.unpacked("graphs/blogcatalog.adjlist").read_text().splitlines())
        edges = {(min(node, other), max(node, other)) for node, *others in rows for other in others}
        path.write_text("".join(f"{a}\t{b}\n" for a, b in sorted(edges)))

    return corpora.cached("blogcatalog.edg", write)


def with_pecanpy(python: str, p: float, q: float, per_node: int, workers: int) -> tuple[float, float, w2v.KeyedVectors]:
    """The seconds until the walks are made, the seconds in all, and the vectors."""
    with tempfile.TemporaryDirectory() as folder:
        tiny, output = Path(folder, "tiny.edg"), Path(folder, "vectors.bin")
        tiny.write_text("a\tb\nb\tc\n")
        arguments = [str(edge_list()), str(tiny), str(output), p, q, per_node, LENGTH, SIZE, WINDOW, workers]
        printed = subprocess.check_output([python, "-c", PECANPY, json.dumps(arguments)], cwd=folder, text=True)
        return *json.loads(printed.splitlines()[-1]), w2v.KeyedVectors.load_word2vec_format(output, binary=True)


def with_w2v(p: float, q: float, per_node: int, workers: int) -> tuple[float, float, w2v.KeyedVectors]:
    """The seconds to read the edges and count one epoch's walks, the seconds of a whole run, and the vectors."""
    edges, settings = edge_list(), {"vector_size": SIZE, "window": WINDOW, "sg": 1, "min_count": 0, "workers": workers}
    walking = measure.seconds(lambda: w2v.Word2Vec(**settings).build_vocab(w2v.Walks(edges, per_node, LENGTH, p, q)), 0)
    started = time.perf_counter()
    model = w2v.Word2Vec(w2v.Walks(edges, per_node, LENGTH, p, q), epochs=1, **settings)
    return walking, time.perf_counter() - started, model.wv


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("python", help="a Python that has pecanpy")
    parser.add_argument("--per-node", type=int, default=10)
    parser.add_argument("--workers", type=int, default=usable_cores())
    args = parser.parse_args()
    measure.print_header("walks", "pecanpy and gensim", "w2v", "ratio", "edges to walks alone", "micro-F1")
    for p, q in ((1, 1), (0.5, 2)):
        both = with_pecanpy(args.python, p, q, args.per_node, args.workers), with_w2v(p, q, args.per_node, args.workers)
        walking = " / ".join(f"{each[0]:.3g} s" for each in both)
        quality = " / ".join(f"{scores.blogcatalog(each[2])['micro-F1']:.1f}" for each in both)
        measure.print_ratio(f"p = {p}, q = {q}", both[0][1], both[1][1], walking, quality)


if __name__ == "__main__":
    main()
