"""Copies of a layer, odd indexes and damaged models give a right answer or a clear error."""

import contextlib
import json

import geopandas as gpd
import numpy as np
import pandas as pd
import pytest
import shapely
from hypothesis import given, settings
from hypothesis import strategies as st

import geo_regress as gr
from tests.support import ROOT, close, made_up, notes_of, scattered

MODELS = sorted((ROOT / "tests" / "data" / "models").glob("contract-*.json"))
RIVALS = "y ~ distance(all) + count(all, 1500m)"
COPIES = {
    "sorted": lambda frame: frame.sort_values("a"),
    "partial": lambda frame: frame.iloc[20:45],
    "reprojected": lambda frame: frame.to_crs(4326),
    "rounded": lambda frame: (
        frame.to_crs(4326)
        .set_geometry(frame.to_crs(4326).set_precision(1e-5))
        .sample(frac=0.8, random_state=1)
    ),
}


def measured(features, others):
    """By brute force, and by id."""
    gaps = shapely.distance(features.geometry.to_numpy()[:, None], others.geometry.to_numpy())
    gaps[features.index.to_numpy()[:, None] == others.index.to_numpy()] = np.inf
    return np.column_stack([np.ones(len(gaps)), gaps.min(axis=1), (gaps <= 1500).sum(axis=1)])


@pytest.fixture(params=["points", "polygons", "lines"])
def stores(request):
    frame = scattered(60)
    frame.loc[1, "geometry"] = frame.geometry[0]  # Two in one place are each other's rivals.
    discs = frame.buffer(150, quad_segs=2)
    return frame.set_geometry(
        {"points": frame.geometry, "polygons": discs, "lines": discs.boundary}[request.param]
    )


@pytest.mark.parametrize("copy", COPIES)
def test_a_feature_is_not_its_own_rival_in_a_copy(copy, stores):
    others = COPIES[copy](stores)
    fit = gr.ols(stores, RIVALS, with_={"all": others})
    close(fit._problem.design.matrix, measured(stores, stores.loc[others.index]), atol=1.5)
    assert "none is measured to itself" in notes_of(fit)


@pytest.mark.parametrize("copy", ["sorted", "partial"])
def test_nor_in_a_prediction(copy, stores, tmp_path):
    stores.to_file(tmp_path / "all.gpkg")
    fit = gr.ols(tmp_path / "all.gpkg", RIVALS)
    model = gr.load_model(fit.save_model(tmp_path / "m.json"))
    new = stores.set_geometry(stores.translate(333, 111)).rename(index=lambda row: row + 100)
    for sites in (COPIES[copy](stores), stores[7:8], pd.concat([new, stores[5:7]])):
        close(
            model.predict(sites)["estimated"],
            measured(sites, stores) @ fit.coefficients["estimate"],
        )


def test_landmarks_among_the_features_are_at_distance_zero():
    stores = scattered(60)
    fit = gr.ols(stores, "y ~ distance(centres)", with_={"centres": stores[:3]})
    assert (fit._problem.design.matrix[:, 1] == 0).sum() == 3
    assert "taken for landmarks" in notes_of(fit)
    close(fit.predict(stores[:2])["estimated"], [fit.coefficients["estimate"].iloc[0]] * 2)


def test_a_copy_rounded_to_four_places():
    stores = scattered(60)
    rounded = stores.to_crs(4326).set_precision(1e-4).to_frame("geometry")
    fit = gr.ols(stores, "y ~ distance(all)", with_={"all": rounded})
    close(fit._problem.design.matrix, measured(stores, stores)[:, :2], atol=8)


