"""Finding a layer's own features in a sorted, partial or reprojected copy of it."""

import numpy as np
import shapely

from geo_regress.neighbours.placement import Placement
from geo_regress.neighbours.sites import tree_of

# Another datum, or degrees rounded to five places, can move a point by a metre or two.
_METRES_MOVED = 2.0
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
    slack = extent / np.sqrt(len(others)) / 100
    slack = min(_METRES_MOVED / metres, slack or np.inf) if metres else slack / 100
    slack = slack + _SHARE_MOVED * np.max(places.bounds[:, 2:] - places.bounds[:, :2], axis=1)

    def match(rows: slice) -> np.ndarray:
        reach = np.nextafter(slack.max(), np.inf)
        gaps, nearest = tree.query(ours[rows], p=np.inf, distance_upper_bound=reach, workers=-1)
        return np.where(gaps <= slack[rows], nearest, -1)

    return match(slice(None)) if (match(sample) >= 0).any() else None


def _outlines(places: Placement, as_points: bool) -> np.ndarray:
    """Bounds and centroid, which tell apart even the two halves of a square."""
    if as_points:
        return places.bounds[:, :2]
    centres = shapely.centroid(places.geometry)
    return np.column_stack([places.bounds, shapely.get_x(centres), shapely.get_y(centres)])
