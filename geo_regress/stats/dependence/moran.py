"""Tests for spatial dependence in regression residuals."""

from dataclasses import dataclass, replace

import numpy as np
from scipy import sparse

from geo_regress.stats.dependence.quadratic import Form, RatioTest, ratio_test
from geo_regress.stats.linear.least_squares import LeastSquares, outside_span
from geo_regress.stats.tails import Significance, chi_squared_test

_ROWS_PER_BLOCK = 250_000


@dataclass(frozen=True)
class SpatialDependence:
    """Moran's I and the Lagrange multiplier tests. A test that the design defeats is None."""

    moran: RatioTest | None
    lm_error: Significance
    lm_lag: Significance
    robust_lm_error: Significance | None = None
    robust_lm_lag: Significance | None = None
    lm_sarma: Significance | None = None


def trace_of_square(weights: sparse.csr_array) -> float:
    """tr(WW), a block of rows at a time to spare memory."""
    transposed, size = weights.T.tocsr(), weights.shape[0]
    if size <= _ROWS_PER_BLOCK:
        return float(weights.multiply(transposed).data.sum())
    blocks = (slice(start, start + _ROWS_PER_BLOCK) for start in range(0, size, _ROWS_PER_BLOCK))
    return float(sum(weights[rows].multiply(transposed[rows]).data.sum() for rows in blocks))


def _reordered(weights: sparse.csr_array, order: np.ndarray) -> sparse.csr_array:
    moved, position = weights[order], np.empty(len(order), weights.indices.dtype)
    position[order] = np.arange(len(order))
    for start in range(0, moved.nnz, _ROWS_PER_BLOCK):
        columns = moved.indices[start : start + _ROWS_PER_BLOCK]
        columns[:] = position[columns]
    moved.has_sorted_indices = False
    moved.sort_indices()
    return moved


def moran_statistic(residuals: np.ndarray, weights: sparse.csr_array) -> float:
    scale = len(residuals) / weights.sum()
    return float(scale * (residuals @ (weights @ residuals)) / (residuals @ residuals))


def spatial_dependence(
    fit: LeastSquares,
    weights: sparse.csr_array,
    observed: np.ndarray,
    root_weights: np.ndarray | None = None,
    order: np.ndarray | None = None,
) -> SpatialDependence:
    """Test the residuals of `fit`, whose response before weights and offsets is `observed`.

    An `order` that keeps neighbours together changes nothing but the speed.
    """
    if order is not None:
        weights, observed = _reordered(weights, order), observed[order]
        root_weights = None if root_weights is None else root_weights[order]
    crossed = trace_of_square(weights)
    if order is not None:
        fit = replace(fit, basis=fit.basis[order], residuals=fit.residuals[order])
    trace = float(weights.data @ weights.data) + crossed  # tr(W'W + WW)
    # Moran's I is (n / S0) e'We / e'e (Cliff and Ord 1981), and so also the form of (W + W') / 2.
    half = fit.n / weights.sum() / 2

    def times(columns: np.ndarray, weights: sparse.csr_array = weights) -> np.ndarray:
        columns = np.ascontiguousarray(columns)
        product = weights @ columns
        product += weights.T @ columns
        return np.multiply(product, half, out=product)

    moran = ratio_test(Form(times, 0, 2 * half**2 * trace), fit)
    if root_weights is not None:
        # Multiplying the model's rows by D turns W into D W D⁻¹.
        weights = sparse.diags_array(root_weights) @ weights @ sparse.diags_array(1 / root_weights)
        trace = float(weights.data @ weights.data) + crossed
        observed = observed * root_weights

    # Anselin, Bera, Florax and Yoon (1996).
    variance = fit.rss / fit.n
    lagged_estimates = weights @ (observed - fit.residuals)
    error_score = fit.residuals @ (weights @ fit.residuals) / variance
    lag_score = error_score + fit.residuals @ lagged_estimates / variance
    unexplained = np.sum(outside_span(fit.basis, lagged_estimates) ** 2)
    surplus = unexplained / variance
    lm_error = chi_squared_test(error_score**2 / trace, 1)
    lm_lag = chi_squared_test(lag_score**2 / (trace + surplus), 1)
    if unexplained <= 1e-20 * (lagged_estimates @ lagged_estimates):
        return SpatialDependence(moran, lm_error, lm_lag)
    share = trace / (trace + surplus)
    robust_error = (error_score - share * lag_score) ** 2 / (share * surplus)
    robust_lag = (lag_score - error_score) ** 2 / surplus
    return SpatialDependence(
        moran,
        lm_error,
        lm_lag,
        chi_squared_test(robust_error, 1),
        chi_squared_test(robust_lag, 1),
        chi_squared_test(robust_lag + lm_error.statistic, 2),
    )
