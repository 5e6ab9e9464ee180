"""Opening local, compressed, archived and remote files, and replacing a file whole or not at all."""

import errno
import gzip
import io
import os
import re
import shutil
import stat
import sys
import tempfile
from collections.abc import Generator, Iterator
from contextlib import AbstractContextManager, ExitStack, closing, contextmanager, nullcontext, suppress
from pathlib import Path
from typing import IO, Any, TypeGuard, cast

from w2v.formats import archives, system
from w2v.formats.decompressed import Decompressed, naming_damage
from w2v.formats.temporary import workspace

type PathLike = str | os.PathLike[str]
type File = PathLike | IO[Any]

COMPRESSED_SUFFIXES = (".gz", ".bz2", ".xz", ".zst", ".lz4")
_ABOUT_THE_DATA = re.compile(r"(.*/)?(readme|licen[cs]e)[^/]*|(.*/)?meta\.json", re.IGNORECASE)
_FILE_SCHEME = re.compile("^file://(/(?=[A-Za-z]:))?" if sys.platform == "win32" else "^file://")  # file:///C:/data
_MOST_MEMBERS_SHOWN = 10
_BYTES_A_WRITE = 1 << 16  # the slowest compressor takes a fraction of a second for this many
_LARGEST_DRAFT_IN_MEMORY = 1 << 22  # bytes


def is_path(file: object) -> TypeGuard[PathLike]:
    """Tell whether `file` is a name, such as a path or a URL, and not an open file."""
    return isinstance(file, str | os.PathLike)


def is_local(file: object) -> TypeGuard[PathLike]:
    """Tell whether `file` names something on this machine: a path, or a `file://` URL."""
    return is_path(file) and "://" not in os.path.splitdrive(local_path(file))[1]  # C://data is a path on Windows


def local_path(file: PathLike) -> str:
    """Return the path that the local name `file` stands for, with `file://` removed and `~` expanded."""
    return os.path.expanduser(_FILE_SCHEME.sub("", os.fspath(file)))


def is_plain(file: object) -> TypeGuard[PathLike]:
    """Tell whether `file` names a local file that is not compressed, and is not an archive or in one."""
    return is_local(file) and not _compression(file) and not archive_of(file)


def _compression(name: PathLike) -> str | None:
    """The suffix of the compression that a name calls for, if any."""
    return next(filter(os.fspath(name).lower().endswith, COMPRESSED_SUFFIXES), None)


def archive_of(file: object) -> tuple[str, str] | None:
    """Tell whether `file` names a zip or tar archive, or something inside one, as glove.zip/glove.50d.txt does.

    Returns:
        The archive's name and the name inside it, which may be empty. None if there is no archive.
    """
    name = os.fspath(file) if is_path(file) else ""
    for suffix in archives.SUFFIX.finditer(name):
        archive = name[: suffix.end()]
        if not is_local(archive) or os.path.isfile(local_path(archive)):
            with suppress(Exception), _open_archive(archive) as stream:  # reading it as a file will report any fault
                if archives.is_archive(stream.read(archives.HEAD_SIZE)):
                    return archive, name[suffix.end() :].replace(os.sep, "/").strip("/")
    return None


def outermost(file: PathLike) -> PathLike:
    """Return the archive that `file` is inside of, or else `file` itself."""
    return place[0] if (place := archive_of(file)) else file


def name_of(file: File) -> str:
    """Return what a message should call `file`, which may be a name or an open file."""
    return os.fspath(file) if is_path(file) else str(getattr(file, "name", "the stream"))


def _open(file: Any, mode: str) -> AbstractContextManager[IO[bytes]]:
    """Open a name, with the compression that its suffix calls for. An open file is passed through and left open."""
    if hasattr(file, "read") or hasattr(file, "write"):
        return nullcontext(file)
    if not is_path(file):
        raise TypeError(f"expected a path or an open file, not {type(file).__name__}")
    if is_local(file) and not _compression(file):  # importing smart_open takes longer than most commands
        return (system.open_shared if mode == "rb" else open)(local_path(file), mode)
    import smart_open

    name = str(Path(local_path(file))) if is_local(file) else os.fspath(file)  # it would take C://data for a URL
    # The compression is named outright. Left to infer it, a smart_open that lacks it would pass the bytes through.
    return smart_open.open(name, mode, compression=_compression(file) or "infer_from_extension")


@contextmanager
def _open_archive(name: str) -> Iterator[IO[bytes]]:
    with _open(name, "rb") as stream:
        yield cast(IO[bytes], gzip.GzipFile(fileobj=stream)) if name.lower().endswith(".tgz") else stream


def _members(archive: str, wanted: str) -> Iterator[tuple[str, archives.Opener]]:
    found = False
    with _open_archive(archive) as stream:
        for member in archives.members(stream, archive, wanted):
            found = True
            yield member
    if not found:
        others = f". It has {_some([name for name, _ in _members(archive, '')])}" if wanted else ""
        raise FileNotFoundError(errno.ENOENT, f"the archive has no such file{others}", f"{archive}/{wanted}")


