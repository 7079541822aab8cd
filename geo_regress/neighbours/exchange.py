"""Weights from libpysal or a file, matched to a layer's features."""

from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from geo_regress.errors import DataError, UsageError
from geo_regress.neighbours.placement import Placement
from geo_regress.neighbours.weight_files import Links, read_weights, weights_path
from geo_regress.notes import Note, listing, name_features

_REMEDY = "Name the field that holds their ids with --weights-id."
_OTHER_FIELD = "Give --weights-id another field that holds their ids, or make them again."
# Matched to the wrong features, links are as long as those of features picked at random.
_CHANCE_LENGTH = 0.85
_FEWEST_TO_JUDGE = 20
_SAMPLE = 20_000


def given_weights(
    weights: Any, layer_ids: pd.Index, has_key: bool, used: np.ndarray, places: Placement | None
) -> tuple[sparse.csr_array, list[Note]]:
    """The links of a Graph, W or file among the `used` features of a layer, at `places`.

    `has_key` says that the user or the file chose `layer_ids`.
    """
    path = weights_path(weights)
    links = _of_object(weights) if path is None else read_weights(path)
    theirs, ours = spelled_ids(links.ids), spelled_ids(layer_ids)
    notes = []
    if path is None or has_key:
        position = _by_id(theirs, ours, links.size if path else len(theirs), used)
        if position is None:
            raise _mismatch(theirs, ours, _OTHER_FIELD if has_key else _REMEDY)
        if (
            path
            and places
            and _are_by_chance(links, _length(_among(links, position[used]), places), places)
        ):
            message = (
                f"The links in {path.name} are no shorter than chance. Unless they are meant to "
                "ignore distance, its ids are matched to the wrong features."
            )
            notes.append(Note(message))
    else:
        position, first = _without_key(links, theirs, ours, used, places)
        if first is not None:
            message = (
                f"{path.name} names no id field, so its numbers were taken as the layer's rows, "
                f"counted from {first}. That is wrong if the layer has been sorted since."
            )
            notes.append(Note(message))
    matrix = _among(links, position[used])
    if not (np.isfinite(matrix.data) & (matrix.data >= 0)).all():
        raise DataError("Some weights are negative or not finite. Make them all zero or more.")
    if path and path.suffix.lower() == ".gwt" and matrix.nnz and np.ptp(matrix.data):
        if _are_distances(matrix, places):
            matrix.data[:] = 1
            reading = "distances, which only mark who is a neighbour, as in GeoDa"
        else:
            reading = "weights"
        notes.append(Note(f"The values in {path.name} were taken as {reading}."))
    matrix.eliminate_zeros()
    return matrix, notes


def to_graph(matrix: sparse.csr_array, ids: pd.Index) -> Any:
    from libpysal.graph import Graph

    if isinstance(ids, pd.MultiIndex) or ids.hasnans or ids.has_duplicates:
        raise DataError(
            "A Graph needs one plain id for each feature. Reset the frame's index first."
        )
    return Graph.from_sparse(matrix, ids=list(ids))


def spelled_ids(ids: pd.Index) -> pd.Index:
    """So that 7, 7.0, "7" and "007" agree, unless that would make two ids one."""
    texts = ids.to_flat_index().astype("str").str.strip().str.removesuffix(".0")
    numbers = texts.str.replace(r"^0+([0-9]+)$", r"\1", regex=True)
    return numbers if numbers.is_unique else texts


def _of_object(weights: Any) -> Links:
    ids = getattr(weights, "id_order", getattr(weights, "unique_ids", None))
    if ids is None:
        raise UsageError(
            f"weights cannot be a {type(weights).__name__}. "
            "Pass a scheme such as 'queen', a weights file, or a libpysal Graph or W."
        )
    return Links(pd.Index(ids), sparse.csr_array(weights.sparse, dtype=float), len(ids))


def _by_id(theirs: pd.Index, ours: pd.Index, size: int, used: np.ndarray) -> np.ndarray | None:
    """Each feature's row in the weights, or -1 for an island. None if the ids do not agree."""
    for ids in (ours, theirs):
        if ids.has_duplicates:
            raise DataError(
                f"The weights cannot be matched to features, because the id "
                f"{ids[ids.duplicated()][0]} is repeated. "
                "Name a field of unique ids with --weights-id."
            )
    position = theirs.get_indexer(ours)
    absent, has_all_theirs = position < 0, (position >= 0).sum() == len(theirs)
    # ArcGIS's table gives no count, so a few features that it lacks pass for islands.
    islands = size - len(theirs) if size else len(theirs) // 10
    # Ids that are off by one overlap almost wholly, so one set must contain the other.
    return (
        position if not absent.any() or (has_all_theirs and absent[used].sum() <= islands) else None
    )


