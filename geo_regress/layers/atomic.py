"""The file system's part in a safe write: locks, renames that can be undone, and its errors."""

import errno
import os
import secrets
import shutil
import sys
import tempfile
import weakref
from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import Any

from geo_regress.errors import DataError
from geo_regress.notes import listing

if sys.platform != "win32":
    import fcntl

_ANY_WRITE_BIT = 0o222


class HalfWrittenError(DataError):
    """A write failed and could not be undone. The message says how to recover."""


class ScratchFolder:
    """A temporary folder that lasts as long as this object."""

    def __init__(self) -> None:
        self.folder = Path(tempfile.mkdtemp(prefix="geo-regress-"))
        weakref.finalize(self, shutil.rmtree, self.folder, ignore_errors=True)

    def __reduce__(self) -> tuple[Any, ...]:
        """Another process gets a folder of its own, with the same files."""
        held = (path for path in self.folder.rglob("*") if path.is_file())
        return (
            ScratchFolder,
            (),
            {path.relative_to(self.folder): path.read_bytes() for path in held},
        )

    def __setstate__(self, held: dict[Path, bytes]) -> None:
        for name, content in held.items():
            (self.folder / name).parent.mkdir(parents=True, exist_ok=True)
            (self.folder / name).write_bytes(content)


def user_path(given: str | os.PathLike[str]) -> Path:
    """With ~ for the home folder. A name such as ~draft.csv stays as it is."""
    return Path(os.path.expanduser(given))  # noqa: PTH111  (Path raises for an unknown ~user.)


def hidden_folder_beside(path: Path) -> Path:
    """A new folder on the same disk, whose files get the permissions of their neighbours."""
    folder = path.resolve().with_name(f".geo-regress-{secrets.token_hex(4)}")
    # On Windows, 0o700 sets an owner-only access list, which a file keeps when it is renamed.
    folder.mkdir(0o777 if sys.platform == "win32" else 0o700)
    return folder


def require_writable(path: Path) -> None:
    """Mode bits count even for root: they are how people mark a file as not to be changed."""
    folder = path.resolve().parent
    if not folder.is_dir():
        raise DataError(
            f"Cannot write {path}: the folder {folder} does not exist. Create it first."
        )
    # Windows marks Documents and Desktop read-only, which for a folder forbids nothing.
    for place in (path,) if sys.platform == "win32" else (path, folder):
        if place.exists() and not (
            place.stat().st_mode & _ANY_WRITE_BIT and os.access(place, os.W_OK)
        ):
            what = "it" if place is path else f"the folder {folder}"
            raise DataError(
                f"Cannot write {path}: {what} is read-only. Make it writable, or write elsewhere."
            )


def exists_error(path: Path) -> DataError:
    return DataError(f"{path} exists. Add --overwrite to replace it, or choose another name.")


def locked_error(path: Path) -> DataError:
    return DataError(
        f"{path} is locked by another program. "
        "Close it there and try again, or write to another file with -o."
    )


def full_error(path: Path) -> DataError:
    return DataError(
        f"Cannot write {path}: the disk is full. Free some space, or write to another disk."
    )


@contextmanager
def explained(path: Path) -> Iterator[None]:
    """Turn the system's errors in writing `path` into ours."""
    try:
        yield
    except FileExistsError as error:
        raise exists_error(path) from error
    except OSError as error:
        if error.errno in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG):
            raise full_error(path) from error
        raise DataError(
            f"Cannot write {path}: {(error.strerror or str(error)).rstrip('.')}. "
            "Close it in other programs, or write elsewhere."
        ) from error


@contextmanager
def locked(paths: Iterable[Path], *, byte_ranges: bool = True) -> Iterator[None]:
    """Hold a lock on each file that exists, or refuse if another program holds one.

    On macOS, `flock` conflicts with this process's own byte-range locks, SQLite's included. So
    those are only tried, and no database may be opened within this block. Windows needs no
    locks: it does not let a file that is in use be replaced.
    """
    with ExitStack() as stack:
        for path in paths:
            if sys.platform == "win32" or not path.is_file():
                continue
            try:
                if byte_ranges:
                    with path.open("r+b") as tried:
                        fcntl.lockf(tried, fcntl.LOCK_EX | fcntl.LOCK_NB)
                fcntl.flock(stack.enter_context(path.open("r+b")), fcntl.LOCK_EX | fcntl.LOCK_NB)
            except OSError as error:
                # Any other error means that the file system has no locks.
                if error.errno in (errno.EAGAIN, errno.EACCES):
                    raise locked_error(path) from None
        yield


def flush(path: Path) -> None:
    with path.open("r+b") as file:
        os.fsync(file.fileno())


def move_into_place(staged: Path, path: Path, *, overwrite: bool) -> None:
    """Rename to the file that `path` leads to, in one step."""
    real = path.resolve()
    if overwrite:
        inherit_permissions(staged, real)
        staged.replace(real)
    else:
        _move_unless_taken(staged, real)
    with suppress(OSError):  # Windows cannot open a folder.
        folder = os.open(real.parent, os.O_RDONLY)
        try:
            os.fsync(folder)
        finally:
            os.close(folder)


def _move_unless_taken(staged: Path, path: Path) -> None:
    """Raises FileExistsError, however narrowly another program got there first."""
    if sys.platform == "win32":
        staged.rename(path)
        return
    try:
        path.hardlink_to(staged)
    except OSError:  # The name is taken, or the disk has no hard links, as on most USB sticks.
        path.touch(exist_ok=False)
        staged.replace(path)


def inherit_permissions(staged: Path, old: Path) -> None:
    """As far as this user and this file system can."""
    with suppress(OSError):
        if sys.platform != "win32":
            state = old.stat()
            os.chown(staged, state.st_uid, state.st_gid)
    with suppress(OSError):
        shutil.copystat(old, staged)
        os.utime(staged)


@contextmanager
def exchanging(leaving: Sequence[Path], arriving: Sequence[tuple[Path, Path]]) -> Iterator[None]:
    """Set files aside, and move staged ones to free names. A failure in the block undoes it all."""
    aside: dict[Path, Path] = {}
    arrived: list[Path] = []
    suffix = f".{secrets.token_hex(2)}.old"
    try:
        for path in leaving:
            aside[path] = path.rename(path.with_name(path.name + suffix))
        for staged, path in arriving:
            move_into_place(staged, path, overwrite=False)
            arrived.append(path)
        yield
    except BaseException as error:
        try:
            while arrived:
                arrived[-1].unlink()
                arrived.pop()
            for path in reversed(list(aside)):
                aside[path].rename(path)
                del aside[path]
        except OSError:
            steps = [f"delete {path}" for path in arrived]
            steps += [f"rename {old} to {path.name}" for path, old in aside.items()]
            raise HalfWrittenError(
                "A write failed, and so did undoing it. "
                f"To restore the old files, {listing(steps, 99)}."
            ) from error
        raise
    for old in aside.values():
        with suppress(OSError):
            old.unlink()
