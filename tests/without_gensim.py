"""Lets the tests run on a platform for which gensim has no build. A test skips where it first uses gensim."""

import sys
from importlib.machinery import ModuleSpec
from importlib.util import find_spec
from types import ModuleType

import pytest

HAS_GENSIM = find_spec("gensim") is not None
REASON = "gensim is not installed"
needs_gensim = pytest.mark.skipif(not HAS_GENSIM, reason=REASON)  # for a test that does more than call or iterate


class _Absent(ModuleType):
    """Any module, class, function or corpus of gensim."""

    def __getattr__(self, name):
        if name.startswith("_") or name in ("pytestmark", "obj"):  # pytest asks for these as it collects
            raise AttributeError(name)
        return _Absent(f"{self.__name__}.{name}")

    def __call__(self, *args, **kwargs):
        pytest.skip(REASON, allow_module_level=True)

    __iter__ = __len__ = __mro_entries__ = __call__


class _SkipAtImport:
    """A finder for the modules of gensim that have no stand-in."""

    def find_spec(self, name, *_):
        if name.startswith("gensim."):
            pytest.skip(REASON, allow_module_level=True)


def stand_in_if_absent():
    if not HAS_GENSIM:
        sys.meta_path.append(_SkipAtImport())
        for name in ("", ".models", ".models.doc2vec", ".test", ".test.utils", ".utils"):
            module = sys.modules[f"gensim{name}"] = _Absent(f"gensim{name}")
            module.__spec__, module.__path__ = ModuleSpec(module.__name__, None), []
