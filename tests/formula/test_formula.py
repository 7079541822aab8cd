import contextlib

import formulaic
import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import geo_regress as gr
from geo_regress.formula import parse_formula
from geo_regress.formula.terms import label
from tests.support import close, notes_of, reference, reference_frame, scattered


@pytest.fixture(scope="module")
def houses():
    houses = pd.DataFrame(reference_frame("baltimore").drop(columns="geometry"))
    return houses.assign(kind=np.array(["bare", "part", "half", "full"])[houses["BMENT"]])


@pytest.mark.parametrize("formula", reference("more")["formulas"])
def test_formulas_fit_as_in_r(houses, formula):
    fit, answers = gr.ols(houses, formula), reference("more")["formulas"][formula]
    close(fit.coefficients["estimate"], answers["coef"])
    close(fit.coefficients["std_error"], answers["se"])
    close([fit.statistics["r2"], fit.statistics["aic"]], [answers["r2"], answers["aic"]])


def test_offset_as_in_r(houses):
    fit = gr.ols(houses, "PRICE ~ AGE + offset(2 * SQFT)")
    close(fit.coefficients["estimate"], reference("more")["offset"]["coef"])
    close(fit.features["estimated"] + fit.features["residual"], houses["PRICE"])
    assert "+ offset(2 * SQFT)" in repr(fit)


def test_baseline_can_be_chosen(houses):
    means = houses.groupby("kind")["PRICE"].mean()
    fit = gr.ols(houses, "PRICE ~ C(kind, ref = 'Half')")
    close(fit.coefficients.loc["Intercept", "estimate"], means["half"])
    close(fit.coefficients.loc["kind[bare]", "estimate"], means["bare"] - means["half"])
    assert "compared with half" in notes_of(fit)


def test_text_can_be_compared(houses):
    slope = gr.ols(houses, "PRICE ~ I(kind != 'full')").coefficients["estimate"].iloc[1]
    close(slope, houses.groupby(houses["kind"] != "full")["PRICE"].mean().diff().iloc[1])


@pytest.mark.parametrize(
    "name", ["Zinc (mg/kg)", "class", "2020 pop", "a`b\\", "log(y)", "TRUE", "Größe", "Intercept"]
)
def test_any_name_can_be_a_field(name):
    layer = scattered()
    fit = gr.ols(layer.rename(columns={"a": name}), y="y", x=[name, "b"])
    close(fit.coefficients["estimate"], gr.ols(layer, "y ~ a + b").coefficients["estimate"])
    assert parse_formula(fit.formula).fields == ["y", name, "b"]
    assert fit.coefficients.index.is_unique


sums = st.recursive(
    st.sampled_from("abcde"),
    lambda inner: st.tuples(inner, st.sampled_from("++*:"), inner).map(
        "({0[0]} {0[1]} {0[2]})".format
    ),
    max_leaves=7,
)


@given(sums, st.sampled_from(["", " - a", " - a:b"]))
def test_terms_equal_formulaic(right, removal):
    text = f"y ~ {right}{removal}"
    theirs = {frozenset(str(term).split(":")) for term in formulaic.Formula(text).rhs} - {
        frozenset("1")
    }
    assert {frozenset(label(term).split(":")) for term in parse_formula(text).terms} == theirs


PIECES = [
    *"yab+-*/:^(),~=<>&|`'\"0129. ",
    "log(",
    "I(",
    "C(",
    "poly(",
    "offset(",
    "==",
    "1e999",
    "raw",
    "ref",
    "TRUE",
    "kind",
]


@given(st.sampled_from(["y ~ ", "y ~ a + ", ""]), st.lists(st.sampled_from(PIECES), max_size=10))
@pytest.mark.filterwarnings("error")
def test_any_text_fits_or_is_refused(start, pieces):
    table = pd.DataFrame(scattered(30).drop(columns="geometry")).assign(kind=["p", "q", "r"] * 10)
    with contextlib.suppress(gr.GeoRegressError):
        fit = gr.ols(table, start + "".join(pieces))
        assert np.isfinite(fit.coefficients["estimate"]).all()
        assert str(parse_formula(fit.formula)) == fit.formula
        assert "Verdict" in fit.summary(full=True)


@pytest.mark.parametrize(
    ("formula", "words"),
    [
        ("y ~ __import__('os')", "cannot call '__import__'"),
        ("y ~ I(open('file', 'w'))", "cannot call 'open'"),
        ("y ~ a.__class__()", "cannot call"),
        ("y ~ {a}", "cannot have '{'"),
        ("y ~ a[0]", "cannot have '[0]'"),
        ("y ~ C(a, ref = print(1))", "should be written as"),
        ("y = a", "has no ~"),
        ("y ~ a +", "stops short"),
        ("y ~ a b", "backticks"),
        ("y ~ a^2", "I(a^2)"),
        ("y ~ a/b", "I(a/b)"),
        ("y ~ 2*a", "I(2 * a)"),
        ("y ~ y + a", "both the response and a predictor"),
        ("y ~ 'a'", "is text"),
        ("y ~ log(C(a))", "cannot stand inside log()"),
        ("y ~ poly(a, 99)", "from 1 to 20"),
        ("y ~ 0", "no terms"),
        ("y ~ " + "(" * 99 + "a" + ")" * 99, "nested deeper"),
        ("y ~ " + "a + " * 9999 + "a", "longer than"),
        ("y ~ " + "*".join(f"x{i}" for i in range(40)), "1,000 terms"),
    ],
    ids=lambda text: text[:30],
)
def test_bad_formulas_say_why(formula, words):
    with pytest.raises(gr.UsageError) as refusal:
        parse_formula(formula)
    assert words in str(refusal.value)
