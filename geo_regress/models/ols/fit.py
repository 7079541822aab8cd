"""Ordinary and weighted least squares."""

import math
from collections.abc import Callable
from dataclasses import asdict

import numpy as np
import pandas as pd

from geo_regress.checks import discrete, independence, residuals, specification
from geo_regress.formula import Design
from geo_regress.formula.variables import Category
from geo_regress.models.protocols import Fitted
from geo_regress.models.shared.coefficients import coefficient_table
from geo_regress.models.shared.explanation import explain, fitted_curve, linear_parts
from geo_regress.models.shared.linear_estimator import LinearEstimator
from geo_regress.models.shared.residual_fields import (
    cluster_fields,
    cluster_table,
    influence_fields,
    residual_fields,
)
from geo_regress.models.shared.standard_errors import chosen_covariance
from geo_regress.notes import Note, progress
from geo_regress.options import OlsOptions
from geo_regress.problem.problem import Problem
from geo_regress.result import Check, Explanation
from geo_regress.stats.dependence.durbin_watson import durbin_watson
from geo_regress.stats.dependence.moran import spatial_dependence
from geo_regress.stats.linear import covariance, diagnostics, goodness
from geo_regress.stats.linear.importance import shares_of_explained
from geo_regress.stats.linear.least_squares import LeastSquares, RedundantColumns, solve
from geo_regress.stats.tails import f_test


def fit_ols(problem: Problem, options: OlsOptions) -> Fitted:
    progress.info("Fitting")
    design = problem.design
    fit, weights = least_squares(problem)
    root_weights = None if weights is None else np.sqrt(weights)
    notes = design_notes(design)
    kind = options.error_kind[0]
    chosen = chosen_covariance(problem, fit, options.errors, notes)
    robust = covariance.heteroskedastic(fit, 3) if kind == "classic" else chosen

    progress.info("Checking assumptions")
    quality = goodness.goodness(fit, root_weights)
    overlap = diagnostics.collinearity(fit, [term.columns for term in design.terms])
    influence = diagnostics.influence(fit)
    spread = (
        diagnostics.heteroskedasticity(fit, design.matrix, weights is not None) if fit.rss else None
    )
    variance_checks = residuals.equal_variance(spread, errors_are_robust=kind != "classic")

    standardised = fit.coefficients * goodness.spread(design.matrix, weights)
    standardised /= goodness.spread(design.observed - design.offset, weights)
    standardised[: fit.has_intercept] = np.nan
    coefficients = _table(design, chosen, standardised=standardised, vif=overlap.vif)
    trusted = chosen
    if variance_checks["koenker"].status == "fail":
        trusted = robust
        coefficients = coefficients.join(
            _table(design, robust)[["std_error", "p_value"]].add_prefix("robust_")
        )
    term_tests = {term.label: trusted.wald(term.columns) for term in design.terms}

    raw_residuals = fit.residuals if root_weights is None else fit.residuals / root_weights
    checks = {
        **discrete.suits_a_line(design, design.observed - raw_residuals),
        "reset": specification.linearity(design, fit, root_weights),
        "collinearity": specification.collinearity(design, overlap),
        **_independence(problem, fit, root_weights, kind),
        **variance_checks,
        "jarque_bera": residuals.normality(design, fit),
        "influence": residuals.outliers(design, fit, influence, problem.feature_name),
        "sample_size": specification.enough_rows(fit.n, fit.k - fit.has_intercept),
        "overfit": specification.overfit(quality.r2, quality.predicted_r2, not fit.rss),
        "effects": specification.clear_effects(
            design, {label: test.p_value for label, test in term_tests.items() if test}
        ),
    }
    features = {
        **residual_fields(problem, raw_residuals, influence.standardised),
        **influence_fields(fit, influence),
        **cluster_fields(problem, fit.residuals),
    }
    statistics = _statistics(fit, quality, robust)
    statistics |= {
        "condition_number": overlap.condition_number,
        "residual_sum": float(raw_residuals.sum()),
    }
    estimator = LinearEstimator.of(chosen, weights)

    def explanation() -> Explanation:
        shares = shares_of_explained(fit, [term.columns for term in design.terms], options.seed)
        bounds = estimator.bounds(
            design, variance=None if weights is None else fit.variance / weights
        )
        return explain(
            problem,
            contributions=linear_parts(problem, fit.coefficients),
            standardised=influence.standardised,
            estimate_effect=LinearEstimator.of(trusted, weights).contrast,
            importance=dict(
                zip((t.label for t in design.terms), shares / quality.ss_total, strict=True)
            ),
            bounds=(bounds["pred_low"], bounds["pred_high"]),
            curve=fitted_curve(problem, estimator.bounds),
        )

    def p_values_by(errors: str) -> np.ndarray:
        return _table(design, chosen_covariance(problem, fit, errors, []))["p_value"].to_numpy()

    result = problem.result(
        "ols",
        "Ordinary least squares" if weights is None else "Weighted least squares",
        coefficients=coefficients,
        statistics=statistics,
        checks=checks,
        features=features,
        tables={
            "anova": _anova(fit, quality, statistics),
            "terms": _terms(design, fit, overlap),
            **cluster_table(features),
        },
        notes=notes,
        explanation=explanation,
    )
    return Fitted(
        result,
        estimator,
        refit=_refit,
        leave_one_out=lambda: raw_residuals / fit.slack,
        p_values_by=p_values_by,
        moran_by=lambda other: (
            spatial_dependence(fit, other, design.observed).moran if fit.rss else None
        ),
    )


