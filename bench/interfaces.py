"""Every command, start-up included, and every public method, on a small and a large input."""

import argparse
import compileall
import contextlib
import shlex
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

import w2v
from bench import corpora, measure, scores, vectors

SIZES = {"small": (2000, 300), "large": (1_000_000, corpora.SLICE_LINES)}  # vectors, and lines of English
COMMANDS = [
    "--version",
    "demo",
    "train corpus.txt -o out.w2v --epochs 1",
    "train corpus.txt -o out.w2v --epochs 1 --min-n 3",
    "train corpus.txt -o out.w2v --epochs 1 --kind text",
    "train corpus.txt -o out.w2v --epochs 1 --update start.w2v",
    "recommend shop.w2v the of",
    "similar subwords.w2v compnay",
    "similar kv.w2v king",
    "analogy kv.w2v man king woman",
    "evaluate kv.w2v questions.txt",
    "convert kv.w2v out.bin",
    "convert kv.w2v out.parquet",
    "phrases corpus.txt -o out.txt",
    "plot kv.w2v king queen -o out.png",
    "info kv.w2v",
    "word2vec -train corpus.txt -output out.bin -binary 1 -iter 1 -threads 2",
    "word2phrase -train corpus.txt -output out.txt",
    "distance kv.bin",
    "word-analogy kv.bin",
    "compute-accuracy kv.bin 30000",
]
_ANSWERS = {"distance": b"king\n", "word-analogy": b"man king woman\n"}
METHODS = {
    "kv": """
        get_index('king'); get_vector('king'); word_vec('king'); has_index_for('king'); get_vecattr('king', 'count');
        set_vecattr('king', 'tag', 1); allocate_vecattrs(); similarity('king', 'queen'); distance('king', 'queen');
        n_similarity(words, words); get_mean_vector(words); doesnt_match(words); rank_by_centrality(words);
        most_similar_to_given('king', words); wmdistance(words[:20], words[20:40]); vectors_for_all(words);
        embedding_matrix(words); fill_norms(force=True); init_sims(); get_normed_vectors(); most_similar('king');
        similar_by_key('king'); similar_by_word('king'); similar_by_vector(vector); most_similar_batch(words);
        most_similar_cosmul(['king', 'woman'], ['man']); relative_cosine_similarity('king', 'queen');
        distances('king'); cosine_similarities(vector, kv.vectors); rank('king', 'queen');
        closer_than('king', 'queen'); words_closer_than('king', 'queen'); evaluate_word_analogies('questions.txt');
        evaluate_word_pairs(pairs); save('out.w2v'); load('kv.w2v'); save_word2vec_format('out.bin', binary=True);
        load_word2vec_format('kv.bin', binary=True); build_index().save('index'); load_index('index');
        intersect_word2vec_format('kv.bin', binary=True); unit_normalize_all(); sort_by_descending_frequency();
        resize_vectors(); add_vector(f'new{len(kv)}', vector); add_vectors(words, kv[words], replace=True);
        align_to(kv); save_npz('out.npz'); save_parquet('out.parquet')""",
    "model": """
        build_vocab(sentences); build_vocab_from_freq(counts); reset_from(model); estimate_memory();
        train(sentences, total_examples=len(sentences), epochs=1); resume(sentences); get_latest_training_loss();
        predict_output_word(['the', 'of']); score(sentences); init_sims(); save('model'); load('model');
        from_vectors(kv); tokenize('the king of spain')""",
    "phrases": """
        add_vocab(sentences); freeze(); export_phrases(); analyze_sentence(sentences[0]).__next__();
        find_phrases(sentences);
        score_candidate('new', 'york', []); save('phrases'); load('phrases')""",
    "counted": "factorize(100)",
    "subwords": """
        get_vector('compnay'); most_similar('compnay'); get_sentence_vector(sentences[0]); adjust_vectors();
        recalc_char_ngram_buckets(); save('out.w2v'); load('subwords.w2v')""",
    "items": "vector_from(['a', 'b']); set_attributes({'the': ['t']}); adjust_vectors()",
    "documents": """
        infer_vector(sentences[0]); infer_vectors(sentences[:300]); similarity_unseen_docs(*sentences[:2]);
        save('documents'); load('documents')""",
    "shop": """
        recommend(sessions[0]); recommend_batch(sessions[:300]); evaluate(sessions[:300]); add_items({'new': ['n']});
        save('out.w2v'); load('shop.w2v'); fit(sessions)""",
    "w2v": """
        FastText(corpus_file='corpus.txt', epochs=1); Doc2Vec(corpus_file='corpus.txt', epochs=1);
        Word2Vec(corpus_file='corpus.txt', epochs=1, attributes=list); embed('corpus.txt', 'text', epochs=1);
        Sessions(events); Walks(edges); Word2Vec(w2v.Walks(edges, 1, 10), epochs=1)""",
}
_NOT_TIMED = {"add_lifecycle_event", "init_post_load", "train_on"}
"""Methods that only keep a note, or that are called through others."""


