"""Every public class, method and function has a docstring that names its parameters and its result."""

import importlib
import inspect
import re
from annotationlib import Format, get_annotations
from functools import cached_property

import pytest

from w2v.vectors.index import Index

PUBLIC_MODULES = ["", ".callbacks", ".datasets", ".distributed", ".downloader", ".phrases", ".plot", ".sklearn"]


def is_ours(thing):
    return callable(thing) and str(getattr(thing, "__module__", "")).partition(".")[0] == "w2v"


def exported(module):
    """A module's `__all__`, or else the public classes and functions that it defines."""
    if hasattr(module, "__all__"):
        return [thing for name in module.__all__ if is_ours(thing := getattr(module, name))]
    public = [thing for name, thing in vars(module).items() if not name.startswith("_") and is_ours(thing)]
    return [thing for thing in public if thing.__module__ == module.__name__]


def faults(thing):
    """Describe what the docstring of a function, or those of a class and its public members, leave out."""
    text, function = inspect.getdoc(thing), thing
    if not (thing.__doc__ if inspect.isclass(thing) else text):
        yield f"{thing.__qualname__} has no docstring"
        return
    if inspect.isclass(thing):
        function = thing.__init__
        text += function.__doc__ or ""
        for name in (name for name in dir(thing) if not name.startswith("_") or name in ("__getitem__", "__setitem__")):
            member = inspect.getattr_static(thing, name)
            if isinstance(member, property | cached_property):
                yield from [] if member.__doc__ else [f"{thing.__qualname__}.{name} has no docstring"]
            elif is_ours(member := getattr(member, "__func__", member)):
                yield from faults(member)
    named = {"self", "cls", *re.findall(r"\w+", text)}
    if is_ours(function) and (missing := inspect.signature(function).parameters.keys() - named):
        yield f"{thing.__qualname__} does not name {', '.join(sorted(missing))}"
    result = get_annotations(function, format=Format.STRING).get("return", "None") if function is thing else "None"
    if result not in ("None", "NoReturn") and not re.search(r"Return|Yields|result", text):
        yield f"{thing.__qualname__} does not describe its result"


PUBLIC = {Index, *(thing for name in PUBLIC_MODULES for thing in exported(importlib.import_module(f"w2v{name}")))}


@pytest.mark.parametrize("thing", sorted(PUBLIC, key=lambda thing: thing.__name__), ids=lambda thing: thing.__name__)
def test_public_names_are_documented(thing):
    assert list(faults(thing)) == []


def test_the_check_finds_what_is_missing():
    source = 'class A:\n "Takes x."\n def __init__(self, x, y): ...\n def f(self): ...\n def _g(self): ...'
    source += '\n def h(self) -> int: "Counts."'
    exec(source, names := {"__name__": "w2v.example"})
    assert list(faults(names["A"])) == ["A.f has no docstring", "A.h does not describe its result", "A does not name y"]
