"""The spatial lag, error, Durbin, SLX and combined models: their figures, checks and words."""

import math
from dataclasses import asdict, dataclass, replace
from functools import cached_property, partial
from typing import Any, ClassVar

import numpy as np
import pandas as pd
from scipy import sparse

from geo_regress.checks import autoregressive, independence, specification
from geo_regress.checks.remedies import Remedies, Remedy
from geo_regress.figures import SIGNIFICANCE, p_phrase, rounded
from geo_regress.journal import step
from geo_regress.models.autoregressive import forms
from geo_regress.models.autoregressive.estimator import SpatialEstimator
from geo_regress.models.autoregressive.forms import Form, Solution
from geo_regress.models.autoregressive.impacts import Impacts
from geo_regress.models.autoregressive.remedies import DependenceRemedies, SlxRemedies
from geo_regress.models.protocols import Method, Particulars, Residuals
from geo_regress.models.shared.baseline import design_notes
from geo_regress.models.shared.coefficients import PSEUDO_R2, coefficient_table, equation_of
from geo_regress.models.shared.explanation import explain, linear_parts
from geo_regress.models.shared.residual_fields import influence_fields
from geo_regress.models.shared.standard_errors import chosen_covariance
from geo_regress.notes import Note
from geo_regress.problem.problem import Problem
from geo_regress.result import Check, Explanation, Headline, Tables, TableStyle
from geo_regress.stats.autoregressive.likelihood import without_dependence
from geo_regress.stats.dependence.moran import (
    SpatialDependence,
    moran_statistic,
    spatial_dependence,
)
from geo_regress.stats.dependence.quadratic import RatioTest
from geo_regress.stats.linear import diagnostics, goodness
from geo_regress.stats.linear.covariance import wald
from geo_regress.stats.tails import chi_squared_test, critical_t

_CHECKS = (
    *("reset", "collinearity", "moran", "durbin_watson", "koenker", "breusch_pagan"),
    *("jarque_bera", "influence", "sample_size", "effects"),
)
_HEADLINE = (
    PSEUDO_R2,
    Headline("rho", "Spillover", "Rho: 0 is none"),
    Headline("lambda", "Shared error", "Lambda: 0 is none"),
)
_MEANINGS = {
    "rho": "Rho is the share of its neighbours' values that a feature takes on.",
    "lambda": "Lambda is the share of its neighbours' errors that a feature has too.",
}


