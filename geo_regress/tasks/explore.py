"""A layer's fields described one by one and in pairs, before any model."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, fields
from typing import Any

import numpy as np
import pandas as pd

from geo_regress import layers
from geo_regress.errors import DataError
from geo_regress.layers import Layer, Source
from geo_regress.layers.coordinates import placing_fields
from geo_regress.layers.values.numbers import parse_numbers
from geo_regress.layers.values.reader import ValueReader
from geo_regress.neighbours import Neighbours, Placement
from geo_regress.notes import Note, count, listing, progress
from geo_regress.options import SpatialOptions
from geo_regress.problem import links as linking
from geo_regress.problem.problem import places_of, value_reader
from geo_regress.result import Places
from geo_regress.stats import description

_FEW_LEVELS = 12
_COLUMNS = [
    *("type", "n", "nulls", "distinct"),
    *(member.name for member in fields(description.Distribution)),
    *("commonest", "moran_i", "moran_z", "moran_p_value"),
    *("transform", "transformed_skewness", "remark"),
]


@dataclass(frozen=True, repr=False, eq=False)
class Findings:
    """What `explore` found."""

    fields: pd.DataFrame
    """A row for each field: its type, nulls, distribution, Moran's I, transform and remark."""
    correlations: pd.DataFrame
    """Pearson's r of the numeric fields, each pair on the features that have both."""
    values: pd.DataFrame
    """The fields as a model would read them, for each input feature. Null outside `selected`."""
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
        """Each pair of numeric fields, `first` and `second`, with its `r`, strongest first."""
        first, second = np.triu_indices(len(self.correlations), 1)
        names, r = self.correlations.index, self.correlations.to_numpy()[first, second]
        pairs = pd.DataFrame({"first": names[first], "second": names[second], "r": r}).dropna()
        return pairs.sort_values("r", key=abs, ascending=False, kind="stable", ignore_index=True)


def explore_fields(source: Source, named: Sequence[str], options: SpatialOptions) -> Findings:
    """Describe the named fields, or with none named, all that a model could use."""
    named = list(dict.fromkeys(layers.resolve_field(source, name) for name in named))
    names = named or [name for name in source.fields if name not in placing_fields(source)]
    linking.chosen_scheme(options)  # Refuses a misspelt scheme before any work.
    progress.info("Reading %s", source.name)
    reader = value_reader(source, options)
    id_fields = linking.fields_to_read(source, options)
    layer = layers.read_layer(source, [*names, *id_fields], options.where, options.label)
    if not layer.selected.any():
        remedy = "Check --where." if len(layer.table) else "Choose another layer."
        raise DataError(f"There are no features to explore in {layer.name}. {remedy}")
    links = _Links(layer, options, reader)

    rows, values, skipped = {}, {}, []
    position = np.where(layer.selected, np.cumsum(layer.selected) - 1, -1)
    for name in names:
        progress.info("Describing %s", name)
        kind, column, remark = _read(layer.table[name][layer.selected], reader)
        if not named and _is_unusable(column):
            skipped.append(name)
            continue
        values[name] = pd.Series(column.array.take(position, allow_fill=True))
        rows[name] = {"type": kind, "remark": remark} | _describe(name, column)
        if kind != "category":
            rows[name] |= links.moran(values[name].to_numpy())
    if not rows:
        raise DataError(f"{layer.name} has no numbers or categories to explore. Choose another.")

    notes = [*layer.notes, *reader.notes, *links.notes]
    if left_out := tuple(layer.table.index[~layer.selected]):
        notes.append(Note(f"--where left out {count(len(left_out), 'feature')}.", left_out))
    if skipped:
        notes.append(Note(f"Not described, as names, constants or empty: {listing(skipped, 8)}."))
    table = pd.DataFrame(values).set_axis(layer.table.index)
    return Findings(
        fields=pd.DataFrame(list(rows.values()), pd.Index(list(rows), name="field"), _COLUMNS),
        correlations=table.select_dtypes(float).corr(min_periods=3).rename_axis("field"),
        values=table,
        selected=layer.selected,
        neighbours=links.description,
        notes=tuple({note.message: note for note in notes}.values()),
        places=places_of(layer),
        source=None if source.path is None else str(source.path),
        named=tuple(named),
        options=options.changed(),
    )


def _read(stored: pd.Series, reader: ValueReader) -> tuple[str, pd.Series, str | None]:
    """A field's type, its floats or categories, and whatever would have stopped a model."""
    remark = None
    try:
        values = reader.read(stored, "auto")
    except DataError as error:
        remark = str(error)
        is_text = pd.api.types.is_string_dtype(stored.dtype)
        try:
            numbers = parse_numbers(stored, reader.decimal) if is_text else stored
            # As a time, a number is not searched for placeholders.
            values = reader.read(numbers.rename(stored.name), "time").astype(float)
        except DataError:
            values = pd.Series(np.nan, stored.index)
    if isinstance(values.dtype, pd.CategoricalDtype):
        return "category", values.cat.remove_unused_categories(), remark
    kind = "true/false" if values.dtype == "boolean" else "number"
    if kind == "number" and any(
        n.message.startswith(f"{stored.name} holds dates") for n in reader.notes
    ):
        kind = "date"
    values = values.astype(float)
    if (infinite := np.isinf(values)).any():
        remark = f"{stored.name} is infinite for {count(int(infinite.sum()), 'feature')}."
    return kind, values.mask(infinite), remark


def _is_unusable(values: pd.Series) -> bool:
    """Empty, constant, or text that mostly differs from feature to feature."""
    distinct = values.nunique()
    is_names = values.dtype != float and distinct > min(
        max(_FEW_LEVELS, values.count() / 2), values.count() - 1
    )
    return bool(distinct < 2 or is_names)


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
    return row


class _Links:
    """Neighbours among the features that have a value, found once for each pattern of nulls."""

    def __init__(self, layer: Layer, options: SpatialOptions, reader: ValueReader) -> None:
        self.layer, self.options, self.reader = layer, options, reader
        # Few, because each may be as large as the layer.
        self._recent: dict[bytes, Neighbours | None] = {}
        self.notes: tuple[Note, ...] = ()
        self.description = None
        try:
            everyone = self._among(layer.selected)
        except DataError as error:
            if options.weights is not None:
                raise
            self.notes = (Note(f"Moran's I was not worked out. {error}"),)
        else:
            if everyone is not None:
                self.description, self.notes = everyone.description, everyone.notes

    def moran(self, values: np.ndarray) -> dict[str, float]:
        known = ~np.isnan(values)
        try:
            neighbours = self._among(known) if self.description and known.sum() > 3 else None
        except DataError:
            return {}
        if not neighbours or not (test := description.moran(values[known], neighbours.matrix)):
            return {}
        return {"moran_i": test.statistic, "moran_z": test.z, "moran_p_value": test.p_value}

    def _among(self, used: np.ndarray) -> Neighbours | None:
        key = np.packbits(used).tobytes()
        found = self._recent.pop(key) if key in self._recent else self._find(used)
        self._recent = dict(list(self._recent.items())[-2:]) | {key: found}
        return found

    def _find(self, used: np.ndarray) -> Neighbours | None:
        layer = self.layer
        places = None if layer.geometry is None else Placement.of(layer.geometry[used], layer.crs)
        return linking.link(layer, used, places, self.options, self.reader)
