"""Optional dependencies, imported on use."""

import importlib
from typing import Any


def import_extra(module: str, extra: str) -> Any:
    try:
        return importlib.import_module(module)
    except ModuleNotFoundError as error:
        raise ModuleNotFoundError(
            f"this needs {module.partition('.')[0]}: install w2v with its '{extra}' extra, "
            f"as in pip install '.[{extra}]' in a clone",
            name=error.name,
        ) from error
