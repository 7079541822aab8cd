"""The spatial models against R's spatialreg and PySAL's spreg."""

import numpy as np
import pytest
import spreg

import geo_regress as gr
from geo_regress.stats.autoregressive import spatial_filter
from tests.support import close, reference, reference_frame, simulated
from tests.support.references import SPATIAL, spatial_inputs

BLOCKS = [
    (name, weights, model)
    for name, weights in SPATIAL
    for model in ("lag", "error", "durbin")
    if model in reference(name)["spatial"][weights]
]
CRIME = "CRIME ~ INC + HOVAL"


@pytest.mark.parametrize(("name", "weights", "model"), BLOCKS)
def test_maximum_likelihood(name, weights, model):
    data, formula, options = spatial_inputs(name, weights)
    fit = getattr(gr, model)(data, formula, **options)
    answers, figures = reference(name)["spatial"][weights][model], fit.statistics
    parameter = "lambda" if model == "error" else "rho"
    close(figures["log_likelihood"], answers["loglik"], 1e-9)
    close(figures["aic"], answers["aic"], 1e-9)
    close(figures["lr_against_slx" if model == "durbin" else "lr"], answers["lr_statistic"], 1e-6)
    close(figures[parameter], answers[parameter], 1e-5)
    close(figures[f"{parameter}_std_error"], answers[f"{parameter}_se"], 1e-5)
    close(figures["sigma2"], answers["sigma2"], 1e-5)
    close(fit.coefficients["std_error"], answers["se"], 1e-5)
    close(fit.coefficients["estimate"], answers["coef"], 1e-4)
    for kind in ("direct", "indirect", "total") if model != "error" else ():
        close(fit.tables["impacts"][kind], answers["impacts"][kind], 1e-4)


@pytest.mark.parametrize("model", ["lag", "error", "durbin"])
def test_estimates_and_what_is_left(model):
    fit, answers = getattr(gr, model)(reference_frame("columbus"), CRIME), reference("spatial")
    close(fit.features["estimated"], answers["fitted"][model], 1e-5)
    close(fit.predict()["estimated"], answers["fitted"][model], 1e-5)
    if model != "error":
        close(fit.checks["moran"].details["chi_squared"], answers["remaining"][model], 1e-4)


def test_binary_weights():
    figures = gr.lag(reference_frame("columbus"), CRIME, weights_style="raw").statistics
    answers = reference("spatial")["binary"]
    close(
        [figures[key] for key in ("rho", "rho_std_error", "log_likelihood")],
        list(answers.values()),
        1e-5,
    )


def test_neighbours_predictors_alone():
    fit, answers = gr.slx(reference_frame("columbus"), CRIME), reference("spatial")["slx"]
    close(fit.coefficients["estimate"], answers["coef"])
    close(fit.coefficients["std_error"], answers["se"])
    close(fit.statistics["aic"], answers["aic"])
    totals = fit.tables["impact_tests"].filter(like="total", axis=0)
    close(totals["estimate"], answers["total"])
    close(totals["std_error"], np.ravel(answers["total_se"]))


def test_reduced_form_and_spillover():
    layer, answers = reference_frame("columbus"), reference("spatial")
    fit = gr.lag(layer, CRIME)
    close(fit.predict(layer.drop(columns="CRIME"))["estimated"], answers["reduced_form"], 1e-5)
    changed = fit.predict(set="INC = INC + 10", set_where=f"HOVAL = {layer['HOVAL'][29]:.17g}")
    close(changed["change"], answers["change"], 1e-5)
    close(changed["baseline"], fit.features["estimated"], 1e-7)


@pytest.mark.parametrize("weights", ["queen", "knn:5"])
@pytest.mark.parametrize("model", ["lag", "error", "durbin", "sarar"])
def test_moments(model, weights):
    layer = reference_frame("columbus")
    method = {} if model == "sarar" else {"method": "gm"}
    fit = getattr(gr, model)(layer, CRIME, weights=weights, **method)
    arrays = layer[["CRIME"]].to_numpy(), layer[["INC", "HOVAL"]].to_numpy()
    peer, options = {
        "lag": (spreg.GM_Lag, {"w_lags": 2, "robust": "white"}),
        "durbin": (spreg.GM_Lag, {"w_lags": 2, "robust": "white", "slx_lags": 1}),
        "error": (spreg.GM_Error_Het, {}),
        "sarar": (spreg.GM_Combo_Het, {"w_lags": 2}),
    }[model]
    theirs = peer(*arrays, w=fit.to_graph().to_W(), **options)
    for ours, expected in {"estimate": theirs.betas[:, 0], "std_error": theirs.std_err}.items():
        # spreg stops its numerical search for lambda at about 1e-5.
        close([*fit.coefficients[ours], *fit.tables["dependence"][ours]], expected, 1e-4, 2e-5)


@pytest.mark.parametrize("strength", [-0.4, 0.05, 0.6, 0.95])
@pytest.mark.parametrize("weights", ["queen", "knn:6"])
@pytest.mark.parametrize("model", ["lag", "error"])
def test_the_large_layer_path_agrees_with_the_exact_one(model, weights, strength, monkeypatch):
    layer = simulated(30, weights, **{"rho" if model == "lag" else "lambda_": strength})
    sampled = getattr(gr, model)(layer, "y ~ a + b", weights=weights)
    monkeypatch.setattr(spatial_filter, "EXACT_UP_TO", len(layer))
    exact = getattr(gr, model)(layer, "y ~ a + b", weights=weights)
    ours, theirs = (fit.tables["dependence"] for fit in (sampled, exact))
    close(ours["estimate"], theirs["estimate"], 0, 1e-5)
    close(ours["std_error"], theirs["std_error"], 0.01)
    close(sampled.coefficients["std_error"], exact.coefficients["std_error"], 0.01)
    close(sampled.statistics["log_likelihood"], exact.statistics["log_likelihood"], 1e-9)
    close(sampled.checks["moran"].z, exact.checks["moran"].z, 0.05)
    if model == "lag":
        close(sampled.tables["impacts"], exact.tables["impacts"], 0.01)
