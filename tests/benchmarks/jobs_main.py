"""The main job as a whole process, and its slowest parts alone."""

import shutil
from functools import partial

import geopandas as gpd
import numpy as np

import geo_regress as gr
from geo_regress.neighbours import Placement, Scheme
from geo_regress.stats.dependence.local_moran import local_moran
from tests.benchmarks import layers
from tests.benchmarks.harness import Race, call, command, job, script


def main_job(shape, n, target, suffix=".gpkg", count=6, with_map=False, extra=""):
    def answer(printed):
        return [
            *(row["estimate"] for row in printed["coefficients"]),
            printed["checks"]["moran"]["statistic"],
        ]

    def agree(ours, theirs):
        np.testing.assert_allclose(ours[:-1], theirs[:-1], rtol=1e-6)
        # The peer misses neighbours across rounding gaps, and projects longitude and latitude.
        np.testing.assert_allclose(ours[-1], theirs[-1], atol=2e-3)

    def path():
        return layers.file(shape, n, suffix, count, extra)

    page = ["map.html"] * with_map
    output = "out.gpkg" if suffix in (".xlsx", ".gdb") else f"out{suffix}"
    formula = layers.formula(count) + " + zone" * (extra == "300 levels")
    ours = [formula, "-o", output, *["--map"] * with_map, *page]
    extras = (
        f", {count} predictors" * (count != 6)
        + ", with map" * with_map
        + f", {extra}" * bool(extra)
    )
    return Race(
        f"Main job, {n:,} {shape}, {suffix}{extras}",
        "PySAL script",
        target,
        lambda: command("ols", path(), *ours, answer=answer)(),
        lambda: script("pysal_ols.py", path(), output, *page)(),
        agree,
    )


@job
def main():
    yield main_job("polygons", 3_000, 2)
    yield main_job("polygons", 100_000, 8)
    yield main_job("polygons", 100_000, 7, ".shp")
    yield main_job("polygons", 100_000, 10, with_map=True)


@job
def shapes():
    yield main_job("points", 50, 2)
    yield main_job("real tracts", 506, 2)
    yield main_job("detailed", 20_000, 2)
    yield main_job("lonlat", 100_000, 2)
    yield main_job("lines", 100_000, 2)
    yield main_job("points", 100_000, 2, count=50)
    yield main_job("points", 100_000, 2, extra="200 fields")
    yield main_job("points", 100_000, 2, extra="300 levels")


@job
def formats():
    for suffix in (".parquet", ".fgb", ".geojson", ".gdb", ".csv", ".xlsx"):
        yield main_job("points", 100_000, 2, suffix)


@job
def millions():
    yield main_job("points", 1_000_000, 10)

    def ours(n):
        arguments = [layers.formula(), "-o", "out.parquet"]
        return lambda: command(
            "ols",
            layers.file("points", n, ".parquet"),
            *arguments,
            answer=lambda printed: printed["statistics"]["residual_se"],
        )()

    # The layers differ, but their noise has one planted size.
    yield Race(
        "Main job, 10,000,000 points, .parquet",
        "our own million",
        1 / 12,
        ours(10_000_000),
        ours(1_000_000),
        lambda a, b: np.testing.assert_allclose([a, b], 1.25**0.5, rtol=0.01),
    )


@job
def neighbours():
    import pygeoda
    from libpysal.graph import Graph

    def ours(layer, scheme):
        def build():
            return Scheme.parse(scheme).links(
                Placement.of(layer.geometry.to_numpy(), layer.crs), None
            )

        return call(build, answer=lambda links: links.nnz)

    def pysal(builder, *arguments, **keywords):
        return call(builder, *arguments, **keywords, answer=lambda graph: graph.nonzero)

    def about_equal(a, b):
        np.testing.assert_allclose(a, b, rtol=1e-4)

    polygons, points = (
        gpd.read_file(layers.file(shape, 100_000)) for shape in ("polygons", "points")
    )
    opened = pygeoda.open(str(layers.file("polygons", 100_000, ".shp")))
    geoda = call(pygeoda.queen_weights, opened, answer=lambda w: w.mean_neighbors() * w.num_obs)
    queen = "Queen, 100,000 polygons", ours(polygons, "queen")
    yield Race(queen[0], "pygeoda", 3, queen[1], geoda, about_equal)
    yield Race(
        queen[0],
        "libpysal",
        10,
        queen[1],
        pysal(Graph.build_contiguity, polygons, False),
        about_equal,
    )
    geoda = call(pygeoda.rook_weights, opened, answer=lambda w: w.mean_neighbors() * w.num_obs)
    yield Race("Rook, 100,000 polygons", "pygeoda", 2, ours(polygons, "rook"), geoda, about_equal)
    for scheme, builder, argument in [
        ("knn:8", Graph.build_knn, 8),
        ("band:1200", Graph.build_distance_band, 1200),
        ("idw:1200", partial(Graph.build_distance_band, binary=False), 1200),
        ("delaunay", partial(Graph.build_triangulation, kernel="boxcar", clip=None), "delaunay"),
    ]:
        yield Race(
            f"{scheme}, 100,000 points",
            "libpysal",
            2,
            ours(points, scheme),
            pysal(builder, points, argument),
        )

    fit = gr.ols(polygons, layers.formula())
    residuals, weights = fit.features["residual"].to_numpy(), fit._problem.neighbours.matrix
    yield Race(
        "Local Moran, 100,000 polygons (ours 9,999 permutations, the peer 999)",
        "pygeoda",
        20,
        call(local_moran, residuals, weights, 0, answer=lambda local: local.statistic.mean()),
        call(
            pygeoda.local_moran,
            pygeoda.queen_weights(opened),
            list(residuals),
            answer=lambda local: np.mean(local.lisa_values()),
        ),
        lambda a, b: np.testing.assert_allclose(a, b, rtol=1e-3),
    )


@job
def writing():
    for suffix, target in ((".shp", 2), (".gpkg", 1)):
        source, output = (
            layers.file("polygons", 100_000, suffix),
            layers.FOLDER / "written" / f"out{suffix}",
        )
        fit = gr.ols(source, layers.formula())

        def rewrite(source=source, output=output, fit=fit):
            layer = gpd.read_file(source, use_arrow=True)
            new = {
                name: fit.features[name].to_numpy()
                for name in ("estimated", "residual", "std_resid")
            }
            layer.assign(**new).to_file(output, use_arrow=True)

        def afresh(write, output=output):
            shutil.rmtree(output.parent, ignore_errors=True)
            output.parent.mkdir()
            return call(write, answer=lambda _: gpd.read_file(output, rows=99)["residual"])()

        yield Race(
            f"Adding fields, 100,000 polygons, {suffix}",
            "read_file and to_file",
            target,
            lambda fit=fit, output=output: afresh(lambda: fit.write(output), output),
            lambda rewrite=rewrite, output=output: afresh(rewrite, output),
        )
