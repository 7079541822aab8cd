"""Standard errors, effective parameters and tests for a local model.

What each smoother would give by itself is known exactly. Probes supply only the difference that
the other terms make (Yu et al. 2020 carry the whole n-by-n hat matrix instead).
"""

from dataclasses import dataclass

import numpy as np
from scipy import sparse, special

from geo_regress.parallel import map_blocks
from geo_regress.stats.dependence.quadratic import RatioTest
from geo_regress.stats.gwr.model import Equations, LocalModel
from geo_regress.stats.gwr.probes import Probes, traces
from geo_regress.stats.gwr.smoother import estimates
from geo_regress.stats.tails import two_sided_normal

EXACT_UP_TO = 512
_TESTED_PLACES = 1024


@dataclass(frozen=True, eq=False)
class Inference:
    """Variances are for errors of variance 1, and coefficients are in the units of X."""

    variances: np.ndarray
    """Of each local coefficient."""
    mean_root: np.ndarray
    """L, where LL' is the covariance of each column's mean or global coefficient."""
    leverage: np.ndarray
    parameters: np.ndarray
    """The effective number for each smoother."""
    surfaces: np.ndarray
    """The probes' local coefficients at the tested places."""
    residuals: np.ndarray
    """The probes'."""

    @property
    def residual_df(self) -> float:
        """tr((I - S)'(I - S)): the expected residual sum of squares."""
        return float(np.einsum("ij,ij->", self.residuals, self.residuals, dtype=float))

    def variation(self, local: np.ndarray, noise: float) -> tuple[np.ndarray, np.ndarray]:
        """For each column, the variance of its coefficients over what noise would give, and the
        p-value of that: the F3 test of Leung, Mei and Zhang (2000a)."""
        local, found = _tested(local), []
        for column in range(local.shape[1]):
            surface = self.surfaces[:, column] - self.surfaces[:, column].mean(axis=0)
            trace, squares = traces(surface.T @ surface, len(self.leverage))
            ratio = local[:, column].var() * len(local) / (trace * noise) if squares else 0
            df = trace**2 / squares if squares else 1
            found.append((ratio, special.fdtrc(df, self.residual_df, ratio)))
        ratios, p_values = np.transpose(found)
        return ratios, p_values

    def moran(self, residuals: np.ndarray, weights: sparse.csr_array) -> RatioTest | None:
        """Moran's I with the moments of this fit's residuals (Leung, Mei and Zhang 2000b)."""
        scale, probed = len(residuals) / weights.sum(), self.residuals
        crossed = scale * (probed.T @ (weights.astype(probed.dtype) @ probed)).astype(float)
        gram = (probed.T @ probed).astype(float)
        expectation = float(np.trace(crossed) / np.trace(gram))
        squares = traces((crossed + crossed.T) / 2 - expectation * gram, len(residuals))[1]
        total, spread = traces(gram, len(residuals))
        if (variance := 2 * squares / (total**2 + 2 * spread)) < 1e-12:
            return None
        statistic = float(scale * residuals @ (weights @ residuals) / (residuals @ residuals))
        z = (statistic - expectation) / variance**0.5
        return RatioTest(statistic, expectation, variance, z, float(two_sided_normal(z)), None)


def probe_count(model: LocalModel) -> int:
    n = len(model.cloud)
    if model.is_plain:  # Its local figures need none.
        return n if n <= 256 else 64
    return n if n <= EXACT_UP_TO else 256


def infer(model: LocalModel, equations: Equations, seed: int) -> Inference:
    """`equations` are exact, and have their covariances."""
    basis, probes = model.basis, Probes.of(model, probe_count(model), seed)
    blocks = probes.blocks()
    answers = map_blocks(
        _probe, blocks, shared=(probes, model.is_plain), label="Finding standard errors"
    )
    parts = list(zip(*answers, strict=True))
    means, overall, surfaces, residuals = (np.concatenate(part, axis=-1) for part in parts[:4])
    hat = np.zeros((len(model.cloud), len(basis.groups) + 1))
    variances, to_local = np.zeros(basis.columns[0].shape), basis.transform[list(basis.local)]
    for j, (group, smoother) in enumerate(zip(basis.groups, equations.smoothers, strict=True)):
        hat[:, j] = smoother.leverage()
        variances += np.sum(to_local[:, group] @ smoother.covariances * to_local[:, group], axis=2)
    if not model.is_plain:
        together, alone, more_hat = (sum(part) for part in parts[4:])
        variances *= together / alone
        hat += more_hat
    # Least squares, whose variances are known, shows how far the probes are off.
    known = np.sum((basis.transform @ np.linalg.pinv(np.hstack(basis.columns))) ** 2, axis=1)
    mean_root = means * np.sqrt(known / np.sum(overall**2, axis=1))[:, None]
    return Inference(
        variances, mean_root, hat.sum(axis=1), hat.sum(axis=0)[:-1], surfaces, residuals
    )


def _tested(rows: np.ndarray) -> np.ndarray:
    return rows[:: len(rows) // _TESTED_PLACES + 1].copy()


def _probe(block: range, probes: Probes, is_plain: bool) -> list[np.ndarray]:
    basis = probes.equations.basis
    (own, others), (responses, solution) = basis.columns, probes.fitted(block)
    local, shared = basis.restored(solution)
    means = np.empty((len(basis.transform), len(block)))
    means[list(basis.local)], means[basis.shared] = local.mean(axis=0), shared
    overall = basis.transform @ np.linalg.lstsq(np.hstack(basis.columns), responses)[0]
    found = [means, overall, _tested(local), solution.residuals.astype(np.float32)]
    if is_plain:
        return found
    alone, hat = np.zeros(own.shape), []
    to_local = basis.transform[list(basis.local)]
    for group, smoother in zip(basis.groups, probes.equations.smoothers, strict=True):
        single = smoother.coefficients(responses, None)
        roots = np.einsum("nip,njp->nij", single, single)
        alone += np.sum(to_local[:, group] @ roots * to_local[:, group], axis=2)
        hat.append(estimates(own[:, group], solution.local[:, group] - single))
    hat.append(others @ solution.shared)
    more_hat = np.column_stack([np.einsum("np,np->n", part, responses) for part in hat])
    return [*found, np.einsum("nkp,nkp->nk", local, local), alone, more_hat]
