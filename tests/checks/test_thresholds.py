"""Each documented limit, on synthetic data planted just to either side of it."""

from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest

import geo_regress as gr
from geo_regress.checks import discrete, gwr, specification
from geo_regress.checks.common import from_test
from geo_regress.models.autoregressive.choice import choose
from geo_regress.stats.subsets.screening import smallest_near_best
from geo_regress.stats.tails import Significance
from geo_regress.tasks.validate import prediction_check
from tests.support import close, notes_of, table


def orthonormal(n, columns):
    """Columns with a mean of zero that are exactly uncorrelated."""
    values = np.random.default_rng(0).normal(size=(n, columns))
    return np.linalg.qr(values - values.mean(axis=0))[0].T


def either_side(limit, below, above, margin=0.01):
    return [(limit - margin, below), (limit + margin, above)]


@pytest.mark.parametrize(
    ("vif", "status"), [*either_side(7.5, "pass", "warn"), *either_side(10, "warn", "fail")]
)
def test_vif(vif, status):
    a, other, noise = orthonormal(100, 3)
    frame = pd.DataFrame({"a": a, "b": a * (vif - 1) ** 0.5 + other, "y": a + noise})
    check = gr.ols(frame, "y ~ a + b").checks["collinearity"]
    close(check.statistic, vif)
    assert check.status == status


@pytest.mark.parametrize(
    ("vif", "places", "status"),
    [
        (7.49, 100, "pass"),
        (7.51, 1, "warn"),
        (9.99, 100, "warn"),
        (10.01, 10, "warn"),
        (10.01, 11, "fail"),
    ],
)
def test_local_vif(vif, places, status):
    values = np.ones((100, 2))
    values[:places] = vif
    assert gwr.local_overlap(["a", "b"], values, np.ones(100)).status == status


@pytest.mark.parametrize(("gain", "chosen"), either_side(2, "lag", "durbin"))
def test_the_bic_margin_that_overrules_the_lm_tests(gain, chosen):
    tests = SimpleNamespace(lm_lag=Significance(20, 0.001, 1), lm_error=Significance(1, 0.3, 1))
    assert choose(tests, pd.Series({"ols": 150, "lag": 100, "durbin": 100 - gain}))[0] == chosen


@pytest.mark.parametrize(("gain", "place"), either_side(2, 0, 1))
def test_the_margin_within_which_a_smaller_model_is_preferred(gain, place):
    assert smallest_near_best(np.array([100, 100 - gain]), np.array([2, 3])) == place


@pytest.mark.parametrize(
    ("fitted", "held_out", "status"),
    [(0.8, 0.701, "pass"), (0.8, 0.699, "warn"), (0.05, 0.001, "pass"), (0.05, -0.001, "warn")],
)
def test_the_validation_gap(fitted, held_out, status):
    scores = pd.DataFrame({"r2": [fitted, held_out]}, ["fitted features", "10 random folds"])
    assert prediction_check(scores).status == status


@pytest.mark.parametrize(
    ("gap", "status"),
    [*either_side(0.1, "pass", "warn", 1e-3), *either_side(0.2, "warn", "fail", 1e-3)],
)
def test_overfit(gap, status):
    assert specification.overfit(0.8, 0.8 - gap, False).status == status


@pytest.mark.parametrize(("gain", "status"), either_side(3, "warn", "pass"))
def test_the_gain_that_makes_a_local_model_worthwhile(gain, status):
    assert gwr.against_ols(100 - gain, 100).status == status


@pytest.mark.parametrize(("p_value", "status"), either_side(0.05, "fail", "pass", 1e-4))
def test_significance(p_value, status):
    assert from_test("", "", Significance(1, p_value, 1), "", "").status == status


@pytest.mark.parametrize(
    ("n", "terms", "status"),
    [
        (19, 2, "fail"),
        (20, 2, "warn"),
        (65, 2, "warn"),
        (66, 2, "pass"),
        (149, 10, "warn"),
        (150, 10, "pass"),
    ],
)
def test_rows_for_each_term(n, terms, status):
    assert specification.enough_rows(n, terms).status == status


@pytest.mark.parametrize(
    ("events", "status"), [(9, "fail"), (10, "warn"), (19, "warn"), (20, "pass")]
)
def test_events_for_each_term(events, status):
    assert discrete.enough_events((np.arange(200) < events) * 1.0, False, 2).status == status


@pytest.mark.parametrize(("clusters", "is_cautioned"), [(29, True), (30, False)])
def test_few_clusters(clusters, is_cautioned):
    fit = gr.ols(table(120).assign(zone=np.arange(120) % clusters), "y ~ a", errors="cluster:zone")
    assert ("tend to be too small" in notes_of(fit)) == is_cautioned