def _prepare(rows: int, lines: int) -> dict[str, Any]:
    """Writes the inputs to the current folder, and returns the names that METHODS uses."""
    kv = vectors.filled("w2v", *vectors.clustered(rows, 100))
    kv.save("kv.w2v")
    kv.save_word2vec_format("kv.bin", binary=True)
    Path("corpus.txt").symlink_to(corpora.english_start(lines))
    Path("questions.txt").symlink_to(vectors.QUESTIONS)
    counted = w2v.Cooccurrence("corpus.txt", min_count=5)
    sentences, briefly = list(w2v.LineSentence("corpus.txt")), {"corpus_file": "corpus.txt", "epochs": 1}
    sessions = [sentence[:10] for sentence in sentences]
    subwords, shop = w2v.FastText(**briefly).wv, w2v.Recommender().fit(sessions, attributes=list)
    for name, saved in {"start": w2v.Word2Vec(**briefly), "subwords": subwords, "shop": shop}.items():
        saved.save(f"{name}.w2v")
    numbers = np.random.default_rng(0).integers(rows // 10, size=(rows, 3))
    return {
        "w2v": w2v,
        "subwords": subwords,
        "items": w2v.Word2Vec(**briefly, attributes=list).wv,
        "documents": w2v.Doc2Vec(**briefly),
        "shop": shop,
        "sessions": sessions,
        "events": pd.DataFrame(numbers, columns=["user", "item", "time"]),
        "edges": numbers[:, :2],
        "kv": kv,
        "model": w2v.Word2Vec(hs=1),
        "phrases": w2v.Phrases(),
        "counted": counted,
        "counts": dict(zip(counted.index_to_key, counted.counts.tolist(), strict=True)),
        "sentences": sentences,
        "words": kv.index_to_key[:100],
        "vector": kv["king"].copy(),
        "pairs": scores.EVAL / "ws-353-all.tsv",
    }


def _python(*arguments: str, stdin: bytes = b"") -> float:
    command = [sys.executable, *arguments]
    return measure.seconds(lambda: subprocess.run(command, input=stdin, capture_output=True, check=True), patience=1)


def time_all(names: dict[str, Any], jobs: list[str]) -> dict[str, float]:
    times = {"python -c 'import w2v'": _python("-c", "import w2v")}
    for command in COMMANDS if "commands" in jobs else ():
        stdin = _ANSWERS.get(command.split()[0]) or Path("questions.txt").read_bytes()
        times[f"w2v {command}"] = _python("-m", "w2v", *shlex.split(command), stdin=stdin)
    for owner, text in METHODS.items() if "methods" in jobs else ():
        kind = type(names[owner])
        public = {name for name in dir(kind) if name[0] != "_" and callable(getattr(kind, name))}
        if untimed := {
            name for name in public - _NOT_TIMED if not any(f"{name}(" in each for each in METHODS.values())
        }:
            raise SystemExit(f"add {sorted(untimed)} to METHODS")
        for call in map(str.strip, text.split(";")):
            code = compile(f"{owner}.{call}", call, "eval")
            times[f"{owner}.{call}"] = measure.seconds(lambda code=code: eval(code, names), patience=0.2)
    return times


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--jobs", nargs="+", choices=["commands", "methods"], default=["commands", "methods"])
    jobs, columns = parser.parse_args().jobs, []
    compileall.compile_dir(Path(w2v.__file__).parent, quiet=1)  # as pip does
    for rows, lines in SIZES.values():
        with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder):
            columns.append(time_all(_prepare(rows, lines), jobs))
    measure.print_header("call", *(f"{size}, ms" for size in SIZES))
    for call in columns[0]:
        measure.print_row(f"`{call}`", *(f"{1000 * times[call]:,.2f}" for times in columns))


if __name__ == "__main__":
    main()
