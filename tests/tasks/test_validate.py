"""Cross-validation and the robustness tables, against refits by statsmodels."""

import numpy as np
import pytest
import statsmodels.formula.api as smf
from hypothesis import given
from hypothesis import strategies as st

import geo_regress as gr
from geo_regress.stats.folds import random_folds, spatial_folds
from tests.support import close, reference, reference_frame, scattered

FORMULA = "CRIME ~ INC + HOVAL"


@pytest.fixture(scope="module")
def columbus():
    frame = reference_frame("columbus")
    return frame, gr.ols(frame, FORMULA, validate=True)


def test_scores_equal_refits(columbus):
    frame, fit = columbus
    scores = fit.tables["cross_validation"]
    close(scores.loc["leave one out", "r2"], reference("columbus")["ols"]["predicted_r2"])
    folds = {
        "10 random folds": random_folds(frame["CRIME"].to_numpy(), 10, seed=0),
        "10 spatial blocks": spatial_folds(frame.centroid.get_coordinates().to_numpy(), 10),
    }
    for name, fold in folds.items():
        errors = np.concatenate(
            [
                frame["CRIME"][fold == i]
                - smf.ols(FORMULA, frame[fold != i]).fit().predict(frame[fold == i])
                for i in range(10)
            ]
        )
        close(
            scores.loc[name, ["n", "rmse", "mae"]],
            [49, np.mean(errors**2) ** 0.5, np.abs(errors).mean()],
        )


def test_conclusions_under_other_choices(columbus):
    frame, fit = columbus
    table, model = fit.tables["robustness"], smf.ols(FORMULA, frame)
    close(table["hc3_p_value"], model.fit(cov_type="HC3", use_t=True).pvalues[1:])
    kept = np.argsort(model.fit().get_influence().cooks_distance[0])[:-3]
    close(table["trimmed"], smf.ols(FORMULA, frame.iloc[kept]).fit().params[1:])
    assert table["holds"].to_dict() == {"INC": "yes", "HOVAL": "no"}
    assert "HOVAL" in fit.checks["robustness"].message
    for scheme in ("queen", "rook"):
        expected = reference("columbus")["spatial"][scheme]["moran"]["I"]
        close(fit.tables["moran_by_neighbours"].loc[scheme, "moran_i"], expected)
    assert max(map(len, repr(fit).splitlines())) <= 80


def test_blocks_expose_a_model_that_only_memorises_the_map():
    layer = scattered(400)
    layer = layer.assign(east=layer.geometry.x / 1000, north=layer.geometry.y / 1000)
    fit = gr.ols(
        layer.eval("y = sin(east) * sin(north) + b / 9"),
        "y ~ poly(east, 5) * poly(north, 5)",
        validate=True,
    )
    assert fit.tables["cross_validation"].loc["10 random folds", "r2"] > 0.7
    assert "new areas" in fit.checks["cross_validation"].message


def test_a_rare_level_costs_only_its_own_rows():
    layer = scattered().assign(kind=["rare"] + ["p", "q"] * 29 + ["p"])
    scores = gr.ols(layer, "y ~ a + kind", validate=True).tables["cross_validation"]
    assert scores["n"].tolist() == [60, 59, 59, 59]


@given(st.integers(0, 1000), st.integers(40, 300))
def test_blocks_are_even_and_ignore_row_order(seed, n):
    rng = np.random.default_rng(seed)
    points, order = rng.normal(size=(n, 2)), rng.permutation(n)
    blocks = spatial_folds(points, 10)
    assert np.ptp(np.bincount(blocks, minlength=10)) <= 2
    assert (spatial_folds(points[order], 10) == blocks[order]).all()
