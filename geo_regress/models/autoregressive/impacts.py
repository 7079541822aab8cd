"""Direct, indirect and total effects: what a predictor does once spillover has run its course."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from geo_regress.models.shared.coefficients import coefficient_table
from geo_regress.models.shared.effects import Contrast, Outcome, describe_effects, first_few
from geo_regress.problem.problem import Problem
from geo_regress.result import Tables, TableStyle
from geo_regress.stats.autoregressive.likelihood import Autoregression
from geo_regress.stats.tails import critical_t

KINDS = ("direct", "indirect", "total")


@dataclass(frozen=True, eq=False)
class Impacts:
    problem: Problem
    model: Autoregression
    lagged_columns: list[int]

    def of(self, weights: np.ndarray, offset: float = 0) -> tuple[np.ndarray, np.ndarray]:
        """The three effects of a change in X and the offset, with errors by the delta method."""
        own, lagged = np.zeros((2, len(self.model.parameters)))
        own[: len(weights)], lagged[len(weights) : -2] = weights, weights[self.lagged_columns]
        pair, by = np.array([own, lagged]), self.model.multipliers
        levels, slopes = (
            np.array([direct, np.subtract(total, direct), total])
            for direct, total in ((by.direct, by.total), (by.direct_slope, by.total_slope))
        )
        pushes = pair @ self.model.parameters + np.array([offset, 0])
        effects, levels = levels @ pushes, levels @ pair
        levels[:, -2] = slopes @ pushes
        return effects, np.linalg.norm(levels @ self.model.covariance_root, axis=1)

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
        if not (names := list(design.names[first:])):
            return {}
        effects, errors = np.stack([self.of(unit) for unit in np.eye(len(design.names))[first:]], 2)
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
