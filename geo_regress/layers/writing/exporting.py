"""Writing a new file in each output format."""

import shutil
import tempfile
import warnings
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass, field, replace
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pyogrio.raw
import shapely
from pyproj import CRS

from geo_regress.errors import DataError
from geo_regress.layers import atomic
from geo_regress.layers.columns import to_text, with_columns
from geo_regress.layers.coordinates import no_geometry_error
from geo_regress.layers.delivery import replacing
from geo_regress.layers.formats import dbf, gdal, geopackage, shapefile, styles
from geo_regress.layers.formats.csv_writing import Dialect, write_rows
from geo_regress.layers.geometry import GeometryKinds, geometry_kinds, to_wkb
from geo_regress.layers.names import free_name
from geo_regress.layers.source import ReadOptions, Source
from geo_regress.notes import Note, listing

_WRITE_ERRORS = (*gdal.GDAL_ERRORS, ValueError)


@dataclass
class Copy:
    """What is to be written, and the notes gathered on the way."""

    table: pa.Table
    wkb: pa.ChunkedArray | None
    shapes: np.ndarray | None
    """The same geometry, with curves as short lines."""
    crs: CRS | None
    output: Path
    ids: pd.Index | None
    """The feature ids, if they are stored whole numbers."""
    id_name: str
    notes: list[Note] = field(default_factory=list)
    style: str | None = None
    overwrite: bool = False

    def free(self, name: str) -> str:
        return free_name(name, self.table.column_names)

    def replacing(self, source: Source) -> AbstractContextManager[Path]:
        return replacing(self.output, overwrite=self.overwrite, made_from=source)

    def note(self, message: str) -> None:
        self.notes.append(Note(message))


def with_ids(table: pa.Table, name: str, ids: pd.Index) -> pa.Table:
    schema = pa.schema([pa.field(name, pa.int64()), *table.schema])
    return pa.table([pa.array(ids.to_numpy(), pa.int64()), *table.columns], schema=schema)


def _straighten(copy: Copy, *, keep_measures: bool) -> None:
    """For formats with no curves, and perhaps no measures."""
    if copy.wkb is None or copy.shapes is None:
        return
    kinds = geometry_kinds(copy.wkb)
    drop_measures = kinds.has_m and not keep_measures
    if drop_measures:
        flat = shapely.force_2d(copy.shapes)
        raised = shapely.from_wkb(shapely.to_wkb(copy.shapes, output_dimension=3))
        copy.shapes = np.where(shapely.has_z(copy.shapes), raised, flat)
        copy.note("This format cannot keep the geometry's measures (M).")
    if kinds.has_curves:
        copy.note("This format has no curves, so they were written as short straight lines.")
    if drop_measures or kinds.has_curves:
        copy.wkb = to_wkb(copy.shapes)


def _layer_type(kinds: GeometryKinds) -> str:
    """pyogrio's name for the type of a layer."""
    if len(kinds.names) != 1 or kinds.has_curves:
        return "Unknown"
    (name,) = kinds.names
    if kinds.has_m and not kinds.has_z:
        return "PointM" if name == "Point" else f"Measured {name}"
    return f"Measured 3D {name}" if kinds.has_m else f"{name} Z" if kinds.has_z else name


