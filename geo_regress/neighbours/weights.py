"""A layer's spatial weights: the default scheme, panels, islands and scaling."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy import sparse

from geo_regress.errors import DataError
from geo_regress.neighbours.placement import Placement
from geo_regress.neighbours.schemes import Scheme, join
from geo_regress.neighbours.sites import distinct_rows, rank_within
from geo_regress.notes import Note, count, name_features
from geo_regress.options import SpatialOptions

DEFAULT_NEAREST = 8


@dataclass(frozen=True, eq=False)
class Neighbours:
    matrix: sparse.csr_array
    """A row and a column for each used feature. One with no geometry has no links."""
    description: str
    notes: tuple[Note, ...]

    def __repr__(self) -> str:
        alone = int((np.diff(self.matrix.indptr) == 0).sum())
        links = count(self.matrix.nnz, "link")
        return f"<Neighbours: {self.description}; {links}, {count(alone, 'island')}>"


def find_neighbours(
    places: Placement | None,
    ids: pd.Index,
    choice: Scheme | sparse.csr_array | None,
    options: SpatialOptions,
    time: np.ndarray | None = None,
    entity: np.ndarray | None = None,
) -> Neighbours | None:
    """Weights for the features `ids` by a scheme, by given links or by default.

    `time` and `entity` are integer codes. In a panel, features are linked within each period.
    """
    notes: list[Note] = []
    if isinstance(choice, sparse.csr_array):
        links, description, scheme = choice, "the given weights", Scheme("band")
        periods = [places] if places else []
    elif places is None:
        return None
    else:
        periods = _periods(places, time, entity, notes)
        scheme, links = _link(places, periods, choice, options, notes)
        description = str(scheme)
        _note_geometry(places, ids, scheme, len(periods) > 1, notes)
    if not links.nnz:
        raise DataError(
            f"No feature has a neighbour by this definition: {description}.",
            "Use a longer distance or --tolerance, or --weights knn:8.",
        )
    if choice is not None and links.nnz == len(ids) * (len(ids) - 1) and not np.ptp(links.data):
        raise DataError(
            f"By this definition ({description}) every feature is a neighbour of every other, "
            "so there is no pattern to test.",
            "Use a shorter distance or fewer neighbours.",
        )
    if places:
        links = _treat_islands(links, places, periods, scheme, ids, options.islands, notes)
    if options.weights_style == "row":
        links.data /= np.repeat(links.sum(axis=1), np.diff(links.indptr))
    return Neighbours(links, description, tuple(notes))


def _periods(
    places: Placement, time: np.ndarray | None, entity: np.ndarray | None, notes: list[Note]
) -> list[Placement]:
    """The features of each period of a panel, or else all together.

    Were a place linked to itself at other times, Moran's I would measure persistence in time.
    """
    if time is None:
        return [places]
    time, location = time[places.rows], distinct_rows(places.bounds)
    locations = location.max() + 1
    if locations > 0.67 * len(places) or locations < 2:
        return [places]
    period = time + 1
    if np.median(np.unique_counts(period).counts) < locations / 2:
        # The places are not seen together. If they are named entities, match their nth visits.
        if entity is None:
            return [places]
        order = np.argsort(time, kind="stable")
        period[order] = rank_within(entity[places.rows][order])
    elif (
        entity is None
        and distinct_rows(np.column_stack([location, period])).max() < 0.9 * len(places) - 1
    ):
        return [places]
    members = pd.Series(period).groupby(period).indices.values()
    notes.append(Note("Places repeat over time, so neighbours are taken within each period."))
    return [places.part(rows) for rows in members if len(rows) > 1]


def _link(
    places: Placement,
    periods: list[Placement],
    scheme: Scheme | None,
    options: SpatialOptions,
    notes: list[Note],
) -> tuple[Scheme, sparse.csr_array]:
    def links_by(scheme: Scheme) -> sparse.csr_array:
        parts = [period.widen(scheme.links(period, options.tolerance)) for period in periods]
        return parts[0].tocsr() if len(parts) == 1 else join(parts, places.size)

    if scheme is not None:
        return scheme, links_by(scheme)
    if places.are_polygons:
        links = links_by(Scheme("queen"))
        if np.count_nonzero(np.diff(links.indptr)) >= len(places) / 2:
            return Scheme("queen"), links
        notes.append(Note("Most polygons touch no other, so neighbours are the nearest ones."))
    largest = max(map(len, periods), default=0)
    # In a tiny layer, eight would be everyone.
    k = DEFAULT_NEAREST if largest > DEFAULT_NEAREST + 1 else max(largest // 3, 1)
    scheme = Scheme("knn", str(k))
    return scheme, links_by(scheme)


def _note_geometry(
    places: Placement, ids: pd.Index, scheme: Scheme, is_panel: bool, notes: list[Note]
) -> None:
    if len(places) < len(ids):
        lost = ids.delete(places.rows)
        message = f"No geometry for {name_features(lost)}: kept, but with no neighbours."
        notes.append(Note(message, tuple(lost)))
    if scheme.kind in ("queen", "rook"):
        return
    ground = places.ground
    if ground.crs is None:
        notes.append(Note("The layer has no CRS, so distances are on a plain plane."))
    elif ground.spherical and not ground.is_geographic:
        notes.append(Note(f"{ground.crs.name} distorts this area, so distances are great-circle."))
    locations = places.sites.locations
    if not is_panel and locations.max() + 1 < len(places):
        stacked = ids[places.rows[np.bincount(locations)[locations] > 1]]
        message = f"{len(stacked):,} features share a location, and count as neighbours there."
        if len(stacked) > len(places) / 2:
            message += " If this is a panel, pass --order-by and --group-by."
        notes.append(Note(message, tuple(stacked)))


def _treat_islands(
    links: sparse.csr_array,
    places: Placement,
    periods: list[Placement],
    scheme: Scheme,
    ids: pd.Index,
    treatment: str,
    notes: list[Note],
) -> sparse.csr_array:
    """Link each feature with no neighbours to its nearest, both ways, unless told to keep it."""
    alone = np.diff(links.indptr) == 0
    islands = ids[places.rows[alone[places.rows]]]
    if islands.empty:
        return links
    fate = "attached to the nearest feature" if treatment == "attach" else "kept alone"
    notes.append(
        Note(f"{count(len(islands), 'island')} with no neighbours {fate}.", tuple(islands))
    )
    if treatment == "keep":
        return links
    bridges = []
    for period in periods:
        if (rows := np.flatnonzero(alone[period.rows])).size:
            nearest = period.sites.nearest(1, rows)[:, 0]
            weights = scheme.weigh(period.sites.distance(rows, nearest))
            bridges.append(
                period.widen(sparse.coo_array((weights, (rows, nearest)), (len(period),) * 2))
            )
    added = join(bridges, places.size)
    return links.maximum(added.maximum(added.T)).tocsr()
