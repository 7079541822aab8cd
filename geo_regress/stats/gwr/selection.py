"""The bandwidths of a whole local model."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from geo_regress.stats.gwr.bandwidths import Curve, Effort, Search
from geo_regress.stats.gwr.cloud import Cloud
from geo_regress.stats.gwr.kernels import Kernel
from geo_regress.stats.gwr.model import Basis, LocalModel, SingularFit, global_start
from geo_regress.stats.gwr.smoother import Smoother, Window

_MOST_ROUNDS = 12
_SETTLED = 0.05  # A round in which no term gains this much AICc is the last.
# A term's AICc counts this share of the other terms' traces. All of them would overstate what it
# costs, as smoothers overlap; half gave the lowest AICc of the whole model on planted surfaces.
_SHARE_SPENT = 0.5


@dataclass(frozen=True, eq=False)
class Selection:
    model: LocalModel
    curves: Sequence[Curve] = ()
    """For each bandwidth, if they were searched for."""
    start: np.ndarray | None = None
    """Working coefficients close to the solution."""
    has_settled: bool = True


def fine_detail(n: int) -> float:
    """Every point is taken by itself up to 14,000 or so. Beyond, the cost grows as n does."""
    return max(1e8 / n, 512)


def select(
    cloud: Cloud, basis: Basis, kernel: Kernel, response: np.ndarray, criterion: str
) -> Selection:
    """Raises SingularFit if no bandwidth will do."""
    n = len(cloud)
    if len(basis.groups) > 1:
        return _select_each(cloud, basis, kernel, response[:, None], criterion)
    own, shared = basis.columns
    search = Search(cloud, kernel, own, np.column_stack([response, shared]), criterion)
    # Pooling blurs the scores, so that finer differences between them would mean nothing.
    flatness = 1e-7 if n <= 1000 else 1e-3 if n < 2 * fine_detail(n) else 0.5
    curve = _checked(search.curve(Effort(fine_detail(n), flatness)), n)
    return Selection(LocalModel(cloud, basis, kernel, [curve.bandwidths[curve.best]]), [curve])


def _checked(curve: Curve, n: int) -> Curve:
    if not np.isfinite(curve.scores).any():
        raise SingularFit(curve.bandwidths[-1], n)
    return curve


def _select_each(
    cloud: Cloud, basis: Basis, kernel: Kernel, response: np.ndarray, criterion: str
) -> Selection:
    """Search each term's bandwidth on what the others leave, until none gains by changing.

    This is the backfitting of Fotheringham, Yang and Kang (2017), started from least squares.
    """
    (own, shared), n = basis.columns, len(cloud)
    effort, size = Effort(max(1e6 / n, 256), _SETTLED / 2), own.shape[1]
    local, traces = global_start(basis, response), np.ones(size)
    residuals = (
        response - np.hstack(basis.columns) @ np.linalg.lstsq(np.hstack(basis.columns), response)[0]
    )
    bandwidths, visited = np.zeros(size), set()
    for number in range(1, _MOST_ROUNDS + 1):
        curves, gain = [], 0.0
        for j in range(size):
            column, label = own[:, [j]], f"Round {number}, bandwidth {j + 1} of {size}"
            residuals = residuals + column * local[:, j]
            spent = _SHARE_SPENT * (traces.sum() - traces[j]) + shared.shape[1]
            search = Search(cloud, kernel, column, residuals, criterion, spent, label)
            curves.append(curve := _checked(search.curve(effort, refine=number > 1), n))
            before = np.interp(bandwidths[j], curve.bandwidths, np.minimum(curve.scores, 1e300))
            gain = max(gain, before - curve.scores[curve.best])
            bandwidths[j], traces[j] = curve.bandwidths[curve.best], curve.traces[curve.best]
            window = Window.over(cloud, kernel, bandwidths[j], effort.detail)
            local[:, j] = Smoother.of(window, column).coefficients(residuals, label)[:, 0]
            residuals = residuals - column * local[:, j]
        model = LocalModel(cloud, basis, kernel, bandwidths.tolist())
        if (number > 1 and gain < _SETTLED) or tuple(bandwidths) in visited:
            return Selection(model, curves, local)
        visited.add(tuple(bandwidths))
        solution = model.equations(effort.detail).solve(response, "Backfitting", 1e-4, local)
        local, residuals = solution.local, solution.residuals
    return Selection(model, curves, local, has_settled=False)
