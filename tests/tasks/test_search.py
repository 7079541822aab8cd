"""search against leaps, statsmodels, spreg and planted truths."""

import pickle
import shlex
import tracemalloc
from itertools import combinations

import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf
from hypothesis import given, settings
from hypothesis import strategies as st
from statsmodels.stats.diagnostic import het_breuschpagan
from statsmodels.stats.stattools import jarque_bera

import geo_regress as gr
from geo_regress.stats.subsets import fitting as subsets
from geo_regress.stats.subsets.residual_moments import RowPowers, TensorPowers
from geo_regress.tasks import search as searching
from tests.support import (
    EXAMPLES,
    REFERENCE,
    STORES,
    STORES_FORMULA,
    close,
    notes_of,
    reference,
    reference_frame,
    run,
    run_json,
    table,
)
from tests.support.references import SPATIAL, spatial_inputs

EVERY_STORE_FIELD = f"{STORES_FORMULA} + opened + format + parking + frontage + manager_years"
ALL = 10_000


def term_sets(found):
    return set(map(frozenset, found.models["terms"]))


@pytest.mark.parametrize("name", ["columbus", "georgia", "baltimore"])
def test_best_subsets_match_leaps(name):
    expected = reference(name)["best_subsets"]
    candidates = expected["candidates"]
    found = gr.search(
        REFERENCE / f"{name}.gpkg", y=expected["response"], x=candidates, max_terms=len(candidates)
    )
    best = found.best_of_each_size
    assert found.tried == 2 ** len(candidates) - 1
    assert list(best["terms"]) == [row["terms"] for row in expected["best_two_per_size"]]
    for key in ("rss", "r2", "adj_r2", "cp", "aic", "bic"):
        close(best[key], [row[key] for row in expected["best_two_per_size"]])
    for key, terms in expected["best_by"].items():
        scores = found.models[key] * (-1 if key == "adj_r2" else 1)
        assert found.models["terms"][scores.idxmin()] == terms


def assert_agrees_with_statsmodels(model, frame):
    fit = smf.ols(model.formula, frame).fit()
    tests = fit.wald_test_terms(scalar=True).table.drop("Intercept")
    x = fit.model.exog
    correlation, k = np.atleast_2d(np.corrcoef(x[:, 1:].T)), x.shape[1]

    def gvif(term):
        names = fit.model.exog_names[1:]
        own = np.array([name.partition("[")[0] == term for name in names])
        parts = [np.linalg.det(correlation[np.ix_(rows, rows)]) for rows in (own, ~own)]
        return (np.prod(parts) / np.linalg.det(correlation)) ** (1 / own.sum())

    expected = {
        "adj_r2": fit.rsquared_adj,
        "aicc": fit.aic + 2 + 2 * (k + 1) * (k + 2) / (fit.nobs - k - 2),
        "bic": fit.bic + np.log(fit.nobs),
        "max_p_value": tests["pvalue"].max(),
        "max_vif": max(map(gvif, model.terms)),
        "jarque_bera_p_value": jarque_bera(fit.resid)[1],
        "koenker_p_value": het_breuschpagan(fit.resid, x)[1],
    }
    close([getattr(model, key) for key in expected], list(expected.values()))
    assert model.signs == [np.sign(fit.params.get(term, 0)) for term in model.terms]
    return fit, tests["pvalue"], expected


@pytest.mark.parametrize("powers", [RowPowers, TensorPowers.of], ids=["rows", "tensor"])
def test_every_figure_tally_and_verdict_matches_statsmodels(powers, monkeypatch):
    monkeypatch.setattr(subsets, "residual_powers", lambda basis, _: powers(basis))
    frame = table().eval("c = a + 0.3 * c").eval("y = y + 0.3 * d * e")
    found = gr.search(frame, "y ~ a + g + b + c + d", top=ALL, sign={"c": "+"})
    assert len(found.models) == found.tried == 31
    seen = []
    for model in found.models.itertuples():
        fit, p_values, figures = assert_agrees_with_statsmodels(model, frame)
        missed = {
            "adj_r2": figures["adj_r2"] < 0.5,
            "p_value": figures["max_p_value"] > 0.05,
            "sign": fit.params.get("c", 1) < 0,
            "vif": figures["max_vif"] > 7.5,
            "jarque_bera": figures["jarque_bera_p_value"] < 0.1,
            "koenker": figures["koenker_p_value"] < 0.05,
        }
        assert model.misses == [name for name, is_missed in missed.items() if is_missed]
        seen += [(term, p < 0.05, fit.params.get(term, 0) > 0) for term, p in p_values.items()]
    tallies = pd.DataFrame(seen, columns=["term", "significant", "positive"]).groupby("term").mean()
    close(found.variables.loc[tallies.index, "significant"], tallies["significant"])
    close(found.variables.loc[list("abcd"), "positive"], tallies.loc[list("abcd"), "positive"])
    assert found.passed == found.models["passes"].sum() > 0
    assert found.criteria.loc["vif", "passed"] == (found.models["max_vif"] <= 7.5).sum() < 31


