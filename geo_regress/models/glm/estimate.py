"""What the models of counts and of yes and no have in common. Each subclasses `GlmEstimate`."""

import math
from abc import ABC, abstractmethod
from dataclasses import asdict, dataclass, replace
from functools import cached_property
from typing import Any, ClassVar, Self

import numpy as np
import pandas as pd
from scipy import sparse

from geo_regress.checks import independence, residuals, specification
from geo_regress.checks.remedies import ConleyRemedies
from geo_regress.figures import p_phrase
from geo_regress.journal import step
from geo_regress.models.glm.estimator import GlmEstimator
from geo_regress.models.glm.ratios import ratio_tables
from geo_regress.models.glm.responses import Response, refuse_logged_response
from geo_regress.models.glm.separation import no_estimate_error
from geo_regress.models.protocols import Particulars, Residuals
from geo_regress.models.shared.baseline import design_notes
from geo_regress.models.shared.coefficients import PSEUDO_R2, coefficient_table, equation_of
from geo_regress.models.shared.explanation import explain, fitted_curve, linear_parts
from geo_regress.models.shared.linear_estimator import LinearEstimator
from geo_regress.models.shared.residual_fields import ESTIMATED, influence_fields
from geo_regress.models.shared.standard_errors import chosen_covariance, term_p_values
from geo_regress.notes import Note, Noted
from geo_regress.options import split_errors
from geo_regress.problem.problem import Problem
from geo_regress.result import Check, Explanation, Features, Field, Headline, Tables
from geo_regress.stats.dependence.moran import moran_statistic
from geo_regress.stats.dependence.quadratic import RatioTest
from geo_regress.stats.dependence.score_moran import Scores
from geo_regress.stats.glm.counts import Scatter
from geo_regress.stats.glm.newton import Glm, NoConvergence, fit_glm
from geo_regress.stats.linear import diagnostics, goodness
from geo_regress.stats.linear.covariance import Covariance
from geo_regress.stats.linear.least_squares import RedundantColumns
from geo_regress.stats.tails import chi_squared_test

# The degrees of freedom that turn t tests into z tests.
NORMAL: Any = math.inf


