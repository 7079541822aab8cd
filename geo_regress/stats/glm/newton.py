"""Generalised linear models by Newton's method (Nelder and Wedderburn 1972).

X is factored once, as QR, and each step is solved in the orthonormal basis Q. So the scales and
the overlap of X's columns cost no digits, and a step costs one product in place of a new QR.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy import linalg

from geo_regress.stats.glm.families import Family
from geo_regress.stats.linear.diagnostics import Influence
from geo_regress.stats.linear.least_squares import (
    LeastSquares,
    RedundantColumns,
    factor,
    outside_span,
)

MOST_STEPS = 100
# Each step squares the error, so one this small leaves only rounding.
_SETTLED = 1e-6
_BLOCK_CELLS = 100_000
_SAMPLE_ROWS = 20_000


class NoConvergence(ArithmeticError):
    """Newton's method did not settle."""


class Separation(NoConvergence):
    """The likelihood rises for ever as the coefficients move along `direction`."""

    def __init__(self, direction: np.ndarray, rows: np.ndarray) -> None:
        super().__init__("the likelihood has no maximum")
        self.direction = direction
        self.rows = rows
        """Marks those that end up fitted exactly."""


@dataclass(frozen=True, eq=False)
class Glm:
    family: Family
    observed: np.ndarray
    offset: np.ndarray
    linear: np.ndarray
    """Xβ + offset."""
    coefficients: np.ndarray
    basis: np.ndarray
    """With `triangle`, the unweighted QR of X."""
    triangle: np.ndarray
    has_intercept: bool

    @cached_property
    def mean(self) -> np.ndarray:
        return self.family.mean(self.linear)

    @cached_property
    def slope(self) -> np.ndarray:
        return self.family.slope(self.linear)

    @property
    def variance(self) -> np.ndarray:
        return self.slope * self.family.inflation(self.linear)

    @cached_property
    def gap(self) -> np.ndarray:
        gap = self.family.gap(self.observed, self.linear)
        return gap * (np.abs(gap) > 1e-10 * self.mean).any()

    @cached_property
    def deviance_residuals(self) -> np.ndarray:
        return np.sign(self.gap) * np.sqrt(self.family.deviances(self.observed, self.linear))

    @cached_property
    def deviance(self) -> float:
        return float(self.deviance_residuals @ self.deviance_residuals)

    @property
    def log_likelihood(self) -> float:
        return self.family.best_log_likelihood(self.observed) - self.deviance / 2

    @cached_property
    def working(self) -> LeastSquares:
        """The weighted least squares that the fit solves. Its residuals are Pearson's."""
        return self.reweighted(1.0)

    def reweighted(self, dispersion: np.ndarray | float) -> LeastSquares:
        """The same if each variance were `dispersion` times as large: one step from this fit."""
        root = np.sqrt(self.slope / (self.family.inflation(self.linear) * dispersion))
        basis, triangle = self.basis * root[:, None], self.triangle
        # Cholesky QR is as accurate as Householder's once it has been repeated.
        for _ in range(2):
            upper = linalg.cholesky(basis.T @ basis, check_finite=False)
            inverse, triangle = linalg.lapack.dtrtri(upper)[0], upper @ triangle
            basis = linalg.blas.dtrmm(1.0, inverse, basis, side=1, overwrite_b=True)
            if np.linalg.norm(upper) * np.linalg.norm(inverse) < 30 * len(upper):
                break
        pearson, response = self.gap * root, self.linear - self.offset
        pearson /= self.slope
        response *= root
        response += pearson
        step = basis.T @ pearson
        return LeastSquares(
            response=response,
            basis=basis,
            triangle=triangle,
            effects=triangle @ self.coefficients + step,
            coefficients=self.coefficients + linalg.solve_triangular(triangle, step),
            residuals=outside_span(basis, pearson),
            has_intercept=self.has_intercept,
        )

    def under(self, family: Family) -> "Glm":
        """The fit of another family on the same link, starting from this one."""
        arrays = self.basis, self.triangle, self.observed, self.offset
        return _maximised(family, *arrays, self.has_intercept, self.triangle @ self.coefficients)

    def absorbed(self, cross: np.ndarray) -> float:
        """How much of a further parameter's information the coefficients take up.

        `cross` is the slope of each row's score against that parameter.
        """
        weights = self.family.derivatives(self.observed, self.linear)[1]
        return float(cross @ self.basis @ _newton_step(self.basis, cross, weights))

    def of_intercept(self, family: Family) -> "Glm":
        """The fit of only an intercept and the offset."""
        return fit_glm(family, np.ones((len(self.offset), 1)), self.observed, self.offset, True)

    def null_deviance(self) -> float:
        """With only the offset and, if the model has one, the intercept."""
        linear = self.offset
        if self.has_intercept and self.offset.any():
            return self.of_intercept(self.family).deviance
        if self.has_intercept:
            mean = self.observed.mean()
            linear = np.full(len(linear), np.log(mean / (1 - mean / self.family.ceiling)))
        return float(self.family.deviances(self.observed, linear).sum())

    def influence(self, dispersion: np.ndarray | float) -> Influence:
        """R's rstandard, rstudent and cooks.distance (Pregibon 1981; Williams 1987)."""
        fit = self.working
        pull = fit.residuals**2 * fit.leverage / fit.slack
        return Influence(
            self.deviance_residuals / np.sqrt(dispersion * fit.slack),
            np.sign(self.gap) * np.sqrt((self.deviance_residuals**2 + pull) / dispersion),
            pull / (dispersion * fit.k * fit.slack),
        )


