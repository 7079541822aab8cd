"""GeoJSON that bends its specification, of which GDAL drops features and parts without a word."""

import json
import re
from dataclasses import dataclass
from typing import Any

# How deeply each type nests its positions.
_DEPTHS = {
    "point": 0,
    "multipoint": 1,
    "linestring": 1,
    "multilinestring": 2,
    "polygon": 2,
    "multipolygon": 3,
}
_FEATURE = re.compile(rb'"type"\s*:\s*"Feature"')
# Coordinates that hold more than numbers. A comma before the next key is not one of theirs.
_ODD_COORDINATES = re.compile(rb'"coordinates"\s*:[-+.\deE\s,\[\]]*+(?!\}|"(?:type|bbox|crs)")')


@dataclass(frozen=True)
class Repaired:
    text: str | None
    """None if nothing needed mending."""
    strays: int
    """How many entries are not features at all."""
    damaged: list[int]
    """The features, by position, whose geometry is wholly or partly unreadable."""


def looks_regular(data: bytes) -> bool:
    """A quick test, which a file that GDAL reads whole nearly always passes."""
    features = len(_FEATURE.findall(data))
    has_crs = b'"crs"' in data  # It has properties too.
    is_even = features == data.count(b'"geometry"') >= data.count(b'"properties"') - has_crs
    return (
        is_even and data.count(b'"coordinates"') <= features and not _ODD_COORDINATES.search(data)
    )


def count_null_geometries(data: bytes) -> int:
    return len(re.findall(rb'"geometry"\s*:\s*null', data))


def is_feature(entry: object) -> bool:
    """Whatever its type says, and even with none."""
    return isinstance(entry, dict) and ("properties" in entry or "geometry" in entry)


def repair(data: bytes) -> Repaired:
    """With each feature called a Feature, and quoted coordinates as numbers."""
    try:
        collection = json.loads(data.decode("utf-8-sig", "surrogateescape"), strict=False)
        entries = list(collection["features"])
    except (ValueError, TypeError, KeyError, RecursionError):
        return Repaired(None, 0, [])
    features = [entry for entry in entries if is_feature(entry)]
    mended, damaged = [], []
    for position, feature in enumerate(features):
        try:
            geometry = _geometry(feature.get("geometry"))
        except (ValueError, TypeError, LookupError, AttributeError):
            geometry = None
            damaged.append(position)
        mended.append(feature | {"type": "Feature", "geometry": geometry})
    is_changed = any(
        old.get("type") != "Feature" or old.get("geometry") != new["geometry"]
        for old, new in zip(features, mended, strict=True)
    )
    text = json.dumps(collection | {"features": mended}, ensure_ascii=False) if is_changed else None
    return Repaired(text, len(entries) - len(features), damaged)


def _geometry(geometry: Any) -> Any:
    if not geometry:
        return geometry
    kind = geometry["type"].lower()
    if kind == "geometrycollection":
        return geometry | {"geometries": list(map(_geometry, geometry["geometries"]))}
    if geometry["coordinates"] in (None, []):
        return geometry
    return geometry | {"coordinates": _numbers(geometry["coordinates"], _DEPTHS[kind])}


def _numbers(coordinates: Any, depth: int) -> list[Any]:
    if not isinstance(coordinates, list) or (depth == 0 and len(coordinates) < 2):
        raise ValueError("not coordinates")
    if depth:
        return [_numbers(part, depth - 1) for part in coordinates]
    # An unknown height costs nothing.
    return [float(x) for axis, x in enumerate(coordinates) if axis < 2 or x is not None]
