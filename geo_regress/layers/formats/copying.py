"""A `Copy` on its way to a new file, and the steps that the formats' `write_copy` share."""

import shutil
import tempfile
import warnings
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pyogrio.raw
import shapely
from pyproj import CRS

from geo_regress.errors import DataError
from geo_regress.layers import atomic
from geo_regress.layers.coordinates import no_geometry_error
from geo_regress.layers.delivery import replacing
from geo_regress.layers.formats import gdal
from geo_regress.layers.geometry import GeometryKinds, geometry_kinds, to_wkb
from geo_regress.layers.names import free_name
from geo_regress.layers.source import ReadOptions, Source
from geo_regress.notes import Note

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


def straighten(copy: Copy, *, keep_measures: bool) -> None:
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


def layer_type(kinds: GeometryKinds) -> str:
    """pyogrio's name for the type of a layer."""
    if len(kinds.names) != 1 or kinds.has_curves:
        return "Unknown"
    (name,) = kinds.names
    if kinds.has_m and not kinds.has_z:
        return "PointM" if name == "Point" else f"Measured {name}"
    return f"Measured 3D {name}" if kinds.has_m else f"{name} Z" if kinds.has_z else name


@contextmanager
def written_by_gdal(
    copy: Copy,
    driver: str,
    options: dict[str, str],
    geometry_type: str | None = None,
    *,
    reopen: Callable[[Path, str, ReadOptions], Source] = gdal.GdalSource,
    layer: str = "",
    dataset_options: dict[str, str] | None = None,
) -> Iterator[Path]:
    """The file in a folder of its own, with a name that GDAL is sure to take as it is.

    Copy it out: if it were moved, on Windows it would stay private to this user.
    """
    table, geometry_name = copy.table, None
    if copy.wkb is not None:
        geometry_name = options.get("GEOMETRY_NAME", copy.free("geometry"))
        geometry_type = geometry_type or layer_type(geometry_kinds(copy.wkb))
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
                    layer=layer or copy.output.stem,
                    driver=driver,
                    geometry_name=geometry_name,
                    geometry_type=geometry_type,
                    crs=copy.crs.to_wkt() if copy.crs and geometry_name else None,
                    dataset_options=dataset_options,
                    layer_options=options,
                )
        except _WRITE_ERRORS as error:
            raise DataError(
                f"Cannot write {copy.output}: {str(error).rstrip('.')}. "
                "Check that the disk is not full, or choose another format with -o."
            ) from error
        if not _is_complete(path, reopen, len(table)):
            raise atomic.full_error(copy.output)
        remarks = [str(w.message) for w in caught or () if w.category is RuntimeWarning]
        for remark in list(dict.fromkeys(remarks))[:3]:
            copy.note(f"While writing: {remark}")
        yield path


def _is_complete(
    path: Path, reopen: Callable[[Path, str, ReadOptions], Source], features: int
) -> bool:
    """GDAL says nothing if the disk fills up while it closes a file."""
    try:
        written = reopen(path, gdal.layer_names(path)[0], ReadOptions())
        return len(written.read([]).ids) == features
    except DataError:
        return False


def required_kinds(copy: Copy, source: Source) -> GeometryKinds:
    if copy.wkb is None:
        raise no_geometry_error(copy.output, source)
    return geometry_kinds(copy.wkb)


def write_single_file(copy: Copy, source: Source, driver: str, **options: str) -> None:
    with (
        written_by_gdal(copy, driver, options) as written,
        copy.replacing(source) as temporary,
    ):
        shutil.copyfile(written, temporary)
