"""A summary of each layer and its fields, for `geo-regress fields`."""

from dataclasses import dataclass

import pandas as pd
import shapely

from geo_regress.errors import DataError
from geo_regress.layers.layer import Layer
from geo_regress.layers.names import matching
from geo_regress.layers.opening import Data, open_layers
from geo_regress.layers.reading import read_layer
from geo_regress.layers.source import ReadOptions
from geo_regress.layers.values.blanks import is_blank

_PLAIN_WORDS = {
    "integer": "integer",
    "floating": "real",
    "mixed-integer-float": "real",
    "decimal": "real",
    "boolean": "true/false",
    "string": "text",
    "categorical": "category",
    "datetime64": "date",
    "datetime": "date",
    "date": "date",
    "time": "time",
    "timedelta64": "duration",
    "bytes": "binary",
    "empty": "empty",
}
_ORDERED = ("integer", "real", "true/false", "date", "time", "duration")


@dataclass(frozen=True, eq=False)
class LayerDescription:
    name: str
    geometry_type: str | None
    """None for a plain table."""
    feature_count: int
    crs_name: str | None
    fields: pd.DataFrame
    """Indexed by `field`, with `type`, `nulls`, `distinct`, `minimum` and `maximum`."""


def describe_layers(
    data: Data,
    *,
    layer: str | None = None,
    xy: tuple[str, str] | None = None,
    crs: str | None = None,
    encoding: str | None = None,
) -> list[LayerDescription]:
    """Describe every layer of `data`, or the one named."""
    descriptions = []
    sources = open_layers(data, layer, ReadOptions(xy, crs, encoding))
    for name, source in sources.items():
        if xy and len(sources) > 1 and not all(matching(source.fields, field) for field in xy):
            # They belong to another sheet.
            source = source.changed(options=ReadOptions(None, crs, encoding))
        descriptions.append(_describe(name, read_layer(source, source.fields)))
    return descriptions


def _describe(name: str, layer: Layer) -> LayerDescription:
    fields = pd.DataFrame(
        [_summarise(column, layer.source.decimal) for _, column in layer.table.items()],
        index=pd.Index(layer.table.columns, name="field"),
        columns=["type", "nulls", "distinct", "minimum", "maximum"],
        dtype=object,
    ).astype({"nulls": int, "distinct": int})
    crs_name = layer.crs.name if layer.crs else None
    return LayerDescription(name, _geometry_type(layer), len(layer.table), crs_name, fields)


def _geometry_type(layer: Layer) -> str | None:
    if layer.geometry is None:
        return None
    present = pd.Series(layer.geometry[~shapely.is_missing(layer.geometry)])
    examples = present.groupby(shapely.get_type_id(present.to_numpy())).head(1)
    return ", ".join(sorted(shape.geom_type for shape in examples)) or "Empty"


def _summarise(column: pd.Series, decimal: str | None) -> tuple[str, int, int, object, object]:
    values = column.dropna()
    kind = _PLAIN_WORDS.get(pd.api.types.infer_dtype(values), "other")
    if kind == "other" and {str, float} == set(map(type, values)):
        kind = "text"
    if kind == "text" and (numbers := _as_numbers(values, decimal)) is not None:
        kind, values = "number as text", numbers
    distinct = (values.map(str) if kind == "other" else values).nunique()
    has_range = len(values) > 0 and kind in (*_ORDERED, "number as text")
    lowest, highest = (values.min(), values.max()) if has_range else (None, None)
    return kind, len(column) - len(values), distinct, lowest, highest


def _as_numbers(texts: pd.Series, decimal: str | None) -> pd.Series | None:
    from geo_regress.layers.values.numbers import parse_numbers

    try:
        numbers = parse_numbers(texts, decimal)
    except DataError:
        return None
    is_numeric = numbers.notna().any() and (numbers.notna() | is_blank(texts)).all()
    return numbers.dropna() if is_numeric else None
