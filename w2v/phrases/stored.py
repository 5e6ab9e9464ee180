"""Saving and loading either kind of phrase model."""

from abc import abstractmethod
from typing import Any, ClassVar

from w2v.arrays import Array
from w2v.formats import native
from w2v.formats.files import File, name_of
from w2v.formats.saved import load_document
from w2v.phrases.joining import PhraseModel
from w2v.phrases.scoring import NAMED, Scorer, name_of_scorer

_CLASSES: dict[str, type["StoredPhrases"]] = {}


class StoredPhrases(PhraseModel):
    min_count: int
    threshold: float
    scoring: Scorer | None
    _kind: ClassVar[str]
    _fields: ClassVar[tuple[str, ...]] = ("min_count", "threshold", "delimiter")

    def __init_subclass__(cls, kind: str = "") -> None:
        if kind:
            cls._kind, _CLASSES[kind] = kind, cls

    @abstractmethod
    def _tensors(self) -> dict[str, Array]: ...

    @abstractmethod
    def _restore(self, document: native.Document) -> None:
        """A document without tensors is gensim's."""

    def save(self, fname_or_handle: File, **unused: Any) -> None:
        """Write one native file, whole or not at all. A scoring function of your own is not saved."""
        fields = {name: getattr(self, name) for name in self._fields}
        fields |= {"scoring": name_of_scorer(self.scoring), "connector_words": sorted(self.connector_words, key=str)}
        native.save(fname_or_handle, native.Document(self._kind, fields, self._tensors()))

    @classmethod
    def load(cls, fname: File, mmap: str | None = None) -> Any:
        """Open phrases that w2v or gensim 4 saved, as the kind they were. Nothing in the file is run."""
        document = load_document(fname, _CLASSES)
        chosen = cls if cls._kind == document.kind else _CLASSES[document.kind]
        with native.refusing_damage(name_of(fname)):
            loaded = chosen.__new__(chosen)
            vars(loaded).update({name: document.fields[name] for name in chosen._fields})
            loaded.scoring = NAMED.get(document.fields["scoring"])
            loaded.connector_words = frozenset(document.fields["connector_words"])
            loaded._restore(document)
            return loaded
