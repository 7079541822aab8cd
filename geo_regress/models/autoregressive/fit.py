"""Spatial lag, error, Durbin, SLX and combined models, from an estimate to a Result."""

import math
from collections.abc import Callable
from dataclasses import asdict, replace
from functools import partial

import numpy as np
import pandas as pd

from geo_regress.checks import autoregressive as dependence
from geo_regress.checks import independence, residuals, specification
from geo_regress.errors import DataError
from geo_regress.figures import SIGNIFICANCE, p_phrase, rounded
from geo_regress.models.autoregressive import estimate as forms
from geo_regress.models.autoregressive.estimate import Estimate, Form
from geo_regress.models.autoregressive.estimator import SpatialEstimator
from geo_regress.models.autoregressive.impacts import Impacts
from geo_regress.models.ols.fit import design_notes, time_check
from geo_regress.models.protocols import Fitted
from geo_regress.models.shared.coefficients import coefficient_table, neighbour_terms
from geo_regress.models.shared.explanation import explain, linear_parts
from geo_regress.models.shared.residual_fields import (
    cluster_fields,
    cluster_table,
    influence_fields,
    residual_fields,
)
from geo_regress.models.shared.standard_errors import chosen_covariance
from geo_regress.notes import Note, progress
from geo_regress.options import ModelOptions, split_errors
from geo_regress.problem.problem import Problem
from geo_regress.result import Check, Explanation, titled
from geo_regress.stats.autoregressive.likelihood import without_dependence
from geo_regress.stats.dependence.moran import moran_statistic, spatial_dependence
from geo_regress.stats.linear import diagnostics, goodness
from geo_regress.stats.linear.covariance import wald
from geo_regress.stats.tails import chi_squared_test, critical_t

_REHEARSED_UP_TO = 2_000


def _fit(form: Form, problem: Problem, _options: ModelOptions) -> Fitted:
    spatial = forms.filter_of(problem)
    progress.info("Fitting")
    return completed(forms.estimate(form, problem, spatial))


fit_lag, fit_error, fit_durbin, fit_slx, fit_sarar = (
    partial(_fit, form) for form in (forms.LAG, forms.ERROR, forms.DURBIN, forms.SLX, forms.SARAR)
)


def completed(estimate: Estimate) -> Fitted:
    progress.info("Checking assumptions")
    problem, form, model = estimate.problem, estimate.form, estimate.model
    innovations, impacts = (
        model.filtered.residuals,
        Impacts(problem, model, estimate.lagged_columns),
    )
    influence = diagnostics.influence(model.filtered)
    features = residual_fields(problem, innovations, influence.standardised)
    features |= influence_fields(model.filtered, influence) | cluster_fields(problem, innovations)
    strengths = _strengths(estimate)
    statistics = _statistics(estimate, strengths)
    tables = impacts.tables() if form.spills_over else {}
    tables |= {"dependence": strengths} if len(strengths) else {}

    def explanation() -> Explanation:
        estimated = problem.design.observed - innovations
        margin = critical_t(0.95, model.df) * statistics["residual_se"]
        parts = linear_parts(problem, model.coefficients[: estimate.baseline.k])
        parts["the neighbours"] = estimated - sum(parts.values())
        found = explain(
            problem,
            contributions=parts,
            standardised=influence.standardised,
            estimate_effect=impacts.bounded,
            importance={},
            bounds=(estimated - margin, estimated + margin),
        )
        return replace(found, effects=impacts.in_words()) if form.spills_over else found

    result = problem.result(
        form.name,
        form.title + ", by moments" * estimate.is_by_moments,
        coefficients=estimate.coefficients(),
        statistics=statistics,
        checks=_checks(estimate, influence),
        features=features,
        tables=tables | cluster_table(features),
        notes=[*design_notes(problem.design), *estimate.notes, *_notes(estimate)],
        explanation=explanation,
    )
    further = neighbour_terms(problem.design.response, statistics)
    result = replace(result, further_terms=further, conclusion=_conclusion(estimate, statistics))
    fitted = Fitted(result, estimate.estimator(), partial(_refit, form))
    return _as_least_squares(fitted, estimate) if form is forms.SLX else fitted


