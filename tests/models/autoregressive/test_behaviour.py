"""The spatial models on planted truths, at new features, and on input that does not suit them."""

import shlex

import numpy as np
import pandas as pd
import pytest
import shapely

import geo_regress as gr
from geo_regress.stats.autoregressive import likelihood as autoregression
from geo_regress.stats.autoregressive.moments import by_moments
from geo_regress.stats.autoregressive.spatial_filter import SpatialFilter
from tests.support import close, lattice, notes_of, run, run_json, scattered, simulated

FORMULA = "y ~ a + b"
DRAWS = 300
# Three standard errors of a 5% rate over that many draws.
SLACK = 3 * (0.05 * 0.95 / DRAWS) ** 0.5


@pytest.mark.parametrize(
    ("solver", "rho", "lambda_", "uneven"),
    [
        (autoregression.lag_by_likelihood, 0.5, 0, False),
        (autoregression.error_by_likelihood, 0, 0.5, False),
        (lambda equation: by_moments(equation, True, False), 0.5, 0, True),
        (lambda equation: by_moments(equation, False, True), 0, 0.5, True),
        (lambda equation: by_moments(equation, True, True), 0.3, 0.4, True),
    ],
    ids=["lag", "error", "lag by moments", "error by moments", "both"],
)
def test_intervals_cover_and_the_residual_test_keeps_its_level(solver, rho, lambda_, uneven):
    side = 45 if uneven else 22  # Moments need more features.
    weights = lattice(side, "queen")[1]
    spatial, misses, alarms = SpatialFilter(weights), [], []
    for seed in range(DRAWS):
        layer = simulated(side, rho=rho, lambda_=lambda_, uneven=uneven, seed=seed)
        matrix = np.column_stack([np.ones(len(layer)), layer["a"], layer["b"]])
        zero = np.zeros(len(layer))
        model = solver(autoregression.Equation(matrix, layer["y"].to_numpy(), zero, True, spatial))
        errors = np.abs(model.parameters - [1, 2, -1, rho, lambda_])
        misses.append((errors > 1.96 * model.standard_errors)[model.standard_errors > 0])
        alarms.append(model.remaining.p_value < 0.05)
    close([*np.mean(misses, axis=0), np.mean(alarms)], 0.05, 0, SLACK)


def test_impacts_cover_the_planted_ones():
    weights = lattice(15, "queen")[1].toarray()
    effects = np.linalg.solve(np.eye(225) - 0.4 * weights, 2 * np.eye(225) + weights)
    direct, total = np.trace(effects) / 225, effects.sum() / 225
    misses = []
    for seed in range(100):
        found = gr.durbin(simulated(15, rho=0.4, theta=1, seed=seed), FORMULA).tables[
            "impact_tests"
        ][:3]
        misses.append(
            ~pd.Series([direct, total - direct, total], found.index).between(
                found["low_95"], found["high_95"]
            )
        )
    close(np.mean(misses, axis=0), 0.05, 0, 3 * (0.05 * 0.95 / 100) ** 0.5)


@pytest.mark.parametrize(
    ("planted", "model"),
    [
        ({}, "ols"),
        ({"rho": 0.5}, "lag"),
        ({"lambda_": 0.6}, "error"),
        ({"theta": 1.5}, "slx"),
        ({"rho": 0.5, "theta": 2}, "durbin"),
    ],
)
def test_spatial_finds_the_planted_model(planted, model):
    fit = gr.spatial(simulated(30, **planted), FORMULA)
    assert (fit.model, fit.checks["moran"].status) == (model, "pass")
    assert fit.tables["choice"]["chosen"].idxmax() == model
    assert f"Why {model}?" in fit.summary()


@pytest.mark.parametrize(("planted", "model"), [("rho", "lag"), ("lambda_", "error")])
def test_a_failed_moran_check_leads_to_a_command_that_passes(planted, model, tmp_path):
    simulated(20, **{planted: 0.6}).to_file(path := tmp_path / "a.gpkg")
    command = run_json("ols", path, FORMULA, "--errors", "hc3")["next"]
    fixed = run_json(*shlex.split(command)[1:])
    assert (fixed["model"], fixed["checks"]["moran"]["status"]) == (model, "pass")


def test_spatial_passes_over_a_model_with_no_estimate_where_nothing_clusters():
    fits = [gr.spatial(scattered(30, seed), FORMULA) for seed in range(60)]
    assert any("stands in" in fit.summary() for fit in fits)


