"""A Result as a folium map, as a self-contained page, and as part of a larger page."""

from dataclasses import dataclass
from typing import Any

import folium
from branca.element import Element
from folium.map import Layer

from geo_regress.errors import DataError
from geo_regress.outputs.map.assets import head_html, web_file
from geo_regress.outputs.map.backdrop import NO_BACKDROP, Backdrop
from geo_regress.outputs.map.content import map_content
from geo_regress.outputs.map.packing import pack
from geo_regress.outputs.sharing import selected_result
from geo_regress.result import Result

MOST_EXPLAINED = 250_000
"""With more features, a map leaves out the predictors and contributions: half of its size."""


class Verbatim(Element):
    """Finished text. branca would otherwise compile it as a template, megabytes and all."""

    def __init__(self, text: str) -> None:
        super().__init__()
        self.text = text

    def render(self, **kwargs: Any) -> str:
        return self.text


class ResultLayer(Layer):
    """The features of a Result, with their legend and tooltip."""

    def __init__(self, packed_content: str) -> None:
        # folium's layer control treats a name as HTML, so it holds none of the user's text.
        super().__init__(name="Model", overlay=True)
        self._name = "ResultLayer"
        self.content_id = f"{self.get_name()}_content"
        # A browser reads megabytes sooner as inert text than as a string in a script.
        self.content_html = (
            f'<script type="text/plain" id="{self.content_id}">{packed_content}</script>'
        )

    def render(self, **kwargs: Any) -> None:  # type: ignore[override]
        figure: Any = self.get_root()
        name = self.get_name()
        figure.header.add_child(Verbatim(head_html()), name="geo_regress")
        figure.html.add_child(Verbatim(self.content_html), name=self.content_id)
        creation = f'var {name} = new geoRegress.ResultLayer("{self.content_id}");'
        figure.script.add_child(Verbatim(creation), name=name)
        super().render(**kwargs)


@dataclass(frozen=True)
class EmbeddedMap:
    """Finished HTML for three places in a page. Insert it unescaped, and not as a template."""

    head: str
    div: str
    """Fills its parent, which needs a height. Empty where there is no geometry."""
    script: str
    """Whole script elements, for after the div."""


def build_map(result: Result, backdrop: Backdrop = NO_BACKDROP) -> folium.Map:
    """The map of a Result, ready for more folium layers, markers and popups."""
    result = selected_result(result)
    content = map_content(result, backdrop, explained=len(result.features) <= MOST_EXPLAINED)
    if content["geometry"] is None:
        raise DataError(
            f"{result.places.layer_name} has no geometry to map. {result.places.xy_advice}"
        )
    return _folium_map(content, ResultLayer(pack(content)))


def map_page(result: Result, backdrop: Backdrop = NO_BACKDROP) -> str:
    """The map as one HTML page, which makes no request unless a basemap is on."""
    folium_map = build_map(result, backdrop)
    folium_map.default_js = []
    folium_map.default_css = []
    folium_map.glyphicons_css = ""
    figure: Any = folium_map.get_root()
    figure.header.add_child(Verbatim(web_file("map/page-head.html")))
    return figure.render()


def embed_map(content: dict[str, Any]) -> EmbeddedMap:
    """The map of some content for a box in a larger page, whose scrolling it leaves alone."""
    layer = ResultLayer(pack(content))
    if content["geometry"] is None:
        div, script = "", f'geoRegress.openWithoutMap("{layer.content_id}");'
    else:
        folium_map = _folium_map(content, layer, scroll_wheel_zoom=False)
        folium_map.render()
        figure: Any = folium_map.get_root()
        div = f'<div class="gr-embedded" id="{folium_map.get_name()}"></div>'
        script = figure.script.render()
    return EmbeddedMap(head_html(), div, f"{layer.content_html}<script>{script}</script>")


def _folium_map(content: dict[str, Any], layer: ResultLayer, **options: Any) -> folium.Map:
    folium_map = folium.Map(
        tiles=None,
        crs=content["geometry"]["crs"],
        zoom_control="bottomright",
        zoom_snap=0,
        wheel_px_per_zoom_level=40,
        box_zoom=False,
        **options,
    )
    layer.add_to(folium_map)
    return folium_map
