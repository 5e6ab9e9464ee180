"""A is to B as C is to what? For example: man king woman."""

from argparse import ArgumentParser, Namespace

from w2v.cli import options, similar


def add_arguments(parser: ArgumentParser) -> None:
    """Add this command's arguments to `parser`."""
    options.add_vectors(parser)
    for name in "abc":
        parser.add_argument(name, metavar=name.upper())
    similar.add_search_options(parser)


def run(args: Namespace) -> None:
    """Carry out the command that the parsed `args` describe."""
    similar.show(args, [args.b, args.c], [args.a])
