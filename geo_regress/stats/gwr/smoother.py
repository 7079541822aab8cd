"""One geographically weighted regression as a linear map from responses to local coefficients.

β(i) = (X'W(i)X)⁻¹ X'W(i) y (Brunsdon, Fotheringham and Charlton 1996). The columns are scaled, and
orthogonal over the whole layer, so that the local cross-products lose few digits.
"""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from geo_regress.parallel import map_blocks
from geo_regress.stats.gwr import systems
from geo_regress.stats.gwr.cloud import Cloud, pooled
from geo_regress.stats.gwr.kernels import Kernel, blocks_of, weighted_sums

_MOST_DOUBLINGS = 60


@dataclass(frozen=True, eq=False)
class Window:
    """A kernel at one bandwidth, laid over each target."""

    sources: Cloud
    kernel: Kernel
    bandwidth: float
    targets: np.ndarray
    pairs: float
    radii: np.ndarray | None = None
    """Of each target's kernel, once they are known."""

    @classmethod
    def over(
        cls,
        cloud: Cloud,
        kernel: Kernel,
        bandwidth: float,
        detail: float = math.inf,
        targets: np.ndarray | None = None,
    ) -> "Window":
        """With a finite `detail`, the points under a wide kernel are pooled into cells."""
        cell, kernel = kernel.cell(cloud, bandwidth, detail), kernel.roughly(cloud, detail)
        return cls(
            cloud.pooled(cell),
            kernel,
            kernel.in_cells(bandwidth, cell),
            cloud.points if targets is None else targets,
            kernel.pairs(cloud, bandwidth, cell),
        )

    def sums(self, rows: slice, values: np.ndarray, powers: int = 1) -> tuple[Any, np.ndarray]:
        """For some targets: each power's sums of the sources' `values`, and the radii."""
        widths = [self.bandwidth] if self.radii is None else self.radii[None, rows]
        sums, radii = weighted_sums(
            self.sources, values, self.kernel, self.targets[rows], widths, powers
        )
        return sums[:, 0], radii[0]

    def each(
        self,
        function: Callable[..., Sequence[np.ndarray]],
        values: np.ndarray,
        *shared: Any,
        label: str | None,
    ) -> list[np.ndarray]:
        """Join the arrays of `function(rows, window, values, *shared)` over blocks of targets.

        With no label the caller is a block itself, and the work stays on its thread.
        """
        blocks = blocks_of(len(self.targets), self.pairs, values.shape[1])
        shared = (self, pooled(values, self.sources.cell), *shared)
        if label is None:
            answers = [function(block, *shared) for block in blocks]
        else:
            answers = map_blocks(function, blocks, shared=shared, label=label)
        return [np.concatenate(parts) for parts in zip(*answers, strict=True)]


@dataclass(frozen=True, eq=False)
class Smoother:
    window: Window
    columns: np.ndarray
    inverses: np.ndarray
    """(X'WX)⁻¹ for each target."""
    is_singular: np.ndarray
    covariances: np.ndarray
    """Of the coefficients, for errors of variance 1. Empty unless they were asked for."""

    @classmethod
    def of(cls, window: Window, columns: np.ndarray, with_covariances: bool = False) -> "Smoother":
        radii, *found = window.each(
            _factor,
            systems.pair_products(columns),
            columns.shape[1],
            with_covariances,
            label="Weighing neighbours",
        )
        return cls(replace(window, radii=radii), columns, *found)

    def widened(self) -> "Smoother":
        """With each singular target's radius doubled until its fit can be solved."""
        assert self.window.radii is not None
        radii, inverses = self.window.radii.copy(), self.inverses.copy()
        covariances, left = self.covariances.copy(), np.flatnonzero(self.is_singular)
        for _ in range(_MOST_DOUBLINGS):
            if not left.size:
                break
            radii[left] *= 2
            window = replace(self.window, targets=self.window.targets[left], radii=radii[left])
            wider = Smoother.of(window, self.columns, bool(covariances.size))
            inverses[left] = wider.inverses
            if covariances.size:
                covariances[left] = wider.covariances
            left = left[wider.is_singular]
        inverses[left] = np.nan
        window = replace(self.window, radii=radii)
        return replace(self, window=window, inverses=inverses, covariances=covariances)

    def coefficients(self, responses: np.ndarray, label: str | None) -> np.ndarray:
        """By target, column and response."""
        values = systems.cross_products(self.columns, responses)
        return self.window.each(_solve, values, self.inverses, label=label)[0]

    def leverage(self) -> np.ndarray:
        """The hat matrix's diagonal, where the targets are the fitted points."""
        return quadratic(self.columns, self.inverses)


def quadratic(rows: np.ndarray, matrices: np.ndarray) -> np.ndarray:
    """x'Ax for each row and its matrix."""
    return np.einsum("ni,ni->n", np.einsum("nij,nj->ni", matrices, rows), rows)


def estimates(columns: np.ndarray, coefficients: np.ndarray) -> np.ndarray:
    """x'β for each row and response."""
    return np.einsum("nk,nkp->np", columns, coefficients)


def _factor(
    rows: slice, window: Window, values: np.ndarray, size: int, with_covariances: bool
) -> list[np.ndarray]:
    sums, radii = window.sums(rows, values, 1 + with_covariances)
    inverses, is_singular = systems.inverses(systems.symmetric(sums[0], size))
    if not with_covariances:
        return [radii, inverses, is_singular, np.empty(0)]
    # CC', for C = (X'WX)⁻¹X'W (Fotheringham, Brunsdon and Charlton 2002).
    middle = np.ascontiguousarray(systems.symmetric(sums[1], size).T)
    return [radii, inverses, is_singular, inverses @ middle @ inverses]


def _solve(rows: slice, window: Window, values: np.ndarray, inverses: np.ndarray) -> list[Any]:
    sums = window.sums(rows, values)[0][0]
    sums = sums.reshape(len(sums), inverses.shape[1], -1)
    return [inverses[rows] * sums if inverses.shape[1] == 1 else inverses[rows] @ sums]