def least_squares(problem: Problem) -> tuple[LeastSquares, np.ndarray | None]:
    """The fit of a problem's design, and the weights that it used."""
    design, field = problem.design, problem.options.weight_field
    weights = problem.values(field, "number").to_numpy() if field else None
    response, root_weights = (
        design.observed - design.offset,
        None if weights is None else np.sqrt(weights),
    )
    try:
        return solve(design.matrix, response, design.formula.has_intercept, root_weights), weights
    except RedundantColumns as redundant:
        raise design.redundancy_error(redundant.columns) from None


def _refit(problem: Problem) -> tuple[LinearEstimator, Callable[[], pd.DataFrame]]:
    fit, weights = least_squares(problem)
    errors = problem.options.standard_errors
    estimator = LinearEstimator.of(covariance.classic(fit), weights)
    return estimator, lambda: _table(problem.design, chosen_covariance(problem, fit, errors, []))


def _table(design: Design, errors: covariance.Covariance, **more: np.ndarray) -> pd.DataFrame:
    return coefficient_table(
        design.names, errors.fit.coefficients, errors.standard_errors, errors.df, **more
    )


def design_notes(design: Design, has_r2: bool = True) -> list[Note]:
    notes = [
        Note(f"{variable.name} is a category, compared with {variable.coding.levels[0]}.")
        for variable in design.variables.values()
        if isinstance(variable, Category)
        and not variable.coding.is_boolean
        and f"{variable.name}[{variable.coding.levels[0]}]" not in design.names
    ]
    if has_r2 and not design.formula.has_intercept:
        notes.append(Note("With no intercept, R² is measured from zero, and looks higher."))
    return notes


def _independence(
    problem: Problem, fit: LeastSquares, root_weights: np.ndarray | None, kind: str
) -> dict[str, Check]:
    if not fit.rss:
        untested = Check(independence.TIME, "not_applicable", residuals.NO_RESIDUALS)
        return independence.untested_in_space(residuals.NO_RESIDUALS) | {"durbin_watson": untested}
    if (neighbours := problem.neighbours) is None:
        checks = independence.untested_in_space(independence.NO_GEOMETRY)
    else:
        order = problem.places.local_order() if problem.places else None
        observed = problem.design.observed
        tests = spatial_dependence(fit, neighbours.matrix, observed, root_weights, order)
        checks = independence.in_space(tests, neighbours.description, kind == "conley")
        if root_weights is not None:  # The spatial models take no weights for their features.
            checks["moran"] = independence.with_conley_as_remedy(checks["moran"], problem.places)
    return checks | {"durbin_watson": time_check(problem, fit, kind)}


def time_check(problem: Problem, fit: LeastSquares, kind: str, can_cluster: bool = True) -> Check:
    """Durbin-Watson, for a model with this `kind` of standard error."""
    line = problem.timeline
    serial = durbin_watson(fit, line.time, line.entity)
    entity = line.entity_field if can_cluster else None
    return independence.in_time(serial, line.field, entity, kind == "cluster" and bool(entity))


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