def _as_least_squares(fitted: Fitted, estimate: Estimate) -> Fitted:
    """With the other standard errors and Moran tests that validation can then try."""
    problem, fit = estimate.problem, estimate.model.filtered

    def p_values_by(kind: str) -> np.ndarray:
        errors = chosen_covariance(problem, fit, kind, [])
        other = replace(estimate, model=without_dependence(errors, estimate.equation.spatial))
        return other.coefficients()["p_value"].to_numpy()

    return replace(
        fitted,
        p_values_by=p_values_by,
        moran_by=lambda other: spatial_dependence(fit, other, problem.design.observed).moran,
    )


def _refit(form: Form, problem: Problem) -> tuple[SpatialEstimator, Callable[[], pd.DataFrame]]:
    estimate = forms.estimate(form, problem)
    return estimate.estimator(), estimate.coefficients


def _strengths(estimate: Estimate) -> pd.DataFrame:
    model, form = estimate.model, estimate.form
    table = coefficient_table(
        ["rho", "lambda"], model.parameters[-2:], model.standard_errors[-2:], model.df
    )
    table = table.loc[
        [form.has_lag, form.has_error], ["estimate", "std_error", "p_value", "low_95", "high_95"]
    ]
    reach = estimate.equation.spatial.reach
    table[["low_95", "high_95"]] = table[["low_95", "high_95"]].clip(-reach, reach)
    caption = " ".join(
        ["Rho is the share of its neighbours' values that a feature takes on."] * form.has_lag
        + ["Lambda is the share of its neighbours' errors that a feature has too."] * form.has_error
    )
    return titled(table.rename_axis("parameter"), "Spatial dependence", caption)


def _statistics(estimate: Estimate, strengths: pd.DataFrame) -> dict[str, float]:
    model, baseline, observed = estimate.model, estimate.baseline, estimate.equation.observed
    fit = model.filtered
    statistics: dict[str, float] = {"n": fit.n, "df_model": estimate.size - 1 - fit.has_intercept}
    if estimate.form is forms.SLX:
        quality = goodness.goodness(fit)
        statistics |= {"df_residual": fit.df, "residual_se": fit.variance**0.5}
        statistics |= {key: getattr(quality, key) for key in ("r2", "adj_r2", "predicted_r2")}
    else:
        with np.errstate(invalid="ignore"):
            statistics["pseudo_r2"] = np.corrcoef(observed, observed - fit.residuals)[0, 1] ** 2
        statistics |= {"sigma2": fit.rss / fit.n, "residual_se": math.sqrt(fit.rss / fit.n)}
    for name, row in strengths.iterrows():
        statistics[name] = row["estimate"]
        statistics |= {f"{name}_{key}": row[key] for key in ("std_error", "p_value")}
    gain = model.log_likelihood - goodness.log_likelihood(baseline.rss, fit.n)
    against_ols = chi_squared_test(2 * gain, estimate.size - 1 - baseline.k)
    if estimate.form is forms.DURBIN:
        without_rho = goodness.log_likelihood(estimate.equation.filtered(0, 0).rss, fit.n)
        statistics["lr_against_slx"] = 2 * (model.log_likelihood - without_rho)
    return statistics | {
        "log_likelihood": model.log_likelihood,
        **asdict(goodness.criteria(model.log_likelihood, estimate.size, fit.n)),
        "lr": against_ols.statistic,
        "lr_p_value": against_ols.p_value,
    }


def remaining_check(estimate: Estimate) -> Check:
    """Whether the model has taken up the spatial pattern."""
    problem, model, weights = estimate.problem, estimate.model, estimate.equation.spatial.weights
    assert problem.neighbours is not None
    if estimate.form is forms.SLX:
        tests = spatial_dependence(model.filtered, weights, problem.design.observed)
        allows = _errors(problem) == "conley"
        check = independence.in_space(tests, problem.neighbours.description, allows)["moran"]
        return replace(check, retry={"model": "durbin"}) if check.retry else check
    statistic = moran_statistic(model.filtered.residuals, weights)
    check = dependence.remaining(statistic, model.remaining, problem.neighbours.description)
    wider = 3 * round(weights.nnz / weights.shape[0])
    # Errors that reach past the neighbours make λ overshoot, which leaves I below zero.
    if (
        statistic < 0 < model.parameters[-1]
        and problem.places
        and wider <= min(len(problem.places) / 4, 100)
    ):
        return dependence.with_wider_neighbours(check, wider)
    other = {"lag": "durbin", "error": "durbin", "durbin": "sarar"}.get(estimate.form.name)
    return dependence.with_other_model(check, other)


