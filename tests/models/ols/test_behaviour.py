"""What must not change a fit, what each check says of a planted fault, and bad data."""

import numpy as np
import pandas as pd
import pytest
import shapely
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

import geo_regress as gr
from tests.support import close, made_up, notes_of, reference_frame, scattered, squares

FORMULA = "CRIME ~ INC + HOVAL"


def figures(fit):
    return [value for check in fit.checks.values() for value in (check.statistic, check.p_value)]


@pytest.mark.parametrize("weights", ["queen", "knn:5", "idw:0.7", "delaunay"])
@pytest.mark.parametrize("index", ["text", "repeated", "two levels"])
def test_row_order_and_index_change_nothing(weights, index):
    frame = reference_frame("columbus")
    frame.loc[3, "INC"] = None
    shuffled = frame.sample(frac=1, random_state=2)
    order = shuffled.index
    shuffled.index = {
        "text": order.map("area {}".format),
        "repeated": order % 3,
        "two levels": pd.MultiIndex.from_arrays([order % 3, order // 3]),
    }[index]
    before, after = (
        gr.ols(f, FORMULA, weights=weights, order_by="POLYID") for f in (frame, shuffled)
    )
    close(figures(after), figures(before))
    assert after.features.index.equals(shuffled.index)
    pd.testing.assert_frame_equal(after.features.set_axis(order).sort_index(), before.features)
    close(after.to_geodataframe()["residual"], before.features["residual"][order])
    assert after.to_dict()["note_features"][0]


@given(st.integers(-30, 30), st.integers(-30, 30), st.sampled_from([0, 1e5]))
def test_units_change_nothing(y_power, x_power, shift):
    frame = reference_frame("columbus")
    other = frame.assign(
        CRIME=(frame["CRIME"] + shift) * 10.0**y_power, INC=(frame["INC"] + shift) * 10.0**x_power
    )
    before, after = (gr.ols(f, FORMULA, order_by="POLYID") for f in (frame, other))
    close(figures(after), figures(before), rtol=1e-6)
    columns = ["statistic", "standardised", "vif"]
    close(after.coefficients[columns][1:], before.coefficients[columns][1:])


def test_a_sound_model_passes_every_check():
    fit = gr.ols(scattered(200, seed=3).assign(day=range(200)), "y ~ a + b", order_by="day")
    assert {check.status for check in fit.checks.values() if not check.supports} == {"pass"}
    assert "passes every check" in fit.verdict


@pytest.mark.parametrize(
    ("name", "fault", "formula", "cure"),
    [
        ("reset", "y = y + a**2", "y ~ a + b", {"formula": "y ~ a + b + I(a^2)"}),
        ("collinearity", "c = a + noise / 30", "y ~ a + b + c", {"formula": "y ~ a + b"}),
        ("koenker", "y = a + noise * exp(a)", "y ~ a + b", {"errors": "hc3"}),
        ("jarque_bera", "y = exp(y / 2)", "y ~ a + b", {"formula": "log(y) ~ a + b"}),
        ("effects", "y = y", "y ~ a + b + noise", {"formula": "y ~ a + b"}),
        ("durbin_watson", "y = y + sin(day / 9)", "y ~ a + b", {}),
        ("influence", "y = y + 90 * (a == a.max())", "y ~ a + b", {}),
        ("sample_size", "y = y", "y ~ poly(a, 11) + poly(b, 11)", {}),
        ("overfit", "y = noise", "y ~ poly(a, 9) + b", {}),
    ],
)
def test_each_check_finds_its_planted_fault(name, fault, formula, cure):
    layer = scattered(200)
    noise = np.random.default_rng(9).normal(size=200)
    layer = layer.assign(noise=noise, day=range(200)).eval(fault)
    check = gr.ols(layer, formula, order_by="day").checks[name]
    assert check.status in ("warn", "fail")
    assert check.advice
    assert check.retry == cure
    if cure:
        cured = gr.ols(layer, **{"formula": formula, **cure})
        assert cured.checks[name].status != "fail"


def test_clustered_residuals_point_to_a_spatial_model_or_with_weights_to_conley_errors():
    layer = scattered(200)
    layer = layer.assign(y=layer["y"] + 2 * np.sin(layer.geometry.x / 1500), w=np.exp(layer["b"]))
    assert gr.ols(layer, "y ~ a + b").checks["moran"].retry == {"model": "spatial"}
    retry = gr.ols(layer, "y ~ a + b", weight_by="w").checks["moran"].retry
    assert gr.ols(layer, "y ~ a + b", weight_by="w", **retry).checks["moran"].status == "warn"


@pytest.mark.parametrize("kind", ["lag", "error"])
def test_the_multiplier_tests_point_to_the_planted_model(kind):
    layer = made_up(squares(20, 20))
    spread = np.linalg.inv(np.eye(400) - 0.6 * gr.ols(layer, "y ~ a").to_graph().sparse.toarray())
    signal = 1 + 2 * layer["a"] - layer["b"]
    y = spread @ layer["y"] if kind == "lag" else signal + spread @ (layer["y"] - signal)
    assert gr.ols(layer.assign(y=y), "y ~ a + b").checks["moran"].details["points_to"] == kind


def test_tied_times_give_one_verdict_in_any_row_order():
    houses = reference_frame("baltimore")
    first, second = (
        gr.ols(f, "PRICE ~ SQFT", order_by="AGE").checks["durbin_watson"]
        for f in (houses, houses[::-1])
    )
    assert (first.status, first.message, first.evidence) == (
        second.status,
        second.message,
        second.evidence,
    )


def test_a_perfect_fit_is_right_and_says_so():
    fit = gr.ols(scattered().eval("y = 3 + a / 7 - b"), "y ~ a + b")
    close(fit.coefficients["estimate"], [3, 1 / 7, -1])
    assert "perfect" in fit.checks["overfit"].message
    assert "perfect" in fit.verdict
    assert fit.checks["moran"].status == "not_applicable"


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("n", [3, 4, 5, 9, 10])
@pytest.mark.parametrize("formula", ["y ~ 1", "y ~ a - 1", "y ~ a"])
def test_tiny_layers(n, formula):
    fit = gr.ols(scattered(n).assign(day=range(n)), formula, order_by="day")
    assert fit.checks["sample_size"].status != "pass"
    assert "Verdict" in fit.summary(full=True)


@pytest.mark.filterwarnings("error")
def test_a_level_with_one_feature():
    layer = scattered().assign(kind=["rare"] + ["p", "q"] * 29 + ["p"])
    fit = gr.ols(layer, "y ~ a + kind", errors="hc3")
    assert np.isfinite(fit.coefficients["std_error"]).all()
    assert "rests wholly on feature 0" in fit.checks["influence"].message


def test_a_table_has_no_spatial_checks():
    fit = gr.ols(pd.DataFrame(scattered().drop(columns="geometry")), "y ~ a")
    assert {fit.checks[name].status for name in ("moran", "lm_lag", "lm_sarma")} == {
        "not_applicable"
    }


def test_dropped_rows_are_accounted_for():
    layer = scattered(200).assign(unrelated=None, size=1.0)
    largest = layer["b"].nlargest(20).index.sort_values()
    layer.loc[largest, "a"] = None
    layer.loc[largest[0], "size"] = 0
    fit = gr.ols(layer, "y ~ a + b", weight_by="size")
    assert fit.notes[0].features == tuple(largest)
    assert "20 with no a and 1 with zero size. They differ from the rest in y and b" in notes_of(
        fit
    )
    assert fit.features["why_unused"].dropna().tolist() == ["no a, zero size"] + ["no a"] * 19
    assert fit.features.loc[largest].drop(columns="why_unused").isna().all(axis=None)

    expected = stats.kruskal(layer["y"][largest], layer["y"].drop(largest)).pvalue
    close(fit.tables["dropped"].loc["y", "p_value"], expected, atol=0)


def test_the_users_frame_is_left_alone():
    layer = made_up(shapely.buffer(scattered().geometry, 900))
    before = layer.copy(deep=True)
    gr.ols(layer, "y ~ a").to_geodataframe()
    assert layer.equals(before)
    assert not shapely.is_prepared(layer.geometry).any()


def test_keywords_are_checked():
    with pytest.raises(gr.UsageError, match="Did you mean 'order_by'"):
        gr.ols(scattered(), "y ~ a", orderby="b")
    with pytest.raises(gr.UsageError, match="in one way"):
        gr.ols(scattered(), "y ~ a", y="y")


def test_advice_on_a_curve_comes_to_an_end():
    layer = scattered(300).eval("y = sin(3 * a) + a**2 + b / 9")
    assert gr.ols(layer, "y ~ a + I(a^2)").checks["reset"].retry == {}
    skewed = gr.ols(layer.eval("y = exp(2 * a)"), "y ~ a")
    assert skewed.checks["reset"].retry == {"formula": "log(y) ~ a"}
