"""A large fit starts from a sample of its rows, and ends where statsmodels does."""

import numpy as np
import pytest
import statsmodels.api as sm

from geo_regress.stats.glm import newton as glm
from geo_regress.stats.glm.families import Bernoulli, Poisson
from tests.support import close

BERNOULLI, POISSON = Bernoulli(), Poisson()


@pytest.mark.parametrize("oddity", ["none", "a level that the sample lacks", "a far value"])
@pytest.mark.parametrize("family", [POISSON, BERNOULLI], ids=["counts", "yes or no"])
def test_a_start_from_a_sample_changes_no_answer(family, oddity, monkeypatch):
    monkeypatch.setattr(glm, "_SAMPLE_ROWS", 300)
    rng = np.random.default_rng(4)
    matrix = np.column_stack([np.ones(3000), rng.normal(size=(3000, 2))])
    mean = family.mean(matrix @ [0.2, 0.5, -0.4])
    observed = 1.0 * (rng.poisson(mean) if family is POISSON else rng.random(3000) < mean)
    if oddity == "a far value":
        matrix[7, 1] = 200
    elif oddity != "none":
        matrix[:, 2] = np.arange(3000) % 10 == 3
    theirs = sm.GLM(
        observed, matrix, (sm.families.Poisson if family is POISSON else sm.families.Binomial)()
    )
    ours = glm.fit_glm(family, matrix, observed, np.zeros(3000), True)
    close(ours.coefficients, theirs.fit(tol=1e-12).params, 1e-6)
