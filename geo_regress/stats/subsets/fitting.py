"""Least squares and its checks for many subsets of the same terms, with no pass over the rows.

One QR of all candidates and the response puts every subset's columns and residuals in a space of
about as many dimensions as there are candidates (Miller 2002, chapter 2). Each check is then a
function of a few moments of that space's basis, which are summed over the rows once.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy import linalg, sparse, special

from geo_regress.stats.linear.least_squares import EXACT_FIT_TOLERANCE, RANK_TOLERANCE
from geo_regress.stats.subsets.residual_moments import Lags, Powers, residual_powers

# Beyond its coefficients, a model needs so many rows to have an AICc.
SPARE_ROWS = 3
_BLOCK_CELLS = 500_000


@dataclass(frozen=True, eq=False)
class Space:
    """The centred candidates and response, as coordinates in one orthonormal basis."""

    n: int
    columns: np.ndarray
    """A row for each column of the candidates, scaled by its length before centring."""
    response: np.ndarray
    widths: np.ndarray
    """How many columns each term has."""
    least_rss: float
    """At or below this, a fit is exact."""
    powers: Powers
    lags: Lags | None

    @classmethod
    def of(
        cls,
        terms: Sequence[np.ndarray],
        response: np.ndarray,
        weights: sparse.csr_array | None,
        models: int,
    ) -> "Space":
        """`terms` are the columns of each candidate, and `models` is how many will be fitted."""
        stacked = np.empty((response.size, sum(term.shape[1] for term in terms) + 2), order="F")
        np.concatenate([np.ones((response.size, 1)), *terms, response[:, None]], 1, out=stacked)
        candidates = stacked[:, 1:-1]
        lengths = np.linalg.norm(candidates, axis=0)
        stacked[:, 1:] -= stacked[:, 1:].mean(axis=0)
        candidates /= np.where(lengths, lengths, 1)
        basis, triangle = linalg.qr(stacked, mode="economic", overwrite_a=True, check_finite=False)
        basis = basis[:, 1:]
        return cls(
            n=response.size,
            columns=np.ascontiguousarray(triangle[1:, 1:-1].T),
            response=triangle[1:, -1].copy(),
            widths=np.array([term.shape[1] for term in terms], np.int16),
            least_rss=float(EXACT_FIT_TOLERANCE**2 * (response @ response)),
            powers=residual_powers(basis, models),
            lags=None if weights is None else Lags.of(basis, weights),
        )

    @property
    def total(self) -> float:
        """The response's sum of squares about its mean."""
        return float(self.response @ self.response)

    def adj_r2(self, rss: np.ndarray, slopes: np.ndarray | int) -> np.ndarray:
        return 1 - rss / (self.n - 1 - slopes) / (self.total / (self.n - 1))

    def log_likelihood(self, rss: np.ndarray) -> np.ndarray:
        return -self.n / 2 * (np.log(2 * np.pi * rss / self.n) + 1)

    @cached_property
    def full_variance(self) -> float:
        """The residual variance with every candidate, which Mallows' (1973) Cp needs."""
        slopes, _, rank, _ = np.linalg.lstsq(self.columns.T, self.response, RANK_TOLERANCE)
        rss, df = np.sum((self.response - slopes @ self.columns) ** 2), self.n - 1 - rank
        return float(rss / df) if df > 0 and rss > self.least_rss else np.nan


@dataclass(frozen=True, eq=False)
class Fits:
    """A row for each subset of a block. Those with redundant columns are left out."""

    subsets: np.ndarray
    slopes: int
    """How many coefficients each has, besides the intercept."""
    rss: np.ndarray
    f: np.ndarray
    """For each term, the F statistic of dropping it."""
    signs: np.ndarray
    """Of each term's coefficient; 0 for a term of several columns."""
    vif: np.ndarray
    """For each term, GVIF^(1/df) (Fox and Monette 1992): the VIF, for a single column."""
    jarque_bera: np.ndarray
    koenker: np.ndarray
    moran_i: np.ndarray
    moran_z: np.ndarray


def grow(
    subsets: np.ndarray, free: Sequence[int], parents: Sequence[Sequence[int]]
) -> Iterator[np.ndarray]:
    """The subsets one term larger, in pieces. A term joins only those that hold its parents.

    Each subset lists its free terms in rising order, after any others, and parents come first.
    """
    latest = np.where(np.isin(subsets, free), subsets, -1).max(axis=1, initial=-1)
    for term in free:
        chosen = subsets[latest < term]
        for parent in parents[term]:
            chosen = chosen[(chosen == parent).any(axis=1)]
        yield np.column_stack([chosen, np.full(len(chosen), term, subsets.dtype)])


