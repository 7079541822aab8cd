"""A `Problem`: the features that a model can use, its design matrix, neighbours and time order."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import cast

import numpy as np
import pandas as pd

from geo_regress import layers
from geo_regress.formula import Design, Formula, Role, build_design
from geo_regress.journal import step
from geo_regress.layers import Layer, Source
from geo_regress.neighbours import Neighbours, Placement, Scheme
from geo_regress.notes import Note, Noted, distinct
from geo_regress.options import ModelOptions
from geo_regress.problem import links
from geo_regress.problem.dataset import Dataset, Rows
from geo_regress.problem.related import RelatedLayers
from geo_regress.problem.sample import Sample, take_sample


@dataclass(frozen=True, eq=False)
class Problem:
    rows: Rows
    """The used features."""
    related: RelatedLayers
    sample: Sample
    design: Design
    value_notes: tuple[Note, ...]
    """On how its fields were read and measured."""

    @property
    def options(self) -> ModelOptions:
        return cast(ModelOptions, self.rows.options)

    @property
    def layer(self) -> Layer:
        return self.rows.layer

    @property
    def source(self) -> Source:
        return self.layer.source

    @property
    def scheme(self) -> Scheme | None:
        return links.chosen_scheme(self.options)

    @property
    def places(self) -> Placement | None:
        return self.rows.places

    @property
    def neighbours(self) -> Neighbours | None:
        return self.rows.neighbours.value

    @property
    def timeline(self) -> links.Timeline:
        return self.rows.timeline.value

    @property
    def notes(self) -> tuple[Note, ...]:
        of_values = (*self.layer.notes, *self.value_notes, *self.rows.notes)
        of_neighbours = self.neighbours.notes if self.neighbours else ()
        return distinct((*of_values, *self.sample.notes, *of_neighbours))

    def with_options(self, options: ModelOptions) -> "Problem":
        """The same features and design. The options must read no other field."""
        return replace(self, rows=replace(self.rows, options=options))

    def with_formula(self, formula: Formula) -> "Problem":
        """Another model of the same features. `prepare` must have been told of its fields."""
        formula = _resolved(self.source, formula)
        return replace(self, design=build_design(formula, self.sample.columns, self.sample.ids))

    def subset(self, chosen: np.ndarray) -> "Problem":
        """The same model of some of the used features, which the dataset need not remember."""
        sample = self.sample.rows(chosen)
        design = build_design(self.design.formula, sample.columns, sample.ids)
        rows = replace(self.rows, dataset=Dataset(self.source), used=sample.used)
        return replace(self, rows=rows, sample=sample, design=design)

    def values(self, field: str, role: Role) -> pd.Series:
        """One of the options' own fields, for the used features."""
        return self.sample.columns[layers.resolve_field(self.source, field), role]

    def feature_label(self, row: int) -> str | None:
        """The name of the used feature in this row of the design, if it has one."""
        labels = self.layer.labels
        name = None if labels is None else labels.iloc[np.flatnonzero(self.sample.used)[row]]
        return None if pd.isna(name) else str(name)[:40]


def prepare(
    dataset: Dataset, formula: Formula, options: ModelOptions, alongside: Sequence[Formula] = ()
) -> Problem:
    """Read what the model needs, and no more. Features must suit the formulas `alongside` too."""
    source = dataset.source

    def resolve(name: str) -> str:
        return layers.resolve_field(source, name)

    links.chosen_scheme(options)  # Refuses a misspelt scheme before any work.
    formulas = [_resolved(source, each) for each in (formula, *alongside)]
    own = [(resolve(name), role) for name, role in options.own_fields().items()]
    needs = list(dict.fromkeys([*(need for each in formulas for need in each.needs), *own]))
    fields = [*(name for each in formulas for name in each.fields), *(name for name, _ in own)]
    related = RelatedLayers(source, dict(options.with_))
    for name in (name for each in formulas for name in each.layers):
        related.open(name)

    step(f"Reading {source.name}")
    rows = dataset.read(fields, options)
    table = Noted(rows.layer.table)
    if measures := dict.fromkeys(node for each in formulas for node in each.measures):
        from geo_regress.problem.measures import measured

        table = measured(rows, table.value, measures, related)
    taken = take_sample(
        replace(rows.layer, table=table.value),
        needs,
        rows.reader,
        options.weight_field and resolve(options.weight_field),
        options.needs_geometry,
        real_zeros=[node.name for node in measures if node.function != "inside"],
    )
    sample = taken.value
    design = build_design(formulas[0], sample.columns, sample.ids)
    return Problem(rows.only(sample.used), related, sample, design, table.notes + taken.notes)


def _resolved(source: Source, formula: Formula) -> Formula:
    return formula.renamed(lambda name: layers.resolve_field(source, name))
