"""GeoParquet, and plain Parquet, with pyarrow: pyogrio's GDAL has no driver for it."""

import json
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
from pyproj import CRS

from geo_regress.errors import DataError
from geo_regress.layers.columns import storage, with_columns
from geo_regress.layers.delivery import replacing
from geo_regress.layers.formats.copying import (
    Copy,
    straighten,
)
from geo_regress.layers.geometry import geometry_kinds, stored_crs, to_wkb
from geo_regress.layers.source import Additions, Contents, Openers, ReadOptions, Source, openers_of
from geo_regress.notes import Note

_DEFAULT_CRS = "OGC:CRS84"
_CODECS = {"UNCOMPRESSED": "NONE", "LZ4_RAW": "LZ4"}


@contextmanager
def _opened(file: Path) -> Iterator[pq.ParquetFile]:
    try:
        with pq.ParquetFile(file) as parquet:
            yield parquet
    except (pa.ArrowException, OSError, ValueError, LookupError, TypeError) as error:
        raise DataError(
            f"Cannot read {file} as GeoParquet: {str(error).rstrip('. ')}. Export it again."
        ) from error


class ParquetSource(Source):
    suffixes = (".parquet", ".geoparquet")
    writes_in_place = True

    def __init__(self, file: Path, name: str, options: ReadOptions) -> None:
        super().__init__(file, name, options)
        with _opened(file) as parquet:
            schema = parquet.schema_arrow
            if len(set(schema.names)) < len(schema.names):
                raise ValueError("two of its columns have the same name")
            if geo := json.loads((parquet.metadata.metadata or {}).get(b"geo", "null")):
                self.has_geometry = True
                self.geometry_name = schema.field(geo["primary_column"]).name
                described = geo["columns"][self.geometry_name]
                self._is_wkb = described["encoding"] == "WKB"
                self.crs = stored_crs(described.get("crs", _DEFAULT_CRS))
            elif native := _spatial_types(parquet.metadata):
                self.has_geometry = self._is_wkb = True
                self.geometry_name = "geometry" if "geometry" in native else next(iter(native))
                self.crs = _native_crs(native[self.geometry_name], parquet.metadata)
        self.schema = pa.schema([field for field in schema if field.name != self.geometry_name])

    def read(self, fields: Sequence[str]) -> Contents:
        with _opened(self.file) as parquet:
            ids = pd.RangeIndex(parquet.metadata.num_rows)
            table = parquet.read(list(fields)).select(fields).replace_schema_metadata()
            if not self.has_geometry:
                return Contents(ids, table, None)
            if self._is_wkb:
                return Contents(ids, table, storage(parquet.read([self.geometry_name])[0]))
            import geopandas

            shapes = geopandas.read_parquet(self.file, columns=[self.geometry_name]).geometry
            return Contents(ids, table, to_wkb(shapes.to_numpy()))

    def keeps_format(self, target: Path) -> bool:
        """A copy of a plain table is converted instead, and so gains any geometry it was given."""
        return super().keeps_format(target) and (self.has_geometry or target == self.file)

    def add_fields(self, additions: Additions, output: Path | None) -> list[Note]:
        with _opened(self.file) as parquet:
            table, stored = parquet.read(), parquet.metadata
        metadata = {k: v for k, v in (stored.metadata or {}).items() if k != b"ARROW:schema"}
        metadata = _without_pandas_types(metadata, additions)
        table = with_columns(table, additions.columns).replace_schema_metadata(metadata)
        target = output or self.file
        for name, described in _spatial_types(stored).items():
            wkb = storage(table[name])
            kind = _Wkb(wkb.type, described)
            table = table.set_column(table.column_names.index(name), name, kind.wrap_array(wkb))
        with replacing(target, overwrite=additions.overwrite, made_from=self) as temporary:
            pq.write_table(table, temporary, **_layout_like(stored))
        return []