def test_the_two_halves_of_a_square_are_not_twins():
    halves = shapely.get_parts(
        shapely.constrained_delaunay_triangles(
            scattered(30).buffer(60, cap_style="square").to_numpy()
        )
    )
    frame = made_up(halves[::2])
    with pytest.raises(gr.DataError, match="it is 0 for all"):
        gr.ols(frame, "y ~ distance(rest)", with_={"rest": made_up(halves[1::2])})


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize(
    "index",
    [
        [np.nan] * 3 + list(range(37)),
        pd.array([None, *range(39)], "Int64"),
        ["a", 1, None, 2.5, *range(10, 46)],
        pd.DatetimeIndex([pd.NaT, *pd.date_range("2020", periods=39)]),
        pd.MultiIndex.from_arrays([[None, "a"] * 20, range(40)]),
        pd.CategoricalIndex([None, "a"] * 20),
        [7] * 40,
    ],
    ids=lambda index: type(index).__name__,
)
@pytest.mark.parametrize("model", ["ols", "lag", "gwr", "poisson"])
def test_any_index(index, model, tmp_path):
    frame = scattered(40).assign(y=[2.0, 5, 1, 9, 4] * 8)
    frame.loc[[0, 2, 3], "a"] = np.nan
    frame = frame.set_axis(index)
    fit = getattr(gr, model)(frame, "y ~ a", where="b < 1.2", validate=True)
    assert fit.statistics["n"] == (frame["a"].notna() & (frame["b"] < 1.2)).sum()
    for number, result in enumerate([fit, fit.predict(), fit.predict(set="a = a + 1")]):
        json.dumps(result.to_dict(), allow_nan=False)
        assert str(result) and len(result.to_geodataframe()) == 40
        assert (
            len(
                json.loads(result.save_columns(tmp_path / f"{number}.json").path.read_bytes())[
                    "ids"
                ]
            )
            == 40
        )
        result.report(tmp_path / f"{number}.html")
        assert len(gpd.read_file(result.write(tmp_path / f"{number}.gpkg").path)) == 40
    gr.explore(frame, where="b < 1.2").report(tmp_path / "explore.html")
    assert len(fit.explain()) == 40 and fit.save_weights(tmp_path / "w.gal")
    with contextlib.suppress(gr.DataError):
        fit.to_graph()


@pytest.mark.parametrize("path", MODELS, ids=lambda path: path.stem)
def test_an_edited_coefficient_is_refused(path, tmp_path):
    record = json.loads(path.read_bytes())
    record["coefficients"][1]["estimate"] = 50
    (tmp_path / "m.json").write_text(json.dumps(record))
    with pytest.raises(gr.DataError, match="edited, so that a is 50 in one place"):
        gr.load_model(tmp_path / "m.json")
    record = json.loads(path.read_bytes())
    record["statistics"]["rho"] = 0.123
    (tmp_path / "m.json").write_text(json.dumps(record))
    with pytest.raises(gr.DataError, match=r"rho is 0.123"):
        gr.load_model(tmp_path / "m.json")


@pytest.mark.filterwarnings("ignore")
@settings(max_examples=max(400, settings().max_examples))
@given(
    st.sampled_from(MODELS),
    st.randoms(use_true_random=False),
    st.sampled_from([..., None, "x", -1, 0, 1e308, 10**400, [], {}, [[1]], True]),
)
def test_a_damaged_model_gives_no_traceback(tmp_path_factory, path, random, damage):
    parent = record = json.loads(path.read_bytes())
    while True:
        key = random.choice(list(parent) if isinstance(parent, dict) else range(len(parent)))
        if not (isinstance(parent[key], dict | list) and parent[key]) or random.random() < 0.2:
            break
        parent = parent[key]
    if damage is ...:
        del parent[key]
    else:
        parent[key] = damage
    (damaged := tmp_path_factory.getbasetemp() / "damaged.json").write_text(json.dumps(record))
    frame = scattered(12).assign(kind="mall", events=1, size=2)
    with contextlib.suppress(gr.GeoRegressError):
        model = gr.load_model(damaged)
        assert str(model.predict(frame)) and model.predict(frame, set="a = a + 1")._repr_html_()
        assert str(gr.compare(damaged, path))
