"""Reading some fields of a `Source` into a `Layer`, with its geometry, filter and labels."""

from collections.abc import Iterator, Sequence

import numpy as np
import pandas as pd
import pyarrow as pa
import shapely

from geo_regress.errors import DataError
from geo_regress.layers.coordinates import (
    failed_geocodes,
    place,
    placing_fields,
    xy_advice,
    xy_pair,
)
from geo_regress.layers.formats.gdal import UndecodableTextError
from geo_regress.layers.geometry import earthbound, given_crs
from geo_regress.layers.labels import label_candidates, telling_label
from geo_regress.layers.layer import Layer
from geo_regress.layers.names import resolve_field
from geo_regress.layers.source import Source
from geo_regress.layers.where import Condition
from geo_regress.notes import Note


def read_layer(
    source: Source, fields: Sequence[str], where: str | None = None, label: str | None = None
) -> Layer:
    """Every feature, with only these fields. `where` marks features and removes none."""
    asked = list(dict.fromkeys(resolve_field(source, name) for name in fields))
    condition = Condition(source, where) if where and where.strip() else None
    needed = [*asked, *(condition.fields if condition else ()), *placing_fields(source)]
    names = label_candidates(source, label)
    try:
        table, stored, notes = source.load(list(dict.fromkeys(needed + names)))
    except UndecodableTextError:
        if label is not None:
            raise
        names = []  # They are a convenience, so they must not stand in the way of a fit.
        table, stored, notes = source.load(list(dict.fromkeys(needed)))
    pa.default_memory_pool().release_unused()

    crs = source.crs
    if placement := place(source, table):
        stored, crs = placement.geometry, placement.crs
        notes += placement.notes
    elif stored is None and (pair := xy_pair(source)) and not set(asked[:1]) & set(pair):
        notes.append(Note(f"{source.name} has no geometry. {xy_advice(source)}"))
    crs = earthbound(crs if source.options.crs is None else given_crs(source.options.crs))
    geometry = stored
    if stored is not None and (failed := failed_geocodes(stored, crs)).any():
        geometry, ids = stored.copy(), table.index[failed]
        geometry[failed] = None
        message = (
            "No location for {}: a point at (0, 0), far from the rest, is what "
            "failed geocoding leaves."
        )
        notes.append(Note.naming(message, ids))
    selected = condition.select(table) if condition else np.ones(len(table), dtype=bool)
    name = next(iter(names), None) if label else telling_label(names, table, geometry, selected)
    return Layer(
        name=source.name,
        table=table[asked],
        geometry=geometry,
        stored_geometry=stored,
        crs=crs,
        selected=selected,
        labels=None if name is None else _as_names(table[name]),
        notes=(*source.notes, *_about_selected(notes, table.index, selected)),
        source=source,
        where=where,
    )


def _about_selected(notes: Sequence[Note], ids: pd.Index, selected: np.ndarray) -> Iterator[Note]:
    """Notes reach pages, which must not name a feature that `where` excludes."""
    for note in notes:
        if note.template is None:
            yield note
        elif len(named := ids[selected & ids.isin(note.features)]):
            yield Note.naming(note.template, named)


def _as_names(values: pd.Series) -> pd.Series:
    """A code that is stored as a real number is still called 1001."""
    is_whole = values.dtype.kind == "f" and (values.dropna() % 1 == 0).all()
    return values.map("{:.0f}".format, na_action="ignore") if is_whole else values


def current_source(layer: Layer) -> Source:
    """The layer's source as it is now, provided that what was read from it is still the same."""
    source = layer.source
    if not source.was_touched():
        return source
    try:
        reopened = source.reopen()
        again = read_layer(reopened, list(layer.table.columns), layer.where, "none")
    except (DataError, OSError) as error:
        raise source.changed_error() from error
    if not (
        again.table.equals(layer.table)
        and np.array_equal(again.selected, layer.selected)
        and _as_bytes(again.geometry).equals(_as_bytes(layer.geometry))
        and again.crs == layer.crs
    ):
        raise source.changed_error()
    return reopened


def _as_bytes(geometry: np.ndarray | None) -> pd.Series:
    return pd.Series([] if geometry is None else shapely.to_wkb(geometry), dtype=object)
