"""Arguments that several commands share."""

import glob
import sys
from argparse import SUPPRESS, ArgumentParser, Namespace
from collections.abc import Iterable, Sequence
from typing import Any

from w2v.arrays import Key
from w2v.formats.files import File, local_path, require_writable
from w2v.formats.listing import list_files
from w2v.formats.overlap import require_separate
from w2v.settings import UNICODE_ERRORS
from w2v.vectors.any_format import open_vectors
from w2v.vectors.keyed_vectors import KeyedVectors


def add_vectors(parser: ArgumentParser) -> None:
    """Add to `parser` the arguments that name a file of vectors and say how to read it."""
    parser.add_argument("vectors", help="vectors or a model, in any format")
    parser.add_argument("--limit", type=int, help="read only this many vectors")
    parser.add_argument("--encoding", default="utf-8", help="of the vectors' keys (default: utf-8)")
    parser.add_argument("--unicode-errors", choices=UNICODE_ERRORS, default="strict")


def vectors_of(args: Namespace, **options: Any) -> KeyedVectors:
    """Open the vectors that the arguments of `add_vectors` name. `options` go to `open_vectors`."""
    return open_vectors(
        args.vectors, encoding=args.encoding, unicode_errors=args.unicode_errors, limit=args.limit, **options
    )


def keys_of(vectors: KeyedVectors, words: Iterable[str]) -> list[Key]:
    """Return the key of `vectors` that each of `words` means: the word itself, or the int that it spells."""
    known = vectors.key_to_index
    return [
        int(word) if word not in known and word.removeprefix("-").isdecimal() and int(word) in known else word
        for word in words
    ]


def add_corpus(parser: ArgumentParser) -> None:
    """Add to `parser` the arguments that name a corpus."""
    parser.add_argument(
        "corpus",
        nargs="+",
        help="text files with a sentence a line, tables, or folders, patterns or archives of them; - is standard input",
    )
    parser.add_argument(
        "--as-text",
        dest="column",
        action="store_false",
        default=SUPPRESS,
        help="read every file as plain text, even one that looks like a table",
    )


def corpus_of(args: Namespace) -> list[File]:
    """Return the files that the argument of `add_corpus` names, with each folder replaced by the files in it."""
    return list_files([sys.stdin.buffer if name == "-" else name for name in args.corpus])


def vector_files(path: str) -> list[str]:
    """Return the file of vectors at `path`, and the files in which gensim may have put its large arrays."""
    return [path, *glob.glob(f"{glob.escape(local_path(path))}.*.npy")]


def check_outputs(outputs: Sequence[File | None], inputs: Iterable[File | None]) -> None:
    """Refuse, before the work starts, `outputs` that cannot be written or would destroy `inputs` or each other."""
    for output in filter(None, outputs):
        require_writable(output)
    require_separate([output or None for output in outputs], inputs)
