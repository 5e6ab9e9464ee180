"""The errors for a key that is not there or is given wrongly."""

from collections.abc import Iterable, Mapping
from itertools import islice
from typing import Any

_MOST_COMPARED = 200_000  # only this many keys, the commonest, are compared, so a huge vocabulary costs no more


class MissingKeyError(KeyError):
    """A key is not in the vocabulary.

    The message suggests close spellings. Finding them is slow, so it is done only when the message is read, and
    code that just catches the error does not pay for it.

    Args:
        key: The key that was asked for.
        keys: The keys that there are, the commonest first.
        min_count: The `min_count` that left words out of the vocabulary, or 0 if none was left out.
    """

    def __init__(self, key: Any, keys: Mapping[Any, int], min_count: int = 0) -> None:
        super().__init__(f"Key '{key}' not present in vocabulary")
        self.key, self._keys, self._min_count = key, keys, min_count

    def _suggestions(self) -> list[Any]:
        """Up to three keys that may have been meant: other cases and types of the same text, then close spellings."""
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


def ambiguous_int(number: int, keys: Mapping[Any, int], key_in_that_row: Any) -> ValueError:
    """The error for a `number` that may mean `key_in_that_row`, or the str among `keys` with the same digits.

    It is not a KeyError, because code that catches those to skip unknown keys would then skip known ones in silence.
    """
    as_row = "does not exist" if key_in_that_row is None else f"holds the key {key_in_that_row!r}"
    return ValueError(
        f"the int {number} is ambiguous, because no key here is an int: it could mean the key '{number}', which is in "
        f"row {keys[str(number)]}, or row {number}, which {as_row}. Pass '{number}' for the key, or use "
        f"vectors[{number}] and index_to_key[{number}] for the row. To read a file's keys as ints, pass key_type=int "
        "to load_word2vec_format"
    )


def listed(name: str, keys: Iterable[Any]) -> list[Any]:
    """`keys`, the argument called `name`, as a list. Text is refused, because its letters would pass for keys."""
    if isinstance(keys, str | bytes | bytearray):
        advice = "Put it in a list, or split it" if isinstance(keys, str) else "Decode it first"
        raise TypeError(f"{name} must be a list of keys, not a {type(keys).__name__}: {keys!r:.60}. {advice}")
    return list(keys)
