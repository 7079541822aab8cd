"""The matrix I - ρW, kept sparse: its determinant, and the traces of G = W(I - ρW)⁻¹."""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.polynomial import Polynomial
from scipy import sparse
from scipy.sparse import csgraph, linalg

from geo_regress.stats.dependence.moran import trace_of_square

# Up to here, traces are summed over every unit vector. Beyond, seeded random vectors stand in.
EXACT_UP_TO = 400
# A spatial parameter stays below this share of the value at which I - ρW is singular.
BOUND = 0.999
_SERIES_TERMS = 50


class AtBound(ValueError):
    """A spatial parameter ran to the edge of its range."""

    def __init__(self, value: float) -> None:
        super().__init__(f"the spatial parameter reached {value}")
        self.value = value


@dataclass(frozen=True, eq=False)
class Factors:
    """The LU factors of I - ρW, with its rows and columns in `order`."""

    lu: Any
    order: np.ndarray

    @cached_property
    def log_determinant(self) -> float:
        return float(np.log(np.abs(self.lu.U.diagonal())).sum())

    def solve(self, values: np.ndarray, transposed: bool = False) -> np.ndarray:
        solution = np.empty(values.shape)
        solution[self.order] = self.lu.solve(values[self.order], "T" if transposed else "N")
        return solution


@dataclass(frozen=True, eq=False)
class Traces:
    of_g: float
    of_square: float
    """tr(GG)."""
    information: float
    """tr(GG + G'G)."""
    with_weights: float
    """tr(WG + W'G)."""


