"""The sampling behaviour of a linear fit, found by fitting it to probes in place of the response.

Probe c holds a random sign at every point whose row is c modulo the number of probes, and zero
elsewhere (Bekas, Kokiopoulou and Saad 2007). Sums of squares over the probes then estimate
variances without bias, near points never disturb each other, and with a probe for every point
the answers are exact.
"""

from dataclasses import dataclass

import numpy as np

from geo_regress.stats.gwr.model import Equations, LocalModel, Solution

_CELLS_PER_BLOCK, _MOST_PER_BLOCK, _LEAST_PER_BLOCK = 4_000_000, 64, 8
DETAIL = 128


@dataclass(frozen=True, eq=False)
class Probes:
    equations: Equations
    signs: np.ndarray
    count: int

    @classmethod
    def of(cls, model: LocalModel, count: int, seed: int) -> "Probes":
        n = len(model.cloud)
        equations = model.equations(DETAIL if count < n else np.inf)
        return cls(equations, np.random.default_rng(seed).choice([-1.0, 1.0], n), min(count, n))

    def blocks(self, targets: int = 0) -> list[range]:
        cells = max(len(self.signs), targets) * len(self.equations.basis.local)
        step = int(np.clip(_CELLS_PER_BLOCK // cells, _LEAST_PER_BLOCK, _MOST_PER_BLOCK))
        return [range(self.count)[start : start + step] for start in range(0, self.count, step)]

    def fitted(self, block: range) -> tuple[np.ndarray, Solution]:
        """Some probes and their fits, worked out on the calling thread."""
        n = len(self.signs)
        responses = np.equal.outer(np.arange(n) % self.count, block) * self.signs[:, None]
        return responses, self.equations.solve(responses, None, 1e-6 if self.count == n else 3e-3)


def traces(gram: np.ndarray, n: int) -> tuple[float, float]:
    """tr(A) and tr(AA) of a symmetric n-by-n matrix, from Z'AZ for the probes Z."""
    share, on_diagonal = len(gram) / n, float(np.sum(np.diag(gram) ** 2))
    between = float(np.sum(gram**2)) - on_diagonal
    # Pairs of points in one probe are taken to be like those in two.
    squares = between * (1 + (1 - share) / (len(gram) - 1)) + share * on_diagonal
    return float(np.trace(gram)), squares
