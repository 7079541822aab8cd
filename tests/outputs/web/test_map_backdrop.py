"""Context layers, the land and the basemap. No request for a tile leaves the browser."""

import re
from base64 import b64decode

import numpy as np
import shapely
from pyproj import CRS
from shapely import Point, box

from geo_regress.outputs.map import Backdrop
from geo_regress.outputs.map.basemap import choose_basemap
from tests.support.map_results import AWKWARD, make_result, squares

TILES = "https://*.tile.opentopomap.org/**"
ONE_PIXEL = b64decode("R0lGODlhAQABAIAAAP///wAAACwAAAAAAQABAAACAkQBADs=")


def test_context_in_another_crs_is_drawn_in_place_and_never_picked(open_map):
    # About 0.01 to 0.02 degrees east, in Web Mercator.
    park = np.array([box(1113, -500, 2226, 500)])
    result = make_result([Point(0, 0), Point(0.03, 0)])
    shown = open_map(result, Backdrop(((AWKWARD, park, CRS(3857)),)))
    drawn = [shown.colour(x, 0, ".gr-context-layers") for x in (0.009, 0.011, 0.019, 0.021)]
    assert [colour is not None for colour in drawn] == [False, True, True, False]
    assert shown.hover(0.015, 0) is None
    assert shown.texts(".gr-context span") == [AWKWARD]


def test_the_land_lies_on_both_sides_of_longitude_180(open_map):
    shown = open_map(make_result(shapely.points([(150, 55), (-140, 70)])))
    siberia, bering_sea, alaska = (160, 66), (182, 57), (205, 65)
    drawn = [shown.colour(*at, ".gr-land") for at in (siberia, bering_sea, alaska)]
    assert [colour is not None for colour in drawn] == [True, False, True]


def test_the_basemap_is_requested_only_while_it_is_on(open_map):
    shown = open_map(make_result(squares(5)))
    page, requested = shown.page, []

    def serve(route):
        requested.append(route.request.url)
        route.fulfill(body=ONE_PIXEL, content_type="image/gif")

    page.route(TILES, serve)
    switch = page.get_by_role("button", name="Online basemap")
    assert switch.get_attribute("aria-pressed") == "false"
    switch.click()
    page.locator(".gr-on-tiles").wait_for()
    zoom = round(page.evaluate("view.map.getZoom()"))
    assert {url.split("/")[-3] for url in requested} == {str(zoom)}
    assert "OpenTopoMap" in shown.text(".leaflet-control-attribution")
    assert not page.is_visible(".gr-land")

    switch.click()
    assert page.locator(".leaflet-tile").count() == 0
    assert page.is_visible(".gr-land")


def test_a_basemap_that_starts_on_and_cannot_load_leaves_the_land(open_map):
    shown = open_map(
        make_result(squares(5)), Backdrop(basemap=choose_basemap(True)), has_links=True
    )
    switch = shown.page.get_by_role("button", name="Online basemap")
    assert switch.get_attribute("aria-pressed") == "true"
    assert shown.page.locator(".leaflet-tile").count() > 0
    assert shown.page.is_visible(".gr-land")


def test_a_plane_has_no_basemap(open_map):
    shown = open_map(make_result(squares(2), crs=None), Backdrop(basemap=choose_basemap(True)))
    assert shown.page.get_by_role("button", name="Online basemap").count() == 0


def test_a_users_tiles_and_credit_stay_text(open_map):
    credit = "<img src=x onerror=alert(1)> {{ 1+1 }} Acme"
    basemap = choose_basemap("https://tiles.example.org/{z}/{x}/{y}.png?key=k1", credit)
    shown = open_map(make_result(squares(5)), Backdrop(basemap=basemap), has_links=True)
    assert credit in shown.text(".leaflet-control-attribution")
    address = shown.page.locator(".leaflet-tile").first.get_attribute("src")
    assert re.fullmatch(r"https://tiles.example.org/\d+/\d+/\d+.png\?key=k1", address)
