"""Effects in words, shares of R² and each feature's account, against planted truths."""

import itertools

import numpy as np
import pytest
import statsmodels.formula.api as smf

import geo_regress as gr
from geo_regress.stats.linear import importance
from tests.support import EXAMPLES, close, reference_frame, scattered


@pytest.fixture(scope="module")
def layer():
    rng = np.random.default_rng(5)
    return scattered(400).assign(
        size=rng.lognormal(8, 0.6, 400), kind=["mall", "corner"] * 200, lit=rng.random(400) < 0.4
    )


@pytest.mark.parametrize(
    ("truth", "formula", "sentence"),
    [
        ("-0.02 * size", "y ~ size", "With size 1,000 higher, y is 20 lower."),
        ("50 * log(size)", "y ~ log(size)", "With size 10% higher, y is 4.77 higher."),
        ("size**2", "log(y) ~ log10(size)", "With size 10% higher, y is 21% higher."),
        ("exp(-size / 1000)", "log2(y) ~ size", "With size 1,000 higher, y is 63% lower."),
        ("1 + 4 * (kind == 'mall')", "log(y) ~ kind", "Where kind is mall, y is 5 times as high"),
        (
            "7 * (kind == 'mall')",
            "y ~ kind - 1",
            "Where kind is mall, y is 7 higher than for corner.",
        ),
        ("-3 * lit", "y ~ lit", "Where lit is true, y is 3 lower than for false."),
        ("2 * (a > 0)", "y ~ I(a > 0)", "Where a > 0, y is 2 higher than elsewhere."),
        (
            "size * (kind == 'mall')",
            "y ~ size * kind",
            "500 higher on average; how much depends on kind.",
        ),
        (
            "size / 4",
            "y ~ poly(size, 2)",
            "250 higher on average; how much depends on size itself.",
        ),
    ],
)
def test_effects_are_read_in_real_units(layer, truth, formula, sentence):
    planted = layer.eval(f"y = {truth}", engine="python")
    planted["y"] *= 1 + 1e-7 * planted["b"]
    assert sentence in gr.ols(planted, formula).explanation().effects["sentence"].iloc[0]


def test_an_interval_across_zero_says_so(layer):
    effects = gr.ols(layer, "y ~ a + b + lit").explanation().effects
    assert effects["clear"].tolist() == [True, True, False]
    assert " lower to " in effects.loc["lit", "interval"]


def test_shares_of_r2_average_over_every_order(monkeypatch):
    houses, terms = reference_frame("baltimore"), ["SQFT", "C(BMENT)", "AGE", "NROOM"]
    expected = dict.fromkeys(terms, 0.0)
    for order in itertools.permutations(terms):
        r2 = [0] + [
            smf.ols(f"PRICE ~ {'+'.join(order[:i])}", houses).fit().rsquared for i in (1, 2, 3, 4)
        ]
        for term, gain in zip(order, np.diff(r2), strict=True):
            expected[term] += gain / 24
    formula = f"PRICE ~ {'+'.join(terms)}"
    close(gr.ols(houses, formula).explanation().importance[terms], list(expected.values()))
    monkeypatch.setattr(importance, "EXACT_UP_TO", 0)
    close(
        gr.ols(houses, formula).explanation().importance[terms], list(expected.values()), atol=0.005
    )


def test_each_feature_is_accounted_for():
    formula = "log(co2) ~ log(gdp) + continent + offset(log(population))"
    fit = gr.ols(EXAMPLES / "countries.gpkg", formula)
    table = fit.explain()
    used = table[table["why_unused"].isna()]
    close(used["average"] + used.filter(like="by ").sum(axis=1), used["estimated"])
    close(used.filter(like="by ").mean(), [0, 0, 0])
    close(used["neighbours_std_resid"], fit.to_graph().lag(used["std_resid"]))
    assert table.drop(used.index).drop(columns=["name", "why_unused"]).isna().all(axis=None)


def test_bounds_and_the_curve_equal_statsmodels(layer):
    fit, theirs = gr.ols(layer, "y ~ poly(b, 2)"), smf.ols("y ~ b + I(b**2)", layer).fit()
    close(fit.explain()[["pred_low", "pred_high"]], theirs.get_prediction().conf_int(obs=True))
    curve = fit.explanation().curve
    expected = theirs.get_prediction(curve.reset_index()).summary_frame()
    close(curve, expected.drop(columns="mean_se"))