def _some(names: list[str]) -> str:
    return ", ".join(names[:_MOST_MEMBERS_SHOWN]) + (" and more" if len(names) > _MOST_MEMBERS_SHOWN else "")


def reading_members(archive: str, wanted: str) -> Generator[tuple[str, IO[bytes]]]:
    """Open files in an archive, one after another. Each is decompressed if its own name says so.

    Args:
        archive: The archive's name.
        wanted: The name of a file or a folder inside it, or a pattern for those. If it is empty, all files are wanted.

    Yields:
        Each file's name within the archive, and a stream that serves until the next file is asked for.

    Raises:
        OSError: The archive is damaged, or has no such file.
    """
    for name, opener in _members(archive, wanted):
        with ExitStack() as stack:
            with naming_damage(f"{archive}/{name}"):
                stream = stack.enter_context(opener())
                if compression := _compression(name):
                    from smart_open.compression import compression_wrapper

                    stream = stack.enter_context(compression_wrapper(stream, "rb", compression, name))
            yield name, cast(IO[bytes], Decompressed(stream, f"{archive}/{name}"))


def _only_member(archive: str, wanted: str) -> str:
    """The name of the one file that `wanted` stands for in an archive, where notes such as a README do not count."""
    names = []
    for name, _ in _members(archive, wanted):
        if name == wanted:
            return name
        names.append(name)
    names = [name for name in names if not _ABOUT_THE_DATA.fullmatch(name)] or names
    if len(names) > 1:
        raise ValueError(f"{archive} holds several files: {_some(names)}. Name one, as in {archive}/{names[0]}")
    return names[0]


@contextmanager
def reading(file: File) -> Iterator[IO[bytes]]:
    """Open a file for reading, and decompress it if its name says that it is compressed.

    Args:
        file: A path, a URL or an open binary file. An open file is left open. A zip or tar archive stands for the one
            file in it, and a path may go on into an archive, as in glove.zip/glove.50d.txt.

    Yields:
        A stream of the file's bytes.

    Raises:
        ValueError: An archive holds several files.
        OSError: The file cannot be opened. Reading raises this too if the file cannot be decompressed.
        EOFError: Reading raises this if a compressed file is cut short.
    """
    if place := archive_of(file):
        with closing(reading_members(place[0], _only_member(*place))) as opened:
            yield next(opened)[1]
    else:
        with _open(file, "rb") as stream:
            compressed = is_path(file) and _compression(file)
            yield cast(IO[bytes], Decompressed(stream, name_of(file))) if compressed else stream


def require_writable(file: File) -> None:
    """Check that a file can be written, before the long work whose result is to go there.

    Args:
        file: Where the result will go. URLs and open files are not checked.

    Raises:
        IsADirectoryError: The name is that of a folder.
        FileNotFoundError: The file's folder does not exist.
        PermissionError: The folder or the file is not writable, or a new file could not keep the old one's owner.
    """
    if not is_local(file):
        return
    target = Path(os.path.realpath(local_path(file)))
    if target.is_dir():
        raise IsADirectoryError(f"cannot write {file}: it is a folder")
    if not is_replaceable(file):
        return
    if not target.parent.is_dir():
        raise FileNotFoundError(f"cannot write {file}: there is no folder {target.parent}")
    if not _may_write(target.parent):
        raise PermissionError(f"cannot write {file}: the folder {target.parent} is not writable")
    if target.exists():
        # Renaming over a file asks nothing of its permissions, so they have to be checked here.
        if not _may_write(target):
            raise PermissionError(f"cannot write {file}: the file is read-only, or belongs to another user")
        if sys.platform != "win32" and _owners(target.stat()) != (os.geteuid(), os.getegid()):
            with tempfile.TemporaryFile(dir=target.parent) as trial:
                _copy_owners(target, trial.fileno())


def _may_write(path: Path) -> bool:
    return os.access(path, os.W_OK, effective_ids=os.access in os.supports_effective_ids)


def _owners(status: os.stat_result) -> tuple[int, int]:
    return status.st_uid, status.st_gid


def _copy_owners(old: Path, descriptor: int) -> None:
    """Give an open file the owner and group of the file that it is to replace."""
    wanted, present = old.stat(), os.fstat(descriptor)
    if sys.platform == "win32" or _owners(wanted) == _owners(present):
        return
    try:
        os.fchown(descriptor, *_owners(wanted))
    except OSError as error:
        # Users may own a file of a group that they are not in. If that group has no special rights, none are lost.
        group_matters = (wanted.st_mode & stat.S_IRWXG) >> 3 != wanted.st_mode & stat.S_IRWXO
        if wanted.st_uid != present.st_uid or group_matters:
            raise PermissionError(
                f"cannot replace {old}: the new file could not keep its owner ({wanted.st_uid}) and group "
                f"({wanted.st_gid}). Remove it first, or save under another name"
            ) from error


