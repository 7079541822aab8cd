"""Poisson and logistic models as a user meets them: planted truths, words and bad input."""

import shlex

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit

import geo_regress as gr
from geo_regress.stats.glm import newton as glm
from tests.support import STORES, STORES_FORMULA, close, notes_of, run_json, scattered

FORMULAS = {"poisson": "cases ~ a + b + offset(log(pop))", "logistic": "is_open ~ a + b"}


def table(n=300, seed=0, excess=0.0):
    """Synthetic: both responses follow 0.5a - 0.3b, and counts have variance m + excess m²."""
    rng = np.random.default_rng(seed)
    a, b = rng.normal(size=(2, n))
    pop, linear = rng.lognormal(6, 0.6, n), 0.5 * a - 0.3 * b
    luck = rng.gamma(1 / excess, excess, n) if excess else 1
    columns = {"a": a, "b": b, "pop": pop, "kind": rng.choice(["mall", "street", "van"], n)}
    columns["cases"] = rng.poisson(0.01 * pop * np.exp(linear) * luck)
    return pd.DataFrame(columns | {"is_open": (rng.random(n) < expit(linear)) * 1})


def true_mean(model, data):
    linear = 0.5 * data["a"] - 0.3 * data["b"]
    return 0.01 * data["pop"] * np.exp(linear) if model == "poisson" else expit(linear)


@pytest.mark.parametrize(("model", "excess"), [("poisson", 0), ("poisson", 0.4), ("logistic", 0)])
def test_intervals_cover_the_planted_truth(model, excess):
    runs, rows, place = 120, [], {"a": 0.5, "b": -1.0, "pop": 500.0}
    mean = true_mean(model, place)
    change = true_mean(model, place | {"a": 1.5}) - mean
    for seed in range(runs):
        fit = getattr(gr, model)(table(400, seed, excess), FORMULAS[model])
        slope = fit.coefficients.loc["a"]
        moved = fit.predict(place | {"a": -0.5}, set="a = a + 1").features.iloc[0]
        further = fit.predict(place, set="a = a + 1").features.iloc[0]
        rows.append(
            (
                slope["estimate"],
                slope["low_95"] < 0.5 < slope["high_95"],
                moved["mean_low"] < mean < moved["mean_high"],
                further["change_low"] < change < further["change_high"],
            )
        )
    estimate, *coverage = np.mean(rows, axis=0)
    assert estimate == pytest.approx(0.5, abs=0.03)
    assert coverage == pytest.approx([0.95] * 3, abs=3 * (0.05 * 0.95 / runs) ** 0.5)


@pytest.mark.parametrize("excess", [0, 0.4])
def test_count_ranges_hold_new_features(excess):
    new = table(10_000, 1, excess)
    found = gr.poisson(table(2000, 0, excess), FORMULAS["poisson"]).predict(new)
    low, high = found["pred_low"], found["pred_high"]
    assert (low >= 0).all() and (low % 1 == 0).all() and (high % 1 == 0).all()
    # Whole numbers cannot hit 95% exactly, so the range must hold it and its inside must not.
    assert new["cases"].between(low, high).mean() > 0.95
    assert new["cases"].between(low, high, "neither").mean() < 0.95


@pytest.mark.parametrize("model", FORMULAS)
@pytest.mark.parametrize("step", [-40, -1, 1, 40])
def test_forecasts_stay_in_range_and_average_to_the_truth(model, step):
    data = table(5000)
    found = getattr(gr, model)(data, FORMULAS[model]).predict(set=f"a = a + {step}")
    values = found.features.filter(regex="^(forecast|mean_|pred_|estimated|baseline)")
    assert values.min(axis=None) >= 0 and values.notna().all(axis=None)
    assert model == "poisson" or values.max(axis=None) <= 1
    if abs(step) == 1:
        truth = true_mean(model, data.assign(a=data["a"] + step))
        assert found["forecast"].mean() == pytest.approx(truth.mean(), rel=0.05)


def test_overdispersion_is_corrected_unless_refused():
    data, formula = table(excess=0.5), FORMULAS["poisson"]
    fit, classic = gr.poisson(data, formula), gr.poisson(data, formula, errors="classic")
    assert (fit.coefficients["std_error"] > 1.5 * classic.coefficients["std_error"]).all()
    assert "overdispersed" in notes_of(fit) and "lr" not in fit.statistics
    assert [each.checks["dispersion"].status for each in (fit, classic)] == ["warn", "fail"]
    assert "--errors" not in classic.to_dict()["next"]
    assert fit.features["std_resid"].std() == pytest.approx(1, abs=0.2)
    assert "overdispersed" not in notes_of(gr.poisson(table(seed=1), formula))


