"""Finding a layer's own features in a sorted, partial or reprojected copy of it."""

import numpy as np
import shapely

from geo_regress.neighbours.placement import Placement
from geo_regress.neighbours.sites import tree_of

# Another datum, or degrees rounded to four places, can move a point by several metres.
_METRES_MOVED = 8.0
# A long edge bends in another projection, which moves a shape's bounds by a share of its size.
_SHARE_MOVED = 0.01
_SAMPLE = 500


def find_twins(places: Placement, others: Placement) -> np.ndarray | None:
    """For each feature, the other with the same shape, or -1. None if hardly any has one."""
    ours, theirs = (
        _outlines(each, places.are_points and others.are_points) for each in (places, others)
    )
    if np.array_equal(theirs[: len(ours)], ours):
        return np.arange(len(ours))
    tree, sample = tree_of(theirs), slice(None, None, len(places) // _SAMPLE + 1)
    # Features that lie close together, as in a field plot, must not pass for each other.
    extent = np.ptp(theirs[:, :2], axis=0).max()
    metres = places.ground.metres_per_unit
    spacing = extent / np.sqrt(len(others))
    most = (
        min(_METRES_MOVED * places.ground.stretch / metres, spacing / 10 or np.inf)
        if metres
        else spacing / 10_000
    )
    bend = _SHARE_MOVED * np.max(places.bounds[:, 2:] - places.bounds[:, :2], axis=1)

    def match(rows: slice) -> np.ndarray:
        reach = np.nextafter(most + bend.max(), np.inf)
        gaps, nearest = tree.query(ours[rows], p=np.inf, distance_upper_bound=reach, workers=-1)
        moved = (gaps - bend[rows]).clip(0)
        if not (is_near := moved <= most).any():
            return np.full(len(gaps), -1)
        # A copy moves all its features about equally far, so one that lies further is another.
        usual = 5 * np.median(moved[is_near]) + most / 1000
        return np.where(is_near & (moved <= usual), nearest, -1)

    return match(slice(None)) if (match(sample) >= 0).any() else None


def _outlines(places: Placement, as_points: bool) -> np.ndarray:
    """Bounds and centroid, which tell apart even the two halves of a square."""
    if as_points:
        return places.bounds[:, :2]
    centres = shapely.centroid(places.geometry)
    return np.column_stack([places.bounds, shapely.get_x(centres), shapely.get_y(centres)])
