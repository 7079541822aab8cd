"""A module for each file format, and `FORMATS`: all that other code may know of one.

A format's module has `layers_in(path, options)` and, if it can be written, `write_copy(copy,
source)`. It is imported at first use, to keep the start quick.
"""

from dataclasses import dataclass
from importlib import import_module
from pathlib import Path
from types import ModuleType

from geo_regress.layers.names import DBF_NAME_BYTES


@dataclass(frozen=True, kw_only=True)
class Format:
    module_name: str
    writes: tuple[str, ...] = ()
    """The suffixes that are read and written."""
    reads: tuple[str, ...] = ()
    """Those that are only read."""
    needs_geometry: bool = False
    has_ids: bool = False
    """Whether feature ids have a place of their own."""
    has_layers: bool = False
    """Whether a file that is written to may hold other layers, which must be kept."""
    has_times: bool = False
    """Whether times keep their zones when they are written as times, and not as text."""
    has_aliases: bool = False
    has_json: bool = False
    has_infinity: bool = True
    takes_style: bool = False
    """Whether QGIS finds a style by itself."""
    folds_names: bool = False
    """Whether names that differ only in letter case clash."""
    name_bytes: int | None = None
    has_fixed_widths: bool = False
    """Whether each text field has a width, as in dBASE, and holds no more."""
    lacks: tuple[str, ...] | None = None
    """The kinds of value in `adapting` that it has no type for. None if it takes any column."""

    @property
    def module(self) -> ModuleType:
        return import_module(f"{__name__}.{self.module_name}")


WORKBOOKS = Format(module_name="workbooks", reads=(".xlsx", ".xlsm", ".xlsb", ".xls", ".ods"))
FORMATS = (
    Format(
        module_name="geopackage",
        writes=(".gpkg",),
        has_ids=True,
        has_layers=True,
        has_times=True,
        has_aliases=True,
        takes_style=True,
        folds_names=True,
        lacks=("nested", "time"),
    ),
    Format(
        module_name="shapefile",
        writes=(".shp",),
        reads=(".dbf", ".shx", ".prj"),
        needs_geometry=True,
        has_infinity=False,
        takes_style=True,
        folds_names=True,
        name_bytes=DBF_NAME_BYTES,
        has_fixed_widths=True,
        lacks=("nested", "time", "binary", "timestamp", "long integer"),
    ),
    Format(
        module_name="geojson",
        writes=(".geojson", ".json"),
        has_json=True,
        has_infinity=False,
        lacks=("binary",),
    ),
    Format(module_name="parquet", writes=(".parquet", ".geoparquet"), has_times=True),
    Format(
        module_name="flatgeobuf",
        writes=(".fgb",),
        needs_geometry=True,
        has_aliases=True,
        folds_names=True,
        lacks=("nested", "time"),
    ),
    Format(
        module_name="delimited", writes=(".csv",), reads=(".tsv", ".txt", ".psv", ".dat", ".prn")
    ),
    WORKBOOKS,
)
_OTHER = Format(module_name="gdal")
OUTPUT_SUFFIXES = tuple(suffix for each in FORMATS for suffix in each.writes)
ARCHIVE_SUFFIXES = (".zip", ".shz")
FOLDER_SUFFIXES = (".gdb",)
"""Of a folder that is one dataset."""
# What is looked for in a folder or an archive: layers, or failing those, plain tables.
FOUND_IN_FOLDERS = (
    *(".shp", ".gpkg", ".gdb", ".geojson", ".fgb"),
    *(".tab", ".gml", ".kml", ".parquet", ".geoparquet"),
)
TABLES_IN_FOLDERS = (".csv", ".tsv", ".json", ".dbf", *WORKBOOKS.reads)


def format_of(path: Path) -> Format:
    suffix = path.suffix.lower()
    return next((each for each in FORMATS if suffix in each.writes + each.reads), _OTHER)
