"""Ordinary and weighted least squares."""

import math
from dataclasses import asdict, dataclass
from functools import cached_property
from typing import ClassVar, Self

import numpy as np
import pandas as pd
from scipy import sparse

from geo_regress.checks import discrete, independence, specification
from geo_regress.checks.remedies import ConleyRemedies, Remedies
from geo_regress.checks.residuals import NO_RESIDUALS
from geo_regress.figures import SIGNIFICANCE
from geo_regress.formula import Design
from geo_regress.formula.design import TermColumns
from geo_regress.journal import step
from geo_regress.models.protocols import Method, Particulars, Residuals
from geo_regress.models.shared.baseline import design_notes, least_squares
from geo_regress.models.shared.coefficients import coefficient_table, equation_of
from geo_regress.models.shared.explanation import explain, fitted_curve, linear_parts
from geo_regress.models.shared.linear_estimator import LinearEstimator
from geo_regress.models.shared.residual_fields import influence_fields
from geo_regress.models.shared.standard_errors import chosen_covariance, term_p_values
from geo_regress.notes import Noted
from geo_regress.problem.problem import Problem
from geo_regress.result import Check, Explanation, Tables, TableStyle
from geo_regress.stats.dependence.moran import spatial_dependence
from geo_regress.stats.dependence.quadratic import RatioTest
from geo_regress.stats.linear import covariance, diagnostics, goodness
from geo_regress.stats.linear.covariance import Covariance
from geo_regress.stats.linear.importance import shares_of_explained
from geo_regress.stats.linear.least_squares import LeastSquares
from geo_regress.stats.tails import f_test

_ANOVA = TableStyle(
    "Analysis of variance", "How the variation splits between the model and the rest."
)
_TERMS = TableStyle(
    "Each term as a whole", "What each term adds in order, and what it adds if last."
)


