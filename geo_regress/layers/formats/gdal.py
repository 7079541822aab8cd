"""Reading any format that GDAL knows, through Arrow."""

import re
import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import replace
from pathlib import Path
from urllib.parse import quote

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
import pyogrio
import pyogrio.raw
from pyogrio.errors import DataLayerError, DataSourceError

from geo_regress.errors import DataError
from geo_regress.layers.columns import mixed_column, storage, unmixed
from geo_regress.layers.formats import archives
from geo_regress.layers.geometry import stored_crs
from geo_regress.layers.names import without_repeats
from geo_regress.layers.source import Contents, Openers, ReadOptions, Source, openers_of
from geo_regress.notes import Note

GDAL_ERRORS = (DataSourceError, DataLayerError, pa.ArrowException, OSError)
_REMOTE_IN_VRT = re.compile(rb"(?i)<SrcDataSource[^>]*>[^<]*(/vsi|\w\w:)")
# GDAL's quick way from FlatGeobuf to Arrow garbles null geometry.
_CAREFUL_FLATGEOBUF = "OGR_FLATGEOBUF_STREAM_BASE_IMPL"


Misfits = dict[str, dict[int, float | str]]
"""By field and row, stored values that are not of the field's type."""


class UndecodableTextError(DataError):
    """Text is not in the encoding that was declared or assumed."""

    def __init__(self, file: Path, encoding: str | None) -> None:
        super().__init__(
            f"The text in {file.name} is not {encoding or 'UTF-8'}. Give its encoding with "
            "--encoding, such as cp1252 for Windows in western languages, or utf-16."
        )


def layer_names(file: Path) -> list[str]:
    with _reading(file, None) as path:
        return [name for name, _ in pyogrio.list_layers(path)]


def identify(file: Path) -> tuple[str, str]:
    """The name of the first layer, and of the driver that reads it."""
    with _reading(file, None) as path:
        info = pyogrio.read_info(path, layer=0)
    return info["layer_name"], info["driver"]


@contextmanager
def _reading(file: Path, encoding: str | None) -> Iterator[str]:
    """The name by which GDAL opens `file`, with its warnings silenced and its errors explained."""
    path = str(file.absolute())
    if "!" in path or ";" in path:  # pyogrio would take these for parts of a URL.
        path = "/vsicached?file=" + quote(path)
    previous = pyogrio.get_gdal_config_option(_CAREFUL_FLATGEOBUF)
    try:
        pyogrio.set_gdal_config_options({_CAREFUL_FLATGEOBUF: True})
        with warnings.catch_warnings(action="ignore"):
            yield path
    except UnicodeDecodeError as error:
        raise UndecodableTextError(file, encoding) from error
    except UnboundLocalError as error:
        # pyogrio hides its UnicodeDecodeError on a CRS's text behind this, in a `finally`.
        raise DataError(
            f"Cannot read {file}: the text of its CRS is not UTF-8. "
            "Save its .prj file as UTF-8, or assign the CRS again in a GIS."
        ) from error
    except GDAL_ERRORS as error:
        # GDAL has one error class for all that it cannot open, and this message would advise a
        # driver prefix that we do not take. If its wording changes, it is shown as it stands.
        if "not recognized as" in str(error):
            cause = "it is damaged, or is not a layer or table in a known format"
        else:
            cause = str(error).rstrip(".")
        raise DataError(f"Cannot read {file}: {cause}. Check that it opens in a GIS.") from error
    finally:
        pyogrio.set_gdal_config_options({_CAREFUL_FLATGEOBUF: previous})


