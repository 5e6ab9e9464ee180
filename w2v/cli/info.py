"""Describe a file of vectors, a model, phrases or an index."""

import os
from argparse import ArgumentParser, Namespace
from typing import Any

from w2v.cli import options, output
from w2v.formats import fasttext_file, native
from w2v.formats.files import reading
from w2v.formats.saved import load_document
from w2v.vectors.any_format import can_map, holds_fasttext, layout_of, rereadable
from w2v.vectors.fasttext_vectors import FastTextKeyedVectors
from w2v.vectors.keyed_vectors import KeyedVectors


def add_arguments(parser: ArgumentParser) -> None:
    """Add this command's arguments to `parser`."""
    options.add_vectors(parser)
    output.add_json_flag(parser)


def _vector_facts(vectors: KeyedVectors) -> dict[str, Any]:
    return {
        "words": len(vectors),
        "vector_size": vectors.vector_size,
        "dtype": str(vectors._dtype),
        "first_words": vectors.index_to_key[:5],
    }


def _saved_facts(path: str) -> dict[str, Any]:
    with reading(path) as stream:
        ours = native.is_native(stream.read(16))
    document = load_document(path, mmap="r" if can_map(path) else None)
    facts = {"format": "native" if ours else "gensim", "kind": document.kind}
    if "vectors" in document.tensors:
        facts |= _vector_facts(KeyedVectors._from_document(document))
    fields = document.fields.get("settings", {} if document.kind == "vectors" else document.fields)
    fields = fields | {
        "parts" if name == "kind" else name: value for name, value in document.fields.get("parts", {}).items()
    }
    return facts | {
        name: value for name, value in fields.items() if isinstance(value, int | float | str) or name == "window"
    }


def _fasttext_facts(path: str, encoding: str) -> dict[str, Any]:
    contents = fasttext_file.read(path, encoding)
    settings = contents.settings._asdict()
    settings["sg"] = int(settings.pop("architecture") == fasttext_file.SKIP_GRAM)
    settings["hs"] = int(settings.pop("loss") == fasttext_file.HIERARCHICAL_SOFTMAX)
    vectors = FastTextKeyedVectors._from_fasttext(contents)
    return {"format": "fasttext", "kind": "fasttext model"} | _vector_facts(vectors) | settings


def run(args: Namespace) -> None:
    """Carry out the command that the parsed `args` describe."""
    with rereadable(args.vectors) as args.vectors:
        if layout := layout_of(args.vectors, args.encoding):
            name = "binary" if layout.binary else "glove" if layout.no_header else "text"
            facts = {"format": name, "kind": "vectors"} | _vector_facts(options.vectors_of(args))
        elif holds_fasttext(args.vectors):
            facts = _fasttext_facts(args.vectors, args.encoding)
        else:
            facts = _saved_facts(args.vectors)
        if os.path.isfile(args.vectors):
            facts["bytes"] = os.path.getsize(args.vectors)
    if args.json:
        output.print_json(facts)
    else:
        output.print_table(
            [
                (name, " ".join(map(str, value)) if isinstance(value, list) else str(value))
                for name, value in facts.items()
            ]
        )
