"""Geometry for a table that has none: from coordinate fields or well-known text (WKT)."""

import re
import warnings
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd
import shapely
from pyproj import CRS

from geo_regress.errors import DataError
from geo_regress.layers.geometry import stored_crs
from geo_regress.layers.names import fold, resolve_field
from geo_regress.layers.source import Source
from geo_regress.layers.values.blanks import is_blank
from geo_regress.layers.values.placeholders import find_placeholders, is_most_negative, spell
from geo_regress.notes import Note, name_features

_DEGREES = r"([ _]?\(?(dd|deg|degrees|°|wgs ?84)\)?)?"
_LONGITUDE = re.compile(rf"(decimal_?)?(lon|lng|long|longitude){_DEGREES}")
_LATITUDE = re.compile(rf"(decimal_?)?(lat|latitude){_DEGREES}")
_AXIS = r"((point|coord|utm|centroid)[ _.]?)?{}([ _.]?coord(inate)?)?|{}(ing)?"
_EASTING, _NORTHING = (re.compile(_AXIS.format(*axis)) for axis in (("x", "east"), ("y", "north")))
_DEGREES_OF_OPEN_SEA = 4
_WKT_NAME = re.compile(r"(the_)?geom(etry)?|shape|.*(\b|_)wkt(\b|_).*")
_WKT_START = r"(?i)\s*(SRID=\d+;)?\s*(MULTI)?(POINT|LINESTRING|POLYGON|GEOMETRYCOLLECTION)"


@dataclass(frozen=True, eq=False)
class Placement:
    geometry: np.ndarray
    crs: CRS | None
    notes: list[Note]


def placing_fields(source: Source) -> list[str]:
    """The fields that may hold geometry, if the source is to be placed by its fields."""
    if source.options.xy:
        return [resolve_field(source, name) for name in source.options.xy]
    return [] if source.has_geometry else [*_wkt_candidates(source), *_named_pair(source)]


def place(source: Source, table: pd.DataFrame) -> Placement | None:
    """Geometry from a table that holds the `placing_fields`."""
    if source.options.xy:
        return _from_coordinates(source, table, *placing_fields(source))
    if source.has_geometry:
        return None
    for name in _wkt_candidates(source):
        if table[name].astype("str").str.match(_WKT_START).any():
            return _from_wkt(table[name])
    pair = _named_pair(source)
    return _from_coordinates(source, table, *pair) if pair else None


def xy_pair(source: Source) -> list[str]:
    """Fields that may well be coordinates, though their names do not say in which CRS."""
    return _named_pair(source, _EASTING, _NORTHING)


def xy_advice(source: Source) -> str:
    if not (pair := xy_pair(source)):
        return "If its coordinates are in two fields, name them with --xy."
    typed = " ".join(name if name.isidentifier() else f'"{name}"' for name in pair)
    return (
        f"If {pair[0]} and {pair[1]} are coordinates, add --xy {typed}, and --crs if you know it."
    )


def no_geometry_error(output: Path, source: Source) -> DataError:
    return DataError(
        f"A {output.suffix} file needs geometry, and this table has none. "
        f"{xy_advice(source)} Or write a .csv or .gpkg."
    )


def failed_geocodes(geometry: np.ndarray, crs: CRS | None) -> np.ndarray:
    """Which features are points at (0, 0), far from all the others."""
    bounds = shapely.bounds(geometry)
    failed = bounds[:, 0] == 0
    failed[failed] = (bounds[failed] == 0).all(axis=1)
    if not failed.any():
        return failed
    bounds = bounds[np.isfinite(bounds).all(axis=1) & ~failed]
    if not len(bounds):
        return failed & False
    gaps = np.maximum(np.maximum(bounds[:, :2], -bounds[:, 2:]), 0)
    nearest = gaps[np.hypot(*gaps.T).argmin()]
    extent = np.hypot(*(bounds[:, 2:].max(axis=0) - bounds[:, :2].min(axis=0)))
    # A plain plane may be measured from a real place. A CRS's origin is only met by a grid, whose
    # next point lies on an axis; and in degrees it is far out at sea.
    reach = extent if crs is None else 3 * extent / np.sqrt(len(bounds))
    if crs is not None and crs.is_geographic and nearest.all():
        reach = min(reach, _DEGREES_OF_OPEN_SEA)
    return failed & (np.hypot(*nearest) > reach)


