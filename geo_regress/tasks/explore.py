"""A layer's fields described one by one and in pairs, before any model."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, fields
from typing import Any

import numpy as np
import pandas as pd

from geo_regress import layers
from geo_regress.errors import DataError
from geo_regress.journal import step
from geo_regress.layers.coordinates import placing_fields
from geo_regress.layers.values.numbers import parse_numbers
from geo_regress.layers.values.reader import Column, ValueReader
from geo_regress.neighbours import Neighbours
from geo_regress.notes import Note, Noted, count, distinct, listing
from geo_regress.options import SpatialOptions
from geo_regress.problem.dataset import Dataset, Rows
from geo_regress.result import Places
from geo_regress.stats import description

_FEW_LEVELS = 12
_FEWEST_FOR_R = 10
_COLUMNS = [
    *("type", "n", "nulls", "distinct"),
    *(member.name for member in fields(description.Distribution)),
    *("commonest", "moran_i", "moran_z", "moran_p_value"),
    *("transform", "transformed_skewness", "remark"),
]


@dataclass(frozen=True, repr=False, eq=False)
class ExploreResult:
    """What `explore` found."""

    fields: pd.DataFrame
    """A row for each field: its type, nulls, distribution, Moran's I, transform and remark."""
    correlations: pd.DataFrame
    """Pearson's r of the numeric fields, each pair on the features that have both.

    Like Moran's I, it is of a field's `transform`, if it has one.
    """
    overlaps: np.ndarray
    """How many features each of those rests on."""
    values: pd.DataFrame
    """The fields as a model would read them, for each input feature. Null outside `selected`."""
    logged: tuple[str, ...]
    """The fields whose suggested transform is the log."""
    selected: np.ndarray
    neighbours: str | None
    """How they are defined, if there are any."""
    notes: tuple[Note, ...]
    places: Places
    source: str | None
    named: tuple[str, ...]
    """The fields that were asked for by name."""
    options: Mapping[str, Any]

    @property
    def pairs(self) -> pd.DataFrame:
        """Each pair of numeric fields, `first` and `second`, with its `r`, surest first."""
        first, second = np.triu_indices(len(self.correlations), 1)
        names, r = self.correlations.index, self.correlations.to_numpy()[first, second]
        pairs = pd.DataFrame({"first": names[first], "second": names[second], "r": r})
        # The end of r's 95% interval that is nearer zero (Fisher 1921).
        spare = np.maximum(self.overlaps[first, second] - 3, 1)
        least = np.arctanh(np.minimum(np.abs(r), 1 - 1e-12)) - 1.96 / np.sqrt(spare)
        return pairs.iloc[np.argsort(-least, kind="stable")].dropna().reset_index(drop=True)


