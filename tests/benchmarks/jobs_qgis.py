"""The plugin in a QGIS that is running already, against the command line as a whole process."""

import tempfile
from functools import partial
from pathlib import Path

from tests.benchmarks import layers
from tests.benchmarks.harness import Race, Run, command, job
from tests.support.qgis_driver import running_qgis


def plugin(qgis, path, in_memory, output):
    """From Run to the styled layer in the project."""
    layer = qgis.load(path)
    layer = qgis.in_memory(layer, "copy") if in_memory else layer
    with tempfile.TemporaryDirectory() as folder:
        output = Path(folder) / output if output else "TEMPORARY_OUTPUT"
        done = qgis.run("ols", INPUT=layer, FORMULA=layers.formula(), OUTPUT=output)
        assert done["layer"] and qgis.reset() == []
    return Run(done["seconds"], [done["R2"], done["MORAN_I"]])


@job
def qgis():
    """A ratio of 0.5 is twice the command line's time."""

    def answer(printed):
        return [printed["statistics"]["r2"], printed["checks"]["moran"]["statistic"]]

    routes = {
        "GeoPackage to temporary layer": (False, None),
        "memory layer to temporary layer": (True, None),
        "GeoPackage to GeoPackage": (False, "out.gpkg"),
    }
    with tempfile.TemporaryDirectory() as folder, running_qgis(Path(folder)) as running:
        for n in (3_000, 100_000):
            path = layers.file("polygons", n)
            for route, settings in routes.items():
                yield Race(
                    f"QGIS plugin, {n:,} polygons, {route}",
                    "our command line",
                    0.5,
                    partial(plugin, running, path, *settings),
                    command("ols", path, layers.formula(), "-o", "out.gpkg", answer=answer),
                )
