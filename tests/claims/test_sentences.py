"""Sentences and headline figures against planted truths. The layers are synthetic."""

import re

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import geo_regress as gr
from geo_regress.checks.independence import moran_check
from geo_regress.checks.remedies import Remedies
from geo_regress.models.autoregressive import forms
from geo_regress.outputs.map.themes import _one_sided
from geo_regress.outputs.report.answer import key_figures
from geo_regress.stats.dependence.quadratic import RatioTest
from tests.support import STORES, close, notes_of, refusal, scattered, simulated, table


def page(fit, folder):
    return fit.report(folder / "page.html", overwrite=True).read_text(encoding="utf-8")


def figures(fit):
    return {each.label: each.value for each in key_figures(fit, fit.explanation())}


@pytest.mark.parametrize(("field", "is_real"), [("a", True), ("noise", False)])
def test_a_report_says_when_an_effect_could_be_chance(field, is_real, tmp_path):
    layer = scattered(80).assign(noise=np.tile([1.0, 2, 3, 4], 20))
    fit = gr.ols(layer, f"y ~ {field}")
    assert (fit.coefficients.loc[field, "p_value"] < 0.05) == is_real
    text = page(fit, tmp_path)
    assert ("That could be chance" in text, "Could be nothing" in text) == (not is_real,) * 2


def test_a_categorys_headline_is_its_largest_level(tmp_path):
    layer = scattered(90).assign(kind=list("pqr") * 30)
    layer["y"] = layer["b"] + layer["kind"].map({"p": 0, "q": 2, "r": -30})
    card = page(gr.ols(layer, "y ~ kind"), tmp_path).partition("What matters most")[2]
    assert re.search("Where kind is (.)", card)[1] == "r"


def people():
    layer, rng = simulated(10, rho=0.3), np.random.default_rng(1)
    layer["pop"], layer["area"] = np.exp(rng.normal(3, 1, (2, len(layer))))
    return layer.assign(c=layer["pop"] ** 0.7 * np.exp(layer["y"] / 10))


@settings(max_examples=25)
@given(
    st.sampled_from(["ols", "lag", "error", "durbin", "slx"]),
    st.sets(st.sampled_from(["a", "log(area)", "log(pop):b", "I(log(pop)^2)"])),
    st.sampled_from(["", " + offset(log(pop))", " + offset(log(pop / area))", " + offset(b)"]),
)
def test_an_effect_is_what_predict_gives_for_the_same_step(model, others, offset):
    formula = " + ".join(["log(c) ~ log(pop)", *sorted(others)]) + offset
    fit = getattr(gr, model)(people(), formula)
    (effect,) = (
        fit.explanation().effects.query("sentence.str.startswith('With pop 10%')").itertuples()
    )
    change = fit.predict(set="pop = pop * 1.1").tables["change"].loc["mean change", "estimate"]
    is_uneven = any("pop" in term for term in others)
    assert ("depends on" in effect.sentence) == is_uneven
    # With spillover, a step that differs from feature to feature is taken at its average.
    if model in ("ols", "error") or not is_uneven:
        close(effect.size, abs(change), 1e-6)
        assert (" lower" in effect.sentence.partition(" in all")[0]) == (change < 0)


def test_a_multiple_is_as_high_as_its_baseline():
    frame = table(100).assign(kind=list("pq") * 50, y=[10, 50, 12, 60] * 25)
    assert "5 times as high as for p" in " ".join(
        repr(gr.poisson(frame, "y ~ kind")).split()
    ).replace("5.00", "5")


@pytest.mark.parametrize("model", ["ols", "lag", "poisson"])
@pytest.mark.parametrize("matters", [True, False])
def test_only_an_unclear_term_is_dropped_for_overlap(model, matters):
    layer, rng = scattered(400), np.random.default_rng(2)
    layer["twin"] = layer["a"] + 0.2 * rng.normal(size=400)
    layer["n"] = rng.poisson(np.exp(4 + 0.5 * layer["a"] - (0.3 * layer["twin"] if matters else 0)))
    response = "n" if model == "poisson" else "log(n)"
    check = getattr(gr, model)(layer, f"{response} ~ twin + a").checks["collinearity"]
    assert check.retry == ({} if matters else {"formula": f"{response} ~ a"})


@pytest.mark.parametrize("useless", ["I(a^2)", "a:b", "a:c + I(a^2) + I(b^2)"])
def test_a_useless_power_or_interaction_takes_no_share(useless):
    frame = table(2000)[list("abcd")] + 10
    frame["y"] = 2 * frame["a"] + 1.7 * frame["b"] + frame["d"]
    shares = gr.ols(frame, f"y ~ a + b + {useless}").explanation().importance
    close(shares[["a", "b"]], np.array([4, 2.89]) / 7.89, 0, 0.04)
    assert shares.drop(["a", "b"]).sum() < 0.005


