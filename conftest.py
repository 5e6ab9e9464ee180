"""Chooses the files that pytest imports, since `--doctest-modules` would import every one."""


def pytest_ignore_collect(collection_path):
    """Passes over a module with neither tests nor examples: it may be a script, or need an optional extra."""
    if collection_path.suffix == ".py" and not collection_path.name.startswith("test_"):
        return b">>> " not in collection_path.read_bytes() or None
    return None
