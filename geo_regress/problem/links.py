"""A layer's features in time order and among their neighbours, as the options ask."""

import re
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import pandas as pd
from scipy import sparse

from geo_regress import layers
from geo_regress.errors import DataError, UsageError
from geo_regress.journal import step
from geo_regress.layers import Layer, Source
from geo_regress.layers.names import fold, matching
from geo_regress.layers.reading import current_source
from geo_regress.layers.values.reader import ValueReader
from geo_regress.neighbours import Neighbours, Placement, Scheme, find_neighbours
from geo_regress.neighbours.exchange import given_weights
from geo_regress.neighbours.weight_files import Links, key_of, weights_path
from geo_regress.notes import Note, Noted, count, name_features
from geo_regress.options import ModelOptions, SpatialOptions

# What a saved model has for `weights` where they were not a scheme.
NOT_SAVED = "not saved"


@dataclass(frozen=True, eq=False)
class Timeline:
    """Integer codes of each used feature's time and entity. Negative where there is none."""

    field: str | None
    """None where the order is merely the file's."""
    time: np.ndarray
    entity_field: str | None = None
    entity: np.ndarray | None = None
    values: np.ndarray | None = None
    """The times themselves, as numbers or dates."""


def chosen_scheme(options: SpatialOptions) -> Scheme | None:
    """The scheme that `weights` names, unless it is the default, a file or an object."""
    weights = options.weights
    if isinstance(weights, str) and weights == NOT_SAVED:
        raise DataError("The model was fitted with weights from a file or a Graph. Pass --weights.")
    is_scheme = isinstance(weights, str) and weights_path(weights) is None
    return Scheme.parse(weights) if is_scheme else None


def id_field(source: Source, options: SpatialOptions) -> str | None:
    """The field that holds the weights' ids, unless the feature id does."""
    key = _key(options)
    if key is None or _is_feature_id(source, key):
        return None
    if options.weights_id is None and not matching(source.fields, key):
        raise DataError(
            f"The weights file is keyed by {key}, and {source.name} has no such field. "
            "Name the field that holds those ids now with --weights-id, or make the weights again."
        )
    return layers.resolve_field(source, key)


def fields_to_read(source: Source, options: SpatialOptions) -> list[str]:
    """Those that the options name. `--weights-id` may name the feature id, which is no field."""
    named = replace(options, weights_id=None).named_fields()
    return [*named, *filter(None, [id_field(source, options)])]


def _key(options: SpatialOptions) -> str | None:
    """As the user names it, or else the weights file."""
    path = weights_path(options.weights)
    return options.weights_id or (key_of(path) if path else None)


def _is_feature_id(source: Source, key: str) -> bool:
    return fold(key) in ("fid", fold(source.id_name)) and not matching(source.fields, key)


def _ids(layer: Layer, options: SpatialOptions) -> pd.Index:
    field = id_field(layer.source, options)
    return pd.Index(layer.table[field]) if field else layer.table.index


def weights_to_save(
    layer: Layer,
    used: np.ndarray,
    neighbours: Neighbours | None,
    options: SpatialOptions,
    path: Path,
) -> tuple[Links, list[Note]]:
    """With a row for every feature of the layer, as GeoDa and ArcGIS require."""
    if neighbours is None:
        raise DataError(f"{layer.name} has no geometry, so there are no neighbours to save.")
    key, size, suffix, notes = _key(options), len(used), path.suffix.lower(), []
    ids = pd.RangeIndex(1, size + 1)
    if key is not None:
        key = id_field(layer.source, options) or key
        ids = _ids_to_save(_ids(layer, options), key, suffix)
    elif found := _likely_key(layer, suffix):
        key, ids = found
        notes.append(Note(f"{path.name} is keyed by {key}; --weights-id chooses another field."))
    else:
        if suffix in (".swm", ".dbf"):
            raise UsageError(
                f"ArcGIS matches a {suffix} file by a field of unique whole numbers. "
                "Name one with --weights-id, or save a .gal or .gwt."
            )
        message = (
            f"{path.name} numbers the rows from 1, so it fits the layer only in its present order. "
            "--weights-id FIELD would key it by a field."
        )
        notes.append(Note(message))
    pairs, rows = neighbours.matrix.tocoo(), np.flatnonzero(used)
    matrix = sparse.csr_array((pairs.data, (rows[pairs.row], rows[pairs.col])), (size, size))
    if unused := size - len(rows):
        notes.append(Note(f"{path.name} gives no neighbours to {count(unused, 'unused feature')}."))
    row_means = matrix.sum(axis=1) / np.maximum(lengths := np.diff(matrix.indptr), 1)
    if suffix == ".gal" and not np.allclose(matrix.data, np.repeat(row_means, lengths)):
        notes.append(Note("A .gal lists neighbours without their weights. A .gwt keeps those."))
    return Links(ids, matrix, size, key), notes


