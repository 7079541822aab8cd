"""Geographically weighted regression and its multiscale form, from a Problem to a Result."""

import math
from collections.abc import Callable
from dataclasses import asdict, replace
from functools import partial

import numpy as np
import pandas as pd

from geo_regress.checks import gwr as local
from geo_regress.checks import residuals
from geo_regress.errors import DataError
from geo_regress.figures import SIGNIFICANCE
from geo_regress.formula.design import INTERCEPT
from geo_regress.models.gwr.estimator import LocalEstimator
from geo_regress.models.gwr.particulars import local_fields, local_notes, local_tables
from geo_regress.models.gwr.setup import Setup
from geo_regress.models.ols.fit import design_notes, least_squares, time_check
from geo_regress.models.protocols import Fitted
from geo_regress.models.shared.coefficients import coefficient_table
from geo_regress.models.shared.explanation import explain, linear_parts
from geo_regress.models.shared.linear_estimator import LinearEstimator
from geo_regress.models.shared.residual_fields import (
    cluster_fields,
    cluster_table,
    leverage_fields,
    residual_fields,
)
from geo_regress.notes import listing, progress
from geo_regress.options.models import LocalOptions
from geo_regress.problem.problem import Problem
from geo_regress.result import Check, Explanation
from geo_regress.stats.gwr.fit import LocalFit
from geo_regress.stats.gwr.model import LocalModel
from geo_regress.stats.gwr.selection import Selection
from geo_regress.stats.linear import diagnostics, goodness
from geo_regress.stats.linear.least_squares import LeastSquares
from geo_regress.stats.tails import critical_t


def _fit(is_multiscale: bool, problem: Problem, options: LocalOptions) -> Fitted:
    baseline = least_squares(problem)[0]
    setup = Setup.of(problem, options, is_multiscale)
    if not baseline.rss:
        raise DataError("One equation fits every feature exactly, so nothing can vary. Use ols.")
    with setup.explaining_failure():
        fit = LocalFit.of(setup.selection(), setup.response, options.seed)
    if fit.inference.residual_df < 1 or fit.df < 1 or fit.rss < 1e-20 * baseline.rss:
        raise DataError(
            "The local fits pass through every feature, and leave nothing to judge them by. "
            "Give a wider --bandwidth."
        )
    return _completed(setup, fit, baseline)


fit_gwr, fit_mgwr = partial(_fit, False), partial(_fit, True)


def _completed(setup: Setup, fit: LocalFit, baseline: LeastSquares) -> Fitted:
    progress.info("Checking assumptions")
    problem, design, model = setup.problem, setup.problem.design, fit.selection.model
    errors, leverage = map(setup.in_layer_order, (fit.residuals, fit.inference.leverage))
    slack = np.where(leverage < 1 - 1e-8, 1 - leverage, np.nan)
    standardised = errors / np.sqrt(fit.variance * slack)
    # Fotheringham, Brunsdon and Charlton (2002).
    cooks = standardised**2 * leverage / (fit.parameters * slack)
    features = {
        **residual_fields(problem, errors, standardised),
        **local_fields(setup, fit),
        **leverage_fields(leverage, cooks),
        **cluster_fields(problem, errors),
    }
    comparison = _comparison(fit, baseline, errors / slack)
    statistics = {"n": baseline.n, **comparison.iloc[1], "df_residual": fit.df}
    if not setup.is_multiscale:
        statistics["bandwidth"] = model.bandwidths[0]
    ratios, p_values = fit.variation()
    varies = dict(zip(setup.names, p_values, strict=True))
    varies.pop(INTERCEPT, None)
    as_linear = replace(baseline, residuals=errors)
    influence = diagnostics.Influence(standardised, standardised, cooks)
    outliers = residuals.outliers(design, as_linear, influence, problem.feature_name)
    details = {key: value for key, value in outliers.details.items() if "leverage" not in key}
    checks = {
        "against_ols": local.against_ols(*comparison["aicc"].iloc[::-1]),
        "variation": local.variation(varies, not setup.is_multiscale),
        **_checks(setup, fit, as_linear),
        "influence": replace(outliers, details=details),
    }

    def explanation() -> Explanation:
        estimated = design.observed - errors
        margin = critical_t(0.95, fit.df) * np.sqrt(fit.variance * (1 + leverage.clip(0)))
        found = explain(
            problem,
            contributions=linear_parts(problem, setup.in_layer_order(fit.coefficients)),
            standardised=standardised,
            estimate_effect=_average(fit).contrast,
            importance={},
            bounds=(estimated - margin, estimated + margin),
        )
        return replace(found, effects=_as_averages(found.effects, setup))

    result = problem.result(
        "mgwr" if setup.is_multiscale else "gwr",
        "Multiscale GWR" if setup.is_multiscale else "Geographically weighted regression",
        coefficients=_table(setup, fit),
        statistics=statistics,
        checks=checks,
        features=features,
        tables={
            **local_tables(setup, fit, ratios, p_values),
            "against_ols": comparison[["parameters", "r2", "adj_r2", "predicted_r2", "aicc"]],
            **cluster_table(features),
        },
        notes=[*design_notes(design), *local_notes(setup, fit)],
        explanation=explanation,
    )
    return Fitted(
        replace(result, conclusion=_conclusion(design.response, varies, checks, comparison)),
        LocalEstimator.of(setup, fit),
        refit=partial(_refit, setup, model),
        leave_one_out=lambda: errors / slack,
        moran_by=lambda other: fit.inference.moran(
            fit.residuals, other[setup.order][:, setup.order]
        ),
    )


