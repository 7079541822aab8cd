"""How often the local models' tests cry wolf, in seeded simulations."""

import numpy as np
import pytest

import geo_regress as gr
from tests.support.gwr import planted


def rejections(model, runs, amplitude, **options):
    """The share of runs in which c, whose effect is constant, seems to vary; and Moran's share."""
    found = []
    for seed in range(runs):
        fit = model(planted(120, seed, amplitude=amplitude), "y ~ a + c", **options)
        varies = fit.tables["local_coefficients"].loc["c", "varies_p_value"]
        found.append((varies, fit.checks["moran"].p_value))
    return np.mean(np.array(found) < 0.05, axis=0)


def test_at_a_given_bandwidth_both_tests_hold_their_level():
    assert rejections(gr.gwr, 200, 0, bandwidth=40) == pytest.approx([0.05, 0.05], abs=0.03)


@pytest.mark.parametrize(("model", "runs"), [(gr.gwr, 100), (gr.mgwr, 60)])
def test_a_search_and_other_varying_terms_do_not_inflate_it(model, runs):
    assert rejections(model, runs, 1)[0] <= 0.1