def is_replaceable(file: object) -> TypeGuard[PathLike]:
    """Tell whether `file` names a local regular file or one yet to be made, and not a pipe, a device or a URL."""
    if not is_local(file) or local_path(file).startswith(("/dev/std", "/dev/fd/")):
        return False
    return os.path.isfile(local_path(file)) or not os.path.exists(local_path(file))


@contextmanager
def replacing(path: PathLike) -> Iterator[Path]:
    """Replace a local file in one step, so that a failure or a kill leaves the old file whole.

    The new file keeps the old one's mode, owner and group. A process that has mapped the old file goes on seeing it.

    Args:
        path: The file to replace or create. A symbolic link is followed.

    Yields:
        The path of an empty file to write. It takes the place of `path` if the block succeeds.

    Raises:
        OSError: `require_writable` refuses the path, or writing fails.
    """
    target = Path(os.path.realpath(local_path(path)))
    require_writable(target)
    with workspace(target) as folder:
        partial = folder / target.name
        partial.touch()
        yield partial
        with partial.open("rb+") as written:
            os.fsync(written.fileno())
            if target.exists():
                _copy_owners(target, written.fileno())
                shutil.copystat(target, partial)  # the mode, and extended attributes such as access lists
                os.utime(partial)
        system.replace(partial, target)


@contextmanager
def writing(file: File, append: bool = False) -> Iterator[IO[bytes]]:
    """Open a file for writing, and compress it if its name says so. A local file changes only if the block succeeds.

    Args:
        file: A path, a URL or an open binary file. An open file is left open.
        append: Whether to add to the end of the file. It is then written in place, and it is up to
            `appending.undone_on_failure` to take back an append that fails.

    Yields:
        A stream to write to.

    Raises:
        OSError: The file cannot be written.
    """
    if append or not is_replaceable(file):
        with _open(file, "ab" if append else "wb") as stream:
            yield _interruptible(file, stream)
    else:
        with replacing(file) as partial, _open(partial, "wb") as stream:
            yield _interruptible(partial, stream)


class _SmallWrites(io.BufferedIOBase):
    """Passes data to a stream in small pieces, because Python handles Ctrl-C only between calls to a compressor."""

    def __init__(self, stream: IO[bytes]) -> None:
        self._stream = stream

    def flush(self) -> None:
        if not self._stream.closed:  # this object is flushed once more when it is collected
            self._stream.flush()

    def writable(self) -> bool:
        return True

    def write(self, data: Any) -> int:
        view = memoryview(data)
        if view.nbytes:  # an empty view cannot always be cast
            view = view.cast("B")
            for start in range(0, len(view), _BYTES_A_WRITE):
                self._stream.write(view[start : start + _BYTES_A_WRITE])
        return view.nbytes


def _interruptible(file: File, stream: IO[bytes]) -> IO[bytes]:
    return stream if is_plain(file) or not is_path(file) else cast(IO[bytes], _SmallWrites(stream))


@contextmanager
def rewriting(file: File) -> Iterator[IO[bytes]]:
    """Like `writing`, but with a stream that can go back and overwrite what it has written.

    A compressor, a pipe or an upload cannot do that. For those, the stream leads to a temporary draft, which is
    copied to the file when the block ends.

    Args:
        file: A path, a URL or an open binary file.

    Yields:
        A stream that can write, tell and seek.

    Raises:
        OSError: The file or the draft cannot be written.
    """
    with writing(file) as stream:
        if _can_overwrite(stream):
            yield stream
            return
        # The folder of the file is preferred, because the system's temporary folder may be small or held in memory.
        folder = os.path.dirname(os.path.realpath(local_path(file))) if is_replaceable(file) else None
        with tempfile.SpooledTemporaryFile(_LARGEST_DRAFT_IN_MEMORY, dir=folder) as draft:
            yield draft
            draft.seek(0)
            shutil.copyfileobj(draft, stream, _BYTES_A_WRITE)


def _can_overwrite(stream: IO[bytes]) -> bool:
    """Whether a stream can go back and overwrite its own bytes.

    `seekable()` alone does not tell: gzip's files can only seek forwards, and appending ignores the position.
    """
    raw = stream.raw if isinstance(stream, io.BufferedWriter | io.BufferedRandom) else stream
    if not isinstance(raw, io.FileIO):
        return isinstance(stream, io.BytesIO)
    if sys.platform != "win32":
        import fcntl

        if fcntl.fcntl(raw, fcntl.F_GETFL) & os.O_APPEND:  # as after a shell's >>, which `mode` does not show
            return False
    return system.can_seek(raw) and "a" not in raw.mode
