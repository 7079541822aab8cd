"""Well-known binary (WKB) geometry and coordinate reference systems."""

import io
import warnings
from dataclasses import dataclass

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
import pyogrio.raw
import shapely
from pyproj import CRS
from pyproj.exceptions import CRSError

from geo_regress.errors import UsageError
from geo_regress.notes import Note

_TYPE_NAMES = {
    1: "Point",
    2: "LineString",
    3: "Polygon",
    4: "MultiPoint",
    5: "MultiLineString",
    6: "MultiPolygon",
    7: "GeometryCollection",
}
_CURVED = "Curved"
_PARSED_AT_ONCE = 20_000
_EXTENDED_Z, _EXTENDED_M, _EXTENDED_FLAGS = 0x80000000, 0x40000000, 0xE0000000


@dataclass(frozen=True)
class GeometryKinds:
    """What a column of geometry holds."""

    full_names: frozenset[str]
    """Such as Point and Point Z."""
    has_z: bool
    has_m: bool

    @property
    def names(self) -> set[str]:
        return {name.removesuffix(" Z") for name in self.full_names}

    @property
    def has_curves(self) -> bool:
        return _CURVED in self.names


def geometry_kinds(wkb: pa.ChunkedArray) -> GeometryKinds:
    """Read from the headers alone, in ISO or extended WKB."""
    names, has_z, has_m = set(), False, False
    for header in pc.binary_slice(wkb, 0, 5).unique().drop_null().to_pylist():
        code = int.from_bytes(header[1:], "little" if header[:1] == b"\x01" else "big")
        dimensions, base = divmod(code & ~_EXTENDED_FLAGS, 1000)
        is_3d = dimensions in (1, 3) or bool(code & _EXTENDED_Z)
        names.add(_TYPE_NAMES.get(base, _CURVED) + (" Z" if is_3d else ""))
        has_z |= is_3d
        has_m |= dimensions in (2, 3) or bool(code & _EXTENDED_M)
    return GeometryKinds(frozenset(names), has_z, has_m)


def parse_wkb(wkb: pa.ChunkedArray, ids: pd.Index) -> tuple[np.ndarray, list[Note]]:
    """Shapely geometry, with curves as short lines and None for what cannot be read."""
    notes = []
    with warnings.catch_warnings(action="ignore"):
        try:
            geometry = np.empty(len(wkb), object)
            for start in range(0, len(wkb), _PARSED_AT_ONCE):
                part = slice(start, start + _PARSED_AT_ONCE)
                geometry[part] = shapely.from_wkb(wkb[part].to_numpy(), on_invalid="fix")
        except NotImplementedError:
            geometry = shapely.from_wkb(_linearise(wkb), on_invalid="fix")
            notes.append(Note("Curves were followed with short straight lines for the analysis."))
    damaged = ids[shapely.is_missing(geometry) & wkb.is_valid().to_numpy()]
    if len(damaged):
        message = "The geometry of {} cannot be read and counts as missing."
        notes.append(Note.naming(message, damaged))
    return geometry, notes


def _linearise(wkb: pa.ChunkedArray) -> np.ndarray:
    """pyogrio offers GDAL's linearising only as part of reading a file, so make one in memory."""
    file = io.BytesIO()
    pyogrio.raw.write_arrow(
        pa.table({"geom": wkb}),
        file,
        layer="curves",
        driver="GPKG",
        geometry_name="geom",
        geometry_type="Unknown",
        layer_options={"SPATIAL_INDEX": "NO"},
    )
    return pyogrio.raw.read(file.getvalue())[2]


def to_wkb(geometry: np.ndarray) -> pa.ChunkedArray:
    return pa.chunked_array([pa.array(shapely.to_wkb(geometry, flavor="iso"), pa.binary())])


def stored_crs(definition: object) -> CRS | None:
    """A file's CRS, or None if it has none that PROJ understands."""
    try:
        return CRS.from_user_input(definition) if definition else None
    except CRSError:
        return None


def given_crs(text: str) -> CRS | None:
    """The value of --crs."""
    if str(text).strip().lower() == "none":
        return None
    try:
        return CRS.from_user_input(text)
    except CRSError:
        raise UsageError(
            f"--crs {text} is not a known coordinate reference system. "
            "Give a code such as EPSG:4326, or none for a plain plane."
        ) from None


def earthbound(crs: CRS | None) -> CRS | None:
    """None for a local CRS, and for the placeholders that GeoPackages use for an unknown one."""
    if crs is None or crs.name.lower().startswith("undefined"):
        return None
    return crs if crs.is_geographic or crs.is_projected else None
