"""Checks a case's `must_preserve` list, without using geo_regress.

Take a `snapshot` of the input first. Then call `assert_preserved` on what was written: the input
itself, a copy in the same format, or a copy in another. For any copy, the input must be unchanged.
"""

import csv
import io
import json
import os
import re
import sqlite3
import struct
import warnings
import zipfile
from contextlib import closing
from dataclasses import dataclass
from datetime import date, datetime, time
from decimal import Decimal
from pathlib import Path
from unittest import mock

import openpyxl
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pyogrio.raw
import shapely


@dataclass
class Snapshot:
    path: Path
    items: list[str]
    files: dict[str, bytes]
    stored: dict[str, object]
    """Each item as its own format stores it."""
    features: "Features"


@dataclass
class Features:
    """A layer in terms that any format can be compared in."""

    ids: list | None
    columns: dict[str, list]
    geometry: list | None
    aliases: dict[str, bytes]


def snapshot(path, layer, items) -> Snapshot:
    path = Path(path)
    stored = {item: _stored(path, layer, item, path.stem) for item in items}
    features = _features(path, layer)
    return Snapshot(path, list(items), _files(path), stored, features)


def assert_preserved(before: Snapshot, path, layer) -> None:
    path = Path(path)
    in_place = path.resolve() == before.path.resolve()
    if not in_place:
        assert _files(before.path) == before.files, "the input has changed"
    if path.suffix.lower() != before.path.suffix.lower():
        _assert_carried(before, path)
        return
    for item, old in before.stored.items():
        if item == "file_names" and not in_place:
            continue
        new = _stored(path, layer, item, before.path.stem)
        if item == "fields":
            assert list(new.items())[: len(old)] == list(old.items()), "a field has changed"
        elif item.startswith("table:"):
            assert [row for row in old if row not in new] == [], f"{item} has lost rows"
        else:
            assert new == old, f"{item} has changed"


def _files(path):
    if path.is_dir():
        return {part.name: part.read_bytes() for part in path.iterdir()}
    is_shapefile = path.suffix.lower() == ".shp"
    parts = _shapefile_parts(path).values() if is_shapefile else [path]
    return {part.name: part.read_bytes() for part in parts}


def _shapefile_parts(path):
    others = (".gpkg", ".geojson", ".parquet", ".fgb", ".csv", ".html", ".json")
    return {
        part.name[len(path.stem) :].lower(): part
        for part in path.parent.iterdir()
        if part.name.startswith(path.stem + ".") and part.suffix not in others
    }


def _stored(path, layer, item, original_stem):
    kind, _, name = item.partition(":")
    suffix = path.suffix.lower()
    if kind == "file":
        return _shapefile_parts(path)[name[len(original_stem) :].lower()].read_bytes()
    if kind == "file_names":
        return sorted(part.name for part in path.parent.iterdir())
    if kind == "member":
        with zipfile.ZipFile(path) as archive:
            return archive.read(name)
    if kind == "table":
        return _query(path, f'SELECT * FROM "{name}"')
    if kind in ("index", "view", "trigger"):
        (definition,) = _query(
            path, "SELECT sql FROM sqlite_master WHERE type = ? AND name = ?", kind, name
        )
        return definition
    if kind == "metadata":
        if suffix == ".parquet":
            return pq.read_metadata(path).metadata[name.encode()]
        return json.loads(path.read_bytes())[name]
    if kind == "csv_dialect":
        return _csv(path)[1]
    if kind in ("sheet", "domain", "feature_dataset"):  # Of formats that are never written.
        return _files(path)
    if kind == "fields":
        return _stored_fields(path, layer)
    if suffix == ".geojson" and kind in ("fids", "geometry"):
        member = "id" if kind == "fids" else kind
        return [feature.get(member) for feature in json.loads(path.read_bytes())["features"]]
    attribute = {"fids": "ids", "geometry": "geometry", "aliases": "aliases"}[kind]
    return getattr(_features(path, layer), attribute)


def _stored_fields(path, layer):
    """For each field in order, its definition and its values, untranslated."""
    suffix = path.suffix.lower()
    if suffix == ".shp":
        return dbf_fields(_shapefile_parts(path)[".dbf"])
    if suffix == ".gpkg":
        layer = layer or _query(path, "SELECT table_name FROM gpkg_contents ORDER BY rowid")[0][0]
        return {
            name: (definition, _query(path, f'SELECT quote("{name}") FROM "{layer}"'))
            for _, name, *definition in _query(path, f'PRAGMA table_info("{layer}")')
        }
    if suffix == ".parquet":
        table = pq.read_table(path)
        return {f.name: (f.type, f.nullable, table[f.name].to_pylist()) for f in table.schema}
    if suffix == ".geojson":
        rows = [
            feature["properties"] or {}
            for feature in json.loads(path.read_bytes(), parse_float=Decimal)["features"]
        ]
        names = dict.fromkeys(name for row in rows for name in row)
        return {name: [repr(row.get(name, ...)) for row in rows] for name in names}
    return _features(path, layer).columns


def dbf_fields(path):
    """For each field's name in bytes: its descriptor, and the bytes of its cells."""
    data = path.read_bytes()
    count, start, length = struct.unpack_from("<IHH", data, 4)
    records = [data[start + n * length : start + (n + 1) * length] for n in range(count)]
    assert all(len(record) == length for record in records), "the .dbf is cut short"
    fields, offset = {b"(deleted)": (b"", [record[:1] for record in records])}, 1
    for at in range(32, start - 1, 32):
        if data[at] == 0x0D:
            break
        descriptor, width = data[at : at + 32], data[at + 16]
        cells = [record[offset : offset + width] for record in records]
        fields[descriptor[:11].split(b"\0")[0]] = (descriptor, cells)
        offset += width
    return fields


