"""Measures of features against another layer, and of their own size, on the ground.

Shapes are in one CRS and none is null. Results are in the layer's own units. Where the
others are a copy of the layer, `twins` has each feature's own row among them, or -1.
"""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np
import pandas as pd
import shapely
from pyproj import Transformer

from geo_regress.neighbours.ground import Ground
from geo_regress.neighbours.placement import Placement
from geo_regress.neighbours.sites import Sites, distinct_rows
from geo_regress.parallel import map_blocks

# On the sphere, shapes are compared in a plane of their own for each cell of about this many radii.
_CELL = 0.15
_PAIRS_PER_BLOCK = 2_000_000


def nearest_distance(places: Placement, others: Placement, twins: np.ndarray | None) -> np.ndarray:
    """From each feature's edge to that of the nearest other, which is zero where they meet."""
    if places.are_points and others.are_points:
        sites = places.sites
        order = (
            np.argsort(sites.points[:, 0].astype(np.float32)) if len(others) > 5000 else slice(None)
        )
        chords = np.empty((len(sites), 1 if twins is None else 2))
        ranks = range(1, chords.shape[1] + 1)
        chords[order] = others.sites.tree.query(sites.points[order], ranks, workers=-1)[0]
        return sites.from_chord(
            chords[:, 0] if twins is None else np.where(twins < 0, chords[:, 0], chords[:, 1])
        )
    if twins is not None:  # The tree passes over only those shapes that are exactly equal.
        shapes = others.geometry.copy()
        shapes[twins[twins >= 0]] = places.geometry[twins >= 0]
        others = replace(others, geometry=shapes)
    distances = np.full(len(places), np.inf)
    for rows, ours, theirs, plane in _planes(places, others):
        # Shapes that lie together walk the same branches of the tree.
        x, y = places.bounds[rows, :2].T
        order = np.argsort(np.floor((y - y.min()) / (np.ptp(y) or 1) * 100) * (np.ptp(x) or 1) + x)
        blocks = np.array_split(ours[order], len(rows) // 5_000 + 1)
        shared = shapely.STRtree(theirs), plane, twins is not None
        found = map_blocks(_to_nearest, blocks, shared=shared, label="Measuring", stays_here=True)
        distances[rows[order]] = np.concatenate(found)
    if places.ground.spherical or twins is not None:
        feature, other = _meeting(places, others)
        distances[feature if twins is None else feature[other != twins[feature]]] = 0
    return distances


def _to_nearest(
    shapes: np.ndarray, tree: shapely.STRtree, plane: "_Flat", same_layer: bool
) -> np.ndarray:
    # With `exclusive`, twins are passed over as well as the feature itself. They meet anyway.
    found, other = tree.query_nearest(shapes, exclusive=same_layer, all_matches=False)
    distances = np.full(len(shapes), np.inf)
    distances[found] = plane.between(shapes[found], tree.geometries[other])
    return distances


def count_within(
    places: Placement, others: Placement, reach: float, twins: np.ndarray | None
) -> np.ndarray:
    """How many others come within `reach` of each feature."""
    own = np.flatnonzero(twins >= 0) if twins is not None else np.empty(0, int)
    if places.are_points and others.are_points:
        chord = places.sites.to_chord(reach) + places.sites.rounding
        points, tree = places.sites.points, others.sites.tree
        counts = tree.query_ball_point(points, chord, return_length=True, workers=-1)
        counts[own] = np.maximum(counts[own] - 1, 0)
        return counts
    meeting = _meeting(places, others)
    if twins is not None:
        meeting = np.hstack([meeting[:, meeting[1] != twins[meeting[0]]], [own, twins[own]]])
    counts = np.bincount(meeting[0], minlength=len(places))
    counts[own] -= 1
    known = meeting[0] * len(others) + meeting[1]
    step = max(_PAIRS_PER_BLOCK // len(others), 1000)
    for rows, ours, theirs, plane in _planes(places, others) if reach else ():
        tree = shapely.STRtree(theirs)
        for start in range(0, len(rows), step):
            found, other = tree.query(
                ours[start : start + step], "dwithin", plane.widened(reach, ours)
            )
            found += start
            is_new = ~np.isin(rows[found] * len(others) + other, known)
            found, other = found[is_new], other[is_new]
            near = plane.between(ours[found], theirs[other]) <= reach
            counts += np.bincount(rows[found[near]], minlength=len(places))
    return counts


def containing(places: Placement, polygons: Placement) -> np.ndarray:
    """The polygon that holds a point inside each feature, or -1. On a border, the lower row."""
    points = places.geometry if places.are_points else shapely.point_on_surface(places.geometry)
    polygon, point = shapely.STRtree(points).query(polygons.geometry, "intersects")
    found = np.full(len(places), len(polygons))
    np.minimum.at(found, point, polygon)
    return np.where(found < len(polygons), found, -1)


def areas(places: Placement) -> np.ndarray:
    ground = places.ground
    if not ground.spherical:
        return shapely.area(places.geometry)
    assert ground.crs is not None and ground.crs.ellipsoid is not None
    shape = ground.crs.ellipsoid
    equal_area = f"+proj=cea +a={shape.semi_major_metre} +b={shape.semi_minor_metre} +over"
    project = Transformer.from_pipeline(equal_area).transform
    flat = shapely.transform(_in_degrees(places, 0.1), project, interleaved=False)
    return shapely.area(flat) / (ground.metres_per_unit or 1) ** 2


def lengths(places: Placement) -> np.ndarray:
    """Of lines, and of polygons' perimeters."""
    ground = places.ground
    if not ground.spherical:
        return shapely.length(places.geometry)
    ellipsoid = ground.crs.get_geod() if ground.crs else None
    assert ellipsoid is not None
    lines, owner = shapely.get_parts(_outlines(_in_degrees(places, 1)), return_index=True)
    xy, line = shapely.get_coordinates(lines, return_index=True)
    steps = ellipsoid.line_lengths(xy[:, 0], xy[:, 1]) * (np.diff(line) == 0)
    return np.bincount(owner[line[1:]], steps, len(places)) / (ground.metres_per_unit or 1)


def _meeting(places: Placement, others: Placement) -> np.ndarray:
    """The pairs of a feature and another that share a point."""
    other, feature = shapely.STRtree(places.geometry).query(others.geometry, "intersects")
    return np.array([feature, other])


def _outlines(shapes: np.ndarray) -> np.ndarray:
    is_polygon = np.isin(shapely.get_type_id(shapes), (3, 6))
    return np.where(is_polygon, shapely.boundary(shapes), shapes)


def _in_degrees(places: Placement, longest_edge: float) -> np.ndarray:
    """Shapes in longitude and latitude, with long edges cut so that they keep their course."""
    ground = places.ground
    shapes = shapely.segmentize(places.geometry, np.radians(longest_edge) * ground.radius)
    return shapely.transform(shapes, lambda xy: np.degrees(ground.to_radians(xy)))


class _Flat:
    """The layer's own plane."""

    def between(self, first: np.ndarray, second: np.ndarray) -> np.ndarray:
        return shapely.distance(first, second)

    def widened(self, reach: float, shapes: np.ndarray) -> float:
        """A distance in the plane that takes in all within `reach` of `shapes` on the ground."""
        return reach


class _Stereographic(_Flat):
    """A plane that keeps angles, and so finds the nearest points of nearby shapes truly."""

    def __init__(self, centre: np.ndarray, ground: Ground) -> None:
        self.axes, self.ground = np.linalg.svd(centre[None])[2], ground
        self.axes[0] = centre / np.linalg.norm(centre)

    def project(self, shapes: np.ndarray) -> np.ndarray:
        def to_plane(xy: np.ndarray) -> np.ndarray:
            turned = self.ground.to_space(xy) @ self.axes.T / self.ground.radius
            return turned[:, 1:] / (1 + 1e-12 + turned[:, :1])

        return shapely.transform(shapes, to_plane)

    def between(self, first: np.ndarray, second: np.ndarray) -> np.ndarray:
        ends = shapely.get_coordinates(shapely.shortest_line(first, second))
        squares = np.sum(ends**2, axis=1, keepdims=True)
        space = np.hstack([1 - squares, 2 * ends]) / (1 + squares) * self.ground.radius
        starts = np.arange(0, len(space), 2)
        return Sites(space, self.ground).distance(starts, starts + 1)

    def widened(self, reach: float, shapes: np.ndarray) -> float:
        angle = reach / self.ground.radius
        farthest = 2 * np.arctan(np.abs(shapely.total_bounds(shapes)).max() * 2**0.5) + angle
        return float(angle / 2 / np.cos(min(farthest, 3.1) / 2) ** 2)


def _planes(
    places: Placement, others: Placement
) -> Iterator[tuple[np.ndarray, np.ndarray, np.ndarray, _Flat]]:
    """Some of the features' rows and shapes, and all the others' shapes, in a plane for them."""
    ground = places.ground
    if not ground.spherical:
        yield np.arange(len(places)), places.geometry, others.geometry, _Flat()
        return
    # Outlines, because a polygon round the far side of the Earth turns inside out in the plane.
    longest_edge = np.radians(0.25) * ground.radius
    ours, theirs = (
        shapely.segmentize(_outlines(each.geometry), longest_edge) for each in (places, others)
    )
    points = places.sites.points
    cells = distinct_rows(np.floor(points / ground.radius / _CELL))
    for rows in pd.Series(cells).groupby(cells).indices.values():
        plane = _Stereographic(points[rows].mean(axis=0), ground)
        yield rows, plane.project(ours[rows]), plane.project(theirs), plane
