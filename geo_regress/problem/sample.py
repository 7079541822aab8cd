"""The features that a model can use, their values, and an account of the rest."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
import shapely

from geo_regress.errors import DataError
from geo_regress.formula import Role
from geo_regress.layers import Layer
from geo_regress.layers.values.reader import ValueReader
from geo_regress.notes import Note, Noted, count, listing, name_features
from geo_regress.stats.dropped_rows import compare_groups

FILTERED = "left out by the filter"


@dataclass(frozen=True, eq=False)
class Sample:
    used: np.ndarray
    """For each feature of the layer."""
    ids: pd.Index
    columns: Mapping[tuple[str, Role], pd.Series]
    """The values of the used features."""
    why_unused: pd.Categorical
    """For each feature of the layer; null where it is used."""
    comparison: pd.DataFrame | None
    """Each field's mean among the features kept and those dropped for a missing value."""
    notes: tuple[Note, ...]

    def rows(self, chosen: np.ndarray) -> "Sample":
        """Some of the used features, with no account of the rest."""
        used = self.used.copy()
        used[used] = chosen
        rows = np.flatnonzero(chosen)
        ids = self.ids[rows]
        columns = {
            need: pd.Series(values.array[rows], ids, name=values.name, copy=False)
            for need, values in self.columns.items()
        }
        return Sample(used, ids, columns, self.why_unused, None, ())

    def spread(self, values: Any) -> Any:
        """An array for the used features as one for the whole layer, with nulls for the rest."""
        return spread(values, self.used)


def spread(values: Any, used: np.ndarray) -> Any:
    if used.all():
        return values
    return pd.api.extensions.take(values, np.where(used, np.cumsum(used) - 1, -1), allow_fill=True)


def take_sample(
    layer: Layer,
    needs: Sequence[tuple[str, Role]],
    reader: ValueReader,
    weight: str | None,
    needs_geometry: bool = False,
    real_zeros: Collection[str] = (),
) -> Noted[Sample]:
    """Keep the selected features that have every needed value, and a weight above zero.

    It comes with the notes on reading their values, and holds those on the features left out.
    """
    table = layer.table if layer.selected.all() else layer.table[layer.selected]
    if not len(table):
        remedy = "Check --where." if len(layer.table) else "Choose another layer."
        raise DataError(f"There are no features to use in {layer.name}. {remedy}")
    read = reader.read_all(table, needs, [*real_zeros, weight])
    columns = read.value
    gaps = {name: values.isna().to_numpy() for (name, _), values in columns.items()}
    if empty := [name for name, absent in gaps.items() if absent.all()]:
        raise DataError(f"The field '{empty[0]}' has no values. Remove it from the model.")
    faults = {f"no {name}": absent for name, absent in gaps.items() if absent.any()}
    if weight is not None:
        weights = columns[weight, "number"].to_numpy()
        if (unfit := (weights < 0) | np.isinf(weights)).any():
            raise DataError(
                f"The weight '{weight}' is negative or infinite for "
                f"{name_features(table.index[unfit])}. Correct it, or choose another field."
            )
        if (weights == 0).any():
            faults[f"zero {weight}"] = weights == 0
    if needs_geometry and layer.geometry is not None:
        shapes = layer.geometry[layer.selected]
        lost = shapely.is_missing(shapes) | shapely.is_empty(shapes)
        if lost.any() and not lost.all():
            faults["no geometry"] = lost

    dropped = np.any([np.zeros(len(table), bool), *faults.values()], axis=0)
    used = layer.selected.copy()
    used[layer.selected] = ~dropped
    codes, reasons = np.where(layer.selected, -1, 0), [FILTERED]
    notes, comparison = [], None
    if len(table) < len(used):
        left_out = layer.table.index[~layer.selected]
        notes.append(Note(f"--where left out {count(len(left_out), 'feature')}.", tuple(left_out)))
    if dropped.any():
        patterns, pattern = np.unique(
            np.column_stack([fault[dropped] for fault in faults.values()]),
            axis=0,
            return_inverse=True,
        )
        codes[np.flatnonzero(layer.selected)[dropped]] = pattern + 1
        reasons += [", ".join(np.array(list(faults))[row]) for row in patterns]
        comparison = _compare({n: v for n, v in columns.items() if n[0] != weight}, dropped)
        notes.append(_account(table.index[dropped], faults, comparison))
        columns = {need: values[~dropped] for need, values in columns.items()}
    columns = {
        need: values.astype(bool) if values.dtype == "boolean" else values
        for need, values in columns.items()
    }
    why_unused = pd.Categorical.from_codes(codes, reasons)
    sample = Sample(used, table.index[~dropped], columns, why_unused, comparison, tuple(notes))
    return Noted(sample, read.notes)


def _compare(columns: Mapping[tuple[str, Role], pd.Series], dropped: np.ndarray) -> pd.DataFrame:
    rows = {}
    for (name, _), values in columns.items():
        missing = int(values.isna().sum())
        is_category = isinstance(values.dtype, pd.CategoricalDtype)
        numbers = (values.cat.codes.where(values.notna()) if is_category else values).to_numpy(
            float, na_value=np.nan
        )
        difference = compare_groups(numbers, dropped, is_category)
        rows[name] = (missing, difference.mean_kept, difference.mean_dropped, difference.p_value)
    names = ["missing", "mean_kept", "mean_dropped", "p_value"]
    return pd.DataFrame.from_dict(rows, orient="index", columns=names).rename_axis("field")


def _account(ids: pd.Index, faults: Mapping[str, np.ndarray], comparison: pd.DataFrame) -> Note:
    causes = listing([f"{int(rows.sum()):,} with {fault}" for fault, rows in faults.items()], 4)
    message = f"Dropped {name_features(ids)}: {causes}."
    p_values = comparison["p_value"].dropna()
    if len(differing := p_values.index[p_values < 0.05 / max(len(p_values), 1)]):
        fields = listing(differing, 3)
        message += f" They differ from the rest in {fields}, so the fit may not hold for them."
    elif len(p_values):
        message += " They do not clearly differ from the rest."
    return Note(message, tuple(ids))
