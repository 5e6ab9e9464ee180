"""Write vectors in another format."""

from argparse import ArgumentParser, Namespace

from w2v.cli import options, output_formats
from w2v.cli.saved_models import open_model


def add_arguments(parser: ArgumentParser) -> None:
    """Add this command's arguments to `parser`."""
    options.add_vectors(parser)
    parser.add_argument("output", help="compressed if it ends in .gz, .bz2, .xz or .zst")
    output_formats.add_format(parser)
    output_formats.add_combined(parser)
    parser.add_argument("--fvocab", metavar="PATH", help="counts for a text or binary input")
    parser.add_argument(
        "--model", action="store_true", help="keep a whole model, not just its vectors (for native output)"
    )


def run(args: Namespace) -> None:
    """Carry out the command that the parsed `args` describe."""
    chosen = output_formats.format_of(args)
    options.check_outputs([args.output], [*options.vector_files(args.vectors), args.fvocab])
    if args.combined and (args.model or args.limit is not None or args.fvocab):
        raise ValueError("--combined writes all the vectors of a model, so it takes no --model, --limit or --fvocab")
    if chosen == "fasttext" and (args.limit is not None or args.fvocab):
        raise ValueError("--format fasttext writes a whole model, so it takes no --limit or --fvocab")
    if args.combined:
        output_formats.require_outputs(model := open_model(args.vectors, args.encoding))
        output_formats.save_vectors(model.combined_vectors, args.output, chosen)
    elif not args.model and chosen != "fasttext":
        output_formats.save_vectors(options.vectors_of(args, fvocab=args.fvocab), args.output, chosen)
    elif chosen in output_formats.MODEL_FORMATS:
        output_formats.save_model(open_model(args.vectors, args.encoding), args.output, chosen)
    else:
        raise ValueError("only the native format holds a whole model, or fastText's if it has n-grams")
