"""The features that a saved model is applied to, as they are and as a what-if would have them."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from geo_regress import layers
from geo_regress.errors import DataError, UsageError
from geo_regress.formula import Predictors, Role, replay
from geo_regress.formula.arithmetic import Calculator
from geo_regress.formula.functions import checked, text_comparison
from geo_regress.formula.syntax import Call, Name, Node, Text, parse_sides, rename
from geo_regress.formula.terms import fields_of, needs_of
from geo_regress.layers import Layer, Source
from geo_regress.layers.names import fold, matching
from geo_regress.models.saved import SavedModel, fitted_options, read_as
from geo_regress.notes import Note, Noted, listing
from geo_regress.options import ModelOptions, PredictOptions
from geo_regress.problem.dataset import Dataset, Rows
from geo_regress.problem.measures import measured
from geo_regress.problem.related import RelatedLayers
from geo_regress.problem.sample import FILTERED


@dataclass(frozen=True, eq=False)
class Situation:
    """The model's inputs for every feature of a layer."""

    table: pd.DataFrame
    """Under the model's own names."""
    columns: dict[tuple[str, Role], pd.Series]
    faults: dict[str, np.ndarray]
    """The features that cannot be predicted, by reason."""
    predictors: Predictors
    notes: tuple[Note, ...]


@dataclass(frozen=True, eq=False)
class Application:
    """A saved model and a layer, matched field by field."""

    model: SavedModel
    options: PredictOptions
    rows: Rows
    """Under the options of the fit."""
    table: pd.DataFrame
    settings: list[tuple[str, Node]]

    @property
    def layer(self) -> Layer:
        return self.rows.layer

    @classmethod
    def read(cls, model: SavedModel, dataset: Dataset, options: PredictOptions) -> "Application":
        source = dataset.source
        fields: list[str] = []
        for name in model.formula.fields:
            # neighbours(INCOME) keeps its spelling, but must follow a change to income.
            if not any({name, other} - set(source.fields) for other in matching(fields, name)):
                fields.append(name)
        known = [*fields, *(measure.name for measure in model.formula.measures)]
        settings = [_setting(text, known) for text in options.set]
        renames = {_model_field(name, known, "--field"): stored for name, stored in options.field}
        stored = {}
        for name in known:
            is_needed = name in model.formula.stored_predictors or name in renames
            is_needed |= (
                name in fields_of(*(node for _, node in settings)) and name in model.formula.fields
            )
            if is_needed or matching(source.fields, name):
                stored[name] = _stored_field(source, renames.get(name, name), name)
        for name in fields_of(*(node for _, node in settings)):
            if name not in known:
                stored[name] = layers.resolve_field(source, name)

        rows = dataset.read(list(stored.values()), _inherited(model, source, options))
        layer = rows.layer
        table = pd.DataFrame(
            {name: layer.table[key].array for name, key in stored.items()}, layer.table.index
        )
        return cls(model, options, rows, table, settings)

    def situations(self) -> Noted[list[Situation]]:
        """The layer as it is and then, if anything is to change, as it would be."""
        options, source, named = self.options, self.layer.source, self.model.formula.layers
        given = dict(options.with_)
        for name, _ in (*options.with_, *options.add):
            if not matching(named, name):
                raise UsageError(
                    f"The model measures no layer '{name}'. It measures {listing(named) or 'none'}."
                )
        related = RelatedLayers(
            source, remembered=self.model.layers, is_own=dict(self.model.own_layers)
        )
        # Another layer under a name that the input's own file has already is a what-if.
        swapped = [name for name in given if source.path and related.beside_input(name)]
        related.given = {name: data for name, data in given.items() if name not in swapped}
        found = [self._situation(self.table, related, {})]
        if self.settings or swapped or options.add:
            changed = RelatedLayers(
                source, given, self.model.layers, options.add, is_own=related.is_own
            )
            table, calculated = self._changed(found[0].table)
            found.append(self._situation(table, changed, calculated))
        elif options.set_where:
            raise UsageError("--set-where chooses the features that --set changes. Add --set.")
        notes = [note for situation in found for note in situation.notes]
        for name, other in related.found.items():
            if other.path and other.path != source.path and not matching(given, name):
                notes.append(Note(f"{name} is the layer in {other.path.name}, as in the fit."))
        return Noted(found, tuple(notes))

    def observed(self) -> Noted[np.ndarray | None]:
        """The response on the model's scale, if the layer has it; NaN where a feature lacks it."""
        node = self.model.formula.response
        if not set(fields_of(node)) <= set(self.table):
            return Noted(None)
        return self._calculate(node, self.table)

    def _calculate(self, node: Node, table: pd.DataFrame) -> Noted[np.ndarray]:
        read = self.rows.reader.read_all(table, list(needs_of(node, "number")), list(table))
        columns = read.value
        calculator = Calculator(columns, table.index, strict=False)
        values = calculator.value(node).astype(float)
        gaps = [np.zeros(len(table), bool), *(column.isna() for column in columns.values())]
        is_unknown = np.any([*gaps, *calculator.faults.values()], axis=0)
        return Noted(np.where(is_unknown, np.nan, values), read.notes)

    def _changed(self, baseline: pd.DataFrame) -> tuple[pd.DataFrame, dict[str, tuple[Note, ...]]]:
        """The table after each setting in turn. A measure that is not set is taken afresh.

        With it come the fields that now hold our own numbers, each with the notes on its inputs.
        """
        calculated: dict[str, tuple[Note, ...]] = {}
        table, source = self.table.copy(), self.layer.source
        chosen = np.ones(len(table), bool)
        if self.options.set_where:
            chosen = layers.read_layer(source, [], self.options.set_where, "none").selected
            if not chosen.any():
                raise DataError(
                    f"No feature passes --set-where {self.options.set_where}. Check it."
                )
        for name, node in self.settings:
            if name not in baseline:
                raise DataError(f"{source.name} has no field '{name}' for --set to change.")
            old = (table if name in table else baseline)[name]
            is_category = name in self.model.fields and self.model.fields[name].is_category
            if isinstance(node, Text) and is_category:
                self._require_level(name, node.value, old)
            if isinstance(node, Text) or (is_category and isinstance(node, Name)):
                new = (
                    node.value if isinstance(node, Text) else table[node.name].astype(object).array
                )
                table[name] = old.astype(object).mask(chosen, new)
            else:
                values = self._calculate(node, baseline.assign(**{str(n): table[n] for n in table}))
                kept = self.rows.reader.read(old, "number", trusts_zero=True)
                table[name] = np.where(chosen, values.value, kept.value)
                calculated[name] = calculated.get(name, ()) + values.notes + kept.notes
        return table, calculated

    def _require_level(self, name: str, level: str, stored: pd.Series) -> None:
        """A misspelt level would otherwise pass for a change that makes no difference."""
        formula, known = self.model.formula, list[str]()
        for node in (node for term in formula.terms for node in term if name in fields_of(node)):
            if comparison := text_comparison(node.operands[0] if isinstance(node, Call) else node):
                known += [comparison[1].value, *map(str, stored.dropna().unique())]
            else:
                known += self.model.codings[str(node)].levels
        if known and not matching(known, level.strip()):
            levels = listing(dict.fromkeys(known), 12, "or")
            raise DataError(f"The model knows no {name} '{level}'. In --set, use {levels}.")

    def _situation(
        self,
        table: pd.DataFrame,
        related: RelatedLayers,
        calculated: Mapping[str, tuple[Note, ...]],
    ) -> Situation:
        """No placeholder can hide in a field that was `calculated`."""
        notes = tuple(note for each in calculated.values() for note in each)
        model, selected = self.model, self.layer.selected
        if measures := [node for node in model.formula.measures if node.name not in table]:
            found = measured(self.rows, table, measures, related)
            table, notes = found.value, notes + found.notes
        shown = table if selected.all() else table.apply(lambda values: values.where(selected))
        roles = {
            need: read_as(model.fields[need[0]], need[1]) for need in model.formula.predictor_needs
        }
        stored = [
            (name, role)
            for (name, _), role in roles.items()
            if name not in calculated or role == "category"
        ]
        real_zeros = [name for name, use in model.fields.items() if (use.minimum or 0) <= 0]
        real_zeros += [node.name for node in model.formula.measures]
        read = self.rows.reader.read_all(shown, stored, real_zeros)
        columns = {
            need: read.value.get((need[0], role), shown[need[0]]) for need, role in roles.items()
        }
        faults = {FILTERED: ~selected}
        faults |= {f"no {name}": values.isna().to_numpy() for (name, _), values in columns.items()}
        predictors = replay(model.formula, model.codings, columns, table.index)
        return Situation(
            table, columns, {**faults, **predictors.faults}, predictors, notes + read.notes
        )


