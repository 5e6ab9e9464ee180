"""`Recommender` on Beauty: recall and NDCG at 10, with and without attributes, and the time to fit and to ask.

It is fitted on each user's items less the last, and predicts that one. With --validation it predicts the second-last
from those before, which is the split on which its settings were chosen.
"""

import argparse
import time
from statistics import median

from bench import corpora, measure
from w2v import Recommender


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--validation", action="store_true")
    parser.add_argument("--workers", type=int, default=2)
    args = parser.parse_args()
    sessions = [session[:-1] if args.validation else session for session in corpora.all_sessions()]
    histories = [session[:-1] for session in sessions]
    measure.print_header("recommender", "recall@10", "NDCG@10", "fit", "one call", "each of a batch")
    for name, attributes in (("plain", None), ("with attributes", corpora.unpacked("beauty-attributes.txt"))):
        started = time.perf_counter()
        recommender = Recommender(workers=args.workers).fit(histories, attributes)
        fit, result = time.perf_counter() - started, recommender.evaluate(sessions)
        one = median(measure.seconds(lambda r=recommender, h=history: r.recommend(h), 0) for history in histories[:500])
        batch = measure.seconds(lambda r=recommender: r.recommend_batch(histories), 0) / len(histories)
        times = f"{fit:.1f} s", f"{1e3 * one:.2f} ms", f"{1e3 * batch:.2f} ms"
        measure.print_row(name, f"{result['recall']:.2%}", f"{result['ndcg']:.2%}", *times)
    measure.print_row("popularity", f"{result['popularity_recall']:.2%}", f"{result['popularity_ndcg']:.2%}", *[""] * 3)


if __name__ == "__main__":
    main()
