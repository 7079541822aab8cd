"""How well a local model fits round each feature, and how far its predictors overlap there."""

from dataclasses import dataclass, replace

import numpy as np

from geo_regress.stats.gwr import systems
from geo_regress.stats.gwr.model import Basis, Equations, LocalModel, Solution
from geo_regress.stats.gwr.selection import fine_detail
from geo_regress.stats.gwr.smoother import Window

_MOST_INFLATION = 1e9


@dataclass(frozen=True, eq=False)
class LocalDiagnostics:
    r2: np.ndarray
    vif: np.ndarray
    """For each local column but the intercept."""
    condition_number: np.ndarray
    scatter: float | None
    """With one smoother, the variance of the points under a kernel about that kernel's own fit.
    It exceeds the errors' by what the coefficients change within a kernel."""


def diagnose(
    model: LocalModel, equations: Equations, response: np.ndarray, solution: Solution
) -> LocalDiagnostics:
    """Under the kernel of the middle bandwidth."""
    basis, n = model.basis, len(response)
    bandwidth = sorted(model.bandwidths)[(len(model.bandwidths) - 1) // 2]
    window = Window.over(model.cloud, model.kernel, bandwidth, fine_detail(n))
    if window.sources.cell == 1:  # Its radii are known.
        radii = equations.smoothers[model.bandwidths.index(bandwidth)].window.radii
        window = replace(window, radii=radii)
    partial, centred = solution.partial(basis, basis.groups[0]), response - response.mean()
    columns = np.column_stack([basis.columns[0], partial - partial.mean() * basis.is_centred])
    columns = np.column_stack([columns, np.ones(n)])
    values = np.column_stack(
        [centred, centred**2, solution.residuals**2, systems.pair_products(columns)]
    )
    covariances = equations.smoothers[0].covariances if len(basis.groups) == 1 else None
    r2, vif, condition, misfit, df = window.each(
        _measure, values, basis, covariances, label="Checking each local fit"
    )
    scatter = float(misfit.sum() / df.sum()) if df.sum() > 0 else None
    return LocalDiagnostics(r2, vif, condition, scatter)


def _measure(
    rows: slice, window: Window, values: np.ndarray, basis: Basis, covariances: np.ndarray | None
) -> list[np.ndarray]:
    sums, k = window.sums(rows, values)[0][0], len(basis.local)
    stacked = systems.symmetric(sums[:, 3:], k + 2)
    grams = np.ascontiguousarray(stacked.T)
    weight, own = grams[:, -1, -1], grams[:, :k, :k]
    # Fotheringham, Brunsdon and Charlton (2002).
    total = sums[:, 1] - sums[:, 0] ** 2 / weight
    r2 = 1 - sums[:, 2] / np.where(total > 1e-12 * sums[:, 1], total, np.nan)

    # Wheeler (2007): the condition number of the weighted columns, and their weighted VIFs.
    to_user = np.linalg.inv(basis.transform[list(basis.local), :k])
    spectrum = np.linalg.eigvalsh(_unit_diagonal(to_user.T @ own @ to_user))
    condition = np.sqrt(spectrum[:, -1] / np.maximum(spectrum[:, 0], 1e-16))
    slopes, means = to_user[:, int(basis.is_centred) :], grams[:, -1:, :k]
    spread = slopes.T @ (own - means.mT * means / weight[:, None, None]) @ slopes
    correlations = _unit_diagonal(spread) + np.eye(slopes.shape[1]) / _MOST_INFLATION
    vif = np.einsum("nii->ni", np.linalg.inv(correlations)).clip(1, _MOST_INFLATION)

    if covariances is None:
        return [r2, vif, condition, np.zeros(1), np.zeros(1)]
    explained = stacked[:k, k : k + 1].copy()
    systems.cholesky(factors := stacked[:k, :k])
    misfit = grams[:, k, k] - np.sum(systems.forward(factors, explained) ** 2, axis=(0, 1))
    return [r2, vif, condition, misfit, weight - np.einsum("nij,nij->n", own, covariances[rows])]


def _unit_diagonal(matrices: np.ndarray) -> np.ndarray:
    squares = np.einsum("nii->ni", matrices)
    scale = np.where(squares > 0, squares, np.inf) ** -0.5
    return matrices * scale[:, :, None] * scale[:, None]
