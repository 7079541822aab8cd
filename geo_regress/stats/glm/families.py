"""The Poisson and Bernoulli distributions on their canonical links (McCullagh and Nelder 1989)."""

import math
from typing import Protocol

import numpy as np
from scipy import special

# Within this, a variance and its inverse can both be squared.
_LARGEST_LINEAR = 170


class Family(Protocol):
    """`linear` is Xβ + offset: the log of an expected count, or the log-odds."""

    name: str
    ceiling: float
    """The largest value that the response can take."""

    def start(self, observed: np.ndarray) -> np.ndarray:
        """A finite `linear` close to each observed value."""

    def mean(self, linear: np.ndarray) -> np.ndarray: ...

    def variance(self, linear: np.ndarray) -> np.ndarray:
        """Above zero. On a canonical link, it is also the slope of the mean."""

    def gap(self, observed: np.ndarray, linear: np.ndarray) -> np.ndarray:
        """Observed minus the mean, with all its digits even when it is tiny."""

    def deviances(self, observed: np.ndarray, linear: np.ndarray) -> np.ndarray: ...

    def best_log_likelihood(self, observed: np.ndarray) -> float:
        """That of a model with no deviance."""


def _exp(linear: np.ndarray) -> np.ndarray:
    bounded = linear.clip(-_LARGEST_LINEAR, _LARGEST_LINEAR)
    return np.exp(bounded, out=bounded)


class Poisson:
    name, ceiling = "poisson", math.inf

    def start(self, observed: np.ndarray) -> np.ndarray:
        return np.log(observed + min(observed.mean(), 0.5) + 1e-6)

    def mean(self, linear: np.ndarray) -> np.ndarray:
        return _exp(linear)

    def variance(self, linear: np.ndarray) -> np.ndarray:
        return self.mean(linear)

    def gap(self, observed: np.ndarray, linear: np.ndarray) -> np.ndarray:
        return observed - self.mean(linear)

    def deviances(self, observed: np.ndarray, linear: np.ndarray) -> np.ndarray:
        mean = self.mean(linear)
        logs = np.log(np.maximum(observed, 1) / mean)
        return 2 * np.maximum(observed * logs - (observed - mean), 0)

    def best_log_likelihood(self, observed: np.ndarray) -> float:
        if observed.max() < len(observed):
            times = np.bincount(observed.astype(np.int64))
            values = np.arange(len(times))
        else:
            values, times = np.unique(observed, return_counts=True)
        return float(times @ (special.xlogy(values, values) - values - special.gammaln(values + 1)))


class Bernoulli:
    name, ceiling = "logistic", 1.0

    def start(self, observed: np.ndarray) -> np.ndarray:
        return (2 * observed - 1) * 2.4  # Where a first step from ±log 3 would lead.

    def mean(self, linear: np.ndarray) -> np.ndarray:
        return special.expit(linear)

    def variance(self, linear: np.ndarray) -> np.ndarray:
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


POISSON: Family = Poisson()
BERNOULLI: Family = Bernoulli()
FAMILIES = {family.name: family for family in (POISSON, BERNOULLI)}
