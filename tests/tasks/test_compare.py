"""compare against statsmodels, and what it must refuse to rank."""

import shlex
import sys
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import stats
from statsmodels.stats.anova import anova_lm

import geo_regress as gr
from geo_regress.formula import parse_formula
from geo_regress.models.ols.fit import OlsEstimate
from geo_regress.models.protocols import Method
from geo_regress.options import MODELS, ModelKind, ModelOptions
from geo_regress.tasks.compare import Entry, compare_entries
from tests.support import STORES, STORES_FORMULA, close, notes_of, run, run_json, table


def pairs(found):
    return list(found.tests["smaller"] + found.tests["larger"])


@settings(max_examples=15)
@given(st.integers(0, 10**6), st.integers(20, 90), st.booleans())
def test_nested_f_tests_match_statsmodels(seed, n, weighted):
    frame = table(n, seed).eval("w = exp(e)")
    formulas = ["y ~ a + b + g", "y ~ a", "y ~ b + a"]
    found = gr.compare(frame, *formulas, weight_by="w" if weighted else None)
    fits = {
        name: smf.wls(formula, frame, weights=frame["w"] if weighted else 1).fit()
        for name, formula in zip("ABC", formulas, strict=True)
    }
    assert pairs(found) == ["BC", "CA"]
    for test in found.tests.itertuples():
        expected = anova_lm(fits[test.smaller], fits[test.larger]).iloc[1]
        close(
            [test.statistic, test.df, test.df_denominator, test.p_value],
            expected[["F", "df_diff", "df_resid", "Pr(>F)"]],
        )
    close(found.models["aic"], [fit.aic + 2 for fit in fits.values()])


@pytest.mark.parametrize(
    ("smaller", "larger", "is_nested"),
    [
        ("1", "a", True),
        ("a", "poly(a, 2)", True),
        ("poly(a, 2)", "poly(a, 3)", True),
        ("a + b + a:b", "b * a + c", True),
        ("C(g)", "g + a", True),
        ("a - 1", "a", True),
        ("a", "a + b + c - 1", False),
        ("a", "b + c", False),
        ("a", "a", False),
        ("a + offset(b)", "a + c", False),
    ],
)
def test_what_counts_as_nested(smaller, larger, is_nested):
    found = gr.compare(table(), f"y ~ {smaller}", f"y ~ {larger}")
    assert pairs(found) == ["AB"] * is_nested
    assert max(map(len, repr(found).splitlines())) <= 80


def test_formulas_are_fitted_to_their_common_rows():
    frame = table()
    frame.loc[:9, "c"] = np.nan
    found = gr.compare(frame, ["y ~ a", "y ~ a + c"])
    close(found.models.loc["A", "r2"], smf.ols("y ~ a", frame.dropna()).fit().rsquared)
    assert "70 features that suit them all" in notes_of(found)


def test_other_rows_or_responses_are_never_ranked():
    frame = table().eval("y = y + 20")
    base = gr.ols(frame.iloc[:70], "y ~ a")
    others = {
        "different features (80 and 70)": gr.ols(frame, "y ~ a + b"),
        "different features, or": gr.ols(frame.iloc[10:], "y ~ a + b"),
        "responses differ": gr.ols(frame.iloc[:70], "log(y) ~ a + b"),
    }
    for reason, other in others.items():
        for models in ([base, other], [base.to_model(), other.to_model()]):
            found = gr.compare(models)
            assert found.tests.empty
            assert found.models["behind"].isna().all()
            assert reason in notes_of(found)
            assert "AIC" not in repr(found)


def test_equal_values_on_other_features_are_not_the_same_rows():
    frame = table().assign(y=[0.0, 1.0] * 40)
    found = gr.compare(gr.ols(frame.iloc[:40], "y ~ a"), gr.ols(frame.iloc[40:], "y ~ a + b"))
    assert not found.models["preferred"].any()


def test_models_with_other_weights_are_ranked_but_not_nested():
    frame = table().eval("w = exp(e)")
    found = gr.compare(gr.ols(frame, "y ~ a"), gr.ols(frame, "y ~ a + b", weight_by="w"))
    assert found.tests.empty
    assert found.models["preferred"].any()


def test_the_smaller_of_two_near_equal_models_is_preferred():
    frame = table(200)
    small = smf.ols("y ~ a + b", frame).fit()
    noise = smf.ols("c ~ a + b + r", frame.assign(r=small.resid)).fit().resid
    frame["c"] = noise / noise.std() + 0.125 * small.resid / small.resid.std()
    found = gr.compare(frame, "y ~ a + b + c", "y ~ a + b")
    assert list(found.models["preferred"]) == [False, True]
    assert 0 < found.models.loc["B", "behind"] < 2


def entry(model, formula, fit, **more):
    """A likelihood model that has no R², from statsmodels."""
    figures = {"n": fit.nobs, "log_likelihood": fit.llf, "aic": fit.aic}
    coefficients = pd.DataFrame({"estimate": fit.params})
    made = Entry(model, model, parse_formula(formula), coefficients, figures, (), {}, "same")
    return replace(made, **more)


