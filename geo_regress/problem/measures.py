"""The values of a formula's spatial predictors, such as distance(transit)."""

from collections.abc import Iterable
from dataclasses import replace

import numpy as np
import pandas as pd

from geo_regress import layers
from geo_regress.errors import DataError, UsageError
from geo_regress.formula.syntax import Measure
from geo_regress.journal import step
from geo_regress.layers.names import matching
from geo_regress.neighbours import Placement, measuring
from geo_regress.neighbours.ground import METRES, Ground
from geo_regress.neighbours.twins import find_twins
from geo_regress.notes import Note, Noted, listing
from geo_regress.problem.dataset import Rows
from geo_regress.problem.related import RelatedLayers
from geo_regress.problem.sample import spread

_SQUARE_METRES = {f"{unit}2": size**2 for unit, size in METRES.items() if size >= 0.3}
_SQUARE_METRES |= {"ha": 10_000, "acre": 4_046.856_422_4}


def measured(
    rows: Rows, table: pd.DataFrame, nodes: Iterable[Measure], related: RelatedLayers
) -> Noted[pd.DataFrame]:
    """`table`, which has fields of every feature of the layer, with a column for each measure."""
    measurer = _Measurer(rows.only(np.ones(len(table), bool)), table, related)
    columns = {node.name: measurer.measure(node) for node in nodes}
    return Noted(table.assign(**columns), tuple(measurer.notes))


class _Measurer:
    def __init__(self, everyone: Rows, table: pd.DataFrame, related: RelatedLayers) -> None:
        self.everyone, self.table, self.related = everyone, table, related
        self.layer, self.places = everyone.layer, everyone.placed
        self.notes: list[Note] = []

    def measure(self, node: Measure) -> pd.Series:
        if self.places is None:
            raise DataError(
                f"{node} needs geometry, and {self.layer.name} has none. {self.layer.xy_advice}"
            )
        step(f"Measuring {node}")
        if node.function == "neighbours":
            values = self._neighbours_mean(*node.arguments)
        else:
            is_placed = np.bincount(self.places.rows, minlength=self.places.size) > 0
            values = spread(self._of_placed(node, self.places), is_placed)
        return pd.Series(values, self.table.index, name=node.name)

    def _of_placed(self, node: Measure, places: Placement) -> np.ndarray:
        function, arguments = node.function, node.arguments
        if function in ("area", "length"):
            sizes = (measuring.areas if function == "area" else measuring.lengths)(places)
            return sizes * self._unit(node, places.ground, *arguments)
        name = arguments[0]
        fields = list(arguments[1:]) if function == "inside" else []
        related = self.related.read(name, fields, self.layer)
        assert related.geometry is not None
        others = Placement.of(related.geometry, None, least=1)
        self.notes += related.notes
        twins = (
            None if others is None or function == "inside" else self._twins(name, places, others)
        )
        if others is None or (twins is not None and len(others) < 2 and function == "distance"):
            raise DataError(f"{name} has no features to measure against. Choose another layer.")
        if function != "inside":
            # Both layers together decide whether the projection can be trusted.
            ground = Ground.of(np.vstack([places.bounds, others.bounds]), self.layer.crs)
            places = (
                places
                if ground.spherical == places.ground.spherical
                else replace(places, ground=ground)
            )
            others = replace(others, ground=places.ground)
        if function == "distance":
            distances = measuring.nearest_distance(places, others, twins)
            return distances * self._unit(node, places.ground, *arguments[1:])
        if function == "count":
            reach = places.ground.length(arguments[1]) if arguments[1:] else 0
            return measuring.count_within(places, others, reach, twins).astype(float)
        if not others.are_polygons:
            raise DataError(f"{node} needs polygons, and {name} has none. Choose another layer.")
        stored = related.table.iloc[others.rows, 0].array
        return stored.take(measuring.containing(places, others), allow_fill=True)

    def _twins(self, name: str, places: Placement, others: Placement) -> np.ndarray | None:
        """Each feature's own row among `others`, if those are a copy of the layer in any form."""
        is_own = self.related.is_own.get(name)
        twins = None if is_own is False else find_twins(places, others)
        shared = 0 if twins is None else int((twins >= 0).sum())
        if is_own is None:
            # A few shared shapes are landmarks, such as the downtown tracts, or mere chance.
            is_own = shared >= max(min(len(places), len(others)) / 2, len(places) / 5)
            self.related.is_own[name] = is_own = is_own and len(others) > 1
        if shared and not is_own:
            message = (
                f"{name} holds {shared:,} of these features. So few are taken for landmarks, "
                "which count themselves and are at distance 0."
            )
            self.notes.append(Note(message))
        if not (is_own and shared):
            return None
        if not self.related.open(name).is_same_layer(self.layer.source):
            message = f"{name} holds {shared:,} of these features too; none is measured to itself."
            self.notes.append(Note(message))
        return twins

    def _unit(self, node: Measure, ground: Ground, unit: str | None = None) -> float:
        """The factor from the layer's units to those asked for, which a note states."""
        is_area = node.function == "area"
        sizes = _SQUARE_METRES if is_area else METRES
        if unit is not None and unit.lower() not in sizes:
            raise UsageError(f"In {node}, the unit must be {listing(sizes, 99, 'or')}.")
        if ground.metres_per_unit is None and unit is not None:
            raise DataError(f"The layer has no CRS, so {node} cannot be measured. Pass --crs.")
        if unit is None:
            words = "metres" if ground.metres_per_unit else "units of the layer"
            self.notes.append(Note(f"{node} is in {'square ' if is_area else ''}{words}."))
        return (ground.metres_per_unit or 1) ** (1 + is_area) / (sizes[unit.lower()] if unit else 1)

    def _neighbours_mean(self, field: str) -> np.ndarray:
        """Over the neighbours that have a value, whether or not the model can use them."""
        name = next(iter(matching(self.table, field)), None) or layers.resolve_field(
            self.layer.source, field
        )
        column = self.everyone.reader.read(self.table[name], "number")
        values, neighbours = column.value.to_numpy(), self.everyone.neighbours.value
        self.notes += [*column.notes, *self.everyone.notes]
        if neighbours is None:
            raise DataError(f"neighbours({field}) needs a layer of several features.")
        totals = neighbours.matrix @ np.isfinite(values)
        sums = neighbours.matrix @ np.where(np.isfinite(values), values, 0)
        self.notes.append(Note(f"neighbours({field}) averages {neighbours.description}."))
        return sums / np.where(totals > 0, totals, np.nan)
