"""Each term's share of R²: its gain, averaged over the orders in which terms could enter."""

import math
from collections.abc import Sequence

import numpy as np

from geo_regress.stats.linear.least_squares import LeastSquares

EXACT_UP_TO = 10
_SAMPLED_ORDERS = 400


def shares_of_explained(
    fit: LeastSquares, terms: Sequence[np.ndarray], given: np.ndarray, seed: int
) -> np.ndarray:
    """The explained sum of squares by term (Lindeman, Merenda and Gold 1980).

    Each term is its columns. Shares are of what they add to the `given` columns.
    Exact for a few terms, and from random orders for many. R holds all that is needed, so no
    step depends on the number of rows.
    """
    triangle, effects = fit.triangle[fit.slopes], fit.effects[fit.slopes]
    triangle = triangle / np.abs(fit.triangle).max(axis=0)
    widths = np.array([len(term) for term in terms])

    def gains(order: np.ndarray) -> np.ndarray:
        """What each term of `order` adds to those before it."""
        columns = np.concatenate([given, *(terms[term] for term in order)])
        stacked = np.column_stack([triangle[:, columns], effects])
        squares = np.asarray(np.linalg.qr(stacked, mode="r"))[len(given) : len(columns), -1] ** 2
        return np.add.reduceat(squares, np.cumsum(widths[order]) - widths[order])

    size, shares = len(terms), np.zeros(len(terms))
    if size <= EXACT_UP_TO and 2**size * fit.k**3 < 2e10:
        subsets = np.arange(2**size)
        members = (subsets[:, None] >> np.arange(size) & 1).astype(bool)
        explained = np.array([0, *(gains(np.flatnonzero(row)).sum() for row in members[1:])])
        chance = np.array([1 / (size * math.comb(size - 1, before)) for before in range(size)])
        for term in range(size):
            without = subsets[~members[:, term]]
            gain = explained[without | 1 << term] - explained[without]
            shares[term] = gain @ chance[np.bitwise_count(without)]
        return shares
    rng, pairs = np.random.default_rng(seed), int(np.clip(1e10 / fit.k**3, 5, _SAMPLED_ORDERS / 2))
    for _ in range(pairs):
        order = rng.permutation(size)
        shares[order] += gains(order)
        shares[order[::-1]] += gains(order[::-1])
    return shares / (2 * pairs)