def test_a_remedy_with_no_estimate_is_not_offered():
    layer = simulated(20, lambda_=0.7, uneven=True)
    with pytest.raises(gr.DataError, match="edge of its range"):
        gr.durbin(layer, FORMULA, method="gm")
    check = gr.durbin(layer, FORMULA).checks["koenker"]
    assert (check.status, check.retry) == ("fail", {})


def test_compare_tests_each_kind_within_those_that_contain_it():
    layer, kinds = simulated(12, rho=0.4), ("ols", "slx", "lag", "error", "durbin")
    found = gr.compare(layer, *(f"{kind}: {FORMULA}" for kind in kinds))
    tests = found.tests.set_index(found.tests["smaller"] + found.tests["larger"])
    assert tests["df"].to_dict() == {"AB": 2, "AC": 1, "AD": 1, "BE": 1, "CE": 2, "DE": 2}
    assert list(tests.index[tests["test"] == "F"]) == ["AB"]
    close(tests.loc["AC", "statistic"], gr.lag(layer, FORMULA).statistics["lr"])
    assert "±" in next(line for line in repr(found).splitlines() if "Spatial rho" in line)


def test_slx_is_validated_as_least_squares_on_the_same_columns_is():
    layer = simulated(10, theta=1, uneven=True)
    fit = gr.slx(layer, "y ~ a", validate=True)
    plain = gr.ols(layer, "y ~ a + neighbours(a)", validate=True)
    for table, column in (("robustness", "hc3_p_value"), ("moran_by_neighbours", "z")):
        close(fit.tables[table][column], plain.tables[table][column], atol=0)
    close(fit.features["cooks_d"], plain.features["cooks_d"])


def test_a_wrong_model_is_found_out():
    assert gr.lag(simulated(30, lambda_=0.7), FORMULA).checks["moran"].retry == {"model": "durbin"}


@pytest.mark.parametrize("model", [gr.lag, gr.durbin, gr.sarar])
def test_rho_does_not_depend_on_the_units_despite_islands_and_null_geometry(model):
    layer = simulated(12, rho=0.5)
    layer.loc[0, "geometry"] = shapely.affinity.translate(layer.geometry[0], -900)
    layer.loc[1, "geometry"] = None
    fit, fahrenheit = model(layer, FORMULA), model(layer.assign(y=layer["y"] * 1.8 + 3200), FORMULA)
    close(fahrenheit.statistics["rho"], fit.statistics["rho"], 1e-6)
    assert fit.features.loc[1, "why_unused"] == "no geometry"


@pytest.mark.parametrize("strength", ["rho", "lambda_"])
@pytest.mark.parametrize("how", ["another layer", "missing responses"])
def test_new_features_are_predicted_from_their_neighbours(strength, how):
    layer = simulated(45, **{strength: 0.8})
    held = np.random.default_rng(1).random(len(layer)) < 0.15
    fit = (gr.lag if strength == "rho" else gr.error)(layer[~held], FORMULA)
    if how == "another layer":
        found = fit.predict(layer[held].drop(columns="y").to_crs(4326)).features
    else:
        found = fit.predict(layer.assign(y=layer["y"].mask(held))).features[held]
    truth, plain = layer["y"][held], gr.ols(layer[~held], FORMULA).predict(layer[held])
    assert (truth - found["estimated"]).std() < 0.9 * (truth - plain["estimated"]).std()
    close(truth.between(found["pred_low"], found["pred_high"]).mean(), 0.95, 0, SLACK)


@pytest.mark.parametrize("side", [25, 50])
def test_another_region_gets_the_reduced_form_and_its_wider_intervals(side):
    fit, other = gr.lag(simulated(30, rho=0.7), FORMULA), simulated(side, rho=0.7, seed=5)
    other.geometry = other.translate(50_000)
    found = fit.predict(other.drop(columns="y"))
    close(other["y"].between(found["pred_low"], found["pred_high"]).mean(), 0.95, 0, 0.03)
    assert "neighbours of" not in notes_of(found)


def test_typed_values_take_average_neighbours():
    layer = simulated(20, rho=0.5)
    found = gr.lag(layer, FORMULA).predict({"a": layer["a"].mean(), "b": layer["b"].mean()})
    close(found["estimated"], layer["y"].mean(), 0, 0.02)
    assert "taken to be average" in notes_of(found)


