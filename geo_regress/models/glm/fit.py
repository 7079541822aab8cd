"""Poisson and logistic models, from an estimate to a Result."""

import math
from collections.abc import Callable
from dataclasses import asdict, replace
from functools import partial

import numpy as np
import pandas as pd
from scipy import sparse

from geo_regress.checks import discrete, independence, residuals, specification
from geo_regress.figures import p_phrase
from geo_regress.models.glm.estimate import GlmEstimate
from geo_regress.models.glm.estimator import GlmEstimator
from geo_regress.models.glm.ratios import ratio_tables
from geo_regress.models.glm.responses import event_notes
from geo_regress.models.ols.fit import design_notes, time_check
from geo_regress.models.protocols import Fitted
from geo_regress.models.shared.effects import Outcome
from geo_regress.models.shared.explanation import explain, fitted_curve, linear_parts
from geo_regress.models.shared.residual_fields import (
    Features,
    cluster_fields,
    cluster_table,
    influence_fields,
    residual_fields,
)
from geo_regress.notes import Note, progress
from geo_regress.options import ModelOptions, split_errors
from geo_regress.problem.problem import Problem
from geo_regress.result import CLUSTERS, Check, Explanation, Field, titled
from geo_regress.stats.dependence.moran import moran_statistic
from geo_regress.stats.dependence.quadratic import RatioTest
from geo_regress.stats.dependence.score_moran import Scores
from geo_regress.stats.glm import classification, counts
from geo_regress.stats.glm.families import BERNOULLI, POISSON, Family
from geo_regress.stats.glm.newton import Glm
from geo_regress.stats.linear import diagnostics, goodness
from geo_regress.stats.linear.covariance import Covariance
from geo_regress.stats.tails import chi_squared_test


def _fit(family: Family, problem: Problem, _options: ModelOptions) -> Fitted:
    progress.info("Fitting")
    estimate, design, is_count = GlmEstimate.of(family, problem), problem.design, family is POISSON
    fit, notes = estimate.fit, [*event_notes(problem), *design_notes(design, has_r2=False)]
    errors = estimate.covariance(estimate.errors, notes)
    estimator, outcome = estimate.estimator(errors), _outcome(estimate)
    scale = "log counts" if is_count else "log-odds"
    what = "expected count" if is_count else "probability"
    notes.append(Note(f"estimated is the {what}. The map shows std_resid, a deviance residual."))

    progress.info("Checking assumptions")
    dispersion = 1 + estimate.scatter.excess(fit.mean)
    even = fit.reweighted(dispersion) if estimate.scatter.growing else fit.working
    scores, influence = Scores(even, fit.variance * dispersion), fit.influence(dispersion)
    overlap = diagnostics.collinearity(fit.working, [term.columns for term in design.terms])
    standardised = fit.coefficients * goodness.spread(design.matrix)
    standardised[: design.formula.has_intercept] = np.nan
    coefficients = estimate.table(errors, standardised=standardised, vif=overlap.vif)
    coefficients.attrs = {
        "caption": f"In {scale}. A small p is evidence against no effect.",
        "left_side": estimator.left_side(design.response),
        "statistic": "z" if math.isinf(errors.df) else "t",
    }
    statistics = _statistics(estimate, errors) | {"condition_number": overlap.condition_number}
    checks = _checks(estimate, errors, scores, influence, overlap)
    features = _features(estimate, influence) | _clusters(problem, scores, checks["moran"])

    def explanation() -> Explanation:
        bounds = estimator.bounds(design) if is_count else None
        found = explain(
            problem,
            contributions=linear_parts(problem, fit.coefficients),
            standardised=influence.standardised,
            estimate_effect=estimator.link.contrast,
            importance={},
            bounds=(bounds["pred_low"], bounds["pred_high"]) if bounds else None,
            curve=fitted_curve(problem, estimator.bounds),
            outcome=outcome,
            contribution_scale=scale,
        )
        # The effects are ratios, but the estimates are no logs.
        return replace(found, log_base=None, outcome=design.response)

    def moran_by(weights: sparse.csr_array) -> RatioTest | None:
        test = scores.moran(weights)
        return test and replace(test, statistic=moran_statistic(fit.deviance_residuals, weights))

    def p_values_by(kind: str) -> np.ndarray:
        return estimate.table(estimate.covariance(kind, []))["p_value"].to_numpy()

    result = problem.result(
        family.name,
        "Poisson regression" if is_count else "Logistic regression",
        coefficients=coefficients,
        statistics=statistics,
        checks=checks,
        features=features,
        tables={
            **ratio_tables(problem, "rate" if is_count else "odds", outcome, estimator.link),
            **({} if is_count else {"classification": _classification(fit)}),
            **cluster_table(features),
        },
        notes=notes,
        explanation=explanation,
    )
    result = replace(
        result, conclusion=_conclusion(outcome.name if is_count else design.response, statistics)
    )
    refit = partial(_refit, family)
    return Fitted(result, estimator, refit, p_values_by=p_values_by, moran_by=moran_by)