@dataclass(frozen=True, eq=False)
class GlmEstimate(ABC):
    name: ClassVar[str]
    adjective: ClassVar[str]
    """As in "a Poisson model"."""
    response: ClassVar[Response]
    further_parameters: ClassVar[int] = 0
    """Those that AIC counts beside the coefficients."""
    retests_moran: ClassVar[bool] = True

    problem: Problem
    fit: Glm

    # What each model must say, and then what it may.

    @abstractmethod
    def own_statistics(self) -> dict[str, float]: ...

    @abstractmethod
    def sample_size_check(self, slopes: int) -> Check: ...

    @abstractmethod
    def conclusion(self, statistics: dict[str, float]) -> str: ...

    def headline(self) -> tuple[Headline, ...]:
        return (PSEUDO_R2,)

    def own_checks(self) -> dict[str, Check]:
        return {}

    def own_tables(self) -> Tables:
        return {}

    def own_notes(self) -> list[Note]:
        return []

    @classmethod
    def maximised(cls, fit: Glm) -> Glm:
        """The model's fit, given that of its response's plain family."""
        return fit

    @property
    def excess(self) -> Scatter:
        """How far the response varies beyond what the likelihood allows."""
        return Scatter()

    @property
    def scatter(self) -> Scatter:
        """How far a count varies beyond a Poisson one, for its range."""
        return self.excess

    @property
    def has_classic_errors(self) -> bool:
        return self.problem.options.error_kind == "classic"

    def likelihood_ratio(self, gain: float) -> float | None:
        """Against no predictors, given their `gain` in deviance. None if the test does not hold."""
        return gain

    def covariance(self, errors: str) -> Noted[Covariance]:
        """Least squares' sandwiches, applied to the working fit, are the model's (Zeileis 2006)."""
        working, kind = self.fit.working, split_errors(errors)[0]
        if kind == "classic":
            return Noted(Covariance(working, np.eye(working.k), NORMAL))
        chosen = chosen_covariance(self.problem, working, errors)
        return (
            chosen if kind == "cluster" else Noted(replace(chosen.value, df=NORMAL), chosen.notes)
        )

    # The rest is the same for all.

    @classmethod
    def of(cls, problem: Problem) -> Self:
        step("Fitting")
        return cls.refit(problem)

    @classmethod
    def refit(cls, problem: Problem) -> Self:
        design, family = problem.design, cls.response.link
        refuse_logged_response(design.formula)
        cls.response.require(design, cls.adjective)
        try:
            arrays = design.matrix, design.observed, design.offset
            return cls(
                problem, cls.maximised(fit_glm(family, *arrays, design.formula.has_intercept))
            )
        except RedundantColumns as redundant:
            raise design.redundancy_error(redundant.columns) from None
        except NoConvergence as failure:
            raise no_estimate_error(design, family.ceiling, failure) from None

    def coefficients(self) -> pd.DataFrame:
        return self._table(self._chosen.value)

    def p_values(self, errors: str) -> np.ndarray:
        return self._table(self.covariance(errors).value)["p_value"].to_numpy()

    def estimator(self, with_bounds: bool = True) -> GlmEstimator:
        errors = (self._chosen if with_bounds else self.covariance("classic")).value
        link = LinearEstimator(self.fit.coefficients, errors.root, errors.df, variance=0)
        return GlmEstimator(self.name, link, self.scatter)

    def residuals(self) -> Residuals:
        return Residuals(
            self.fit.gap, self._scores.fit, self._influence, scores=self._scores.values
        )

    def moran(self, weights: sparse.csr_array) -> RatioTest | None:
        test, shown = self._scores.moran(weights), self.fit.deviance_residuals
        return test and replace(test, statistic=moran_statistic(shown, weights))

    def particulars(self) -> Particulars:
        design, fit, errors = self.problem.design, self.fit, self._chosen.value
        overlap = diagnostics.collinearity(fit.working, [term.columns for term in design.terms])
        standardised = fit.coefficients * goodness.spread(design.matrix)
        standardised[: design.formula.has_intercept] = np.nan
        statistics = self._statistics() | {"condition_number": overlap.condition_number}
        own, response = self.own_checks(), self.response
        in_time = ["durbin_watson"] if fit.working.rss else []
        ratios = ratio_tables(self.problem, response, self.estimator().link)
        meaning = f"estimated is the {response.estimate_is}."
        meaning += " The map shows std_resid, a deviance residual."
        return Particulars(
            model=self.name,
            title=f"{self.adjective.capitalize()} regression",
            equation=equation_of(design.formula, statistics, errors.df, response),
            coefficient_columns={"standardised": standardised, "vif": overlap.vif},
            statistics=statistics,
            headline=self.headline(),
            check_order=(
                "reset",
                "collinearity",
                "moran",
                *in_time,
                *own,
                "influence",
                "sample_size",
                "effects",
            ),
            checks=self._checks(overlap) | own,
            remedies=self._remedies,
            features=self._features(),
            tables=ratios | self.own_tables(),
            notes=(
                *self.own_notes(),
                *design_notes(design, has_r2=False),
                *self._chosen.notes,
                Note(meaning),
            ),
            conclusion=self.conclusion(statistics),
        )

    def explanation(self) -> Explanation:
        problem, design, estimator = self.problem, self.problem.design, self.estimator()
        bounds = estimator.bounds(design) if self.response.has_ranges else None
        found = explain(
            problem,
            contributions=linear_parts(problem, self.fit.coefficients),
            standardised=self._influence.standardised,
            estimate_effect=estimator.link.contrast,
            importance={},
            bounds=(bounds["pred_low"], bounds["pred_high"]) if bounds else None,
            curve=fitted_curve(problem, estimator.bounds),
            outcome=self.response.multiplied(design),
            contribution_scale=self.response.units,
        )
        # The effects are ratios, but the estimates are no logs.
        return replace(found, log_base=None, outcome=design.response)

    @cached_property
    def _chosen(self) -> Noted[Covariance]:
        return self.covariance(self.problem.options.standard_errors)

    @cached_property
    def _dispersion(self) -> np.ndarray:
        return 1 + self.excess.excess(self.fit.mean)

    @cached_property
    def _scores(self) -> Scores:
        even = self.fit.reweighted(self._dispersion) if self.excess.growing else self.fit.working
        return Scores(even, self.fit.variance * self._dispersion)

    @cached_property
    def _influence(self) -> diagnostics.Influence:
        return self.fit.influence(self._dispersion)

    @property
    def _remedies(self) -> ConleyRemedies:
        return ConleyRemedies(self.problem.options.error_kind, places=self.problem.places)

    def _table(self, errors: Covariance) -> pd.DataFrame:
        names, estimates = self.problem.design.names, self.fit.coefficients
        return coefficient_table(names, estimates, errors.standard_errors, errors.df)

    def _features(self) -> Features:
        fit, influence = self.fit, self._influence
        return {
            "estimated": (ESTIMATED, fit.mean),
            "std_resid": (
                Field("Standardised deviance residual", "std_resid", "standardised", True),
                influence.standardised,
            ),
            "deviance_residual": (
                Field("Deviance residual", "dev_resid", "none"),
                fit.deviance_residuals,
            ),
            "pearson_residual": (
                Field("Pearson residual", "pear_resid", "none"),
                fit.working.residuals,
            ),
            **influence_fields(fit.working, influence),
        }

    def _statistics(self) -> dict[str, float]:
        fit, working, null = self.fit, self.fit.working, self.fit.null_deviance()
        slopes, log_likelihood = working.k - working.has_intercept, fit.log_likelihood
        gain, size = max(null - fit.deviance, 0), working.k + self.further_parameters
        statistics = {
            "n": working.n,
            "df_model": slopes,
            "df_residual": working.df,
            "deviance": fit.deviance,
            "null_deviance": null,
            "pseudo_r2": gain / null if null else math.nan,  # Cameron and Windmeijer (1997).
            "pearson_chi2": working.rss,
            "log_likelihood": log_likelihood,
            **asdict(goodness.criteria(log_likelihood, size, working.n)),
        }
        if slopes and (ratio := self.likelihood_ratio(gain)) is not None:
            statistics |= {"lr": ratio, "lr_p_value": chi_squared_test(ratio, slopes).p_value}
        if not self.has_classic_errors and (wald := self._chosen.value.wald(working.slopes)):
            total = wald.statistic * (wald.df if wald.df_denominator else 1)
            statistics |= {"wald": total, "wald_p_value": wald.p_value}
        return statistics | self.own_statistics()

    def _checks(self, overlap: diagnostics.Collinearity) -> dict[str, Check]:
        design, working, scores = self.problem.design, self.fit.working, self._scores
        root_weights = self.fit.slope / np.sqrt(scores.variance)
        p_values = term_p_values(design, self._chosen.value)
        return {
            "reset": specification.linearity(design, scores.fit, root_weights, can_log=False),
            "collinearity": specification.collinearity(design, overlap, p_values),
            "moran": self._moran_check(),
            "influence": residuals.outliers(
                design, working, self._influence, self.problem.feature_label
            ),
            "sample_size": self.sample_size_check(working.k - working.has_intercept),
            "effects": specification.clear_effects(design, p_values),
        }

    def _moran_check(self) -> Check:
        """The score test decides. The I that is shown is that of the mapped residuals."""
        if (neighbours := self.problem.neighbours) is None:
            return independence.untested_in_space(independence.NO_GEOMETRY)["moran"]
        if (test := self._scores.moran(neighbours.matrix)) is None:
            return independence.untested_in_space(independence.NOTHING_TO_TEST)["moran"]
        statistic = moran_statistic(self.fit.deviance_residuals, neighbours.matrix)
        check = independence.moran_check(
            test, neighbours.description, self._remedies, shown=statistic
        )
        return replace(
            check,
            statistic=statistic,
            evidence=f"Moran's I {statistic:z.3f}, score test {p_phrase(test.p_value)}",
            details={"score_i": test.statistic, **check.details},
        )