@pytest.mark.parametrize("model", [gr.lag, gr.durbin, gr.slx, gr.sarar])
def test_a_change_everywhere_is_the_total_effect(model):
    fit = model(simulated(15, rho=0.4, theta=1), FORMULA)
    change, total = fit.predict(set="a = a + 1").tables["change"], fit.tables["impact_tests"]
    close(change.loc["mean change"], total.loc["a: total", ["estimate", "low_95", "high_95"]], 1e-6)


def test_a_panels_year_has_no_neighbours_mean():
    years = [
        simulated(8, rho=0.4, seed=year).assign(year=year, place=range(64)) for year in (1, 2, 3)
    ]
    panel = pd.concat(years, ignore_index=True)
    fit = gr.durbin(panel, "y ~ a + b + C(year)", order_by="year", group_by="place")
    assert list(fit.coefficients.index[-2:]) == ["neighbours(a)", "neighbours(b)"]
    assert "adds nothing" in notes_of(fit)


def test_a_table_takes_its_weights_from_a_graph():
    layer = simulated(12, rho=0.5)
    fit = gr.lag(layer, FORMULA)
    plain = gr.lag(pd.DataFrame(layer.drop(columns="geometry")), FORMULA, weights=fit.to_graph())
    close(plain.predict()["estimated"], fit.features["estimated"])


@pytest.mark.parametrize(
    ("model", "change", "arguments", "message"),
    [
        ("lag", lambda f: f.assign(y=f.centroid.x + f["a"] / 1e3), [], "edge of its range"),
        ("error", lambda f: f.assign(y=f.centroid.x), [], "edge of its range"),
        ("lag", lambda f: f.assign(y=f["a"] - f["b"]), [], "exact formula"),
        ("lag", lambda f: f, ["--weights", "band:1m"], "No feature has a neighbour"),
        ("durbin", lambda f: f[:6], [], "Too few rows"),
        ("error", lambda f: f.set_geometry([None] * len(f), crs=f.crs), [], "no geometry"),
    ],
)
def test_bad_input_gets_one_message(model, change, arguments, message, tmp_path):
    change(simulated(60)).to_file(path := tmp_path / "a.gpkg")
    done = run(model, path, FORMULA, *arguments)
    assert (done.exit_code, done.stdout) == (1, "")
    assert message in done.stderr


def test_moments_need_a_predictor():
    with pytest.raises(gr.DataError, match="need a predictor"):
        gr.lag(simulated(10, rho=0.5), "y ~ 1", method="gm")


@pytest.mark.parametrize("model", [gr.lag, gr.error, gr.durbin])
def test_other_fields_and_a_what_if_add_up(model):
    layer = simulated(12, rho=0.5).eval("later = a + b**2")
    fit = model(layer, FORMULA)
    both = fit.predict(layer, field={"a": "later"}, set="b = b + 1")
    close(both["estimated"], fit.predict(set=["a = later", "b = b + 1"])["estimated"], 1e-6)


def test_a_logged_response_is_unbiased_in_another_region():
    fit = gr.lag(simulated(60, rho=0.8).eval("y = exp(y / 2)"), "log(y) ~ a + b")
    other = simulated(200, rho=0.8, seed=3).eval("y = exp(y / 2)")
    other.geometry = other.translate(50_000)
    found = fit.predict(other.drop(columns="y"))
    errors = np.log(other["y"]) - found["estimated"]
    # The intercept's own sampling error shifts every estimate alike, so it is taken out.
    needed = np.exp(errors - errors.mean()).mean()
    close((found["expected"] / np.exp(found["estimated"])).mean(), needed, 0.02)


def test_a_bare_distance_is_saved_with_its_unit():
    assert (
        gr.lag(simulated(9, rho=0.4), FORMULA, weights="band:160").to_model().options["weights"]
        == "band:160m"
    )


def test_fading_spillover_counts_only_where_it_can_be_seen():
    found = gr.lag(simulated(30, rho=0.4), FORMULA).predict(set="a = a + 1", set_where="a > 3")
    seen = (found["change"] > 1e-3 * found["change"].max()).sum()
    assert seen < 200 < np.count_nonzero(found["change"])
    assert f"alters {seen} of 900" in found.conclusion
    assert "neighbours(y)" in found.equation.further_terms
