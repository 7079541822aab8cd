"""Poisson and logistic fits against R's stored answers and statsmodels."""

import numpy as np
import pytest
import statsmodels.api as sm
import statsmodels.formula.api as smf
from libpysal.graph import Graph
from scipy import stats
from scipy.spatial import distance_matrix

import geo_regress as gr
from tests.support import REFERENCE, close, reference, reference_frame, scattered

BLOCKS = [("nc_sids", "poisson"), ("baltimore", "logistic"), ("columbus", "logistic")]
FAMILIES = {"poisson": sm.families.Poisson(), "logistic": sm.families.Binomial()}


@pytest.mark.parametrize(("name", "model"), BLOCKS)
def test_against_r(name, model):
    block = reference(name)["glm"][model]
    arguments = REFERENCE / f"{name}.gpkg", block["formula"]
    fit = getattr(gr, model)(*arguments, errors="classic")
    table, known = fit.coefficients, block | block["wald_ci_95"]
    columns = {"estimate": "coef", "std_error": "se", "statistic": "z", "p_value": "p"}
    for ours, theirs in (columns | {"low_95": "lower", "high_95": "upper"}).items():
        close(table[ours], known[theirs], 1e-6)
    same = ["deviance", "null_deviance", "df_residual", "aic", "bic", "pearson_chi2"]
    same += ["dispersion" if model == "poisson" else "auc"]
    close([fit.statistics[key] for key in same], [block[key] for key in same], 1e-6)
    close(fit.statistics["log_likelihood"], block["loglik"], 1e-6)
    close(fit.statistics["lr"], block["null_deviance"] - block["deviance"], 1e-6)
    for key in ("fitted", "deviance_residual", "pearson_residual"):
        values, rows = fit.features[key.replace("fitted", "estimated")].to_numpy(), block[key]
        close(values[:10], rows["first10"], 1e-6)
        found = values.sum(), np.abs(values).sum(), np.abs(values).max()
        close(found, [rows["sum"], rows["sum_abs"], rows["max_abs"]], 1e-6)
    ratios = np.exp([known[key][1:] for key in ("coef", "lower", "upper")]).T
    close(fit.tables["ratios_per_unit"], ratios, 1e-6)
    robust = getattr(gr, model)(*arguments, errors="hc0")
    close(robust.coefficients["std_error"], block["se_HC0"], 1e-6)


def test_overdispersed_counts_get_hc3_errors_by_default():
    frame, block = reference_frame("nc_sids"), reference("nc_sids")["glm"]["poisson"]
    fit = gr.poisson(frame, "SID74 ~ NWSHARE74", exposure="bir74")
    assert fit.formula == block["formula"]
    peer = smf.glm("SID74 ~ NWSHARE74", frame, exposure=frame["BIR74"], family=FAMILIES["poisson"])
    peer = peer.fit(tol=1e-13)
    scores = peer.model.score_obs(peer.params) / (1 - peer.get_hat_matrix_diag())[:, None]
    bread = peer.cov_params().to_numpy()
    close(fit.coefficients["std_error"], np.diag(bread @ scores.T @ scores @ bread) ** 0.5, 1e-6)
    quasi = gr.poisson(frame, block["formula"], errors="quasi")
    close(
        quasi.coefficients["std_error"], np.multiply(block["se"], block["dispersion"] ** 0.5), 1e-6
    )


def layer():
    made, rng = scattered(300), np.random.default_rng(3)
    made["kind"], made["zone"] = rng.choice(list("pqr"), 300), rng.integers(40, size=300)
    made["exposure"] = rng.uniform(0.5, 2, 300)
    linear = 0.5 * made["a"] - 0.3 * made["b"] + 0.4 * (made["kind"] == "q")
    made["poisson"] = rng.poisson(made["exposure"] * np.exp(linear))
    return made.assign(logistic=(rng.logistic(size=300) < 2 * linear) * 1)


def peer_of(model, terms, offset=None, **how):
    peer = smf.glm(f"{model} ~ {terms}", layer(), family=FAMILIES[model], offset=offset)
    return peer.fit(tol=1e-13, **how)