def _errors(problem: Problem) -> str:
    return split_errors(problem.options.standard_errors)[0]


def _checks(estimate: Estimate, influence: diagnostics.Influence) -> dict[str, Check]:
    problem, model, baseline = estimate.problem, estimate.model, estimate.baseline
    design, fit, lagged = problem.design, model.filtered, np.array(estimate.lagged_columns, int)
    spread = diagnostics.heteroskedasticity(fit, estimate.equation.matrix, estimate.form.has_error)
    variance = residuals.equal_variance(
        spread, estimate.is_by_moments or _errors(problem) != "classic"
    )
    if estimate.form is not forms.SLX:
        variance["koenker"] = dependence.with_moments_as_remedy(variance["koenker"])
    p_values = {}
    for term in design.terms:
        own = np.arange(baseline.k)[term.columns]
        rows = np.append(own, baseline.k + np.flatnonzero(np.isin(lagged, own)))
        root = model.covariance_root[rows]
        if test := wald(model.parameters[rows], root @ root.T, model.df):
            p_values[term.label] = test.p_value
    overlap = diagnostics.collinearity(baseline, [term.columns for term in design.terms])
    checks = {
        "reset": specification.linearity(design, fit, None),
        "collinearity": specification.collinearity(design, overlap),
        "moran": remaining_check(estimate),
        "durbin_watson": time_check(problem, fit, _errors(problem), estimate.form is forms.SLX),
        **variance,
        "jarque_bera": residuals.normality(design, fit),
        "influence": residuals.outliers(design, fit, influence, problem.feature_name),
        "sample_size": specification.enough_rows(fit.n, estimate.size - 1 - fit.has_intercept),
        "effects": specification.clear_effects(design, p_values),
    }
    return {name: _with_workable_retry(check, estimate) for name, check in checks.items()}


def _with_workable_retry(check: Check, estimate: Estimate) -> Check:
    """Another model or method may have no estimate. On a small layer it is quick to find out."""
    problem, retry = estimate.problem, check.retry
    if not retry or set(retry) - {"model", "method"} or estimate.baseline.n > _REHEARSED_UP_TO:
        return check
    form = forms.BY_NAME[retry.get("model", estimate.form.name)]
    try:
        forms.estimate(form, problem, estimate.equation.spatial, retry.get("method"))
    except DataError:
        return dependence.without_remedy(check)
    return check


def _notes(estimate: Estimate) -> list[Note]:
    form, notes = estimate.form, []
    if form is not forms.SLX:
        what = "values" if form.has_lag else "errors"
        notes.append(
            f"The residuals that are tested, mapped and written are the innovations: what is left "
            f"after the predictors and the neighbours' {what}. The estimates include both."
        )
    if estimate.is_by_moments:
        notes.append("Standard errors allow for unequal variance. There is no likelihood or AIC.")
    if form.has_lag and any(
        measure.function == "neighbours" for measure in estimate.problem.design.formula.measures
    ):
        notes.append(
            "A field's effects hold its neighbours() term fixed. For its whole effect, leave that "
            "term out and use durbin."
        )
    alone = int(np.count_nonzero(np.diff(estimate.equation.spatial.weights.indptr) == 0))
    if alone and form.spills_over:
        notes.append(
            f"An island's neighbours count as zero, which can bias spillover: {alone:,} here."
        )
    return list(map(Note, notes))


def _conclusion(estimate: Estimate, statistics: dict[str, float]) -> str | None:
    form, response = estimate.form, estimate.problem.design.response
    if form is forms.SLX:
        return None
    name = "rho" if form.has_lag else "lambda"
    evidence = f"{name} {rounded(statistics[name], 2)}, {p_phrase(statistics[f'{name}_p_value'])}"
    if statistics[f"{name}_p_value"] >= SIGNIFICANCE:
        what = f"{response} spills over" if form.has_lag else "neighbours share their errors"
        return f"There is no clear sign that {what} ({evidence})."
    if statistics[name] < 0:
        return f"Where {response} is high in one feature, it is low in its neighbours ({evidence})."
    if form.has_lag:
        return f"A change in {response} spills over to the neighbours ({evidence})."
    return f"Neighbours share something unmeasured, and the model allows for it ({evidence})."
