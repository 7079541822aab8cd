"""Whether the rows that were dropped differ from those kept."""

import math
from dataclasses import dataclass

import numpy as np

from geo_regress.stats.tails import chi_squared_test


@dataclass(frozen=True)
class Difference:
    mean_kept: float = math.nan
    mean_dropped: float = math.nan
    p_value: float = math.nan


def compare_groups(values: np.ndarray, dropped: np.ndarray, is_category: bool) -> Difference:
    """Compare ranks (Kruskal and Wallis 1952), or a category's shares (Pearson 1900)."""
    known = np.isfinite(values)
    values, dropped = values[known], dropped[known]
    if dropped.all() or not dropped.any():
        return Difference()
    means = [math.nan if is_category else values[rows].mean() for rows in (~dropped, dropped)]
    _, level, sizes = np.unique(values, return_inverse=True, return_counts=True)
    if min(dropped.sum(), (~dropped).sum()) < 3 or sizes.size < 2:
        return Difference(*means)
    if is_category:
        share = dropped.mean()
        excess = np.bincount(level, dropped) - share * sizes
        test = chi_squared_test(np.sum(excess**2 / sizes) / (share * (1 - share)), sizes.size - 1)
        return Difference(p_value=test.p_value)
    ranks = (np.cumsum(sizes) - (sizes - 1) / 2)[level]
    test = chi_squared_test((values.size - 1) * np.corrcoef(ranks, dropped)[0, 1] ** 2, 1)
    return Difference(means[0], means[1], test.p_value)
