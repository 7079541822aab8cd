"""The negative binomial against MASS::glm.nb, and its sentences against planted truths."""

import shlex

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

import geo_regress as gr
from geo_regress.stats.glm.families import Poisson
from geo_regress.stats.glm.negative_binomial import NegativeBinomial, fit_negative_binomial
from geo_regress.stats.glm.newton import fit_glm
from tests.support import REFERENCE, close, notes_of, reference, run_json, scattered

COUNTIES = REFERENCE / "nc_sids.gpkg"


def counts(n, theta, seed, level=1.5):
    """Synthetic. b has no effect."""
    rng = np.random.default_rng(seed)
    frame = pd.DataFrame(rng.normal(size=(n, 2)), columns=["a", "b"])
    mean = np.exp(level + 0.5 * frame["a"])
    return frame.assign(y=rng.poisson(mean if theta is None else rng.gamma(theta, mean / theta)))


@pytest.mark.parametrize("case", ["rate", "count", "wide", "no_intercept"])
def test_against_glm_nb(case):
    known = reference("negbin")[case]
    fit = gr.negbin(COUNTIES, known["formula"])
    close(fit.coefficients["estimate"], known["coef"], 1e-6)
    close(fit.coefficients["std_error"], known["se"], 1e-6)
    close(
        [fit.statistics[key] for key in known["statistics"]], [*known["statistics"].values()], 1e-6
    )
    close(fit.statistics.get("lr", -1), known["lr"] or -1, 1e-6)  # There is none with no intercept.
    close(fit.checks["dispersion"].statistic, known["against_poisson"], 1e-6)
    features = fit.features.assign(mean_low=fit.predict()["mean_low"])
    for name, values in known["first10"].items():
        close(features[name].iloc[:10], values, 1e-6)
    for kind in ("HC0", "HC3"):
        robust = gr.negbin(COUNTIES, known["formula"], errors=kind)
        close(robust.coefficients["std_error"], known[f"se_{kind}"], 1e-6)


def test_exposure_from_the_shell():
    known = reference("negbin")["rate"]
    printed = run_json("negbin", COUNTIES, "SID74 ~ NWSHARE74", "--exposure", "bir74")
    assert printed["formula"] == known["formula"]
    close(printed["statistics"]["theta"], known["statistics"]["theta"], 1e-6)


def test_compare_ranks_it_against_poisson_by_their_own_likelihoods():
    known = reference("negbin")["wide"]
    found = gr.compare(COUNTIES, f"poisson: {known['formula']}", f"negbin: {known['formula']}")
    assert list(found.models["preferred"]) == [False, True]
    close(found.tests[["statistic", "df"]], [[known["against_poisson"], 1]], 1e-6)
    assert "scaled down" not in notes_of(found)


def test_counts_with_no_extra_variation_give_the_poisson_fit():
    frame = counts(200, None, 0).assign(y=lambda made: np.round(np.exp(2 + 0.5 * made["a"])))
    fit, plain = gr.negbin(frame, "y ~ a"), gr.poisson(frame, "y ~ a")
    close(
        fit.coefficients[["estimate", "std_error"]],
        plain.coefficients[["estimate", "std_error"]],
        1e-4,
    )
    assert "this is the Poisson fit" in notes_of(fit) and "theta_std_error" not in fit.statistics
    assert fit.to_dict()["next"].startswith("geo-regress poisson")


def test_the_dispersion_check_is_false_no_more_often_than_it_says():
    def claims_excess(theta):
        fits = (gr.negbin(counts(150, theta, seed), "y ~ a") for seed in range(100))
        return sum(fit.checks["dispersion"].status == "pass" for fit in fits)

    assert claims_excess(None) <= stats.binom.ppf(0.99, 100, 0.05)
    assert claims_excess(2) == 100


