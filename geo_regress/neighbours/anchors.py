"""Where a model's features were, so that features of another layer can be set among them."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
import shapely
from pyproj import CRS
from pyproj.exceptions import CRSError

from geo_regress.errors import DataError
from geo_regress.neighbours.ground import Ground
from geo_regress.neighbours.placement import Placement
from geo_regress.neighbours.sites import Sites


@dataclass(frozen=True, eq=False)
class Anchors:
    sites: Sites

    def locate(self, places: Placement) -> tuple[np.ndarray, np.ndarray]:
        """The rows of `places` that lie on this ground, and their points in its space."""
        ours, theirs = self.sites.ground, places.ground
        if (ours.crs is None) != (theirs.crs is None):
            lacking = "The fitted layer had" if ours.crs is None else "This layer has"
            raise DataError(
                f"{lacking} no CRS, so the two cannot be laid over each other. Pass "
                + ("--crs none if they share a plane." if ours.crs is None else "its CRS as --crs.")
            )
        geometry, bounds = places.geometry, places.bounds
        if ours.crs != theirs.crs:
            from geopandas.array import from_shapely

            geometry = np.asarray(from_shapely(geometry, crs=theirs.crs).to_crs(ours.crs))
            bounds = shapely.bounds(geometry)
        on = np.isfinite(bounds).all(axis=1)
        return places.rows[on], ours.locate(geometry[on], bounds[on])

    def record(self) -> dict[str, Any]:
        ground = self.sites.ground
        return {
            "crs": ground.crs and ground.crs.to_wkt(),
            "metres_per_unit": ground.metres_per_unit,
            "points": self.sites.points,
        }

    @classmethod
    def from_record(cls, record: Mapping[str, Any]) -> Self:
        """Raises ValueError, TypeError or KeyError if the record is damaged."""
        points = np.array(record["points"], dtype=float)
        if points.shape[1:] not in ((2,), (3,)) or not (np.abs(points) < 1e150).all():
            raise ValueError("its points are not coordinates")
        if record["crs"] is None:
            return cls(Sites(points[:, :2], Ground()))
        try:
            crs = CRS.from_wkt(record["crs"])
        except CRSError:
            raise ValueError("its CRS cannot be read") from None
        return cls(
            Sites(points, Ground(crs, float(record["metres_per_unit"]), points.shape[1] == 3))
        )
