"""A file's layers and fields as text."""

from collections.abc import Sequence

from geo_regress.layers import LayerDescription
from geo_regress.notes import count
from geo_regress.outputs.summaries.terminal import Style, cell, paragraph, table

_LONGEST_VALUE = 16


def inventory(layers: Sequence[LayerDescription], style: Style) -> str:
    return "\n\n".join("\n".join(_layer(layer, style)) for layer in layers)


def _layer(layer: LayerDescription, style: Style) -> list[str]:
    contents = f"{count(layer.feature_count, 'row')}, no geometry"
    if layer.geometry_type:
        features = count(layer.feature_count, "feature")
        contents = f"{features}, {layer.geometry_type}, {layer.crs_name or 'no CRS'}"
    rows = [["Field", "Type", "Nulls", "Distinct", "Minimum", "Maximum"]]
    for name, field in layer.fields.to_dict("index").items():
        values = [cell(field[key]) for key in ("nulls", "distinct", "minimum", "maximum")]
        rows.append([name, field["type"], *map(_shortened, values)])
    title = [style(line, "heading") for line in paragraph(f"{layer.name}: {contents}")]
    return [*title, *table(rows, left=2)]


def _shortened(text: str) -> str:
    return text if len(text) <= _LONGEST_VALUE else f"{text[: _LONGEST_VALUE - 3]}..."
