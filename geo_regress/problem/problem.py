"""Everything that a model needs, prepared from a layer: the design, neighbours and time order."""

import copy
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cache, cached_property
from typing import Any

import numpy as np
import pandas as pd

from geo_regress import layers
from geo_regress.formula import Design, Formula, Role, build_design
from geo_regress.layers import Layer, Source
from geo_regress.layers.values.reader import ValueReader
from geo_regress.neighbours import Neighbours, Placement, Scheme
from geo_regress.notes import Note, progress
from geo_regress.options import InputOptions, ModelOptions, SourceOptions
from geo_regress.problem import links as linking
from geo_regress.problem.related import RelatedLayers
from geo_regress.problem.sample import Sample, take_sample
from geo_regress.result import Check, Explanation, Field, Places, Result

WHY_UNUSED = Field("Why the feature was not used", "why_unused", "none", written=True)


@dataclass(eq=False)
class Problem:
    """Places, neighbours and time order are worked out when they are first asked for."""

    layer: Layer
    options: ModelOptions
    reader: ValueReader
    related: RelatedLayers
    sample: Sample
    design: Design

    @property
    def source(self) -> Source:
        return self.layer.source

    @property
    def scheme(self) -> Scheme | None:
        return linking.chosen_scheme(self.options)

    @cached_property
    def places(self) -> Placement | None:
        geometry = self.layer.geometry
        return (
            None if geometry is None else Placement.of(geometry[self.sample.used], self.layer.crs)
        )

    @cached_property
    def neighbours(self) -> Neighbours | None:
        return linking.link(self.layer, self.sample.used, self.places, self.options, self.reader)

    @cached_property
    def timeline(self) -> linking.Timeline:
        return linking.timeline(self.layer, self.sample.used, self.options, self.reader)

    @property
    def notes(self) -> tuple[Note, ...]:
        of_neighbours = self.neighbours.notes if self.neighbours else ()
        notes = (*self.layer.notes, *self.reader.notes, *self.sample.notes, *of_neighbours)
        return tuple({note.message: note for note in notes}.values())

    def with_formula(self, formula: Formula) -> "Problem":
        """Another model of the same features. `prepare` must have been told of its fields."""
        other = copy.copy(self)
        other.design = build_design(
            _resolved(self.source, formula), self.sample.columns, self.sample.ids
        )
        return other

    def subset(self, chosen: np.ndarray) -> "Problem":
        """The same model of some of the used features. It adds no notes to this one."""
        sample = self.sample.rows(chosen)
        design = build_design(self.design.formula, sample.columns, sample.ids)
        return replace(self, reader=replace(self.reader, notes=[]), sample=sample, design=design)

    def values(self, field: str, role: Role) -> pd.Series:
        """One of the options' own fields, for the used features."""
        return self.sample.columns[layers.resolve_field(self.source, field), role]

    def feature_name(self, row: int) -> str:
        """What to call the used feature in this row of the design."""
        labels = self.layer.labels
        name = None if labels is None else labels.iloc[np.flatnonzero(self.sample.used)[row]]
        return f"feature {self.sample.ids[row]}" if pd.isna(name) else str(name)[:40]

    def result(
        self,
        model: str,
        title: str,
        *,
        coefficients: pd.DataFrame,
        statistics: Mapping[str, float],
        checks: Mapping[str, Check],
        features: Mapping[str, tuple[Field, np.ndarray | pd.Categorical]],
        tables: Mapping[str, pd.DataFrame],
        notes: list[Note],
        explanation: Callable[[], Explanation],
    ) -> Result:
        """Put a model's findings on the used features together with the account of the rest."""
        layer, sample = self.layer, self.sample
        columns = {name: sample.spread(values) for name, (_, values) in features.items()}
        dropped = {} if sample.comparison is None else {"dropped": sample.comparison}
        return Result(
            model=model,
            title=title,
            formula=str(self.design.formula),
            response=self.design.response,
            coefficients=coefficients,
            statistics={name: value for name, value in statistics.items() if np.isfinite(value)},
            checks=checks,
            features=pd.DataFrame(
                columns | {"why_unused": sample.why_unused}, layer.table.index, copy=False
            ),
            fields={name: field for name, (field, _) in features.items()}
            | {"why_unused": WHY_UNUSED},
            tables={**tables, **dropped},
            notes=(*self.notes, *notes),
            places=places_of(layer),
            source=None if self.source.path is None else str(self.source.path),
            options=self.options.changed(),
            explanation=cache(explanation),
            offsets=tuple(map(str, self.design.formula.offsets)),
        )


def places_of(layer: Layer) -> Places:
    selected = None if layer.selected.all() else layer.selected
    return Places(
        layer.name, layer.geometry, layer.crs, layer.labels, selected, xy_advice=layer.xy_advice
    )


def open_data(data: Any, options: SourceOptions, wanted: list[str]) -> Source:
    return layers.open_source(
        data,
        layer=options.layer,
        wanted=wanted,
        xy=options.xy,
        crs=options.crs,
        encoding=options.encoding,
    )


def value_reader(source: Source, options: InputOptions) -> ValueReader:
    """Make one before reading the layer, whose coordinates and filter follow `--decimal` too."""
    if options.decimal:
        source.decimal = {"point": ".", "comma": ","}[options.decimal]
    return ValueReader(
        options.missing,
        options.keep,
        source.decimal,
        options.dates,
        source.is_all_text,
        options.limits,
    )


def prepare(
    source: Source, formula: Formula, options: ModelOptions, alongside: Sequence[Formula] = ()
) -> Problem:
    """Read what the model needs, and no more. Features must suit the formulas `alongside` too."""

    def resolve(name: str) -> str:
        return layers.resolve_field(source, name)

    linking.chosen_scheme(options)  # Refuses a misspelt scheme before any work.
    formulas = [_resolved(source, each) for each in (formula, *alongside)]
    own = [(resolve(name), role) for name, role in options.own_fields().items()]
    needs = list(dict.fromkeys([*(need for each in formulas for need in each.needs), *own]))
    fields = [*(name for each in formulas for name in each.fields), *(name for name, _ in own)]
    fields += linking.fields_to_read(source, options)
    related = RelatedLayers(source, dict(options.with_))
    for name in (name for each in formulas for name in each.layers):
        related.open(name)

    progress.info("Reading %s", source.name)
    reader = value_reader(source, options)
    layer = layers.read_layer(source, fields, options.where, options.label)
    table = layer.table
    if measures := dict.fromkeys(node for each in formulas for node in each.measures):
        from geo_regress.problem.measures import Measurer

        measurer = Measurer(layer, table, related, options, reader)
        table = table.assign(**{node.name: measurer.measure(node) for node in measures})
    weight = options.weight_field and resolve(options.weight_field)
    measured = [node.name for node in measures if node.function != "inside"]
    sample = take_sample(
        replace(layer, table=table), needs, reader, weight, options.needs_geometry, measured
    )
    design = build_design(formulas[0], sample.columns, sample.ids)
    return Problem(layer, options, reader, related, sample, design)


def _resolved(source: Source, formula: Formula) -> Formula:
    return formula.renamed(lambda name: layers.resolve_field(source, name))
