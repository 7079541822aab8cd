"""How well a least-squares model fits, as a whole and term by term."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from geo_regress.stats.linear.least_squares import LeastSquares


@dataclass(frozen=True)
class Goodness:
    ss_model: float
    ss_total: float
    """About the mean, or about zero with no intercept, as in R."""
    r2: float
    adj_r2: float
    press: float
    predicted_r2: float
    log_likelihood: float


@dataclass(frozen=True)
class Criteria:
    aic: float
    aicc: float
    bic: float


def goodness(fit: LeastSquares, root_weights: np.ndarray | None = None) -> Goodness:
    ss_model = float(np.sum(fit.effects[fit.slopes] ** 2))
    ss_total = ss_model + fit.rss
    # Allen (1974). A row with leverage 1 cannot be predicted from the rest, and is left out.
    press = float(np.nanmean((fit.residuals / fit.slack) ** 2) * fit.n)
    weighting = 0 if root_weights is None else float(np.log(root_weights).sum())
    return Goodness(
        ss_model=ss_model,
        ss_total=ss_total,
        r2=ss_model / ss_total,
        adj_r2=1 - fit.variance / (ss_total / (fit.n - fit.has_intercept)),
        press=press,
        predicted_r2=1 - press / ss_total,
        log_likelihood=log_likelihood(fit.rss, fit.n) + weighting,
    )


def log_likelihood(rss: float, n: int) -> float:
    """Of normal errors with their variance at its best. NaN for a perfect fit."""
    return -n / 2 * (math.log(2 * math.pi * rss / n) + 1) if rss else math.nan


def criteria(log_likelihood: float, parameters: int, n: int) -> Criteria:
    """AIC (Akaike 1974), AICc (Hurvich and Tsai 1989) and BIC (Schwarz 1978)."""
    aic = 2 * parameters - 2 * log_likelihood
    spare = n - parameters - 1
    aicc = aic + 2 * parameters * (parameters + 1) / spare if spare > 0 else math.nan
    return Criteria(aic, aicc, parameters * math.log(n) - 2 * log_likelihood)


def sums_of_squares(fit: LeastSquares, terms: Sequence[slice]) -> tuple[np.ndarray, np.ndarray]:
    """What each term explains when it enters in order, and when it enters last."""
    in_order = [np.sum(fit.effects[term] ** 2) for term in terms]
    last = [np.sum((fit.directions(term) @ fit.effects) ** 2) for term in terms]
    return np.array(in_order), np.array(last)


def spread(values: np.ndarray, weights: np.ndarray | None = None) -> np.ndarray:
    """The standard deviation of each column, dividing by n."""
    centred = values - np.average(values, axis=0, weights=weights)
    return np.sqrt(np.average(np.square(centred, out=centred), axis=0, weights=weights))