def _query(path, sql, *parameters):
    with closing(sqlite3.connect(path)) as database:
        return database.execute(sql, parameters).fetchall()


def _csv(path):
    data = path.read_bytes()
    text = data.decode("utf-8-sig")
    separator = max(",;\t", key=text.splitlines()[0].count)
    header, *rows = csv.reader(io.StringIO(text, newline=""), delimiter=separator)
    cells = [cell for row in rows for cell in row]
    dialect = {
        "separator": separator,
        "byte_order_mark": data.startswith(b"\xef\xbb\xbf"),
        "line_ends": set(re.findall(r"\r\n|\n", text)),
        "marks": {
            mark for mark in ".," if any(re.fullmatch(rf"-?\d+[{mark}]\d+", c) for c in cells)
        },
    }
    return dict(zip(header, map(list, zip(*rows, strict=True)), strict=True)), dialect


def _features(path, layer):
    suffix = path.suffix.lower()
    if suffix == ".csv":
        return Features(None, _csv(path)[0], None, {})
    if suffix == ".xlsx":
        workbook = openpyxl.load_workbook(path, data_only=True)
        sheet = workbook[layer] if layer else workbook.worksheets[0]
        header, *rows = (row for row in sheet.values if any(cell is not None for cell in row))
        columns = zip(header, map(list, zip(*rows, strict=True)), strict=True)
        return Features(None, {name: cells for name, cells in columns if name}, None, {})
    if suffix == ".parquet":
        columns = pq.read_table(path).to_pydict()
        geo = json.loads((pq.read_metadata(path).metadata or {}).get(b"geo", "{}"))
        geometry = columns.pop(geo.get("primary_column"), None)
        return Features(None, columns, geometry, {})
    name = str(path)
    if suffix == ".zip":
        with zipfile.ZipFile(path) as archive:
            members = (m for m in archive.namelist() if m.endswith(".shp") and "__MACOSX" not in m)
            name = f"/vsizip/{path}/{next(members)}"
    careful = mock.patch.dict(os.environ, OGR_FLATGEOBUF_STREAM_BASE_IMPL="YES")  # Null geometry.
    with careful, warnings.catch_warnings(action="ignore"):
        meta, table = pyogrio.raw.read_arrow(
            name, layer=layer, return_fids=True, datetime_as_string=True
        )
    columns, aliases = {}, {}
    for field in list(table.schema)[1 : 1 + len(meta["fields"])]:
        column = table[field.name].combine_chunks()
        columns[field.name] = (
            column.indices if pa.types.is_dictionary(field.type) else column
        ).to_pylist()
        if alias := (field.metadata or {}).get(b"GDAL:OGR:alternative_name"):
            aliases[field.name] = alias
    geometry = table.columns[-1].to_pylist() if meta["geometry_type"] else None
    return Features(table[0].to_pylist(), columns, geometry, aliases)


def _assert_carried(before, path):
    """A copy in another format holds the same values, ids and shapes, in the types that it has."""
    old, new = before.features, _features(path, None)
    suffix = path.suffix.lower()
    for name, values in old.columns.items():
        cut = name.encode()[:10].decode(errors="ignore")
        found = next(n for n in (name, cut, f"{name}_2", None) if n is None or n in new.columns)
        assert found, f"the copy lacks {name}"
        for value, copied in zip(values, new.columns[found], strict=True):
            assert _same(value, copied, suffix), f"{name}: {value!r} became {copied!r}"
    if "fids" in before.items and "id" not in old.columns:
        numbers = [[_plain(value) for value in column] for column in new.columns.values()]
        assert old.ids in [new.ids, *numbers], "the copy lacks the feature ids"
    if "aliases" in before.items and suffix == ".gpkg":
        assert new.aliases == old.aliases, "aliases have changed"
    if old.geometry is not None:
        copied = (
            shapely.from_wkt([text or None for text in new.columns["WKT"]])
            if suffix == ".csv"
            else shapely.from_wkb(new.geometry)
        )
        options = {"include_z": True, "include_m": suffix not in (".geojson", ".parquet")}
        for shape, copy in zip(shapely.from_wkb(old.geometry), copied, strict=True):
            points = [
                pd.DataFrame(shapely.get_coordinates(shapely.normalize(each), **options))
                if not shapely.has_m(shape)
                else pd.DataFrame(shapely.get_coordinates(each, **options))
                for each in (shape, copy)
            ]
            assert points[0].equals(points[1]), f"{shape} became {copy}"


def _same(value, copied, suffix):
    if suffix == ".shp" and isinstance(value, str) and len(value.encode()) > 254:
        return value.startswith(copied)
    return _plain(value) == _plain(copied)


def _plain(value):
    """A value in a form that does not depend on the type that holds it."""
    if isinstance(value, bytes):
        value = value.hex()
    if isinstance(value, datetime | date | time):
        value = value.isoformat()
    if isinstance(value, Decimal):
        return float(value)
    if not isinstance(value, str):
        return value
    if value in ("", "#N/A"):
        return None
    if re.match(r"\d{4}-\d\d-\d\d", value):
        return pd.to_datetime(value, utc=True)
    try:
        return json.loads(re.sub(r"^(-?\d+),(\d+)$", r"\1.\2", value.strip()))
    except ValueError:
        return value
