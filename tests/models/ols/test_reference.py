"""Least squares and its checks against R, PySAL and NIST."""

from functools import cache

import numpy as np
import pandas as pd
import pytest

import geo_regress as gr
from geo_regress.stats.dependence.local_moran import local_moran
from tests.support import REFERENCE, close, neighbour_lists, reference, reference_frame
from tests.support.references import SETS, SPATIAL, spatial_inputs


@cache
def fitted(name, **options):
    return gr.ols(REFERENCE / f"{name}.gpkg", reference(name)["model"]["formula"], **options)


@pytest.mark.parametrize("name", SETS)
def test_coefficients(name):
    table, answers = fitted(name).coefficients, reference(name)["ols"]
    for ours, theirs in {"estimate": "coef", "std_error": "se", "statistic": "t"}.items():
        close(table[ours], answers[theirs])
    close(table["p_value"], answers["p"], atol=0)
    close(table["standardised"], answers["standardized_coef"])
    for level, bounds in answers["ci"].items():
        close(table[f"low_{level}"], bounds["lower"])
        close(table[f"high_{level}"], bounds["upper"])
    for kind, errors in answers["robust_se"].items():
        close(fitted(name, errors=kind).coefficients["std_error"], errors)


@pytest.mark.parametrize("name", SETS)
def test_whole_model(name):
    fit, answers = fitted(name), reference(name)["ols"]
    for key in ("r2", "adj_r2", "residual_se", "press", "predicted_r2", "condition_number"):
        close(fit.statistics[key], answers[key])
    for key in ("aic", "aicc", "bic"):
        close(fit.statistics[key], answers["information"]["with_variance"][key])
    close(fit.statistics["log_likelihood"], answers["loglik"])
    ours = [fit.statistics[key] for key in ("f", "df_model", "df_residual", "f_p_value")]
    close(ours, list(answers["f"].values()), atol=0)

    anova, terms = answers["anova"], fit.tables["terms"]
    close(
        fit.tables["anova"]["sum_of_squares"],
        [anova[f"ss_{p}"] for p in ("model", "residual", "total")],
    )
    assert list(terms.index) == anova["terms"]
    close(terms["df"], anova["df"])
    close(terms["ss_in_order"], anova["ss_sequential"])
    close(terms["ss_if_last"], anova["ss_drop_one"])
    close(terms["f"], anova["f_drop_one"])
    close(terms["p_value"], anova["p_drop_one"], atol=0)
    if vif := answers.get("vif"):
        close(fit.coefficients["vif"], vif["per_column"])
        close(terms["gvif"], vif["gvif"])
        close(terms["gvif_adjusted"], vif["gvif_adjusted"])


@pytest.mark.parametrize("name", SETS)
def test_rows(name):
    features, answers = fitted(name).features, reference(name)
    assert (
        np.flatnonzero(features["why_unused"].notna()).tolist() == answers["model"]["rows_dropped"]
    )
    ours = {"fitted": "estimated", "rstandard": "std_resid", "rstudent": "studentised"}
    for key, column in answers["rows"].items():
        values = features[ours.get(key, key)].dropna()
        close(values[:10], column["first10"])
        summary = [values.sum(), values.abs().sum(), values.abs().max()]
        close(summary, [column["sum"], column["sum_abs"], column["max_abs"]])


@pytest.mark.parametrize("name", SETS)
def test_diagnostics(name):
    checks, answers = fitted(name).checks, reference(name)["diagnostics"]
    for key in ("jarque_bera", "koenker", "breusch_pagan", "reset"):
        close(
            [checks[key].statistic, checks[key].p_value],
            [answers[key]["statistic"], answers[key]["p"]],
            atol=0,
        )
        assert (checks[key].status == "pass") == (answers[key]["p"] >= 0.05)
    for key in ("skewness", "kurtosis"):
        close(checks["jarque_bera"].details[key], answers["jarque_bera"][key])
    assert checks["durbin_watson"].status == "not_applicable"
    for ordering in answers["durbin_watson"].values():
        check = fitted(name, order_by=ordering.get("field")).checks["durbin_watson"]
        close(check.statistic, ordering["statistic"])
        close(check.details["p_normal"], ordering["p_normal"]["two_sided"], atol=0)
        close(check.p_value, ordering["p_exact"]["two_sided"], rtol=1e-6, atol=0)


