"""Local Moran's I (Anselin 1995), with conditional permutations shared by all features."""

from dataclasses import dataclass

import numpy as np
from scipy import sparse

from geo_regress.stats.tails import false_discovery_cutoff, two_sided_normal

PERMUTATIONS = 9_999
# The sum over more neighbours than this is close to normal, and needs no permutations.
PERMUTED_UP_TO = 200
FALSE_DISCOVERY_RATE = 0.05
# A draw this close to the observed lag counts in both tails.
_TIE = 1e-9


@dataclass(frozen=True, eq=False)
class LocalMoran:
    statistic: np.ndarray
    expectation: np.ndarray
    variance: np.ndarray
    z: np.ndarray
    p_value: np.ndarray
    """Two-sided. NaN for a feature with no neighbours."""
    cluster: np.ndarray
    """0 not significant, 1 high among high, 2 low among low, 3 high among low, 4 low among high."""


def local_moran(
    values: np.ndarray, weights: sparse.csr_array, seed: int, permutations: int = PERMUTATIONS
) -> LocalMoran:
    n = values.size
    scores = (values - values.mean()) / values.std()
    lag = weights @ scores
    # The lag's moments when the other n - 1 values are shuffled (Sokal et al. 1998).
    total = weights.sum(axis=1)
    squares = sparse.csr_array((weights.data**2, weights.indices, weights.indptr), (n, n)).sum(
        axis=1
    )
    lag_mean = -total * scores / (n - 1)
    unevenness = squares - total**2 / (n - 1)
    unevenness[unevenness < 1e-12 * squares] = 0
    lag_variance = n / max(n - 2, 1) * unevenness * np.maximum(1 - scores**2 / (n - 1), 0)
    lag_z = (lag - lag_mean) / np.sqrt(np.where(lag_variance > 0, lag_variance, np.nan))

    p_value = two_sided_normal(lag_z)
    counts = np.diff(weights.indptr)
    rows = np.flatnonzero(np.isfinite(lag_z) & (counts <= PERMUTED_UP_TO))
    if rows.size:
        rows = rows[np.argsort(counts[rows].astype(np.uint8), kind="stable")]
        is_even = bool((counts * squares <= (1 + 1e-13) * total**2)[rows].all())
        p_value[rows] = _permutation_p(scores, weights, lag, rows, is_even, seed, permutations)
    cutoff = false_discovery_cutoff(p_value[np.isfinite(p_value)], FALSE_DISCOVERY_RATE)
    high = scores > 0
    cluster = np.where(high == (lag > 0), 1, 3) + ~high
    return LocalMoran(
        statistic=scores * lag,
        expectation=scores * lag_mean,
        variance=scores**2 * lag_variance,
        z=np.sign(scores) * lag_z,
        p_value=p_value,
        cluster=np.where(p_value <= cutoff, cluster, 0).astype(np.int8),
    )


@dataclass(frozen=True, eq=False)
class _Draws:
    """Random sets of features, the same for all. One with k neighbours takes each set's first k.

    Where a feature finds itself among those, the set's last feature stands in for it.
    """

    scores: np.ndarray
    finder: np.ndarray
    """For each time that a feature finds itself: which feature, in which draw and place."""
    draw: np.ndarray
    place: np.ndarray

    @property
    def swap(self) -> np.ndarray:
        return self.scores[self.draw, -1] - self.scores[self.draw, self.place]


