"""The menu of themes, search, box selection and the keyboard."""

import numpy as np
import pandas as pd
import shapely
from shapely import LineString, Point, box

from geo_regress.outputs.palette import (
    BLUES,
    CLUSTER_SYMBOLS,
    NOT_SIGNIFICANT,
    REDS,
    SEQUENTIAL,
    STANDARDISED,
)
from geo_regress.result import CLUSTERS, Field
from tests.support.map_results import AWKWARD, make_result, squares, with_field


def test_every_field_with_a_scale_is_a_theme(open_map):
    result = make_result(squares(4), [-3, -1, 1, 3])
    slope = Field("Local slope", "slope", "diverging", shown_where="clear")
    result = with_field(result, "slope", slope, [-9, 8, 0.1, 9])
    result = with_field(result, "clear", Field("Clear", "clear", "none"), [True, False, True, True])
    clusters = pd.Categorical.from_codes([2, 0, 0, 1], CLUSTERS)
    shown = open_map(with_field(result, "cluster", Field("Cluster", "c", "cluster"), clusters))
    assert shown.texts(".gr-menu option") == [
        *("Standardised residual", "Observed sales", "Estimated sales", "Residual of sales"),
        *("Leverage", "Local slope", "Cluster"),
    ]

    shown.switch_to("Observed sales")
    assert shown.text(".gr-title") == "Observed sales"
    assert list(shown.legend()) == ["1,060", "1,020", "980", "940"]
    assert (shown.colour(0, 0), shown.colour(3, 0)) == (SEQUENTIAL[0][0], SEQUENTIAL[-1][0])

    shown.switch_to("Local slope")
    assert shown.colour(0, 0) in dict(BLUES)
    assert shown.colour(1, 0) == NOT_SIGNIFICANT.fill
    assert shown.colour(3, 0) in dict(REDS)
    assert shown.legend()["Not significant"] == "1"
    shown.hover(0, 0)
    assert shown.texts(".gr-values > *")[:2] == ["Local slope", "−9"]

    shown.switch_to("Cluster")
    assert [shown.colour(x, 0) for x in range(4)] == [CLUSTER_SYMBOLS[c].fill for c in clusters]


def test_search_ranks_names_and_goes_to_the_chosen_feature(open_map):
    names = ["New Zürich", "Zurich West", "Zürich", AWKWARD, None]
    shown = open_map(make_result(squares(5), labels=names, ids=range(70, 75)))
    assert shown.find("zurich") == ["Zürich", "Zurich West", "New Zürich", AWKWARD]
    assert shown.find("{{ 1+1") == [AWKWARD]
    assert shown.find("74") == ["Feature 74"]
    assert (shown.find("Paris"), shown.text(".gr-no-match")) == ([], "No feature matches.")

    shown.page.evaluate("() => { view.map.panBy([3000, 0], {animate: false}); }")
    shown.find("zurich")
    shown.page.keyboard.press("ArrowDown")
    shown.until_moved(lambda: shown.page.keyboard.press("Enter"))
    assert shown.explained() == "Zurich West"
    legend, detail = shown.box(".gr-panel"), shown.box(".gr-detail")
    assert legend["x"] + legend["width"] < shown.pixel(1, 0)[0] < detail["x"]

    shown.find("new")
    shown.page.get_by_role("option", name="New Zürich").click()
    assert shown.explained() == "New Zürich"


def test_a_box_selects_what_it_touches(open_map):
    shapes = [
        Point(2, 2),
        Point(3.3, 2),
        LineString([(0, 2.5), (6, 2.5)]),
        LineString([(0, 0), (0, 4), (6, 4)]),
        box(2.8, 0, 5, 1.2),
        box(0.2, 0.2, 5.8, 3.8).difference(box(0.5, 0.5, 5.5, 3.5)),
    ]
    shown = open_map(make_result(shapes, 3, crs=None))
    before = shown.pixel(0, 0)
    shown.page.keyboard.down("Shift")
    shown.drag((1, 1), (3, 3))
    shown.page.keyboard.up("Shift")
    assert (shown.selected(), shown.text(".gr-selected")) == ([0, 2, 4], "3 selected")
    assert shown.colour(2, 2) == STANDARDISED[-1].fill != shown.colour(3.3, 2)

    shown.page.get_by_role("button", name="Select with a box").click()
    shown.drag((3.5, 0.7), (4.5, 1))
    assert shown.selected() == [4]
    assert (shown.pixel(0, 0), shown.explained()) == (before, None)
    assert shown.click(2, 2) == "Feature 0"

    shown.page.keyboard.press("Escape")
    assert (shown.selected(), shown.explained()) == (None, None)
    shown.drag((1, 1), (2, 1))
    assert shown.pixel(0, 0) != before


def test_the_keyboard_reaches_every_tool_and_explains_a_feature(open_map):
    x, y = np.divmod(np.arange(400), 20)
    shown = open_map(make_result(shapely.box(x, y, x + 1, y + 1), crs=None))
    keyboard = shown.page.keyboard
    keyboard.press("Tab")
    assert shown.page.is_visible(".gr-crosshair")
    shown.until_moved(lambda: keyboard.press("ArrowRight"))
    middle = shown.page.evaluate("view.map.getCenter()")
    keyboard.press("Enter")
    assert shown.explained() == f"Feature {20 * int(middle['lng']) + int(middle['lat'])}"
    keyboard.press("Escape")

    keyboard.press("Tab")
    keyboard.press("ArrowDown")
    assert shown.text(".gr-title") == "Observed sales"
    stops = []
    for _ in range(6):
        keyboard.press("Tab")
        stops.append(shown.page.evaluate("document.activeElement.ariaLabel"))
    assert stops[1:] == [
        *("Find by id", "Select with a box (or Shift and drag)", "Show every feature"),
        *("Zoom in", "Zoom out"),
    ]


def test_the_home_button_returns_to_the_opening_view(open_map):
    shown = open_map(make_result(squares(3)))
    before = shown.pixel(2, 0)
    shown.page.evaluate("() => { view.map.setView([40, 40], 3, {animate: false}); }")
    shown.page.get_by_role("button", name="Show every feature").click()
    assert shown.pixel(2, 0) == before