class SpatialFilter:
    """For weights that are zero or more, with a zero diagonal."""

    def __init__(self, weights: sparse.csr_array, seed: int = 0) -> None:
        self.weights, self.seed, self.n = weights, seed, weights.shape[0]
        self._is_ordered = False

    @property
    def is_exact(self) -> bool:
        return self.n <= EXACT_UP_TO

    @cached_property
    def reach(self) -> float:
        """One over W's largest eigenvalue: the size of ρ at which spillover stops fading."""
        totals = self.weights.sum(axis=1)
        if np.ptp(totals[totals > 0]) < 1e-9 * totals.max():
            return float(1 / totals.max())
        shifted = self.weights / totals.max() + sparse.eye_array(self.n)
        largest = linalg.eigs(shifted, 1, v0=np.ones(self.n), tol=1e-7, return_eigenvectors=False)
        return float(1 / (totals.max() * max(largest[0].real - 1, 1e-3)))

    @cached_property
    def crossed(self) -> float:
        """tr(WW)."""
        return trace_of_square(self.weights)

    @property
    def information(self) -> float:
        """tr(WW + W'W)."""
        return self.crossed + float(self.weights.data @ self.weights.data)

    @cached_property
    def _arranged(self) -> tuple[sparse.csc_array, np.ndarray]:
        """W with neighbours near each other in memory, and that order."""
        order = csgraph.reverse_cuthill_mckee(self.weights, symmetric_mode=False)
        return self.weights[order][:, order].tocsc(), order

    def factor(self, rho: float) -> Factors:
        factors = self._factor(rho)
        self._keep_order(factors)
        return factors

    def factor_with_slope(self, rho: float, step: float) -> tuple[Factors, float]:
        """The factors at ρ, and the slope of the log-determinant from there to ρ + step."""
        _ = self._arranged
        with ThreadPoolExecutor(1) as pool:
            # SuperLU ties its memory to the thread, so only a number leaves the other one.
            beyond = pool.submit(lambda: self._factor(rho + step).log_determinant)
            factors = self._factor(rho)
            slope = -(factors.log_determinant - beyond.result()) / step
        self._keep_order(factors)
        return factors, slope

    def _factor(self, rho: float) -> Factors:
        weights, order = self._arranged
        # Within the bound I - ρW is an H-matrix, which needs no pivoting (Funderlic et al. 1982).
        lu = linalg.splu(
            # At exactly zero the links would vanish, and with them the order that suits them.
            sparse.eye_array(self.n, format="csc") - (rho or 1e-300) * weights,
            "NATURAL" if self._is_ordered else "MMD_AT_PLUS_A",
            diag_pivot_thresh=0,
            relax=1,
            panel_size=1 if self.n < 300_000 else 8,
            options={"SymmetricMode": True},
        )
        return Factors(lu, order)

    def _keep_order(self, factors: Factors) -> None:
        """The order that keeps the factors sparse is the same for every ρ."""
        if not self._is_ordered:
            (weights, order), better = self._arranged, np.argsort(factors.lu.perm_c)
            self._arranged = weights[better][:, better], order[better]
            self._is_ordered = True

    @cached_property
    def rough_log_determinant(self) -> Polynomial:
        """-Σ ρʲ tr(Wʲ) / j, with the higher traces sampled (Barry and Pace 1999)."""
        probes = self._probes(50_000, 1)
        scaled, powered = self._arranged[0] * self.reach, probes
        traces = [np.vdot(probes, powered := scaled @ powered) for _ in range(_SERIES_TERMS)]
        traces[:2] = 0, self.crossed * self.reach**2
        terms = -np.array(traces) / np.arange(1, _SERIES_TERMS + 1)
        return Polynomial([0, *terms], domain=[-self.reach, self.reach])

    def traces(self, factors: Factors, known: tuple[float, float] | None = None) -> Traces:
        """`known` is tr(G) and tr(GG), where determinants have given them.

        Only what those leave open is sampled (Hutchinson 1990): tr(G'G) - tr(GG), which is
        |G - G'|² / 2, and the correlation of W + W' with G + G'. Both have little noise.
        """
        probes = np.eye(self.n) if self.is_exact else self._probes(100_000, 2)
        lagged = self.weights.T @ probes
        forward, backward = self.weights @ factors.solve(probes), factors.solve(lagged, True)
        if known is None or self.is_exact:
            known = float(np.vdot(probes, forward)), float(np.vdot(forward, backward))
        information = 2 * known[1] + float(np.sum((forward - backward) ** 2)) / 2
        first, second = self.weights @ probes + lagged, forward + backward
        correlation = np.vdot(first, second) / np.linalg.norm(first) / np.linalg.norm(second)
        return Traces(*known, information, correlation * (information * self.information) ** 0.5)

    def _probes(self, cells: int, least: int) -> np.ndarray:
        """Z such that ZZ' averages to I."""
        width = min(max(cells // self.n, least), 64)
        signs = np.random.default_rng(self.seed).integers(2, size=(self.n, width))
        return (2 * signs - 1) / width**0.5


@dataclass(frozen=True, eq=False)
class Peak:
    rho: float
    log_determinant: float
    factors: Factors
    traces: Traces


def maximise(spatial: SpatialFilter, profile: Callable[[float], tuple[float, float]]) -> Peak:
    """The ρ that maximises log|I - ρW| plus `profile`, which gives its own value and slope.

    The rough log-determinant guides the search. Exact slopes correct it, by the secant method,
    so that two or three rounds of factoring are enough.
    """
    rough, limit = spatial.rough_log_determinant, BOUND * spatial.reach
    rough_slope = rough.deriv()
    grid = np.linspace(-limit, limit, 21)
    top = int(np.argmax([profile(rho)[0] + rough(rho) for rho in grid]))
    around = grid[max(top - 1, 0)], grid[min(top + 1, len(grid) - 1)]
    rho = _falling_root(lambda rho: profile(rho)[1] + rough_slope(rho), *around, 1e-5 * limit)

    low, high, bend, last = -limit, limit, 0.0, None
    for _ in range(100):
        room = spatial.reach - abs(rho)
        factors, slope = spatial.factor_with_slope(rho, 1e-5 * room)
        at = rho + 0.5e-5 * room
        gap = slope - rough_slope(at)
        is_near = last is not None and abs(at - last[0]) < 0.02 * room
        if last and abs(at - last[0]) > 1e-7 * room:
            bend = (gap - last[1]) / (at - last[0])
        last, exact_slope = (at, gap), rough_slope + _line(rough_slope, at, gap, bend)

        def score(rho: float, exact_slope: Polynomial = exact_slope) -> float:
            return float(profile(rho)[1] + exact_slope(rho))

        low, high = (rho, high) if score(rho) > 0 else (low, rho)
        if high <= -limit or low >= limit:
            raise AtBound(rho)
        best = _falling_root(score, low, high, 1e-12 * limit)
        if is_near and abs(best - rho) <= (1e-8 if spatial.is_exact else 2e-5) * room:
            log_determinant = factors.log_determinant + (best - rho) * exact_slope((best + rho) / 2)
            known = -exact_slope(best), -exact_slope.deriv()(best)
            return Peak(best, log_determinant, factors, spatial.traces(factors, known))
        has_overshot = best in (low, high) and best != rho and abs(best) < limit
        rho = (low + high) / 2 if has_overshot else best
        del factors
    raise AtBound(rho)


def _line(like: Polynomial, at: float, value: float, slope: float) -> Polynomial:
    return value + slope * (Polynomial.identity(like.domain) - at)


def _falling_root(
    function: Callable[[float], float], low: float, high: float, tolerance: float
) -> float:
    """Where `function` falls through zero, or the end that it never crosses before.

    By the Illinois method (Dowell and Jarratt 1971), as scipy.optimize is slow to import.
    """
    (old, at_old), (new, at_new) = (low, function(low)), (high, function(high))
    if at_old <= 0 or at_new >= 0:
        return low if at_old <= 0 else high
    while at_new and abs(new - old) > tolerance:
        between = new - at_new * (new - old) / (at_new - at_old)
        at_between = function(between)
        old, at_old = (new, at_new) if at_between * at_new < 0 else (old, at_old / 2)
        new, at_new = between, at_between
    return float(new)