@dataclass(frozen=True, eq=False)
class OlsEstimate:
    retests_moran: ClassVar[bool] = True

    problem: Problem
    fit: LeastSquares
    weights: np.ndarray | None
    spatial_model: str | None = "spatial"
    """The model to suggest if the residuals cluster."""
    lead_tables: Tables | None = None
    """For a caller that chose this model, to say why."""

    @classmethod
    def of(cls, problem: Problem) -> Self:
        step("Fitting")
        return cls(problem, *least_squares(problem))

    def refit(self, problem: Problem) -> "OlsEstimate":
        return OlsEstimate(problem, *least_squares(problem))

    def coefficients(self) -> pd.DataFrame:
        return self._table(self._chosen.value)

    def p_values(self, errors: str) -> np.ndarray:
        other = chosen_covariance(self.problem, self.fit, errors).value
        return self._table(other)["p_value"].to_numpy()

    def estimator(self, with_bounds: bool = True) -> LinearEstimator:
        errors = self._chosen.value if with_bounds else covariance.classic(self.fit)
        return LinearEstimator.of(errors, self.weights)

    def residuals(self) -> Residuals:
        return self._residuals

    def moran(self, weights: sparse.csr_array) -> RatioTest | None:
        observed = self.problem.design.observed
        return spatial_dependence(self.fit, weights, observed).moran if self.fit.rss else None

    def particulars(self) -> Particulars:
        design, fit, found = self.problem.design, self.fit, self._residuals
        notes, quality = (*design_notes(design), *self._chosen.notes), self._quality
        overlap = diagnostics.collinearity(fit, [term.columns for term in design.terms])
        statistics = _statistics(fit, quality, self._robust)
        statistics |= {
            "condition_number": overlap.condition_number,
            "residual_sum": float(found.raw.sum()),
        }
        if self.weights is not None:
            statistics["unweighted_residual_se"] = math.sqrt(found.raw @ found.raw / fit.df)
        p_values = term_p_values(design, self._trusted)
        of_response = discrete.suits_a_line(design, design.observed - found.raw)
        in_space = self._in_space()
        return Particulars(
            model="ols",
            title="Ordinary least squares" if self.weights is None else "Weighted least squares",
            equation=equation_of(design.formula, statistics, fit.df),
            coefficient_columns=self._columns(overlap),
            statistics=statistics,
            check_order=(
                *(*of_response, "reset", "collinearity", *in_space, "durbin_watson", "koenker"),
                *("breusch_pagan", "jarque_bera", "influence", "sample_size", "overfit", "effects"),
            ),
            checks={
                **of_response,
                **in_space,
                "collinearity": specification.collinearity(design, overlap, p_values),
                "overfit": specification.overfit(quality.r2, quality.predicted_r2, not fit.rss),
                "effects": specification.clear_effects(design, p_values),
            },
            remedies=self._remedies,
            features=influence_fields(fit, found.influence),
            tables={
                **(self.lead_tables or {}),
                "anova": (_ANOVA, _anova(fit, quality, statistics)),
                "terms": (_TERMS, _terms(design, fit, overlap)),
            },
            notes=notes,
        )

    def explanation(self) -> Explanation:
        problem, design, fit, weights = self.problem, self.problem.design, self.fit, self.weights
        estimator = self.estimator()
        bounds = estimator.bounds(
            design, variance=None if weights is None else fit.variance / weights
        )
        return explain(
            problem,
            contributions=linear_parts(problem, fit.coefficients),
            standardised=self._residuals.influence.standardised,
            estimate_effect=LinearEstimator.of(self._trusted, weights).contrast,
            importance=self._importance(),
            bounds=(bounds["pred_low"], bounds["pred_high"]),
            curve=fitted_curve(problem, estimator.bounds),
        )

    @cached_property
    def _residuals(self) -> Residuals:
        fit, matrix = self.fit, self.problem.design.matrix
        roots = None if self.weights is None else np.sqrt(self.weights)
        raw = fit.residuals if roots is None else fit.residuals / roots
        influence = diagnostics.influence(fit)
        spread = diagnostics.heteroskedasticity(fit, matrix, roots is not None) if fit.rss else None
        return Residuals(raw, fit, influence, roots, spread, left_out=raw / fit.slack)

    @cached_property
    def _quality(self) -> goodness.Goodness:
        return goodness.goodness(self.fit, self._residuals.root_weights)

    @cached_property
    def _chosen(self) -> Noted[Covariance]:
        return chosen_covariance(self.problem, self.fit, self.problem.options.standard_errors)

    @cached_property
    def _robust(self) -> Covariance:
        is_classic = self.problem.options.error_kind == "classic"
        return covariance.heteroskedastic(self.fit, 3) if is_classic else self._chosen.value

    @property
    def _trusted(self) -> Covariance:
        """Classic errors give way to robust ones if the variance is uneven."""
        spread = self._residuals.spread
        is_uneven = spread is not None and spread.koenker.p_value < SIGNIFICANCE
        return self._robust if is_uneven else self._chosen.value

    @property
    def _remedies(self) -> Remedies:
        if self.weights is None:
            return Remedies(self.problem.options.error_kind, self.spatial_model)
        # The spatial models take no weights for their features.
        return ConleyRemedies(self.problem.options.error_kind, places=self.problem.places)

    def _importance(self) -> dict[str, float]:
        """Terms of the same fields count as one, under the first's name. An interaction gets only
        what it adds to its fields' own terms, or a useless one would take a part of their share."""
        groups: dict[frozenset[str], list[TermColumns]] = {}
        for term in self.problem.design.terms:
            groups.setdefault(frozenset(term.fields), []).append(term)
        shares, given = {}, np.zeros(0, int)
        while groups:
            tier = [fields for fields in groups if not any(other < fields for other in groups)]
            members = [groups.pop(fields) for fields in tier]
            columns = [np.r_[tuple(term.columns for term in terms)] for terms in members]
            found = shares_of_explained(self.fit, columns, given, self.problem.options.seed)
            for terms, share in zip(members, found, strict=True):
                shares[terms[0].label] = share / self._quality.ss_total
            given = np.concatenate([given, *columns])
        return shares

    def _table(self, errors: Covariance) -> pd.DataFrame:
        names, estimates = self.problem.design.names, self.fit.coefficients
        return coefficient_table(names, estimates, errors.standard_errors, errors.df)

    def _columns(self, overlap: diagnostics.Collinearity) -> dict[str, np.ndarray]:
        design = self.problem.design
        standardised = self.fit.coefficients * goodness.spread(design.matrix, self.weights)
        standardised /= goodness.spread(design.observed - design.offset, self.weights)
        standardised[: self.fit.has_intercept] = np.nan
        columns = {"standardised": standardised, "vif": overlap.vif}
        if self._trusted is not self._chosen.value:
            robust = self._table(self._trusted)
            columns |= {f"robust_{key}": robust[key].to_numpy() for key in ("std_error", "p_value")}
        return columns

    def _in_space(self) -> dict[str, Check]:
        problem, roots = self.problem, self._residuals.root_weights
        if not self.fit.rss:
            return independence.untested_in_space(NO_RESIDUALS)
        if (neighbours := problem.neighbours) is None:
            return independence.untested_in_space(independence.NO_GEOMETRY)
        order = problem.places.local_order() if problem.places else None
        tests = spatial_dependence(
            self.fit, neighbours.matrix, problem.design.observed, roots, order
        )
        return independence.in_space(tests, neighbours.description, self._remedies)


