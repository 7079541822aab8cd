"""Spatial predictors against stored distances, brute force and geodesy."""

import geopandas as gpd
import numpy as np
import pyproj
import pytest
import shapely
from hypothesis import given, settings
from hypothesis import strategies as st

import geo_regress as gr
from tests.support import STORES, STORES_FORMULA, close, made_up, notes_of, scattered, squares

SPHERE = pyproj.Geod(a=6_371_008.8, f=0)


def measured(layer, term, **others):
    fit = gr.ols(layer, f"y ~ {term}", with_=others)
    return fit.explanation().predictors.iloc[:, 0]


def test_distance_reproduces_the_stored_distances():
    formula = "sales ~ median_age + income + distance(retail_centres) + DISTANCE(Transit)"
    fit, stored = gr.ols(STORES, formula), gr.ols(STORES, STORES_FORMULA)
    close(fit.explanation().predictors, stored.explanation().predictors, rtol=1e-12)
    assert "distance(Transit) is in metres" in notes_of(fit)


def shapes_of(kind, rng, n):
    points = shapely.points(rng.integers(0, 40, (n, 2)) * 100.0 + [5e5, 5e6])
    if kind == "lines":
        return shapely.linestrings(
            shapely.get_coordinates(points)[:, None] + rng.normal(0, 150, (n, 3, 2))
        )
    return (
        points if kind == "points" else shapely.buffer(points, rng.uniform(30, 250, n), quad_segs=2)
    )


kinds = st.sampled_from(["points", "lines", "polygons"])


@settings(max_examples=25)
@given(st.integers(0, 10**6), kinds, kinds)
def test_distance_and_count_equal_brute_force(seed, our_kind, their_kind):
    rng = np.random.default_rng(seed)
    layer, others = made_up(shapes_of(our_kind, rng, 40)), made_up(shapes_of(their_kind, rng, 25))
    ours = layer.geometry.to_numpy()[:, None]
    between = shapely.distance(ours, others.geometry.to_numpy())
    close(measured(layer, "distance(o, km)", o=others), between.min(axis=1) / 1000)
    close(measured(layer, "count(o, 500m)", o=others), (between <= 500).sum(axis=1))
    among = shapely.distance(ours, ours.T) + np.diag([np.inf] * 40)
    close(measured(layer, "distance(self)", self=layer), among.min(axis=1))
    close(measured(layer, "count(self, 600)", self=layer), (among <= 600).sum(axis=1))


@pytest.mark.parametrize(("longitude", "latitude"), [(180, -17), (20, 78), (0, 0)])
@pytest.mark.parametrize("crs", [4326, 3857])
def test_distances_are_on_the_ground(longitude, latitude, crs):
    rng = np.random.default_rng(4)
    x, y = (
        (longitude + rng.uniform(-25, 25, 40) + 180) % 360 - 180,
        latitude + rng.uniform(-6, 6, 40),
    )
    layer = made_up(shapely.points(x, y), 4326).to_crs(crs)
    west = (longitude + 182) % 360 - 180
    zone = shapely.box(west, latitude - 3, west + 12, latitude + 3)
    edge = shapely.get_coordinates(shapely.segmentize(zone, 0.002))
    metres = SPHERE.inv(*np.broadcast_arrays(x[:, None], y[:, None], *edge.T))[2]
    expected = np.where(shapely.contains_xy(zone, x, y), 0, metres.min(axis=1))
    close(measured(layer, "distance(o)", o=made_up([zone], 4326)), expected, rtol=1e-3)
    close(measured(layer, "count(o, 300km)", o=made_up([zone], 4326)), expected <= 3e5)
    stops = made_up(shapely.points(edge[::900]), 4326).to_crs(3857)
    close(measured(layer, "distance(o)", o=stops), metres[:, ::900].min(axis=1))


def test_feet_give_metres():
    layer, stops = scattered().set_crs(2263, allow_override=True), scattered(5, seed=7)
    layer = layer.set_geometry(layer.translate(5e5, -48e5))
    stops = stops.set_crs(2263, allow_override=True).set_geometry(
        stops.translate(5e5, -48e5).to_numpy(), crs=2263
    )
    feet = shapely.distance(layer.geometry.to_numpy()[:, None], stops.geometry.to_numpy()).min(
        axis=1
    )
    close(measured(layer, "distance(o)", o=stops.to_crs(4269)), feet * 1200 / 3937, rtol=1e-6)


def test_inside_gives_one_value_even_on_a_border():
    zones = made_up(squares(3, 1)).assign(kind=["shop", "home", "park"], rent=["1,5", "2,5", "4"])
    east = [10, 50, 100, 150, 200, 250, 260, 999]
    layer = made_up(shapely.points(np.add(east, 5e5), 5e6 + 50))
    assert (
        measured(layer, "inside(z, KIND)", z=zones).tolist()[:7]
        == ["shop"] * 3 + ["home"] * 2 + ["park"] * 2
    )
    close(measured(layer, "inside(z, rent)", z=zones), [1.5, 1.5, 1.5, 2.5, 2.5, 4, 4, None])


def test_count_with_no_distance_is_of_those_inside():
    zones, points = made_up(squares(4, 4, 2500)), scattered(200)
    expected = shapely.contains(zones.geometry.to_numpy()[:, None], points.geometry.to_numpy()).sum(
        axis=1
    )
    close(measured(zones, "count(p)", p=points), expected)


def test_neighbours_mean_skips_missing_values():
    layer = made_up(squares(6, 1)).assign(a=[1, 2, None, 8, 16, 32])
    close(measured(layer, "neighbors(A)"), [2, 1, 5, 16, 20, 16])


@pytest.mark.parametrize("crs", [4326, 3857])
def test_area_and_length_are_on_the_ground(crs):
    boxes = [shapely.box(i, 8 * i, 2 * i + 1, 8 * i + 2) for i in range(8)]
    dense = [
        pyproj.Geod(ellps="WGS84").geometry_area_perimeter(shapely.segmentize(b, 0.01))
        for b in boxes
    ]
    layer = made_up(boxes, 4326).to_crs(crs)
    close(measured(layer, "area(km2)"), np.abs(dense)[:, 0] / 1e6, rtol=1e-6)
    close(measured(layer, "length()"), np.abs(dense)[:, 1], rtol=1e-4)


def test_a_layer_can_come_from_another_file(tmp_path):
    gpd.read_file(STORES, layer="transit").to_crs(4326).to_file(tmp_path / "stops.shp")
    stored = gr.ols(STORES, "sales ~ dist_transit").coefficients["estimate"]
    for place in (tmp_path / "stops.shp", f"{STORES}#transit"):
        close(
            gr.ols(STORES, "sales ~ distance(bus)", with_=[f"bus={place}"]).coefficients[
                "estimate"
            ],
            stored,
        )


@pytest.mark.parametrize(
    ("term", "words"),
    [
        ("distance(buses)", "--with buses=PATH"),
        ("distance(transit, parsecs)", "the unit must be"),
        ("distance()", "should be written as"),
        ("count(transit, far)", "not a distance"),
        ("inside(transit, line)", "needs polygons"),
        ("inside(districts, rnt)", "Did you mean 'rent'"),
        ("neighbours(sales)", "spatial lag model"),
        ("area()", "constant"),
    ],
)
def test_bad_measures_say_why(term, words):
    with pytest.raises(gr.GeoRegressError) as refusal:
        gr.ols(STORES, f"sales ~ {term}")
    assert words in str(refusal.value)
