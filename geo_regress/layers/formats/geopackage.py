"""GeoPackage: fields are added with SQLite, in one transaction.

GDAL carries its own SQLite, and closing a file drops all of a process's locks on it. So nothing
here may open the file in any other way while a connection is open.
"""

import os
import re
import shutil
import sqlite3
from collections.abc import Collection, Iterator
from contextlib import AbstractContextManager, closing, contextmanager
from functools import lru_cache, partial
from pathlib import Path, PurePath

import pandas as pd
import pyarrow as pa

from geo_regress.errors import DataError
from geo_regress.layers import atomic, delivery
from geo_regress.layers.formats import gdal, styles
from geo_regress.layers.formats.copying import (
    Copy,
    with_ids,
    written_by_gdal,
)
from geo_regress.layers.formats.gdal import GdalSource, Misfits
from geo_regress.layers.source import (
    Additions,
    Openers,
    ReadOptions,
    Source,
    Stamp,
    openers_of,
    stamp,
)
from geo_regress.notes import Note, listing

LOCK_WAIT_SECONDS = 2.0
_BUSY = (sqlite3.SQLITE_BUSY, sqlite3.SQLITE_LOCKED)
_DECLARED_TYPES = {pa.float64(): ("REAL", "DOUBLE"), pa.string(): ("TEXT",)}


def quoted(name: str) -> str:
    return '"' + name.replace('"', '""') + '"'


class GeoPackageSource(GdalSource):
    suffixes = (".gpkg",)
    writes_in_place = True

    def __init__(self, file: Path, name: str, options: ReadOptions) -> None:
        _recover(file)
        super().__init__(file, name, options)

    def readable_file(self) -> Path:
        return _for_gdal(self.file)

    def parts(self) -> list[Path]:
        return [self.file, *_logs(self.file)]

    def keeps_format(self, target: Path) -> bool:
        return super().keeps_format(target) and self._key() is not None

    def _key(self) -> str | None:
        """The table's integer primary key. A view has none, and cannot take new fields."""
        with _connect(self.file, reading=True) as database:
            keys = database.execute(
                "SELECT name, upper(type) FROM pragma_table_info(?) WHERE pk", [self.name]
            ).fetchall()
        return keys[0][0] if len(keys) == 1 and keys[0][1] in ("INTEGER", "INT") else None

    def misfits(self, typed: pa.Table, ids: pd.Index) -> Misfits:
        """SQLite lets any column hold text, and a column of integers hold fractions."""
        tests = {field.name: _misfit_test(field) for field in typed.schema}
        table, found = quoted(self.name), Misfits()
        with _connect(self.readable_file(), reading=True, shown_as=self.file) as database:
            database.text_factory = lambda data: data.decode(errors="replace")
            any_fails = " ".join(f"WHEN {test} THEN 1" for test in tests.values())
            query = f"SELECT 1 FROM {table} WHERE CASE {any_fails} END LIMIT 1"
            if not database.execute(query).fetchall():
                return found
            # With no key to go by, rows come in the order in which GDAL read them.
            has_key = bool(self.id_name) and ids.is_unique
            key = quoted(self.id_name) if has_key else "NULL"
            for name, test in tests.items():
                query = f"SELECT {key}, {quoted(name)}, {test} FROM {table} NOT INDEXED"
                for row, (id_, cell, fails) in enumerate(database.execute(query)):
                    if fails:
                        value = cell if isinstance(cell, float) else str(cell)
                        found.setdefault(name, {})[ids.get_loc(id_) if has_key else row] = value
        return found

    def add_fields(self, additions: Additions, output: Path | None) -> list[Note]:
        def alter_in_place() -> None:
            with _transaction(self.file) as database:
                self.require_untouched()
                self._alter(database, additions)

        if output is None:
            with delivery.delivering() as outputs:
                outputs.installs.append((self.file, alter_in_place))
            return []
        with staging(output, overwrite=additions.overwrite) as copy:
            _copy(self.file, copy, output)
            self.require_untouched()
            with _finishing(copy, output) as database:
                self._alter(database, additions)
                styles.put_inside(database, self.name, additions.style, output)
                others = [name for name in _layers(database) if name != self.name]
        return [Note(f"The copy also holds {listing(others)}, unchanged.")] if others else []

    def _alter(self, database: sqlite3.Connection, additions: Additions) -> None:
        table = quoted(self.name)
        # With its triggers set aside, the update can neither restamp nor log the user's rows.
        triggers = database.execute(
            "SELECT name, sql FROM sqlite_master "
            "WHERE type = 'trigger' AND tbl_name = ? COLLATE NOCASE ORDER BY rowid",
            [self.name],
        ).fetchall()
        for name, _ in triggers:
            database.execute(f"DROP TRIGGER {quoted(name)}")

        declared = dict(
            database.execute("SELECT name, upper(type) FROM pragma_table_info(?)", [self.name])
        )
        ids = additions.as_read.index.tolist()
        assignments = []
        for number, (name, column) in enumerate(additions.columns.items()):
            suitable = _DECLARED_TYPES[column.type]
            if name in declared:
                _forget_description(database, self.name, name)
            if declared.get(name) not in suitable:
                if name in declared:
                    database.execute(f"ALTER TABLE {table} DROP COLUMN {quoted(name)}")
                database.execute(f"ALTER TABLE {table} ADD COLUMN {quoted(name)} {suitable[0]}")
            # One pass that looks values up is faster than a statement a row. NaN becomes NULL.
            values = dict(zip(ids, column.to_numpy(zero_copy_only=False).tolist(), strict=True))
            database.create_function(f"new_value_{number}", 1, values.get)
            assignments.append(f"{quoted(name)} = new_value_{number}({quoted(self.id_name)})")
        if assignments:
            database.execute(f"UPDATE {table} SET {', '.join(assignments)}")

        for _, definition in triggers:
            database.execute(definition)
        database.execute(
            "UPDATE gpkg_contents SET last_change = strftime('%Y-%m-%dT%H:%M:%fZ', 'now') "
            "WHERE table_name = ? COLLATE NOCASE",
            [self.name],
        )