@dataclass(frozen=True, eq=False)
class SpatialEstimate:
    """A model with ρ, λ or both."""

    retests_moran: ClassVar[bool] = False

    solution: Solution
    lead_tables: Tables | None = None
    """For a caller that chose this model, to say why."""

    @property
    def problem(self) -> Problem:
        return self.solution.problem

    def refit(self, problem: Problem) -> "SpatialEstimate":
        return estimate_of(forms.solved(self.solution.form, problem))

    def coefficients(self) -> pd.DataFrame:
        return self.solution.coefficients()

    def p_values(self, errors: str) -> np.ndarray | None:
        return None

    def moran(self, weights: sparse.csr_array) -> RatioTest | None:
        return None

    def estimator(self, with_bounds: bool = True) -> SpatialEstimator:
        return self.solution.estimator()

    def residuals(self) -> Residuals:
        solution, fit = self.solution, self.solution.model.filtered
        spread = diagnostics.heteroskedasticity(
            fit, solution.equation.matrix, solution.form.has_error
        )
        return Residuals(fit.residuals, fit, self._influence, spread=spread)

    def particulars(self) -> Particulars:
        solution, design = self.solution, self.problem.design
        form, strengths = solution.form, self._strengths()
        statistics, tables = self._statistics(strengths), dict(self.lead_tables or {})
        if form.spills_over:
            tables |= self._impacts.tables()
        if len(strengths):
            caption = " ".join(_MEANINGS[name] for name in strengths.index)
            tables["dependence"] = (TableStyle("Spatial dependence", caption, "body"), strengths)
        overlap = diagnostics.collinearity(
            solution.baseline, [term.columns for term in design.terms]
        )
        p_values = self._term_p_values()
        return Particulars(
            model=form.name,
            title=f"{form.title}, by moments" if solution.is_by_moments else form.title,
            equation=equation_of(design.formula, statistics, solution.model.df),
            statistics=statistics,
            headline=_HEADLINE,
            check_order=_CHECKS,
            checks={
                "collinearity": specification.collinearity(design, overlap, p_values),
                "moran": self._moran_check(),
                "effects": specification.clear_effects(design, p_values),
            },
            remedies=self._remedies,
            features=influence_fields(solution.model.filtered, self._influence),
            tables=tables,
            notes=(*design_notes(design), *solution.notes, *map(Note, self._notes())),
            conclusion=self._conclusion(statistics),
        )

    def explanation(self) -> Explanation:
        problem, solution, model = self.problem, self.solution, self.solution.model
        estimated = problem.design.observed - model.filtered.residuals
        margin = critical_t(0.95, model.df) * self._goodness()["residual_se"]
        parts = linear_parts(problem, model.coefficients[: solution.baseline.k])
        parts["the neighbours"] = estimated - sum(parts.values())
        found = explain(
            problem,
            contributions=parts,
            standardised=self._influence.standardised,
            estimate_effect=self._impacts.bounded,
            importance={},
            bounds=(estimated - margin, estimated + margin),
        )
        return (
            replace(found, effects=self._impacts.in_words()) if solution.form.spills_over else found
        )

    @property
    def pattern_p_value(self) -> float | None:
        """Of the test that no spatial pattern is left."""
        test = self.solution.model.remaining
        return test.p_value if test else None

    @property
    def wider_neighbours(self) -> dict[str, Any]:
        """The options for more of them, if the errors seem to reach past the present ones.

        Such errors make λ overshoot, which leaves Moran's I below zero.
        """
        weights, places = self.solution.equation.spatial.weights, self.problem.places
        wider, p_value = 3 * round(weights.nnz / weights.shape[0]), self.pattern_p_value
        if (
            p_value is None
            or p_value >= SIGNIFICANCE
            or not places
            or wider > min(len(places) / 4, 100)
        ):
            return {}
        has_overshot = self._moran_statistic < 0 < self.solution.model.parameters[-1]
        return {"weights": f"knn:{wider}", "weights_id": None} if has_overshot else {}

    @cached_property
    def _moran_statistic(self) -> float:
        solution = self.solution
        return moran_statistic(solution.model.filtered.residuals, solution.equation.spatial.weights)

    def _moran_check(self) -> Check:
        assert self.problem.neighbours is not None
        statistic, test = self._moran_statistic, self.solution.model.remaining
        check = autoregressive.remaining(statistic, test, self.problem.neighbours.description)
        if check.status != "fail":
            return check
        if wider := self.wider_neighbours:
            remedy = Remedy("Give each feature more neighbours.", wider)
            return remedy.on(check, "A pattern wider than the neighbours is left.")
        return self._remedies.for_clustering(statistic, "").on(check)

    @property
    def _remedies(self) -> Remedies:
        return DependenceRemedies(solution=self.solution)

    @cached_property
    def _influence(self) -> diagnostics.Influence:
        return diagnostics.influence(self.solution.model.filtered)

    @cached_property
    def _impacts(self) -> Impacts:
        return Impacts(self.problem, self.solution.model, self.solution.lagged_columns)

    def _strengths(self) -> pd.DataFrame:
        model, form = self.solution.model, self.solution.form
        table = coefficient_table(
            list(_MEANINGS), model.parameters[-2:], model.standard_errors[-2:], model.df
        )
        table = table.loc[
            [form.has_lag, form.has_error],
            ["estimate", "std_error", "p_value", "low_95", "high_95"],
        ]
        reach = self.solution.equation.spatial.reach
        table[["low_95", "high_95"]] = table[["low_95", "high_95"]].clip(-reach, reach)
        return table.rename_axis("parameter")

    def _goodness(self) -> dict[str, float]:
        fit, observed = self.solution.model.filtered, self.solution.equation.observed
        with np.errstate(invalid="ignore"):
            pseudo_r2 = np.corrcoef(observed, observed - fit.residuals)[0, 1] ** 2
        variance = fit.rss / fit.n
        return {"pseudo_r2": pseudo_r2, "sigma2": variance, "residual_se": math.sqrt(variance)}

    def _statistics(self, strengths: pd.DataFrame) -> dict[str, float]:
        solution, baseline = self.solution, self.solution.baseline
        n, size, likelihood = baseline.n, solution.size, solution.model.log_likelihood
        statistics = {
            "n": n,
            "df_model": size - 1 - solution.model.filtered.has_intercept,
            **self._goodness(),
        }
        for name, row in strengths.iterrows():
            statistics[name] = row["estimate"]
            statistics |= {f"{name}_{key}": row[key] for key in ("std_error", "p_value")}
        gain = likelihood - goodness.log_likelihood(baseline.rss, n)
        against_ols = chi_squared_test(2 * gain, size - 1 - baseline.k)
        if solution.form.has_lag and solution.form.lags_predictors:
            without_rho = goodness.log_likelihood(solution.equation.filtered(0, 0).rss, n)
            statistics["lr_against_slx"] = 2 * (likelihood - without_rho)
        return statistics | {
            "log_likelihood": likelihood,
            **asdict(goodness.criteria(likelihood, size, n)),
            "lr": against_ols.statistic,
            "lr_p_value": against_ols.p_value,
        }

    def _term_p_values(self) -> dict[str, float]:
        """Each term's own columns are tested together with their neighbours' means."""
        model, width = self.solution.model, self.solution.baseline.k
        lagged, p_values = np.array(self.solution.lagged_columns, int), {}
        for term in self.problem.design.terms:
            own = np.arange(width)[term.columns]
            rows = np.append(own, width + np.flatnonzero(np.isin(lagged, own)))
            root = model.covariance_root[rows]
            if test := wald(model.parameters[rows], root @ root.T, model.df):
                p_values[term.label] = test.p_value
        return p_values

    def _notes(self) -> list[str]:
        solution, form, notes = self.solution, self.solution.form, []
        if not form.is_least_squares:
            what = "values" if form.has_lag else "errors"
            notes.append(
                f"The residuals that are tested, mapped and written are the innovations: what is "
                f"left after the predictors and the neighbours' {what}. The estimates include both."
            )
        if solution.is_by_moments:
            notes.append(
                "Standard errors allow for unequal variance. There is no likelihood or AIC."
            )
        alone = int(np.count_nonzero(np.diff(solution.equation.spatial.weights.indptr) == 0))
        if alone and form.spills_over:
            notes.append(
                f"An island's neighbours count as zero, which can bias spillover: {alone:,} here."
            )
        return notes

    def _conclusion(self, statistics: dict[str, float]) -> str | None:
        has_lag, response = self.solution.form.has_lag, self.problem.design.response
        name = "rho" if has_lag else "lambda"
        evidence = (
            f"{name} {rounded(statistics[name], 2)}, {p_phrase(statistics[f'{name}_p_value'])}"
        )
        if statistics[f"{name}_p_value"] >= SIGNIFICANCE:
            what = f"{response} spills over" if has_lag else "neighbours share their errors"
            return f"There is no clear sign that {what} ({evidence})."
        if statistics[name] < 0:
            contrast = f"Where {response} is high in one feature, it is low in its neighbours"
            return f"{contrast} ({evidence})."
        if has_lag:
            return f"A change in {response} spills over to the neighbours ({evidence})."
        return f"Neighbours share something unmeasured, and the model allows for it ({evidence})."


