"""The flags of `w2v train` that make words of parts, which are character n-grams or attributes."""

from argparse import SUPPRESS, ArgumentParser, Namespace
from collections.abc import Mapping
from typing import Any

from w2v.corpus.source import Reading
from w2v.models import FastText, Word2Vec
from w2v.recommend.attribute_files import read_attributes
from w2v.vectors.attribute_vectors import AttributeKeyedVectors

_OF_NGRAMS = ("min_n", "max_n", "bucket")


def add_arguments(parser: ArgumentParser) -> None:
    """Add the flags for n-grams and for attributes to `parser`."""
    ngrams = parser.add_argument_group("character n-grams; any of these trains FastText", argument_default=SUPPRESS)
    ngrams.add_argument("--min-n", "--min_n", type=int, metavar="N", help="fewest characters in one (default: 3)")
    ngrams.add_argument("--max-n", "--max_n", type=int, metavar="N", help="most characters in one (default: 6)")
    ngrams.add_argument("--bucket", type=int, metavar="N", help="buckets to hash them into (default: 2000000)")
    items = parser.add_argument_group("attributes", argument_default=SUPPRESS)
    items.add_argument("--attributes", metavar="PATH", help="an item and its attributes on each line, or a table")
    items.add_argument(
        "--own-weight", "--own_weight", type=float, metavar="X", help="an item's own share (default: 0.5)"
    )


def _attributes(args: Namespace, settings: Mapping[str, Any]) -> dict[str, list[str]]:
    reading = Reading(**{name: settings[name] for name in ("encoding", "unicode_errors") if name in settings})
    return read_attributes(args.attributes, reading)


def model_of(args: Namespace, settings: Mapping[str, Any]) -> tuple[type[Word2Vec], dict[str, Any]]:
    """Find the model that the flags ask for.

    Args:
        args: The parsed flags.
        settings: The model's settings, of which the encoding matters here. Missing ones are defaults.

    Returns:
        The class, and its arguments for the parts.

    Raises:
        ValueError: The flags contradict each other, or the file of attributes cannot be read.
    """
    given = vars(args)
    ngrams = {name: given[name] for name in _OF_NGRAMS if name in given}
    if "own_weight" in given and "attributes" not in given:
        raise ValueError("--own-weight needs --attributes")
    if ngrams or args.format == "fasttext":
        if "attributes" in given:
            raise ValueError("--attributes and n-grams are different parts of a word: choose one")
        return FastText, ngrams
    if "attributes" not in given:
        return Word2Vec, {}
    named = _attributes(args, settings)
    weight = {"own_weight": args.own_weight} if "own_weight" in given else {}
    return Word2Vec, {"attributes": lambda item: named.get(str(item))} | weight  # a table's items may be ints


def add_attributes(args: Namespace, settings: Mapping[str, Any], model: Word2Vec) -> None:
    """Give the items of `model` the attributes in any file that `args` name, which is decoded as `settings` say."""
    if "attributes" in args and isinstance(model.wv, AttributeKeyedVectors):
        named, earlier = _attributes(args, settings), model.wv.attributes
        model.wv.set_attributes(lambda item: named.get(str(item), earlier.get(item)))


def require_same(args: Namespace, path: str, model: Word2Vec) -> None:
    """Raise a ValueError if the flags in `args` ask for other parts than the `model` that was saved at `path` has."""
    given = vars(args)
    for name in (name for name in (*_OF_NGRAMS, "own_weight", "attributes") if name in given):
        if not hasattr(model.wv, name):
            raise ValueError(f"{path} was trained without --{name.replace('_', '-')}")
        if name != "attributes" and (saved := getattr(model.wv, name)) != given[name]:
            raise ValueError(f"{path} was trained with {name}={saved}, and cannot go on with {given[name]}")
    if args.format == "fasttext" and not isinstance(model, FastText):
        raise ValueError(f"--format fasttext needs a model with n-grams, and {path} has none")
