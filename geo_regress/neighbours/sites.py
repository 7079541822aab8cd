"""Features as points on the ground: nearest neighbours, distance bands and triangles."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from geo_regress.errors import DataError
from geo_regress.neighbours.ground import Ground

_PAIRS_PER_BLOCK = 2_000_000
_ROWS_PER_BLOCK = 200_000


def distinct_rows(table: np.ndarray) -> np.ndarray:
    """A code for each row, equal for equal rows and counting up from 0."""
    if np.diff(np.sort(table[:, 0])).all():
        return np.arange(len(table))
    codes = pd.factorize(table[:, 0] + 0.0)[0]
    for column in table.T[1:]:
        if codes.max() + 1 == len(table):
            break
        codes = pd.factorize(codes * len(table) + pd.factorize(column + 0.0)[0])[0]
    return codes


def rank_within(codes: np.ndarray) -> np.ndarray:
    """How many earlier rows have the same code."""
    return pd.Series(codes).groupby(codes).cumcount().to_numpy()


def tree_of(points: np.ndarray) -> Any:
    from scipy.spatial import KDTree  # Polygons that all touch never need it.

    return KDTree(points, balanced_tree=False, compact_nodes=False)


@dataclass(frozen=True, eq=False)
class Sites:
    """Points from `Ground.locate`. Distances are in the layer's units, along the ground."""

    points: np.ndarray
    ground: Ground

    def __len__(self) -> int:
        return len(self.points)

    @cached_property
    def tree(self) -> Any:
        return tree_of(self.points)

    @cached_property
    def locations(self) -> np.ndarray:
        """A code that stacked points share."""
        return distinct_rows(self.points)

    @cached_property
    def rounding(self) -> float:
        """How far rounding can move a distance."""
        return 64 * float(np.spacing(np.abs(self.points).max()))

    def to_chord(self, distance: float) -> float:
        if not self.ground.spherical:
            return distance
        return 2 * self.ground.radius * np.sin(min(distance / self.ground.radius, np.pi) / 2)

    def from_chord(self, chord: np.ndarray) -> np.ndarray:
        if not self.ground.spherical:
            return chord
        return 2 * self.ground.radius * np.arcsin(np.minimum(chord / self.ground.radius / 2, 1))

    def distance(self, first: np.ndarray, second: np.ndarray) -> np.ndarray:
        return self.from_chord(np.linalg.norm(self.points[first] - self.points[second], axis=-1))

    def nearest(self, k: int, rows: np.ndarray | None = None) -> np.ndarray:
        """The k nearest other points to each of `rows` (or to all). Ties go to the lower row."""
        if self.locations.max() + 1 == len(self):
            eligible, tree = np.arange(len(self)), self.tree
            order = tree.indices if rows is None else np.arange(len(rows))
        else:
            # Only the first k + 1 rows of a stack can ever be chosen, which bounds the ties.
            eligible = np.flatnonzero(rank_within(self.locations) <= k)
            tree, order = (
                tree_of(self.points[eligible]),
                np.arange(len(self if rows is None else rows)),
            )
        rows = np.arange(len(self)) if rows is None else rows
        found = np.empty((len(rows), k), dtype=np.int32)
        step = max(_PAIRS_PER_BLOCK // (k + 2), 1)
        for start in range(0, len(order), step):
            waiting, asked = order[start : start + step], k + 2
            while waiting.size:
                asked = min(asked, len(eligible))
                chosen, settled = self._choose(tree, eligible, rows[waiting], k, asked)
                found[waiting[settled]] = chosen[settled]
                waiting, asked = waiting[~settled], asked * 2
        return found

    def _choose(
        self, tree: Any, eligible: np.ndarray, rows: np.ndarray, k: int, asked: int
    ) -> tuple[np.ndarray, np.ndarray]:
        """The k nearest among the `asked` nearest, and whether no tie reaches beyond those."""
        distances, found = tree.query(
            self.points[rows], asked, workers=-1 if len(rows) > 5000 else 1
        )
        found = eligible[found]
        # A point is its own nearest (or ties with it), so column k holds the last place.
        last = distances[:, k, None]
        # Stored coordinates are taken as exact, as in R. Those on the sphere carry our rounding.
        slack = self.rounding * self.ground.spherical
        settled = (distances[:, -1] > last[:, 0] + slack) | (asked == len(eligible))
        chosen = found[:, 1 : k + 1]
        tied = settled & (found[:, 0] != rows)
        if asked > k + 1:
            tied |= settled & (distances[:, k + 1] <= last[:, 0] + slack)
        if tied.any():
            gap, found = (distances - last)[tied], found[tied]
            tier = np.where(found == rows[tied, None], 2, np.sign(gap) * (np.abs(gap) > slack))
            ranked = np.sort((tier.astype(np.int64) + 1) * len(self) + found, axis=1)
            chosen[tied] = ranked[:, :k] % len(self)
        return chosen, settled

    def mean_within(self, distance: float) -> float:
        """About how many others lie within `distance` of a point, from a sample of the points."""
        sample = self.points[self.tree.indices[:: -(-len(self) // 500)]]
        reach = self.to_chord(distance) + self.rounding
        return float(tree_of(sample).count_neighbors(self.tree, reach)) / len(sample) - 1

    def pairs_within(self, distance: float) -> Iterator[sparse.coo_array]:
        """The distances between different points up to `distance`, in blocks of bounded size."""
        step = int(np.clip(_PAIRS_PER_BLOCK / (self.mean_within(distance) + 1), 1, _ROWS_PER_BLOCK))
        reach = self.to_chord(distance) + self.rounding
        for start in range(0, len(self), step):
            rows = self.tree.indices[start : start + step]
            block = tree_of(self.points[rows])
            pairs = block.sparse_distance_matrix(self.tree, reach, output_type="ndarray")
            first, second = rows[pairs["i"]].astype(np.int32), pairs["j"].astype(np.int32)
            apart = first != second
            lengths = self.from_chord(pairs["v"][apart])
            yield sparse.coo_array((lengths, (first[apart], second[apart])), (len(self), len(self)))

    def triangulation(self) -> tuple[sparse.csr_array, np.ndarray]:
        """The Delaunay links between distinct locations, and each point's location."""
        from scipy.spatial import Delaunay, QhullError

        # Sorted, so that the choice among points on one circle does not follow the row order.
        distinct, location = np.unique(self.points, axis=0, return_inverse=True)
        centre = distinct.mean(axis=0)
        plane = distinct - centre
        if self.ground.spherical:
            # A stereographic projection keeps circles, and so the triangles.
            up, *across = np.linalg.svd(centre[None])[2]
            height = distinct @ up * np.copysign(1, centre @ up) / self.ground.radius
            plane = distinct @ np.transpose(across) / (1 + 1e-12 + height[:, None])
        try:
            starts, others = Delaunay(plane).vertex_neighbor_vertices
        except QhullError:
            raise DataError(
                "The features lie on one line or at fewer than three places, so they form no "
                "triangles. Use --weights knn:2 instead."
            ) from None
        return sparse.csr_array((np.ones(others.size), others, starts), (len(plane),) * 2), location