def _permutation_p(
    scores: np.ndarray,
    weights: sparse.csr_array,
    lag: np.ndarray,
    rows: np.ndarray,
    is_even: bool,
    seed: int,
    permutations: int,
) -> np.ndarray:
    """For `rows` in order of neighbour count. `is_even` if each weighs its neighbours alike."""
    counts = np.diff(weights.indptr)[rows]
    # Drawing by rank makes the result independent of the row order.
    by_rank = np.argsort(scores)

    def p_values(members: np.ndarray, permutations: int) -> np.ndarray:
        dealt = by_rank[_deal(scores.size, counts[-1] + 1, permutations, seed)]
        member, taken = np.zeros((2, scores.size), dtype=np.int32)
        member[rows[members]], taken[rows[members]] = np.arange(members.size), counts[members]
        draw, place = np.nonzero(np.arange(counts[-1] + 1) < taken[dealt])
        draws = _Draws(scores[dealt], member[dealt[draw, place]], draw, place)
        if is_even:
            tails = _tails_of_sums(draws, counts, lag[rows] / weights.data[weights.indptr[rows]])
        else:
            tails = _tails_of_weighted_sums(draws, weights[rows[members]], lag[rows[members]])
        return np.minimum(2 * (tails.min(axis=0) + 1) / (permutations + 1), 1)

    # Uneven weights cost a product for each feature, so only promising ones get every draw.
    p_value = np.zeros(rows.size) if is_even else p_values(np.arange(rows.size), permutations // 10)
    if (promising := np.flatnonzero(p_value < 0.1)).size:
        p_value[promising] = p_values(promising, permutations)
    return p_value


def _deal(n: int, size: int, permutations: int, seed: int) -> np.ndarray:
    """Rows of `size` distinct numbers below n, dealt from shuffled decks."""
    per_deck, rng = n // size, np.random.default_rng(seed)
    if per_deck >= permutations:
        return rng.choice(n, (permutations, size), replace=False)
    decks = np.tile(np.arange(n), (-(-permutations // per_deck), 1))
    rng.permuted(decks, axis=1, out=decks)
    return decks[:, : per_deck * size].reshape(-1, size)[:permutations]


def _tails_of_sums(draws: _Draws, counts: np.ndarray, observed: np.ndarray) -> np.ndarray:
    """How many draws sum to at least, and to at most, each feature's `observed` sum.

    Features with as many neighbours share one distribution, which is sorted once.
    """
    sums = np.cumsum(draws.scores, axis=1)
    low, high = observed - _TIE, observed + _TIE
    tails = np.empty((2, counts.size), dtype=np.int64)
    for k in np.unique(counts):
        group, ordered = slice(*np.searchsorted(counts, [k, k + 1])), np.sort(sums[:, k - 1])
        below = np.searchsorted(ordered, low[group])
        tails[:, group] = len(sums) - below, below
        tied = group.start + np.flatnonzero(np.append(ordered, np.inf)[below] <= high[group])
        tails[1, tied] = np.searchsorted(ordered, high[tied], side="right")
    finder = draws.finder
    with_self = sums[draws.draw, counts[finder] - 1]
    for sign, total in ((-1, with_self), (1, with_self + draws.swap)):
        tails[0] += sign * np.bincount(finder[total >= low[finder]], minlength=counts.size)
        tails[1] += sign * np.bincount(finder[total <= high[finder]], minlength=counts.size)
    return tails


def _tails_of_weighted_sums(
    draws: _Draws, weights: sparse.csr_array, observed: np.ndarray
) -> np.ndarray:
    """The same counts where each feature has weights of its own."""
    counts, totals = np.diff(weights.indptr), weights.sum(axis=1)
    by_finder = np.argsort(draws.finder)
    finder, swap = draws.finder[by_finder], draws.swap
    columns = np.ascontiguousarray(draws.scores.T)
    tails = np.empty((2, counts.size), dtype=np.int64)
    step = max(500_000 // len(draws.scores), 1)
    for start in range(0, counts.size, step):
        stop = min(start + step, counts.size)
        block, k = slice(start, stop), counts[stop - 1]
        shares = np.zeros((stop - start, k))
        shares[np.arange(k) < counts[block, None]] = weights.data[
            slice(*weights.indptr[[start, stop]])
        ]
        shares = -np.sort(-shares) / totals[block, None]
        lags = shares @ columns[:k]
        found = by_finder[slice(*np.searchsorted(finder, [start, stop]))]
        row = draws.finder[found] - start
        lags[row, draws.draw[found]] += shares[row, draws.place[found]] * swap[found]
        target = (observed[block] / totals[block])[:, None]
        for tail, beyond in enumerate((lags >= target - _TIE, lags <= target + _TIE)):
            tails[tail, block] = np.bitwise_count(np.packbits(beyond, axis=1)).sum(axis=1)
    return tails
