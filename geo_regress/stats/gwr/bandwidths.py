"""Choosing a bandwidth: scan the whole range, then refine round the lowest points."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from geo_regress.parallel import map_blocks
from geo_regress.stats.gwr import systems
from geo_regress.stats.gwr.cloud import Cloud, pooled
from geo_regress.stats.gwr.kernels import Kernel, adaptive_radii, blocks_of, weighted_sums

_SCAN_DETAIL = 128
_SCAN_RATIO = 1.5
_SCAN_PAIRS = 8e6  # A small layer is scanned as finely as this many weights allow.
_MOST_SCANNED = 200
_MOST_ROUNDS = 30
_MOST_RADII_AHEAD = 4e6
_RIVAL_MARGIN, _MOST_RIVALS = 2.0, 3  # Other dips this close to the best are refined too.


@dataclass(frozen=True)
class Effort:
    detail: float
    """A kernel over twice as many points pools them, even in refining."""
    flatness: float
    """Refining ends when the scores on both sides are this close to the best."""
    radii: dict[tuple[int, float], np.ndarray] = field(default_factory=dict, repr=False)
    """Where searches of one cloud keep the adaptive radii that they find, by cell and count."""


@dataclass(frozen=True, eq=False)
class Curve:
    bandwidths: np.ndarray
    scores: np.ndarray
    """AICc, or n log of the mean squared leave-one-out error. Infinite for a singular fit."""
    traces: np.ndarray

    @property
    def best(self) -> int:
        return int(self.scores.argmin())

    @property
    def edge(self) -> str | None:
        usable, best = self.bandwidths[np.isfinite(self.scores)], self.bandwidths[self.best]
        return "widest" if best > 0.98 * usable[-1] else "narrowest" if best == usable[0] else None


@dataclass(frozen=True, eq=False)
class Search:
    cloud: Cloud
    kernel: Kernel
    columns: np.ndarray
    responses: np.ndarray
    """The response, then any columns whose coefficients are global."""
    criterion: str
    spent: float = 0
    """The effective parameters of the rest of the model."""
    label: str = "Searching for the bandwidth"

    def curve(self, effort: Effort, refine: bool = True) -> Curve:
        values = np.hstack(
            [
                systems.pair_products(self.columns),
                systems.cross_products(self.columns, self.responses),
            ]
        )
        wanted = self._scan()
        detail = effort.detail if len(self.cloud) <= 4 * _SCAN_DETAIL else _SCAN_DETAIL
        known = self._scores(wanted, values, detail, effort.radii)
        settled = {b for b in wanted if self._grain(b, detail) == self._grain(b, effort.detail)}
        for _ in range(_MOST_ROUNDS):
            curve = Curve(*np.array([(b, *known[b]) for b in sorted(known)]).T)
            if not (refine and (wanted := sorted(self._closer(curve, settled, effort) - settled))):
                break
            self._rank_ahead(wanted, effort)
            known |= self._scores(wanted, values, effort.detail, effort.radii)
            settled.update(wanted)
        return curve

    def _rank_ahead(self, wanted: list[float], effort: Effort) -> None:
        """Ranking neighbours costs more than weighing them, so do it once for a whole bracket."""
        cloud, kernel, low, high = self.cloud, self.kernel, int(wanted[0]), int(wanted[-1])
        if (
            kernel.is_adaptive
            and kernel.cell(cloud, high, effort.detail) == 1
            and (high - low) * len(cloud) <= _MOST_RADII_AHEAD
            and any((1, count) not in effort.radii for count in wanted)
        ):
            counts = np.arange(low, high + 1)
            blocks = blocks_of(len(cloud), 4 * kernel.pairs(cloud, high), 1)
            found = map_blocks(adaptive_radii, blocks, shared=(cloud, counts), label=self.label)
            effort.radii.update(
                zip(((1, c) for c in counts.tolist()), np.hstack(found), strict=True)
            )

    def _grain(self, bandwidth: float, detail: float) -> tuple[int, float]:
        kernel, cloud = self.kernel, self.cloud
        return kernel.cell(cloud, bandwidth, detail), kernel.roughly(cloud, detail).reach

    def _scan(self) -> list[float]:
        n, least = len(self.cloud), self.columns.shape[1] + 2
        low, high = float(min(least, n)), float(n)
        if not self.kernel.is_adaptive:
            low, high = self.cloud.distance_to(least) / 4, 2 * self.cloud.diameter
        affordable = min(int(_SCAN_PAIRS / n**2), _MOST_SCANNED)
        if self.kernel.is_adaptive and affordable >= high - low:
            return list(np.arange(low, high + 1.0))
        steps = max(math.ceil(math.log(high / low, _SCAN_RATIO)) + 1, affordable)
        return sorted(self._usable(np.geomspace(low, high, steps)))

    def _usable(self, bandwidths: np.ndarray) -> set[float]:
        return set((bandwidths.round() if self.kernel.is_adaptive else bandwidths).tolist())

    def _closer(self, curve: Curve, settled: set[float], effort: Effort) -> set[float]:
        """Each promising dip and its two sides, and then the thirds of the gaps between them."""
        scores, wanted = curve.scores, set()
        padded = np.pad(scores, 1, constant_values=np.inf)
        is_dip = (scores < padded[:-2]) & (scores <= padded[2:])
        dips = np.flatnonzero(is_dip & (scores <= scores.min() + _RIVAL_MARGIN))
        for dip in dips[np.argsort(scores[dips])][:_MOST_RIVALS]:
            bracket = slice(max(dip - 1, 0), dip + 2)
            here, sides = float(curve.bandwidths[dip]), curve.bandwidths[bracket].tolist()
            rise = scores[bracket].max() - scores[dip]
            if scores[dip] - rise > scores.min():
                continue
            wanted.update(sides)
            if rise < effort.flatness and settled.issuperset(sides):
                continue
            cell = self.kernel.cell(self.cloud, here, effort.detail)
            for side in sides:
                if abs(side - here) > (cell if self.kernel.is_adaptive else 1e-5 * here):
                    wanted |= self._usable(np.linspace(here, side, 4)[1:-1])
        return wanted

    def _scores(
        self,
        bandwidths: Sequence[float],
        values: np.ndarray,
        detail: float,
        kept: dict[tuple[int, float], np.ndarray],
    ) -> dict[float, tuple[float, float]]:
        """Each bandwidth's score and trace. The bandwidths ascend."""
        cloud, kernel = self.cloud, self.kernel.roughly(self.cloud, detail)
        cells = {b: self.kernel.cell(cloud, b, detail) for b in bandwidths}
        keys = [(cell, kernel.in_cells(b, cell)) for b, cell in cells.items()]
        levels = []
        for cell in sorted(set(cells.values())):
            level = [key for key in keys if key[0] == cell]
            is_known = all(key in kept for key in level)
            widths = [kept[key] if is_known else key[1] for key in level]
            levels.append((cloud.pooled(cell), pooled(values, cell), np.array(widths)))
        pairs = sum(kernel.pairs(cloud, b, cell) for b, cell in cells.items())
        blocks = blocks_of(len(cloud), pairs, len(bandwidths) * values.shape[1] // 4 + 1)
        answers = map_blocks(_misfit, blocks, shared=(self, kernel, levels), label=self.label)
        parts = list(zip(*answers, strict=True))
        traces, grams, radii = np.sum(parts[0], axis=0), np.sum(parts[1], axis=0), parts[2]
        if kernel.is_adaptive:
            kept.update(zip(keys, np.hstack(radii), strict=True))
        return {
            bandwidth: (self._score(trace, gram), trace)
            for bandwidth, trace, gram in zip(bandwidths, traces, grams, strict=True)
        }

    def _score(self, trace: float, gram: np.ndarray) -> float:
        n, parameters = len(self.cloud), trace + self.spent + len(gram) - 1
        if not parameters < n - 2:  # A singular fit's trace is NaN.
            return math.inf
        squares = gram[0, 0]
        if len(gram) > 1:
            if np.linalg.eigvalsh(gram[1:, 1:])[0] < 1e-9 * n:
                return math.inf
            squares -= gram[0, 1:] @ np.linalg.solve(gram[1:, 1:], gram[0, 1:])
        misfit = n * math.log(max(squares / n, 1e-300))
        if self.criterion == "cv":
            return misfit
        # Hurvich, Simonoff and Tsai (1998).
        return misfit + n * math.log(2 * math.pi) + n * (n + parameters) / (n - 2 - parameters)


def _misfit(
    rows: slice, search: Search, kernel: Kernel, levels: list[tuple[Cloud, np.ndarray, np.ndarray]]
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """For each bandwidth: these rows' summed leverage, residual cross-products, and radii."""
    targets, columns = search.cloud.points[rows], search.columns[rows]
    responses, k = search.responses[rows], columns.shape[1]
    found = [
        weighted_sums(
            cloud, values, kernel, targets, widths[:, rows] if widths.ndim > 1 else widths
        )
        for cloud, values, widths in levels
    ]
    sums, split = np.concatenate([level[0][0] for level in found]), k * (k + 1) // 2
    shape = sums.shape[:2]
    sums = sums.reshape(-1, sums.shape[2])
    factors = systems.symmetric(sums[:, :split], k)
    is_singular = systems.cholesky(factors).reshape(shape)
    sides = np.empty((k, 1 + responses.shape[1], len(sums)))
    sides[:, 0] = np.tile(columns.T, shape[0])
    sides[:, 1:] = sums[:, split:].T.reshape(k, -1, len(sums))
    # With u = L⁻¹x, the leverage is u'u and the estimate is u'L⁻¹X'Wy.
    solved = systems.forward(factors, sides)
    products = np.einsum("kn,ksn->sn", solved[:, 0], solved).reshape(-1, *shape)
    leverage, residuals = products[0], responses.T[:, None] - products[1:]
    if search.criterion == "cv":
        is_singular |= leverage > 1 - 1e-8
        residuals /= np.where(is_singular, 1, 1 - leverage)
    traces = np.where(is_singular, np.nan, leverage).sum(axis=1)
    grams = residuals.transpose(1, 0, 2) @ residuals.transpose(1, 2, 0)
    return traces, grams, np.vstack([level[1] for level in found])
