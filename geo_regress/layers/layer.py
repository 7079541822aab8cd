"""A layer as it was read: ids, the fields asked for, and geometry."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from pyproj import CRS

from geo_regress.layers.coordinates import xy_advice
from geo_regress.layers.source import Source
from geo_regress.notes import Note


@dataclass(frozen=True, eq=False)
class Layer:
    """Every feature of a source, in file order."""

    name: str
    table: pd.DataFrame
    """The fields asked for, as stored, indexed by feature id."""
    geometry: np.ndarray | None
    """Shapely geometries, with None for a null one. None for a plain table."""
    stored_geometry: np.ndarray | None
    """The same with the points that are no real location, which a copy must keep."""
    crs: CRS | None
    """None where the CRS is absent, undefined or local."""
    selected: np.ndarray
    """Which features pass `where`."""
    labels: pd.Series | None
    """The field that best names features, if one does."""
    notes: tuple[Note, ...]
    source: Source
    where: str | None = None

    @property
    def xy_advice(self) -> str:
        return xy_advice(self.source)
