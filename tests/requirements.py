"""Prints requirements from pyproject.toml for `pip install -r`, so that no version is written down twice."""

import argparse
import re
import tomllib
from itertools import chain
from pathlib import Path


def declared():
    """The lists of requirements that a user's installation draws on, by name."""
    settings = tomllib.loads((Path(__file__).resolve().parent.parent / "pyproject.toml").read_text("utf-8"))
    return {
        "build": settings["build-system"]["requires"],
        "dependencies": settings["project"]["dependencies"],
        "extras": list(chain(*settings["project"]["optional-dependencies"].values())),
    }


def lowest(requirement):
    """Pins a requirement to its lower bound.

    A resolver's "lowest" mode would pass over a bound that cannot be installed. With a pin, pip reports it.
    """
    if not re.match("[^;]*>=", requirement):
        raise ValueError(f"{requirement} has no lower bound in pyproject.toml")
    return requirement.replace(">=", "==", 1)


if __name__ == "__main__":
    lists = declared()
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="+", choices=lists)
    parser.add_argument("--lowest", action="store_true", help="pin each requirement to its lower bound")
    args = parser.parse_args()
    for requirement in chain(*(lists[name] for name in args.names)):
        print(lowest(requirement) if args.lowest else requirement)
