"""Opening a saved model for a command, and readying it for `w2v train --resume` or `--update`."""

from argparse import Namespace
from collections.abc import Mapping
from typing import Any

from w2v.cli import word_parts
from w2v.models import Word2Vec
from w2v.models.fasttext import load_facebook_model
from w2v.phrases.frozen import FrozenPhrases, as_frozen
from w2v.vectors.any_format import holds_fasttext, rereadable


def open_model(path: str, encoding: str = "utf-8") -> Word2Vec:
    """Return the model that w2v, gensim or fastText saved at `path`. `encoding` is that of the words in fastText's."""
    with rereadable(path) as readable:
        return load_facebook_model(readable, encoding) if holds_fasttext(readable) else Word2Vec.load(readable)


def _phrasegrams(phrases: FrozenPhrases | None) -> list[Any]:
    return [each.phrasegrams for each in (*phrases.earlier_passes, phrases)] if phrases else []


def _require_same_words(args: Namespace, path: str, model: Word2Vec) -> None:
    word_parts.require_same(args, path, model)
    if args.phrases and _phrasegrams(model.phrases) != _phrasegrams(as_frozen(args.phrases)):
        raise ValueError(f"{path} was not trained with the phrases in {args.phrases}")


def to_resume(args: Namespace, settings: Mapping[str, Any]) -> Word2Vec:
    """Open the checkpoint that `--resume` names.

    Args:
        args: The parsed flags.
        settings: The settings that they give. These may repeat the checkpoint's, but only `workers` may differ.

    Returns:
        The model.

    Raises:
        ValueError: There is no checkpoint, or the flags contradict it.
    """
    if not (path := args.resume or args.checkpoint):
        raise ValueError("--resume needs the path of a checkpoint, or --checkpoint")
    model = Word2Vec.load(path)
    model.workers = settings.get("workers", model.workers)
    saved = vars(model._settings())
    for name, value in settings.items():
        if name != "workers" and value != saved[name]:
            before = f"{name} unset" if saved[name] is None else f"{name}={saved[name]}"
            raise ValueError(f"{path} was trained with {before}, and cannot resume with {value}")
    _require_same_words(args, path, model)
    return model


def to_update(args: Namespace, settings: Mapping[str, Any]) -> Word2Vec:
    """Open the model that `--update` names.

    Args:
        args: The parsed flags.
        settings: The settings that they give, which replace the model's.

    Returns:
        The model, as yet without the words of the new corpus.

    Raises:
        ValueError: The file holds no model, or the flags ask for another size of vector, other parts or other phrases.
    """
    try:
        model = open_model(args.update)
    except ValueError as error:
        raise ValueError(f"--update needs a whole model, and not just its vectors: {error}") from None
    if (size := settings.get("vector_size", model.vector_size)) != model.vector_size:
        raise ValueError(f"{args.update} has vector_size={model.vector_size}, which an update cannot change to {size}")
    _require_same_words(args, args.update, model)
    for name, value in settings.items():
        setattr(model, name, value)
    return model
