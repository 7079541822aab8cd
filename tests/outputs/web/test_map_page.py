"""The legend, the tooltip and the page round them."""

from dataclasses import replace

import folium
import numpy as np
import pytest

from geo_regress.outputs.map import map_content
from geo_regress.outputs.map.page import build_map, embed_map, map_page
from geo_regress.outputs.palette import STANDARDISED, UNSCORED, UNUSED
from geo_regress.result import Field
from tests.support.map_driver import MapDriver
from tests.support.map_results import AWKWARD, FIELDS, make_result, squares


def test_colours_legend_and_tooltip(open_map):
    scores = [-3, -2, -1, 0, 1, 2, 3.14159, 0.2, np.nan, np.nan]
    result = make_result(
        squares(10),
        scores,
        ids=range(101, 111),
        labels=[None, *"BCDEFGHIJ"],
        why_unused=[None] * 9 + ["income is null"],
    )
    shown = open_map(result, device_scale_factor=2)
    symbols = [*STANDARDISED, STANDARDISED[3], UNSCORED, UNUSED]
    assert [shown.colour(x, 0) for x in range(10)] == [symbol.fill for symbol in symbols]
    assert shown.legend() == {symbol.label: "1" for symbol in symbols} | {"As estimated": "2"}
    assert shown.text(".gr-title") == shown.page.title() == "Residuals of sales"
    assert shown.page.evaluate("document.querySelector('.gr-features').width") == (
        2 * shown.box(".gr-features")["width"]
    )

    assert shown.hover(0, 0) == "Feature 101"
    assert shown.texts(".gr-values dd") == ["940.0", "1,000.0", "−60.0", "−3.00"]
    assert shown.hover(6, 0) == "G"
    assert shown.texts(".gr-values dd") == ["1,062.8", "1,000.0", "+62.8", "+3.14"]
    assert shown.hover(8, 0) == "I"
    assert shown.texts(".gr-values dd") == ["1,000.0", "1,000.0", "0.0", "none"]
    assert shown.hover(9, 0) == "J"
    assert (shown.text(".gr-reason"), shown.texts(".gr-values")) == ("income is null", [])


@pytest.mark.parametrize(
    ("unit", "observed"), [(1e9, "1,020,000,000,000"), (1e-15, "1.02E−12"), (1e20, "1.02E23")]
)
def test_very_large_and_very_small_values(open_map, unit, observed):
    result = make_result(squares(2), [1, -1])
    result.features[["observed", "estimated", "residual"]] *= unit
    shown = open_map(result)
    shown.hover(0, 0)
    assert shown.texts(".gr-values dd")[0] == observed


def test_awkward_text_is_shown_as_typed(open_map):
    result = make_result(
        squares(2),
        labels=[AWKWARD, None],
        ids=["a", AWKWARD],
        why_unused=[None, AWKWARD],
        response=AWKWARD,
        layer_name=AWKWARD,
    )
    fields = FIELDS | {"observed": Field(AWKWARD, "observed", "sequential")}
    shown = open_map(replace(result, fields=fields))
    assert shown.text(".gr-title") == shown.page.title() == f"Residuals of {AWKWARD}"
    assert shown.text(".gr-source").startswith(AWKWARD)
    assert shown.hover(0, 0) == AWKWARD
    assert shown.texts(".gr-values dt")[0] == f"{AWKWARD} {AWKWARD}"
    assert shown.hover(1, 0) == f"Feature {AWKWARD}"
    assert shown.text(".gr-reason") == AWKWARD


def test_the_legend_and_the_state_select_features(open_map):
    shown = open_map(make_result(squares(2), [3, -3]))
    red, blue = STANDARDISED[-1].fill, STANDARDISED[0].fill
    far_above = shown.page.get_by_role("button", name="Far above")
    far_above.click()
    faded = shown.colour(1, 0)
    assert (shown.colour(0, 0), far_above.get_attribute("aria-pressed")) == (red, "true")
    assert faded not in (blue, None)

    shown.page.evaluate("view.state.set('selection', Uint8Array.of(0, 1))")
    assert (shown.colour(0, 0), shown.colour(1, 0)) == (faded, blue)
    assert far_above.get_attribute("aria-pressed") == "false"


def test_hover_follows_a_drag_and_a_zoom(open_map):
    shown = open_map(make_result(squares(9), np.linspace(-3, 3, 9)))
    mouse, before = shown.page.mouse, shown.pixel(4, 0)
    shown.page.evaluate("view.map.options.inertia = false")
    mouse.move(*before)
    mouse.down()
    mouse.move(before[0] - 100, before[1] + 80, steps=3)
    shown.until_moved(mouse.up)
    shown.until_moved(lambda: shown.page.get_by_role("button", name="Zoom in").click())
    assert shown.pixel(4, 0) != before
    assert (shown.hover(5, 0), shown.colour(5, 0)) == ("Feature 5", STANDARDISED[4].fill)


