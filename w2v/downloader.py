"""Pretrained vectors and corpora from gensim-data, by name.

W2V_DATA_DIR moves the cache, and W2V_DATA_URL names a mirror that serves NAME/NAME.gz.
"""

import csv
import logging
import os
import sys
import time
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
_PAUSES = (0, 1, 2, 4)  # the seconds to wait before each new attempt, while a download makes no progress
_CHUNK = 1 << 16  # the bytes read at a time, and so the most that a dropped connection loses
_BUSY = (408, 429)  # the HTTP statuses below 500 that ask for a later attempt
_NO_MORE_BYTES = 416  # the HTTP status for a range that starts past the end of the file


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
    with replacing(ours) as partial:
        try:
            _download(url, partial, entry["file_size"])
        except OSError as error:
            raise OSError(f"cannot download {name} from {url}: {error}. W2V_DATA_URL can name a mirror") from error
        if not is_whole(partial):
            raise OSError(
                f"{url} fails its checksum: {partial.stat().st_size:,} bytes came, "
                f"and {entry['file_size']:,} with the MD5 {entry['checksum']} were expected"
            )
    return ours


def _download(url: str, path: Path, size: int) -> None:
    """Fills the empty file at `path` with the `size` bytes at `url`, going on after a dropped connection.

    pooch's own retries would start from the first byte, and these files have up to 1.7 GB. If the server's file
    is too short, so is the copy, and the caller's checksum refuses it.
    """
    furthest, pauses = 0, iter(_PAUSES)
    while True:
        failure = None
        try:
            _download_the_rest(url, path, size)
        except OSError as error:
            if _status_of(error) == _NO_MORE_BYTES:
                return
            if not _may_pass(error):
                raise
            failure = error
        arrived = path.stat().st_size
        if arrived >= size:
            return
        if arrived > furthest:
            furthest, pauses = arrived, iter(_PAUSES)
        if (pause := next(pauses, None)) is None:
            break
        logger.info("%s stopped after %d of %d bytes; trying again", url, arrived, size)
        time.sleep(pause)
    if failure:
        raise failure


def _may_pass(error: OSError) -> bool:
    """Whether another attempt could succeed: not after a full disk, a malformed URL or a 404."""
    if error.errno is not None or isinstance(error, ValueError):  # requests gives network errors no errno
        return False
    status = _status_of(error)
    return status is None or status >= 500 or status in _BUSY


def _status_of(error: OSError) -> int | None:
    """The HTTP status with which the server refused, if that is what the error is."""
    return getattr(getattr(error, "response", None), "status_code", None)


def _download_the_rest(url: str, path: Path, size: int) -> None:
    """Makes one request for the bytes that the file at `path` lacks, and appends them."""
    import pooch

    def before_the_body(response: Any, **_: object) -> None:
        is_from_the_start = response.status_code == 200  # a server is free to ignore the range
        if is_from_the_start:
            stream.truncate(0)
        # Some servers label a .gz file "Content-Encoding: gzip" and send it as it is, so it must not be unpacked.
        # The label is true only where another length shows that the server has packed the file a second time.
        if not is_from_the_start or response.headers.get("Content-Length", str(size)) == str(size):
            response.raw.headers.pop("Content-Encoding", None)

    start = path.stat().st_size
    download = pooch.HTTPDownloader(
        progressbar=sys.stderr is not None and sys.stderr.isatty(),
        chunk_size=_CHUNK,
        headers={"Accept-Encoding": "identity"} | ({"Range": f"bytes={start}-"} if start else {}),
        hooks={"response": before_the_body},
    )
    with path.open("ab") as stream:
        download(url, stream, None)
