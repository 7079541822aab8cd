"""Kernel-weighted sums round each target, a tile of targets at a time. Nothing is n-by-n."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from scipy.spatial.distance import cdist

from geo_regress.stats.gwr.cloud import TILE, Cloud, lengths

SHAPES = ("bisquare", "gaussian", "exponential")
# An adaptive kernel reaches just past its last neighbour, as in mgwr (Oshan et al. 2019).
_PAST_THE_LAST = 1.0000001
_WEIGHTS_AT_ONCE = 65_536  # So many stay in the processor's cache.
_PAIRS_PER_BLOCK, _LEAST_PAIRS_PER_BLOCK, _CELLS_PER_BLOCK = 1e8, 1e6, 1e6


@dataclass(frozen=True)
class Kernel:
    shape: str
    is_adaptive: bool
    """Whether a bandwidth is a number of neighbours, the target included, or a distance."""
    negligible: float = 1e-12
    """Weights below this may be left out."""

    @property
    def reach(self) -> float:
        """How many radii away a weight becomes negligible."""
        decay = -math.log(self.negligible)
        return {"bisquare": 1, "gaussian": (2 * decay) ** 0.5, "exponential": decay}[self.shape]

    def weights(self, squares: np.ndarray, radii: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Weights for squared distances, and a factor that each row has yet to be multiplied by.

        Fotheringham, Brunsdon and Charlton (2002).
        """
        if self.shape == "bisquare":
            gap = np.subtract(radii * radii, squares)
            return np.square(gap.clip(0, np.inf, out=gap), out=gap), radii**-4
        if self.shape == "gaussian":
            power = squares * (-0.5 / radii**2)
        else:
            power = np.sqrt(squares.clip(0, np.inf)) * (-1 / radii)
        # Numbers near underflow are slow.
        return np.exp(power.clip(-100, 0, out=power), out=power), np.ones_like(radii)

    def neighbours(self, cloud: Cloud, bandwidth: float) -> float:
        return bandwidth if self.is_adaptive else cloud.mean_within(bandwidth)

    def cell(self, cloud: Cloud, bandwidth: float, detail: float) -> int:
        """How many points to pool so that a kernel still covers `detail` cells or more."""
        covered = self.neighbours(cloud, bandwidth) * min(self.reach**2, 4)
        return 1 << int(math.log2(max(min(covered, len(cloud)) / detail, 1)))

    def roughly(self, cloud: Cloud, detail: float) -> "Kernel":
        """With shorter tails, where `detail` is too little to take every point."""
        return self if len(cloud) < 2 * detail else replace(self, negligible=1e-5)

    def pairs(self, cloud: Cloud, bandwidth: float, cell: int = 1) -> float:
        """About how many weights a target costs."""
        covered = min(self.neighbours(cloud, bandwidth) * self.reach**2, len(cloud))
        return covered / cell + min(4 * TILE, len(cloud))

    def in_cells(self, bandwidth: float, cell: int) -> float:
        return max(round(bandwidth / cell), 1) if self.is_adaptive else bandwidth


def blocks_of(targets: int, pairs: float, columns: int) -> list[slice]:
    """Runs of whole tiles, each short in time and small in memory, given one target's cost."""
    work = pairs * (1 + columns / 32)
    size = max(targets / 8, _LEAST_PAIRS_PER_BLOCK / work)
    size = min(size, _PAIRS_PER_BLOCK / work, _CELLS_PER_BLOCK / columns)
    step = 2 * TILE * math.ceil(size / TILE / 2)
    return [slice(start, start + step) for start in range(0, targets, step)]


def weighted_sums(
    cloud: Cloud,
    values: np.ndarray,
    kernel: Kernel,
    targets: np.ndarray,
    bandwidths: Sequence[float] | np.ndarray,
    powers: int = 1,
) -> tuple[np.ndarray, np.ndarray]:
    """Σ w × values, then Σ w² × values, by power, bandwidth and target; and the kernels' radii.

    `bandwidths` may be the radii of an earlier call, with a column for each target.
    """
    bandwidths = np.asarray(bandwidths)
    sums = np.zeros((powers, len(bandwidths), len(targets), values.shape[1]))
    radii = np.empty(sums.shape[1:3])
    is_known = bandwidths.ndim == 2 or not kernel.is_adaptive
    if is_known:
        radii[:] = bandwidths.reshape(len(bandwidths), -1)
    # Pooled points lie far apart, so a larger tile meets few more of them.
    step = TILE * min(cloud.cell, 4)
    for start in range(0, len(targets), step):
        tile = slice(start, start + step)
        around = _Surroundings(cloud, targets[tile])
        if is_known:
            around.gather(radii[:, tile].max() * kernel.reach, in_order=len(radii) > 1)
        else:
            counts = np.minimum(bandwidths.astype(int), len(cloud))
            around.gather(around.radius_for(counts.max()) * kernel.reach, in_order=True)
            radii[:, tile] = around.nearest(counts)
        around.add_up(values, kernel, radii[:, tile], sums[:, :, tile])
    return sums, radii