def test_a_rare_level_keeps_at_least_its_classic_error():
    data = table(excess=0.5).assign(rare=np.arange(300) < 2)
    data.loc[:1, ["a", "b", "pop", "cases"]] = [0, 0, 400, 4]
    fits = [gr.poisson(data, "cases ~ a + rare", errors=kind) for kind in ("auto", "classic")]
    auto, classic = (fit.coefficients.loc["rare", "std_error"] for fit in fits)
    assert auto >= classic


def test_ratios_and_their_sentences():
    data = table(20_000).assign(income=lambda d: np.exp(d["b"]), metres=lambda d: 300 * d["a"])
    data["cases"] *= 1 + (data["kind"] == "van")
    fit = gr.poisson(data, "cases ~ metres + log(income) + kind", exposure="pop")
    ratios, text = fit.tables["ratios"], " ".join(repr(fit).split())
    assert ratios["step"].tolist() == ["+100", "+10%", "vs mall", "vs mall"]
    close(ratios["rate_ratio"], [np.exp(0.5 / 3), 1.1**-0.3, 1, 2], 0.02)
    assert "log(expected cases) = " in text
    assert "With metres 100 higher, the rate of cases is 18% higher." in text
    assert "With income 10% higher, the rate of cases is 2.8% lower." in text
    odds = gr.logistic(data, "is_open ~ a * kind + b")
    assert "the odds of is_open are" in odds.explanation().effects.loc["a", "sentence"]
    assert odds.explanation().log_base is None and "log-odds(is_open) = " in repr(odds)


@pytest.mark.parametrize("suffix", [".gpkg", ".parquet", ".csv"])
@pytest.mark.parametrize("words", [("no", "yes"), ("Closed", "open"), (False, True), ("0", "1")])
def test_ways_to_say_yes(words, suffix, tmp_path):
    layer, path = scattered(300).assign(**table()), tmp_path / f"in{suffix}"
    plain = gr.logistic(layer, "is_open ~ a")
    layer["is_open"] = np.take(words, layer["is_open"])
    writers = {".gpkg": layer.to_file, ".parquet": layer.to_parquet, ".csv": table_writer(layer)}
    writers[suffix](path)
    fit = gr.logistic(path, y="is_open", x="a")
    close(fit.coefficients["estimate"], plain.coefficients["estimate"])
    if words[1] in ("yes", "open"):
        assert f"The event is that is_open is {words[1]}, not {words[0]}." in notes_of(fit)
    saved = gr.load_model(fit.save_model(tmp_path / "model.json"))
    close(saved.predict(path)["observed"], plain.features["observed"])


def table_writer(layer):
    return lambda path: layer.drop(columns="geometry").to_csv(path, index=False)


def test_a_filter_and_nulls_can_leave_two_levels():
    data = table()
    data.loc[3, "kind"] = None
    assert gr.logistic(data, "kind ~ a", where="kind <> 'van'").response == "kind == 'street'"
    fit = gr.logistic(data, "kind ~ a", missing="street")
    assert fit.statistics["n"] == data["kind"].isin(["mall", "van"]).sum()


def awkward():
    data = table()
    is_van, level = data["kind"] == "van", data["a"].round()
    return data.assign(
        split=(data["a"] > 0) * 1,
        jointly=(data["a"] > data["b"]) * 1,
        level=level,
        nearly=np.where(level == 0, data["is_open"], level > 0),
        vans_open=data["is_open"] | is_van,
        no_vans=data["cases"] * ~is_van,
        van=is_van * 1,
        none=0,
        coded=data["is_open"] + 1,
        three=np.arange(300) % 3,
        less=data["cases"] - 1,
        twin=2 * data["a"],
    )