def _likely_key(layer: Layer, suffix: str) -> tuple[str, pd.Index] | None:
    """The first field that is called an id, and has a whole number of its own for each feature."""
    source = current_source(layer)
    names = [name for name in source.fields if re.fullmatch(r"\w*(id|fips|code)\d*", fold(name))]
    for name, values in source.load(names)[0].items() if names else ():
        with suppress(DataError):
            ids = _ids_to_save(pd.Index(values), name, suffix)
            if ids.astype("str").str.isdigit().all():
                return name, ids
    return None


def _ids_to_save(ids: pd.Index, key: str, suffix: str) -> pd.Index:
    texts, for_arcgis = (
        ids.astype("str").str.strip().str.removesuffix(".0"),
        suffix in (".swm", ".dbf"),
    )
    is_fit = texts.str.fullmatch(r"[0-9]{1,9}" if for_arcgis else r'[^\s"]+')
    if ids.hasnans or texts.has_duplicates or not is_fit.all() or not re.fullmatch(r"\S+", key):
        wanted = "whole numbers of up to nine digits" if for_arcgis else "ids"
        raise DataError(
            f"A {suffix} file cannot be keyed by {key}. Give --weights-id a field of unique "
            f"{wanted}, with no gaps, and no spaces in them or in its name."
        )
    return texts.astype(int) if for_arcgis else texts


def link(
    layer: Layer,
    used: np.ndarray,
    places: Placement | None,
    options: SpatialOptions,
    line: Timeline,
) -> Noted[Neighbours | None]:
    """The neighbours among the `used` features, at these `places` and the times in `line`."""
    step("Finding neighbours")
    choice, notes = chosen_scheme(options), list[Note]()
    if choice is None and options.weights is not None:
        has_key = _key(options) is not None
        choice, notes = given_weights(options.weights, _ids(layer, options), has_key, used, places)
    elif choice is not None and layer.geometry is None:
        raise DataError(
            f"{layer.name} has no geometry, so --weights {options.weights} cannot apply. "
            f"{layer.xy_advice} Or leave --weights out."
        )
    when = (line.time, line.entity) if line.field else ()
    return Noted(
        find_neighbours(places, layer.table.index[used], choice, options, *when), tuple(notes)
    )


def timeline(
    layer: Layer, used: np.ndarray, options: SpatialOptions, reader: ValueReader
) -> Noted[Timeline]:
    if not isinstance(options, ModelOptions) or options.order_by is None:
        return Noted(Timeline(None, np.arange(used.sum())))
    field, entity_field, entity = layers.resolve_field(layer.source, options.order_by), None, None
    times = reader.read(layer.table[field][used], "time")
    values, notes = times.value.to_numpy(), times.notes
    time = pd.factorize(values, sort=True)[0]
    unplaced = time < 0
    if options.group_by is not None:
        entity_field = layers.resolve_field(layer.source, options.group_by)
        entities = reader.read(layer.table[entity_field][used], "category")
        entity, notes = entities.value.cat.codes.to_numpy(np.int64), notes + entities.notes
        unplaced |= entity < 0
    if unplaced.any():
        ids = layer.table.index[used][unplaced]
        lacking = " or ".join(filter(None, [field, entity_field]))
        message = f"No {lacking} for {name_features(ids)}: fitted, but not in Durbin-Watson."
        notes += (Note(message, tuple(ids)),)
    return Noted(Timeline(field, time, entity_field, entity, values), notes)