def test_counts_on_areas_are_asked_out_of_what():
    layer = people().assign(n=lambda made: made["c"].round())
    assert "out of what?" in gr.poisson(layer, "n ~ a").checks["exposure"].message
    settled = [
        gr.poisson(layer, "n ~ a", exposure="pop"),
        gr.negbin(layer, "n ~ a + log(pop)"),
        gr.poisson(layer.set_geometry(layer.centroid), "n ~ a"),
    ]
    assert not any("exposure" in fit.checks for fit in settled)


def test_spatial_keeps_its_best_model_if_wider_neighbours_do_not_fit_in_memory(monkeypatch):
    layer, solved = scattered(1500), forms.solved
    east = layer.geometry.x - layer.geometry.x.min()
    layer["y"] = layer["a"] + 3 * np.sin(6 * east / east.max()) + layer["b"]
    assert "knn:" in "".join(gr.spatial(layer, "y ~ a").tables["choice"].index)

    def within_memory(form, problem, *rest):
        if problem.options.weights is not None:
            raise MemoryError
        return solved(form, problem, *rest)

    monkeypatch.setattr(forms, "solved", within_memory)
    fit = gr.spatial(layer, "y ~ a")
    assert "too large for this computer's memory" in fit.table_styles["choice"].caption
    assert fit.model != "ols" and "weights" not in fit.options


@pytest.mark.parametrize("model", ["ols", "error", "lag", "sarar", "slx", "durbin"])
def test_an_effect_counts_the_fields_neighbours_term(model):
    layer = simulated(15, rho=0.4, theta=-3).rename(columns={"a": "my a"})
    fit = getattr(gr, model)(layer, "y ~ `my a` + b + neighbours(`MY A`)")
    weights, estimates = fit.to_graph().sparse.toarray(), fit.coefficients["estimate"]
    # How each feature's response moves with each feature's value.
    pushes = sum(
        value * np.linalg.matrix_power(weights, term.count("neighbours("))
        for term, value in estimates.items()
        if "my a" in term.lower()
    )
    moves = np.linalg.solve(np.eye(225) - fit.statistics.get("rho", 0) * weights, pushes)
    total = moves.sum() / 225
    close(fit.predict(set="`my a` = `my a` + 1")["change"].mean(), total, 1e-6)
    effects = fit.explanation().effects
    assert len(effects) == 2 and total < 0 < estimates.iloc[1]
    step = float(
        re.match(
            r"With my a ([\d.]+) higher there and nearby, y is .* lower",
            effects["sentence"].iloc[0],
        )[1]
    )
    close(effects["size"].iloc[0], -total * step, 1e-6)
    if "impacts" in fit.tables:
        assert len(fit.tables["impacts"]) == 2
        close(
            fit.tables["impacts"].iloc[0][["direct", "total"]], [np.trace(moves) / 225, total], 1e-6
        )


@pytest.mark.parametrize("model", [gr.gwr, gr.mgwr])
def test_a_local_model_marks_a_far_feature_and_widens_its_range(model):
    layer, rng = scattered(200), np.random.default_rng(5)
    slopes = 6 * layer.geometry.y.rank(pct=True)
    fit = model(layer.assign(y=slopes * layer["a"] + rng.normal(0, 0.3, 200)), "y ~ a")
    far = layer.set_geometry(layer.translate(0, 1.5e6)).set_axis(range(200, 400))
    found = fit.predict(pd.concat([layer, far]))
    assert found["outside"].tolist() == [0] * 200 + [1] * 200
    assert "the location is out of range" in found.checks["range"].message
    close(found["estimated"][:200], fit.features["estimated"], 1e-4, 1e-4)
    # Over there, the slope could be any of those seen here.
    truth = pd.Series(rng.permutation(slopes) * far["a"] + rng.normal(0, 0.3, 200))
    alone = fit.predict(far)
    assert truth.between(alone["pred_low"], alone["pred_high"]).mean() >= 0.92
    assert fit.predict(far, set="a = a + 1")["change"].between(2.5, 3.5).all()


def test_a_ratio_is_called_a_rate_only_with_an_exposure():
    layer = people().assign(n=lambda made: made["c"].round())
    rate = gr.poisson(layer, "n ~ log(pop)", exposure="pop")
    assert "Rate ratio" in repr(rate) and "rate" not in repr(gr.poisson(layer, "n ~ a")).lower()
    close(rate.tables["ratios"]["rate_ratio"], [1.1 ** rate.coefficients["estimate"].iloc[1]])


@pytest.mark.parametrize("formula", ["y ~ 0 + a + kind", "y ~ a + offset(b)", "y ~ 0 + a"])
def test_the_share_explained_is_of_the_responses_own_variation(formula):
    frame = table(200).assign(y=lambda made: made["y"] + 100, kind=list("pq") * 100)
    fit = gr.ols(frame, formula)
    share = 1 - (fit.features["residual"] ** 2).mean() / frame["y"].var(ddof=0)
    assert (f"explains {share:.0%}" if share > 0 else "worse than its average") in fit.verdict
    assert figures(fit)["Explained"] == (f"{share:.0%}" if share > 0 else "None")


