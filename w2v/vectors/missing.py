"""The errors for a key that is not there, and for a name that gensim 4 removed."""

from collections.abc import Mapping
from itertools import islice
from typing import Any

_MOST_COMPARED = 200_000  # the commonest keys, which keeps the message quick for any vocabulary


class MissingKeyError(KeyError):
    """Looks for close spellings only when its message is read."""

    def __init__(self, key: Any, keys: Mapping[Any, int], min_count: int = 0) -> None:
        super().__init__(f"Key '{key}' not present in vocabulary")
        self.key, self._keys, self._min_count = key, keys, min_count

    def _suggestions(self) -> list[Any]:
        import difflib

        text = str(self.key)
        forms: list[Any] = [text, text.strip(), text.lower(), text.title(), text.upper(), text.replace(" ", "_")]
        forms += [int(text)] if text.isdecimal() and len(text) < 100 else []
        common = reversed(list(islice(self._keys, _MOST_COMPARED))) if isinstance(self.key, str) else ()
        near = {key.lower(): key for key in common if isinstance(key, str) and abs(len(key) - len(text)) < 3}
        close = [near[match] for match in difflib.get_close_matches(text.lower(), near, cutoff=0.7)]
        return list(dict.fromkeys([form for form in forms if form in self._keys] + close))[:3]

    def __str__(self) -> str:
        message = f"{self.args[0]}."
        if suggestions := self._suggestions():
            message += f" Did you mean {' or '.join(map(repr, suggestions))}?"
        if self._min_count:
            message += f" If the corpus has it, it was too rare for min_count={self._min_count}."
        return message

    def __reduce__(self) -> tuple[Any, ...]:
        return KeyError, (str(self),)


def removed(old: str, new: str) -> Any:
    """A property that tells code written for gensim 3 what to use."""

    def explain(self: object, *_: object) -> None:
        raise AttributeError(f"{old} was removed in gensim 4, whose names w2v has: use {new}")

    return property(explain, explain)