@pytest.mark.parametrize(
    ("model", "formula", "message"),
    [
        ("logistic", "split ~ b + a", r"split is 0 wherever a is below .*\(separation\)"),
        ("logistic", "jointly ~ a + b", "follows exactly from a and b for every feature"),
        ("logistic", "nearly ~ b + level", "nearly is 0 wherever level is below 0 "),
        ("logistic", "vans_open ~ a + kind", "vans_open is 1 wherever kind is van"),
        ("logistic", "vans_open ~ a + C(kind, ref='van')", "is 1 wherever kind is van"),
        ("poisson", "no_vans ~ a + kind", "no_vans is 0 wherever kind is van"),
        ("poisson", "no_vans ~ a + van", "no_vans is 0 wherever van is above 0 "),
        ("poisson", "none ~ a + offset(log(pop))", "none is 0 for every feature"),
        ("poisson", "less ~ a", "less is negative for features"),
        ("poisson", "cases / pop ~ a", "not a whole number.*--exposure"),
        ("poisson", "log(cases) ~ a", "Write cases before the ~"),
        ("poisson", "cases ~ a + twin", "redundant"),
        ("poisson", "cases ~ a + offset(pop)", "did not converge.*lacks its log"),
        ("logistic", "log1p(is_open) ~ a", "Write is_open before the ~"),
        ("logistic", "three ~ a", "three has 3 values: 0, 1 and 2"),
        ("logistic", "kind ~ a", "kind has 3 values.*kind == 'van' ~"),
        ("logistic", "coded ~ a", "holds 1 and 2.*coded == 2 ~"),
    ],
)
def test_bad_input_gets_one_clear_message(model, formula, message):
    with pytest.raises(gr.GeoRegressError, match=message):
        getattr(gr, model)(awkward(), formula)


def test_wrong_options_and_an_unfinished_fit(monkeypatch):
    with pytest.raises(gr.UsageError, match="Keep one"):
        gr.poisson(table(), FORMULAS["poisson"], exposure="pop")
    with pytest.raises(gr.UsageError, match="--errors must be classic"):
        gr.logistic(table(), FORMULAS["logistic"], errors="quasi")
    monkeypatch.setattr(glm, "MOST_STEPS", 1)
    with pytest.raises(gr.DataError, match="did not converge"):
        gr.logistic(table(), FORMULAS["logistic"])


def test_with_an_exposure_the_share_explained_is_of_the_rate():
    assert "in the rate of cases." in gr.poisson(table(), "cases ~ a", exposure="pop").verdict


def test_a_perfect_fit_is_called_one():
    fit = gr.poisson(scattered(60).assign(x=np.arange(60) % 4), "2^x ~ x")
    assert "perfect" in fit.verdict and fit.checks["moran"].status == "not_applicable"


def test_checks_find_planted_faults():
    data, rng = table(1000), np.random.default_rng(1)
    data["bent"] = rng.poisson(np.exp(2.5 + 0.3 * data["a"] + 0.1 * data["a"] ** 2))
    assert gr.poisson(data, "bent ~ a + b").checks["reset"].retry == {
        "formula": "bent ~ a + b + I(a^2)"
    }
    data["gappy"] = data["bent"] * (rng.random(1000) > 0.2)
    assert gr.poisson(data, "gappy ~ a").checks["zeros"].message == "There are too many zeros."
    rare = data.assign(is_open=np.arange(1000) >= 8)
    check = gr.logistic(rare, "is_open ~ a + b").checks["sample_size"]
    assert (check.status, check.statistic) == ("fail", 4) and "8 non-events" in check.message


@pytest.mark.parametrize(("response", "model"), [("cases", "poisson"), ("is_open", "logistic")])
def test_next_commands_lead_from_ols_to_conley_errors(response, model, tmp_path):
    layer, rng = scattered(500), np.random.default_rng(0)
    linear = 0.5 * layer["a"] + np.sin(layer.geometry.x / 700)
    layer["cases"] = rng.poisson(np.exp(linear))
    layer["is_open"] = (rng.logistic(size=500) < 2 * linear) * 1
    layer.to_file(path := tmp_path / "in.gpkg")
    printed = run_json("ols", path, f"{response} ~ a")
    printed = run_json(*shlex.split(printed["next"])[1:])
    assert (printed["model"], printed["checks"]["moran"]["status"]) == (model, "fail")
    assert "--errors conley:" in printed["next"]
    assert run_json(*shlex.split(printed["next"])[1:])["checks"]["moran"]["status"] == "warn"


def test_rare_events_make_few_chance_clusters():
    layer, rng, found = scattered(600), np.random.default_rng(0), []
    layer["east"] = (layer.geometry.x - 505_000) / 3000
    for _ in range(20):
        layer["y"] = rng.random(600) < expit(1.2 * layer["east"] - 2)
        found.append(gr.logistic(layer, "y ~ east").features["cluster"].nunique() > 1)
    assert sum(found) <= 3


def test_ols_leaves_large_whole_numbers_and_ratings_alone():
    assert "response" not in gr.ols(STORES, STORES_FORMULA).checks
    assert (
        "response" not in gr.ols(table().assign(stars=np.arange(300) % 5 + 1), "stars ~ a").checks
    )