def test_the_drawing_keeps_its_place_during_an_animated_zoom(open_map):
    shown = open_map(make_result(squares(9)))
    # The place at the canvas's corner, and where the zoom sends that corner.
    place, corner = shown.page.evaluate("""() => new Promise((resolve) => {
        const surface = document.querySelector(".gr-surface");
        const { left, top } = surface.getBoundingClientRect();
        const place = view.map.containerPointToLatLng([left, top]);
        view.map.once("zoomanim", () => {
            const { e, f } = new DOMMatrix(surface.style.transform);
            view.map.once("moveend", () => resolve([place, [e, f]]));
        });
        view.map.setZoomAround(L.point(700, 200), view.map.getZoom() + 1);
    })""")
    assert corner == pytest.approx(shown.pixel(place["lng"], place["lat"]), abs=2)


def test_on_a_phone_everything_fits_and_a_tap_explains(open_map):
    result = make_result(squares(3), labels=["A long name " * 9] * 3)
    shown = open_map(result, width=360, height=640, has_touch=True, is_mobile=True)
    panel = shown.box(".gr-panel")
    assert shown.pixel(0, 0.5)[1] > panel["y"] + panel["height"]
    shown.page.touchscreen.tap(*shown.pixel(2, 0))
    shown.page.locator(".gr-detail").wait_for()
    for box in (panel, shown.box(".gr-toolbar"), shown.box(".gr-detail")):
        assert 0 <= box["x"] <= box["x"] + box["width"] <= 360


def test_the_folium_map_draws_offline_and_takes_more_layers(open_html):
    folium_map = build_map(make_result(squares(3), layer_name=AWKWARD))
    folium.CircleMarker([0.3, 1], fill=True, tooltip="Depot").add_to(folium_map)
    folium.LayerControl(collapsed=False).add_to(folium_map)
    folium_map.fit_bounds([[-2, -4], [2, 6]])
    shown = open_html(folium_map.get_root().render(), has_links=True)
    assert shown.pixel(6, 0)[0] <= 1000
    assert shown.hover(1, 0.3) is None
    assert shown.text(".leaflet-tooltip").strip() == "Depot"
    assert shown.hover(2, 0) == "Feature 2"

    switch = shown.page.get_by_label("Model")
    switch.uncheck()
    assert shown.texts(".gr-panel, .gr-features") == []
    switch.check()
    assert shown.hover(0, 0) == "Feature 0"


def test_in_a_notebook_cell_that_is_hidden_at_first(open_page):
    cell = build_map(make_result(squares(3), labels=[AWKWARD] * 3))._repr_html_()
    page = open_page(f'<div id="cell" hidden>{cell}</div>', has_links=True)
    frame = page.frames[1]
    frame.locator(".gr-panel").wait_for(state="attached")
    page.evaluate("cell.hidden = false")
    frame.wait_for_function("!document.querySelector('.gr-compact')")
    shown = MapDriver(frame)
    panel = frame.evaluate("document.querySelector('.gr-panel').getBoundingClientRect().right")
    assert panel < shown.pixel(-0.5, 0)[0] < 400 < 800 < shown.pixel(2.5, 0)[0] < 1000
    x, y = shown.pixel(1, 0)
    frame.locator(".gr-map").click(position={"x": x, "y": y})
    assert shown.explained() == AWKWARD


def test_an_embedded_map_leaves_the_wheel_to_its_page(open_html):
    embedded = embed_map(map_content(make_result(squares(3)), explained=True))
    shown = open_html(
        f'<!doctype html>{embedded.head}<div style="height: 500px; margin: 60px 0 2000px">'
        f"{embedded.div}</div>{embedded.script}"
    )
    page, zoom = shown.page, shown.page.evaluate("view.map.getZoom()")
    assert shown.hover(1, 0) == "Feature 1"
    page.mouse.wheel(0, 50)
    page.wait_for_function("scrollY === 50")
    assert page.evaluate("view.map.getZoom()") == zoom
    page.keyboard.down("Control")
    shown.until_moved(lambda: page.mouse.wheel(0, -120))
    assert page.evaluate("view.map.getZoom()") == pytest.approx(zoom + 1)


def test_a_browser_with_no_native_base64_reads_the_page(open_html):
    older = "<head><script>delete Uint8Array.fromBase64;</script>"
    shown = open_html(map_page(make_result(squares(2))).replace("<head>", older, 1))
    assert shown.hover(1, 0) == "Feature 1"
