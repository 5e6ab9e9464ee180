"""Train a model on text, on sessions or on a graph."""

import os
from argparse import SUPPRESS, ArgumentParser, Namespace
from contextlib import redirect_stdout
from functools import partial
from typing import Any

import w2v
from w2v.callbacks import Callback, Checkpoint
from w2v.cli import made_corpora, options, output, output_formats, word_parts
from w2v.formats.files import File
from w2v.models import Word2Vec
from w2v.phrases.frozen import FrozenPhrases, as_frozen
from w2v.settings import Settings


def _window(text: str) -> int | tuple[int, ...]:
    return tuple(map(int, text.split(","))) if "," in text else int(text)


_FLAGS = {name: declared for name, declared in Settings.declarations().items() if declared.flag}
"""The settings that have a flag. A flag that is not given leaves its setting at the default, or unset."""


class _PrintLoss(Callback):
    def on_epoch_end(self, model: Word2Vec) -> None:
        epoch = model.history[-1]
        print(
            f"epoch {len(model.history)}  loss {epoch.loss:.4f}  {epoch.words / epoch.seconds:,.0f} words/s", flush=True
        )


class _RequireOutputs(Callback):
    def on_train_begin(self, model: Word2Vec) -> None:
        output_formats.require_outputs(model)


def add_arguments(parser: ArgumentParser) -> None:
    """Add this command's arguments to `parser`."""
    options.add_corpus(parser)
    parser.add_argument("-o", "--output", required=True, help="where to save the model, or its vectors")
    output_formats.add_format(parser)
    output_formats.add_combined(parser)
    for name, (default, _, kind, meaning) in _FLAGS.items():
        parser.add_argument(
            *dict.fromkeys([f"--{name.replace('_', '-')}", f"--{name}"]),
            default=SUPPRESS,
            help=meaning if default is None else f"{meaning} (default: {int(default) if kind is bool else default})",
            **{"type": int, "nargs": "?", "const": 1, "choices": (0, 1)}
            if kind is bool
            else {"type": _window if kind is tuple else kind, "metavar": "X"},
        )
    parser.add_argument("--phrases", metavar="PATH", help="join the phrases that `w2v phrases --save` wrote")
    parser.add_argument("--checkpoint", metavar="PATH", help="save the model here after each epoch")
    parser.add_argument(
        "--resume", metavar="PATH", nargs="?", const="", help="go on from a checkpoint (default: --checkpoint's)"
    )
    parser.add_argument(
        "--ray",
        metavar="ADDRESS",
        nargs="?",
        const=os.environ.get("RAY_ADDRESS") or "local",
        help="train on the Ray cluster at HOST:PORT or 'auto'; with no address, on RAY_ADDRESS's, or else here",
    )
    parser.add_argument("--num-workers", "--num_workers", type=int, metavar="N", help="Ray workers (default: 2)")
    parser.add_argument(
        "-q", "--quiet", action="store_true", help="show neither the progress bar nor each epoch's loss"
    )
    word_parts.add_arguments(parser)
    made_corpora.add_arguments(parser)


def _resumed(path: str | None, parameters: dict[str, Any]) -> Word2Vec:
    """The model in a checkpoint. Flags may repeat its settings, but only `workers` may differ from them."""
    if not path:
        raise ValueError("--resume needs the path of a checkpoint, or --checkpoint")
    model = Word2Vec.load(path)
    model.workers = parameters.pop("workers", model.workers)
    saved = vars(model._settings())
    for name, value in parameters.items():
        if value != saved[name]:
            before = f"{name} unset" if saved[name] is None else f"{name}={saved[name]}"
            raise ValueError(f"{path} was trained with {before}, and cannot resume with {value}")
    return model


def _same_phrases(*models: FrozenPhrases | None) -> bool:
    first, second = ([one.phrasegrams for one in (*each.earlier_passes, each)] if each else [] for each in models)
    return first == second


def run(args: Namespace) -> None:
    """Carry out the command that the parsed `args` describe."""
    corpus, chosen = options.corpus_of(args), output_formats.format_of(args)
    output_formats.require_native_name(args.checkpoint)
    options.check_outputs([args.output, args.checkpoint], [*corpus, args.phrases, vars(args).get("attributes")])
    options.check_outputs([args.output], [args.resume])  # only the checkpoint is meant to replace the resumed file
    with redirect_stdout(output.stream_for_messages([args.output, args.checkpoint])):
        model = _trained(args, corpus)
    if args.combined:
        output_formats.save_vectors(model.combined_vectors, args.output, chosen)
    elif chosen in output_formats.MODEL_FORMATS:
        output_formats.save_model(model, args.output, chosen)
    else:
        output_formats.save_vectors(model.wv, args.output, chosen)


def _trained(args: Namespace, corpus: list[File]) -> Word2Vec:
    parameters = {name: value for name, value in vars(args).items() if name in _FLAGS}
    callbacks: list[Callback] = [Checkpoint(args.checkpoint)] if args.checkpoint else []
    callbacks += [] if args.quiet else [_PrintLoss()]
    callbacks += [_RequireOutputs()] if args.combined else []
    progress = False if args.quiet else None
    cluster = {"address": args.ray} | ({} if args.num_workers is None else {"num_workers": args.num_workers})
    if args.num_workers is not None and args.ray is None:
        raise ValueError("--num-workers counts Ray workers, so it needs --ray; --workers sets the threads")
    if args.resume is None:
        made = made_corpora.corpus_of(args, corpus, parameters)
        model_class, of_parts = word_parts.model_of(args, parameters)
        start = partial(model_class, made, None if made else corpus)
        if args.ray:
            start = partial(w2v.distributed.train, made or corpus, model_class=model_class, **cluster)
        model = start(callbacks=callbacks, progress=progress, phrases=args.phrases, **parameters, **of_parts)
    else:
        model = _resumed(args.resume or args.checkpoint, dict(parameters))
        model.progress = progress
        word_parts.require_same(args, model)
        if args.phrases and not _same_phrases(model.phrases, as_frozen(args.phrases)):
            raise ValueError(f"the checkpoint was not trained with the phrases in {args.phrases}")
        made, threads = made_corpora.corpus_of(args, corpus, vars(model._settings())), parameters.get("workers")
        if args.ray:
            w2v.distributed.resume(model, made or corpus, workers=threads, callbacks=callbacks, **cluster)
        else:
            model.resume(made, None if made else corpus, callbacks)
    return model
