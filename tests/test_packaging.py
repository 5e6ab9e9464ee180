"""What pyproject.toml declares is what the code needs. `make lowest` runs these on the lowest versions too."""

import ast
import sys
from importlib.metadata import packages_distributions
from itertools import chain

import pytest
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name
from smart_open.compression import get_supported_extensions

from tests.helpers import ROOT
from tests.requirements import declared, lowest
from w2v.formats.files import COMPRESSED_SUFFIXES


def test_a1_every_requirement_has_a_lower_bound():
    assert all("==" in lowest(requirement) for requirement in chain(*declared().values()))
    assert lowest("ray>=2.61,<2.62; python_version >= '3.11'") == "ray==2.61,<2.62; python_version >= '3.11'"
    with pytest.raises(ValueError, match="no lower bound"):
        lowest("scipy; python_version >= '3.11'")


def test_a1_smart_open_knows_every_compressed_suffix():
    assert set(COMPRESSED_SUFFIXES) <= set(get_supported_extensions())


def imported_by(path):
    for node in ast.walk(ast.parse(path.read_bytes())):
        if isinstance(node, ast.Import):
            yield from (alias.name.partition(".")[0] for alias in node.names)
        elif isinstance(node, ast.ImportFrom) and not node.level:
            yield node.module.partition(".")[0]


def test_a1_every_imported_library_is_declared():
    lists, providers = declared(), packages_distributions()
    names = {canonicalize_name(Requirement(line).name) for line in lists["dependencies"] + lists["extras"]}
    libraries = set(chain(*map(imported_by, (ROOT / "w2v").rglob("*.py")))) - {*sys.stdlib_module_names, "w2v"}
    assert "numpy" in libraries
    undeclared = {name for name in libraries if names.isdisjoint(map(canonicalize_name, providers.get(name, [name])))}
    assert undeclared <= {"gensim"}  # only `patch_gensim` imports it, for programs that have it already


def test_a4_ray_has_an_upper_bound():
    (ray,) = (each for each in map(Requirement, declared()["extras"]) if each.name == "ray")
    assert any(bound.operator == "<" for bound in ray.specifier)
