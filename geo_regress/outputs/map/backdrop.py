"""What lies beneath the features: the user's own layers, the land and an online basemap."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from pyproj import CRS

from geo_regress.outputs.map.basemap import Basemap, choose_basemap
from geo_regress.outputs.map.grid import Grid, on_grid
from geo_regress.outputs.map.land import land_paths
from geo_regress.outputs.map.paths import HOLE, Paths, flatten
from geo_regress.outputs.map.projection import MERCATOR, PLANE, WORLD_WIDTH, in_degrees, in_view

CONTEXT_BUDGET = 100_000
"""Vertices for all the context layers together. Up to twice as many go in unchanged."""
_VERTICES_PER_PATH = 5
# In projected metres. The outline is too coarse for anything smaller.
_WIDE_EXTENT = 200_000
# Context further from the layer than this many times its extent is left out.
_CONTEXT_REACH = 2


@dataclass(frozen=True, eq=False)
class Backdrop:
    """What to draw beneath the features."""

    context: tuple[tuple[str, np.ndarray, CRS | None], ...] = ()
    """Each layer's name, shapely geometries and CRS. One with no CRS is taken as the map's."""
    basemap: Basemap | None = None
    """By default, one that the viewer can switch on."""


NO_BACKDROP = Backdrop()


def backdrop_content(backdrop: Backdrop, grid: Grid, crs: CRS | None) -> dict[str, Any]:
    """The `Backdrop` of `web/types.js`, for a layer in `crs` that lies on `grid`."""
    land = None
    if grid.crs != PLANE and max(grid.size) > _WIDE_EXTENT:
        land = on_grid(in_view(land_paths(), grid.crs), grid.crs, CONTEXT_BUDGET).content()
    context = []
    for name, geometry, own_crs in backdrop.context:
        budget = CONTEXT_BUDGET // len(backdrop.context)
        paths = _projected(flatten(geometry), own_crs or crs, grid.crs)
        if paths and len((paths := _nearby(paths, grid, budget // _VERTICES_PER_PATH)).sizes):
            context.append({"name": name, "geometry": on_grid(paths, grid.crs, budget).content()})
    basemap = backdrop.basemap or choose_basemap()
    return {"land": land, "context": context, "basemap": basemap.content()}


def _projected(paths: Paths, crs: CRS | None, view: str) -> Paths | None:
    if not len(paths.sizes):
        return None
    if view == PLANE or crs is None:
        return paths
    degrees = in_degrees(paths, crs)
    return degrees and in_view(degrees, view)


def _nearby(paths: Paths, grid: Grid, most: int) -> Paths:
    """The paths within reach of the layer, or the largest of them if there are too many."""
    (width, height), gaps, spans = grid.size, [], []
    for values, start, size in ((paths.x, grid.left, width), (paths.y, grid.top - height, height)):
        low, high = (edge.reduceat(values, paths.starts) for edge in (np.minimum, np.maximum))
        apart = np.abs((low + high) / 2 - (start + size / 2))
        if grid.crs == MERCATOR and values is paths.x:
            apart = np.minimum(apart, np.abs(WORLD_WIDTH - apart))
        gaps.append(apart - (high - low + size) / 2)
        spans.append(high - low)
    near = np.maximum(*gaps) <= _CONTEXT_REACH * (max(width, height) or np.inf)
    # Paths of one size, such as points, are thinned at random and so evenly.
    lots = np.random.default_rng(0).random(len(near))
    kept = np.zeros(len(near), dtype=bool)
    kept[np.lexsort((lots, np.maximum(*spans), near))[-most:]] = True
    kept &= near
    shells = np.maximum.accumulate(np.where(paths.kinds == HOLE, 0, np.arange(len(near))))
    return paths.with_vertices(np.repeat(kept & kept[shells], paths.sizes))
