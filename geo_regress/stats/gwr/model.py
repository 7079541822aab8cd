"""A local model's equations: GWR, GWR with global terms, and multiscale GWR."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from geo_regress.stats.gwr.cloud import Cloud
from geo_regress.stats.gwr.kernels import Kernel
from geo_regress.stats.gwr.smoother import Smoother, Window, estimates

_MOST_SWEEPS, _REMEMBERED_SWEEPS = 200, 8


class SingularFit(ValueError):
    """Some local fits have no unique solution."""

    def __init__(self, bandwidth: float, places: int) -> None:
        super().__init__(f"bandwidth {bandwidth} leaves {places} singular fits")
        self.bandwidth, self.places = bandwidth, places


@dataclass(frozen=True, eq=False)
class Basis:
    """X, and the well-scaled columns X × `transform` that are fitted, with the local ones first."""

    matrix: np.ndarray
    local: Sequence[int]
    is_joint: bool
    """Whether the local columns share one fit and one bandwidth."""

    @cached_property
    def shared(self) -> list[int]:
        """The columns of X whose coefficients are global."""
        return [column for column in range(self.matrix.shape[1]) if column not in self.local]

    @cached_property
    def groups(self) -> list[slice]:
        """The working columns of each smoother."""
        size = len(self.local)
        return [slice(0, size)] if self.is_joint else [slice(j, j + 1) for j in range(size)]

    @cached_property
    def is_centred(self) -> bool:
        return self.local[0] == 0 and bool((self.matrix[:, 0] == 1).all())

    @cached_property
    def transform(self) -> np.ndarray:
        """It also turns working coefficients into those of X."""
        transform, size = np.eye(self.matrix.shape[1]), len(self.local)
        if self.is_centred:
            transform[0, 1:] = -self.matrix[:, 1:].mean(axis=0)
        transform = transform[:, [*self.local, *self.shared]]
        transform /= np.sqrt(np.mean((self.matrix @ transform) ** 2, axis=0))
        if self.is_joint:
            triangle = np.linalg.qr(self.matrix @ transform[:, :size], mode="r")
            transform[:, :size] @= np.linalg.inv(triangle / len(self.matrix) ** 0.5)
        return transform

    @cached_property
    def columns(self) -> tuple[np.ndarray, np.ndarray]:
        return self.working(self.matrix)

    def working(self, matrix: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Rows of X as local and global working columns."""
        size = len(self.local)
        return matrix @ self.transform[:, :size], matrix @ self.transform[:, size:]

    def restored(self, solution: "Solution") -> tuple[np.ndarray, np.ndarray]:
        """The local and the global coefficients, in the units of X."""
        of_local, of_shared = np.hsplit(self.transform, [len(self.local)])
        fixed, local = of_shared @ solution.shared, list(self.local)
        return of_local[local] @ solution.local + fixed[local], fixed[self.shared]

    def coefficients(self, solution: "Solution") -> np.ndarray:
        """Of one response, for each feature and each column of X, global or not."""
        (local, shared), coefficients = self.restored(solution), np.empty(self.matrix.shape)
        coefficients[:, self.local], coefficients[:, self.shared] = local[:, :, 0], shared.T
        return coefficients


@dataclass(frozen=True, eq=False)
class Solution:
    """Working coefficients. The last axis counts the responses."""

    local: np.ndarray
    shared: np.ndarray
    residuals: np.ndarray
    has_converged: bool = True

    def partial(self, basis: Basis, group: slice) -> np.ndarray:
        """What one smoother is fitted to: the response less all other terms."""
        return self.residuals + estimates(basis.columns[0][:, group], self.local[:, group])


@dataclass(frozen=True, eq=False)
class LocalModel:
    cloud: Cloud
    basis: Basis
    kernel: Kernel
    bandwidths: Sequence[float]
    """One for each of the basis's groups."""

    @property
    def is_plain(self) -> bool:
        """Whether one smoother is the whole model."""
        return len(self.bandwidths) == 1 and not self.basis.shared

    def smoothers(
        self,
        detail: float = math.inf,
        targets: np.ndarray | None = None,
        with_covariances: bool = False,
    ) -> list[Smoother]:
        return [
            Smoother.of(
                Window.over(self.cloud, self.kernel, bandwidth, detail, targets),
                self.basis.columns[0][:, group],
                with_covariances,
            )
            for group, bandwidth in zip(self.basis.groups, self.bandwidths, strict=True)
        ]

    def equations(self, detail: float = math.inf, with_covariances: bool = False) -> "Equations":
        smoothers = self.smoothers(detail, None, with_covariances)
        for smoother, bandwidth in zip(smoothers, self.bandwidths, strict=True):
            if smoother.is_singular.any():
                raise SingularFit(bandwidth, int(smoother.is_singular.sum()))
        own, left = self.basis.columns
        absorbed = np.zeros((*own.shape, 0))
        if left.size and len(smoothers) == 1:
            absorbed = smoothers[0].coefficients(left, "Fitting the global terms")
            left = left - estimates(own, absorbed)
            if np.linalg.eigvalsh(left.T @ left)[0] < 1e-10 * len(left):
                raise SingularFit(self.bandwidths[0], len(left))
        return Equations(self.basis, smoothers, absorbed, left, np.linalg.pinv(left))