fit_poisson, fit_logistic = partial(_fit, POISSON), partial(_fit, BERNOULLI)


def _refit(family: Family, problem: Problem) -> tuple[GlmEstimator, Callable[[], pd.DataFrame]]:
    estimate = GlmEstimate.of(family, problem)
    estimator = estimate.estimator(estimate.covariance("classic", []))
    return estimator, lambda: estimate.table(estimate.covariance(estimate.errors, []))


def _outcome(estimate: GlmEstimate) -> Outcome:
    """What a ratio multiplies."""
    design = estimate.problem.design
    if estimate.fit.family is BERNOULLI:
        return Outcome(f"the odds of {design.response}", math.e, "are")
    return Outcome("the rate of " * bool(design.formula.offsets) + design.response, math.e)


def _features(estimate: GlmEstimate, influence: diagnostics.Influence) -> Features:
    fit = estimate.fit
    features = residual_fields(estimate.problem, fit.gap, influence.standardised)
    score = replace(features["std_resid"][0], label="Standardised deviance residual")
    return features | {
        "estimated": (features["estimated"][0], fit.mean),
        "std_resid": (score, influence.standardised),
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


def _clusters(problem: Problem, scores: Scores, moran: Check) -> Features:
    """Shuffling finds clusters of rare events by chance, so the overall test must agree."""
    features = cluster_fields(problem, scores.values)
    if features and moran.status == "pass":
        none = pd.Categorical.from_codes(np.zeros(scores.fit.n, int), CLUSTERS)
        features["cluster"] = (features["cluster"][0], none)
    return features


def _statistics(estimate: GlmEstimate, errors: Covariance) -> dict[str, float]:
    fit, working, null = estimate.fit, estimate.fit.working, estimate.fit.null_deviance()
    slopes, log_likelihood = working.k - working.has_intercept, fit.log_likelihood
    gain = max(null - fit.deviance, 0)
    statistics = {
        "n": working.n,
        "df_model": slopes,
        "df_residual": working.df,
        "deviance": fit.deviance,
        "null_deviance": null,
        "pseudo_r2": gain / null if null else math.nan,  # Cameron and Windmeijer (1997).
        "pearson_chi2": working.rss,
        "log_likelihood": log_likelihood,
        **asdict(goodness.criteria(log_likelihood, working.k, working.n)),
    }
    # Overdispersed counts have no Poisson likelihood, so only the Wald test holds for them.
    if slopes and (estimate.has_classic_errors or not estimate.is_overdispersed):
        statistics |= {"lr": gain, "lr_p_value": chi_squared_test(gain, slopes).p_value}
    if not estimate.has_classic_errors and (wald := errors.wald(working.slopes)):
        total = wald.statistic * (wald.df if wald.df_denominator else 1)
        statistics |= {"wald": total, "wald_p_value": wald.p_value}
    if fit.family is POISSON:
        zeros = counts.chance_of_zero(fit.mean, estimate.scatter.excess(fit.mean))
        return statistics | {
            "dispersion": working.variance,
            "zeros": int(np.count_nonzero(fit.observed == 0)),
            "expected_zeros": float(zeros.sum()),
        }
    is_event = fit.observed == 1
    return statistics | {
        "events": int(is_event.sum()),
        "auc": classification.area_under_curve(is_event, fit.linear),
        "brier": float(np.mean(fit.gap**2)),
        "accuracy": float(np.trace(classification.confusion(is_event, fit.mean)) / working.n),
    }


def _classification(fit: Glm) -> pd.DataFrame:
    cells = classification.confusion(fit.observed == 1, fit.mean)
    table = pd.DataFrame(
        cells, pd.Index(["yes", "no"], name="observed"), ["called_yes", "called_no"]
    )
    right, guessed = np.trace(cells) / cells.sum(), cells.sum(axis=1).max() / cells.sum()
    caption = (
        f"Calling yes from a probability of 0.5 is right for {right:.0%} of features. "
        f"Always giving the commoner answer is right for {guessed:.0%}."
    )
    return titled(table, "Right and wrong calls", caption)


def _checks(
    estimate: GlmEstimate,
    errors: Covariance,
    scores: Scores,
    influence: diagnostics.Influence,
    overlap: diagnostics.Collinearity,
) -> dict[str, Check]:
    problem, fit, design = estimate.problem, estimate.fit, estimate.problem.design
    kind, working = split_errors(estimate.errors)[0], fit.working
    root_weights = fit.variance / np.sqrt(scores.variance)
    checks = {
        "reset": specification.linearity(design, scores.fit, root_weights, can_log=False),
        "collinearity": specification.collinearity(design, overlap),
        "moran": _moran_check(problem, fit, scores, kind == "conley"),
    }
    if working.rss:
        checks["durbin_watson"] = time_check(problem, scores.fit, kind)
    if test := estimate.overdispersion:
        zeros = counts.chance_of_zero(fit.mean, estimate.scatter.excess(fit.mean))
        checks["dispersion"] = discrete.dispersion(
            test, working.variance, estimate.has_classic_errors
        )
        checks["zeros"] = discrete.zeros(fit.observed, zeros)
    tests = {term.label: errors.wald(term.columns) for term in design.terms}
    slopes = working.k - working.has_intercept
    return checks | {
        "influence": residuals.outliers(design, working, influence, problem.feature_name),
        "sample_size": discrete.enough_events(fit.observed, fit.family is POISSON, slopes),
        "effects": specification.clear_effects(
            design, {label: test.p_value for label, test in tests.items() if test}
        ),
    }


def _moran_check(problem: Problem, fit: Glm, scores: Scores, errors_are_spatial: bool) -> Check:
    if (neighbours := problem.neighbours) is None:
        return independence.untested_in_space(independence.NO_GEOMETRY)["moran"]
    if (test := scores.moran(neighbours.matrix)) is None:
        return independence.untested_in_space(independence.NOTHING_TO_TEST)["moran"]
    check = independence.moran_check(test, neighbours.description, errors_are_spatial)
    statistic = moran_statistic(fit.deviance_residuals, neighbours.matrix)
    return replace(
        independence.with_conley_as_remedy(check, problem.places),
        statistic=statistic,
        evidence=f"Moran's I {statistic:z.3f}, score test {p_phrase(test.p_value)}",
        details={"score_i": test.statistic, **check.details},
    )


def _conclusion(response: str, statistics: dict[str, float]) -> str:
    if "auc" in statistics:
        return (
            f"Given one feature with {response} and one without, the model tells which is which "
            f"{statistics['auc']:.0%} of the time."
        )
    share = statistics["pseudo_r2"]
    if not share < 1 - 1e-9:
        return f"The fit is perfect, so {response} is a formula of the predictors, not a finding."
    explained = "over 99%" if share >= 0.995 else f"{share:.0%}"
    return f"The model explains {explained} of the variation (deviance) in {response}."
