"""Judging many subsets against thresholds, and choosing one."""

from dataclasses import dataclass

import numpy as np
from scipy import special

from geo_regress.figures import SIGNIFICANCE
from geo_regress.stats.subsets.fitting import Fits, Space, are_significant, fit_subsets
from geo_regress.stats.tails import two_sided_normal

# A model's misses are a byte, with a bit for each of these.
CRITERIA = ("adj_r2", "p_value", "sign", "vif", "jarque_bera", "koenker", "moran")
TALLIES = ("models", "significant", "positive", "negative", "high_vif")
# A smaller gap in AICc or BIC is next to no evidence (Kass and Raftery 1995).
NEAR_EQUAL = 2.0


@dataclass(frozen=True, eq=False)
class Rules:
    """What a model must meet to pass. The arrays have an entry for each term."""

    min_adj_r2: float
    max_p: float
    max_vif: float
    min_p: dict[str, float]
    """For each test of the residuals."""
    signs: np.ndarray
    """1 or -1, or 0 where either will do."""
    is_forced: np.ndarray
    is_parent: np.ndarray
    """Whether the row's term is part of the column's interaction."""

    def excused(self, subsets: np.ndarray) -> np.ndarray:
        """The terms that a model must hold whatever their p-values."""
        excused = self.is_forced[subsets]
        if self.is_parent.any():
            excused |= self.is_parent[subsets[:, :, None], subsets[:, None, :]].any(axis=2)
        return excused


@dataclass(frozen=True, eq=False)
class Screened:
    """The few bytes that are kept of each model of a block."""

    subsets: np.ndarray
    slopes: int
    rss: np.ndarray
    misses: np.ndarray
    tallies: np.ndarray
    """A row for each of TALLIES, and a column for each term."""


def screen(subsets: np.ndarray, space: Space, rules: Rules) -> Screened:
    fits = fit_subsets(subsets, space)
    df, widths = space.n - 1 - fits.slopes, space.widths[subsets[0]]
    counted = (
        np.ones(fits.f.shape, bool),
        are_significant(fits.f, widths, df, SIGNIFICANCE),
        fits.signs > 0,
        fits.signs < 0,
        fits.vif > rules.max_vif,
    )
    tallies = [np.bincount(fits.subsets[each], minlength=len(space.widths)) for each in counted]
    clear = are_significant(fits.f, widths, df, rules.max_p) | rules.excused(fits.subsets)
    missed = {
        "adj_r2": (space.adj_r2(fits.rss, fits.slopes) < rules.min_adj_r2) & (rules.min_adj_r2 > 0),
        "p_value": ~clear.all(axis=1),
        "sign": (fits.signs * rules.signs[fits.subsets] < 0).any(axis=1),
        "vif": counted[-1].any(axis=1),
        # A test that cannot be made has NaN, and so is not missed.
        **{name: p < rules.min_p[name] for name, p in residual_p_values(fits).items()},
    }
    misses = np.packbits([missed[name] for name in CRITERIA], axis=0, bitorder="little")[0]
    return Screened(fits.subsets, fits.slopes, fits.rss, misses, np.array(tallies))


def residual_p_values(fits: Fits) -> dict[str, np.ndarray]:
    return {
        "jarque_bera": special.chdtrc(2, fits.jarque_bera),
        "koenker": special.chdtrc(fits.slopes, fits.koenker),
        "moran": two_sided_normal(fits.moran_z),
    }


def bits(*criteria: str) -> int:
    return sum(1 << CRITERIA.index(name) for name in criteria)


def eligible(misses: np.ndarray) -> np.ndarray:
    """The passing models; failing any, those with sound terms, the right signs, or all."""
    for needed in (CRITERIA, ("p_value", "sign", "vif"), ("sign",)):
        if (rows := np.flatnonzero(misses & bits(*needed) == 0)).size:
            return rows
    return np.arange(misses.size)


def smallest_near_best(scores: np.ndarray, sizes: np.ndarray) -> int:
    """Of the models whose information criterion is near the lowest, the best of the smallest."""
    near = np.flatnonzero(scores <= scores.min() + NEAR_EQUAL)
    return int(near[np.lexsort((scores[near], sizes[near]))[0]])