def _inherited(model: SavedModel, source: Source, options: PredictOptions) -> ModelOptions:
    """The fit's options, less the fields that this layer lacks, under any given now."""
    saved = fitted_options(model)
    is_panel = saved.order_by and all(
        matching(source.fields, f) for f in (saved.order_by, saved.group_by) if f
    )
    given = {name: value for name, value in options.changed().items() if hasattr(saved, name)}
    given |= {"missing": (*saved.missing, *options.missing), "keep": (*saved.keep, *options.keep)}
    dropped = {m.name: None for m, option in saved.declared() if option.kind == "field"}
    kept = {"order_by": saved.order_by, "group_by": saved.group_by} if is_panel else {}
    if saved.label and not (fold(saved.label) == "none" or matching(source.fields, saved.label)):
        dropped["label"] = None
    return replace(saved, **{**dropped, **kept, **given})


def _model_field(name: str, known: list[str], flag: str) -> str:
    if matches := matching(known, name):
        return matches[0]
    raise UsageError(
        f"{flag} names '{name}', which the model does not use. It uses {listing(known, 12)}."
    )


def _stored_field(source: Source, stored: str, name: str) -> str:
    try:
        return layers.resolve_field(source, stored)
    except DataError as error:
        hint = f"The model needs it; match another field to it with --field {name}=FIELD."
        raise DataError(str(error), hint if stored == name else "") from None


def _setting(text: str, known: list[str]) -> tuple[str, Node]:
    if not re.search(r"(?<![=!<>])=(?!=)", text):
        raise UsageError(f'--set "{text}" needs an equals sign, as in --set "gdp = gdp * 1.5".')
    left, right = parse_sides(text, "=")
    if not isinstance(left, Name):
        raise UsageError(f"--set changes a field, not {left}. Write: FIELD = EXPRESSION.")
    node = right if isinstance(right, Text) else checked(right, "--set")
    node = rename(node, lambda name: next(iter(matching(known, name)), name))
    return _model_field(left.name, known, "--set"), node


def first_reasons(faults: Mapping[str, np.ndarray]) -> pd.Categorical:
    """For each feature, the first reason that applies to it."""
    codes, reasons = np.full(len(next(iter(faults.values()))), -1, np.int16), list[str]()
    for reason, rows in faults.items():
        if rows.any() and (first := rows & (codes < 0)).any():
            codes[first] = len(reasons)
            reasons.append(reason)
    return pd.Categorical.from_codes(codes, reasons)
