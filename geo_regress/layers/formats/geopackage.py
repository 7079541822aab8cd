"""GeoPackage: fields are added with SQLite, in one transaction.

The file itself is opened, copied and replaced only through `sqlite_files`.
"""

import shutil
import sqlite3
from collections.abc import Collection
from contextlib import AbstractContextManager
from functools import partial
from pathlib import Path

import pandas as pd
import pyarrow as pa

from geo_regress.errors import DataError
from geo_regress.layers import atomic, delivery
from geo_regress.layers.formats import gdal, sqlite_files, styles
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
    openers_of,
)
from geo_regress.notes import Note, listing

_DECLARED_TYPES = {pa.float64(): ("REAL", "DOUBLE"), pa.string(): ("TEXT",)}


def quoted(name: str) -> str:
    return '"' + name.replace('"', '""') + '"'


class GeoPackageSource(GdalSource):
    suffixes = (".gpkg",)
    writes_in_place = True

    def __init__(self, file: Path, name: str, options: ReadOptions) -> None:
        sqlite_files.recover_from_crash(file)
        super().__init__(file, name, options)

    def readable_file(self) -> Path:
        return sqlite_files.for_gdal(self.file)

    def parts(self) -> list[Path]:
        return [self.file, *sqlite_files.logs(self.file)]

    def keeps_format(self, target: Path) -> bool:
        return super().keeps_format(target) and self._key() is not None

    def _key(self) -> str | None:
        """The table's integer primary key. A view has none, and cannot take new fields."""
        with sqlite_files.connect(self.file, reading=True) as database:
            keys = database.execute(
                "SELECT name, upper(type) FROM pragma_table_info(?) WHERE pk", [self.name]
            ).fetchall()
        return keys[0][0] if len(keys) == 1 and keys[0][1] in ("INTEGER", "INT") else None

    def misfits(self, typed: pa.Table, ids: pd.Index) -> Misfits:
        """SQLite lets any column hold text, and a column of integers hold fractions."""
        tests = {field.name: _misfit_test(field) for field in typed.schema}
        table, found = quoted(self.name), Misfits()
        with sqlite_files.connect(
            self.readable_file(), reading=True, shown_as=self.file
        ) as database:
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
            with sqlite_files.transaction(self.file) as database:
                self.require_untouched()
                self._alter(database, additions)

        if output is None:
            with delivery.delivering() as outputs:
                outputs.installs.append((self.file, alter_in_place))
            return []
        with staging(output, overwrite=additions.overwrite) as copy:
            sqlite_files.copy_whole(self.file, copy, output)
            self.require_untouched()
            with sqlite_files.finishing(copy, output) as database:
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
    sqlite_files.recover_from_crash(file)
    return gdal.layer_names(sqlite_files.for_gdal(file))


def layer_names(file: Path) -> list[str]:
    with sqlite_files.connect(file, reading=True) as database:
        return _layers(database)


def name_for(file: Path) -> str:
    """The name of the only layer in a new GeoPackage."""
    is_reserved = file.stem.lower().startswith(("gpkg", "rtree_", "sqlite_", styles.TABLE))
    return f"layer_{file.stem}" if is_reserved or not file.stem[0].isalnum() else file.stem


def is_indexed(file: Path) -> bool:
    """Whether a new GeoPackage has its spatial index, the last thing that GDAL writes."""
    with sqlite_files.connect(file, reading=True) as database:
        query = "SELECT 1 FROM sqlite_master WHERE type = 'trigger' AND name LIKE 'rtree%'"
        return database.execute(query).fetchone() is not None


def add_style(staged: Path, qml: str | None, output: Path) -> None:
    """Style the only layer of a new GeoPackage."""
    with sqlite_files.finishing(staged, output) as database:
        styles.put_inside(database, name_for(output), qml, output)


def check_unlocked(file: Path) -> None:
    with sqlite_files.transaction(file):
        pass


def check_replaceable(file: Path, new_layers: Collection[str]) -> None:
    """Refuse to overwrite a GeoPackage that is in use or holds layers that would be lost."""
    if not sqlite_files.is_database(file):
        return
    with sqlite_files.transaction(file) as database:
        held = _layers(database)
    # With one layer, the file is the layer, and that is what the user asked to replace.
    if len(held) > 1 and (lost := [name for name in held if name not in new_layers]):
        raise DataError(
            f"Overwriting {file} would lose what it holds: {listing(lost)}. "
            "Choose another name with -o, or delete the file yourself."
        )


def staging(target: Path, *, overwrite: bool) -> AbstractContextManager[Path]:
    """A path at which to write a GeoPackage aside."""
    return delivery.staging(
        target, partial(sqlite_files.install, target=target, overwrite=overwrite)
    )


def _layers(database: sqlite3.Connection) -> list[str]:
    """The user's tables and views, registered or not."""
    rows = database.execute(
        "SELECT name FROM sqlite_master WHERE type IN ('table', 'view') ORDER BY rowid"
    )
    internal = ("gpkg_", "gpkgext_", "rtree_", "sqlite_")
    names = [name for (name,) in rows if not name.lower().startswith(internal)]
    return [name for name in names if name != styles.TABLE or not styles.holds_only_ours(database)]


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