def _forget_description(database: sqlite3.Connection, table: str, field: str) -> None:
    """A replaced field's alias and domain describe values that are gone."""
    if database.execute("SELECT 1 FROM pragma_table_info('gpkg_data_columns')").fetchall():
        database.execute(
            "DELETE FROM gpkg_data_columns "
            "WHERE table_name = ? COLLATE NOCASE AND column_name = ? COLLATE NOCASE",
            [table, field],
        )


def _misfit_test(field: pa.Field) -> str:
    name = quoted(field.name)
    if pa.types.is_floating(field.type):
        return f"{name} >= ''"  # Text sorts after every number.
    if pa.types.is_date(field.type):
        return f"typeof({name}) = 'text' AND {name} != '' AND date({name}) IS NULL"
    return f"{name} != CAST({name} AS INTEGER)"


def readable_layers(file: Path) -> list[str]:
    _recover(file)
    return gdal.layer_names(_for_gdal(file))


def _for_gdal(file: Path) -> Path:
    """A snapshot if the file is open in WAL mode: GDAL may delete a log that is still in use."""
    log = _logs(file)[0]
    return _snapshot(file, stamp([file, log])).folder / file.name if log.exists() else file


@lru_cache(maxsize=1)
def _snapshot(file: Path, _state: Stamp) -> atomic.ScratchFolder:
    scratch = atomic.ScratchFolder()
    _copy(file, scratch.folder / file.name, scratch.folder)
    return scratch


def _copy(file: Path, copy: Path, shown_as: Path) -> None:
    """With any edits that are still in a log."""
    if not _has_log(file):
        shutil.copyfile(file, copy)
        return
    with (
        _connect(file, reading=True) as original,
        _connect(copy, shown_as=shown_as, create=True) as database,
    ):
        _backup(original, database, file)


def _recover(file: Path) -> None:
    """Roll back what a killed writer left, which GDAL cannot do, and notice a lock."""
    journal = _logs(file)[1]
    with _connect(file, reading=True, recover=journal.exists()) as database:
        database.execute("SELECT count(*) FROM sqlite_master")


def layer_names(file: Path) -> list[str]:
    with _connect(file, reading=True) as database:
        return _layers(database)


def name_for(file: Path) -> str:
    """The name of the only layer in a new GeoPackage."""
    is_reserved = file.stem.lower().startswith(("gpkg", "rtree_", "sqlite_", styles.TABLE))
    return f"layer_{file.stem}" if is_reserved or not file.stem[0].isalnum() else file.stem


def is_indexed(file: Path) -> bool:
    """Whether a new GeoPackage has its spatial index, the last thing that GDAL writes."""
    with _connect(file, reading=True) as database:
        query = "SELECT 1 FROM sqlite_master WHERE type = 'trigger' AND name LIKE 'rtree%'"
        return database.execute(query).fetchone() is not None


def add_style(staged: Path, qml: str | None, output: Path) -> None:
    """Style the only layer of a new GeoPackage."""
    with _finishing(staged, output) as database:
        styles.put_inside(database, name_for(output), qml, output)


def check_unlocked(file: Path) -> None:
    with _transaction(file):
        pass


def check_replaceable(file: Path, new_layers: Collection[str]) -> None:
    """Refuse to overwrite a GeoPackage that is in use or holds layers that would be lost."""
    if not _is_database(file):
        return
    with _transaction(file) as database:
        held = _layers(database)
    # With one layer, the file is the layer, and that is what the user asked to replace.
    if len(held) > 1 and (lost := [name for name in held if name not in new_layers]):
        raise DataError(
            f"Overwriting {file} would lose what it holds: {listing(lost)}. "
            "Choose another name with -o, or delete the file yourself."
        )


def staging(target: Path, *, overwrite: bool) -> AbstractContextManager[Path]:
    """A path at which to write a GeoPackage aside."""
    return delivery.staging(target, partial(_install, target=target, overwrite=overwrite))