def fit_glm(
    family: Family,
    matrix: np.ndarray,
    observed: np.ndarray,
    offset: np.ndarray,
    has_intercept: bool,
) -> Glm:
    """Raises RedundantColumns, Separation or NoConvergence."""
    basis, triangle = factor(matrix)
    return _maximised(
        family,
        basis,
        triangle,
        observed,
        offset,
        has_intercept,
        _from_a_sample(family, basis, observed, offset),
    )


def _maximised(
    family: Family,
    basis: np.ndarray,
    triangle: np.ndarray,
    observed: np.ndarray,
    offset: np.ndarray,
    has_intercept: bool,
    effects: np.ndarray | None,
) -> Glm:
    """`effects` are coefficients to start from, in the basis."""
    if effects is None:
        start = family.start(observed)
        score, weights = family.derivatives(observed, start)
        effects = _newton_step(basis, weights * (start - offset) + score, weights)
    linear = basis @ effects + offset
    # The way in which each row's likelihood never stops rising, if there is one.
    open_side = (observed == family.ceiling) * 1.0 - (observed == 0)
    for _ in range(MOST_STEPS):
        step = _newton_step(basis, *family.derivatives(observed, linear))
        move = basis @ step
        size = max(move.max(), -move.min())
        if size > 0.1 and _is_unbounded(move, size, open_side):
            raise Separation(linalg.solve_triangular(triangle, step), np.abs(move) > 1e-6 * size)
        # A step that moves no row by more than 1 is sure to raise the likelihood.
        share = _safe_share(family, observed, linear, move, size) if size > 1 else 1
        effects += share * step
        linear += move if share == 1 else share * move
        if size < _SETTLED:
            coefficients = linalg.solve_triangular(triangle, effects)
            return Glm(
                family, observed, offset, linear, coefficients, basis, triangle, has_intercept
            )
    raise NoConvergence


def _from_a_sample(
    family: Family, basis: np.ndarray, observed: np.ndarray, offset: np.ndarray
) -> np.ndarray | None:
    """A start that saves a large fit half its steps, if a sample of rows pins every row down."""
    if (stride := len(observed) // _SAMPLE_ROWS) < 5:
        return None
    sample = np.asfortranarray(basis[::stride]), observed[::stride].copy(), offset[::stride].copy()
    try:
        fit = fit_glm(family, *sample, False)
    except (RedundantColumns, NoConvergence):
        return None
    # Beyond the sample's own range, its estimates could be wild.
    linear = basis @ fit.coefficients + offset
    is_tame = fit.linear.min() - 3 < linear.min() and linear.max() < fit.linear.max() + 3
    return fit.coefficients if is_tame else None


def _information(basis: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """Q'WQ, in blocks of rows that stay in the cache."""
    size, width = basis.shape
    rows, total = max(_BLOCK_CELLS // width, 2_000), np.zeros((width, width))
    for first in range(0, size, rows):
        block = basis[first : first + rows]
        total += (block.T * weights[first : first + rows]) @ block
    return total


def _newton_step(basis: np.ndarray, score: np.ndarray, weights: np.ndarray) -> np.ndarray:
    _, step, fault = linalg.lapack.dposv(_information(basis, weights), basis.T @ score)
    if fault or not np.isfinite(step).all():
        raise NoConvergence
    return step


def _is_unbounded(move: np.ndarray, size: float, open_side: np.ndarray) -> bool:
    """Whether each row stays or goes its open way: then no maximum exists (Albert and Anderson
    1984; Santos Silva and Tenreyro 2010)."""
    # The first rows nearly always settle it.
    return all(
        (np.abs(move[:end]) - open_side[:end] * move[:end]).max() < 1e-8 * size
        for end in (100, None)
    )


def _safe_share(
    family: Family, observed: np.ndarray, linear: np.ndarray, move: np.ndarray, size: float
) -> float:
    """Halve a step until it lowers the deviance."""
    share, before = 1.0, family.deviances(observed, linear).sum() * (1 + 1e-12)
    while share * size > 1 and family.deviances(observed, linear + share * move).sum() > before:
        share /= 2
    return share
