"""How widely counts vary about their means: overdispersion, zeros and quantiles."""

from dataclasses import dataclass

import numpy as np
from scipy import special

from geo_regress.stats.glm.newton import Glm
from geo_regress.stats.tails import Significance, two_sided_normal

# A negative binomial with this little more variance than its mean stands in for the Poisson.
_LEAST_EXCESS = 1e-8


@dataclass(frozen=True)
class Scatter:
    """A count with mean m has the variance m (1 + steady + growing × m)."""

    steady: float = 0.0
    growing: float = 0.0

    def excess(self, mean: np.ndarray) -> np.ndarray:
        """Variance over mean, less 1."""
        return self.steady + self.growing * mean


def overdispersion_test(fit: Glm) -> Significance:
    """The larger z of Dean's (1992) score tests, against a steady and a growing excess.

    Unlike Pearson's chi-squared, they hold for small counts. Doubling the one-sided p-value
    pays for taking the larger.
    """
    mean = fit.mean
    surplus = fit.gap**2 - fit.observed + fit.working.leverage * mean
    z = max(
        np.mean(surplus / mean) * (len(mean) / 2) ** 0.5, surplus.sum() / (2 * mean @ mean) ** 0.5
    )
    return Significance(float(z), float(two_sided_normal(max(z, 0))), 1)


def fitted_scatter(fit: Glm) -> Scatter:
    """The likelier of a steady and a growing excess: NB1 or NB2 (Cameron and Trivedi 2013)."""
    mean, working = fit.mean, fit.working
    surplus, growing = fit.gap**2 * (working.n / working.df) - fit.observed, 0.0
    for _ in range(8):
        weights = (1 + growing * mean) ** -2
        growing = max(float(weights @ surplus / (weights @ mean**2)), 0)

    def log_likelihood(scatter: Scatter) -> float:
        excess = np.maximum(scatter.excess(mean), _LEAST_EXCESS)
        size, counts = mean / excess, fit.observed
        ways = -special.betaln(size, counts + 1) - np.log(size + counts)
        return float(np.sum(ways + counts * np.log(excess) - (size + counts) * np.log1p(excess)))

    return max(Scatter(max(working.variance - 1, 0)), Scatter(0, growing), key=log_likelihood)


def chance_of_zero(mean: np.ndarray, excess: np.ndarray) -> np.ndarray:
    excess = np.maximum(excess, _LEAST_EXCESS)
    return np.exp(-mean / excess * np.log1p(excess))


def count_quantile(mean: np.ndarray, excess: np.ndarray, share: float) -> np.ndarray:
    """The least count whose negative binomial distribution function reaches `share`."""
    excess = np.maximum(excess, _LEAST_EXCESS)
    size, odds, deviation = mean / excess, excess / (1 + excess), np.sqrt(mean * (1 + excess))
    # Bisection, between the bounds that Cantelli's inequality gives.
    low = np.maximum(np.floor(mean - deviation * np.sqrt((1 - share) / share)), 0)
    high = np.ceil(mean + deviation * np.sqrt(share / (1 - share)))
    while (rows := np.flatnonzero(high - low > 1e-12 * high)).size:
        middle = np.floor((low[rows] + high[rows]) / 2)
        is_enough = special.betainc(middle + 1, size[rows], odds[rows]) <= 1 - share
        high[rows[is_enough]] = middle[is_enough]
        low[rows[~is_enough]] = middle[~is_enough] + 1
    return high
