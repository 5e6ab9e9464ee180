"""A is to B as C is to what? For example: man king woman."""

from argparse import ArgumentParser, Namespace

from w2v.cli import options, similar


def add_arguments(parser: ArgumentParser) -> None:
    options.add_vectors(parser)
    for name in "abc":
        parser.add_argument(name, metavar=name.upper())
    similar.add_search_options(parser)


def run(args: Namespace) -> None:
    similar.show(args, [args.b, args.c], [args.a])