def cut_into_blocks(subsets: np.ndarray, space: Space) -> Iterator[np.ndarray]:
    """Subsets of one size, in blocks whose terms have the same widths in the same places.

    Those with too many columns for the rows are left out.
    """
    groups = [subsets]
    if np.ptp(space.widths):
        subsets = np.take_along_axis(subsets, space.widths[subsets].argsort(axis=1), axis=1)
        subsets = subsets[np.lexsort(space.widths[subsets].T)]
        changes = np.diff(space.widths[subsets], axis=0).any(axis=1)
        groups = np.split(subsets, np.flatnonzero(changes) + 1)
    for group in filter(len, groups):
        slopes = int(space.widths[group[0]].sum())
        if slopes + 1 + SPARE_ROWS <= space.n:
            cells = max(slopes * space.response.size, space.powers.cells)
            length = max(_BLOCK_CELLS // cells, 16 if slopes < 100 else 1)
            yield from np.split(group, range(length, len(group), length))


def fit_subsets(subsets: np.ndarray, space: Space) -> Fits:
    """Fit one block, with an intercept in each model."""
    widths = space.widths[subsets[0]].astype(int)
    starts = np.cumsum(widths) - widths
    within_term = np.arange(widths.sum()) - np.repeat(starts, widths)
    first_columns = (np.cumsum(space.widths) - space.widths)[subsets]
    columns = space.columns[np.repeat(first_columns, widths, axis=1) + within_term]
    basis, triangle = np.linalg.qr(columns.mT)
    sound = (np.abs(np.diagonal(triangle, axis1=1, axis2=2)) > RANK_TOLERANCE).all(axis=1)
    basis = np.ascontiguousarray(basis.mT)
    if not sound.all():
        subsets, columns, basis, triangle = (a[sound] for a in (subsets, columns, basis, triangle))

    effects = basis @ space.response
    residuals = space.response - np.einsum("mk,mkr->mr", effects, basis)
    rss = np.maximum(np.einsum("mr,mr->m", residuals, residuals), space.least_rss)
    inverse = np.linalg.inv(triangle)
    coefficients = np.einsum("mjk,mk->mj", inverse, effects)
    unscaled = np.einsum("mjk,mjk->mj", inverse, inverse)
    gains = (coefficients**2 / unscaled)[:, starts]
    vif = (unscaled * np.einsum("mkr,mkr->mk", columns, columns))[:, starts]
    for place in np.flatnonzero(widths > 1):
        term = slice(starts[place], starts[place] + widths[place])
        directions, of_errors = np.linalg.qr(inverse[:, term].mT)
        gains[:, place] = np.sum(np.einsum("mkj,mk->mj", directions, effects) ** 2, axis=1)
        of_columns = np.linalg.qr(triangle[:, :, term], mode="r")
        roots = np.abs(np.diagonal(of_errors * of_columns, axis1=1, axis2=2))
        vif[:, place] = np.exp(2 * np.log(roots).mean(axis=1))

    n, slopes = space.n, int(widths.sum())
    # Residuals of unit length. An exact fit has none to test.
    unit = residuals / np.sqrt(np.where(rss > space.least_rss, rss, np.nan))[:, None]
    third, fourth, trend = space.powers.sums(unit)
    # Jarque and Bera (1980), and Koenker (1981): n R² of the squared residuals on the columns.
    jarque_bera = n / 6 * (n * third**2 + (n * fourth - 3) ** 2 / 4)
    spread = np.where(n * fourth - 1 > 1e-12, fourth - 1 / n, np.nan)
    koenker = n * np.sum(np.einsum("mkr,mr->mk", basis, trend) ** 2, axis=1) / spread
    untested = np.full((2, len(rss)), np.nan)
    moran_i, moran_z = space.lags.moran(basis, unit, n - 1 - slopes) if space.lags else untested
    return Fits(
        subsets=subsets,
        slopes=slopes,
        rss=rss,
        f=gains / widths / (rss / (n - 1 - slopes))[:, None],
        signs=np.sign(coefficients[:, starts]) * (widths == 1),
        vif=vif,
        jarque_bera=jarque_bera,
        koenker=koenker,
        moran_i=moran_i,
        moran_z=moran_z,
    )


def are_significant(f: np.ndarray, widths: np.ndarray, df: int, level: float) -> np.ndarray:
    """Whether each term's p-value is within `level`, at the cost of one quantile for each place."""
    share = special.betaincinv(df / 2, widths / 2, level)
    return f * widths * share >= df * (1 - share)
