"""`embed` on each corpus: its time and scores, beside the better of `Word2Vec`'s two architectures at their defaults.

With --gensim, one epoch of gensim's default skip-gram on English is timed too, and its five follow from that.
"""

import argparse
import time

from bench import corpora, measure
from bench.libraries import library
from bench.quality import TASKS, mean_scores
from w2v import embed

KINDS = dict.fromkeys(("english", "english-start", "chinese"), "text")
KINDS |= {"beauty": "sessions", "baskets": "baskets", "cora": "walks", "blogcatalog": "walks"}


def gensim_seconds(workers: int) -> float:
    started = time.perf_counter()
    model = library("gensim").Word2Vec(corpus_file=str(corpora.english()), sg=1, workers=workers, epochs=1)
    return time.perf_counter() - started + 4 * model.total_train_time


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--tasks", nargs="+", choices=KINDS, default=list(KINDS))
    parser.add_argument("--workers", type=int, default=2)
    parser.add_argument("--seed", type=int, default=1, help="for embed")
    parser.add_argument("--alone", action="store_true", help="leave out the default architectures")
    parser.add_argument("--gensim", action="store_true")
    args = parser.parse_args()
    measure.print_header("corpus", "kind", "time", "processor time", "score", "embed", "better default")
    for task in args.tasks:
        make_corpus, score, _ = TASKS[task]
        path, started, used = make_corpus(), time.perf_counter(), time.process_time()
        vectors = embed(path, KINDS[task], workers=args.workers, seed=args.seed)
        times = f"{time.perf_counter() - started:.1f} s", f"{time.process_time() - used:.1f} s"
        defaults = [] if args.alone else [mean_scores("w2v", task, 1, workers=args.workers, sg=sg) for sg in (0, 1)]
        for name, ours in score(vectors).items():
            better = f"{max(each[name] for each in defaults):.1f}" if defaults else ""
            measure.print_row(task, KINDS[task], *times, name, f"{ours:.1f}", better)
    if args.gensim:
        print(f"\ngensim's default skip-gram takes {gensim_seconds(args.workers):.0f} s on English")


if __name__ == "__main__":
    main()