@contextmanager
def _written_by_gdal(
    copy: Copy, driver: str, geometry_type: str | None = None, **options: str
) -> Iterator[Path]:
    """The file in a folder of its own, with a name that GDAL is sure to take as it is.

    Copy it out: if it were moved, on Windows it would stay private to this user.
    """
    table, geometry_name = copy.table, None
    if copy.wkb is not None:
        geometry_name = options.get("GEOMETRY_NAME", copy.free("geometry"))
        geometry_type = geometry_type or _layer_type(geometry_kinds(copy.wkb))
        table = table.append_column(geometry_name, copy.wkb)
    with (
        atomic.explained(copy.output),
        tempfile.TemporaryDirectory(prefix="geo-regress-") as folder,
    ):
        path = Path(folder) / f"copy{copy.output.suffix.lower()}"
        try:
            with warnings.catch_warnings(record=True, action="always") as caught:
                pyogrio.raw.write_arrow(
                    table,
                    path,
                    layer=geopackage.name_for(copy.output),
                    driver=driver,
                    geometry_name=geometry_name,
                    geometry_type=geometry_type,
                    crs=copy.crs.to_wkt() if copy.crs and geometry_name else None,
                    dataset_options={"VERSION": "1.3"} if driver == "GPKG" else None,
                    layer_options=options,
                )
        except _WRITE_ERRORS as error:
            raise DataError(
                f"Cannot write {copy.output}: {str(error).rstrip('.')}. "
                "Check that the disk is not full, or choose another format with -o."
            ) from error
        if not _is_complete(path, len(table)):
            raise atomic.full_error(copy.output)
        remarks = [str(w.message) for w in caught or () if w.category is RuntimeWarning]
        for remark in list(dict.fromkeys(remarks))[:3]:
            copy.note(f"While writing: {remark}")
        yield path


def _is_complete(path: Path, features: int) -> bool:
    """GDAL says nothing if the disk fills up while it closes a file."""
    try:
        kind = shapefile.ShapefileSource if path.suffix == ".shp" else gdal.GdalSource
        written = kind(path, gdal.layer_names(path)[0], ReadOptions())
        if path.suffix == ".gpkg" and written.has_geometry and not geopackage.is_indexed(path):
            return False
        return len(written.read([]).ids) == features
    except DataError:
        return False


def _required_kinds(copy: Copy, source: Source) -> GeometryKinds:
    if copy.wkb is None:
        raise no_geometry_error(copy.output, source)
    return geometry_kinds(copy.wkb)


def _write_geopackage(copy: Copy, source: Source) -> None:
    if copy.ids is not None and copy.ids.is_unique and (copy.ids >= 0).all():
        copy.table = with_ids(copy.table, copy.id_name, copy.ids)
    options = {"FID": copy.id_name, "GEOMETRY_NAME": copy.free("geom")}
    with (
        _written_by_gdal(copy, "GPKG", **options) as written,
        geopackage.staging(copy.output, overwrite=copy.overwrite) as staged,
    ):
        shutil.copyfile(written, staged)
        geopackage.add_style(staged, copy.style, copy.output)


def _write_shapefile(copy: Copy, source: Source) -> None:
    _straighten(copy, keep_measures=True)
    kinds = _required_kinds(copy, source)
    families = {name.removeprefix("Multi") for name in kinds.names}
    if len(families) > 1 or "GeometryCollection" in families:
        raise DataError(
            f"A shapefile holds one kind of geometry, and this layer has "
            f"{listing(sorted(kinds.names))}. Write a GeoPackage with -o NAME.gpkg."
        )
    if copy.table.num_columns > dbf.MAX_FIELDS:
        raise dbf.no_room_error()
    if len(kinds.names) > 1:
        assert copy.shapes is not None
        kinds = replace(kinds, full_names=frozenset({f"Multi{families.pop()}"}))
        if "MultiPoint" in kinds.names:
            copy.wkb = to_wkb(_as_multipoints(copy.shapes))
    # GDAL rounds to 15 decimal places, so it writes the real fields empty and we fill them in.
    reals = {
        name: column.cast(pa.float64()).combine_chunks()
        for name, column in zip(copy.table.column_names, copy.table.columns, strict=True)
        if pa.types.is_floating(column.type)
    }
    rows, names = len(copy.table), copy.table.column_names
    copy.table = with_columns(copy.table, dict.fromkeys(reals, pa.nulls(rows, pa.float64())))
    with (
        _written_by_gdal(copy, "ESRI Shapefile", _layer_type(kinds), ENCODING="UTF-8") as written,
        shapefile.staging(copy.output, overwrite=copy.overwrite) as staged,
    ):
        for extension, part in shapefile.find_parts(written).items():
            target = staged.with_name(staged.stem + extension)
            if extension == ".dbf":
                dbf.write_extended(part, target, names, np.arange(rows), reals, "utf-8")
            else:
                shutil.copyfile(part, target)
        styles.put_beside(staged, copy.style)


