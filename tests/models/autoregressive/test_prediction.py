"""A spatial model applied to parts of its layer, to other predictors, and to a panel's periods."""

import json

import numpy as np
import pandas as pd
import pytest

import geo_regress as gr
from tests.support import close, notes_of, simulated

FORMULA = "y ~ a + b"
MODELS = [gr.lag, gr.error, gr.durbin, gr.sarar]


def saved(fit, folder):
    return gr.load_model(fit.save_model(folder / "model.json"))


def year(number):
    layer = simulated(12, "knn:8", rho=0.7, seed=number)
    when = pd.Timestamp(2020 + number, 1, 1)
    return layer.assign(y=layer["y"] + 10 * number, t=number, when=when, place=range(144))


@pytest.mark.parametrize("model", MODELS)
@pytest.mark.parametrize("share", [0.01, 0.2, 0.6, 1])
def test_a_part_in_another_crs_keeps_its_fitted_estimates(model, share, tmp_path):
    layer = simulated(15, "knn:8", rho=0.5)
    fit = model(layer, FORMULA, weights="band:160")
    part = layer.sample(frac=share, random_state=0).to_crs(4326)
    close(saved(fit, tmp_path).predict(part)["estimated"], fit.features["estimated"][part.index])


@pytest.mark.parametrize("keeps_ids", [True, False])
def test_stacked_features_are_told_apart(keeps_ids, tmp_path):
    layer = simulated(12, "knn:8", rho=0.5)
    layer.geometry = layer.geometry.array[np.arange(144) // 3]
    fit, part = gr.lag(layer, FORMULA), layer[100:]
    found = saved(fit, tmp_path).predict(part if keeps_ids else part.reset_index(drop=True))
    close(found["estimated"], fit.features["estimated"][100:])


@pytest.mark.parametrize("model", MODELS)
def test_projected_predictors_are_not_tied_to_todays_responses(model):
    layer = simulated(15, rho=0.6)
    fit = model(layer, "y ~ a + offset(b)")
    future = layer.assign(a_2030=2 * layer["a"] + 1, b=layer["b"] + 3)
    found = fit.predict(future, field={"a": "a_2030"})
    close(found["estimated"], fit.predict(set=["a = 2 * a + 1", "b = b + 3"])["estimated"])
    assert "moved with them" in notes_of(found)
    assert "moved with them" not in notes_of(fit.predict())


def test_a_what_if_on_a_part_says_what_it_leaves_out():
    layer = simulated(10, rho=0.5)
    fit = gr.lag(layer, FORMULA)
    assert "--set-where" in notes_of(fit.predict(layer[:30], set="a = a + 1"))
    assert "--set-where" not in notes_of(fit.predict(set="a = a + 1"))


@pytest.mark.parametrize("time", ["t", "when"])
def test_a_panel_is_predicted_within_each_period(time, tmp_path):
    panel = pd.concat(map(year, range(4)), ignore_index=True)
    fit = gr.lag(panel, "y ~ a + b + t", order_by=time, group_by="place", validate=True)
    errors, model = fit.tables["cross_validation"]["rmse"], saved(fit, tmp_path)
    assert errors["10 random folds"] < 1.2 * errors["fitted features"]
    close(model.predict(year(2))["estimated"], fit.features["estimated"][panel["t"] == 2])
    missed = model.predict(year(4).drop(columns="y"))["estimated"] - year(4)["y"]
    assert abs(missed.mean()) < 1


@pytest.mark.parametrize(
    "damage",
    [
        lambda fitted: fitted["weights"]["columns"].__setitem__(0, 10**6),
        lambda fitted: fitted["weights"]["starts"].pop(),
        lambda fitted: fitted.update(ids=["one"]),
        lambda fitted: fitted.update(times=[1]),
        lambda fitted: fitted.update(times=[]),
    ],
)
def test_damaged_neighbours_are_refused(damage, tmp_path):
    path = gr.lag(simulated(6, rho=0.5), FORMULA).save_model(tmp_path / "model.json")
    record = json.loads(path.read_text(encoding="utf-8"))
    damage(record["estimator"]["fitted"])
    path.write_text(json.dumps(record), encoding="utf-8")
    with pytest.raises(gr.DataError):
        gr.load_model(path)
