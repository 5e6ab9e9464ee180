"""The `w2v` command. Each subcommand is a module with `add_arguments` and `run`: parse, call, print."""

import argparse
import errno
import io
import logging
import os
import stat
import sys
from collections.abc import Sequence
from contextlib import suppress
from types import ModuleType
from typing import NoReturn

import w2v
from w2v.cli import analogy, convert, demo, evaluate, info, phrases, plot, recommend, similar, train

_COMMANDS = (demo, train, similar, analogy, recommend, evaluate, convert, phrases, plot, info)


class _Parser(argparse.ArgumentParser):
    """A parser whose errors are one line, without the usage."""

    def error(self, message: str) -> NoReturn:
        self.exit(2, f"{self.prog}: error: {message} (see --help)\n")


def _name(command: ModuleType) -> str:
    return command.__name__.rpartition(".")[2].replace("_", "-")


def _describe(error: Exception) -> str:
    if isinstance(error, OSError) and error.filename and error.strerror:
        return f"{error.filename}: {error.strerror}"
    return " ".join(str(error).splitlines()) or type(error).__name__


def _choose_encodings() -> None:
    """Let the standard streams carry any word."""
    # Windows gives pipes and redirected files a code page of one script, although its console takes any text.
    if sys.platform == "win32" and "PYTHONIOENCODING" not in os.environ:
        for stream in (sys.stdin, sys.stdout, sys.stderr):
            if isinstance(stream, io.TextIOWrapper):
                with suppress(io.UnsupportedOperation):  # a program that calls `main` may have read from it already
                    stream.reconfigure(encoding="utf-8", errors=stream.errors)
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # the locale's encoding may lack a word's characters


def _is_closed_pipe(error: Exception) -> bool:
    """Whether the error comes from a pipe that has lost its reader, which Windows reports as an invalid argument."""
    if sys.platform == "win32" and isinstance(error, OSError) and (error.errno, error.filename) == (errno.EINVAL, None):
        with suppress(OSError):
            return stat.S_ISFIFO(os.fstat(sys.stdout.fileno()).st_mode)
    return isinstance(error, BrokenPipeError)


def main(argv: Sequence[str] | None = None) -> int:
    """Run the `w2v` command. An error becomes one line on standard error.

    Args:
        argv: The arguments after the program's name. By default they are those of this process.

    Returns:
        The exit status: 0 for success, 1 for an error, 130 after Ctrl-C, and 141 if the output's pipe was closed.

    Raises:
        SystemExit: The arguments are invalid, or ask for the help or the version.
    """
    # These commands build on this package's options and output, so they cannot be imported before it.
    from w2v.compat.commands import compute_accuracy, distance, word2phrase, word2vec, word_analogy

    parser = _Parser(prog="w2v", description=w2v.__doc__)
    parser.add_argument("--version", action="version", version=f"w2v {w2v.__version__}")
    commands = parser.add_subparsers(metavar="COMMAND", required=True)
    for command in (*_COMMANDS, word2vec, word2phrase, distance, word_analogy, compute_accuracy):
        subparser = commands.add_parser(
            _name(command), help=command.__doc__, description=command.__doc__, allow_abbrev=False
        )
        command.add_arguments(subparser)
        subparser.set_defaults(run=command.run, parser=subparser)
    args = parser.parse_args(argv)
    _choose_encodings()
    logging.basicConfig(format="w2v: %(message)s")
    try:
        args.run(args)
        sys.stdout.flush()
    except KeyboardInterrupt:
        print("w2v: interrupted", file=sys.stderr)
        return 130
    except Exception as error:
        if _is_closed_pipe(error):  # a reader such as `head` has all that it wants, which is no error to report
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
            return 141
        print(f"w2v: error: {_describe(error)}", file=sys.stderr)
        return 1
    return 0


def word2vec_main() -> int:
    """Run `w2v word2vec` as a program of its own, and return its exit status."""
    return main(["word2vec", *sys.argv[1:]])


def word2phrase_main() -> int:
    """Run `w2v word2phrase` as a program of its own, and return its exit status."""
    return main(["word2phrase", *sys.argv[1:]])
