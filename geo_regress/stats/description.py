"""One variable by itself: its shape, its spatial autocorrelation, and what would straighten it."""

from dataclasses import dataclass

import numpy as np
from scipy import sparse

from geo_regress.stats.linear.diagnostics import normality
from geo_regress.stats.tails import two_sided_normal

_SKEWED = 1.0
_FEWEST_DISTINCT = 8


@dataclass(frozen=True)
class Distribution:
    minimum: float
    lower_quartile: float
    median: float
    upper_quartile: float
    maximum: float
    mean: float
    sd: float
    skewness: float
    kurtosis: float


@dataclass(frozen=True)
class Moran:
    statistic: float
    z: float
    p_value: float


@dataclass(frozen=True)
class Transform:
    function: str
    """Its name in a formula."""
    skewness: float
    """What is left afterwards."""


def distribution(values: np.ndarray) -> Distribution:
    """Of at least one finite value. A constant has no skewness or kurtosis."""
    low, lower, median, upper, high = np.quantile(values, np.linspace(0, 1, 5)).tolist()
    if low == high:
        return Distribution(low, low, low, low, low, low, 0.0, np.nan, np.nan)
    shape, mean, sd = normality(values), float(values.mean()), float(values.std(ddof=1))
    return Distribution(low, lower, median, upper, high, mean, sd, shape.skewness, shape.kurtosis)


def moran(values: np.ndarray, weights: sparse.csr_array) -> Moran | None:
    """Moran's I with its moments under randomisation (Cliff and Ord 1981), if it can vary."""
    n = float(values.size)
    if n < 4 or not np.ptp(values):
        return None
    scores = (values - values.mean()) / values.std()
    s0 = weights.sum()
    s1 = weights.data @ weights.data + weights.multiply(weights.T).sum()
    s2 = np.sum((weights.sum(axis=0) + weights.sum(axis=1)) ** 2)
    second_moment = (
        n * ((n * n - 3 * n + 3) * s1 - n * s2 + 3 * s0**2)
        - np.mean(scores**4) * ((n * n - n) * s1 - 2 * n * s2 + 6 * s0**2)
    ) / ((n - 1) * (n - 2) * (n - 3) * s0**2)
    expectation = -1 / (n - 1)
    variance = second_moment - expectation**2
    if variance <= 1e-10 * second_moment:
        return None
    statistic = float(scores @ (weights @ scores) / s0)
    z = float((statistic - expectation) / variance**0.5)
    return Moran(statistic, z, float(two_sided_normal(z)))


def evening_transform(values: np.ndarray) -> Transform | None:
    """The log or root that best evens out a long upper tail, if it at least halves the skewness.

    >>> evening_transform(np.exp(np.linspace(0, 9, 50))).function
    'log'
    >>> evening_transform(np.arange(50.0)) is None
    True
    """
    if values.min() < 0 or len(np.unique(values)) < _FEWEST_DISTINCT:
        return None
    skewness = normality(values).skewness
    if skewness < _SKEWED:
        return None
    candidates = [
        Transform(function, normality(getattr(np, function)(values)).skewness)
        for function in ("log" if values.min() > 0 else "log1p", "sqrt")
    ]
    # A log reads as a percentage, so it is preferred wherever it is good enough.
    best = min(candidates, key=lambda each: max(abs(each.skewness), _SKEWED / 2))
    return best if abs(best.skewness) < skewness / 2 else None