@pytest.mark.filterwarnings("ignore:The inplace keyword")
def test_moran_matches_spreg_for_subsets_of_every_size():
    import spreg

    frame, block = reference_frame("columbus"), reference("columbus")["best_subsets"]
    found = gr.search(frame, y="CRIME", x=block["candidates"], max_terms=8)
    weights = found.fit().to_graph().to_W()
    for model in found.best_of_each_size.itertuples():
        y, x = (frame[names].to_numpy(float) for names in (["CRIME"], model.terms))
        statistic, _, p_value = spreg.OLS(y, x, w=weights, spat_diag=True, moran=True).moran_res
        close([model.moran_i, model.moran_p_value], [statistic, p_value])
        assert ("moran" in model.misses) == (p_value < 0.1)


@pytest.mark.parametrize(("name", "weights"), SPATIAL)
def test_moran_has_the_regression_moments_of_spdep(name, weights):
    data, formula, options = spatial_inputs(name, weights)
    full = gr.search(data, formula, max_terms=20, **options).models.iloc[-1]
    expected = reference(name)["spatial"][weights]["moran"]
    close(full[["moran_i", "moran_p_value"]], [expected["I"], expected["p_two_sided"]])


@settings(max_examples=25)
@given(st.integers(0, 10**6), st.integers(12, 60), st.integers(-6, 6), st.integers(1, 4))
def test_the_best_of_each_size_is_that_of_a_plain_loop_in_any_units(seed, n, power, most):
    frame = table(n, seed)
    rescaled = frame.assign(a=(frame["a"] + 100) * 10.0**power).sample(frac=1, random_state=seed)
    found = gr.search(rescaled, "y ~ a + b + c + d", max_terms=most, top=1)

    def rss(terms):
        return np.linalg.lstsq(frame[list(terms)].assign(one=1), frame["y"])[1][0]

    for model in found.best_of_each_size.itertuples():
        expected = min(combinations("abcd", model.size), key=rss)
        assert model.terms == list(expected)
        close(model.rss, rss(expected))
    assert len(found.best_of_each_size) == most


def test_the_planted_model_is_recovered_and_the_next_command_fits_it():
    printed = run_json("search", STORES, EVERY_STORE_FIELD, "--max-terms", 9)
    assert printed["recommended"]["formula"] == STORES_FORMULA
    assert printed["recommended"]["signs"] == [-1, 1, -1, -1]
    assert {len(model["terms"]) for model in printed["models"]} == set(range(1, 10))
    fitted = run_json(*shlex.split(printed["next"])[1:])
    close(fitted["statistics"]["adj_r2"], printed["recommended"]["adj_r2"])


def test_the_smaller_of_two_near_equal_models_is_preferred():
    frame = table(200)
    small = smf.ols("y ~ a + b", frame).fit()
    noise = smf.ols("c ~ a + b + r", frame.assign(r=small.resid)).fit().resid
    frame["c"] = noise / noise.std() + 0.18 * small.resid / small.resid.std()
    assert 0 < small.bic - smf.ols("y ~ a + b + c", frame).fit().bic < 2
    found = gr.search(frame, "y ~ a + b + c", min_jarque_bera_p=0, min_koenker_p=0)
    assert found.passing["terms"].iloc[0] == ["a", "b", "c"]
    assert found.recommended["terms"] == ["a", "b"]
    assert "smaller one is preferred" in found.to_dict()["verdict"]


def test_forced_terms_are_in_every_model_and_need_not_be_significant():
    found = gr.search(table(), "y ~ a + b + c + d", force="D", max_terms=3, top=ALL)
    assert found.tried == 1 + 3 + 3
    assert all("d" in terms for terms in found.models["terms"])
    assert found.recommended["terms"] == ["a", "b", "d"]
    assert "p_value" not in found.recommended["misses"]


def test_a_model_with_an_unexpected_sign_is_not_recommended():
    found = gr.search(table(), "y ~ a + b + c", sign=["b=+"])
    assert "b" not in found.recommended["terms"]
    assert "far better by BIC" in found.to_dict()["verdict"]


def test_an_interaction_enters_only_with_its_parts():
    frame = table()
    found = gr.search(frame, "y ~ a * g + b", top=ALL)
    with_it = [terms for terms in term_sets(found) if "a:g" in terms]
    assert found.tried == 9
    assert all(terms >= {"a", "g"} for terms in with_it)
    assert gr.search(frame, "y ~ a * g + b", force="g:a").tried == 2


@pytest.mark.parametrize(
    "right_side", ["a * g + b", "a:b + a:g + c", "poly(a, 2) + b + offset(c)", "g + g:a + I(b > 0)"]
)
def test_each_listed_formula_is_the_model_that_was_judged(right_side):
    frame = table()
    for model in gr.search(frame, f"y ~ {right_side}", top=ALL).models.itertuples():
        close(model.aicc, gr.ols(frame, model.formula).statistics["aicc"])