def test_likelihood_models_are_tested_and_ranked_only_against_their_own_kind():
    frame = table().assign(y=lambda f: np.random.default_rng(1).poisson(np.exp(f["a"] / 2)))
    small, large = (smf.poisson(f, frame).fit(disp=0) for f in ("y ~ a", "y ~ a + g"))
    models, tests, notes = compare_entries(
        {
            "A": entry("poisson", "y ~ a", small),
            "B": entry("poisson", "y ~ a + g", large),
            "C": entry("ols", "y ~ a", smf.ols("y ~ a", frame).fit()),
            "D": entry("poisson", "y ~ b", small, statistics={"n": 80}),
        }
    )
    ratio = 2 * (large.llf - small.llf)
    assert list(tests["test"]) == ["likelihood ratio"]
    close(tests.loc[0, ["statistic", "df", "p_value"]], [ratio, 2, stats.chi2.sf(ratio, 2)])
    assert list(models["behind"].notna()) == [True, True, False, False]
    assert "different kinds of likelihood" in notes[0].message
    assert "no likelihood to rank for D" in notes[1].message


@pytest.mark.parametrize(("model", "options"), [("gwr", {}), ("lag", {"weights": "rook"})])
def test_local_models_and_other_neighbours_get_no_nested_test(model, options):
    small, large = (smf.ols(f, table()).fit() for f in ("y ~ a", "y ~ a + b"))
    entries = {
        "A": entry(model, "y ~ a", small),
        "B": entry(model, "y ~ a + b", large, options=options),
    }
    models, tests, _ = compare_entries(entries)
    assert tests.empty
    assert list(models["preferred"]) == [False, True]


class SparseEstimate(OlsEstimate):
    """A model with few figures, and no intervals."""

    def coefficients(self):
        return super().coefficients()[["estimate"]]

    def particulars(self):
        own = super().particulars()
        figures = {key: own.statistics[key] for key in ("n", "aicc")}
        return replace(own, model="sparse", statistics=figures, check_order=())


SPARSE = Method(SparseEstimate.of)


def test_a_prefix_names_any_declared_model(monkeypatch, tmp_path):
    monkeypatch.setitem(sys.modules, "geo_regress.models.sparse", sys.modules[__name__])
    monkeypatch.setitem(
        MODELS, "sparse", ModelKind("sparse", "", ModelOptions, "sparse:SPARSE", "count")
    )
    found = gr.compare(table(), "OLS: y ~ a:b", "sparse: y ~ a", "sparse:y ~ a + b", errors="hc1")
    assert list(found.models["model"]) == ["ols", "sparse", "sparse"]
    assert "B and C: Fitted without --errors" in notes_of(found)
    assert "prefer C" in repr(found)
    assert "prefer C" in found._repr_html_()
    assert "gr.compare(data," in found.report(tmp_path / "page.html").read_text(encoding="utf-8")


def test_saved_models_compare_as_their_formulas_do(tmp_path):
    formulas, paths = ["sales ~ income", STORES_FORMULA], [tmp_path / "a.json", tmp_path / "b.json"]
    for formula, path in zip(formulas, paths, strict=True):
        gr.ols(STORES, formula).save_model(path)
    direct = run_json("compare", STORES, *formulas)
    for arguments in (paths, [STORES, paths[0], formulas[1]]):
        printed = run_json("compare", *arguments)
        assert (printed["tests"], printed["verdict"]) == (direct["tests"], direct["verdict"])
    assert run_json(*shlex.split(direct["next"])[1:])["formula"] == STORES_FORMULA
    assert run("compare", *paths, "--where", "income > 0").exit_code == 2


@pytest.mark.parametrize(
    ("arguments", "status", "message"),
    [
        ([STORES, "sales ~ income"], 2, "from 2 to 26"),
        (["sales ~ income", "sales ~ parking"], 2, "layer first"),
        ([STORES, "sales ~ income", "cubic: sales ~ income"], 2, "no model 'cubic'"),
        ([STORES, "sales ~ income", "parking"], 2, "Cannot compare parking"),
        (
            [STORES, "sales ~ income", "sales ~ incom", "--layer", "stores"],
            1,
            "Did you mean 'income'",
        ),
        (["absent.json", "other.json"], 1, "Cannot read absent.json"),
    ],
)
def test_bad_input_gets_one_message(arguments, status, message):
    done = run("compare", *arguments)
    assert (done.exit_code, done.stdout) == (status, "")
    assert message in done.stderr


def test_overdispersed_counts_are_tested_as_quasi_poisson():
    import statsmodels.api as sm

    frame, rng = table(300), np.random.default_rng(0)
    frame["y"] = rng.poisson(np.exp(2 + frame["a"] / 3) * rng.gamma(2, 0.5, len(frame)))
    found = gr.compare(frame, "poisson: y ~ a", "poisson: y ~ a + b")
    small, large = (
        smf.glm(f, frame, family=sm.families.Poisson()).fit() for f in ("y ~ a", "y ~ a + b")
    )
    gain = (small.deviance - large.deviance) / (large.pearson_chi2 / large.df_resid)
    close(found.tests["statistic"], gain, 1e-6)


def test_a_response_in_words_can_be_compared():
    frame = table(200).assign(
        open=lambda rows: np.where(rows["y"] > rows["y"].median(), "yes", "no")
    )
    assert pairs(gr.compare(frame, "logistic: open ~ a", "logistic: open ~ a + b")) == ["AB"]