def _without_key(
    links: Links, theirs: pd.Index, ours: pd.Index, used: np.ndarray, places: Placement | None
) -> tuple[np.ndarray, int | None]:
    """By feature id or by row, whichever links near features; and the first row's number."""
    readings: dict[bytes, tuple[np.ndarray, int | None]] = {}
    if links.size not in (0, len(ours)):
        raise DataError(
            f"The weights do not match the layer: they are for {links.size:,} features, and it has "
            f"{len(ours):,}. {_REMEDY}"
        )
    # Where an island at either end leaves it open, files count from 1 more often than from 0.
    firsts = (1, None) if ours.equals(pd.RangeIndex(len(ours)).astype("str")) else (None, 1, 0)
    for first in firsts if ours.is_unique else (1, 0):
        ids = ours if first is None else pd.RangeIndex(first, first + len(ours)).astype("str")
        if (position := _by_id(theirs, ids, links.size, used)) is not None:
            readings.setdefault(position.tobytes(), (position, first))
    if not readings:
        raise _mismatch(theirs, ours)
    if places is None:
        return next(iter(readings.values()))
    lengths = {key: _length(_among(links, at[used]), places) for key, (at, _) in readings.items()}
    best = next(key for key, length in lengths.items() if length <= 1.05 * min(lengths.values()))
    if _are_by_chance(links, lengths[best], places):
        raise DataError(
            "The weights name no id field, and in the layer's own order they link features that "
            f"are no nearer than chance. Was the layer sorted since they were made? {_REMEDY} "
            "Or make the weights again from this layer."
        )
    return readings[best]


def _are_by_chance(links: Links, length: float, places: Placement) -> bool:
    is_sparse = links.matrix.nnz < len(links.ids) ** 2 / 4
    return is_sparse and len(places) >= _FEWEST_TO_JUDGE and length > _CHANCE_LENGTH


def _mismatch(theirs: pd.Index, ours: pd.Index, remedy: str = _REMEDY) -> DataError:
    lacking = ours[~ours.isin(theirs)]
    lack = f"they lack {name_features(lacking)}" if len(lacking) else "their ids differ"
    return DataError(
        f"The weights do not match the layer: {lack}. Their ids run {listing(theirs, 3)}; "
        f"the layer's run {listing(ours, 3)}. {remedy}"
    )


def _among(links: Links, position: np.ndarray) -> sparse.csr_array:
    """The links between the rows at `position`, in that order, less those of a row to itself."""
    row_of = np.full(len(links.ids) + 1, -1)
    row_of[position] = np.arange(len(position))
    pairs = links.matrix.tocoo()
    rows, columns = row_of[pairs.row], row_of[pairs.col]
    kept = (rows >= 0) & (columns >= 0) & (rows != columns)
    values = pairs.data[kept].astype(float)
    return sparse.csr_array((values, (rows[kept], columns[kept])), (len(position),) * 2)


def _measured(
    matrix: sparse.csr_array, places: Placement
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The origin, value and length of the first links between features that have a place."""
    site = np.full(places.size, -1)
    site[places.rows] = np.arange(len(places))
    pairs = matrix.tocoo()
    kept = np.flatnonzero((site[pairs.row] >= 0) & (site[pairs.col] >= 0))[:_SAMPLE]
    origins, ends = site[pairs.row[kept]], site[pairs.col[kept]]
    return origins, pairs.data[kept], places.sites.distance(origins, ends)


def _length(matrix: sparse.csr_array, places: Placement) -> float:
    """The links' mean length, as a share of that from their origins to random features."""
    origins, _, lengths = _measured(matrix, places)
    ends = np.random.default_rng(0).integers(len(places), size=len(origins))
    return float(lengths.sum() / (places.sites.distance(origins, ends).sum() or 1))


def _are_distances(matrix: sparse.csr_array, places: Placement | None) -> bool:
    """GeoDa writes distances where R and PySAL write weights, which never rise with distance."""
    if places is None:
        totals = matrix.sum(axis=1)
        return not np.allclose(totals[totals > 0], 1, atol=1e-3)
    origins, values, lengths = _measured(matrix, places)
    both = pd.DataFrame({"value": values, "length": lengths})
    # Within a row, since scaling rows gives larger weights to features in sparse country.
    within = both - both.groupby(origins).transform("mean")
    has_choice = (within["value"].abs() > 1e-9 * values.max(initial=0)).any()
    return bool((within if has_choice else both).corr().iloc[0, 1] > (0.5 if has_choice else 0.99))
