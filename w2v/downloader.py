"""Pretrained vectors and corpora from gensim-data, by name.

W2V_DATA_DIR moves the cache, and W2V_DATA_URL names a mirror that serves NAME/NAME.gz.
"""

import csv
import logging
import os
import sys
from importlib import resources
from pathlib import Path
from typing import Any

from w2v.corpus.readers import Text8Corpus
from w2v.formats.files import replacing, require_writable
from w2v.formats.temporary import workspace
from w2v.vectors.any_format import open_vectors
from w2v.vectors.keyed_vectors import KeyedVectors

logger = logging.getLogger(__name__)
RELEASES = "https://github.com/RaRe-Technologies/gensim-data/releases/download"


def _catalogue() -> dict[str, dict[str, Any]]:
    lines = resources.files("w2v").joinpath("pretrained.tsv").read_text("utf-8").splitlines()
    return {
        row["name"]: {
            "file_name": f"{row['name']}.gz",
            "file_size": int(row["file_size"]),
            "checksum": row["md5"],
            "num_records": int(row["num_records"]),
            "license": row["license"],
            **({"parameters": {"dimension": int(row["dimension"])}} if row["dimension"].isdigit() else {}),
        }
        for row in csv.DictReader(lines, delimiter="\t")
    }


def info(name: str | None = None, show_only_latest: bool = True, name_only: bool = False) -> dict[str, Any]:
    """The facts of one download, or of all under 'models' and 'corpora'; with `name_only`, just their names.

    It needs no network. `show_only_latest` has no effect.
    """
    entries = _catalogue()
    if name is not None:
        if name not in entries:
            raise ValueError(f"there is no download called {name!r}; there are {', '.join(entries)}")
        return entries[name]
    groups = {
        "corpora": {name: entry for name, entry in entries.items() if "parameters" not in entry},
        "models": {name: entry for name, entry in entries.items() if "parameters" in entry},
    }
    return {group: list(members) for group, members in groups.items()} if name_only else groups


def cache_folder() -> Path:
    """Where downloads are kept."""
    import pooch

    return Path(os.environ.get("W2V_DATA_DIR") or pooch.os_cache("w2v")).expanduser()


def load(name: str, return_path: bool = False) -> Any:
    """Pretrained `KeyedVectors`, or a corpus; with `return_path`, the path of the .gz file as it was published.

    The first call downloads and converts. Later calls map the converted file, which takes no time.
    """
    entry = info(name)
    converted = cache_folder() / name / f"{name}.w2v"
    wants_vectors = "parameters" in entry and not return_path
    if wants_vectors and (vectors := _cached(converted)) is not None:
        return vectors
    converted.parent.mkdir(parents=True, exist_ok=True)
    require_writable(converted)
    with workspace(converted.parent / "download"):  # another process waits here, and then finds the work done
        if not wants_vectors:
            path = os.fspath(_archive(name, entry))
            return path if return_path else Text8Corpus(path)
        if (vectors := _cached(converted)) is not None:
            return vectors
        open_vectors(_archive(name, entry)).save(converted)
    return KeyedVectors.load(converted, mmap="c")


def _cached(path: Path) -> KeyedVectors | None:
    try:
        return KeyedVectors.load(path, mmap="c") if path.exists() else None
    except ValueError as error:
        logger.warning("converting again: %s", error)
        return None


def _archive(name: str, entry: dict[str, Any]) -> Path:
    """The published file: ours, gensim's, or a fresh download."""
    import pooch

    def is_whole(path: Path) -> bool:
        return (
            path.is_file()
            and path.stat().st_size == entry["file_size"]
            and pooch.file_hash(path, "md5") == entry["checksum"]
        )

    ours = cache_folder() / name / entry["file_name"]
    gensims = Path(os.environ.get("GENSIM_DATA_DIR", "~/gensim-data")).expanduser() / name / entry["file_name"]
    if found := next(filter(is_whole, (ours, gensims)), None):
        return found
    url = f"{(os.environ.get('W2V_DATA_URL') or RELEASES).rstrip('/')}/{name}/{entry['file_name']}"
    download = pooch.HTTPDownloader(progressbar=sys.stderr is not None and sys.stderr.isatty(), chunk_size=1 << 20)
    with replacing(ours) as partial:
        try:
            download(url, os.fspath(partial), None)
        except OSError as error:
            raise OSError(f"cannot download {name} from {url}: {error}. W2V_DATA_URL can name a mirror") from error
        if not is_whole(partial):
            raise OSError(
                f"{url} fails its checksum: {partial.stat().st_size:,} bytes came, "
                f"and {entry['file_size']:,} with the MD5 {entry['checksum']} were expected"
            )
    return ours
