"""The page that describes a layer before a fit."""

from itertools import pairwise

import numpy as np
import pytest

import geo_regress as gr
from geo_regress.outputs.report.explore import explore_page
from tests.support import STORES, scattered
from tests.support.report_driver import ReportDriver


@pytest.fixture(scope="module")
def stores():
    return gr.explore(STORES, layer="stores")


def test_each_field_has_a_chart_that_maps_and_selects_it(open_page, stores):
    report = ReportDriver(open_page, explore_page(stores))
    assert report.charts() == ["Scatter plot matrix", *stores.fields.index]
    report.page.get_by_label("Map income").click()
    assert report.page.evaluate("view.state.get('theme').key") == "field:income"

    report.plot(f"field-{stores.fields.index.get_loc('format')}").focus()
    report.page.keyboard.press("Home")
    level = report.texts(".plot:focus .plot-tip > *")[0]
    report.page.keyboard.press("Enter")
    assert report.selected() == np.flatnonzero(stores.values["format"] == level).tolist()


def test_the_tables_read_with_scripts_off(open_page, stores):
    page = ReportDriver(open_page, explore_page(stores), java_script_enabled=False).page
    assert "log(dist_transit)" in page.inner_text("#fields")
    r = np.corrcoef(stores.values["sales"], np.log(stores.values["dist_transit"]))[0, 1]
    assert f"−{-r:.2f}" in page.inner_text("#correlations")
    assert page.inner_text(".command") == "geo-regress explore stores.gpkg --layer stores"


def test_odd_fields_are_shown_as_typed_and_fit_a_phone(open_page):
    names = ["</script><b>", "{{ 1+1 }}", "{% x", "long_" * 16, "empty", "constant", "open"]
    layer = scattered().rename(columns=dict(zip("yab", names, strict=False)))
    layer[names[3]] = [names[row % 3] for row in layer.index]
    layer = layer.assign(empty=np.nan, constant=1.0, open=layer.index % 2 == 0)
    report = ReportDriver(open_page, explore_page(gr.explore(layer, names)), width=360)
    assert report.texts(".field-table tbody th") == names
    assert report.texts("#chart-field-0 .plot-title.x") == names[:1]
    assert report.overflowing() == []


def test_level_names_keep_apart_and_a_long_name_has_room_among_the_correlations(open_page):
    long = "share of homes that have a garden of their own (%)"
    layer = scattered().rename(columns={"a": long})
    layer["zone"] = [f"ZONE CD{row % 10}" for row in layer.index]
    page = ReportDriver(open_page, explore_page(gr.explore(layer, ["y", long, "zone"]))).page
    assert page.locator(".heat tbody th").nth(1).bounding_box()["height"] < 60
    page.locator("#chart-field-2").scroll_into_view_if_needed()
    labels = page.locator("#chart-field-2 text", has_text="ZO")
    labels.first.wait_for()
    boxes = labels.evaluate_all("all => all.map((each) => each.getBoundingClientRect().toJSON())")
    assert len(boxes) == 10
    assert all(one["x"] + one["width"] <= other["x"] for one, other in pairwise(boxes))
