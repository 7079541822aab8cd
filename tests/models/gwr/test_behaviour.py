"""What the local models find in planted data, and what they say to awkward input."""

import numpy as np
import pytest
import shapely

import geo_regress as gr
from geo_regress.outputs.map.columns import Column
from geo_regress.outputs.map.themes import theme
from geo_regress.stats.gwr import selection
from tests.support import close, notes_of, run
from tests.support.gwr import local, planted

FORMULA = "y ~ a + b + c"
BOTH = pytest.mark.parametrize("model", [gr.gwr, gr.mgwr])


@BOTH
def test_planted_surfaces_are_recovered(model):
    layer = planted(1200, noise=0.5)
    fit, truth = model(layer, FORMULA), layer[["level", "ripple", "slope"]].assign(c=0.5).to_numpy()
    misses = local(fit, "b") - truth
    assert (np.sqrt(np.mean(misses**2, axis=0)) < 0.16).all()
    assert np.mean(np.abs(misses) < 2 * local(fit, "se")) > 0.8
    assert fit.checks["variation"].details == {"varying": ["a", "b"], "steady": ["c"]}
    assert fit.checks["against_ols"].status == "pass"
    assert "The effects of a and b change from place to place" in fit.verdict
    if model is gr.mgwr:
        widths = fit.tables["bandwidths"]["bandwidth"]
        assert widths["a"] < widths["b"] < widths["c"]
    new = planted(1000, seed=1, noise=0.5)
    found = fit.predict(new)
    assert 0.92 < new["y"].between(found["pred_low"], found["pred_high"]).mean() < 0.98


def test_pooling_barely_changes_the_choice(monkeypatch):
    layer = planted(2500, noise=2)
    exact = gr.gwr(layer, FORMULA).statistics["aicc"]
    monkeypatch.setattr(selection, "fine_detail", lambda _n: 128)
    assert gr.gwr(layer, FORMULA).statistics["aicc"] < exact + 1


@BOTH
def test_categories_and_sparse_flags_are_global(model):
    layer = planted(300)
    east = layer.geometry.x - layer.geometry.x.min()
    layer["zone"], layer["rare"] = np.where(east > 5000, "east", "west"), 1 * (east < 600)
    layer["common"] = np.arange(300) % 2
    layer["y"] += 4 * layer["rare"]
    fit = model(layer, "y ~ a + b + zone + rare + common")
    assert list(fit.tables["local_fields"].index) == ["Intercept", "a", "b", "common"]
    assert "zone and rare are held global" in notes_of(fit)
    assert abs(fit.coefficients.loc["rare", "estimate"] - 4) < 1


def test_a_singular_bandwidth_is_never_chosen():
    layer = planted(200, noise=0.1)
    layer["rare"] = 1 * (layer.geometry.x < layer.geometry.x.quantile(0.15))
    fit = gr.gwr(layer, "y ~ a + rare", local="rare")
    assert np.isfinite(local(fit, "se")).all() and "narrowest possible" in notes_of(fit)
    with pytest.raises(gr.DataError, match="local fit fails"):
        gr.gwr(layer, "y ~ a + rare", local="rare", bandwidth=int(fit.statistics["bandwidth"]) - 1)


def test_constant_effects_point_back_to_ols():
    fit = gr.gwr(planted(200, seed=2, amplitude=0), FORMULA)
    assert "widest possible" in notes_of(fit) and "gr.ols(" in fit.summary()


@BOTH
@pytest.mark.parametrize(
    "options", [{}, {"fixed": True}, {"kernel": "gaussian", "criterion": "cv"}]
)
def test_stacked_points_and_far_places(model, options):
    layer = planted(240)
    layer.geometry = layer.geometry.to_numpy()[np.arange(240) % 30]
    fit = model(layer, "y ~ a + b", **options)
    far = layer[:3].set_geometry(layer.geometry[:3].translate(90_000, 0))
    assert np.isfinite(fit.predict(far).features[["estimated", "pred_high"]]).all(axis=None)
    assert "far from all fitted ones" in notes_of(fit.predict(far))


@BOTH
@pytest.mark.parametrize(("share", "is_far"), [(0.24, False), (0.26, True)])
def test_a_fixed_kernel_is_widened_only_near_the_region(model, share, is_far):
    layer = planted(400)
    west, south, east, north = layer.total_bounds
    diagonal = np.hypot(east - west, north - south)
    fit = model(layer, "y ~ a + b", bandwidth=f"{diagonal / 6:.0f}m")
    edge = layer.loc[[layer.geometry.x.idxmax()]]
    found = fit.predict(edge.set_geometry(edge.translate(share * diagonal, 0)))
    assert ("widened" in notes_of(found), found["outside"].item()) == (not is_far, is_far)