OLS = Method(OlsEstimate.of)


def _statistics(
    fit: LeastSquares, quality: goodness.Goodness, robust: covariance.Covariance
) -> dict[str, float]:
    statistics = {
        "n": fit.n,
        "df_model": fit.k - fit.has_intercept,
        "df_residual": fit.df,
        "r": math.sqrt(quality.r2),
        "r2": quality.r2,
        "adj_r2": quality.adj_r2,
        "predicted_r2": quality.predicted_r2,
        "press": quality.press,
        "residual_se": math.sqrt(fit.variance),
        "log_likelihood": quality.log_likelihood,
        **asdict(goodness.criteria(quality.log_likelihood, fit.k + 1, fit.n)),
    }
    if overall := covariance.classic(fit).wald(fit.slopes):
        statistics |= {"f": overall.statistic, "f_p_value": overall.p_value}
    if wald := robust.wald(fit.slopes):
        statistics |= {"wald": wald.statistic * wald.df, "wald_p_value": wald.p_value}
    return statistics


def _anova(
    fit: LeastSquares, quality: goodness.Goodness, statistics: dict[str, float]
) -> pd.DataFrame:
    df = np.array([fit.k - fit.has_intercept, fit.df, fit.n - fit.has_intercept])
    squares = np.array([quality.ss_model, fit.rss, quality.ss_total])
    columns = {
        "df": df,
        "sum_of_squares": squares,
        "mean_square": squares / np.where(df, df, np.nan),
        "f": [statistics.get("f", np.nan), np.nan, np.nan],
        "p_value": [statistics.get("f_p_value", np.nan), np.nan, np.nan],
    }
    return pd.DataFrame(columns, pd.Index(["model", "residual", "total"], name="source"))


def _terms(design: Design, fit: LeastSquares, overlap: diagnostics.Collinearity) -> pd.DataFrame:
    """Each term's sums of squares, the F test of dropping it, and its GVIF."""
    df = np.array([term.df for term in design.terms], dtype=int)
    in_order, last = goodness.sums_of_squares(fit, [term.columns for term in design.terms])
    f = last / df / (fit.variance or np.nan)
    columns = {
        "df": df,
        "ss_in_order": in_order,
        "ss_if_last": last,
        "f": f,
        "p_value": [f_test(*pair, fit.df).p_value for pair in zip(f, df, strict=True)],
        "gvif": overlap.gvif,
        "gvif_adjusted": overlap.gvif ** (0.5 / df),
    }
    return pd.DataFrame(columns, pd.Index([term.label for term in design.terms], name="term"))
