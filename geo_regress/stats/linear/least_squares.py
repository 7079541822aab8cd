"""Least squares by Householder QR on scaled columns, and what follows from the factors."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy import linalg

# A column is redundant when less than this share of its length lies outside the earlier columns.
# NIST's Filip, the hardest design known to be sound, keeps 5e-8.
RANK_TOLERANCE = 1e-11
# Residuals below this share of the response's length are rounding error.
EXACT_FIT_TOLERANCE = 1e-13


class RedundantColumns(ValueError):
    """The last of `columns` is a linear combination of the others."""

    def __init__(self, columns: list[int]) -> None:
        super().__init__(f"columns {columns} are linearly dependent")
        self.columns = columns


@dataclass(frozen=True, eq=False)
class LeastSquares:
    """The fit of y on X = QR. In a weighted fit, rows are multiplied by their weight's root."""

    response: np.ndarray
    basis: np.ndarray
    """Q, whose orthonormal columns span X."""
    triangle: np.ndarray
    """R."""
    effects: np.ndarray
    """Q'y."""
    coefficients: np.ndarray
    residuals: np.ndarray
    has_intercept: bool
    """Whether the first column is the intercept."""

    @property
    def n(self) -> int:
        return self.basis.shape[0]

    @property
    def k(self) -> int:
        return self.basis.shape[1]

    @property
    def df(self) -> int:
        return self.n - self.k

    @property
    def slopes(self) -> slice:
        """The columns other than the intercept."""
        return slice(int(self.has_intercept), None)

    @cached_property
    def rss(self) -> float:
        return float(self.residuals @ self.residuals)

    @property
    def variance(self) -> float:
        return self.rss / self.df

    @cached_property
    def inverse_triangle(self) -> np.ndarray:
        return linalg.solve_triangular(self.triangle, np.eye(self.k), check_finite=False)

    def directions(self, columns: slice) -> np.ndarray:
        """Orthonormal rows that pick out of the effects what `columns` add to all the others."""
        if columns.stop in (None, self.k):
            return np.eye(self.k)[columns]
        return np.linalg.qr(self.inverse_triangle[columns].T)[0].T

    @cached_property
    def leverage(self) -> np.ndarray:
        return np.einsum("ij,ij->i", self.basis, self.basis)

    @cached_property
    def slack(self) -> np.ndarray:
        """1 - leverage, and NaN for a row that the fit must pass through."""
        return np.where(self.leverage < 1 - 1e-10, 1 - self.leverage, np.nan)


def outside_span(basis: np.ndarray, values: np.ndarray) -> np.ndarray:
    """What is left of `values` after regression on orthonormal columns."""
    inside = basis @ (basis.T @ values)
    return np.subtract(values, inside, out=inside)


def span(columns: np.ndarray, lengths: np.ndarray) -> np.ndarray:
    """An orthonormal basis of `columns`, less what is rounding error in vectors of `lengths`."""
    basis, singular, _ = np.linalg.svd(columns / lengths, full_matrices=False)
    return basis[:, singular > 1e-9]


def added_directions(basis: np.ndarray, columns: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Whether each column adds to the orthonormal `basis` and the columns before it, and an
    orthonormal basis of what they add, by Gram-Schmidt."""
    left, is_new = np.array(columns, order="F"), np.zeros(columns.shape[1], bool)
    for place, column in enumerate(left.T):
        length = np.linalg.norm(column)
        column -= basis @ (column @ basis)
        if place:
            column -= left[:, :place] @ (column @ left[:, :place])
        is_new[place] = (size := np.linalg.norm(column)) > 1e-9 * length
        column *= 1 / size if is_new[place] else 0
    return is_new, left if is_new.all() else left[:, is_new]


def factor(matrix: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Q and R. Raises RedundantColumns."""
    # Powers of two scale without rounding.
    scale = np.ldexp(1.0, np.frexp(np.maximum(matrix.max(axis=0), -matrix.min(axis=0)))[1])
    basis, triangle = linalg.qr(
        np.divide(matrix, scale, order="F"), mode="economic", overwrite_a=True, check_finite=False
    )
    _require_full_rank(triangle)
    return basis, triangle * scale


def solve(
    matrix: np.ndarray,
    response: np.ndarray,
    has_intercept: bool,
    root_weights: np.ndarray | None = None,
) -> LeastSquares:
    """Fit `response` on the columns of `matrix` (Golub 1965)."""
    if root_weights is not None:
        matrix, response = matrix * root_weights[:, None], response * root_weights
    basis, triangle = factor(matrix)
    effects = basis.T @ response
    coefficients = linalg.solve_triangular(triangle, effects, check_finite=False)
    # One step of iterative refinement (Björck 1967) recovers digits lost to a large mean.
    misfit = response - matrix @ coefficients
    correction = basis.T @ misfit
    coefficients += linalg.solve_triangular(triangle, correction, check_finite=False)
    residuals = misfit - basis @ correction
    if np.linalg.norm(residuals) <= EXACT_FIT_TOLERANCE * np.linalg.norm(response):
        residuals[:] = 0
    return LeastSquares(response, basis, triangle, effects, coefficients, residuals, has_intercept)


def _require_full_rank(triangle: np.ndarray) -> None:
    lengths = np.linalg.norm(triangle, axis=0)
    redundant = np.flatnonzero(np.abs(np.diag(triangle)) <= RANK_TOLERANCE * lengths)
    if redundant.size:
        last = int(redundant[0])
        recipe = np.linalg.solve(triangle[:last, :last], triangle[:last, last])
        involved = np.flatnonzero(np.abs(recipe) * lengths[:last] > 1e-7 * lengths[last])
        raise RedundantColumns([*involved.tolist(), last])
