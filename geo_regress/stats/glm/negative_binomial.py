"""Counts whose variance is μ + μ²/θ, on a log link: NB2, as in R's MASS::glm.nb."""

import math
from dataclasses import dataclass

import numpy as np
from scipy import special

from geo_regress.stats.glm.families import Poisson, tally
from geo_regress.stats.glm.newton import MOST_STEPS, Glm, NoConvergence

# A θ this many times the largest mean adds under 0.01% to any variance, and stands for infinity.
_AS_GOOD_AS_POISSON = 1e4
_SETTLED, _LONGEST_STEP = 1e-9, 2.0  # In log θ.


@dataclass(frozen=True)
class NegativeBinomial(Poisson):
    theta: float
    is_unbounded: bool = False
    """Whether the likelihood is highest at an infinite θ, for which `theta` stands."""

    def inflation(self, linear: np.ndarray) -> np.ndarray:
        return 1 + self.mean(linear) / self.theta

    def derivatives(
        self, observed: np.ndarray, linear: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray]:
        mean = self.mean(linear)
        share = 1 / (mean + self.theta)
        damping = self.theta * share
        return (observed - mean) * damping, mean * damping * (observed + self.theta) * share

    def deviances(self, observed: np.ndarray, linear: np.ndarray) -> np.ndarray:
        mean, theta = self.mean(linear), self.theta
        logs = np.log(np.maximum(observed, 1) / mean)
        damped = np.log1p(observed / theta) - np.log1p(mean / theta)
        return 2 * np.maximum(observed * logs - (observed + theta) * damped, 0)

    def best_log_likelihood(self, observed: np.ndarray) -> float:
        (values, times), theta = tally(observed), self.theta
        ways = -special.betaln(theta, values + 1) - np.log(theta + values)
        chances = special.xlogy(values, values / (values + theta)) - theta * np.log1p(
            values / theta
        )
        return float(times @ (ways + chances))


def theta_derivatives(fit: Glm, theta: float) -> tuple[float, float]:
    """The log-likelihood against θ at fixed means: its slope, and minus its curvature."""
    (values, times), mean = tally(fit.observed), fit.mean
    share = 1 / (mean + theta)
    pull = (fit.observed - mean) * share
    slope = times @ (special.digamma(values + theta) - special.digamma(theta))
    slope -= np.log1p(mean / theta).sum() + pull.sum()
    information = times @ (special.zeta(2, theta) - special.zeta(2, values + theta))
    return float(slope), float(information - mean @ share / theta - pull @ share)


def fit_negative_binomial(poisson: Glm) -> Glm:
    """By maximum likelihood in the coefficients and θ together. Raises NoConvergence."""
    mean, observed = poisson.mean, poisson.observed
    most = 10.0 ** math.ceil(math.log10(_AS_GOOD_AS_POISSON * max(mean.max(), 1)))
    # From below, as one large count that is fitted closely can make a second peak at infinity.
    start = 1 / max(float(np.mean((observed / mean - 1) ** 2)), 1 / most)
    found = _climbed(poisson, max(start, 0.01), most)
    if found is not None and found.log_likelihood > poisson.log_likelihood:
        return found
    return poisson.under(NegativeBinomial(most, is_unbounded=True))


def _climbed(fit: Glm, start: float, most: float) -> Glm | None:
    """Newton's method on the profile likelihood of log θ, kept in a bracket. None past `most`."""
    at, low, high = math.log(start), -math.inf, math.inf
    for _ in range(MOST_STEPS):
        if (theta := math.exp(at)) >= most:
            return None
        fit = fit.under(NegativeBinomial(theta))
        slope, information = theta_derivatives(fit, theta)
        information -= fit.absorbed((fit.observed - fit.mean) * fit.mean / (fit.mean + theta) ** 2)
        low, high = (at, high) if slope > 0 else (low, at)
        bend = theta * information - slope
        step = (
            slope / bend
            if bend * _LONGEST_STEP > abs(slope)
            else math.copysign(_LONGEST_STEP, slope)
        )
        if abs(step) < _SETTLED or high - low < _SETTLED:
            return fit
        at = at + step if low < at + step < high else (low + high) / 2
    raise NoConvergence
