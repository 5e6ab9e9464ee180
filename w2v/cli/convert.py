"""Write vectors in another format."""

from argparse import ArgumentParser, Namespace

from w2v.cli import options, output_formats
from w2v.models import Word2Vec


def add_arguments(parser: ArgumentParser) -> None:
    """Add this command's arguments to `parser`."""
    options.add_vectors(parser)
    parser.add_argument("output", help="compressed if it ends in .gz, .bz2, .xz or .zst")
    output_formats.add_format(parser)
    output_formats.add_combined(parser)
    parser.add_argument("--fvocab", metavar="PATH", help="counts for a text or binary input")
    parser.add_argument(
        "--model", action="store_true", help="keep a whole model, not just its vectors (native output only)"
    )


def run(args: Namespace) -> None:
    """Carry out the command that the parsed `args` describe."""
    chosen = output_formats.format_of(args)
    options.check_outputs([args.output], [*options.vector_files(args.vectors), args.fvocab])
    if args.combined and (args.model or args.limit is not None or args.fvocab):
        raise ValueError("--combined writes all the vectors of a model, so it takes no --model, --limit or --fvocab")
    if args.combined:
        output_formats.require_outputs(model := Word2Vec.load(args.vectors))
        output_formats.save_vectors(model.combined_vectors, args.output, chosen)
    elif not args.model:
        output_formats.save_vectors(options.vectors_of(args, fvocab=args.fvocab), args.output, chosen)
    elif chosen == "native":
        Word2Vec.load(args.vectors).save(args.output)
    else:
        raise ValueError("only the native format holds a whole model")
