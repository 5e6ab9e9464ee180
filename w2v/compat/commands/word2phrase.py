"""word2vec.c's phrase joiner, with its flags and score."""

from argparse import ArgumentParser, Namespace

from w2v.cli import options, output
from w2v.compat.commands.flags import add_flags, shows_usage
from w2v.corpus.source import Reading
from w2v.formats.listing import list_files
from w2v.machine import usable_cores
from w2v.phrases import Phrases
from w2v.phrases.rewriting import rewrite

_FLAGS = (
    ("train", str, None, "the text to read"),
    ("output", str, None, "where to write it with phrases joined"),
    ("min-count", int, 5, "rarer words and pairs never join"),
    ("threshold", float, 100, "a pair joins if it scores above this"),
    ("debug", int, 2, "1 or more prints the counts"),
    ("encoding", str, "utf-8", "of the text"),
)


def add_arguments(parser: ArgumentParser) -> None:
    """Add this command's arguments to `parser`."""
    add_flags(parser, _FLAGS)


def run(args: Namespace) -> None:
    """Carry out the command that the parsed `args` describe."""
    if shows_usage(args, _FLAGS):
        return
    if not args.output:
        raise ValueError("-output must name the file to write")
    options.check_outputs([args.output], list_files(args.train))
    messages = output.stream_for_messages([args.output])
    phrases = Phrases(
        min_count=max(args.min_count, 1), threshold=args.threshold, scoring="word2phrase", max_vocab_size=350_000_000
    )
    phrases.min_count = args.min_count
    print(f"Starting training using file {args.train}", file=messages, flush=True)
    rewrite(args.train, args.output, Reading(usable_cores(), encoding=args.encoding, column=False), [phrases])
    if args.debug > 0:
        print(f"Words in train file: {phrases.corpus_word_count}", file=messages)
