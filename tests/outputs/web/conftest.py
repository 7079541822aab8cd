"""Real Chromium, cut off from the network. A script error or an outside request fails the test."""

import os
from itertools import count

import pytest

from geo_regress.outputs.map.backdrop import NO_BACKDROP
from geo_regress.outputs.map.page import map_page
from tests.support.map_driver import MapDriver
from tests.support.offline import CHROMIUM, launch_chromium, open_offline


@pytest.fixture(scope="package")
def chromium():
    if CHROMIUM is None:
        give_up = pytest.fail if os.environ.get("GEO_REGRESS_REQUIRE_TOOLS") else pytest.skip
        give_up("Chromium is not on PATH")
    with launch_chromium() as browser:
        yield browser


@pytest.fixture
def open_page(chromium, tmp_path):
    """Saves a page and opens it. With `has_links`, its blocked requests are not a failure."""
    contexts, problems, numbers = [], [], count()

    def open_text(html, *, has_links=False, width=1000, height=640, **device):
        path = tmp_path / f"page{next(numbers)}.html"
        path.write_text(html, encoding="utf-8")
        context = chromium.new_context(viewport={"width": width, "height": height}, **device)
        contexts.append(context)
        context.set_default_timeout(15_000)
        return open_offline(context, path, [] if has_links else problems, problems)

    yield open_text
    for context in contexts:
        context.close()
    assert problems == []


@pytest.fixture
def open_html(open_page):
    return lambda html, **options: MapDriver(open_page(html, **options))


@pytest.fixture
def open_map(open_html):
    def open_result(result, backdrop=NO_BACKDROP, **options):
        return open_html(map_page(result, backdrop), **options)

    return open_result
