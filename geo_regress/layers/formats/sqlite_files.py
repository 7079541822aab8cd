"""Opening, copying and replacing an SQLite file safely, whatever its locks, journal or log.

GDAL carries its own SQLite, and closing a file drops all of a process's locks on it. So nothing
here may open the file in any other way while a connection is open.
"""

import os
import re
import shutil
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from functools import lru_cache
from pathlib import Path, PurePath

from geo_regress.errors import DataError
from geo_regress.layers import atomic
from geo_regress.layers.source import (
    Stamp,
    stamp,
)

LOCK_WAIT_SECONDS = 2.0
_BUSY = (sqlite3.SQLITE_BUSY, sqlite3.SQLITE_LOCKED)


@contextmanager
def connect(
    file: Path,
    *,
    reading: bool = False,
    recover: bool = False,
    create: bool = False,
    shown_as: Path | None = None,
) -> Iterator[sqlite3.Connection]:
    """A connection that rolls back what is not committed, and whose errors are explained."""
    mode = "rwc" if create else _reading_mode(file) if reading and not recover else "rw"
    shown = shown_as or file
    try:
        with closing(
            sqlite3.connect(
                f"{sqlite_uri(file.resolve())}?mode={mode}",
                uri=True,
                timeout=LOCK_WAIT_SECONDS,
                isolation_level=None,
            )
        ) as database:
            yield database
    except (sqlite3.Error, UnicodeDecodeError) as error:  # The latter from a garbled schema.
        code = getattr(error, "sqlite_errorcode", 0) & 0xFF
        if code in _BUSY:
            raise atomic.locked_error(shown) from error
        if _is_hot(journal := logs(file)[1]):
            raise atomic.HalfWrittenError(
                f"A write to {shown} was cut short ({error}). Never delete {journal.name}: it "
                "holds the old data. With both files in a folder that you can write to, and some "
                f"free space, run geo-regress fields on {shown.name} to restore it."
            ) from error
        if code == sqlite3.SQLITE_FULL:
            raise atomic.full_error(shown) from error
        if reading:
            message = f"Cannot read {shown}: {error}. Check that it opens in a GIS."
        else:
            hint = "Check that the disk is not full" if code == sqlite3.SQLITE_IOERR else ""
            message = (
                f"Cannot write {shown}: {error}. "
                f"{hint or 'Try other field names with --prefix, or another file with -o'}."
            )
        raise DataError(message) from error


def _reading_mode(file: Path) -> str:
    """A read-only connection leaves pending logs alone, but cannot remove those that it makes."""
    if _has_log(file):
        return "ro"
    can_tidy = os.access(file, os.W_OK) and os.access(file.resolve().parent, os.W_OK)
    return "rw" if can_tidy else "ro&immutable=1"


def sqlite_uri(file: PurePath) -> str:
    """SQLite takes no host in a URI, so a share's goes in the path: https://sqlite.org/uri.html"""
    return re.sub(r"^file://(?!/)", "file:////", file.as_uri())


@contextmanager
def transaction(file: Path, kind: str = "IMMEDIATE") -> Iterator[sqlite3.Connection]:
    # SQLite itself sees to byte ranges, which a mere reader in WAL mode holds too. On macOS that
    # reader's lock would pass for a writer's flock.
    with atomic.explained(file), atomic.locked([] if _has_log(file) else [file], byte_ranges=False):
        pass
    with connect(file) as database:
        # With every change held in memory, the file is untouched, and its journal is not hot,
        # until the commit: https://sqlite.org/atomiccommit.html, section 6.3.
        database.execute("PRAGMA cache_spill = OFF")
        database.execute(f"BEGIN {kind}")
        yield database
        database.execute("COMMIT")


@contextmanager
def finishing(staged: Path, output: Path) -> Iterator[sqlite3.Connection]:
    """A transaction with no journal: a staged file is thrown away if anything fails."""
    with connect(staged, shown_as=output) as database:
        database.executescript("PRAGMA journal_mode = OFF; PRAGMA synchronous = OFF; BEGIN")
        yield database
        database.execute("COMMIT")


def recover_from_crash(file: Path) -> None:
    """Roll back what a killed writer left, which GDAL cannot do, and notice a lock."""
    journal = logs(file)[1]
    with connect(file, reading=True, recover=journal.exists()) as database:
        database.execute("SELECT count(*) FROM sqlite_master")


def for_gdal(file: Path) -> Path:
    """A snapshot if the file is open in WAL mode: GDAL may delete a log that is still in use."""
    log = logs(file)[0]
    return _snapshot(file, stamp([file, log])).folder / file.name if log.exists() else file


@lru_cache(maxsize=1)
def _snapshot(file: Path, _state: Stamp) -> atomic.ScratchFolder:
    scratch = atomic.ScratchFolder()
    copy_whole(file, scratch.folder / file.name, scratch.folder)
    return scratch


def copy_whole(file: Path, copy: Path, shown_as: Path) -> None:
    """With any edits that are still in a log."""
    if not _has_log(file):
        shutil.copyfile(file, copy)
        return
    with (
        connect(file, reading=True) as original,
        connect(copy, shown_as=shown_as, create=True) as database,
    ):
        _backup(original, database, file)


def _backup(origin: sqlite3.Connection, destination: sqlite3.Connection, shared: Path) -> None:
    def give_up_if_busy(status: int, _remaining: int, _total: int) -> None:
        if status in _BUSY:  # Python would retry for ever.
            raise atomic.locked_error(shared)

    origin.backup(destination, progress=give_up_if_busy)


def install(staged: Path, target: Path, overwrite: bool) -> None:
    """By a rename, which needs no journal, unless another program has the target's WAL open."""
    if overwrite and is_database(target):
        with transaction(target, "EXCLUSIVE"):  # Settles its logs, if no one else is using them.
            pass
        if logs(target)[0].exists():
            _install_through_log(staged, target)
            return
    if overwrite or not target.exists():
        for orphan in logs(target):  # SQLite would apply it to the new file.
            orphan.unlink(missing_ok=True)
    atomic.move_into_place(staged, target, overwrite=overwrite)


def _install_through_log(staged: Path, target: Path) -> None:
    """An unfinished write to a WAL is passed over by every reader."""
    with connect(staged, shown_as=target) as new, connect(target) as old:
        # A database in WAL mode cannot take pages of another size.
        (page_size,) = old.execute("PRAGMA page_size").fetchone()
        if new.execute("PRAGMA page_size").fetchone() != (page_size,):
            new.executescript(f"PRAGMA page_size = {page_size}; VACUUM")
        _backup(new, old, target)


def logs(file: Path) -> list[Path]:
    return [Path(f"{file.resolve()}{suffix}") for suffix in ("-wal", "-journal")]


def _is_hot(journal: Path) -> bool:
    """Whether a journal must be played back. Until then SQLite leaves its first bytes zero."""
    if not journal.is_file():
        return False
    with journal.open("rb") as opened:
        return any(opened.read(8))


def _has_log(file: Path) -> bool:
    return any(log.exists() for log in logs(file))


def is_database(file: Path) -> bool:
    if not file.is_file():
        return False
    with file.open("rb") as opened:
        return opened.read(16) == b"SQLite format 3\0"
