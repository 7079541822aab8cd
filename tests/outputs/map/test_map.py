"""What goes into a map page. `tests/outputs/web` checks what comes out."""

import re
import zlib
from base64 import b64decode
from dataclasses import replace

import folium
import numpy as np
import pandas as pd
import pytest
import shapely
from hypothesis import given, settings
from hypothesis import strategies as st
from pyproj import CRS
from shapely import LineString, Point, Polygon, box

import geo_regress as gr
from geo_regress.errors import DataError
from geo_regress.outputs.map import Backdrop, Column, map_content
from geo_regress.outputs.map.grid import VERTEX_BUDGET, to_grid
from geo_regress.outputs.map.page import build_map, map_page
from geo_regress.outputs.map.paths import HOLE, LINE, POINT, SHELL, flatten
from geo_regress.outputs.map.projection import PLANE, project
from geo_regress.outputs.map.simplify import simplify
from geo_regress.outputs.map.themes import theme
from tests.support import EXAMPLES
from tests.support.map_results import make_result

METRES_PER_DEGREE = 111_319.490793


def paths_of(*geometry):
    return flatten(np.array(geometry, dtype=object))


@pytest.mark.parametrize("output", [build_map, map_page])
@pytest.mark.parametrize("geometry", [None, np.array([None, Polygon()])])
def test_no_geometry_is_a_data_error(output, geometry):
    result = make_result([Point(0, 0)] * 2)
    with pytest.raises(DataError, match="stores has no geometry"):
        output(replace(result, places=replace(result.places, geometry=geometry)))


def test_only_the_folium_map_has_links():
    result = make_result([Point(0, 0)])
    page = map_page(result)
    assert "<script src" not in page
    assert 'rel="stylesheet"' not in page
    assert "Vladimir Agafonkin" in page

    folium_map = build_map(result)
    assert folium_map.default_js == folium.Map().default_js != []
    (layer,) = folium_map._children.values()
    assert isinstance(layer, folium.map.Layer)
    assert not isinstance(layer, folium.TileLayer)


def test_the_page_holds_only_the_models_fields_and_one_label():
    fit = gr.ols(EXAMPLES / "stores.gpkg", "sales ~ log(income)")
    packed = re.search(r'_content">(.*?)</script>', map_page(fit))[1]
    held = zlib.decompress(b64decode(packed), -zlib.MAX_WBITS)
    assert b"predictor:income" in held
    assert b"Alder Gate" in held
    others = [b"median_age", b"dist_retail", b"opened", b"parking", b"high street"]
    assert [text for text in others if text in held] == []


def classes_of(values, scale):
    """The label of each value's class, and the whole legend."""
    everywhere = np.ones(len(values), dtype=bool)
    made = theme("x", Column("x", pd.Series(values), scale), ~everywhere, everywhere)
    labels = [symbol["label"] for symbol in made["symbols"]]
    return [labels[at] for at in made["classes"]], labels[:-3]


def test_values_on_one_side_of_zero_are_told_from_zero():
    assert classes_of([0, 5.0, 2.0], "diverging") == (["0", "+5", "+2"], ["+5", "+2", "0"])
    assert classes_of([0, -5.0, -2.0], "diverging") == (["0", "−5", "−2"], ["0", "−2", "−5"])
    found, legend = classes_of(-np.arange(101.0), "diverging")
    assert [found[0], found[1], found[-1]] == [legend[0], legend[1], legend[-1]]
    assert [legend[0], legend[1], legend[-1]] == ["0", "0 to −20", "−98 or beyond"]


@pytest.mark.parametrize("scale", ["sequential", "diverging"])
def test_rounding_error_makes_no_pattern(scale):
    values = 63.954100397 + 1e-13 * np.random.default_rng(0).normal(size=50)
    assert len(classes_of(values, scale)[1]) == 1


def test_repeated_values_get_round_limits():
    found, _ = classes_of(np.repeat([-0.3712345, 0.6287655], [63, 37]), "diverging")
    assert (found[0], found[-1]) == ("−0.3 to −0.5", "over +0.5")


@settings(deadline=None)
@given(
    st.lists(st.floats(-1e12, 1e12) | st.sampled_from([0, 1, 0.37]), min_size=1),
    st.integers(0, 300),
    st.sampled_from(["sequential", "diverging"]),
)
def test_any_numbers_are_classed_from_highest_to_lowest(values, repeats, scale):
    values = np.sort(np.array(values + values[:1] * repeats, dtype=float))[::-1]
    everywhere = np.ones(len(values), dtype=bool)
    made = theme("x", Column("x", pd.Series(values), scale), ~everywhere, everywhere)
    assert (np.diff(made["classes"].astype(int)) >= 0).all()
    assert sum(made["counts"][:-3]) == len(values)