@pytest.mark.parametrize(("name", "weights"), SPATIAL)
def test_spatial(name, weights):
    data, formula, options = spatial_inputs(name, weights)
    fit, answers = gr.ols(data, formula, **options), reference(name)["spatial"][weights]
    assert neighbour_lists(fit) == reference(name)["weights"][weights]["neighbours"]

    moran = fit.checks["moran"]
    moments = [moran.details[key] for key in ("expectation", "variance")]
    close(
        [moran.statistic, *moments, moran.z, moran.details["p_normal"]],
        list(answers["moran"].values()),
        atol=0,
    )
    if "moran_exact" in answers:
        close(moran.p_value, answers["moran_exact"]["p_two_sided"], rtol=1e-6, atol=0)
    for key, test in answers["lm_tests"].items():
        check = fit.checks[key.replace("robust_", "robust_lm_") if "robust" in key else f"lm_{key}"]
        close([check.statistic, check.p_value], [test["statistic"], test["p"]], atol=0)

    if expected := answers.get("local_moran"):
        used = fit.features[fit.features["why_unused"].isna()]
        close(used["local_i"][:10], expected["Ii_first10"])
        close(used["local_i"].sum(), expected["Ii_sum"])
        close(used["local_z"][:10], expected["z_first10"])
        local = local_moran(used["residual"].to_numpy(), fit._problem.neighbours.matrix, seed=0)
        close(local.expectation[:10], expected["expectation_first10"])
        close(local.variance[:10], expected["variance_first10"])


@pytest.mark.parametrize("name", sorted(path.stem for path in (REFERENCE / "nist").glob("*.csv")))
def test_nist(name):
    answers = reference(f"nist/{name}")
    table = pd.read_csv(REFERENCE / "nist" / f"{name}.csv")
    fit, certified = gr.ols(table, answers["source"]["formula"]), answers["certified"]
    rtol = 10 ** (1 - answers["correct_digits_in_float64"]["householder_qr"])
    close(fit.coefficients["estimate"], certified["coef"], rtol, atol=0)
    close(fit.coefficients["std_error"], certified["se"], rtol, atol=0)
    for key in ("residual_se", "r2", "f"):
        close(fit.statistics.get(key), certified[key], rtol, atol=0)


def test_weighted_least_squares():
    fit, answers = fitted("columbus", weight_by="DISCBD"), reference("more")["weighted"]
    close(fit.coefficients["estimate"], answers["coef"])
    close(fit.coefficients["std_error"], answers["se"])
    close([fit.statistics["r2"], fit.statistics["aic"]], [answers["r2"], answers["aic"]])
    close(fit.features["residual"], answers["residual"])
    close(fit.features["std_resid"], answers["rstandard"])
    close(fit.features["cooks_d"], answers["cooks_d"])
    close(
        [fit.checks["moran"].statistic, fit.checks["moran"].z],
        [answers["moran"], answers["moran_z"]],
    )
    close(
        fitted("columbus", weight_by="DISCBD", errors="hc3").coefficients["std_error"],
        answers["hc3"],
    )


def test_clustered_errors():
    fit = gr.ols(REFERENCE / "baltimore.gpkg", "PRICE ~ SQFT + AGE", errors="cluster:nroom")
    close(fit.coefficients["std_error"], reference("more")["clustered_by_nroom"])


@pytest.mark.filterwarnings("ignore")
def test_conley_errors_equal_spreg():
    import libpysal
    import spreg

    houses = reference_frame("baltimore")
    kernel = libpysal.weights.Kernel(houses.get_coordinates().to_numpy(), 25.0, diagonal=True)
    theirs = spreg.OLS(
        houses[["PRICE"]].to_numpy(), houses[["SQFT", "AGE"]].to_numpy(), robust="hac", gwk=kernel
    )
    close(
        gr.ols(houses, "PRICE ~ SQFT + AGE", errors="conley:25").coefficients["std_error"],
        theirs.std_err,
    )


def test_robust_wald_and_p_values_equal_statsmodels():
    import statsmodels.formula.api as smf

    theirs = smf.ols("CRIME ~ INC + HOVAL", reference_frame("columbus")).fit(
        cov_type="HC3", use_t=True
    )
    fit = fitted("columbus")
    assert fit.checks["koenker"].status == "fail"
    close(fit.coefficients["robust_p_value"], theirs.pvalues, atol=0)
    close(
        [fit.statistics["wald"], fit.statistics["wald_p_value"]],
        [2 * theirs.fvalue, theirs.f_pvalue],
        atol=0,
    )
