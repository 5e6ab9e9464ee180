"""Write vectors in another format."""

from argparse import ArgumentParser, Namespace

from w2v.cli import options
from w2v.model import Word2Vec


def add_arguments(parser: ArgumentParser) -> None:
    options.add_vectors(parser)
    parser.add_argument("output", help="compressed if it ends in .gz, .bz2 or .xz")
    options.add_format(parser)
    parser.add_argument("--fvocab", metavar="PATH", help="counts for a text or binary input")
    parser.add_argument(
        "--model", action="store_true", help="keep a whole model, not just its vectors (native output only)"
    )


def run(args: Namespace) -> None:
    options.check_outputs([args.output], [args.vectors])
    if not args.model:
        options.save_vectors(options.vectors_of(args, fvocab=args.fvocab), args)
    elif options.format_of(args) == "native":
        Word2Vec.load(args.vectors).save(args.output)
    else:
        raise ValueError("only the native format holds a whole model")
