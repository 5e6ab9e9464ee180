"""word2vec.c's trainer, with its flags and files."""

from argparse import ArgumentParser, Namespace
from typing import Any

from w2v.cli import options, output
from w2v.compat import word2vec_c
from w2v.compat.commands.flags import add_flags, shows_usage
from w2v.formats.listing import list_files
from w2v.formats.vector_reader import read_counts

_FLAGS = (
    ("train", str, None, "the text to train on"),
    ("output", str, None, "where to write the vectors or classes"),
    ("size", int, 100, "numbers in a vector"),
    ("window", int, 5, "how far the context reaches"),
    ("sample", float, 1e-3, "the frequency above which words are thinned out"),
    ("hs", int, 0, "1 for hierarchical softmax"),
    ("negative", int, 5, "noise words for each prediction"),
    ("threads", int, 12, "threads"),
    ("iter", int, 5, "passes over the text; 0 writes the untrained vectors"),
    ("min-count", int, 5, "rarer words are left out"),
    ("alpha", float, None, "the learning rate at first (default: 0.05 for CBOW, 0.025 for skip-gram)"),
    ("classes", int, 0, "write this many k-means classes instead of vectors"),
    ("debug", int, 2, "1 prints the vocabulary's size, and 2 also shows progress"),
    ("binary", int, 0, "1 for the binary format"),
    ("save-vocab", str, None, "where to write the vocabulary"),
    ("read-vocab", str, None, "take the vocabulary from this file instead of counting it"),
    ("cbow", int, 1, "1 for CBOW, 0 for skip-gram"),
    ("encoding", str, "utf-8", "of the text and of the vocabulary files"),
)


def add_arguments(parser: ArgumentParser) -> None:
    """Add this command's arguments to `parser`."""
    add_flags(parser, _FLAGS)


def _settings(args: Namespace) -> dict[str, Any]:
    """Return the arguments for `Word2Vec` that do what the flags do in word2vec.c."""
    alpha = (0.05 if args.cbow else 0.025) if args.alpha is None else args.alpha
    return {
        "vector_size": args.size,
        "window": args.window,
        # In word2vec.c this is always a frequency, so 1 or more keeps every word. Word2Vec would take it for a count.
        "sample": 0 if args.sample >= 1 or args.sample < 0 else args.sample,
        "hs": int(args.hs != 0),
        "negative": max(args.negative, 0),
        "workers": args.threads,
        "epochs": args.iter or 1,  # with -iter 0, `run` asks for no training
        "min_count": max(args.min_count, 0),
        "alpha": alpha,
        "min_alpha": alpha * 1e-4,
        "shuffle": False,
        "sg": not args.cbow,
        "encoding": args.encoding,
        "progress": None if args.debug > 1 else False,
    }


def run(args: Namespace) -> None:
    """Carry out the command that the parsed `args` describe."""
    if shows_usage(args, _FLAGS):
        return
    options.check_outputs([args.output, args.save_vocab], [*list_files(args.train), args.read_vocab])
    messages = output.stream_for_messages([args.output, args.save_vocab])
    print(f"Starting training using file {args.train}", file=messages, flush=True)
    counts = read_counts(args.read_vocab, args.encoding) if args.read_vocab else None
    vectors = word2vec_c.train(args.train, _settings(args), counts, vocabulary_only=not args.output or args.iter == 0)
    if args.debug > 0:
        print(f"Vocab size: {len(vectors)}\nWords in train file: {vectors.expandos['count'].sum()}", file=messages)
    if args.save_vocab:
        word2vec_c.write_numbers(args.save_vocab, vectors, vectors.expandos["count"], args.encoding)
    if args.output and args.classes:
        word2vec_c.write_numbers(args.output, vectors, word2vec_c.classes(vectors.vectors, args.classes))
    elif args.output:
        word2vec_c.write_vectors(args.output, vectors, bool(args.binary))