def _spatial_types(stored: pq.FileMetaData) -> dict[str, dict[str, str]]:
    """The columns of Parquet's own GEOMETRY and GEOGRAPHY types, which hold WKB."""
    types = {
        c.name: json.loads(c.logical_type.to_json()) for c in stored.schema if c.name == c.path
    }
    return {name: kind for name, kind in types.items() if kind["Type"] in ("Geometry", "Geography")}


def _native_crs(described: dict[str, str], stored: pq.FileMetaData) -> CRS | None:
    """By the forms in https://parquet.apache.org/docs/file-format/types/geospatial/"""
    text = described.get("crs") or _DEFAULT_CRS
    form, _, key = text.partition(":")
    if form == "projjson":
        text = (stored.metadata or {}).get(key.encode(), b"").decode()
    return stored_crs(f"EPSG:{key}" if form == "srid" else text)


class _Wkb(pa.ExtensionType):
    """GeoArrow's type, which pyarrow writes as Parquet's own."""

    def __init__(self, storage_type: pa.DataType, described: dict[str, str]) -> None:
        self._settings = {"crs": described.get("crs") or _DEFAULT_CRS}
        if described["Type"] == "Geography":
            self._settings["edges"] = described.get("algorithm", "spherical")
        super().__init__(storage_type, "geoarrow.wkb")

    def __arrow_ext_serialize__(self) -> bytes:
        return json.dumps(self._settings).encode()

    @classmethod
    def __arrow_ext_deserialize__(cls, storage_type: pa.DataType, serialized: bytes) -> "_Wkb":
        settings = json.loads(serialized)
        kind = "Geography" if "edges" in settings else "Geometry"
        return cls(
            storage_type, {"Type": kind, "crs": settings["crs"], "algorithm": settings.get("edges")}
        )


def _without_pandas_types(metadata: dict[bytes, bytes], additions: Additions) -> dict[bytes, bytes]:
    """pandas would force a replaced column back into the type that it noted for the old one."""
    noted = json.loads(metadata.get(b"pandas", "{}"))
    columns = noted.get("columns", [])
    kept = [column for column in columns if column.get("name") not in additions.columns]
    if kept == columns:
        return metadata
    return metadata | {b"pandas": json.dumps(noted | {"columns": kept}).encode()}


def _layout_like(stored: pq.FileMetaData) -> dict[str, Any]:
    """Options that keep the file's compression, row groups and physical types."""
    columns = list(stored.schema)
    options: dict[str, Any] = {
        "use_deprecated_int96_timestamps": any(c.physical_type == "INT96" for c in columns),
        "use_compliant_nested_type": not any(".list.item" in c.path for c in columns),
        "store_decimal_as_integer": any(
            c.logical_type.type == "DECIMAL" and c.physical_type.startswith("INT") for c in columns
        ),
    }
    if stored.num_rows and stored.num_columns:
        first = stored.row_group(0)
        codec = first.column(0).compression
        options |= {
            "row_group_size": first.num_rows or None,
            "compression": _CODECS.get(codec, codec),
        }
    return options


def write_new(table: pa.Table, geometry_name: str | None, crs: CRS | None, path: Path) -> None:
    """Write GeoParquet 1.1 from a table whose geometry is WKB with no curves or measures."""
    if geometry_name is not None:
        kinds = geometry_kinds(table[geometry_name])
        column = {
            "encoding": "WKB",
            "geometry_types": sorted(kinds.full_names),
            "crs": crs.to_json_dict() if crs else None,
        }
        geo = {
            "version": "1.1.0",
            "primary_column": geometry_name,
            "columns": {geometry_name: column},
        }
        table = table.replace_schema_metadata({"geo": json.dumps(geo)})
    pq.write_table(table, path)


def layers_in(path: Path, options: ReadOptions) -> Openers:
    return openers_of(ParquetSource, path, [path.stem], options)


def write_copy(copy: Copy, source: Source) -> None:
    straighten(copy, keep_measures=False)
    table, geometry_name = copy.table, None
    if copy.wkb is not None:
        geometry_name = copy.free("geometry")
        table = table.append_column(geometry_name, copy.wkb)
    with copy.replacing(source) as temporary:
        write_new(table, geometry_name, copy.crs, temporary)
