"""Arguments that several commands share."""

import os
import sys
from argparse import ArgumentParser, Namespace
from collections.abc import Iterable
from typing import Any

from w2v.arrays import Key
from w2v.formats.files import COMPRESSED_SUFFIXES, is_path, local_path, require_writable
from w2v.vectors.any_format import open_vectors
from w2v.vectors.keyed_vectors import KeyedVectors

_FORMATS = {".txt": "text", ".vec": "text", ".bin": "binary", ".glove": "glove"}


def add_vectors(parser: ArgumentParser) -> None:
    parser.add_argument("vectors", help="vectors or a model, in any format")
    parser.add_argument("--limit", type=int, help="read only this many vectors")
    parser.add_argument("--encoding", default="utf-8", help="of the vectors' keys (default: utf-8)")
    parser.add_argument("--unicode-errors", choices=["strict", "ignore", "replace"], default="strict")


def vectors_of(args: Namespace, **options: Any) -> KeyedVectors:
    return open_vectors(
        args.vectors, encoding=args.encoding, unicode_errors=args.unicode_errors, limit=args.limit, **options
    )


def keys_of(vectors: KeyedVectors, words: Iterable[str]) -> list[Key]:
    """A word on the command line may stand for an int key."""
    known = vectors.key_to_index
    return [
        int(word) if word not in known and word.removeprefix("-").isdecimal() and int(word) in known else word
        for word in words
    ]


def add_corpus(parser: ArgumentParser) -> None:
    parser.add_argument(
        "corpus", nargs="+", help="text files with a sentence a line, or folders of them; - is standard input"
    )


def corpus_of(args: Namespace) -> list[Any]:
    return [sys.stdin.buffer if name == "-" else name for name in args.corpus]


def check_outputs(outputs: Iterable[str | None], inputs: Iterable[Any]) -> None:
    inputs = [local_path(name) for name in inputs if is_path(name) and os.path.isfile(local_path(name))]
    for output in map(local_path, filter(None, outputs)):
        require_writable(output)
        if os.path.exists(output) and any(os.path.samefile(output, name) for name in inputs):
            raise ValueError(f"{output} is also an input, and would be lost: choose another name")


def add_format(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--format",
        "--to",
        choices=["native", "text", "binary", "glove"],
        help="of the output (default: text for .txt and .vec, binary for .bin, glove for .glove, and otherwise native)",
    )


def format_of(args: Namespace) -> str:
    stem, suffix = os.path.splitext(args.output.lower())
    return args.format or _FORMATS.get(os.path.splitext(stem)[1] if suffix in COMPRESSED_SUFFIXES else suffix, "native")


def save_vectors(vectors: KeyedVectors, args: Namespace) -> None:
    if (chosen := format_of(args)) == "native":
        vectors.save(args.output)
    else:
        vectors.save_word2vec_format(args.output, binary=chosen == "binary", write_header=chosen != "glove")