@dataclass(frozen=True, eq=False)
class Equations:
    basis: Basis
    smoothers: list[Smoother]
    absorbed: np.ndarray
    """With one smoother, its coefficients for each global column."""
    left: np.ndarray
    """The global columns, less what that smoother takes up of them."""
    projector: np.ndarray

    def solve(
        self,
        responses: np.ndarray,
        label: str | None,
        tolerance: float = 1e-8,
        start: np.ndarray | None = None,
    ) -> Solution:
        if len(self.smoothers) > 1:
            return self._backfit(responses, label, tolerance, start)
        local = self.smoothers[0].coefficients(responses, label)
        residuals = responses - estimates(self.basis.columns[0], local)
        # Mixed GWR (Fotheringham, Brunsdon and Charlton 2002; Speckman 1988).
        shared = self.projector @ residuals
        if shared.size:
            local, residuals = local - self.absorbed @ shared, residuals - self.left @ shared
        return Solution(local, shared, residuals)

    def completed(self, responses: np.ndarray, local: np.ndarray) -> Solution:
        """Multiscale local coefficients, with the global ones that suit them."""
        residuals = responses - estimates(self.basis.columns[0], local)
        shared = self.projector @ residuals
        return Solution(local, shared, residuals - self.left @ shared)

    def _backfit(
        self, responses: np.ndarray, label: str | None, tolerance: float, start: np.ndarray | None
    ) -> Solution:
        """Fit each term to what the others leave (Fotheringham, Yang and Kang 2017)."""
        own = self.basis.columns[0]

        def sweep(before: np.ndarray) -> np.ndarray:
            local, residuals = before.copy(), self.completed(responses, before).residuals
            for j, smoother in enumerate(self.smoothers):
                residuals += own[:, j, None] * local[:, j]
                local[:, j] = smoother.coefficients(residuals, label)[:, 0]
                residuals -= own[:, j, None] * local[:, j]
            return local

        if start is None:
            start = global_start(self.basis, responses)
        local, has_converged = _fixed_point(sweep, start, tolerance)
        return replace(self.completed(responses, local), has_converged=has_converged)


def global_start(basis: Basis, responses: np.ndarray) -> np.ndarray:
    """Local coefficients that all equal those of least squares."""
    overall = np.linalg.lstsq(np.hstack(basis.columns), responses)[0]
    return np.repeat(overall[None, : len(basis.local)], len(responses), axis=0)


def _fixed_point(
    step: Callable[[np.ndarray], np.ndarray], start: np.ndarray, tolerance: float
) -> tuple[np.ndarray, bool]:
    """Iterate with Anderson's (1965) acceleration, which correlated predictors need."""
    images, moves = np.empty((2, _REMEMBERED_SWEEPS, start.size))
    gram, point = np.zeros((_REMEMBERED_SWEEPS,) * 2), start
    for done in range(_MOST_SWEEPS):
        slot, kept = done % _REMEMBERED_SWEEPS, min(done + 1, _REMEMBERED_SWEEPS)
        images[slot] = (image := step(point)).ravel()
        np.subtract(images[slot], point.ravel(), out=moves[slot])
        gram[slot, :kept] = gram[:kept, slot] = moves[:kept] @ moves[slot]
        if gram[slot, slot] <= tolerance**2 * (images[slot] @ images[slot]):
            return image, True
        # The mix of the remembered steps, summing to 1, whose move is shortest.
        scale = np.diag(gram)[:kept] ** -0.5
        scaled = gram[:kept, :kept] * np.outer(scale, scale) + 1e-12 * np.eye(kept)
        mix = scale * np.linalg.solve(scaled, scale)
        point = (mix / mix.sum() @ images[:kept]).reshape(start.shape)
    return image, False