class GdalSource(Source):
    """A layer that is only read. Subclasses can add fields too."""

    holds_one_layer = False

    def __init__(self, file: Path, name: str, options: ReadOptions) -> None:
        super().__init__(file, name, options)
        self._layer = None if self.holds_one_layer else name
        self._encoding = self.settle_encoding()
        with (
            _reading(self.readable_file(), self._encoding) as path,
            pyogrio.raw.open_arrow(
                path, layer=self._layer, encoding=self._encoding, use_pyarrow=True
            ) as (meta, reader),
        ):
            stored = list(reader.schema)[: len(meta["fields"])]
            stored_names = [field.name for field in stored]
        names = without_repeats(stored_names)
        self._has_repeats = names != stored_names
        self.schema = pa.schema(map(pa.Field.with_name, stored, names))
        self.has_geometry = meta["geometry_type"] is not None
        self.geometry_name = meta["geometry_name"]
        self.id_name = "" if meta["fid_column"] == "OGC_FID" else meta["fid_column"]
        self.crs = stored_crs(meta["crs"])

    def readable_file(self) -> Path:
        """The file that GDAL is given."""
        return self.file

    def settle_encoding(self) -> str | None:
        """What GDAL is to recode from. Through Arrow, it recodes only dBASE tables."""
        return None

    def where_values_hide(self) -> str | None:
        described = [name for name in self.text_fields if name.lower() == "description"]
        if not (described and self.file.suffix.lower() in (".kml", ".kmz")):
            return None
        texts = self.read(described).table[0]
        if not pc.any(pc.match_substring(texts, "<td", ignore_case=True)).as_py():
            return None
        return (
            "This KML keeps its values in an HTML table inside the field description, and not as "
            "fields. Export the original layer as a GeoPackage, or make fields of that table with "
            "Expand HTML description field, in QGIS's KML Tools plugin."
        )

    def read(self, fields: Sequence[str]) -> Contents:
        return self._read(fields, times_as_text=False)

    def read_for_copy(self, *, times_as_text: bool = False) -> Contents:
        contents = self._read(self.fields, times_as_text=times_as_text)
        table = contents.table
        for position, field in enumerate(table.schema):
            if pa.types.is_union(field.type):
                table = table.set_column(position, field.name, unmixed(table[position]))
        return replace(contents, table=table)

    def misfits(self, typed: pa.Table, ids: pd.Index) -> Misfits:
        """What these fields hold against their type. GDAL reads N/A there as 0, and 2,5 as 2."""
        return {}

    def _with_misfits(self, table: pa.Table, ids: pd.Index) -> pa.Table:
        tests = (pa.types.is_integer, pa.types.is_floating, pa.types.is_boolean, pa.types.is_date)
        typed = [f.name for f in table.schema if any(test(f.type) for test in tests)]
        for name, cells in (self.misfits(table.select(typed), ids) if typed else {}).items():
            has_text = any(isinstance(cell, str) for cell in cells.values())
            convert = str if has_text else float
            values = [
                cells.get(row, value if isinstance(value, float | None) else convert(value))
                for row, value in enumerate(table[name].to_pylist())
            ]
            column = mixed_column(values) if has_text else pa.array(values, pa.float64())
            table = table.set_column(table.column_names.index(name), name, column)
        return table

    def _read(self, fields: Sequence[str], *, times_as_text: bool) -> Contents:
        names = [name for name in self.fields if self._has_repeats or name in fields]
        with _reading(self.readable_file(), self._encoding) as path:
            _, stored = pyogrio.raw.read_arrow(
                path,
                layer=self._layer,
                encoding=self._encoding,
                columns=None if self._has_repeats else names,
                return_fids=True,
                datetime_as_string=True,  # As timestamps, some formats' times lose their offset.
            )
        # Go by position: a field may share its name with the id or the geometry.
        schema = pa.schema(map(pa.Field.with_name, list(stored.schema)[1:], names))
        table = pa.table(stored.columns[1 : len(names) + 1], schema=schema).select(fields)
        table, notes = _with_stored_codes(table)
        try:
            table.validate(full=True)
        except pa.ArrowInvalid as error:
            raise UndecodableTextError(self.file, self._encoding) from error
        ids = pd.Index(stored.column(0).to_numpy())
        if not self.id_name and ids.has_duplicates:  # With no key, GDAL may call every feature 0.
            ids = pd.RangeIndex(len(ids))
        table = self._with_misfits(table, ids)
        table, changes = (table, ()) if times_as_text else _with_timestamps(table)
        wkb = storage(stored.column(len(names) + 1)) if self.has_geometry else None
        return Contents(ids, table, wkb, notes, changes)


def _with_timestamps(table: pa.Table) -> tuple[pa.Table, tuple[Note, ...]]:
    """In UTC if any of a field's times has an offset. A field with an impossible one stays text."""
    notes = []
    for position, field in enumerate(table.schema):
        if (field.metadata or {}).get(b"GDAL:OGR:type") != b"DateTime":
            continue
        texts, kind = table[position], pa.timestamp("ms")
        has_offset = pc.match_substring_regex(texts, r"T.*[Z+-]")
        if pc.any(has_offset).as_py():
            texts = pc.if_else(has_offset, texts, pc.binary_join_element_wise(texts, "Z", ""))
            kind = pa.timestamp("ms", "UTC")
        with suppress(pa.ArrowInvalid):
            table = table.set_column(position, field.with_type(kind), texts.cast(kind))
            if kind.tz and not pc.all(has_offset).as_py():
                notes.append(Note(f"In {field.name}, times with no offset were taken as UTC."))
    return table, tuple(notes)


def _with_stored_codes(table: pa.Table) -> tuple[pa.Table, tuple[Note, ...]]:
    """GDAL swaps a domain's codes for their descriptions, which fails for codes outside it."""
    notes = []
    for position, field in enumerate(table.schema):
        if pa.types.is_dictionary(field.type):
            kind = field.type.index_type
            codes = pa.chunked_array([chunk.indices for chunk in table[position].chunks], kind)
            table = table.set_column(position, field.with_type(kind), codes)
            notes.append(
                Note(
                    f"{field.name} holds codes from a list of values. They count as numbers "
                    f"unless the formula says C({field.name})."
                )
            )
    return table, tuple(notes)


def layers_in(path: Path, options: ReadOptions) -> Openers:
    """For any format that has no module of its own."""
    archives.check_unzipped_size(path)
    if path.suffix.lower() == ".vrt" and _REMOTE_IN_VRT.search(path.read_bytes()):
        raise DataError(f"{path} points to data that is not a local file. Export it to one.")
    return openers_of(GdalSource, path, layer_names(path), options)
