"""The other layers that a formula names, such as `transit` in distance(transit)."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from os import PathLike
from typing import Any

import numpy as np
import pandas as pd
import shapely

from geo_regress import layers
from geo_regress.errors import DataError
from geo_regress.formula import Formula
from geo_regress.layers import Layer, Source
from geo_regress.layers.names import fold, matching
from geo_regress.layers.opening import open_layers
from geo_regress.layers.source import ReadOptions
from geo_regress.notes import Note
from geo_regress.options import Options, Pairs

# In metres or feet, a distance that no one would call far from a layer.
_NEARBY = 10_000


@dataclass
class RelatedLayers:
    """Finds a name among those `given`, then in the input's own file, then among `remembered`."""

    source: Source
    given: Mapping[str, Any] = field(default_factory=dict)
    remembered: Mapping[str, Any] = field(default_factory=dict)
    added: Pairs = ()
    """Features to add to a named layer: another layer, or "X,Y" in its CRS."""
    found: dict[str, Source] = field(default_factory=dict)
    is_own: dict[str, bool] = field(default_factory=dict)
    """Which layers hold the input's own features, as far as that is settled."""

    def open(self, name: str) -> Source:
        if name not in self.found:
            source = self._given(self.given, name) or self.beside_input(name)
            if (source := source or self._given(self.remembered, name)) is None:
                raise DataError(
                    f"There is no layer '{name}' in {self.source.path or 'a DataFrame'}. "
                    f"Say where it is with --with {name}=PATH."
                )
            self.found[name] = source
        return self.found[name]

    def beside_input(self, name: str) -> Source | None:
        if self.source.path is None:
            return None
        if fold(name) == fold(self.source.name):
            return self.source
        beside = open_layers(self.source.path, None, ReadOptions())
        return next((beside[match] for match in matching(beside, name)), None)

    def read(self, name: str, fields: list[str], layer: Layer) -> Layer:
        """The layer `name` with these fields, in the CRS of `layer`."""
        source = self.open(name)
        related = layers.read_layer(source, fields, label="none")
        parts = [related]
        for key, addition in self.added:
            if fold(key) == fold(name):
                parts.append(self._addition(name, addition, related, fields))
        geometry = np.concatenate([_in_crs_of(layer, part) for part in parts])
        table = pd.concat([part.table.set_axis(fields, axis=1) for part in parts])
        # The input's own notes are shown already.
        others = (part for part in parts if not part.source.is_same_layer(layer.source))
        notes = tuple(Note(f"In {name}: {note}") for part in others for note in part.notes)
        return replace(related, table=table, geometry=geometry, crs=layer.crs, notes=notes)

    def _given(self, places: Mapping[str, Any], name: str) -> Source | None:
        for key in matching(places, name):
            is_gone = (
                isinstance(places[key], str) and not layers.Location.of(places[key]).path.exists()
            )
            if places is self.given or not is_gone:
                return _open(places[key], name)
        return None

    @staticmethod
    def _addition(name: str, addition: Any, related: Layer, fields: list[str]) -> Layer:
        try:
            x, y = map(float, addition.split(",") if isinstance(addition, str) else addition)
        except (ValueError, TypeError):
            return layers.read_layer(_open(addition, name), fields, label="none")
        _require_own_units(name, x, y, related)
        table = pd.DataFrame(np.nan, [-1], fields)
        return replace(related, table=table, geometry=shapely.points([(x, y)]))


def _require_own_units(name: str, x: float, y: float, related: Layer) -> None:
    """A point in the wrong units would lie far away, and so seem to make no difference."""
    if related.crs is None or related.geometry is None:
        return
    west, south, east, north = shapely.total_bounds(related.geometry)
    reach = max(east - west, north - south, _NEARBY)
    is_near = west - reach <= x <= east + reach and south - reach <= y <= north + reach
    could_be_degrees = abs(x) <= 360 and abs(y) <= 360
    if (
        abs(x) > 360 or abs(y) > 90
        if related.crs.is_geographic
        else could_be_degrees and not is_near
    ):
        raise DataError(
            f"The point {x:.10g},{y:.10g} is not in the coordinates of {name}, which are "
            f"{related.crs.name}. Give X,Y in those, such as {west:.8g},{south:.8g}, "
            "or a file that holds the point."
        )


def run_inputs(source: Source | None, options: Options, *formulas: Formula) -> layers.Inputs:
    """All that a run may read: its layer, measured layers beside that, and its options' files."""
    names = [name for formula in formulas for name in formula.layers]
    beside = [layers.Location(source.path, name) for name in names if source and source.path]
    return layers.inputs_of(source, beside, options)


def _open(data: Any, name: str) -> Source:
    """A frame or a path. In a file of several layers, PATH#LAYER or else `name` picks one."""
    layer = None
    if isinstance(data, str | PathLike) and (place := layers.Location.of(data)).layer:
        data, layer = place
    sources = open_layers(data, layer, ReadOptions())
    chosen = list(sources) if len(sources) == 1 else matching(sources, name)
    if not chosen:
        raise DataError(
            f"{data} has several layers, and none is called {name}. "
            f"Name one, as in {name}={data}#{next(iter(sources))}."
        )
    return sources[chosen[0]]


def _in_crs_of(layer: Layer, other: Layer) -> np.ndarray:
    if other.geometry is None or (layer.crs is None) != (other.crs is None):
        lacking = other if other.geometry is None or other.crs is None else layer
        raise DataError(
            f"{lacking.name} has no {'CRS' if lacking.geometry is not None else 'geometry'}, so "
            f"{layer.name} cannot be measured against {other.name}. Save it with one."
        )
    if layer.crs is None or layer.crs == other.crs:
        return other.geometry
    from geopandas.array import from_shapely

    shapes = from_shapely(other.geometry, crs=other.crs)
    # A long edge bends in another projection, so it is cut into short ones first.
    span = np.ptp(shapes.total_bounds.reshape(2, 2), axis=0).max()
    return np.asarray((shapes.segmentize(span / 200) if span > 0 else shapes).to_crs(layer.crs))
