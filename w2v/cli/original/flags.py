"""Flags with one dash."""

from argparse import ArgumentParser, Namespace
from collections.abc import Sequence
from typing import Any

Flags = Sequence[tuple[str, type, Any, str]]
"""Name, type, default and meaning."""


def add_flags(parser: ArgumentParser, flags: Flags) -> None:
    for name, kind, default, meaning in flags:
        parser.add_argument(
            f"-{name}",
            type=kind,
            default=default,
            help=meaning if default is None else f"{meaning} (default: {default})",
        )


def shows_usage(args: Namespace, flags: Flags) -> bool:
    """With no flags at all the programs print their usage, and that is no error."""
    if all(getattr(args, name.replace("-", "_")) == default for name, _, default, _ in flags):
        args.parser.print_help()
        return True
    if not args.train:
        raise ValueError("-train must name the text to read")
    return False
