"""The online basemap: a provider that xyzservices knows, or the user's own tiles."""

import difflib
import html
import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any
from urllib.parse import urlsplit

from geo_regress.errors import UsageError
from geo_regress.notes import Note, listing

# It covers the world, is CC-BY-SA, and needs neither a key nor a Referer, which a saved page lacks.
DEFAULT_PROVIDER = "OpenTopoMap"
_EXAMPLE_URL = "https://tiles.example.org/{z}/{x}/{y}.png"
_LEAFLET_OPTIONS = {
    "min_zoom": "minNativeZoom",
    "max_zoom": "maxNativeZoom",
    **{name: name for name in ("subdomains", "tileSize", "zoomOffset", "tms", "bounds")},
}


@dataclass(frozen=True)
class Basemap:
    url: str
    attribution: str
    """As HTML."""
    options: Mapping[str, Any] = field(default_factory=dict)
    """Leaflet's, for a tile layer."""
    starts_on: bool = True
    is_muted: bool = False
    """Whether to draw it in grey, so that its colours are not taken for the features'."""
    notes: tuple[Note, ...] = ()

    def content(self) -> dict[str, Any]:
        """The `Basemap` of `web/types.js`."""
        options = {**self.options, "attribution": self.attribution}
        return {
            "url": self.url,
            "options": options,
            "startsOn": self.starts_on,
            "muted": self.is_muted,
        }


def choose_basemap(given: Any = False, attribution: str | None = None) -> Basemap:
    """From True or False, a provider's name, an xyzservices `TileProvider` or a tile URL."""
    import xyzservices

    if attribution is not None and not (isinstance(given, str) and "://" in given):
        raise UsageError("--basemap-attribution applies to a tile URL. Add --basemap URL.")
    if isinstance(given, bool):
        return _of(xyzservices.providers[DEFAULT_PROVIDER], starts_on=given, is_muted=True)
    if isinstance(given, xyzservices.TileProvider):
        return _of(given, notes=(_KEY_NOTE,))
    if "://" in str(given):
        return _own_tiles(str(given), attribution)
    try:
        provider = xyzservices.providers.query_name(str(given))
    except ValueError:
        names = list(xyzservices.providers.flatten())
        family = [name for name in names if name.lower().startswith(f"{given}.".lower())]
        near = family or difflib.get_close_matches(str(given), names) or [DEFAULT_PROVIDER]
        raise UsageError(
            f"--basemap {given} is not a known provider. Give one such as "
            f"{listing(near[:3], joiner='or')}, or a URL such as {_EXAMPLE_URL}"
        ) from None
    is_strict = "//tile.openstreetmap.org/" in provider["url"]
    return _of(provider, notes=(_REFERER_NOTE,) if is_strict else ())


_KEY_NOTE = Note(
    "The basemap's URL is written into the page. Anyone who has it can read a key there."
)
_REFERER_NOTE = Note(
    "OpenStreetMap serves tiles to pages on a website, and may refuse a page opened from a file."
)


def _of(provider: Any, **how: Any) -> Basemap:
    if provider.requires_token():
        url = re.sub(r"<insert your[^>]*>", "KEY", provider.url.format_map(_Template(provider)))
        raise UsageError(
            f'{provider.name} needs a key. Put yours in its URL, as in --basemap "{url}" '
            f'--basemap-attribution "{provider.attribution}"'
        )
    options = {to: provider[name] for name, to in _LEAFLET_OPTIONS.items() if name in provider}
    credit = provider.get("html_attribution") or html.escape(provider.attribution)
    return Basemap(provider.url.format_map(_Template(provider)), credit, options, **how)


class _Template(dict[str, Any]):
    """Leaves the names that Leaflet fills in."""

    def __missing__(self, name: str) -> str:
        return f"{{{name}}}"


def _own_tiles(url: str, attribution: str | None) -> Basemap:
    names = set(re.findall(r"\{([^{}]*)\}", url.replace("{-y}", "{y}")))
    if not re.match(r"(?i)https?://[^/\s\[\]]+/", url) or names - {"s", "r"} != {"x", "y", "z"}:
        raise UsageError(
            "A --basemap URL starts with https:// and has {z}, {x} and {y}, with no other name in "
            f"braces but {{s}} and {{r}}, as in {_EXAMPLE_URL}"
        )
    credit = attribution or f"Basemap: {(urlsplit(url).hostname or '').removeprefix('{s}.')}"
    return Basemap(url, html.escape(credit), {"maxNativeZoom": 18}, notes=(_KEY_NOTE,))