def explore_fields(
    dataset: Dataset, named: Sequence[str], options: SpatialOptions
) -> ExploreResult:
    """Describe the named fields, or with none named, all that a model could use."""
    source = dataset.source
    named = list(dict.fromkeys(layers.resolve_field(source, name) for name in named))
    names = named or [name for name in source.fields if name not in placing_fields(source)]
    step(f"Reading {source.name}")
    everyone = dataset.read(names, options)
    layer = everyone.layer
    if not layer.selected.any():
        remedy = "Check --where." if len(layer.table) else "Choose another layer."
        raise DataError(f"There are no features to explore in {layer.name}. {remedy}")
    linked = _neighbours(everyone)

    rows, values, evened, skipped, read_notes = {}, {}, {}, [], list[Note]()
    position = np.where(layer.selected, np.cumsum(layer.selected) - 1, -1)
    for name in names:
        step(f"Describing {name}")
        kind, read, remark = _read(layer.table[name][layer.selected], everyone.reader)
        column, read_notes = read.value, [*read_notes, *read.notes]
        if not named and _is_unusable(column):
            skipped.append(name)
            continue
        values[name] = pd.Series(column.array.take(position, allow_fill=True))
        rows[name] = {"type": kind, "remark": remark} | _describe(name, column)
        if kind != "category":
            # A few extreme values would otherwise hide a pattern, or make a correlation.
            evened[name] = values[name].to_numpy()
            if function := rows[name].get("function"):
                evened[name] = getattr(np, function)(evened[name])
            rows[name] |= _moran(everyone, evened[name]) if linked.value else {}
    if not rows:
        raise DataError(f"{layer.name} has no numbers or categories to explore. Choose another.")

    notes = [*layer.notes, *(everyone.notes if linked.value else ()), *read_notes, *linked.notes]
    if left_out := tuple(layer.table.index[~layer.selected]):
        notes.append(Note(f"--where left out {count(len(left_out), 'feature')}.", left_out))
    if skipped:
        notes.append(Note(f"Not described, as names, constants or empty: {listing(skipped, 8)}."))
    if transforms := [row["transform"] for row in rows.values() if "transform" in row]:
        notes.append(Note(f"Moran's I and the correlations use {listing(transforms, 8)}."))
    numbers = pd.DataFrame(evened)
    known = numbers.notna().to_numpy(np.float32)
    fewest = max(min(_FEWEST_FOR_R, int(layer.selected.sum()) // 2), 3)
    table = pd.DataFrame(values).set_axis(layer.table.index)
    return ExploreResult(
        fields=pd.DataFrame(list(rows.values()), pd.Index(list(rows), name="field"), _COLUMNS),
        correlations=numbers.corr(min_periods=fewest).rename_axis("field"),
        overlaps=known.T @ known,
        values=table,
        logged=tuple(name for name, row in rows.items() if row.get("function") == "log"),
        selected=layer.selected,
        neighbours=linked.value.description if linked.value else None,
        notes=distinct(notes),
        places=everyone.whole_layer,
        source=None if source.path is None else str(source.path),
        named=tuple(named),
        options=options.changed(),
    )


def _read(stored: pd.Series, reader: ValueReader) -> tuple[str, Noted[pd.Series], str | None]:
    """A field's type, its floats or categories, and whatever would have stopped a model."""
    remark = None
    try:
        column = reader.read(stored, "auto")
    except DataError as error:
        remark = str(error)
        is_text = pd.api.types.is_string_dtype(stored.dtype)
        try:
            numbers = parse_numbers(stored, reader.decimal) if is_text else stored
            # As a time, a number is not searched for placeholders.
            column = reader.read(numbers.rename(stored.name), "time")
        except DataError:
            column = Column(pd.Series(np.nan, stored.index))
    values = column.value
    if isinstance(values.dtype, pd.CategoricalDtype):
        return "category", Noted(values.cat.remove_unused_categories(), column.notes), remark
    kind = "true/false" if values.dtype == "boolean" else "date" if column.holds_dates else "number"
    values = values.astype(float)
    if (infinite := np.isinf(values)).any():
        remark = f"{stored.name} is infinite for {count(int(infinite.sum()), 'feature')}."
    return kind, Noted(values.mask(infinite), column.notes), remark


def _is_unusable(values: pd.Series) -> bool:
    """Empty, constant, or text that mostly differs from feature to feature."""
    levels = values.nunique()
    is_names = values.dtype != float and levels > min(
        max(_FEW_LEVELS, values.count() / 2), values.count() - 1
    )
    return bool(levels < 2 or is_names)


def _describe(name: str, values: pd.Series) -> dict[str, Any]:
    known = values.dropna()
    row: dict[str, Any] = {
        "n": len(known),
        "nulls": len(values) - len(known),
        "distinct": known.nunique(),
    }
    if known.empty:
        return row
    if known.dtype != float:
        return row | {"commonest": str(known.value_counts().idxmax())}
    row |= asdict(description.distribution(known.to_numpy()))
    if transform := description.evening_transform(known.to_numpy()):
        spelled = name if name.isidentifier() else f"`{name}`"
        row["transform"] = f"{transform.function}({spelled})"
        row["transformed_skewness"] = transform.skewness
        row["function"] = transform.function
    return row


def _neighbours(everyone: Rows) -> Noted[Neighbours | None]:
    """With their notes. Unless the user chose them, a layer that has none is no error."""
    try:
        found = everyone.neighbours.value
    except DataError as error:
        if everyone.options.weights is not None:
            raise
        return Noted(None, (Note(f"Moran's I was not worked out. {error}"),))
    return Noted(found, found.notes if found else ())


def _moran(everyone: Rows, values: np.ndarray) -> dict[str, float]:
    """Among the features that have a value."""
    known = ~np.isnan(values)
    try:
        neighbours = everyone.only(known).neighbours.value if known.sum() > 3 else None
    except DataError:
        return {}
    if not neighbours or not (test := description.moran(values[known], neighbours.matrix)):
        return {}
    return {"moran_i": test.statistic, "moran_z": test.z, "moran_p_value": test.p_value}
