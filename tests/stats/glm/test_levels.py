"""The Poisson and logistic numerics: separation, the levels of the tests, and count quantiles."""

import numpy as np
import pytest
from scipy import optimize, sparse, special, stats

from geo_regress.parallel import one_thread
from geo_regress.stats.dependence.score_moran import Scores
from geo_regress.stats.glm import counts
from geo_regress.stats.glm.families import Bernoulli, Poisson
from geo_regress.stats.glm.newton import NoConvergence, Separation, fit_glm
from tests.support import close, lattice

# The intercept, and a draw from the linear predictor.
KINDS = {
    "small counts": (-1.2, lambda rng, x: rng.poisson(np.exp(x))),
    "large counts": (3, lambda rng, x: rng.poisson(np.exp(x))),
    "steady excess": (2, lambda rng, x: rng.poisson(rng.gamma(np.exp(x) / 2, 2))),
    "growing excess": (2, lambda rng, x: rng.poisson(rng.gamma(2, np.exp(x) / 2))),
    "yes/no": (0, lambda rng, x: rng.random(len(x)) < special.expit(x)),
    "rare yes/no": (-2.5, lambda rng, x: rng.random(len(x)) < special.expit(x)),
}

BERNOULLI, POISSON = Bernoulli(), Poisson()


@pytest.fixture(autouse=True)
def _one_thread():
    with one_thread():
        yield


def rejections(kind, side, runs, shared=0.0):
    """How often Moran's test and the dispersion test reject. One predictor is a smooth trend."""
    rng, (intercept, draw), n = np.random.default_rng(side), KINDS[kind], side * side
    weights = sparse.csr_array(lattice(side, "queen")[1])
    matrix = np.column_stack([np.ones(n), np.linspace(-1.7, 1.7, n), rng.normal(size=n)])
    linear = matrix @ [intercept, 0.9, -0.3] + shared * np.sin(np.arange(n) % side / 2)
    family, found = BERNOULLI if "yes" in kind else POISSON, []
    for _ in range(runs):
        fit = fit_glm(family, matrix, draw(rng, linear) * 1.0, np.zeros(n), True)
        is_over = family is POISSON and counts.overdispersion_test(fit).p_value < 0.05
        scatter = counts.fitted_scatter(fit) if is_over else counts.Scatter()
        dispersion = 1 + scatter.excess(fit.mean)
        test = Scores(fit.reweighted(dispersion), fit.variance * dispersion).moran(weights)
        found.append((test.p_value < 0.05, is_over))
    return np.mean(found, axis=0)


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize(("side", "runs"), [(11, 300), (23, 600)], ids=["exact", "normal"])
def test_the_tests_reject_at_their_level(kind, side, runs):
    moran, dispersion = rejections(kind, side, runs)
    level = pytest.approx(0.05, abs=3 * (0.05 * 0.95 / runs) ** 0.5)
    assert moran == level
    if "yes" not in kind:
        assert dispersion > 0.99 if "excess" in kind else dispersion == level


@pytest.mark.parametrize("kind", KINDS)
def test_moran_finds_a_missing_smooth_predictor(kind):
    assert rejections(kind, 23, 30, shared=1.5)[0] > 0.9


def has_no_maximum(matrix, observed, ceiling):
    """By linear programming (Konis 2007)."""
    side = (observed == ceiling) * 1.0 - (observed == 0)
    signed, fixed, zeros = matrix * side[:, None], matrix * (side == 0)[:, None], 0 * side
    return optimize.linprog(-signed.sum(axis=0), -signed, zeros, fixed, zeros, (-1, 1)).fun < -1e-6


@pytest.mark.parametrize("kind", ["small counts", "yes/no"])
def test_separation_is_reported_only_where_it_exists_and_never_fitted(kind):
    rng, family, verdicts = np.random.default_rng(0), BERNOULLI if "yes" in kind else POISSON, []
    refused = 0
    for n in rng.choice([12, 25, 80], 250):
        columns = [np.ones(n), np.arange(n) < 3, rng.integers(4, size=n), rng.lognormal(0, 2, n)]
        matrix = np.column_stack(columns)
        linear = stats.zscore(matrix[:, 1:]) @ rng.normal(size=3) - 0.5
        observed = KINDS[kind][1](rng, np.minimum(linear, 10)) * 1.0
        try:
            verdicts.append(not fit_glm(family, matrix, observed, np.zeros(n), True))
        except Separation:
            verdicts.append(True)
        except NoConvergence:
            refused += 1  # A maximum may exist, and yet be too flat for rounding to find.
            continue
        assert verdicts[-1] == has_no_maximum(matrix, observed, family.ceiling)
    assert 0.2 < np.mean(verdicts) < 0.8 and refused <= 3


@pytest.mark.parametrize("share", [0.005, 0.025, 0.975])
def test_count_quantiles_and_zeros(share):
    mean = np.geomspace(1e-4, 1e5, 80)
    close(counts.count_quantile(mean, 0 * mean, share), stats.poisson.ppf(share, mean))
    close(counts.chance_of_zero(mean, 0 * mean), stats.poisson.pmf(0, mean), 1e-6)
    for excess in (np.full(80, 2.0), 0.5 * mean):
        peer = stats.nbinom(mean / excess, 1 / (1 + excess))
        close(counts.count_quantile(mean, excess, share), peer.ppf(share))
        close(counts.chance_of_zero(mean, excess), peer.pmf(0))
