"""Tests of the assumptions behind least squares, other than independence."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from geo_regress.stats.linear.least_squares import LeastSquares, added_directions, span
from geo_regress.stats.tails import Significance, chi_squared_test, f_test


@dataclass(frozen=True)
class Normality:
    jarque_bera: Significance
    skewness: float
    kurtosis: float


@dataclass(frozen=True)
class Heteroskedasticity:
    koenker: Significance
    breusch_pagan: Significance


@dataclass(frozen=True, eq=False)
class Collinearity:
    condition_number: float
    vif: np.ndarray
    """For each column; NaN for the intercept."""
    gvif: np.ndarray
    """For each term."""


@dataclass(frozen=True, eq=False)
class Influence:
    standardised: np.ndarray
    studentised: np.ndarray
    cooks_distance: np.ndarray


def normality(residuals: np.ndarray) -> Normality:
    """Jarque and Bera (1980)."""
    scores = (residuals - residuals.mean()) / residuals.std()
    squares = scores * scores
    skewness, kurtosis = float(np.mean(squares * scores)), float(np.mean(squares * squares))
    statistic = residuals.size / 6 * (skewness**2 + (kurtosis - 3) ** 2 / 4)
    return Normality(chi_squared_test(statistic, 2), skewness, kurtosis)


def heteroskedasticity(
    fit: LeastSquares, matrix: np.ndarray, weighted: bool
) -> Heteroskedasticity | None:
    """Squared residuals on the predictors (Breusch and Pagan 1979; Koenker 1981)."""
    basis = fit.basis
    if weighted or not fit.has_intercept:
        basis = span(matrix - matrix.mean(axis=0), np.linalg.norm(matrix, axis=0))
        df = basis.shape[1]
    else:
        df = fit.k - 1
    excess = fit.residuals**2 / (fit.rss / fit.n) - 1
    total = excess @ excess
    if not df or total < 1e-20 * fit.n:
        return None
    explained = np.sum((basis.T @ excess) ** 2)
    return Heteroskedasticity(
        chi_squared_test(fit.n * explained / total, df), chi_squared_test(explained / 2, df)
    )


def reset(fit: LeastSquares, root_weights: np.ndarray | None) -> Significance | None:
    """The F test of the squared and cubed estimates (Ramsey 1969). None if they add nothing."""
    scale = 1.0 if root_weights is None else root_weights
    # Without its intercept the estimate has the same powers' span, and keeps more digits.
    estimates = fit.basis[:, fit.slopes] @ fit.effects[fit.slopes] / scale
    if not estimates.any():
        return None
    estimates /= np.abs(estimates).max()
    squares = estimates * estimates * scale
    return _added_columns_test(fit, np.array([squares, squares * estimates]).T)


def curvature(fit: LeastSquares, values: np.ndarray, root_weights: np.ndarray | None) -> float:
    """The p-value that the square of `values` would have if it joined the model."""
    squares = (values - values.mean() * fit.has_intercept) ** 2
    squares *= 1.0 if root_weights is None else root_weights
    test = _added_columns_test(fit, squares[:, None])
    return test.p_value if test else 1.0


def _added_columns_test(fit: LeastSquares, columns: np.ndarray) -> Significance | None:
    added = added_directions(fit.basis, columns)[1]
    df = added.shape[1]
    if not df or fit.df <= df:
        return None
    gain = np.sum((added.T @ fit.residuals) ** 2)
    left = max(fit.rss - gain, 1e-16 * fit.rss)
    return f_test(gain / df / (left / (fit.df - df)), df, fit.df - df)


def collinearity(fit: LeastSquares, terms: Sequence[slice]) -> Collinearity:
    """The condition number (Belsley et al. 1980), VIF and GVIF (Fox and Monette 1992)."""
    singular = np.linalg.svdvals(fit.triangle / np.linalg.norm(fit.triangle, axis=0))
    # Below the intercept's row, R is the factor of the centred columns.
    centred = fit.triangle[fit.slopes].T
    vif = np.sum(centred**2, axis=1) * np.sum(fit.inverse_triangle**2, axis=1)
    vif[: fit.has_intercept] = np.nan
    log_gvif = [_log_gram(centred[term]) + _log_gram(fit.inverse_triangle[term]) for term in terms]
    return Collinearity(float(singular[0] / singular[-1]), vif, np.exp(log_gvif))


def influence(fit: LeastSquares) -> Influence:
    """Residuals scaled as R's rstandard and rstudent, and Cook's (1977) distance."""
    with np.errstate(divide="ignore", invalid="ignore"):
        standardised = fit.residuals / np.sqrt(fit.variance * fit.slack)
        squares = standardised**2
        studentised = standardised * np.sqrt((fit.df - 1) / np.maximum(fit.df - squares, 0))
    return Influence(standardised, studentised, squares * fit.leverage / (fit.k * fit.slack))


def _log_gram(rows: np.ndarray) -> float:
    """log det(AA'), without forming the product."""
    return float(2 * np.log(np.abs(np.diag(np.linalg.qr(rows.T, mode="r")))).sum())
