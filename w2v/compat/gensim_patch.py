"""Giving code that imports gensim w2v's classes.

gensim's own modules stay as they are, because their classes reach their bases and each other through
those modules' globals. Copies of them, with our names in, take their place in `sys.modules`.
"""

import copyreg
import importlib
import pkgutil
import sys
from contextlib import ExitStack, suppress
from types import ModuleType
from typing import Any

from w2v import phrases
from w2v.corpus.readers import LineSentence, PathLineSentences, Text8Corpus
from w2v.models import Doc2Vec, FastText, Word2Vec, doc2vec, fasttext
from w2v.vectors.keyed_vectors import KeyedVectors

_OURS: dict[str, dict[str, Any]] = {
    "word2vec": {
        "Word2Vec": Word2Vec,
        "KeyedVectors": KeyedVectors,
        "LineSentence": LineSentence,
        "PathLineSentences": PathLineSentences,
        "Text8Corpus": Text8Corpus,
    },
    "keyedvectors": {
        "KeyedVectors": KeyedVectors,
        "Word2VecKeyedVectors": KeyedVectors,
        "load_word2vec_format": KeyedVectors.load_word2vec_format,
    },
    # Any object with words and tags is a document, so gensim's TaggedDocument can stay, and its pickles with it.
    "doc2vec": {"Doc2Vec": Doc2Vec, "TaggedLineDocument": doc2vec.TaggedLineDocument},
    "fasttext": {name: getattr(fasttext, name) for name in fasttext.__all__},
    "phrases": {name: getattr(phrases, name) for name in phrases.__all__},
}
_INTACT = "gensim.models.doc2vec"  # it holds gensim's own Word2Vec and KeyedVectors, patched or not
_INDEXERS = ("gensim.similarities.annoy", "gensim.similarities.nmslib")  # they use the classes only for isinstance
_THEIR_ATTRIBUTES = {"__numpys", "mapfile_path", "layer1_size"}  # only gensim's objects have these in their state
_MISSING = object()
_undo = ExitStack()  # a callback for each change that the patch has made
_patched: list[bool] = []  # not empty while the patch is in force


def _assign(space: Any, name: Any, value: Any) -> None:
    """Set an item of a dict or an attribute of anything else. The value `_MISSING` deletes it."""
    if isinstance(space, dict):
        space.pop(name) if value is _MISSING else space.update({name: value})
    else:
        delattr(space, name) if value is _MISSING else setattr(space, name, value)


def _replace(space: Any, name: Any, value: Any) -> None:
    """Set an item of a dict or an attribute, until the patch is undone."""
    _undo.callback(_assign, space, name, (space if isinstance(space, dict) else vars(space)).get(name, _MISSING))
    _assign(space, name, value)


class _TheirClass:
    """Stands in a pickle for one of gensim's own classes, which pickle refuses because its name leads to w2v's."""

    def __init__(self, name: str) -> None:
        self.name = name

    def __reduce__(self) -> tuple[Any, ...]:
        return pkgutil.resolve_name, (self.name,)


def _keep_picklable(ours: type, theirs: type, module: str = _INTACT) -> None:
    """Let gensim's objects, such as a model that was made before the patch, go into pickles and come out as themselves.

    The pickle looks for their class in `module`. If it finds ours there, the object's state changes its class back.
    """
    name = f"{module}:{theirs.__name__}"
    restore_ours = getattr(ours, "__setstate__", lambda self, state: self.__dict__.update(state))

    def restore(self: Any, state: Any) -> None:
        if isinstance(state, dict) and not _THEIR_ATTRIBUTES.isdisjoint(state):
            # gensim pickled this without the patch, under a class name that the patch has given to w2v.
            self.__class__ = theirs
            self.__dict__.update(state)
        else:
            restore_ours(self, state)

    def reduce(instance: Any) -> tuple[Any, ...]:
        return copyreg._reconstructor, (_TheirClass(name), object, None), vars(instance)  # type: ignore[attr-defined]

    _replace(ours, "__setstate__", restore)
    _replace(copyreg.dispatch_table, theirs, reduce)
    # copy.copy would otherwise use that reduction, and it does not resolve its arguments.
    _replace(theirs, "__copy__", lambda self: _with_state(type(self), self.__dict__))


def _with_state(kind: type, state: dict[str, Any]) -> Any:
    """A new object of the class `kind` with these attributes, made without calling its constructor."""
    instance: Any = object.__new__(kind)
    instance.__dict__.update(state)
    return instance


def _let_indexers_take_both(models: ModuleType) -> None:
    """Make gensim's indexers accept w2v's objects as well as those of `models`, which is not yet patched."""
    for name in _INDEXERS:
        with suppress(ImportError):  # an indexer may need its library even to be imported
            indexer = importlib.import_module(name)
            for ours in (Word2Vec, Doc2Vec, FastText, KeyedVectors):
                _replace(indexer, ours.__name__, (ours, getattr(models, ours.__name__)))


def patch_gensim() -> ExitStack:
    """Make code that imports gensim get w2v's three models, `KeyedVectors`, `Phrases` and corpus readers.

    Call it before importing the libraries that use gensim, because a name that was already imported stays gensim's.
    The rest of gensim works as it does without the patch.

    Returns:
        A context manager that undoes the patch when it is left. If the patch was already in force, it does nothing.
        Without `with`, the patch holds until `unpatch_gensim()`.

    Raises:
        ImportError: gensim is not installed.

    Example:
        >>> import w2v
        >>> with w2v.patch_gensim():
        ...     from gensim.models import Word2Vec
        >>> Word2Vec is w2v.Word2Vec
        True
    """
    scope = ExitStack()
    if _patched:
        return scope
    models = importlib.import_module("gensim.models")
    importlib.import_module("gensim.models.poincare")  # it subclasses KeyedVectors, and must get gensim's
    _patched.append(True)
    _undo.callback(_patched.clear)
    _let_indexers_take_both(models)
    for kind in (KeyedVectors, Word2Vec, Doc2Vec):
        _keep_picklable(kind, getattr(models, kind.__name__))
    for ours in (FastText, fasttext.FastTextKeyedVectors):
        _keep_picklable(ours, getattr(models.fasttext, ours.__name__), models.fasttext.__name__)
    for module_name, names in _OURS.items():
        stand_in = ModuleType(f"gensim.models.{module_name}")
        vars(stand_in).update(vars(getattr(models, module_name)) | names)
        _replace(sys.modules, stand_in.__name__, stand_in)
        _replace(models, module_name, stand_in)
        for name in names.keys() & vars(models).keys():
            _replace(models, name, names[name])
    scope.callback(unpatch_gensim)
    return scope


def unpatch_gensim() -> None:
    """Undo `patch_gensim()`, if it is in force. Modules that imported w2v's classes meanwhile keep them."""
    _undo.close()
