"""GeoJSON: new properties are spliced into the text, so that everything else keeps its bytes."""

import json
import math
import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
import pyarrow.compute as pc
import shapely
from pyproj import CRS

from geo_regress.errors import DataError
from geo_regress.layers.atomic import ScratchFolder
from geo_regress.layers.delivery import replacing
from geo_regress.layers.formats import archives, gdal
from geo_regress.layers.formats.copying import (
    Copy,
    straighten,
    write_single_file,
)
from geo_regress.layers.formats.gdal import GdalSource
from geo_regress.layers.formats.geojson_repair import (
    Repaired,
    count_null_geometries,
    is_feature,
    looks_regular,
    repair,
)
from geo_regress.layers.geometry import to_wkb
from geo_regress.layers.source import Additions, Contents, Openers, ReadOptions, Source, openers_of
from geo_regress.notes import Note, count

_DECODER = json.JSONDecoder(strict=False)
_PUNCTUATION = re.compile(r"[\s,:]*")
_KEY = re.compile(r'[\s,]*("(?:[^"\\]++|\\.)*+")\s*:\s*')
_END_BYTES = 1 << 20
_EMPTY_WKB_BYTES = 9
_Edit = tuple[int, int, str]
"""The start and end of a stretch of text, and what takes its place."""


class _Value(NamedTuple):
    """A JSON value and where its text lies."""

    value: Any
    start: int
    end: int


class JsonSource(GdalSource):
    """JSON in any dialect that GDAL reads, which is often a server's reply."""

    def __init__(self, file: Path, name: str, options: ReadOptions) -> None:
        super().__init__(file, name, options)
        if _is_cut_short(file):
            message = (
                f"The server cut this download short: {file.name} holds only the first page of "
                "features, so the results may not hold for the rest. Download it in full."
            )
            self.notes += (Note(message),)


def _is_cut_short(file: Path) -> bool:
    """As ArcGIS, and as WFS and OGC API servers, say so beside the features."""
    with file.open("rb") as opened:
        ends = opened.read(_END_BYTES)
        opened.seek(max(file.stat().st_size - _END_BYTES, opened.tell()))
        ends += opened.read()
    counts = dict(re.findall(rb'"number(Matched|Returned)"\s*:\s*(\d{1,18})', ends))
    is_fewer = len(counts) == 2 and int(counts[b"Returned"]) < int(counts[b"Matched"])
    return is_fewer or bool(re.search(rb'"exceededTransferLimit"\s*:\s*true', ends))


class GeoJsonSource(JsonSource):
    suffixes = (".geojson", ".json")
    writes_in_place = True
    holds_one_layer = True

    def __init__(self, file: Path, name: str, options: ReadOptions) -> None:
        self._repaired: Repaired | None = None
        self._scratch: ScratchFolder | None = None
        if not looks_regular(data := file.read_bytes()):
            self._repair(data)
        super().__init__(file, name, options)

    def _repair(self, data: bytes) -> None:
        repaired = repair(data)
        self._repaired = replace(repaired, text=None)
        if repaired.text is not None:
            self._scratch = ScratchFolder()
            self.readable_file().write_bytes(repaired.text.encode("utf-8", "surrogateescape"))

    def readable_file(self) -> Path:
        return self.file if self._scratch is None else self._scratch.folder / "repaired.geojson"

    def read(self, fields: Sequence[str]) -> Contents:
        """GDAL shows ids that are text as a field called id."""
        has_ids = "id" in self.text_fields
        contents = super().read(list(dict.fromkeys([*fields, "id"])) if has_ids else fields)
        if has_ids:
            ids = pd.Index(contents.table["id"].to_pandas()).rename(None)
            usable = ids.is_unique and not ids.hasnans
            table = contents.table.select(fields)
            contents = replace(contents, table=table, ids=ids if usable else contents.ids)
        return self._with_losses(contents)

    def read_for_copy(self, *, times_as_text: bool = False) -> Contents:
        return self._with_losses(super().read_for_copy(times_as_text=times_as_text))

    def _with_losses(self, contents: Contents) -> Contents:
        """With a note on whatever could not be read."""
        lost = contents.ids[:0]
        if contents.wkb is not None:
            lost = contents.ids[
                pc.fill_null(pc.binary_length(contents.wkb), 0).to_numpy() <= _EMPTY_WKB_BYTES
            ]
        repaired = self._repaired
        if repaired is None and len(lost):
            data = self.file.read_bytes()
            repaired = repair(data) if len(lost) > count_null_geometries(data) else None
        notes = []
        if repaired and (strays := repaired.strays):
            entries = count(strays, "entry that is not a feature", "entries that are not features")
            notes.append(Note(f"Passed over {entries}."))
        if repaired and (damaged := len(repaired.damaged)):
            message = "The geometry of {} is not valid GeoJSON, and counts as missing."
            # GDAL may reorder features, so they can be named only by their having no shape.
            is_known = damaged == len(lost)
            notes.append(
                Note.naming(message, lost)
                if is_known
                else Note(message.format(count(damaged, "feature")))
            )
        return replace(contents, changes=(*contents.changes, *notes))

    def add_fields(self, additions: Additions, output: Path | None) -> list[Note]:
        text = self.file.read_bytes().decode("utf-8", "surrogateescape")
        try:
            features = list(_features(text))
        except (ValueError, LookupError) as error:
            raise self._cannot_edit("it is not a valid FeatureCollection") from error
        order = self._row_of_each(features, additions.as_read)
        texts = {
            name: [_json_text(value) for value in column.to_pylist()]
            for name, column in additions.columns.items()
        }
        pieces, position = [], 0
        for feature, row in zip(features, order, strict=True):
            values = {name: column[row] for name, column in texts.items()}
            for start, end, new_text in _edits(text, feature, values):
                pieces += [text[position:start], new_text]
                position = end
        pieces.append(text[position:])
        target = output or self.file
        with replacing(target, overwrite=additions.overwrite, made_from=self) as temporary:
            temporary.write_bytes("".join(pieces).encode("utf-8", "surrogateescape"))
        return []

    def _row_of_each(self, features: list[dict[str, _Value]], as_read: pd.DataFrame) -> np.ndarray:
        """GDAL reads some files in order of id, so match by id where that is possible."""
        if len(features) != len(as_read):
            raise self._cannot_edit("some of its entries are not features")
        properties = [_properties(feature) for feature in features]
        ids = [
            feature["id"].value if "id" in feature else own.get("id")
            for feature, own in zip(features, properties, strict=True)
        ]
        order = np.arange(len(features))
        if as_read.index.is_unique and all(isinstance(id_, int | str) for id_ in ids):
            by_id = as_read.index.get_indexer(pd.Index(ids))
            if np.array_equal(np.sort(by_id), order):
                order = by_id
        for name, column in as_read.select_dtypes("number").items():
            values = (own.get(name) for own in properties)
            stored = np.array([v if isinstance(v, int | float) else np.nan for v in values], float)
            read = column.to_numpy(float, na_value=np.nan)[order]
            if not (np.isnan(stored) | np.isclose(stored, read)).all():
                raise self._cannot_edit("its ids do not tell its features apart")
        return order

    def _cannot_edit(self, cause: str) -> DataError:
        return DataError(
            f"Cannot add fields to {self.path} as GeoJSON: {cause}. "
            "Write another format, such as -o results.gpkg."
        )


