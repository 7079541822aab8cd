"""Points in an order that keeps neighbours together, so that a run of rows is a compact tile."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.spatial.distance import cdist

TILE = 64
_SAMPLED_TARGETS, _SAMPLED_SOURCES = 32, 4096


def spatial_order(points: np.ndarray) -> np.ndarray:
    """The leaves of a k-d tree (Bentley 1975): each aligned run of 2ᵐ rows is one of its cells."""
    rows, order = np.arange(len(points)), np.lexsort(points.T)
    for level in range((len(points) - 1).bit_length(), 1, -1):
        placed, starts, cell = points[order], rows[:: 1 << level], rows >> level
        sides = np.maximum.reduceat(placed, starts) - np.minimum.reduceat(placed, starts)
        order = order[np.lexsort((placed[rows, sides.argmax(axis=1)[cell]], cell))]
    return order


def pooled(values: np.ndarray, cell: int) -> np.ndarray:
    """The sum of each run of `cell` rows."""
    if cell == 1:
        return values
    whole = len(values) // cell * cell
    sums = values[:whole].reshape(-1, cell, *values.shape[1:]).sum(axis=1)
    return sums if whole == len(values) else np.vstack([sums, values[whole:].sum(axis=0)])


def lengths(vectors: np.ndarray) -> np.ndarray:
    return np.sqrt(np.einsum("ij,ij->i", vectors, vectors))


@dataclass(frozen=True, eq=False)
class Cloud:
    points: np.ndarray
    sphere: float = 0
    """The radius of the sphere that the points lie on, or 0 for a plane."""
    cell: int = 1
    """How many fitted points each one stands for."""

    def __len__(self) -> int:
        return len(self.points)

    def pooled(self, cell: int) -> "Cloud":
        """The centre of each run of `cell` points."""
        if cell == 1:
            return self
        sizes = pooled(np.ones((len(self), 1)), cell)
        return Cloud(pooled(self.points, cell) / sizes, self.sphere, cell)

    @cached_property
    def by_axis(self) -> np.ndarray:
        return self.points.T.copy()

    @cached_property
    def tiles(self) -> tuple[np.ndarray, np.ndarray]:
        """The centre and radius of a ball round each tile."""
        starts = np.arange(0, len(self), TILE)
        low, high = (end.reduceat(self.points, starts) for end in (np.minimum, np.maximum))
        return (low + high) / 2, lengths(high - low) / 2

    @cached_property
    def diameter(self) -> float:
        """No two points are further apart."""
        return float(
            np.sqrt(self.along_ground(np.sum(np.ptp(self.points, axis=0)[None] ** 2, 1)))[0]
        )

    def along_ground(self, squares: np.ndarray) -> np.ndarray:
        """Squared chords as squared great-circle distances."""
        if not self.sphere:
            return squares
        if squares.max(initial=0) < 1e-3 * self.sphere**2:  # The series of arcsin², good to 1e-8.
            return squares * (1 + squares / (12 * self.sphere**2))
        sines = np.sqrt(np.clip(squares / (2 * self.sphere) ** 2, 0, 1))
        return np.square(np.arcsin(sines, out=sines), out=sines) * (2 * self.sphere) ** 2

    def mean_within(self, distance: float) -> float:
        """About how many points lie within `distance` of one."""
        return len(self) * float(np.searchsorted(self._gaps, distance)) / len(self._gaps)

    def distance_to(self, others: int) -> float:
        """About the distance that takes in so many points, beyond those in the same place."""
        apart = self._gaps[self._gaps > 0]
        return float(apart[min(others * len(self._gaps) // len(self), len(apart) - 1)])

    @cached_property
    def _gaps(self) -> np.ndarray:
        ends = (
            self.points[np.linspace(0, len(self) - 1, min(size, len(self))).astype(int)]
            for size in (_SAMPLED_TARGETS, _SAMPLED_SOURCES)
        )
        return np.sort(np.sqrt(self.along_ground(cdist(*ends, "sqeuclidean"))), axis=None)