class SlxEstimate(SpatialEstimate):
    """Least squares on a wider design, so it has an R², `--errors` and the usual Moran test."""

    retests_moran = True

    def p_values(self, errors: str) -> np.ndarray:
        solution = self.solution
        other = chosen_covariance(self.problem, solution.model.filtered, errors).value
        model = without_dependence(other, solution.equation.spatial)
        return replace(solution, model=model).coefficients()["p_value"].to_numpy()

    def moran(self, weights: sparse.csr_array) -> RatioTest | None:
        return self._dependence(weights).moran

    @property
    def pattern_p_value(self) -> float | None:
        test = self.moran(self.solution.equation.spatial.weights)
        return test.p_value if test else None

    @property
    def wider_neighbours(self) -> dict[str, Any]:
        return {}

    def _dependence(self, weights: sparse.csr_array) -> SpatialDependence:
        return spatial_dependence(
            self.solution.model.filtered, weights, self.problem.design.observed
        )

    def _moran_check(self) -> Check:
        assert self.problem.neighbours is not None
        tests = self._dependence(self.solution.equation.spatial.weights)
        return independence.in_space(tests, self.problem.neighbours.description, self._remedies)[
            "moran"
        ]

    @property
    def _remedies(self) -> Remedies:
        errors = self.problem.options.error_kind
        return SlxRemedies(errors, self.solution.form.next_to_try, solution=self.solution)

    def _goodness(self) -> dict[str, float]:
        fit = self.solution.model.filtered
        quality = goodness.goodness(fit)
        shares = {key: getattr(quality, key) for key in ("r2", "adj_r2", "predicted_r2")}
        return {"df_residual": fit.df, "residual_se": fit.variance**0.5, **shares}

    def _conclusion(self, statistics: dict[str, float]) -> None:
        return None


def estimate_of(solution: Solution) -> SpatialEstimate:
    return (SlxEstimate if solution.form.is_least_squares else SpatialEstimate)(solution)


def _estimate(form: Form, problem: Problem) -> SpatialEstimate:
    spatial = forms.filter_of(problem)
    step("Fitting")
    return estimate_of(forms.solved(form, problem, spatial))


LAG, ERROR, DURBIN, SLX, SARAR = (
    Method(partial(_estimate, form))
    for form in (forms.LAG, forms.ERROR, forms.DURBIN, forms.SLX, forms.SARAR)
)
