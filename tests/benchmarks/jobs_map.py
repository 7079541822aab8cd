"""Writing a map, and opening and panning it in Chromium."""

from contextlib import contextmanager
from functools import cache

import folium
import numpy as np
import shapely

import geo_regress as gr
from geo_regress.outputs import palette
from geo_regress.outputs.map.assets import head_html
from tests.benchmarks import layers
from tests.benchmarks.harness import Race, Run, call, job
from tests.support.offline import launch_chromium, open_offline

TOOLTIP = ["y", "estimated", "residual", "std_resid"]
SMOOTH_FRAME_SECONDS = 1 / 30

# Seconds from the start of loading until the features are on screen, and how many there are.
_OUR_PAINT = """async () => {
    const { table } = await geoRegress.ready;
    return [performance.getEntriesByName("geo-regress-painted")[0].startTime / 1000, table.length];
}"""
_FOLIUM_PAINT = """<script>
window.painted = new Promise((resolve) => addEventListener("DOMContentLoaded", () =>
    requestAnimationFrame(() => setTimeout(() => resolve(performance.now() / 1000)))));
</script>"""

_RECORD_FRAMES = """() => {
    window.stamps = [];
    const record = () => { stamps.push(performance.now() / 1000); requestAnimationFrame(record); };
    requestAnimationFrame(record);
}"""
_REDRAW = """async () => {
    const { map } = await geoRegress.ready;
    const start = performance.now();
    map.panBy([40, 0], { animate: false });
    await new Promise((resolve) => requestAnimationFrame(() => setTimeout(resolve)));
    return (performance.now() - start) / 1000;
}"""


@cache
def fitted(shape, n):
    return gr.ols(layers.file(shape, n), layers.formula())


def our_page(shape, n):
    return fitted(shape, n).save_map(layers.FOLDER / f"map-{shape}.html", overwrite=True)


def explore_page(layer):
    path = layers.FOLDER / "map-explore.html"
    layer.explore("std_resid", tooltip=TOOLTIP, cmap="RdBu").save(path)
    return path


def tuned_folium_page(layer):
    """On a canvas, with rounded numbers, only the tooltip's fields, and Leaflet inlined."""
    layer = layer[[*TOOLTIP, "geometry"]].round(3).to_crs(4326)
    layer.geometry = shapely.transform(layer.geometry.to_numpy(), lambda xy: xy.round(5))
    fills = np.array([symbol.fill for symbol in palette.STANDARDISED])
    layer["fill"] = fills[palette.classify_standardised(layer["std_resid"].to_numpy())]
    west, south, east, north = layer.total_bounds
    page = folium.Map(tiles=None, prefer_canvas=True)
    page.default_js, page.default_css = [], []
    page.fit_bounds([[south, west], [north, east]])
    features = folium.GeoJson(
        layer.to_json(drop_id=True),
        style=folium.JsCode("(f) => ({color: f.properties.fill, fillOpacity: 1, stroke: false})"),
        tooltip=folium.GeoJsonTooltip(TOOLTIP),
    ).add_to(page)
    count = f"<script>window.count = () => {features.get_name()}.getLayers().length;</script>"
    html = page.get_root().render().replace("<head>", f"<head>{head_html()}{_FOLIUM_PAINT}{count}")
    path = layers.FOLDER / "map-folium.html"
    path.write_text(html, encoding="utf-8")
    return path


@contextmanager
def opened(path):
    """A page in a browser of its own."""
    with launch_chromium() as browser:
        # A browser is busy starting up for its first moments.
        browser.new_page().wait_for_timeout(1000)
        context = browser.new_context(viewport={"width": 1280, "height": 800})
        context.set_default_timeout(300_000)
        yield open_offline(context, path, [], [])


def first_paint(path, script=_OUR_PAINT):
    with opened(path) as page:
        return Run(*page.evaluate(script))


def drag_frame(path):
    """The time that 95% of frames beat while the map is dragged."""
    with opened(path) as page:
        page.evaluate(_OUR_PAINT)
        page.mouse.move(900, 300)
        page.mouse.down()
        page.evaluate(_RECORD_FRAMES)
        page.mouse.move(600, 500, steps=90)
        return Run(float(np.quantile(np.diff(page.evaluate("stamps")), 0.95)), None)


def redraw(path):
    with opened(path) as page:
        page.evaluate(_OUR_PAINT)
        return Run(page.evaluate(_REDRAW), None)


class SizeRace(Race):
    """Each side's answer is a file, and the smaller wins."""

    def row(self, budget):
        ours, theirs = (side().answer.stat().st_size / 1e6 for side in (self.ours, self.theirs))
        ratio = theirs / ours
        target = f"{self.target:g}x{' missed' * (ratio < self.target)}"
        cells = [self.title, self.peer, f"{ours:.1f} MB", f"{theirs:.1f} MB", f"{ratio:.1f}x"]
        return f"| {' | '.join(cells)} | {target} |"


def no_answers(_ours, _theirs):
    """For sides whose outputs cannot be compared."""


def against_limit(title, seconds, ours):
    return Race(title, "a fixed limit", 1, ours, lambda: Run(seconds, None), no_answers)


@job
def map_polygons():
    layer = fitted("polygons", 100_000).to_geodataframe()
    ours, explore = call(our_page, "polygons", 100_000), call(explore_page, layer)
    peer = "GeoDataFrame.explore"
    yield Race("Writing the map, 100,000 polygons", peer, 10, ours, explore, no_answers)
    yield SizeRace("Size of the map, 100,000 polygons", peer, 10, ours, explore)
    tuned = cache(lambda: tuned_folium_page(layer))
    yield Race(
        "First paint, 100,000 polygons",
        "tuned folium.GeoJson",
        5,
        lambda: first_paint(our_page("polygons", 100_000)),
        lambda: first_paint(tuned(), "async () => [await painted, count()]"),
    )


@job
def map_points():
    page = cache(lambda: our_page("points", 1_000_000))
    yield against_limit("First paint, 1,000,000 points", 3, lambda: first_paint(page()))
    yield against_limit(
        "Frame while dragging, 1,000,000 points", SMOOTH_FRAME_SECONDS, lambda: drag_frame(page())
    )
    yield against_limit("Redraw after a pan, 1,000,000 points", 0.25, lambda: redraw(page()))
