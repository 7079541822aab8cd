"""Moran's I, local Moran and Durbin-Watson against brute force and simulation."""

import itertools

import numpy as np
import pytest
from scipy import sparse, stats

import geo_regress as gr
from geo_regress.stats.dependence.durbin_watson import durbin_watson
from geo_regress.stats.dependence.local_moran import local_moran
from geo_regress.stats.dependence.moran import spatial_dependence
from geo_regress.stats.dependence.quadratic import chance_positive
from geo_regress.stats.linear.least_squares import solve
from tests.support import close, made_up, scattered, squares


def null_fits(n, draws):
    """Fits to pure noise on smooth predictors, where a test that ignores the regression fails."""
    rng = np.random.default_rng(n)
    matrix = np.column_stack([np.ones(n), np.arange(n), np.cumsum(rng.normal(size=(n, 2)), axis=0)])
    return (solve(matrix, rng.normal(size=n), True) for _ in range(draws))


def assert_level_is_five_percent(p_values):
    rejections = int(np.sum(np.array(p_values) < 0.05))
    assert stats.binomtest(rejections, len(p_values), 0.05).pvalue > 0.005, rejections


@pytest.mark.parametrize("side", [6, 25], ids=["exact", "normal"])
def test_moran_rejects_at_its_level(side):
    weights = gr.ols(made_up(squares(side, side)), "y ~ a")._problem.neighbours.matrix
    fits = null_fits(side**2, 1000)
    assert_level_is_five_percent(
        [spatial_dependence(f, weights, f.response).moran.p_value for f in fits]
    )


@pytest.mark.parametrize("n", [30, 600], ids=["exact", "normal"])
@pytest.mark.parametrize("shape", ["series", "ties", "panel", "gaps"])
def test_durbin_watson_rejects_at_its_level(n, shape):
    rows = np.arange(n)
    time = {
        "series": rows,
        "ties": rows // 5,
        "panel": rows % 3,
        "gaps": np.where(rows % 4, rows, -1),
    }[shape]
    entity = rows // 3 if shape == "panel" else None
    tests = [durbin_watson(fit, time, entity).tie_averaged for fit in null_fits(n, 600)]
    assert_level_is_five_percent([test.p_value for test in tests])


def test_tied_times_average_over_every_order():
    (fit,), time = null_fits(8, 1), np.array([2, 0, 0, 1, 2, 0, 3, 2])
    runs = [itertools.permutations(np.flatnonzero(time == t)) for t in range(4)]
    orders = [np.concatenate(order) for order in itertools.product(*runs)]
    expected = np.mean([np.sum(np.diff(fit.residuals[order]) ** 2) / fit.rss for order in orders])
    close(durbin_watson(fit, time, None).tie_averaged.statistic, expected)


def test_panel_steps_stay_within_an_entity():
    layer = scattered(60).assign(
        year=np.tile([2003, 2001, 2002], 20), site=np.repeat(np.arange(20), 3)
    )
    fit = gr.ols(layer, "y ~ a + b", order_by="year", group_by="site")
    residuals = layer.assign(e=fit.features["residual"]).sort_values("year")
    steps = residuals.groupby("site")["e"].diff()
    close(fit.checks["durbin_watson"].statistic, (steps**2).sum() / (residuals["e"] ** 2).sum())


@pytest.mark.parametrize(
    ("df1", "df2", "f"), [(1, 1, 0.3), (1, 2, 9), (3, 40, 1), (10, 400, 40), (200, 250, 0.8)]
)
def test_exact_tail_equals_the_f_distribution(df1, df2, f):
    weights = np.repeat([1 / df1, -f / df2], [df1, df2])
    close(chance_positive(weights), stats.f.sf(f, df1, df2), rtol=1e-8, atol=0)


@pytest.mark.parametrize("equal", [True, False], ids=["equal", "unequal"])
def test_local_p_values_equal_full_enumeration(equal):
    rng = np.random.default_rng(3)
    values, weights = rng.normal(size=9), np.zeros((9, 9))
    for row in range(9):
        others = rng.choice(np.delete(np.arange(9), row), 1 + row % 3, replace=False)
        weights[row, others] = 1 if equal else rng.uniform(1, 5, others.size)
    expected = []
    for row, shares in enumerate(weights):
        draws = np.array(
            list(itertools.permutations(np.delete(values, row), int(np.count_nonzero(shares))))
        )
        gaps = draws @ shares[shares > 0] - shares @ values
        expected.append(min(1, 2 * min(np.mean(gaps > -1e-9), np.mean(gaps < 1e-9))))
    found = local_moran(
        values, sparse.csr_array(weights), seed=1, permutations=200_000 * (1 if equal else 10)
    )
    close(found.p_value, expected, atol=0.01)  # Four standard errors of 200,000 draws.


def test_planted_clusters_are_found_and_no_others():
    layer = made_up(squares(30, 30))
    column, row = np.divmod(np.arange(900), 30)
    high, low = (column < 6) & (row < 6), (column > 23) & (row > 23)
    cluster = gr.ols(layer.assign(y=layer["y"] + 4 * high - 4 * low), "y ~ a + b").features[
        "cluster"
    ]
    assert (cluster[high] == "under-predicted").mean() > 0.9
    assert (cluster[low] == "over-predicted").mean() > 0.9
    assert (cluster[(column > 7) & (column < 22)] == "not significant").mean() > 0.99
    assert (gr.ols(layer, "y ~ a + b").features["cluster"] == "not significant").all()


def test_the_order_for_large_layers_changes_no_figure(monkeypatch):
    layer = scattered(300).assign(w=lambda frame: np.exp(frame["b"]))
    layer.loc[7, "geometry"] = None
    plain = gr.ols(layer, "y ~ a", weight_by="w").checks
    monkeypatch.setattr("geo_regress.neighbours.placement.ORDERED_FROM", 0)
    monkeypatch.setattr("geo_regress.stats.dependence.moran._ROWS_PER_BLOCK", 70)
    ordered = gr.ols(layer, "y ~ a", weight_by="w").checks
    for name in ("moran", "robust_lm_lag", "robust_lm_error"):
        close(ordered[name].statistic, plain[name].statistic)
        close(ordered[name].p_value, plain[name].p_value)
