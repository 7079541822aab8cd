"""A local model fitted to its response, with all that is needed to judge it."""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from geo_regress.stats.gwr.diagnostics import LocalDiagnostics, diagnose
from geo_regress.stats.gwr.inference import Inference, infer
from geo_regress.stats.gwr.model import Solution
from geo_regress.stats.gwr.selection import Selection
from geo_regress.stats.tails import critical_t

# Bandwidths whose kernels differ this much in area count as separate tries of a test.
_DISTINCT_SCALES = 3


@dataclass(frozen=True, eq=False)
class LocalFit:
    selection: Selection
    solution: Solution
    inference: Inference
    diagnostics: LocalDiagnostics

    @classmethod
    def of(cls, selection: Selection, response: np.ndarray, seed: int) -> "LocalFit":
        model = selection.model
        equations = model.equations(with_covariances=True)
        solution = equations.solve(response[:, None], "Fitting", start=selection.start)
        inference = infer(model, equations, seed)
        return cls(selection, solution, inference, diagnose(model, equations, response, solution))

    @property
    def residuals(self) -> np.ndarray:
        return self.solution.residuals[:, 0]

    @property
    def rss(self) -> float:
        return float(self.residuals @ self.residuals)

    @property
    def parameters(self) -> float:
        """The trace of the hat matrix."""
        return float(self.inference.leverage.sum())

    @property
    def df(self) -> float:
        return len(self.residuals) - self.parameters

    @property
    def variance(self) -> float:
        return self.rss / self.df

    @cached_property
    def coefficients(self) -> np.ndarray:
        return self.selection.model.basis.coefficients(self.solution)

    @property
    def local(self) -> np.ndarray:
        return self.coefficients[:, self.selection.model.basis.local]

    @cached_property
    def standard_errors(self) -> np.ndarray:
        return np.sqrt(self.variance * self.inference.variances)

    def corrected_levels(self, level: float) -> tuple[np.ndarray, np.ndarray]:
        """For each local column, the level and critical t that allow for testing everywhere.

        da Silva and Fotheringham (2016), and Yu et al. (2020) for several bandwidths.
        """
        basis = self.selection.model.basis
        columns = len(basis.local) // len(basis.groups)
        tests = np.repeat(self.inference.parameters / columns, columns)
        if basis.is_centred:  # The intercept takes on each slope times its predictor's mean.
            tests[0] = tests.max()
        levels = level / np.maximum(tests, 1)
        return levels, np.array([critical_t(1 - each, len(self.residuals) - 1) for each in levels])

    def variation(self) -> tuple[np.ndarray, np.ndarray]:
        """Each local column's F ratio and p-value against a constant coefficient."""
        noise = max(self.rss / self.inference.residual_df, self.diagnostics.scatter or 0)
        ratios, p_values = self.inference.variation(self.local, noise)
        if self.selection.curves:
            # The search favours the scale at which noise looks most like a pattern (Šidák 1967).
            # Columns that share a bandwidth share the say in it.
            scales = max(math.log(len(self.residuals) / 10, _DISTINCT_SCALES), 1)
            tries = 1 + (scales - 1) * len(self.selection.curves) / len(p_values)
            p_values = -np.expm1(tries * np.log1p(-p_values.clip(max=1 - 1e-16)))
        return ratios, p_values