def adaptive_radii(rows: slice, cloud: Cloud, counts: np.ndarray) -> np.ndarray:
    """For each count, the radii round some of the cloud's own points."""
    targets, found = cloud.points[rows], []
    for start in range(0, len(targets), TILE):
        around = _Surroundings(cloud, targets[start : start + TILE])
        around.gather(around.radius_for(counts.max()), in_order=True)
        found.append(around.nearest(counts))
    return np.hstack(found)


class _Surroundings:
    """The points near one tile of targets, if need be in order of distance from its centre."""

    def __init__(self, cloud: Cloud, targets: np.ndarray) -> None:
        self.cloud, by_axis = cloud, targets.T.copy()
        self.centre = (by_axis.min(axis=1) + by_axis.max(axis=1)) / 2
        self.targets = targets - self.centre
        self.offsets = lengths(self.targets)
        self.spread = float(self.offsets.max())
        self.to_tiles = lengths(cloud.tiles[0] - self.centre)

    def radius_for(self, count: int) -> float:
        """A distance within which every target has `count` points."""
        furthest = self.to_tiles + self.cloud.tiles[1]
        enough = min(count // TILE + 1, len(furthest) - 1)
        chord = np.partition(furthest, enough)[enough : enough + 1] + self.spread
        return float(self.cloud.along_ground(chord**2)[0] ** 0.5 * _PAST_THE_LAST)

    def gather(self, reach: float, in_order: bool) -> None:
        tiles = np.flatnonzero(self.to_tiles - self.cloud.tiles[1] <= reach + self.spread)
        rows = (tiles[:, None] * TILE + np.arange(TILE)).ravel()
        rows = rows[: np.searchsorted(rows, len(self.cloud))]
        points = self.cloud.by_axis.take(rows, axis=1) - self.centre[:, None]
        distances = np.sqrt(np.square(points).sum(axis=0))
        order = np.flatnonzero(distances <= reach + self.spread)
        self.in_order = in_order
        if in_order:
            order = order[np.argsort(distances[order])]
        self.rows, self.distances = rows[order], distances[order]
        self.points = points.take(order, axis=1)

    def nearest(self, counts: np.ndarray) -> np.ndarray:
        """Each target's adaptive radii. By the triangle inequality, only a ring needs ranking."""
        inner, outer = self.distances[[counts.min() - 1, counts.max() - 1]]
        margin = 2 * self.spread + 1e-9 * outer
        first = np.searchsorted(self.distances, inner - margin)
        last = np.searchsorted(self.distances, outer + margin, "right")
        squares = cdist(self.targets, self.points[:, first:last].T.copy(), "sqeuclidean")
        ranks = counts - 1 - first
        if len(ranks) > 1 or self.cloud.cell > 1:
            squares = squares.astype(np.float32)  # Enough for a search, and twice as fast.
        if len(ranks) == 1:
            squares.partition(ranks[0], axis=1)
        else:
            squares.sort(axis=1)
        chosen = squares.take(ranks, axis=1).T.astype(float)
        radii = np.sqrt(self.cloud.along_ground(chosen)) * _PAST_THE_LAST
        # A stack that fills the kernel is weighed by itself.
        return np.where(radii > 0, radii, 1e-4 * self.spread or 1e-12)

    def add_up(
        self, values: np.ndarray, kernel: Kernel, radii: np.ndarray, sums: np.ndarray
    ) -> None:
        ends = [len(self.rows)]
        if self.in_order:
            reaches = (radii * kernel.reach + self.offsets).max(axis=1)
            ends = np.searchsorted(self.distances, reaches, "right").tolist()
        # |t - s|² = |t|² - 2 t·s + |s|², as one matrix product, and less its rounding error,
        # which a square root would magnify.
        left = np.ones((len(self.targets), len(self.centre) + 2))
        left[:, :-2], left[:, -2] = -2 * self.targets, self.offsets**2 * (1 - 4e-15)
        right = np.ones((left.shape[1], last := max(ends)))
        right[:-2], right[-1] = self.points[:, :last], self.distances[:last] ** 2
        for start in range(0, last, step := _WEIGHTS_AT_ONCE // len(left)):
            part = slice(start, min(start + step, last))
            squares = self.cloud.along_ground(left @ right[:, part])
            near = values.take(self.rows[part], axis=0)
            for which, end in enumerate(ends):
                if (size := end - start) > 0:
                    weights, factor = kernel.weights(squares[:, :size], radii[which, :, None])
                    sums[0, which] += factor * (weights @ near[:size])
                    if len(sums) > 1:
                        sums[1, which] += factor**2 * (np.square(weights, weights) @ near[:size])