def _install(staged: Path, target: Path, overwrite: bool) -> None:
    """By a rename, which needs no journal, unless another program has the target's WAL open."""
    if overwrite and _is_database(target):
        with _transaction(target, "EXCLUSIVE"):  # Settles its logs, if no one else is using them.
            pass
        if _logs(target)[0].exists():
            _install_through_log(staged, target)
            return
    if overwrite or not target.exists():
        for orphan in _logs(target):  # SQLite would apply it to the new file.
            orphan.unlink(missing_ok=True)
    atomic.move_into_place(staged, target, overwrite=overwrite)


def _install_through_log(staged: Path, target: Path) -> None:
    """An unfinished write to a WAL is passed over by every reader."""
    with _connect(staged, shown_as=target) as new, _connect(target) as old:
        # A database in WAL mode cannot take pages of another size.
        (page_size,) = old.execute("PRAGMA page_size").fetchone()
        if new.execute("PRAGMA page_size").fetchone() != (page_size,):
            new.executescript(f"PRAGMA page_size = {page_size}; VACUUM")
        _backup(new, old, target)


def _logs(file: Path) -> list[Path]:
    return [Path(f"{file.resolve()}{suffix}") for suffix in ("-wal", "-journal")]


def _is_hot(journal: Path) -> bool:
    """Whether a journal must be played back. Until then SQLite leaves its first bytes zero."""
    if not journal.is_file():
        return False
    with journal.open("rb") as opened:
        return any(opened.read(8))


def _has_log(file: Path) -> bool:
    return any(log.exists() for log in _logs(file))


def _is_database(file: Path) -> bool:
    if not file.is_file():
        return False
    with file.open("rb") as opened:
        return opened.read(16) == b"SQLite format 3\0"


def _layers(database: sqlite3.Connection) -> list[str]:
    """The user's tables and views, registered or not."""
    rows = database.execute(
        "SELECT name FROM sqlite_master WHERE type IN ('table', 'view') ORDER BY rowid"
    )
    internal = ("gpkg_", "gpkgext_", "rtree_", "sqlite_")
    names = [name for (name,) in rows if not name.lower().startswith(internal)]
    return [name for name in names if name != styles.TABLE or not styles.holds_only_ours(database)]


def _backup(origin: sqlite3.Connection, destination: sqlite3.Connection, shared: Path) -> None:
    def give_up_if_busy(status: int, _remaining: int, _total: int) -> None:
        if status in _BUSY:  # Python would retry for ever.
            raise atomic.locked_error(shared)

    origin.backup(destination, progress=give_up_if_busy)


@contextmanager
def _transaction(file: Path, kind: str = "IMMEDIATE") -> Iterator[sqlite3.Connection]:
    # SQLite itself sees to byte ranges, which a mere reader in WAL mode holds too. On macOS that
    # reader's lock would pass for a writer's flock.
    with atomic.explained(file), atomic.locked([] if _has_log(file) else [file], byte_ranges=False):
        pass
    with _connect(file) as database:
        # With every change held in memory, the file is untouched, and its journal is not hot,
        # until the commit: https://sqlite.org/atomiccommit.html, section 6.3.
        database.execute("PRAGMA cache_spill = OFF")
        database.execute(f"BEGIN {kind}")
        yield database
        database.execute("COMMIT")


@contextmanager
def _finishing(staged: Path, output: Path) -> Iterator[sqlite3.Connection]:
    """A transaction with no journal: a staged file is thrown away if anything fails."""
    with _connect(staged, shown_as=output) as database:
        database.executescript("PRAGMA journal_mode = OFF; PRAGMA synchronous = OFF; BEGIN")
        yield database
        database.execute("COMMIT")


def sqlite_uri(file: PurePath) -> str:
    """SQLite takes no host in a URI, so a share's goes in the path: https://sqlite.org/uri.html"""
    return re.sub(r"^file://(?!/)", "file:////", file.as_uri())


def _reading_mode(file: Path) -> str:
    """A read-only connection leaves pending logs alone, but cannot remove those that it makes."""
    if _has_log(file):
        return "ro"
    can_tidy = os.access(file, os.W_OK) and os.access(file.resolve().parent, os.W_OK)
    return "rw" if can_tidy else "ro&immutable=1"


@contextmanager
def _connect(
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
        if _is_hot(journal := _logs(file)[1]):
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


def layers_in(path: Path, options: ReadOptions) -> Openers:
    return openers_of(GeoPackageSource, path, readable_layers(path), options)


def write_copy(copy: Copy, source: Source) -> None:
    if copy.ids is not None and copy.ids.is_unique and (copy.ids >= 0).all():
        copy.table = with_ids(copy.table, copy.id_name, copy.ids)
    options = {"FID": copy.id_name, "GEOMETRY_NAME": copy.free("geom")}
    with (
        written_by_gdal(
            copy, "GPKG", options, layer=name_for(copy.output), dataset_options={"VERSION": "1.3"}
        ) as written,
        staging(copy.output, overwrite=copy.overwrite) as staged,
    ):
        if copy.wkb is not None and not is_indexed(written):  # The disk filled up at the last.
            raise atomic.full_error(copy.output)
        shutil.copyfile(written, staged)
        add_style(staged, copy.style, copy.output)