def test_all_models_use_the_same_rows():
    frame = table()
    frame.loc[:9, "c"] = np.nan
    found = gr.search(frame, "y ~ a + b + c", top=ALL)
    for model in found.models.itertuples():
        assert_agrees_with_statsmodels(model, frame.dropna())
    assert found.n == 70
    assert "same features" in notes_of(found)
    assert "no geometry" in notes_of(found)
    assert "moran" not in found.criteria.index


def test_redundant_subsets_are_skipped():
    frame = table().eval("c = 3 * a - b + 1")
    found = gr.search(frame, "y ~ a + b + c + d", top=ALL)
    assert found.tried == 13
    assert not any(terms >= set("abc") for terms in term_sets(found))
    assert "Skipped 2 subsets" in notes_of(found)
    full = smf.ols("y ~ a + b + d", frame).fit()
    close(found.models["cp"], found.models.eval(f"rss / {full.scale} - 80 + 2 * coefficients"))


def test_there_may_be_more_candidates_than_rows():
    frame = table(9, columns="abcdefhijklm")
    found = gr.search(frame, y="y", x=list("abcdefhijklm"), max_terms=6)
    assert found.models["size"].max() == 5
    assert found.models["cp"].isna().all()
    assert_agrees_with_statsmodels(next(found.models.itertuples()), frame)


def test_a_perfect_fit_is_called_what_it_is():
    found = gr.search(table().eval("y = a - b"), "y ~ a + b + c + d")
    assert found.recommended["terms"] == ["a", "b"]
    assert "fits perfectly" in repr(found)


def test_blocks_can_travel_to_other_processes(monkeypatch):
    def by_pickle(function, blocks, *, shared, label):
        work = (pickle.loads(pickle.dumps((function, block, shared))) for block in blocks)
        return [pickle.loads(pickle.dumps(f(block, *rest))) for f, block, rest in work]

    monkeypatch.setattr(searching, "map_blocks", by_pickle)
    assert gr.search(STORES, EVERY_STORE_FIELD).recommended["formula"] == STORES_FORMULA


def test_memory_is_a_few_copies_of_the_data():
    names = "abcdefhijklmnopqrstu"
    frame = table(100_000, columns=names)
    tracemalloc.start()
    found = gr.search(frame, y="y", x=list(names), max_terms=3)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert found.models["terms"][found.models["bic"].idxmin()] == ["a", "b"]
    assert peak < 8 * frame[list(names)].to_numpy().nbytes
    assert max(map(len, repr(found).splitlines())) <= 80


def test_too_many_subsets_are_refused_with_their_count():
    frame = pd.DataFrame(np.ones((3, 41))).add_prefix("x")
    with pytest.raises(gr.UsageError, match=r"1,099,511,627,775 models.*--max-terms to 5"):
        gr.search(frame, y="x0", x=list(frame)[1:], max_terms=40)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["sales ~ income - 1"], "has an intercept"),
        (["sales ~ 1"], "nothing to search"),
        ([STORES_FORMULA, "--force", "parking"], "not one of the candidates"),
        ([STORES_FORMULA, "--sign", "income=up"], "income=+ or income=-"),
        (["sales ~ format + income", "--sign", "format=+"], "no one sign"),
        ([STORES_FORMULA, "--max-terms", "0"], "1 or more"),
        ([STORES_FORMULA, "--max-p", "5"], "from 0 to 1"),
        ([STORES_FORMULA, "--max-vif", "nan"], "1 or more"),
        (["sales ~ income * parking", "--force", "income:parking", "--max-terms", "2"], "Raise it"),
        ([STORES_FORMULA, "--max-models", "14"], "15 models"),
        ([STORES_FORMULA, "--open"], "Add --report"),
        ([STORES_FORMULA, "--report", "search.txt"], ".html"),
    ],
)
def test_wrong_usage_gets_one_message(arguments, message):
    done = run("search", STORES, *arguments)
    assert (done.exit_code, done.stdout) == (2, "")
    assert message in done.stderr


def test_a_search_with_no_model_to_fit_says_why():
    with pytest.raises(gr.DataError, match="Too few rows"):
        gr.search(table(4), "y ~ a + b")
    with pytest.raises(gr.DataError, match="redundant"):
        gr.search(table().eval("c = 2 * a"), "y ~ a + b + c", force=["a", "c"])


def test_the_summary_fits_a_terminal_and_ends_with_the_next_command():
    formula = "score ~ class_size + log(income) + spending + lunch_pct + learn_pct + county"
    done = run("search", EXAMPLES / "schools.shp", formula, "--weights", "knn:6", "--max-p", "0.1")
    assert max(len(line) for line in done.stdout.splitlines() if "schools.shp" not in line) <= 80
    assert "optimistic" in done.stdout
    assert done.stdout.endswith("--weights knn:6\n")
    assert "--max-p" not in done.stdout
