"""Scores of both libraries at default settings, as a mean over seeds.

gensim is given `sentences=`, because its `corpus_file` keeps alpha above the linear schedule.
Its scores take most of an hour, so they are kept in bench/.cache.
"""

import argparse
import json
from statistics import mean

from bench import corpora, scores
from bench.libraries import MODES, library

TASKS = {
    "cora": list(MODES),
    "baskets": ["sg-ns", "cbow-ns"],
    "blogcatalog": ["sg-ns"],
    "chinese": ["sg-ns"],
    "english": list(MODES),
}


def score(name: str, task: str, mode: str, seed: int, workers: int) -> scores.Scores:
    with getattr(corpora, task)().open(encoding="utf-8") as lines:
        sentences = [line.split() for line in lines]
    model = library(name).Word2Vec(sentences, seed=seed, workers=workers, **MODES[mode])
    result: scores.Scores = getattr(scores, task)(model.wv)
    return result


def gensim_score(task: str, mode: str, seed: int) -> scores.Scores:
    path = corpora.cached(
        f"gensim-{task}-{mode}-{seed}.json",
        lambda path: path.write_text(json.dumps(score("gensim", task, mode, seed, workers=2))),
    )
    result: scores.Scores = json.loads(path.read_text())
    return result


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--tasks", nargs="+", choices=TASKS, default=list(TASKS))
    parser.add_argument("--modes", nargs="+", choices=MODES, default=list(MODES))
    parser.add_argument("--seeds", type=int, default=3)
    parser.add_argument("--workers", type=int, default=2, help="for w2v; gensim always has 2")
    args = parser.parse_args()
    seeds = range(1, args.seeds + 1)
    print("| corpus | mode | score | gensim | w2v | difference |\n| --- | --- | --- | --- | --- | --- |")
    for task in args.tasks:
        for mode in (mode for mode in TASKS[task] if mode in args.modes):
            theirs = [gensim_score(task, mode, seed) for seed in seeds]
            ours = [score("w2v", task, mode, seed, args.workers) for seed in seeds]
            for name in ours[0]:
                a, b = (mean(run[name] for run in runs) for runs in (theirs, ours))
                print(f"| {task} | {mode} | {name} | {a:.1f} | {b:.1f} | {b - a:+.1f} |", flush=True)


if __name__ == "__main__":
    main()