@pytest.mark.parametrize("model", FAMILIES)
@pytest.mark.parametrize("terms", ["kind + a + b", "kind * a", "a + b - 1", "1"])
@pytest.mark.parametrize("has_offset", [False, True])
def test_against_statsmodels(model, terms, has_offset):
    formula = f"{model} ~ {terms}" + " + offset(log(exposure))" * has_offset
    fit = getattr(gr, model)(layer(), formula, errors="classic")
    peer = peer_of(model, terms, np.log(layer()["exposure"]) if has_offset else None)
    close(fit.coefficients[["estimate", "std_error"]].T, [peer.params, peer.bse], 1e-6)
    close([fit.statistics[key] for key in ("deviance", "aic")], [peer.deviance, peer.aic])
    if "- 1" not in terms:
        close(fit.statistics["null_deviance"], peer.null_deviance)
    influence = peer.get_influence()
    close(fit.features["residual"], peer.resid_response, 1e-6)
    close(fit.features["leverage"], influence.hat_matrix_diag, 1e-6)
    if model == "logistic" or fit.checks["dispersion"].status == "pass":
        close(fit.features["cooks_d"], influence.cooks_distance[0], 1e-6)
        scaled = peer.resid_deviance / np.sqrt(1 - influence.hat_matrix_diag)
        close(fit.features["std_resid"], scaled, 1e-6)


@pytest.mark.parametrize("model", FAMILIES)
def test_clustered_and_conley_errors(model):
    made, peer = layer(), peer_of(model, "a + b")
    clustered = peer_of(model, "a + b", cov_type="cluster", cov_kwds={"groups": made["zone"]})
    xy, bread = made.get_coordinates(), peer.cov_params().to_numpy()
    kernel = np.maximum(1 - distance_matrix(xy, xy) / 2000, 0)
    pulls = peer.model.score_obs(peer.params) @ bread
    known = {"cluster:zone": clustered.bse, "conley:2km": np.diag(pulls.T @ kernel @ pulls) ** 0.5}
    for errors, expected in known.items():
        fit = getattr(gr, model)(made, f"{model} ~ a + b", errors=errors)
        close(fit.coefficients["std_error"], expected, 1e-6)


@pytest.mark.parametrize("model", FAMILIES)
def test_predictions_moran_and_the_nested_test(model):
    made, peer = layer(), peer_of(model, "a + b")
    fit = getattr(gr, model)(made, f"{model} ~ a + b", errors="classic")
    theirs = peer.get_prediction(made).summary_frame(alpha=0.1)
    ours = fit.predict(made, level=90)[["estimated", "mean_low", "mean_high"]]
    close(ours, theirs[["mean", "mean_ci_lower", "mean_ci_upper"]], 1e-6)
    weights, residuals = Graph.build_knn(made, 8).transform("r").sparse, peer.resid_deviance
    close(fit.checks["moran"].statistic, residuals @ (weights @ residuals) / peer.deviance, 1e-6)
    tests = gr.compare(getattr(gr, model)(made, f"{model} ~ a", errors="classic"), fit).tests
    gain = peer_of(model, "a").deviance - peer.deviance
    close(tests[["statistic", "p_value"]].iloc[0], [gain, stats.chi2.sf(gain, 1)], 1e-6)


def test_classification_figures():
    fit, peer = gr.logistic(layer(), "logistic ~ kind"), peer_of("logistic", "kind")
    chances, is_event = peer.fittedvalues.round(9), layer()["logistic"] == 1
    wins = stats.mannwhitneyu(chances[is_event], chances[~is_event]).statistic
    close(fit.statistics["auc"], wins / is_event.sum() / (~is_event).sum())
    close(fit.statistics["brier"], np.mean(peer.resid_response**2))
    fit, peer = gr.logistic(layer(), "logistic ~ a"), smf.logit("logistic ~ a", layer()).fit(disp=0)
    close(fit.tables["classification"], peer.pred_table()[::-1, ::-1])
    close(fit.statistics["pseudo_r2"], peer.prsquared)


@pytest.mark.parametrize("model", FAMILIES)
def test_units_and_a_distant_origin_cost_no_accuracy(model):
    made, peer = layer(), peer_of(model, "a + b")
    made = made.assign(a=made["a"] + 1e6, b=made["b"] * 1e-12)
    table = getattr(gr, model)(made, f"{model} ~ a + b", errors="classic").coefficients
    close(table["statistic"][1:], peer.tvalues[1:], 1e-6)