def _as_multipoints(shapes: np.ndarray) -> np.ndarray:
    parts, owners = shapely.get_parts(shapes, return_index=True)
    return shapely.multipoints(parts, indices=owners, out=np.full(len(shapes), None, dtype=object))


def _write_geojson(copy: Copy, source: Source) -> None:
    _straighten(copy, keep_measures=False)
    options = {"SIGNIFICANT_FIGURES": "17"}
    if copy.wkb is not None and copy.crs is None:
        copy.note("The layer has no CRS, but programs take GeoJSON as longitude and latitude.")
    elif copy.crs is not None and copy.crs.to_2d().equals("OGC:CRS84", ignore_axis_order=True):
        # RFC 7946 has no crs member (section 4), and rings run anticlockwise (3.1.6). GDAL's own
        # RFC7946 option would also round coordinates and cut shapes at longitude 180.
        copy.crs = None
        if copy.shapes is not None:
            copy.wkb = to_wkb(shapely.orient_polygons(copy.shapes))
    elif copy.crs is not None and (authority := copy.crs.to_authority("EPSG", 100)):
        copy.crs = CRS.from_authority(*authority)
        copy.note(f"Coordinates stay in {copy.crs.name}. GIS programs read that; web maps do not.")
    elif copy.crs is not None:
        options |= {"RFC7946": "YES", "COORDINATE_PRECISION": "12"}
        copy.note("GeoJSON cannot name this CRS, so coordinates became longitude and latitude.")
    _write_single_file(copy, source, "GeoJSON", **options)


def _write_flatgeobuf(copy: Copy, source: Source) -> None:
    kinds = _required_kinds(copy, source)
    if kinds.has_z or kinds.has_m:
        _straighten(copy, keep_measures=True)
        if len(kinds.names) > 1:
            copy.note("FlatGeobuf cannot keep Z or M values where geometry types are mixed.")
    # An index would reorder the features and has no place for those without geometry.
    _write_single_file(copy, source, "FlatGeobuf", SPATIAL_INDEX="NO")


def _write_single_file(copy: Copy, source: Source, driver: str, **options: str) -> None:
    with (
        _written_by_gdal(copy, driver, **options) as written,
        copy.replacing(source) as temporary,
    ):
        shutil.copyfile(written, temporary)


def _write_parquet(copy: Copy, source: Source) -> None:
    from geo_regress.layers.formats import parquet

    _straighten(copy, keep_measures=False)
    table, geometry_name = copy.table, None
    if copy.wkb is not None:
        geometry_name = copy.free("geometry")
        table = table.append_column(geometry_name, copy.wkb)
    with copy.replacing(source) as temporary:
        parquet.write_new(table, geometry_name, copy.crs, temporary)


def _write_csv(copy: Copy, source: Source) -> None:
    columns = {
        name: to_text(copy.table[name]).fill_null("").to_pylist()
        for name in copy.table.column_names
    }
    if source.has_geometry and copy.shapes is not None:
        _straighten(copy, keep_measures=True)
        name = copy.free("WKT")
        columns[name] = [text or "" for text in shapely.to_wkt(copy.shapes, rounding_precision=-1)]
        crs = f", in {copy.crs.name}" if copy.crs else ""
        copy.note(f"A CSV keeps no field types or CRS. The geometry is in the field {name}{crs}.")
    rows = [list(columns), *zip(*columns.values(), strict=True)]
    # Excel takes a file for UTF-8 only if it starts with a byte-order mark.
    is_ascii = all("".join(row).isascii() for row in rows)
    with copy.replacing(source) as temporary:
        copy.notes += write_rows(
            rows, temporary, Dialect(encoding="utf-8" if is_ascii else "utf-8-sig")
        )


WRITERS = {
    ".gpkg": _write_geopackage,
    ".shp": _write_shapefile,
    ".geojson": _write_geojson,
    ".fgb": _write_flatgeobuf,
    ".parquet": _write_parquet,
    ".csv": _write_csv,
}