def _average(fit: LocalFit) -> LinearEstimator:
    """The equation of the mean coefficients."""
    root = fit.variance**0.5 * fit.inference.mean_root
    return LinearEstimator(fit.coefficients.mean(axis=0), root, fit.df, fit.variance)


def _table(setup: Setup, fit: LocalFit) -> pd.DataFrame:
    average = _average(fit)
    errors = np.linalg.norm(average.covariance_root, axis=1)
    table = coefficient_table(setup.problem.design.names, average.coefficients, errors, fit.df)
    table.attrs = {"caption": "The mean of each term’s local coefficients, in its own units."}
    return table


def _as_averages(effects: pd.DataFrame, setup: Setup) -> pd.DataFrame:
    varying = [t.label for t in setup.problem.design.terms if t.columns.start in setup.basis.local]
    averaged = [f"{sentence[:-1]}, averaged over places." for sentence in effects["sentence"]]
    return effects.assign(
        sentence=effects["sentence"].mask(effects["term"].isin(varying), averaged)
    )


def _refit(
    original: Setup, model: LocalModel, problem: Problem
) -> tuple[LocalEstimator, Callable[[], pd.DataFrame]]:
    """At the same bandwidths, with numbers of neighbours scaled to the features that remain."""
    least_squares(problem)  # Refuses a design that has become redundant.
    setup = Setup.of(problem, original.options, original.is_multiscale, original.names)
    widths = np.array(model.bandwidths)
    if original.is_multiscale:
        widths = widths[np.isin(original.names, setup.names)]
    if model.kernel.is_adaptive:
        widths = np.ceil(widths * len(setup.cloud) / len(model.cloud))
    model = LocalModel(setup.cloud, setup.basis, model.kernel, widths.tolist())
    with setup.explaining_failure():
        solution = model.equations().solve(setup.response[:, None], "Refitting", 1e-5)
    return (
        LocalEstimator.without_bounds(setup, model, solution),
        lambda: _table(setup, LocalFit.of(Selection(model), setup.response, setup.options.seed)),
    )


def _comparison(fit: LocalFit, baseline: LeastSquares, left_out: np.ndarray) -> pd.DataFrame:
    """The figures of least squares, and then those of the local fit."""
    n, quality = baseline.n, goodness.goodness(baseline)

    def figures(rss: float, parameters: float, press: float, df: float) -> dict[str, float]:
        likelihood, r2 = goodness.log_likelihood(rss, n), 1 - rss / quality.ss_total
        return {
            "parameters": parameters,
            "r2": r2,
            "adj_r2": 1 - (1 - r2) * (n - baseline.has_intercept) / df if df > 0 else math.nan,
            "predicted_r2": 1 - press / quality.ss_total,
            "rss": rss,
            "residual_se": math.sqrt(rss / (n - parameters)),
            "log_likelihood": likelihood,
            **asdict(goodness.criteria(likelihood, parameters + 1, n)),  # type: ignore[arg-type]
        }

    rows = [
        figures(baseline.rss, baseline.k, quality.press, baseline.df),
        # Adjusted as in mgwr (Oshan et al. 2019).
        figures(fit.rss, fit.parameters, n * float(np.nanmean(left_out**2)), fit.df - 1),
    ]
    return pd.DataFrame(rows, pd.Index(["OLS", "local"], name="model"))


def _checks(setup: Setup, fit: LocalFit, as_linear: LeastSquares) -> dict[str, Check]:
    problem, order, found = setup.problem, setup.order, fit.diagnostics
    assert problem.neighbours is not None
    moran = fit.inference.moran(fit.residuals, problem.neighbours.matrix[order][:, order])
    spread = diagnostics.heteroskedasticity(as_linear, problem.design.matrix, False)
    slopes = setup.names[setup.basis.is_centred :]
    return {
        "collinearity": local.local_overlap(slopes, found.vif, found.condition_number),
        "moran": local.left_in_space(moran, problem.neighbours.description),
        "durbin_watson": time_check(problem, as_linear, "classic", False),
        "koenker": local.with_no_remedy(residuals.equal_variance(spread, False)["koenker"]),
        "jarque_bera": residuals.normality(problem.design, as_linear),
    }


def _conclusion(
    response: str, varies: dict[str, float], checks: dict[str, Check], comparison: pd.DataFrame
) -> str:
    overall, here = comparison["r2"]
    if checks["against_ols"].status != "pass":
        return f"Letting the effects on {response} vary by place does no better than one equation."
    shares = f"The model explains {here:.0%} of the variation, against {overall:.0%} for OLS."
    if names := [name for name, p_value in varies.items() if p_value < SIGNIFICANCE]:
        effects = "effect of {} changes" if len(names) == 1 else "effects of {} change"
        return f"The {effects.format(listing(names, 4))} from place to place. {shares}"
    return f"Place matters to {response}, but no one effect clearly changes with it. {shares}"
