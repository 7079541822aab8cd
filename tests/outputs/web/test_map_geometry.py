"""Each kind of geometry is drawn in the right place, and found by the pointer."""

import numpy as np
import pytest
import shapely
from pyproj import Geod, Transformer
from shapely import LineString, MultiPoint, Point, Polygon, box

from geo_regress.outputs.palette import STANDARDISED
from tests.support.map_results import make_result

FAR_BELOW, BELOW, _, MIDDLE, _, ABOVE, FAR_ABOVE = (symbol.fill for symbol in STANDARDISED)


def test_mixed_geometry(open_map):
    shapes = {
        "holed": box(0, 0, 4, 4).difference(box(1, 1, 3, 3)),
        "null": None,
        "line": LineString([(5, 0, 9), (5, 4, 9), (7, 4, 9)]),
        "empty": Polygon(),
        "points": MultiPoint([(6, 1), (7, 2)]),
        "nested": shapely.from_wkt(
            "GEOMETRYCOLLECTION (POINT (8 0), MULTIPOLYGON (((8 1, 9 1, 9 2, 8 2, 8 1))))"
        ),
        "bow tie": Polygon([(0, 5), (4, 7), (4, 5), (0, 7)]),
        "measured": shapely.from_wkt("POINT ZM (0.5 0.5 3 4)"),
    }
    scores = [2, 0, -2, 0, 3, -3, 2, 0]
    shown = open_map(make_result(list(shapes.values()), scores, labels=list(shapes)))
    expected = {
        (0.5, 2): ("holed", ABOVE),
        (2, 2): (None, None),
        (5, 2): ("line", BELOW),
        (6, 4): ("line", BELOW),
        (6, 2): (None, None),
        (6, 1): ("points", FAR_ABOVE),
        (7, 2): ("points", FAR_ABOVE),
        (8, 0): ("nested", FAR_BELOW),
        (8.5, 1.5): ("nested", FAR_BELOW),
        (0.5, 6): ("bow tie", ABOVE),
        (2, 6.7): (None, None),
        (0.5, 0.5): ("measured", MIDDLE),
    }
    assert {at: (shown.hover(*at), shown.colour(*at)) for at in expected} == expected
    assert shown.text(".gr-footnote") == "Not drawn: 2 features with no location."


def test_a_projected_layer_is_placed_on_the_earth_with_a_true_scale_bar(open_map):
    x, y = np.array([500_000, 520_000, 510_000]), np.array([6_650_000, 6_650_000, 6_660_000])
    shown = open_map(make_result(shapely.points(x, y), crs=32632, ids=["a", "b", "c"]))
    places = np.transpose(Transformer.from_crs(32632, 4326, always_xy=True).transform(x, y))
    assert [shown.hover(*at) for at in places] == ["Feature a", "Feature b", "Feature c"]

    metres = Geod(ellps="WGS84").inv(*places[0], *places[1])[2]
    pixels = shown.pixel(*places[1])[0] - shown.pixel(*places[0])[0]
    bar = ".gr-scale-bar"
    bar_metres = 1000 * float(shown.text(bar).removesuffix(" km"))
    assert bar_metres / shown.box(bar)["width"] == pytest.approx(metres / pixels, rel=0.02)


def test_the_scale_bar_of_a_world_map_says_where_it_holds(open_map):
    shown = open_map(make_result(shapely.points([(-120, 70), (0, 0), (120, -30)])))
    assert shown.text(".gr-scale-note") == "at the equator"
    kilometres = float(shown.text(".gr-scale-bar").removesuffix(" km").replace(",", ""))
    pixels = shown.pixel(120, 0)[0] - shown.pixel(0, 0)[0]
    drawn = kilometres / shown.box(".gr-scale-bar")["width"]
    assert drawn == pytest.approx(40_075 / 3 / pixels, rel=0.01)


def test_no_crs_is_a_plane_with_no_scale_bar(open_map):
    places = [(2e6, -5e6), (2e6 + 300, -5e6), (2e6, -5e6 + 300)]
    shown = open_map(make_result(shapely.points(places), crs=None))
    assert [shown.hover(*at) for at in places] == ["Feature 0", "Feature 1", "Feature 2"]
    corner, east, north = (shown.pixel(*at) for at in places)
    assert east[0] - corner[0] == pytest.approx(corner[1] - north[1], abs=1)
    assert shown.texts(".gr-scale") == []


def test_a_layer_across_longitude_180_is_in_one_piece(open_map):
    crossing = Polygon([(179, -17), (-179, -17), (-179, -16), (179, -16)])
    shown = open_map(make_result([Point(177, -18), crossing, Point(-177, -18)]))
    found = [shown.hover(*at) for at in [(177, -18), (180.5, -16.5), (183, -18)]]
    assert found == ["Feature 0", "Feature 1", "Feature 2"]


@pytest.mark.parametrize("pole", [1, -1])
def test_places_round_a_pole_stay_apart(open_map, pole):
    places = [(0, 90 * pole), (0, 87 * pole), (100, 88 * pole), (-150, 86 * pole)]
    shown = open_map(make_result(shapely.points(places)))
    assert [shown.hover(*at) for at in places] == [f"Feature {row}" for row in range(4)]


@pytest.mark.parametrize("crs", [4326, None])
def test_at_a_single_location_the_extreme_point_is_on_top(open_map, crs):
    shown = open_map(make_result([Point(10, 50)] * 3, [0, -3, 2], crs=crs))
    assert (shown.hover(10, 50), shown.colour(10, 50)) == ("Feature 1", FAR_BELOW)


def test_an_area_too_small_to_see_becomes_a_dot(open_map):
    shown = open_map(make_result([box(0, 0, 30, 30), box(40, 10, 40.001, 10.001)], [0, 3]))
    assert (shown.hover(40, 10), shown.colour(40, 10)) == ("Feature 1", FAR_ABOVE)


@pytest.mark.parametrize(
    "make_shapes",
    [
        lambda x, y: shapely.box(x - 0.5, y - 0.5, x + 0.5, y + 0.5),
        lambda x, y: shapely.linestrings(np.c_[x - 0.3, x + 0.3], np.c_[y, y]),
        shapely.points,
    ],
    ids=["areas", "lines", "points"],
)
def test_a_crowded_layer_before_and_after_zooming(open_map, make_shapes):
    y, x = np.divmod(np.arange(120 * 120.0), 120)
    rows = [0, 61 * 120 + 60, 119 * 120 + 5]
    scores = np.zeros(len(x))
    scores[rows] = [3, -3, 2]
    shown = open_map(make_result(make_shapes(x, y), scores, crs=None), device_scale_factor=2)
    # At zoom 2 the layer is still crowded, and each feature lies on a whole pixel.
    found = []
    for row in rows:
        shown.page.evaluate(
            "at => { view.map.setView(at, 2, {animate: false}); }", [y[row], x[row]]
        )
        found.append((shown.hover(x[row], y[row]), shown.colour(x[row], y[row])))
    colours = [FAR_ABOVE, FAR_BELOW, ABOVE]
    assert found == [(f"Feature {row}", fill) for row, fill in zip(rows, colours, strict=True)]

    shown.until_moved(lambda: shown.page.evaluate("() => { view.map.setView([61, 60], 5); }"))
    assert (shown.hover(60, 61), shown.colour(60, 61)) == (f"Feature {rows[1]}", FAR_BELOW)