@pytest.mark.parametrize(("degrees", "has_land"), [(0.2, False), (5, True)])
def test_only_a_wide_extent_gets_the_land(degrees, has_land):
    content = map_content(make_result([Point(0, 0), Point(degrees, 0)]), explained=False)
    assert (content["backdrop"]["land"] is not None) == has_land


def test_context_far_from_the_layer_is_left_out():
    near, far = (np.array([Point(x, 0)]) for x in (0.05, 60))
    backdrop = Backdrop((("near", near, CRS(4326)), ("far", far, CRS(4326))))
    content = map_content(make_result([Point(0, 0), Point(0.1, 0)]), backdrop, explained=False)
    assert [layer["name"] for layer in content["backdrop"]["context"]] == ["near"]


def test_paths_keep_feature_order_and_skip_what_cannot_be_drawn():
    holed = box(0, 0, 3, 3).difference(box(1, 1, 2, 2))
    nested = shapely.GeometryCollection([shapely.MultiPolygon([holed, holed]), Point(1, 1)])
    paths = paths_of(None, nested, Point(np.inf, 0), Point(), LineString([(0, 0), (1, 1)]))
    assert paths.kinds.tolist() == [SHELL, HOLE, SHELL, HOLE, POINT, LINE]
    assert paths.owners.tolist() == [1, 1, 1, 1, 1, 4]
    assert paths.sizes.tolist() == [5, 5, 5, 5, 1, 2]


@pytest.mark.parametrize(
    ("geometry", "west", "east"),
    [
        ([Point(-10, 0), Point(30, 0)], -10, 30),
        ([Point(350, 0), Point(30, 0)], -10, 30),
        ([Point(170, 0), Point(-175, 0)], 170, 185),
        ([Point(175, 0), Point(-160, 0), Point(-150, 0)], -185, -150),
        ([box(170, 0, 180, 5), box(-180, 0, -175, 5)], 170, 185),
        ([LineString([(-175, 0), (170, 5)])], 170, 185),
        ([box(-180, -90, 180, -70), Point(0, 50)], -180, 180),
        ([Point(x, 0) for x in range(-170, 171, 20)], -170, 170),
    ],
)
def test_longitudes_are_in_one_piece(geometry, west, east):
    paths, _ = project(paths_of(*geometry), CRS(4326))
    assert np.isfinite(paths.y).all()
    assert np.array([paths.x.min(), paths.x.max()]) / METRES_PER_DEGREE == pytest.approx(
        [west, east]
    )


@pytest.mark.parametrize(
    "crs", ["EPSG:4326", 'LOCAL_CS["Mine grid",UNIT["metre",1]]', "IAU_2015:49910"]
)
def test_coordinates_with_no_place_on_the_earth_lie_on_a_plane(crs):
    grid = to_grid(paths_of(Point(500_000, 4e6), Point(510_000, 4e6)), CRS(crs))
    assert (grid.crs, grid.scale_bar) == (PLANE, None)


def test_a_layer_in_feet_has_an_imperial_scale_bar():
    assert to_grid(paths_of(Point(1e6, 2e5)), CRS(2263)).scale_bar == "imperial"


def test_simplifying_leaves_no_gap_or_overlap():
    y, x = np.divmod(np.arange(25), 5)
    cells = shapely.segmentize(shapely.box(x, y, x + 1, y + 1), 1 / 256)
    wavy = shapely.transform(cells, lambda xy: np.rint(1e6 * xy + 4e4 * np.sin(9 * xy[:, ::-1])))
    paths = flatten(wavy)
    paths = paths.moved_to(paths.x.astype(np.int64), paths.y.astype(np.int64))
    simple = simplify(paths, budget=1500)
    rings = shapely.linearrings(simple.x, simple.y, indices=np.repeat(simple.owners, simple.sizes))
    polygons = shapely.polygons(rings)
    assert len(simple.x) < 2000 < len(paths.x) / 10
    assert shapely.coverage_is_valid(polygons)
    assert shapely.get_num_interior_rings(shapely.union_all(polygons)) == 0
    assert shapely.hausdorff_distance(polygons, wavy).max() < 1e4


def test_a_detailed_boundary_is_cut_to_the_budget():
    angles = np.linspace(0, 2 * np.pi, 2 * VERTEX_BUDGET + 1)
    circle = shapely.polygons(np.c_[np.cos(angles), np.sin(angles)])
    assert 0.8 * VERTEX_BUDGET < len(to_grid(paths_of(circle), None).paths.x) < 1.1 * VERTEX_BUDGET


def test_a_large_layer_makes_a_small_page():
    random = np.random.default_rng(0)
    x, y = random.random((2, 100_000))
    result = make_result(shapely.box(x, y, x + 0.003, y + 0.003), random.normal(size=len(x)))
    assert len(map_page(result)) < 3e6
