"""Flags with one dash, as word2vec.c's programs have."""

from argparse import ArgumentParser, Namespace
from collections.abc import Sequence
from typing import Any

Flags = Sequence[tuple[str, type, Any, str]]
"""The name, type, default and meaning of each flag."""


def add_flags(parser: ArgumentParser, flags: Flags) -> None:
    """Add `flags` to `parser`."""
    for name, kind, default, meaning in flags:
        parser.add_argument(
            f"-{name}",
            type=kind,
            default=default,
            help=meaning if default is None else f"{meaning} (default: {default})",
        )


def shows_usage(args: Namespace, flags: Flags) -> bool:
    """Print the usage and return True if `args` sets none of `flags`. Otherwise -train is required."""
    if all(getattr(args, name.replace("-", "_")) == default for name, _, default, _ in flags):
        args.parser.print_help()
        return True
    if not args.train:
        raise ValueError("-train must name the text to read")
    return False
