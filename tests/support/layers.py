"""Small layers, and the steps that most tests of layers share."""

import json
import os
import shutil
import sqlite3
import subprocess
from contextlib import closing, suppress
from pathlib import Path

import geopandas
import numpy as np
import pandas as pd
import pytest
import shapely

from geo_regress.layers import NewFields, open_source, read_layer, write_fields

CASES_FOLDER = Path(__file__).parents[1] / "data" / "cases"
CASES = {case["case"]: case for case in json.loads((CASES_FOLDER / "cases.json").read_bytes())}
IN_PLACE = [".gpkg", ".shp", ".parquet", ".geojson"]
OUTPUTS = [*IN_PLACE, ".fgb", ".csv"]


def copy_case(name, folder):
    shutil.copytree(CASES_FOLDER / name, folder / name)
    return folder / CASES[name]["file"]


def towns(rows=5):
    numbers = np.arange(rows)
    return geopandas.GeoDataFrame(
        {"name": [f"town {n}" for n in numbers], "price": numbers * 1.5, "age": numbers + 10},
        geometry=shapely.points(numbers % 90, numbers % 70),
        crs=4326,
    )


def save(frame, path, **options):
    if path.suffix == ".parquet":
        frame.to_parquet(path, **options)
    else:
        frame.to_file(path, **options)
    return path


def load(path, **options):
    if path.suffix == ".parquet":
        return geopandas.read_parquet(path)
    return geopandas.read_file(path, **options)


def results(rows, *, scale=1.0, reason="no price", **options):
    """`residual` counts in thirds, and the first feature is unused."""
    values = pd.DataFrame(
        {
            "residual": np.r_[np.nan, np.arange(1, rows) / 3 * scale],
            "why_unused": pd.Categorical([reason] + [None] * (rows - 1)),
        }
    )
    return NewFields(values, {"residual": "residual", "why_unused": "why_unused"}, **options)


def read(data, fields=None, where=None, **options):
    source = open_source(data, **options)
    return read_layer(source, source.fields if fields is None else fields, where)


def add_results(data, output=None, *, layer=None, overwrite=False, **options):
    as_read = read(data, layer=layer)
    return write_fields(
        as_read, results(len(as_read.table), **options), output, overwrite=overwrite
    )


def said(outcome):
    return " ".join(map(str, outcome.notes))


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir() if path.is_file()}


def sql(path, statement):
    with closing(sqlite3.connect(path, isolation_level=None)) as database:
        return database.execute(statement).fetchall()


def symlink(link, target):
    with suppress(OSError):
        link.symlink_to(target)
    if not link.is_symlink():
        pytest.skip("Wine has no symbolic links, and Windows allows them only to some users.")
    return link


def _require(found, what):
    if not found and os.environ.get("GEO_REGRESS_REQUIRE_TOOLS"):
        pytest.fail(f"{what} is not installed")
    if not found:
        pytest.skip(f"{what} is not installed")


def ogrinfo(path):
    _require(shutil.which("ogrinfo"), "GDAL's ogrinfo")
    done = subprocess.run(["ogrinfo", "-ro", "-al", path], capture_output=True, check=False)
    assert done.returncode == 0 and b"ERROR" not in done.stderr, done.stderr
    return done.stdout.decode(errors="replace")


def validator_complaints(path):
    """GDAL's Python package belongs to the system's Python, not to ours."""
    python = shutil.which("python3", path=os.defpath)
    _require(python, "The system's Python")
    command = [python, "-m", "osgeo_utils.samples.validate_gpkg", path]
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    _require("No module named" not in done.stderr, "GDAL's GeoPackage validator")
    return done.stdout + done.stderr if done.returncode else ""
