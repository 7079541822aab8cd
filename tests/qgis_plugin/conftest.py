"""One QGIS for all of these tests. A request for the network fails the test that made it."""

import os

import pytest

from tests.support import qgis_driver as driver

collect_ignore = ["inside"]


@pytest.fixture(scope="session")
def shared_qgis(tmp_path_factory):
    if not driver.is_installed():
        give_up = pytest.fail if os.environ.get("GEO_REGRESS_REQUIRE_TOOLS") else pytest.skip
        give_up(
            f"{driver.PYTHON} has no QGIS. Install python3-qgis, or set GEO_REGRESS_QGIS_PYTHON"
        )
    with driver.running_qgis(tmp_path_factory.mktemp("QGIS é")) as running:
        yield running


@pytest.fixture
def qgis(shared_qgis):
    yield shared_qgis
    assert shared_qgis.reset() == []
