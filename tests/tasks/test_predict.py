"""Saved models, predictions and what-ifs against R, statsmodels and planted truths."""

import json
import shutil

import geopandas as gpd
import numpy as np
import pandas as pd
import pytest
import shapely
import statsmodels.formula.api as smf
from hypothesis import given
from hypothesis import strategies as st

import geo_regress as gr
from tests.support import (
    EXAMPLES,
    REFERENCE,
    ROOT,
    STORES,
    close,
    reference,
    reference_frame,
    run,
    run_json,
    scattered,
)

SAMPLE = ROOT / "tests" / "data" / "models" / "ols-version-1.json"
COUNTRIES, EMISSIONS = EXAMPLES / "countries.gpkg", "log(co2) ~ log(gdp) + log(population)"
BOUNDS = ["estimated", "mean_low", "mean_high", "pred_low", "pred_high"]


def assert_as_in_r(model, name):
    answers = reference(name)["prediction"]
    predicted = model.predict(pd.DataFrame(answers["new_rows"]))
    ends = [
        answers[kind][end] for kind in ("confidence", "prediction") for end in ("lower", "upper")
    ]
    close(predicted[BOUNDS].T, [answers["fit"], *ends])


@pytest.mark.parametrize("name", ["columbus", "georgia", "baltimore", "nc_sids", "world"])
def test_predictions_equal_r_after_saving(name, tmp_path):
    fit = gr.ols(REFERENCE / f"{name}.gpkg", reference(name)["model"]["formula"])
    assert_as_in_r(gr.load_model(fit.save_model(tmp_path / "model.json")), name)


def test_a_model_saved_in_format_1_opens_whole(tmp_path):
    """The file must never be regenerated: it stands for what users have stored."""
    model = gr.load_model(SAMPLE)
    assert_as_in_r(model, "world")
    close(model.coefficients["std_error"], reference("world")["ols"]["se"])
    again = json.loads(model.save(tmp_path / "again.json").read_bytes())
    assert again | {"written_by": ""} == json.loads(SAMPLE.read_bytes()) | {"written_by": ""}


def test_codings_are_replayed_not_learned_again(tmp_path):
    houses = reference_frame("baltimore").assign(air=lambda f: f["AC"] == 1)
    fit = gr.ols(
        houses, "PRICE ~ poly(AGE, 3) * air + C(BMENT, ref = 3) + I(SQFT > 20) + offset(NROOM)"
    )
    few = houses[(houses["BMENT"] == 2) & ~houses["air"]].astype({"BMENT": str, "AGE": str})
    predicted = gr.load_model(fit.save_model(tmp_path / "m.json")).predict(few)
    close(predicted["estimated"], fit.features["estimated"][few.index])


def test_a_bad_row_costs_only_itself():
    fit = gr.ols(COUNTRIES, "co2 ~ log(gdp) + continent")
    predicted = fit.predict(
        {"gdp": [1e9, 1e9, 0, None, 5e13], "continent": ["asia", "Mu", "Asia", "Asia", "Asia"]}
    )
    assert predicted["why_unused"].dropna().tolist() == [
        "the model has not seen this continent",
        "log(gdp) is undefined",
        "no gdp",
    ]
    close(predicted["outside"], [0, None, None, None, 1])


def test_features_that_lack_only_the_response_get_estimates():
    layer = scattered()
    gapped = layer.assign(y=layer["y"].mask(layer.index < 5))
    close(
        gr.ols(gapped, "y ~ a + b").predict()["estimated"],
        smf.ols("y ~ a + b", layer[5:]).fit().predict(layer),
    )


def test_a_logged_response_is_unbiased_in_its_own_units():
    layer = scattered(20_000)
    layer["y"] = np.exp(layer["y"] - 2 * layer["a"])
    predicted = gr.ols(layer, "log10(y) ~ b").predict({"b": 1.0})
    close(predicted["expected"], [np.exp(1 - 1 + 1 / 2)], rtol=0.04)  # The mean of a log-normal.
    close(predicted[["expected_low", "expected_high"]], [np.exp([-1.96, 1.96])], rtol=0.04)


def test_what_if_is_anchored_on_observed_values():
    countries = gpd.read_file(COUNTRIES).dropna(subset=["co2", "gdp", "population"])
    theirs = smf.ols(EMISSIONS.replace("log", "np.log"), countries).fit()
    factors = 1.5 ** np.r_[theirs.params.iloc[1], theirs.conf_int(0.1).iloc[1]]
    asked = gr.ols(countries, EMISSIONS).predict(set="GDP = gdp * 1.5", level=90)
    close(asked[["forecast", "forecast_low", "forecast_high"]], np.outer(countries["co2"], factors))
    close(asked["change_pct"], [100 * (factors[0] - 1)] * len(countries))
    close(asked["baseline"], theirs.fittedvalues)


def test_a_change_can_be_for_some_features_and_for_categories():
    fit = gr.ols(STORES, "sales ~ income + format")
    slopes = fit.coefficients["estimate"]
    asked = fit.predict(
        set=["format = 'high street'", "income = income + parking"], set_where="format = 'corner'"
    )
    stores = gpd.read_file(STORES, layer="stores")
    expected = slopes["format[high street]"] + slopes["income"] * stores["parking"]
    close(asked["change"], expected * (stores["format"] == "corner"), atol=1e-6)


