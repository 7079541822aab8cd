"""Covariances of least-squares coefficients.

Each is R⁻¹ M R⁻ᵀ, where M is the covariance of the effects Q'y. Working with Q keeps the
accuracy of the QR factors.
"""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
from scipy import sparse

from geo_regress.stats.linear.least_squares import LeastSquares
from geo_regress.stats.tails import Significance, chi_squared_test, f_test


@dataclass(frozen=True, eq=False)
class Covariance:
    fit: LeastSquares
    of_effects: np.ndarray
    df: int

    @property
    def matrix(self) -> np.ndarray:
        return self.fit.inverse_triangle @ self.of_effects @ self.fit.inverse_triangle.T

    @property
    def root(self) -> np.ndarray:
        """L, where the matrix is LL'. It keeps digits that the product would lose."""
        return self.fit.inverse_triangle @ matrix_root(self.of_effects)

    @property
    def standard_errors(self) -> np.ndarray:
        """NaN where the estimated variance is negative."""
        with np.errstate(invalid="ignore"):
            return np.sqrt(np.diag(self.matrix))

    def wald(self, columns: slice) -> Significance | None:
        """The F form of the Wald test that `columns` are all zero, if their covariance allows."""
        rows = self.fit.directions(columns)
        return wald(rows @ self.fit.effects, rows @ self.of_effects @ rows.T, self.df)


def wald(estimates: np.ndarray, covariance: np.ndarray, df: float) -> Significance | None:
    """That all are zero: an F test or, with infinite `df`, chi-squared."""
    if not (scale := np.sqrt(np.abs(np.diag(covariance)))).all():
        return None
    spread, axes = np.linalg.eigh(covariance / scale / scale[:, None])
    if not spread.size or spread[0] <= 1e-12 * spread[-1]:
        return None
    statistic = np.sum((axes.T @ (estimates / scale)) ** 2 / spread)
    if np.isinf(df):
        return chi_squared_test(statistic, spread.size)
    return f_test(statistic / spread.size, spread.size, int(df))


def matrix_root(covariance: np.ndarray) -> np.ndarray:
    """L, where a covariance is LL', whatever the scales of its variables."""
    scale = np.sqrt(np.abs(np.diag(covariance)))
    divisor = np.where(scale, scale, 1)
    spread, axes = np.linalg.eigh(covariance / divisor / divisor[:, None])
    return scale[:, None] * axes * np.sqrt(np.maximum(spread, 0))


def classic(fit: LeastSquares) -> Covariance:
    return Covariance(fit, fit.variance * np.eye(fit.k), fit.df)


def heteroskedastic(fit: LeastSquares, variant: int) -> Covariance:
    """HC0 to HC3 (White 1980; MacKinnon and White 1985)."""
    variances = fit.residuals**2
    if variant == 1:
        variances *= fit.n / fit.df
    elif variant > 1:
        # A row with leverage 1 says nothing of its own variance, so it takes the pooled one.
        variances = np.nan_to_num(variances / fit.slack ** (variant - 1), nan=fit.variance)
    scores = fit.basis * np.sqrt(variances)[:, None]
    return Covariance(fit, scores.T @ scores, fit.df)


def clustered(fit: LeastSquares, cluster: np.ndarray) -> Covariance:
    """For clusters coded 0 to G - 1, with G - 1 degrees of freedom (Cameron and Miller 2015)."""
    totals = np.column_stack([np.bincount(cluster, each * fit.residuals) for each in fit.basis.T])
    clusters = len(totals)
    adjustment = clusters / (clusters - 1) * (fit.n - 1) / fit.df
    return Covariance(fit, adjustment * totals.T @ totals, clusters - 1)


def conley(fit: LeastSquares, kernel: Iterable[sparse.coo_array]) -> Covariance:
    """Spatial errors (Conley 1999). The parts of `kernel` sum to its off-diagonal weights."""
    scores = np.multiply(fit.basis, fit.residuals[:, None], order="C")
    nearby = scores.copy()
    for part in kernel:
        nearby += part @ scores
    return Covariance(fit, scores.T @ nearby, fit.df)
