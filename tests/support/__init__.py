"""Data and shortcuts that many tests use."""

import base64
import json
import re
import zlib
from functools import cache
from pathlib import Path

import geopandas as gpd
import numpy as np
import pandas as pd
import shapely
from click.testing import CliRunner
from scipy.sparse import eye_array
from scipy.sparse.linalg import spsolve

from geo_regress.cli import main

ROOT = Path(__file__).parents[2]
EXAMPLES = ROOT / "example_layers"
REFERENCE = ROOT / "tests" / "data" / "reference"
STORES = EXAMPLES / "stores.gpkg"
STORES_FORMULA = "sales ~ median_age + income + dist_retail + dist_transit"


@cache
def reference(name):
    return json.loads((REFERENCE / f"{name}.json").read_text(encoding="utf-8"))


def reference_frame(name):
    return gpd.read_file(REFERENCE / f"{name}.gpkg")


def close(actual, expected, rtol=1e-7, atol=1e-9):
    """Assert agreement, with None in `expected` standing for NaN."""
    actual, expected = np.array(actual, dtype=float), np.array(expected, dtype=float)
    np.testing.assert_allclose(actual, expected, rtol=rtol, atol=atol)


def run(*arguments):
    """Run the command line in this process. Anything but a clean exit is raised."""
    return CliRunner().invoke(main, list(map(str, arguments)), catch_exceptions=False)


def run_json(*arguments):
    done = run(*arguments, "--json")
    assert done.exit_code == 0, done.stderr
    return json.loads(done.stdout)


def refusal(*arguments):
    """The message of a command that must stop."""
    done = run(*arguments)
    assert done.exit_code in (1, 2) and not done.stdout, done.stdout
    return done.stderr


def estimates(record):
    return [row["estimate"] for row in record["coefficients"]]


def page_text(path):
    """All the text of a page, with its packed data opened."""
    text = path.read_text(encoding="utf-8")
    packed = re.findall(r'<script type="text/plain"[^>]*>([^<]*)', text)
    opened = (zlib.decompress(base64.b64decode(each), -15) for each in packed)
    return text + "".join(each.decode(errors="replace") for each in opened)


def made_up(geometry, crs="EPSG:32633", seed=0):
    """A synthetic layer on these shapes, where y = 1 + 2a - b + noise."""
    rng = np.random.default_rng(seed)
    a, b, noise = rng.normal(size=(3, len(geometry)))
    return gpd.GeoDataFrame(
        {"y": 1 + 2 * a - b + noise, "a": a, "b": b}, geometry=list(geometry), crs=crs
    )


def scattered(n=60, seed=0):
    xy = np.random.default_rng(seed + 1).uniform(0, 10_000, (n, 2)) + np.array([500_000, 5_000_000])
    return made_up(shapely.points(xy), seed=seed)


def squares(columns, rows, size=100, west=500_000, south=5_000_000):
    x, y = np.meshgrid(west + size * np.arange(columns), south + size * np.arange(rows))
    return shapely.box(x, y, x + size, y + size).ravel()


def neighbour_lists(fit):
    """Each used feature's neighbours, by position among the used features."""
    matrix = fit._problem.neighbours.matrix
    return [sorted(row.tolist()) for row in np.split(matrix.indices, matrix.indptr[1:-1])]


def notes_of(fit):
    return " ".join(map(str, fit.notes))


@cache
def lattice(side, weights):
    """Jittered squares, and their row-standardised weights by libpysal."""
    from libpysal.graph import Graph

    layer = gpd.GeoDataFrame(geometry=squares(side, side), crs="EPSG:32633")
    if weights == "queen":
        return layer, Graph.build_contiguity(layer, rook=False).transform("r").sparse
    jitter = np.random.default_rng(side).uniform(-45, 45, (len(layer), 2))
    layer.geometry = shapely.points(shapely.get_coordinates(layer.centroid) + jitter)
    return layer, Graph.build_knn(layer, int(weights[4:])).transform("r").sparse


def simulated(side, weights="queen", rho=0, lambda_=0, theta=0, uneven=False, seed=0):
    """A synthetic layer: y = rho Wy + 1 + 2a - b + theta Wa + u, and u = lambda Wu + noise."""
    layer, matrix = lattice(side, weights)
    a, b, noise = np.random.default_rng(seed).normal(size=(3, len(layer)))

    def spread(strength, push):
        return spsolve((eye_array(len(layer)) - strength * matrix).tocsc(), push)

    errors = spread(lambda_, noise * (np.abs(a) + 0.2 if uneven else 1))
    return layer.assign(y=spread(rho, 1 + 2 * a - b + theta * (matrix @ a) + errors), a=a, b=b)


def table(n=80, seed=0, columns="abcde"):
    """y = 1 + 2a - b + noise. The other fields, and the category g, do nothing."""
    rng = np.random.default_rng(seed)
    frame = pd.DataFrame(rng.normal(size=(n, len(columns))), columns=list(columns))
    y = 1 + 2 * frame["a"] - frame["b"] + rng.normal(size=n)
    return frame.assign(y=y, g=rng.permutation(np.resize(["p", "q", "r"], n)))