def test_a_change_reaches_the_neighbours_mean():
    layer = scattered()
    fit = gr.ols(layer, "y ~ a + neighbours(a)")
    step = (layer.index == 3) * 1.0
    own, others = fit.coefficients["estimate"][1:]
    close(
        fit.predict(layer.assign(step=step), set="a = a + step")["change"],
        own * step + others * fit.to_graph().lag(step),
    )


def test_what_a_new_stop_would_do(tmp_path):
    stores, stops = (gpd.read_file(STORES, layer=name) for name in ("stores", "transit"))
    x, y = stores.loc[stores["dist_transit"].idxmax(), "geometry"].coords[0]
    nearer = np.minimum(stores["dist_transit"], stores.distance(shapely.Point(x, y)))
    fit = gr.ols(STORES, "sales ~ income + distance(transit)")
    expected = fit.coefficients["estimate"].iloc[2] * (nearer - stores["dist_transit"])
    planned = gpd.GeoDataFrame(geometry=[*stops.geometry, shapely.Point(x, y)], crs=stops.crs)
    planned.to_file(tmp_path / "planned.shp")
    model = fit.save_model(tmp_path / "m.json")
    for flag, value in (("--add", f"{x},{y}"), ("--with", tmp_path / "planned.shp")):
        record = run_json("predict", model, STORES, flag, f"transit={value}")
        close([row["change"] for row in record["predictions"]], expected, atol=1e-6)
    close(fit.predict(add={"transit": planned.tail(1).to_crs(4326)})["change"], expected, atol=1e-3)


def test_measured_layers_are_found_again_when_a_project_moves(tmp_path):
    (project := tmp_path / "before").mkdir()
    shutil.copy(STORES, project)
    fit = gr.ols(project / "stores.gpkg", "sales ~ distance(transit)")
    fit.save_model(project / "m.json")
    model = gr.load_model(project.rename(tmp_path / "after") / "m.json")
    sites = gpd.read_file(STORES, layer="stores")[["geometry"]].to_crs(4326)
    close(
        model.predict(sites)["estimated"], fit.features["estimated"], rtol=5e-3
    )  # Now on the sphere.
    assert str(tmp_path) not in (tmp_path / "after" / "m.json").read_text()


def test_from_the_shell(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    countries = gpd.read_file(COUNTRIES)
    run_json("ols", COUNTRIES, EMISSIONS, "--save-model", "m.json")
    countries.rename(columns={"gdp": "gdp_2030"}).drop(columns="co2").to_file("future.gpkg")
    assert "--field gdp=FIELD" in run("predict", "m.json", "future.gpkg").stderr
    outputs = ["-o", "out.shp", "--map", "m.html", "--report", "r.html"]
    done = run("predict", "m.json", "future.gpkg", "--field", "gdp=gdp_2030", *outputs)
    assert max(map(len, done.stdout.splitlines())) <= 80
    theirs = smf.ols(EMISSIONS.replace("log", "np.log"), countries).fit()
    close(gpd.read_file("out.shp")["estimated"], theirs.predict(countries).reindex(countries.index))
    (typed,) = run_json("predict", "m.json", "gdp=1e12", "Population=5,000,000")["predictions"]
    close(typed["estimated"], theirs.params @ [1, np.log(1e12), np.log(5e6)])


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"set": "a + 1"}, "equals sign"),
        ({"set": "c = 1"}, "does not use"),
        ({"set": "a = exec('1')"}, "cannot call"),
        ({"set": "a = nowhere"}, "no field 'nowhere'"),
        ({"set": "a = log(0 * a)"}, "No feature"),
        ({"set_where": "a > 0"}, "Add --set"),
        ({"field": "a"}, "NAME=FIELD"),
        ({"add": "stops=1,2"}, "measures no layer"),
        ({"level": 100}, "percentage"),
    ],
)
def test_bad_questions_say_why(options, words):
    with pytest.raises(gr.GeoRegressError, match=words):
        gr.ols(scattered(), "y ~ a + b").predict(**options)


@pytest.mark.parametrize(
    ("content", "words"),
    [
        (b"\x80\x04cos\nsystem\n.", "not JSON"),
        (b"[1]", "not a saved model"),
        (SAMPLE.read_bytes().replace(b'"version": 1', b'"version": 99'), "Upgrade"),
        (SAMPLE.read_bytes().replace(b"~ log(", b"~ __import__("), "cannot call"),
        (SAMPLE.read_bytes().replace(b'"linear"', b'"os:system"'), "damaged"),
    ],
    ids=["pickle", "other JSON", "newer", "code in the formula", "unknown kind"],
)
def test_other_files_are_refused(content, words, tmp_path):
    (tmp_path / "m.json").write_bytes(content)
    with pytest.raises(gr.DataError, match=words):
        gr.load_model(tmp_path / "m.json")


@given(st.data())
def test_a_damaged_model_is_refused_or_works(tmp_path_factory, data):
    record = holder = json.loads(SAMPLE.read_bytes())
    key = data.draw(st.sampled_from(list(holder)))
    while isinstance(holder[key], dict | list) and holder[key] and data.draw(st.booleans()):
        holder = holder[key]
        key = data.draw(
            st.sampled_from(list(holder if isinstance(holder, dict) else range(len(holder))))
        )
    holder[key] = data.draw(st.sampled_from([None, "x", -1, [], {}, [[1]], True]))
    (path := tmp_path_factory.getbasetemp() / "damaged.json").write_text(json.dumps(record))
    done = run("predict", path, "gdpPercap=900", "pop=2e6", "continent=Asia")
    assert "The model expects" in done.stdout or done.stderr.startswith("Error: ")
