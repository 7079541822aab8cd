"""GWR and MGWR against mgwr's answers."""

import numpy as np
import pytest

import geo_regress as gr
from tests.support import close, reference, reference_frame
from tests.support.gwr import local

BLOCKS = [
    (name, place, kernel)
    for name, place in [("georgia", "points"), ("georgia", "centroids"), ("columbus", "centroids")]
    for kernel in ("adaptive_bisquare", "fixed_gaussian")
]
FIGURES = {"rss": "rss", "parameters": "trace_S", "log_likelihood": "loglik"}
FIGURES |= {name: name for name in ("aic", "aicc", "bic", "r2", "adj_r2")}


def fitted(name, place, kernel, **options):
    layer = reference_frame(f"{name}_points" if place == "points" else name)
    way, shape = kernel.split("_")
    formula = reference(name)["model"]["formula"]
    return gr.gwr(layer, formula, kernel=shape, fixed=way == "fixed", crs="none", **options)


@pytest.mark.parametrize("which", ["given", "optimum"])
@pytest.mark.parametrize(("name", "place", "kernel"), BLOCKS)
def test_gwr_at_a_given_bandwidth(name, place, kernel, which):
    known = reference(name)["gwr"][place][kernel][which]
    fit = fitted(name, place, kernel, bandwidth=known["bandwidth"])
    close([fit.statistics[key] for key in FIGURES], [known[key] for key in FIGURES.values()], 1e-6)
    close(fit.statistics["residual_se"] ** 2, known["sigma2"], 1e-6)
    for ours, theirs in {"b": "coef", "se": "se", "t": "t"}.items():
        close(local(fit, ours)[:10], known[f"{theirs}_first10"], 1e-6)
    for ours, theirs in {
        "local_r2": "local_r2",
        "estimated": "fitted",
        "leverage": "leverage",
    }.items():
        close(fit.features[ours].iloc[:10], known[f"{theirs}_first10"], 1e-6)
    close(fit.coefficients["estimate"], known["coef_mean"], 1e-6)
    close(fit.tables["local_coefficients"]["lowest"], known["coef_min"], 1e-6)
    close(fit.tables["local_coefficients"]["highest"], known["coef_max"], 1e-6)
    close(local(fit, "se").mean(axis=0), known["se_mean"], 1e-6)
    close(fit.tables["bandwidths"]["alpha"], known["adjusted_alpha_05"], 1e-6)
    close(fit.tables["bandwidths"]["critical_t"], known["critical_t"], 1e-6)
    assert (local(fit, "ok") == (np.abs(local(fit, "t")) > known["critical_t"])).all()


@pytest.mark.parametrize(("name", "place", "kernel"), BLOCKS)
def test_the_search_is_no_worse_than_an_exhaustive_scan(name, place, kernel):
    known, fit = reference(name)["gwr"][place][kernel]["search"], fitted(name, place, kernel)
    assert fit.statistics["aicc"] <= known["exhaustive"]["aicc"] + 1e-7
    close(fit.statistics["bandwidth"], known["exhaustive"]["bandwidth"], 1e-3)
    if kernel == "adaptive_bisquare":
        scan = dict(zip(known["scan"]["bandwidth"], known["scan"]["aicc"], strict=True))
        curve = fit.tables["bandwidth_search"]["aicc"]
        close(curve, [scan[bandwidth] for bandwidth in curve.index], 1e-6)


def georgia(standardised):
    layer, names = reference_frame("georgia_points"), ["PctBach", "PctRural", "PctPov", "PctBlack"]
    values = layer[names]
    if standardised:
        layer[names] = (values - values.mean()) / values.std(ddof=0)
    return layer, reference("georgia")["model"]["formula"], values


def test_mgwr_at_given_bandwidths():
    block, (layer, formula, _) = reference("georgia")["mgwr"]["points"], georgia(True)
    fit = gr.mgwr(layer, formula, bandwidth=block["bandwidths"], crs="none")
    known, figures = block["converged"], ["aicc", "rss", "r2", "parameters"]
    close([fit.statistics[key] for key in figures], [known[FIGURES[key]] for key in figures], 1e-5)
    close(fit.tables["bandwidths"]["parameters"], known["enp"], 1e-5)
    close(local(fit, "b")[:10], known["coef_first10"], 0, 1e-6)
    close(local(fit, "se")[:10], known["se_first10"], 1e-5)
    close(fit.coefficients["estimate"], known["coef_mean"], 0, 1e-6)


def test_mgwr_reports_in_the_users_units():
    block, (layer, formula, values) = reference("georgia")["mgwr"]["points"], georgia(False)
    fit = gr.mgwr(layer, formula, bandwidth=block["bandwidths"], crs="none")
    (mean, *means), (size, *sizes) = values.mean(), values.std(ddof=0)
    known = np.array(block["converged"]["coef_first10"])
    slopes = known[:, 1:] * size / sizes
    close(local(fit, "b")[:10, 1:], slopes, 1e-5)
    close(local(fit, "b")[:10, 0], mean + size * known[:, 0] - slopes @ means, 1e-5)


def test_mgwrs_search_is_no_worse_than_the_references():
    block, (layer, formula, _) = reference("georgia")["mgwr"]["points"], georgia(True)
    assert gr.mgwr(layer, formula, crs="none").statistics["aicc"] <= block["searched"]["aicc"]