def _wkt_candidates(source: Source) -> list[str]:
    return [name for name in source.text_fields if _WKT_NAME.fullmatch(fold(name))]


def _named_pair(source: Source, *patterns: re.Pattern[str]) -> list[str]:
    found = [
        [name for name in source.fields if pattern.fullmatch(fold(name))]
        for pattern in patterns or (_LONGITUDE, _LATITUDE)
    ]
    return [names[0] for names in found] if all(len(names) == 1 for names in found) else []


def _from_coordinates(source: Source, table: pd.DataFrame, x_name: str, y_name: str) -> Placement:
    if _LATITUDE.fullmatch(fold(x_name)) and _LONGITUDE.fullmatch(fold(y_name)):
        raise DataError(f"--xy takes longitude first. Use --xy {y_name} {x_name}.")
    x, y = (_coordinate(table[name], source.decimal) for name in (x_name, y_name))
    located = np.isfinite(x) & np.isfinite(y)
    notes = [] if source.options.xy else [Note(f"Points were placed by {x_name} and {y_name}.")]
    for name, numbers in ((x_name, x), (y_name, y)):
        located &= ~is_most_negative(numbers)
        for code in find_placeholders(numbers[located])[0]:
            if abs(code) > 360:  # -99 is a longitude in Mexico.
                located &= numbers != code
                notes.append(Note(f"In {name}, {spell(code)} was taken to mean no location."))
    geometry = np.full(len(table), None, dtype=object)
    geometry[located] = shapely.points(x[located], y[located])
    in_degrees = _LONGITUDE.fullmatch(fold(x_name)) and _LATITUDE.fullmatch(fold(y_name))
    if not in_degrees or source.options.crs is not None:
        return Placement(geometry, None, notes)
    notes.append(Note(f"{x_name} and {y_name} were taken as WGS 84 degrees; --crs changes that."))
    return Placement(geometry, CRS.from_epsg(4326), notes)


def _coordinate(column: pd.Series, decimal: str | None) -> np.ndarray:
    if pd.api.types.is_numeric_dtype(column):
        return column.to_numpy(float, na_value=np.nan)
    from geo_regress.layers.values.numbers import parse_numbers

    numbers = parse_numbers(column, decimal).to_numpy(float)
    _refuse_unread(column, np.isnan(numbers), "a coordinate")
    return numbers


def _from_wkt(column: pd.Series) -> Placement:
    texts = column.astype("str")
    codes = texts.str.extract(r"(?i)^\s*SRID=(\d+);")[0].dropna().unique()
    plain = texts.str.replace(r"(?i)^\s*SRID=\d+;", "", regex=True).to_numpy(object, na_value=None)
    with warnings.catch_warnings(action="ignore"):
        try:
            geometry = shapely.from_wkt(plain, on_invalid="fix")
        except NotImplementedError:
            raise DataError(
                f"{column.name} holds curves, which cannot be read from text. "
                "Save the layer as a GeoPackage."
            ) from None
    _refuse_unread(column, shapely.is_missing(geometry), "well-known text (WKT)")
    crs = stored_crs(f"EPSG:{codes[0]}") if len(codes) == 1 else None
    return Placement(geometry, crs, [Note(f"Geometry was read from the text in {column.name}.")])


def _refuse_unread(column: pd.Series, unread: np.ndarray, expected: str) -> None:
    texts = column[unread].dropna().astype("str")
    stray = texts[~is_blank(texts)]
    if len(stray):
        raise DataError(
            f"{column.name} holds '{stray.iloc[0][:40]}', which is not {expected} "
            f"({name_features(stray.index)}). Correct or clear it, or name other fields with --xy."
        )
