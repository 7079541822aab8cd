"""y = ρWy + Xβ + u, with u = λWu + ε: what any estimate of it holds, and maximum likelihood."""

import math
from dataclasses import dataclass

import numpy as np
from scipy import linalg

from geo_regress.stats.autoregressive.spatial_filter import (
    Factors,
    Peak,
    SpatialFilter,
    Traces,
    maximise,
)
from geo_regress.stats.linear.covariance import Covariance
from geo_regress.stats.linear.goodness import log_likelihood
from geo_regress.stats.linear.least_squares import LeastSquares, outside_span, solve
from geo_regress.stats.tails import Significance, chi_squared_test


@dataclass(frozen=True, eq=False)
class Equation:
    matrix: np.ndarray
    observed: np.ndarray
    offset: np.ndarray
    has_intercept: bool
    spatial: SpatialFilter

    def filtered(self, rho: float, lambda_: float) -> LeastSquares:
        """The regression that is left once ρ and λ are known. Its residuals are ε."""
        weights, matrix = self.spatial.weights, self.matrix
        response = self.observed - self.offset - rho * (weights @ self.observed)
        if lambda_:
            matrix, response = (each - lambda_ * (weights @ each) for each in (matrix, response))
        return solve(matrix, response, self.has_intercept)


@dataclass(frozen=True)
class Multipliers:
    """The mean effect of a unit of β (first) and of θ (second) in Xβ + WXθ, and its slope in ρ.

    LeSage and Pace (2009, section 2.7): the mean diagonal and the mean row sum of (I - ρW)⁻¹ and G.
    """

    direct: tuple[float, float]
    direct_slope: tuple[float, float]
    total: tuple[float, float]
    total_slope: tuple[float, float]

    @classmethod
    def of(
        cls, spatial: SpatialFilter, rho: float, factors: Factors, traces: Traces
    ) -> "Multipliers":
        g, slope = traces.of_g / spatial.n, traces.of_square / spatial.n
        once = factors.solve(spatial.weights.sum(axis=1))
        total, rise = once.mean(), factors.solve(spatial.weights @ once).mean()
        # (I - ρW)⁻¹ = I + ρG, and the derivative of G is GG.
        return cls(
            (1 + rho * g, g),
            (g + rho * slope, slope),
            (1 + rho * total, total),
            (total + rho * rise, rise),
        )

    @classmethod
    def without_lag(cls, spatial: SpatialFilter) -> "Multipliers":
        return cls((1, 0), (0, 0), (1, spatial.weights.sum() / spatial.n), (0, 0))


@dataclass(frozen=True, eq=False)
class Autoregression:
    parameters: np.ndarray
    """β, then ρ and λ. One that the model lacks is zero, with no variance."""
    covariance_root: np.ndarray
    """L, where their covariance is LL'."""
    filtered: LeastSquares
    """Its residuals are the innovations."""
    multipliers: Multipliers
    remaining: Significance | None = None
    """The test that the innovations are independent in space."""
    log_likelihood: float = math.nan
    df: float = math.inf

    @property
    def coefficients(self) -> np.ndarray:
        return self.parameters[:-2]

    @property
    def standard_errors(self) -> np.ndarray:
        return np.linalg.norm(self.covariance_root, axis=1)


def without_dependence(errors: Covariance, spatial: SpatialFilter) -> Autoregression:
    """Least squares, as the case ρ = λ = 0."""
    fit = errors.fit
    return Autoregression(
        np.append(fit.coefficients, [0, 0]),
        np.pad(errors.root, ((0, 2), (0, 0))),
        fit,
        Multipliers.without_lag(spatial),
        log_likelihood=log_likelihood(fit.rss, fit.n),
        df=errors.df,
    )


def lag_by_likelihood(equation: Equation) -> Autoregression:
    """Ord (1975), with the information matrix of Anselin (1988, section 6.3)."""
    spatial = equation.spatial
    peak = _peak(equation, (spatial.weights @ equation.observed)[:, None])
    fit = equation.filtered(peak.rho, 0)
    trend = equation.matrix @ fit.coefficients + equation.offset
    spread = spatial.weights @ peak.factors.solve(trend)
    surplus = np.sum(outside_span(fit.basis, spread) ** 2) / (fit.rss / fit.n)
    error = (_information(peak.traces, fit.n) + surplus) ** -0.5
    root = linalg.block_diag((fit.rss / fit.n) ** 0.5 * fit.inverse_triangle, error, 0)
    root[:-2, -2] = -error * fit.inverse_triangle @ (fit.basis.T @ spread)
    return Autoregression(
        np.append(fit.coefficients, [peak.rho, 0]),
        root,
        fit,
        Multipliers.of(spatial, peak.rho, peak.factors, peak.traces),
        _remaining(spatial, fit, peak.traces, error),
        log_likelihood(fit.rss, fit.n) + peak.log_determinant,
    )


def error_by_likelihood(equation: Equation) -> Autoregression:
    """Ord (1975). The information matrix does not join β with λ."""
    spatial = equation.spatial
    columns = np.column_stack([equation.matrix, equation.observed - equation.offset])
    peak = _peak(equation, spatial.weights @ columns)
    fit = equation.filtered(0, peak.rho)
    error = _information(peak.traces, fit.n) ** -0.5
    return Autoregression(
        np.append(fit.coefficients, [0, peak.rho]),
        linalg.block_diag((fit.rss / fit.n) ** 0.5 * fit.inverse_triangle, 0, error),
        fit,
        Multipliers.without_lag(spatial),
        _remaining(spatial, fit, peak.traces, error),
        log_likelihood(fit.rss, fit.n) + peak.log_determinant,
    )


def _peak(equation: Equation, lagged: np.ndarray) -> Peak:
    """`lagged` is what a unit of the spatial parameter takes from the last columns of [X y]."""
    n, k = equation.matrix.shape
    # One triangle holds every inner product, so a trial value costs nothing that grows with n.
    stacked = np.empty((n, k + 1 + lagged.shape[1]), order="F")
    stacked[:, :k], stacked[:, k] = equation.matrix, equation.observed - equation.offset
    stacked[:, k + 1 :] = lagged
    triangle = linalg.qr(stacked, mode="raw", overwrite_a=True, check_finite=False)[1]
    still = triangle[:, : k + 1]
    moving = np.pad(triangle[:, k + 1 :], ((0, 0), (k + 1 - lagged.shape[1], 0)))

    def profile(rho: float) -> tuple[float, float]:
        columns = still - rho * moving
        upper = np.asarray(np.linalg.qr(columns, mode="r"))
        # X·b - y, as one weighting of the columns.
        recipe = np.append(np.linalg.solve(upper[:k, :k], upper[:k, k]), -1)
        rss = max(upper[k, k] ** 2, 1e-300)
        return log_likelihood(rss, n), n * (columns @ recipe) @ (moving @ recipe) / rss

    return maximise(equation.spatial, profile)


def _information(traces: Traces, n: int) -> float:
    """On the spatial parameter from the errors alone, with their variance unknown."""
    return traces.information - 2 * traces.of_g**2 / n


def _remaining(
    spatial: SpatialFilter, fit: LeastSquares, traces: Traces, error: float
) -> Significance | None:
    """The score test of further autocorrelation, given ρ or λ (Anselin 1988, section 8.2)."""
    score = fit.residuals @ (spatial.weights @ fit.residuals) / (fit.rss / fit.n)
    variance = spatial.information - (traces.with_weights * error) ** 2
    return (
        chi_squared_test(score**2 / variance, 1) if variance > 1e-8 * spatial.information else None
    )
