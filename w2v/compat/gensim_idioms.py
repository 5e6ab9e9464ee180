"""Base classes with the small things that programs written for gensim expect of any model."""

import copy
import logging
import platform
import sys
from datetime import datetime
from typing import Any

logger = logging.getLogger(__name__)


class _NewList:
    """An attribute that starts as an empty list when it is first read. After that, it is an ordinary attribute."""

    def __set_name__(self, owner: type, name: str) -> None:
        self._name = name

    def __get__(self, instance: Any, owner: type) -> Any:
        return None if instance is None else vars(instance).setdefault(self._name, [])


class _Itself:
    """An attribute that is the object itself, unless something else is assigned to it."""

    def __get__(self, instance: Any, owner: type) -> Any:
        return instance


class Lifecycle:
    """A base for models, vectors and phrases, which gives them gensim's list of events."""

    lifecycle_events = _NewList()
    """The events that `add_lifecycle_event` has recorded. w2v adds none itself. Assign None to record no more."""

    def add_lifecycle_event(self, event_name: str, log_level: int | None = logging.INFO, **event: Any) -> None:
        """Add an entry to `lifecycle_events`, which is saved with this object.

        Args:
            event_name: What happened. It is recorded as 'event', with the 'datetime', 'python' and 'platform'.
            log_level: The level at which to log the entry, or None not to log it.
            **event: Further fields. They must be plain data, if the object is to be saved.
        """
        entry = copy.deepcopy(event) | {"event": event_name, "datetime": datetime.now().isoformat()}
        entry |= {"python": sys.version, "platform": platform.platform()}
        if log_level:
            logger.log(log_level, "%s: %s", type(self).__name__, entry)
        if self.lifecycle_events is not None:
            self.lifecycle_events.append(entry)


class VectorsAsModel:
    """A base of `KeyedVectors`. In gensim, `KeyedVectors.load` gives a whole model if the file holds one."""

    wv = _Itself()
    """These same vectors, so that `KeyedVectors.load(model_file).wv` works."""