@BOTH
@pytest.mark.parametrize("formula", ["y ~ a + b - 1", "y ~ 1", "y ~ poly(a, 2) + offset(b)"])
def test_other_shapes_of_formula(model, formula):
    fit = model(layer := planted(120), formula)
    close(fit.predict(layer)["estimated"], fit.features["estimated"], 1e-5, 1e-6)
    assert fit.summary(full=True) and len(fit.explain()) == 120


def test_a_map_greys_out_only_what_is_not_significant():
    fit = gr.gwr(planted(400, noise=0.5), FORMULA)
    values, is_clear = fit.features["b_b"], fit.features["ok_b"].to_numpy() > 0
    column = Column("b", values, "diverging", "Model", significant=is_clear)
    drawn = theme("b", column, np.zeros(400, bool), np.ones(400, bool))
    signs = np.array([symbol["label"] for symbol in drawn["symbols"]])[drawn["classes"]]
    assert ((signs == "Not significant") == ~is_clear).all() and not is_clear.all()
    assert [("+" in sign) for sign in signs[is_clear]] == list(values[is_clear] > 0)


def test_field_names_are_short_and_distinct():
    names = {"a": "household_income", "b": "household_size", "c": "人口"}
    fit = gr.gwr(planted(100).rename(columns=names), y="y", x=list(names.values()), bandwidth=50)
    key = fit.tables["local_fields"]
    assert key["std_error"].tolist() == ["se_const", "se_househo", "se_househ2", "se_x"]
    assert {*key["coefficient"], *key["t"], "local_r2"} <= set(fit.to_geodataframe())
    assert [fit.fields[name].shown_where for name in key["coefficient"]] == list(
        key["is_significant"]
    )


@pytest.mark.parametrize(
    ("model", "flags", "status", "words"),
    [
        ("gwr", ["--bandwidth", "2.5"], 2, "whole number of neighbours"),
        ("gwr", ["--bandwidth", "wide"], 2, "not a distance"),
        ("gwr", ["--bandwidth", "0m"], 2, "above zero"),
        ("gwr", ["--bandwidth", "61"], 1, "more neighbours than the 60"),
        ("gwr", ["--bandwidth", "3"], 1, "Widen --bandwidth"),
        ("gwr", ["--bandwidth", "10m"], 1, "Widen --bandwidth"),
        ("gwr", ["--bandwidth", "20", "--bandwidth", "30"], 2, "use mgwr"),
        ("mgwr", ["--bandwidth", "20", "--bandwidth", "30"], 2, "Intercept, a, b and c"),
        ("mgwr", ["--bandwidth", "2"], 1, "--bandwidth"),
        ("gwr", ["--global", "d"], 2, "no term 'd'"),
        ("gwr", ["--global", "a", "--local", "A"], 2, "both"),
        ("gwr", [f"--global={term}" for term in ("intercept", *"abc")], 1, "Every term is global"),
        ("gwr", ["--kernel", "box"], 2, "bisquare, gaussian or exponential"),
        ("gwr", ["--where", "fid < 7"], 1, "No bandwidth"),
    ],
)
def test_bad_input_gets_one_message(model, flags, status, words, tmp_path):
    planted(60).assign(fid=range(1, 61)).to_parquet(path := tmp_path / "in.parquet")
    done = run(model, path, FORMULA, *flags)
    assert (done.exit_code, done.stderr.count("\n"), words in done.stderr) == (status, 1, True)


def test_layers_that_cannot_vary_are_refused():
    layer = planted(60)
    for data, words in [
        (layer.drop(columns="geometry"), "where each feature is"),
        (layer.set_geometry([shapely.Point(5e5, 5e6)] * 60, crs=layer.crs), "in one place"),
        (layer.assign(y=layer["a"] + 1), "exactly"),
    ]:
        with pytest.raises(gr.DataError, match=words):
            gr.gwr(data, FORMULA)
    fit = gr.gwr(layer, FORMULA)
    with pytest.raises(gr.DataError, match="where each feature is"):
        fit.predict(layer.drop(columns="geometry"))
    layer.loc[4, "geometry"] = None
    found = fit.predict(layer, set="a = a + 1")
    assert "no place" in notes_of(found)
    close(found["change"][4], fit.coefficients.loc["a", "estimate"])
