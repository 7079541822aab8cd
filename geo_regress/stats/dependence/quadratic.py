"""The distribution of e'Ae / e'e for regression residuals e and a symmetric matrix A.

Moran's I and the Durbin-Watson statistic are both such ratios.
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from geo_regress.stats.linear.least_squares import LeastSquares, outside_span
from geo_regress.stats.tails import two_sided_normal

# Up to here, p-values are exact. Beyond, the n-by-n eigenproblem is slow and not needed.
EXACT_UP_TO = 500


@dataclass(frozen=True)
class Form:
    """A symmetric matrix A, known by its product with a matrix and by tr(A) and tr(AA)."""

    times: Callable[[np.ndarray], np.ndarray]
    trace: float
    trace_of_square: float


@dataclass(frozen=True)
class RatioTest:
    """A ratio with its moments under independent normal errors. p-values are two-sided."""

    statistic: float
    expectation: float
    variance: float
    z: float
    p_normal: float
    p_exact: float | None

    @property
    def p_value(self) -> float:
        return self.p_normal if self.p_exact is None else self.p_exact


def ratio_test(form: Form, fit: LeastSquares) -> RatioTest | None:
    """Test the ratio, or return None if no residuals could change it.

    The moments are those of Durbin and Watson (1950) and Cliff and Ord (1981), with
    M = I - QQ' expanded so that nothing is n-by-n.
    """
    applied = form.times(fit.basis)
    inner = fit.basis.T @ applied
    trace = form.trace - np.trace(inner)
    squares = np.einsum("ij,ij->", applied, applied)
    trace_of_square = form.trace_of_square - 2 * squares + np.sum(inner**2)
    dispersion = trace_of_square - trace**2 / fit.df
    if dispersion <= 1e-10 * form.trace_of_square:
        return None
    expectation = float(trace / fit.df)
    variance = float(2 * dispersion / (fit.df * (fit.df + 2)))
    statistic = float(fit.residuals @ form.times(fit.residuals[:, None])[:, 0] / fit.rss)
    z = (statistic - expectation) / variance**0.5
    p_exact = _exact_p(form, fit, statistic, z > 0) if fit.n <= EXACT_UP_TO else None
    return RatioTest(statistic, expectation, variance, z, float(two_sided_normal(z)), p_exact)


def _exact_p(form: Form, fit: LeastSquares, statistic: float, above_mean: bool) -> float:
    """Twice the smaller tail, from the eigenvalues of M(A - ratio I)M."""
    identity = np.eye(fit.n)
    shifted = form.times(identity) - statistic * identity
    eigenvalues = np.linalg.eigvalsh(outside_span(fit.basis, outside_span(fit.basis, shifted).T))
    tail = chance_positive(eigenvalues if above_mean else -eigenvalues)
    return 2 * min(tail, 1 - tail)


def chance_positive(weights: np.ndarray) -> float:
    """P(Σ wᵢ χ²ᵢ > 0) for independent chi-squared variables on one degree of freedom.

    Inverts the moment generating function along a line through its saddle point (Rice 1980),
    which keeps the relative accuracy in far tails that Imhof's (1961) integral loses.
    """
    weights = weights[np.abs(weights) > 1e-13 * np.abs(weights).max()]
    if weights.max() <= 0 or weights.min() >= 0:
        return float(weights.max() > 0)
    weights = weights / weights.max()
    low, high = 0.0, 0.5
    for _ in range(40):
        saddle = (low + high) / 2
        slope = np.sum(weights / (1 - 2 * saddle * weights)) - 1 / saddle
        low, high = (low, saddle) if slope > 0 else (saddle, high)
    tilted = 2 * weights / (1 - 2 * saddle * weights)
    width = 1 / np.sqrt(np.sum(tilted**2) / 2 + saddle**-2)
    # With t = width sinh(u) the integrand dies off exponentially, and the trapezoid rule is exact
    # to rounding. Each weight shortens the range that is needed.
    step = 0.05
    u = np.arange(step / 2, 5 + 60 / weights.size, step)
    t = width * np.sinh(u)
    angles = np.outer(t, tilted)
    relative = np.exp(0.5j * np.arctan(angles).sum(axis=1) - np.log1p(angles**2).sum(axis=1) / 4)
    integral = np.sum((relative / (saddle + 1j * t)).real * np.cosh(u)) * width * step / np.pi
    return float(np.exp(-np.log1p(-2 * saddle * weights).sum() / 2) * integral)
