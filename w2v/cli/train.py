"""Train a model on text, on sessions or on a graph."""

import os
from argparse import SUPPRESS, ArgumentParser, Namespace
from contextlib import redirect_stdout
from typing import Any

import w2v
from w2v import embedding
from w2v.callbacks import Callback, Checkpoint
from w2v.cli import made_corpora, options, output, output_formats, saved_models, word_parts
from w2v.corpus.inputs import Files
from w2v.formats.files import File
from w2v.kinds import RECIPES
from w2v.models import Word2Vec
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
    parser.add_argument(
        "--kind",
        choices=list(RECIPES),
        help="choose the settings that are not given to suit this kind of corpus, and write its best vectors",
    )
    parser.add_argument("--update", metavar="MODEL", help="add this corpus's words to a saved model, and train it on")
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


def run(args: Namespace) -> None:
    """Carry out the command that the parsed `args` describe."""
    corpus, chosen = options.corpus_of(args), output_formats.format_of(args)
    _refuse_contradictions(args, chosen)
    output_formats.require_native_name(args.checkpoint)
    inputs = [*corpus, args.phrases, vars(args).get("attributes")]
    inputs += options.vector_files(args.update) if args.update else []
    options.check_outputs([args.output, args.checkpoint], inputs)
    options.check_outputs([args.output], [args.resume])  # only the checkpoint is meant to replace the resumed file
    settings = {name: value for name, value in vars(args).items() if name in _FLAGS}
    callbacks: list[Callback] = [Checkpoint(args.checkpoint)] if args.checkpoint else []
    callbacks += [] if args.quiet else [_PrintLoss()]
    callbacks += [_RequireOutputs()] if args.combined else []
    train = _resumed if args.resume is not None else _updated if args.update is not None else _new
    with redirect_stdout(output.stream_for_messages([args.output, args.checkpoint])):
        model = train(args, corpus, settings, callbacks)
    if args.kind:
        output_formats.save_vectors(embedding.best_vectors(model, args.kind), args.output, chosen)
    elif args.combined:
        output_formats.save_vectors(model.combined_vectors, args.output, chosen)
    elif chosen in output_formats.MODEL_FORMATS:
        output_formats.save_model(model, args.output, chosen)
    else:
        output_formats.save_vectors(model.wv, args.output, chosen)


def _refuse_contradictions(args: Namespace, chosen: str) -> None:
    if args.num_workers is not None and args.ray is None:
        raise ValueError("--num-workers counts Ray workers, so it needs --ray; --workers sets the threads")
    if args.kind and (args.combined or chosen == "fasttext"):
        raise ValueError("--kind chooses which vectors to write, so it takes no --combined or --format fasttext")
    if args.update is not None and args.ray:
        raise ValueError("--update trains on this machine, so it takes no --ray")


def _progress(args: Namespace) -> bool | None:
    return False if args.quiet else None


def _cluster(args: Namespace) -> dict[str, Any]:
    return {"address": args.ray} | ({} if args.num_workers is None else {"num_workers": args.num_workers})


def _new(args: Namespace, files: list[File], settings: dict[str, Any], callbacks: list[Callback]) -> Word2Vec:
    made = made_corpora.corpus_of(args, files, settings)
    model_class, of_parts = word_parts.model_of(args, settings)
    arguments = settings | of_parts
    arguments.update(callbacks=callbacks, progress=_progress(args), phrases=args.phrases)
    sentences: Any = made
    if args.kind:
        sentences, model_class, arguments, summary = embedding.plan(made or Files(files), args.kind, arguments)
        if not args.quiet:
            print(summary, flush=True)
    if args.ray:
        return w2v.distributed.train(made or files, model_class=model_class, **_cluster(args), **arguments)
    return model_class(sentences, files if sentences is None else None, **arguments)


def _resumed(args: Namespace, files: list[File], settings: dict[str, Any], callbacks: list[Callback]) -> Word2Vec:
    model = saved_models.to_resume(args, settings)
    model.progress, made = _progress(args), made_corpora.corpus_of(args, files, vars(model._settings()))
    if args.ray:
        threads = settings.get("workers")
        return w2v.distributed.resume(model, made or files, workers=threads, callbacks=callbacks, **_cluster(args))
    model.resume(made, None if made else files, callbacks)
    return model


def _updated(args: Namespace, files: list[File], settings: dict[str, Any], callbacks: list[Callback]) -> Word2Vec:
    model = saved_models.to_update(args, settings)
    model.progress, made = _progress(args), made_corpora.corpus_of(args, files, vars(model._settings()))
    corpus = (made, None if made else files)
    model.build_vocab(*corpus, update=True)
    if not model.corpus_total_words:
        raise ValueError("the corpus is empty, so there is nothing to update the model with")
    word_parts.add_attributes(args, settings, model)
    model.train(*corpus, total_examples=model.corpus_count, epochs=model.epochs, callbacks=callbacks)
    return model