def _skip(text: str, position: int) -> int:
    match = _PUNCTUATION.match(text, position)
    assert match
    return match.end()


def _value_at(text: str, position: int) -> _Value:
    start = _skip(text, position)
    value, end = _DECODER.raw_decode(text, start)
    return _Value(value, start, end)


def _members(text: str, start: int) -> tuple[dict[str, _Value], int]:
    """The members of the object that opens at `start`, and where it ends."""
    if text[start] != "{":
        raise ValueError("not an object")
    members, position = {}, start + 1
    while key := _KEY.match(text, position):
        value, position = _DECODER.raw_decode(text, key.end())
        name = _DECODER.decode(key[1]) if "\\" in key[1] else key[1][1:-1]
        members[name] = _Value(value, key.end(), position)
    if text[position := _skip(text, position)] != "}":
        raise ValueError("an object does not end")
    return members, position + 1


def _features(text: str) -> Iterator[dict[str, _Value]]:
    """Each feature's members, less its parsed geometry, which would fill memory."""
    position = text.index("{") + 1
    while (key := _value_at(text, position)).value != "features":
        position = _value_at(text, key.end).end
    position = _skip(text, _skip(text, key.end) + 1)
    while text[position] != "]":
        members, end = _members(text, position)
        if not is_feature(members):
            raise ValueError("not a feature")
        if "geometry" in members:
            members["geometry"] = members["geometry"]._replace(value=None)
        yield members
        position = _skip(text, end)


def _properties(feature: dict[str, _Value]) -> dict[str, Any]:
    value = feature["properties"].value if "properties" in feature else None
    return value if isinstance(value, dict) else {}


def _edits(text: str, feature: dict[str, _Value], values: dict[str, str]) -> list[_Edit]:
    """The changes, in order, that give a feature's properties these values."""
    old = _properties(feature)
    added = ", ".join(f"{_key(name)}: {new}" for name, new in values.items() if name not in old)
    if "properties" not in feature:
        end = feature["geometry"].end
        return [(end, end, f', "properties": {{{added}}}')]
    properties = feature["properties"]
    if not old:
        return [(properties.start, properties.end, f"{{{added}}}")]
    edits = []
    if not old.keys().isdisjoint(values):
        members, _ = _members(text, properties.start)
        edits = sorted((at.start, at.end, values[n]) for n, at in members.items() if n in values)
    end = properties.start + len(text[properties.start : properties.end - 1].rstrip())
    return [*edits, (end, end, f", {added}")] if added else edits


@cache
def _key(name: str) -> str:
    return _json_text(name)


def _json_text(value: object) -> str:
    if isinstance(value, float):
        return repr(value) if math.isfinite(value) else "null"
    return json.dumps(value, ensure_ascii=False)


def layers_in(path: Path, options: ReadOptions) -> Openers:
    archives.check_unzipped_size(path)
    name, driver = gdal.identify(path)
    return openers_of(GeoJsonSource if driver == "GeoJSON" else JsonSource, path, [name], options)


def write_copy(copy: Copy, source: Source) -> None:
    straighten(copy, keep_measures=False)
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
    write_single_file(copy, source, "GeoJSON", **options)
