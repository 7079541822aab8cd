"""Spatial models by generalised moments, which stay valid when the errors' variance is uneven.

Kelejian and Prucha (1998, 2010), in the steps of Arraiz, Drukker, Kelejian and Prucha (2010).
"""

from dataclasses import dataclass, replace

import numpy as np
from numpy.polynomial import Polynomial
from scipy import sparse

from geo_regress.stats.autoregressive.likelihood import Autoregression, Equation, Multipliers
from geo_regress.stats.autoregressive.spatial_filter import BOUND, AtBound
from geo_regress.stats.linear.covariance import matrix_root
from geo_regress.stats.linear.least_squares import RedundantColumns, solve, span
from geo_regress.stats.tails import chi_squared_test


class NoInstruments(ValueError):
    """The neighbours' predictors say nothing about the neighbours' response."""


@dataclass(frozen=True, eq=False)
class _Stage:
    """Two-stage least squares on data filtered by one λ."""

    estimates: np.ndarray
    influence: np.ndarray
    """The estimates' error is this, transposed, times ε."""
    filtered: np.ndarray


class _Moments:
    """E[ε'Bε] = 0 for B = W'W less its diagonal, and for B = (W + W') / 2."""

    def __init__(self, weights: sparse.csr_array, has_error: bool) -> None:
        self.weights, self.forms = weights, [(weights + weights.T) / 2]
        if has_error:
            gram = (weights.T @ weights).tocsr()
            self.forms.insert(0, gram - sparse.diags_array(gram.diagonal()))
        self.products = {
            (i, j): first.multiply(second)
            for i, first in enumerate(self.forms)
            for j, second in enumerate(self.forms[: i + 1])
        }

    def in_lambda(self, errors: np.ndarray) -> np.ndarray:
        """A row for each moment of u - λWu: its coefficients of 1, λ and λ²."""
        lagged = self.weights @ errors
        pairs = [(form @ errors, form @ lagged) for form in self.forms]
        return np.array([[errors @ u, -2 * lagged @ u, lagged @ v] for u, v in pairs])

    def covariance(
        self, innovations: np.ndarray, stage: _Stage | None
    ) -> tuple[np.ndarray, np.ndarray]:
        """That of the moments, and the part of them that is linear in ε because ρ is estimated."""
        squares, linear = innovations**2, np.zeros((len(innovations), len(self.forms)))
        if stage:
            applied = np.column_stack([form @ innovations for form in self.forms])
            linear = -2 * stage.influence @ (stage.filtered.T @ applied)
        covariance = linear.T @ (linear * squares[:, None])
        for (i, j), product in self.products.items():
            covariance[j, i] = covariance[i, j] = covariance[i, j] + 2 * squares @ (
                product @ squares
            )
        return covariance, linear


def by_moments(equation: Equation, has_lag: bool, has_error: bool) -> Autoregression:
    spatial, weights, k = equation.spatial, equation.spatial.weights, equation.matrix.shape[1]
    response, regressors, instruments = equation.observed - equation.offset, equation.matrix, None
    if has_lag:
        regressors = np.column_stack([equation.matrix, weights @ equation.observed])
        instruments = _instruments(equation)

    def stage_at(lambda_: float) -> _Stage:
        filtered, target = (each - lambda_ * (weights @ each) for each in (regressors, response))
        try:
            fit = solve(
                filtered if instruments is None else instruments @ (instruments.T @ filtered),
                target,
                False,
            )
        except RedundantColumns:
            raise NoInstruments from None
        return _Stage(fit.coefficients, fit.basis @ fit.inverse_triangle.T, filtered)

    moments, limit = _Moments(weights, has_error), BOUND * spatial.reach
    lambda_, stage = 0.0, stage_at(0)
    errors = response - regressors @ stage.estimates
    if has_error:
        lambda_ = _nearest_zero(moments.in_lambda(errors), np.eye(2), limit)
        stage = stage_at(lambda_)
        errors = response - regressors @ stage.estimates
        innovations = errors - lambda_ * (weights @ errors)
        spread = moments.covariance(innovations, stage if has_lag else None)[0]
        lambda_ = _nearest_zero(moments.in_lambda(errors), np.linalg.pinv(spread), limit)
        stage = replace(stage_at(lambda_), estimates=stage.estimates)
    rho = float(stage.estimates[k]) if has_lag else 0.0
    if abs(largest := max(rho, lambda_, key=abs)) >= limit:
        raise AtBound(largest)

    innovations = errors - lambda_ * (weights @ errors)
    spread, linear = moments.covariance(innovations, stage if has_lag else None)
    terms = moments.in_lambda(errors)
    values, slopes = terms @ [1, lambda_, lambda_**2], terms @ [0, 1, 2 * lambda_]
    # λ takes up one combination of the moments. The other is left to test the model.
    used, spare = np.zeros(1), np.ones(1)
    if has_error:
        used, spare = np.linalg.pinv(spread) @ slopes, slopes[::-1] * [1, -1]
        used /= -slopes @ used
    scores = np.zeros((len(errors), k + 2))
    scores[:, : k + has_lag], scores[:, -1] = stage.influence, linear @ used
    scores *= innovations[:, None]
    covariance = scores.T @ scores
    covariance[-1, -1] = used @ spread @ used

    multipliers = Multipliers.without_lag(spatial)
    if has_lag:
        factors, slope = spatial.factor_with_slope(rho, 1e-6 * (spatial.reach - abs(rho)))
        traces = replace(spatial.traces(factors), of_g=-slope)
        multipliers = Multipliers.of(spatial, rho, factors, traces)
    variance = spare @ spread @ spare
    return Autoregression(
        np.append(stage.estimates[:k], [rho, lambda_]),
        matrix_root(covariance),
        replace(equation.filtered(rho, lambda_), residuals=innovations),
        multipliers,
        chi_squared_test((spare @ values) ** 2 / variance, 1) if variance > 0 else None,
    )


def _instruments(equation: Equation) -> np.ndarray:
    """An orthonormal basis of X, WX and WWX."""
    varying = equation.matrix[:, int(equation.has_intercept) :]
    if equation.offset.any():
        varying = np.column_stack([varying, equation.offset])
    lagged = equation.spatial.weights @ varying
    columns = np.column_stack([equation.matrix, lagged, equation.spatial.weights @ lagged])
    lengths = np.linalg.norm(columns, axis=0)
    return span(columns, np.where(lengths, lengths, 1))


def _nearest_zero(terms: np.ndarray, weighting: np.ndarray, limit: float) -> float:
    """The λ that brings the weighted moments nearest to zero. They are a quartic in it."""
    terms = terms / np.abs(terms).max()
    pairs = np.fliplr(terms.T @ weighting @ terms)
    distance = Polynomial([np.trace(pairs, 2 - power) for power in range(5)])
    turns = distance.deriv().roots()
    minima = [
        turn
        for turn in turns[np.isreal(turns)].real
        if abs(turn) < limit and distance.deriv(2)(turn) > 0
    ]
    return float(min(minima or [-limit, limit], key=distance))
