"""QGIS styles kept with a layer, and how one of ours is told from a user's own.

Ours ends in a digest of itself. Any edit, and any save from QGIS, makes it the user's.
"""

import hashlib
import sqlite3
from pathlib import Path

TABLE = "layer_styles"
_SEAL = b"<!-- geo-regress "
# As QGIS makes the table.
_COLUMNS = {
    "f_table_catalog": "TEXT(256)",
    "f_table_schema": "TEXT(256)",
    "f_table_name": "TEXT(256)",
    "f_geometry_column": "TEXT(256)",
    "styleName": "TEXT(30)",
    "styleQML": "TEXT",
    "styleSLD": "TEXT",
    "useAsDefault": "BOOLEAN",
    "description": "TEXT",
    "owner": "TEXT(30)",
    "ui": "TEXT(30)",
    "update_time": "DATETIME DEFAULT (strftime('%Y-%m-%dT%H:%M:%fZ', 'now'))",
}


def _sealed(qml: bytes) -> bytes:
    return qml + _SEAL + hashlib.sha256(qml).hexdigest()[:16].encode() + b" -->\n"


def _is_sealed(qml: bytes | None) -> bool:
    return qml is not None and qml == _sealed(qml.rpartition(_SEAL)[0])


def is_ours(file: Path) -> bool:
    return file.is_file() and _is_sealed(file.read_bytes())


def put_beside(shapefile: Path, qml: str | None) -> None:
    """Style a staged shapefile, unless the user's style was copied with it."""
    file = shapefile.with_suffix(".qml")
    if qml is not None and (not file.exists() or is_ours(file)):
        file.write_bytes(_sealed(qml.encode()))


def put_inside(database: sqlite3.Connection, layer: str, qml: str | None, output: Path) -> None:
    """Give a staged GeoPackage's layer a default style, unless the user has one for it.

    That may be a .qml beside `output`, which QGIS would pass over for a style inside.
    """
    if qml is None or output.with_suffix(".qml").exists():
        return
    geometry = database.execute(
        "SELECT column_name FROM gpkg_geometry_columns WHERE table_name = ?", [layer]
    ).fetchone()
    if geometry is None:
        return
    if not _columns(database):
        _create_table(database)
    held = _styles(database)
    if held is None or not all(is_sealed for name, is_sealed in held if name == layer):
        return
    row = {
        "f_table_catalog": "",
        "f_table_schema": "",
        "f_table_name": layer,
        "f_geometry_column": geometry[0],
        "styleName": "geo_regress",
        "styleQML": _sealed(qml.encode()).decode(),
        "useAsDefault": 1,
        "description": "The classes and colours of the geo_regress map",
    }
    database.execute(f"DELETE FROM {TABLE} WHERE f_table_name = ?", [layer])
    database.execute(
        f"INSERT OR IGNORE INTO {TABLE} ({', '.join(row)}) VALUES ({', '.join('?' * len(row))})",
        list(row.values()),
    )


def holds_only_ours(database: sqlite3.Connection) -> bool:
    """Whether there is a table of styles, with nothing of the user's in it."""
    held = _styles(database)
    return held is not None and all(is_sealed for _, is_sealed in held)


def _columns(database: sqlite3.Connection) -> set[str]:
    rows = database.execute("SELECT lower(name) FROM pragma_table_info(?)", [TABLE])
    return {name for (name,) in rows}


def _styles(database: sqlite3.Connection) -> list[tuple[str, bool]] | None:
    """Each style's layer, and whether it is ours. None if there is no table such as QGIS makes."""
    if not _columns(database).issuperset(map(str.lower, _COLUMNS)):
        return None
    rows = database.execute(f"SELECT f_table_name, CAST(styleQML AS BLOB) FROM {TABLE}")
    return [(layer, _is_sealed(qml)) for layer, qml in rows]


def _create_table(database: sqlite3.Connection) -> None:
    columns = ", ".join(f"{name} {kind}" for name, kind in _COLUMNS.items())
    database.execute(
        f"CREATE TABLE {TABLE} (id INTEGER PRIMARY KEY AUTOINCREMENT NOT NULL, {columns})"
    )
    database.execute(
        "INSERT OR IGNORE INTO gpkg_contents (table_name, data_type, identifier) "
        "VALUES (?, 'attributes', ?)",
        [TABLE, TABLE],
    )
