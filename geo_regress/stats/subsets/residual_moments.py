"""Sums over the rows for many residual vectors e = Qu, from their coordinates u alone."""

from dataclasses import dataclass

import numpy as np
from scipy import sparse

_MOST_PAIRS = 2_500
_CHUNK_CELLS = 1_000_000
# Squaring and summing one residual takes as long as this many steps of a matrix product.
_ELEMENTWISE_COST = 40

Sums = tuple[np.ndarray, np.ndarray, np.ndarray]


@dataclass(frozen=True, eq=False)
class RowPowers:
    """Forms each residual. Best with few rows, few models or a wide basis."""

    basis: np.ndarray

    @property
    def cells(self) -> int:
        """The working space for one model."""
        return min(len(self.basis), 4_000)

    def sums(self, coordinates: np.ndarray) -> Sums:
        """Σe³, Σe⁴ and Q'e², for each row of coordinates."""
        third, fourth = np.zeros((2, len(coordinates)))
        trend = np.zeros(coordinates.shape)
        for start in range(0, len(self.basis), self.cells):
            rows = self.basis[start : start + self.cells]
            residuals = coordinates @ rows.T
            squares = residuals * residuals
            third += np.vecdot(squares, residuals)
            fourth += np.vecdot(squares, squares)
            trend += squares @ rows
        return third, fourth, trend


@dataclass(frozen=True, eq=False)
class TensorPowers:
    """Uses the basis's third and fourth moments, so that a model's cost is the same for any n.

    e² is linear in the products uᵢuⱼ with i ≤ j, which index both arrays.
    """

    third: np.ndarray
    fourth: np.ndarray

    @classmethod
    def of(cls, basis: np.ndarray) -> "TensorPowers":
        first, second = np.triu_indices(basis.shape[1])
        third, fourth = np.zeros((first.size, basis.shape[1])), np.zeros((first.size, first.size))
        length = max(_CHUNK_CELLS // first.size, 1_000)
        for start in range(0, len(basis), length):
            columns = basis[start : start + length].T
            pairs = columns[first] * columns[second]
            third += pairs @ columns.T
            fourth += pairs @ pairs.T
        times = np.where(first == second, 1.0, 2.0)
        return cls(third * times[:, None], fourth * np.outer(times, times))

    @property
    def cells(self) -> int:
        return len(self.third)

    def sums(self, coordinates: np.ndarray) -> Sums:
        first, second = np.triu_indices(coordinates.shape[1])
        by_axis = np.ascontiguousarray(coordinates.T)
        pairs = by_axis[first] * by_axis[second]
        trend = pairs.T @ self.third
        fourth = np.einsum("pm,pm->m", self.fourth @ pairs, pairs)
        return np.vecdot(trend, coordinates), fourth, trend


Powers = RowPowers | TensorPowers


def residual_powers(basis: np.ndarray, models: int) -> Powers:
    """Whichever way takes less arithmetic for so many models."""
    n, width = basis.shape
    pairs = width * (width + 1) // 2
    by_tensor = pairs**2 * (n / 2 + models)
    by_rows = models * n * (2 * width + _ELEMENTWISE_COST)
    return (
        TensorPowers.of(basis) if pairs <= _MOST_PAIRS and by_tensor < by_rows else RowPowers(basis)
    )


@dataclass(frozen=True, eq=False)
class Lags:
    """Moran's I as the form of A = C (W + W') C n / 2S₀, where C centres, seen from the basis Q."""

    form: np.ndarray
    """Q'AQ."""
    square: np.ndarray
    """Q'AAQ."""
    trace: float
    trace_of_square: float

    @classmethod
    def of(cls, basis: np.ndarray, weights: sparse.csr_array) -> "Lags":
        n = len(basis)
        symmetric = (weights + weights.T) * (n / weights.sum() / 2)
        applied = symmetric @ basis
        applied -= applied.mean(axis=0)
        # The entries add up to n, so centring takes 1 from the trace.
        squares = symmetric.data @ symmetric.data - 2 * np.mean(symmetric.sum(axis=1) ** 2) + 1
        return cls(basis.T @ applied, applied.T @ applied, -1.0, float(squares))

    def moran(
        self, spans: np.ndarray, residuals: np.ndarray, df: int
    ) -> tuple[np.ndarray, np.ndarray]:
        """I and its z (Cliff and Ord 1981), from orthonormal rows and unit residuals."""
        stacked = spans.reshape(-1, len(self.form))
        inner = (stacked @ self.form).reshape(spans.shape) @ spans.mT
        squares = np.einsum("mkr,mkr->m", (stacked @ self.square).reshape(spans.shape), spans)
        trace = self.trace - np.einsum("mkk->m", inner)
        dispersion = self.trace_of_square - 2 * squares + np.einsum("mjk,mjk->m", inner, inner)
        dispersion -= trace**2 / df
        dispersion[dispersion <= 1e-10 * self.trace_of_square] = np.nan
        statistic = np.vecdot(residuals @ self.form, residuals)
        return statistic, (statistic - trace / df) / np.sqrt(2 * dispersion / (df * (df + 2)))
