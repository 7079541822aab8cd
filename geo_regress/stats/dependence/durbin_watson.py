"""The Durbin-Watson test, for one series or a panel, with or without tied times."""

from dataclasses import dataclass, replace

import numpy as np
from scipy import sparse

from geo_regress.stats.dependence.quadratic import Form, RatioTest, ratio_test
from geo_regress.stats.linear.least_squares import LeastSquares


@dataclass(frozen=True)
class DurbinWatson:
    stable: RatioTest | None
    """With tied times in row order."""
    tie_averaged: RatioTest | None
    """Averaged over every order of the tied times."""
    tied_rows: int


def durbin_watson(fit: LeastSquares, time: np.ndarray, entity: np.ndarray | None) -> DurbinWatson:
    """Durbin and Watson (1950), within each entity as in Bhargava et al. (1982).

    `time` and `entity` are integer codes. A row with a negative code takes no part.
    """
    entity = np.zeros_like(time) if entity is None else entity
    rows = np.flatnonzero((time >= 0) & (entity >= 0))
    if rows.size < 2:
        return DurbinWatson(None, None, 0)
    moment = entity[rows] * (time.max() + 1) + time[rows]
    if (moment[1:] < moment[:-1]).any():
        order = np.argsort(moment, kind="stable")
        rows, moment = rows[order], moment[order]
    stable = _test(fit, rows, _steps(fit.n, rows, entity))
    starts = np.flatnonzero(np.diff(moment, prepend=-1))
    if starts.size == rows.size:
        return DurbinWatson(stable, stable, 0)
    sizes = np.diff(starts, append=rows.size)
    averaged = _test(fit, rows, _steps_over_ties(fit.n, rows, starts, entity))
    return DurbinWatson(stable, averaged, int(sizes[sizes > 1].sum()))


def _steps(n: int, rows: np.ndarray, entity: np.ndarray) -> Form | None:
    """The sum of squared steps along `rows`. Any other row adds 2e², as if it were independent."""
    is_linked = np.diff(entity[rows]) == 0
    if not (links := int(is_linked.sum())):
        return None
    at = slice(None) if rows.size == n and (np.diff(rows) == 1).all() else rows
    breaks, steps = np.flatnonzero(~is_linked) + 1, np.zeros(rows.size + 1)

    def times(columns: np.ndarray) -> np.ndarray:
        product = np.multiply(columns, 2, order="F")
        for column, result in zip(columns.T, product.T, strict=True):
            ordered = column[at]
            np.subtract(ordered[:-1], ordered[1:], out=steps[1:-1])
            steps[breaks] = 0
            result[at] = np.diff(steps)
        return product

    apart, inner = n - rows.size, int((is_linked[1:] & is_linked[:-1]).sum())
    return Form(times, 2 * (links + apart), 4 * (links + apart) + 2 * inner)


def _steps_over_ties(
    n: int, rows: np.ndarray, starts: np.ndarray, entity: np.ndarray
) -> Form | None:
    """The same, averaged over the orders of the runs at `starts`.

    Over the orders of a run of m rows, the squared steps inside it sum on average to twice its
    squared deviations, and a step to the next run is between a random row of each. That is the form
    diag(d) - PCP', where P holds each run's indicator divided by √m, and C is tridiagonal.
    """
    sizes = np.diff(starts, append=rows.size)
    linked = (np.diff(entity[rows[starts]]) == 0).astype(float)
    if not linked.any():
        return None
    run_diagonal = 2 + (np.append(linked, 0) + np.append(0, linked)) / sizes
    diagonal = np.full(n, 2.0)
    diagonal[rows] = np.repeat(run_diagonal, sizes)
    runs = sparse.csr_array(
        (np.repeat(sizes**-0.5, sizes), rows, np.append(starts, rows.size)), (sizes.size, n)
    )
    step = linked / np.sqrt(sizes[1:] * sizes[:-1])
    chain = sparse.diags_array([step, np.full(sizes.size, 2.0), step], offsets=[-1, 0, 1]).tocsr()
    return Form(
        lambda x: diagonal[:, None] * x - runs.T @ (chain @ (runs @ x)),
        diagonal.sum() - 2 * sizes.size,
        diagonal @ diagonal - 4 * run_diagonal.sum() + chain.data @ chain.data,
    )


def _test(fit: LeastSquares, rows: np.ndarray, form: Form | None) -> RatioTest | None:
    test = ratio_test(form, fit) if form else None
    share = np.sum(fit.residuals[rows] ** 2) / fit.rss
    if test is None or not share:
        return None
    # Report the statistic of the rows that take part.
    return replace(test, statistic=float(2 + (test.statistic - 2) / share))