def test_p_values_and_ranges_hold_their_level():
    places, false, inside = scattered(200).geometry, [], []
    for seed in range(150):
        frame = places.to_frame().join(counts(200, 1.5, seed))
        fit = gr.negbin(frame, "y ~ a + b")
        checks = (fit.checks[key].p_value for key in ("moran", "reset", "zeros"))
        false.append([p < 0.05 for p in (fit.coefficients.loc["b", "p_value"], *checks)])
        new = counts(200, 1.5, 1000 + seed)
        ranges = fit.predict(new)
        inside.append(new["y"].between(ranges["pred_low"], ranges["pred_high"]).mean())
    assert np.sum(false, axis=0).max() <= stats.binom.ppf(0.995, 150, 0.05)
    assert 0.95 <= np.mean(inside) < 0.99


def test_a_closely_fitted_giant_does_not_hide_the_others_variation():
    frame = counts(60, 1, 0).assign(city=0)
    frame.loc[0, ["y", "city"]] = 1_000_000, 1
    assert 0.5 < gr.negbin(frame, "y ~ a + city").statistics["theta"] < 2


@pytest.mark.parametrize("model", [gr.negbin, gr.poisson])
@pytest.mark.parametrize(
    ("places", "status"), [(4, "fail"), (5, "warn"), (9, "warn"), (10, "pass")]
)
def test_many_events_in_a_few_places_are_not_enough(model, places, status):
    frame = counts(80, 2, 0, level=5)
    frame.loc[places:, "y"] = 0
    assert model(frame, "y ~ a").checks["sample_size"].status == status


@pytest.mark.parametrize(("factor", "status"), [(1.05, "pass"), (2, "warn")])
def test_it_says_when_estimates_miss_the_total(factor, status):
    frame = counts(400, 3, 0).assign(people=np.r_[np.full(10, 1000), np.ones(390)])
    frame["y"] *= frame["people"].astype(int)
    frame.loc[:9, "y"] = np.round(factor * 1000 * np.exp(1.5 + 0.5 * frame["a"][:10]))
    fit = gr.negbin(frame, "y ~ a", exposure="people")
    assert fit.checks["total"].status == status
    close(fit.checks["total"].statistic, fit.features["estimated"].sum() / frame["y"].sum())


def test_compare_takes_an_exposure():
    formulas = "poisson: SID74 ~ NWSHARE74", "negbin: SID74 ~ NWSHARE74"
    printed = run_json("compare", COUNTIES, *formulas, "--exposure", "BIR74")
    known = reference("negbin")["rate"]
    close(printed["tests"][0]["statistic"], known["against_poisson"], 1e-6)
    assert run_json(*shlex.split(printed["next"])[1:])["formula"] == known["formula"]


def test_it_refuses_what_poisson_refuses():
    frame = counts(50, 2, 0)
    with pytest.raises(gr.DataError, match="A negative binomial model needs counts"):
        gr.negbin(frame.assign(y=frame["y"] + 0.5), "y ~ a")
    with pytest.raises(gr.DataError, match="separation"):
        gr.negbin(frame.assign(none=frame["y"] == 0), "y ~ a + none")


@given(st.integers(8, 200), st.floats(-2, 4), st.floats(-1, 10), st.integers(0, 10_000))
def test_no_other_theta_has_a_higher_likelihood(n, log_theta, level, seed):
    frame = counts(n, np.exp(log_theta), seed, level)
    matrix, observed = np.column_stack([np.ones(n), frame["a"]]), frame["y"].to_numpy(float)
    if np.count_nonzero(observed) < 3:
        return
    poisson = fit_glm(Poisson(), matrix, observed, np.zeros(n), True)
    fit = fit_negative_binomial(poisson)
    theta = fit.family.theta
    if not fit.family.is_unbounded:
        peer = stats.nbinom.logpmf(observed, theta, theta / (theta + fit.mean)).sum()
        close(fit.log_likelihood, peer, 1e-6)
    others = [poisson.under(NegativeBinomial(each)) for each in np.logspace(-2, 4, 13)]
    assert fit.log_likelihood > max(other.log_likelihood for other in others) - 1e-3
