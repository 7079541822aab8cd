"""A QGIS style (QML) with the classes and colours that the web map opens with."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise
from xml.etree.ElementTree import Element, SubElement, indent, tostring

import numpy as np
import shapely

from geo_regress.layers.formats.geopackage import quoted
from geo_regress.notes import printable
from geo_regress.outputs import palette
from geo_regress.outputs.palette import Symbol
from geo_regress.result import Result

Rule = tuple[Symbol, str]
"""A class, and the QGIS expression that its features pass."""

# QGIS numbers its geometry types by their dimension too.
_SYMBOL_TYPES = (("marker", "SimpleMarker"), ("line", "SimpleLine"), ("fill", "SimpleFill"))
_CROWD = 20_000


@dataclass(frozen=True)
class Classes:
    """How one field is drawn, from its lowest class to its highest."""

    key: str
    symbols: Sequence[Symbol]
    cuts: Sequence[tuple[float, bool]]
    """The limits, each with whether a value on it takes the class above."""
    blank: Symbol


def aliases(result: Result, names: Mapping[str, str]) -> dict[str, str]:
    """For each new field's name as written, its label. An altered name is added to it."""
    labels = {}
    for name, written in names.items():
        field = result.fields[name]
        is_plain = written in (name, field.short_name)
        labels[written] = printable(field.label if is_plain else f"{field.label} ({written})")
    return labels


def qgis_style(result: Result, names: Mapping[str, str]) -> str | None:
    """`names` are the new fields' as written. None if there is no one kind of shape to draw."""
    dimensions = [] if result.places.geometry is None else _dimensions(result.places.geometry)
    if len(dimensions) != 1 or not (classes := _rules(result, names)):
        return None
    root = Element("qgis", version="3.22.0", styleCategories="Symbology|Fields")
    renderer = SubElement(root, "renderer-v2", type="RuleRenderer", symbollevels="0")
    rules, symbols = SubElement(renderer, "rules", key="root"), SubElement(renderer, "symbols")
    is_crowded = len(result.features) > _CROWD
    for number, (symbol, test) in enumerate(classes):
        label = f"{symbol.label} ({symbol.interval})" if symbol.interval else symbol.label
        SubElement(rules, "rule", key=f"r{number}", symbol=str(number), label=label, filter=test)
        symbols.append(_symbol(str(number), symbol, dimensions[0], is_crowded))
    labels = SubElement(root, "aliases")
    for name, alias in aliases(result, names).items():
        SubElement(labels, "alias", field=name, name=alias)
    SubElement(root, "layerGeometryType").text = str(dimensions[0])
    indent(root)
    return tostring(root, encoding="unicode") + "\n"


def _dimensions(geometry: np.ndarray) -> list[int]:
    found = shapely.get_dimensions(geometry)
    return [dimension for dimension in range(3) if (found == dimension).any()]


def _rules(result: Result, names: Mapping[str, str]) -> list[Rule]:
    """In the order of the web map's legend."""
    unused = result.features["why_unused"].notna().to_numpy()
    classes = _standardised(result, names) or _from_the_map(result, names, unused)
    if classes is None:
        return []
    field, cuts = quoted(names[classes.key]), classes.cuts
    above = ["", *(f"{field} {'>=' if goes_up else '>'} {limit!r}" for limit, goes_up in cuts)]
    below = [*(f"{field} {'<' if goes_up else '<='} {limit!r}" for limit, goes_up in cuts), ""]
    rules = [
        (symbol, " AND ".join(filter(None, ends)) or f"{field} IS NOT NULL")
        for symbol, *ends in zip(classes.symbols, above, below, strict=False)
    ][::-1]
    if result.features[classes.key][~unused].hasnans and "estimated" in names:
        was_used = f"{quoted(names['estimated'])} IS NOT NULL"
        rules.append((classes.blank, f"{field} IS NULL AND {was_used}"))
    return [*rules, (palette.UNUSED, "ELSE")]


def _standardised(result: Result, names: Mapping[str, str]) -> Classes | None:
    """A fit's classes are fixed, so they need none of the map's modules."""
    key = next((key for key in names if result.fields[key].scale == "standardised"), None)
    if key is None:
        return None
    limits = sorted(sign * size for size in palette.STANDARDISED_LIMITS for sign in (-1, 1))
    found = palette.classify_standardised(np.array(limits)).tolist()
    cuts = [(limit, found[below] > below) for below, limit in enumerate(limits)]
    return Classes(key, palette.STANDARDISED, cuts, palette.UNSCORED)


def _from_the_map(result: Result, names: Mapping[str, str], unused: np.ndarray) -> Classes | None:
    """The web map's classes that hold a value, with round cuts between them."""
    from geo_regress.outputs.map.breaks import roundest_between
    from geo_regress.outputs.map.columns import floats
    from geo_regress.outputs.map.content import field_columns
    from geo_regress.outputs.map.themes import theme

    columns = field_columns(result)
    key = next((key for key in columns if key in names and not columns[key].is_category), None)
    if key is None:
        return None
    drawn = theme(key, replace(columns[key], significant=None), unused, ~unused)
    values = floats(columns[key].values)
    known = ~unused & np.isfinite(values)
    values, found = values[known], drawn["classes"][known]
    members = {position: values[found == position] for position in np.unique(found).tolist()}
    spans = sorted((float(each.min()), float(each.max()), at) for at, each in members.items())
    cuts = []
    for (_, top, _), (bottom, _, _) in pairwise(spans):
        limit = roundest_between(top, bottom)
        cuts.append((limit, limit > top))
    symbols = [Symbol(**drawn["symbols"][position]) for *_, position in spans]
    return Classes(key, symbols, cuts, columns[key].blank)


def _symbol(name: str, symbol: Symbol, dimension: int, is_crowded: bool) -> Element:
    """Sizes are in millimetres. In a crowded layer, outlines would hide the fills."""
    scale = 0.5 if is_crowded else 1
    filled = {
        "color": symbol.fill,
        "outline_color": symbol.outline,
        "outline_style": "no" if is_crowded else "solid",
        "outline_width": "0.15",
    }
    settings = (
        filled | {"name": "circle", "size": f"{scale * (2 + 0.4 * symbol.emphasis):g}"},
        {"line_color": symbol.fill, "line_width": f"{scale * (0.5 + 0.15 * symbol.emphasis):g}"},
        filled | {"style": "solid"},
    )[dimension]
    kind, drawing = _SYMBOL_TYPES[dimension]
    element = Element("symbol", name=name, type=kind, alpha="1", clip_to_extent="1")
    order = {"class": drawing, "enabled": "1", "pass": str(symbol.emphasis)}
    options = SubElement(SubElement(element, "layer", order), "Option", type="Map")
    for setting, value in settings.items():
        SubElement(options, "Option", type="QString", name=setting, value=value)
    return element