def test_the_typical_miss_does_not_depend_on_the_scale_of_the_weights():
    frame = table(2000).assign(w=np.linspace(1e6, 2e6, 2000))
    frame["y"] = frame["a"] + np.random.default_rng(1).normal(0, 50, 2000)
    fit = gr.ols(frame, "y ~ a", weight_by="w")
    printed = re.search(r"Typical residual ([\d.]+\d)", repr(fit))[1]
    close([float(figures(fit)["Typical miss"][1:]), float(printed)], [50, 50], 0.05)


def test_half_of_a_logged_response_is_within_the_typical_miss():
    frame = table(1000)
    frame["y"] = np.exp(frame["a"] + 0.2 * np.random.default_rng(1).standard_t(2, 1000))
    fit = gr.ols(frame, "log(y) ~ a")
    factor = 1 + float(figures(fit)["Typical miss"].strip("±%")) / 100
    assert 0.47 < (np.exp(fit.features["residual"].abs()) < factor).mean() < 0.53


def test_a_what_if_gives_the_average_where_it_changes_something():
    frame = table(100).assign(y=lambda made: 1000 * made["a"] + made["b"])
    frame["row"] = range(100)
    found = gr.ols(frame, "y ~ a").predict(set="a = a + 1", set_where="row < 4")
    assert "alters 4 of 100 estimates. There, y would be 1,000 higher on average" in repr(
        found
    ).replace("\n", " ")
    assert "1,000 to 1,000 higher" in found.conclusion
    assert "the the" not in gr.ols(STORES, "sales ~ income").predict().verdict


@pytest.mark.parametrize("term", ["format", "income:format", "I(format == 'corner')", "C(format)"])
def test_a_misspelt_level_is_refused(term):
    fit = gr.ols(STORES, f"sales ~ income + {term}")
    with pytest.raises(gr.DataError, match=r"knows no format 'cornr'.* corner"):
        fit.predict(set="format = 'cornr'", set_where="parking < 9")
    assert fit.predict(set="format = 'high street'")["change"].any()


def test_a_point_in_the_wrong_units_is_refused(tmp_path):
    model = gr.ols(STORES, "sales ~ distance(transit)").save_model(tmp_path / "model.json")
    arguments = "predict", model, STORES, "--layer", "stores", "--add"
    assert "not in the coordinates of transit" in refusal(*arguments, "transit=-98.5,38.2")
    stops = scattered(5).to_crs(4326)
    fit = gr.ols(scattered(), "y ~ distance(stops)", with_={"stops": stops})
    with pytest.raises(gr.DataError, match="not in the coordinates of stops"):
        fit.predict(add={"stops": (500_000, 5_000_000)})
    assert fit.predict(add={"stops": scattered().to_crs(4326).geometry[30].coords[0]})[
        "change"
    ].any()


@pytest.mark.parametrize(
    ("statistic", "z", "words"),
    [
        (0.2, 3, "similar"),
        (-0.02, 3, "more alike"),
        (-0.2, -3, "opposite"),
        (0.02, -3, "less alike"),
    ],
)
def test_morans_message_does_not_contradict_its_sign(statistic, z, words):
    test = RatioTest(
        statistic=statistic, expectation=0, variance=1, z=z, p_normal=0.003, p_exact=None
    )
    assert words in moran_check(test, "", Remedies("classic")).message


def test_no_one_is_told_to_use_fewer_than_one_term():
    advice = [gr.ols(table(20), f).checks["sample_size"].advice for f in ("y ~ a", "y ~ a + b")]
    assert ["fewer terms" in each for each in advice] == [False, True]


def test_a_legend_does_not_start_at_a_zero_that_no_value_is_near():
    labels = [symbol.label for symbol in _one_sided(np.linspace(-0.610, -0.599, 50))[0]]
    assert not any(label.startswith("0 to") for label in labels)


def test_explore_judges_a_long_tailed_field_on_its_transform():
    layer = simulated(20, rho=0.8)
    scores = (layer["y"] - layer["y"].mean()) / layer["y"].std()
    found = gr.explore(layer.assign(long=np.exp(4 * scores)), ["y", "long"])
    close(found.fields.loc["long", "moran_i"], found.fields.loc["y", "moran_i"])
    close(found.pairs["r"], [1])
    assert "use log(long)" in notes_of(found)


@pytest.mark.parametrize("shared", [3, 10])
def test_explore_does_not_lead_with_a_correlation_of_a_few_features(shared):
    frame = table(500)
    frame["b"] = 0.7 * frame["a"] + 0.7 * frame["b"]
    few = frame[["c", "d"]][:shared]
    along, across = np.linalg.qr(few - few.mean())[0].T
    frame["rare"] = pd.Series(0.8 * along + 0.6 * across)  # Its r with c is exactly 0.8.
    found = gr.explore(frame, ["a", "b", "c", "rare"])
    assert not abs(found.correlations.loc["c", "rare"]) < found.correlations.loc["a", "b"]
    assert list(found.pairs.loc[0, ["first", "second"]]) == ["a", "b"]
