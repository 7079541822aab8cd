"""The mathematics of each distribution of counts or of yes and no (McCullagh and Nelder 1989)."""

import math
from abc import ABC, abstractmethod

import numpy as np
from scipy import special

# Within this, a variance and its inverse can both be squared.
_LARGEST_LINEAR = 170


class Family(ABC):
    """`linear` is Xβ + offset: the log of an expected count, or the log-odds."""

    ceiling: float
    """The largest value that the response can take."""

    @abstractmethod
    def start(self, observed: np.ndarray) -> np.ndarray:
        """A finite `linear` close to each observed value."""

    @abstractmethod
    def mean(self, linear: np.ndarray) -> np.ndarray: ...

    @abstractmethod
    def slope(self, linear: np.ndarray) -> np.ndarray:
        """Of the mean. Above zero."""

    @abstractmethod
    def gap(self, observed: np.ndarray, linear: np.ndarray) -> np.ndarray:
        """Observed minus the mean, with all its digits even when it is tiny."""

    @abstractmethod
    def deviances(self, observed: np.ndarray, linear: np.ndarray) -> np.ndarray: ...

    @abstractmethod
    def best_log_likelihood(self, observed: np.ndarray) -> float:
        """That of a model with no deviance."""

    def inflation(self, linear: np.ndarray) -> np.ndarray | float:
        """The variance over the slope. A link that is not canonical overrides this and the next."""
        return 1.0

    def derivatives(
        self, observed: np.ndarray, linear: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray]:
        """Each row's log-likelihood against `linear`: its slope, and minus its curvature."""
        return self.gap(observed, linear), self.slope(linear)


def _exp(linear: np.ndarray) -> np.ndarray:
    bounded = linear.clip(-_LARGEST_LINEAR, _LARGEST_LINEAR)
    return np.exp(bounded, out=bounded)


def tally(counts: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The distinct counts, and how often each occurs."""
    if counts.max() >= len(counts):
        return np.unique(counts, return_counts=True)
    times = np.bincount(counts.astype(np.int64))
    return np.flatnonzero(times), times[times > 0]


class Poisson(Family):
    ceiling = math.inf

    def start(self, observed: np.ndarray) -> np.ndarray:
        return np.log(observed + min(observed.mean(), 0.5) + 1e-6)

    def mean(self, linear: np.ndarray) -> np.ndarray:
        return _exp(linear)

    def slope(self, linear: np.ndarray) -> np.ndarray:
        return self.mean(linear)

    def gap(self, observed: np.ndarray, linear: np.ndarray) -> np.ndarray:
        return observed - self.mean(linear)

    def deviances(self, observed: np.ndarray, linear: np.ndarray) -> np.ndarray:
        mean = self.mean(linear)
        logs = np.log(np.maximum(observed, 1) / mean)
        return 2 * np.maximum(observed * logs - (observed - mean), 0)

    def best_log_likelihood(self, observed: np.ndarray) -> float:
        values, times = tally(observed)
        return float(times @ (special.xlogy(values, values) - values - special.gammaln(values + 1)))


class Bernoulli(Family):
    ceiling = 1.0

    def start(self, observed: np.ndarray) -> np.ndarray:
        return (2 * observed - 1) * 2.4  # Where a first step from ±log 3 would lead.

    def mean(self, linear: np.ndarray) -> np.ndarray:
        return special.expit(linear)

    def slope(self, linear: np.ndarray) -> np.ndarray:
        odds = _exp(linear)
        total = odds + 1
        total *= total
        return np.divide(odds, total, out=odds)

    def gap(self, observed: np.ndarray, linear: np.ndarray) -> np.ndarray:
        sign = 2 * observed - 1
        total = _exp(sign * linear)
        total += 1
        return np.divide(sign, total, out=sign)

    def deviances(self, observed: np.ndarray, linear: np.ndarray) -> np.ndarray:
        wrong_way = np.maximum((1 - 2 * observed) * linear, 0)
        return 2 * (wrong_way + np.log1p(np.exp(-np.abs(linear))))

    def best_log_likelihood(self, observed: np.ndarray) -> float:
        return 0.0
