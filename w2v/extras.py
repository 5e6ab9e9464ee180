"""Optional dependencies, imported on use."""

import importlib
from typing import Any


def import_extra(module: str, extra: str) -> Any:
    """Import a module that one of the package's extras provides.

    Args:
        module: The module's full name, as in 'scipy.sparse'.
        extra: The name of the extra in pyproject.toml, for the error message.

    Returns:
        The module.

    Raises:
        ModuleNotFoundError: The module is not installed. The message says how to install it.
    """
    try:
        return importlib.import_module(module)
    except ModuleNotFoundError as error:
        raise ModuleNotFoundError(
            f"this needs {module.partition('.')[0]}: install w2v with its '{extra}' extra, "
            f"as in pip install '.[{extra}]' in a clone",
            name=error.name,
        ) from error
