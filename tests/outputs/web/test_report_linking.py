"""The charts, the map and the lists of features act on each other."""

import numpy as np
import pytest
import shapely

import geo_regress as gr
from geo_regress.outputs.report import report_page
from tests.support import made_up
from tests.support.report_driver import ReportDriver

LONGITUDES, LATITUDES = (
    each.ravel() for each in np.meshgrid(10 + np.arange(7) / 100, 45 + np.arange(6) / 100)
)
DROPPED = 3


@pytest.fixture(scope="module")
def fit():
    """Its ids are not its rows, and one row is unused."""
    layer = made_up(shapely.points(LONGITUDES, LATITUDES), crs=4326)
    layer = layer.assign(name=[f"Site {row}" for row in layer.index])
    layer.loc[DROPPED, "a"] = np.nan
    return gr.ols(layer.set_axis(layer.index[::-1] + 100), "y ~ a + b")


@pytest.fixture
def report(open_page, fit):
    return ReportDriver(open_page, report_page(fit))


def column(fit, name):
    return fit.features[name].to_numpy(float)


def widest_gap(values):
    """A cut through the middle values that passes close to none."""
    middle = np.sort(values[~np.isnan(values)])[12:-12]
    at = np.diff(middle).argmax()
    return middle[at : at + 2].mean()


def test_brushing_a_chart_selects_its_features_on_the_map(report, fit):
    estimated, observed = column(fit, "estimated"), column(fit, "observed")
    x, y = widest_gap(estimated), widest_gap(observed)
    wanted = np.flatnonzero((estimated > x) & (observed > y)).tolist()
    inside, outside = wanted[0], np.nanargmin(estimated)
    plot = report.plot("fit")
    box = plot.bounding_box()

    def colours():
        return [report.map_colour(LONGITUDES[row], LATITUDES[row]) for row in (inside, outside)]

    before = colours()
    report.drag(report.plot_pixel(plot, x, y), (box["x"] + box["width"], box["y"]))
    assert report.selected() == wanted
    assert report.text("#selection-status") == f"{len(wanted)} of 42 features selected"
    assert [old == new for old, new in zip(before, colours(), strict=True)] == [True, False]

    report.page.click("#clear-selection")
    report.settle()
    assert (report.selected(), colours()) == ([], before)


def test_a_box_on_the_map_selects_its_features_in_the_charts(report, fit):
    estimated, observed = column(fit, "estimated"), column(fit, "observed")
    plot = report.plot("fit")
    ends = [np.nanargmin(estimated), np.nanargmax(estimated)]

    def colours():
        report.draw()
        return [report.plot_colour(plot, estimated[row], observed[row]) for row in ends]

    before = colours()
    x, y = LONGITUDES[ends[0]], LATITUDES[ends[0]]
    report.page.keyboard.down("Shift")
    report.drag(report.map_pixel(x - 0.003, y - 0.003), report.map_pixel(x + 0.003, y + 0.003))
    assert report.selected() == [ends[0]]
    assert [old == new for old, new in zip(before, colours(), strict=True)] == [True, False]


def test_brushing_the_histogram_takes_whole_bars(report, fit):
    plot = report.plot("histogram")
    box = plot.bounding_box()
    report.drag(report.plot_pixel(plot, 0.1, 1), (box["x"] + box["width"], box["y"] + 20))
    assert report.selected() == np.flatnonzero(column(fit, "std_resid").round(2) >= 0).tolist()


def test_a_point_is_named_on_hover_and_explained_on_click(report, fit):
    row = np.nanargmax(column(fit, "cooks_d"))
    plot = report.plot("influence")
    pixel = report.plot_pixel(plot, column(fit, "leverage")[row], column(fit, "cooks_d")[row])
    report.page.mouse.move(*pixel)
    assert report.texts("#chart-influence .plot-tip > *")[0] == f"Site {row}"
    report.page.mouse.click(*pixel)
    assert report.text(".gr-detail .gr-name") == f"Site {row}"


def test_the_keyboard_picks_selects_and_clears(report, fit):
    order = np.argsort(column(fit, "estimated"))
    report.plot("fit").focus()
    for key in ("Home", "Shift+ArrowRight", "Shift+ArrowRight", "Enter"):
        report.page.keyboard.press(key)
    assert report.selected() == sorted(order[:3])
    assert report.text(".gr-detail .gr-name") == f"Site {order[2]}"
    report.page.keyboard.press("Escape")
    assert report.selected() == []

    report.page.locator("#furthest-above button").first.focus()
    report.page.keyboard.press("Enter")
    assert report.text(".gr-detail .gr-name") == f"Site {np.nanargmax(column(fit, 'std_resid'))}"


def test_a_name_in_the_masthead_leads_to_its_explanation(report, fit):
    report.page.locator(".extremes .below li a").first.click()
    assert report.text(".gr-detail .gr-name") == f"Site {np.nanargmin(column(fit, 'std_resid'))}"
    assert 0 < report.page.locator(".gr-detail").bounding_box()["y"] < 900


def test_the_charts_of_a_plain_table_are_linked_without_a_map(open_page):
    table = made_up([None] * 40).drop(columns="geometry")
    report = ReportDriver(open_page, report_page(gr.ols(table, "y ~ a")))
    box = report.plot("fit").bounding_box()
    report.drag((box["x"] + 1, box["y"] + 1), (box["x"] + box["width"], box["y"] + box["height"]))
    assert report.texts(".map-frame") == []
    assert report.charts()[0] == "The fitted line"
    assert report.text("#selection-status") == "40 of 40 features selected"
