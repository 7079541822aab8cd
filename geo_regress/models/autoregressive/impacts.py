"""Direct, indirect and total effects: what a predictor does once spillover has run its course."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from geo_regress.models.shared.coefficients import coefficient_table
from geo_regress.models.shared.effects import (
    Contrast,
    Outcome,
    describe_effects,
    first_few,
    neighbours_means,
)
from geo_regress.problem.problem import Problem
from geo_regress.result import Tables, TableStyle
from geo_regress.stats.autoregressive.likelihood import Autoregression
from geo_regress.stats.dependence.moran import trace_of_square
from geo_regress.stats.tails import critical_t

_NEARLY_NO_LAG = 1e-3
KINDS = ("direct", "indirect", "total")


@dataclass(frozen=True, eq=False)
class Impacts:
    problem: Problem
    model: Autoregression
    lagged_columns: list[int]

    @cached_property
    def _means(self) -> dict[str, str]:
        return neighbours_means(self.problem.design)

    def of(self, weights: np.ndarray, offset: float = 0) -> tuple[np.ndarray, np.ndarray]:
        """The three effects of a change in X and the offset, with errors by the delta method."""
        own, lagged = np.zeros((2, len(self.model.parameters)))
        own[: len(weights)], lagged[len(weights) : -2] = weights, weights[self.lagged_columns]
        pair, by = np.array([own, lagged]), self.model.multipliers
        direct, direct_slope = np.array(by.direct), np.array(by.direct_slope)
        total, total_slope = np.array(by.total), np.array(by.total_slope)
        if self._means:
            # A feature is no part of its own neighbours' mean, so that acts one step further off.
            is_mean = self._is_mean()
            pair = np.vstack([pair * ~is_mean, pair * is_mean])
            second, second_slope = self._second_order()
            direct, direct_slope = (
                np.r_[direct, direct[1], second],
                np.r_[direct_slope, direct_slope[1], second_slope],
            )
            total, total_slope = np.tile(total, 2), np.tile(total_slope, 2)
        levels = np.array([direct, total - direct, total])
        slopes = np.array([direct_slope, total_slope - direct_slope, total_slope])
        pushes = pair @ self.model.parameters
        pushes[0] += offset
        effects, levels = levels @ pushes, levels @ pair
        levels[:, -2] = slopes @ pushes
        return effects, np.linalg.norm(levels @ self.model.covariance_root, axis=1)

    def _is_mean(self) -> np.ndarray:
        """Which parameters belong to a predictor's own `neighbours()` term, or to its lag."""
        design = self.problem.design
        is_mean = np.zeros(len(design.names), bool)
        for term in design.terms:
            is_mean[term.columns] = set(term.fields) <= set(self._means.values())
        return np.r_[is_mean, is_mean[self.lagged_columns], False, False]

    def _second_order(self) -> tuple[float, float]:
        """The mean diagonal of GW and its slope in ρ, from G = W + ρGW."""
        rho, by = self.model.parameters[-2], self.model.multipliers
        if abs(rho) > _NEARLY_NO_LAG:
            mean = by.direct[1] / rho
            return mean, (by.direct_slope[1] - mean) / rho
        assert self.problem.neighbours is not None
        weights = self.problem.neighbours.matrix
        return trace_of_square(weights) / weights.shape[0], 0

    def bounded(self, weights: np.ndarray, offset: float) -> tuple[float, float, float]:
        """The total effect, with its 95% bounds."""
        effect, error = (each[-1] for each in self.of(weights, offset))
        margin = critical_t(0.95, self.model.df) * error
        return effect, effect - margin, effect + margin

    def in_words(self) -> pd.DataFrame:
        """The rows of `Explanation.effects`."""
        design = self.problem.design
        outcome = Outcome.of(design.formula.response)

        def split(step: Contrast) -> str:
            direct, indirect, _ = map(outcome.change, self.of(step.weights, step.offset)[0])
            return f" in all ({direct} directly, {indirect} through neighbours)"

        return describe_effects(design, self.problem.sample.columns, outcome, self.bounded, split)

    def tables(self) -> Tables:
        design = self.problem.design
        first = int(design.formula.has_intercept)
        units = dict(zip(design.names[first:], np.eye(len(design.names))[first:], strict=True))
        for field, mean in self._means.items():
            if field in units and mean in units:
                units[field] += units.pop(mean)
        if not (names := list(units)):
            return {}
        effects, errors = np.stack([self.of(unit) for unit in units.values()], 2)
        margins = critical_t(0.95, self.model.df) * errors
        columns: dict[str, np.ndarray] = {}
        for kind, effect, margin in zip(KINDS, effects, margins, strict=True):
            columns |= {kind: effect, f"{kind}_margin": margin}
        words = self.in_words()
        caption = (
            "Raise a predictor by 1 in one feature. Direct is the change there, indirect is the "
            "change summed over all the others, and ± gives the 95% interval. Read these, not "
            "the coefficients."
        )
        labels = [f"{name}: {kind}" for name in names for kind in KINDS]
        tests = coefficient_table(labels, effects.T.ravel(), errors.T.ravel(), self.model.df)
        lead = TableStyle(
            "Effects, with spillover", caption, "lead", sentences=first_few(list(words["sentence"]))
        )
        shown = ["estimate", "std_error", "p_value", "low_95", "high_95"]
        return {
            "impacts": (lead, pd.DataFrame(columns, pd.Index(names, name="term"))),
            "impact_tests": (TableStyle("Impact tests"), tests[shown]),
        }
