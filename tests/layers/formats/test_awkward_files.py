"""Every case keeps what it must, in place and in copies, and the checker notices damage."""

import numpy as np
import pytest

from geo_regress.errors import DataError
from tests.support import layers as support
from tests.support.layers import CASES, IN_PLACE, OUTPUTS, add_results, copy_case, read, said
from tests.support.preservation import assert_preserved, snapshot

PRESERVING = [name for name, case in CASES.items() if "must_preserve" in case["expect"]]
EDITABLE = [name for name in PRESERVING if CASES[name]["file"].lower().endswith(tuple(IN_PLACE))]


def prepare(name, folder):
    case = CASES[name]
    path = copy_case(name, folder)
    return path, case["layer"], snapshot(path, case["layer"], case["expect"]["must_preserve"])


def assert_has_results(path, layer):
    table = read(path, ["residual", "why_unused"], layer=layer).table
    residuals = table["residual"].astype("str").str.replace(",", ".").astype(float)
    np.testing.assert_array_equal(residuals, support.results(len(table)).values["residual"])
    assert table["why_unused"].dropna().tolist() == ["no price"]


@pytest.mark.parametrize("name", EDITABLE)
def test_in_place(name, tmp_path):
    path, layer, before = prepare(name, tmp_path)
    add_results(path, layer=layer)
    assert_preserved(before, path, layer)
    assert_has_results(path, layer)


@pytest.mark.parametrize("suffix", OUTPUTS)
@pytest.mark.parametrize("name", PRESERVING)
def test_copy(name, suffix, tmp_path):
    path, layer, before = prepare(name, tmp_path)
    output = tmp_path / f"copy{suffix}"
    add_results(path, output, layer=layer)
    layer = layer if path.suffix == suffix else None
    assert_preserved(before, output, layer)
    assert_has_results(output, layer)


@pytest.mark.parametrize("name", sorted(set(PRESERVING) - set(EDITABLE)))
def test_other_formats_refuse_in_place(name, tmp_path):
    path, layer, before = prepare(name, tmp_path)
    with pytest.raises(DataError, match="Write a copy with -o"):
        add_results(path, layer=layer)
    assert_preserved(before, path, layer)


@pytest.mark.parametrize(
    "name", ["shp_measured_lines", "gdb_aliases_domain", "parquet_decimal_nullable"]
)
def test_geopackages_pass_the_validator(name, tmp_path):
    path, layer, _ = prepare(name, tmp_path)
    add_results(path, tmp_path / "converted.gpkg", layer=layer)
    add_results(tmp_path / "converted.gpkg", tmp_path / "copy.gpkg")
    add_results(tmp_path / "copy.gpkg")
    assert support.validator_complaints(tmp_path / "copy.gpkg") == ""


@pytest.mark.parametrize("suffix", [".gpkg", ".shp", ".geojson", ".fgb", ".csv"])
def test_copies_open_in_ogrinfo(suffix, tmp_path):
    add_results(copy_case("shp_cp1252_sidecars", tmp_path), tmp_path / f"copy{suffix}")
    listing = support.ogrinfo(tmp_path / f"copy{suffix}")
    assert "= 0.33333333333333" in listing
    assert "Mühlwiese" in listing


@pytest.mark.parametrize(
    ("name", "suffix", "words"),
    [
        ("gpkg_project", ".gpkg", "also holds roads, layer_styles"),
        ("gpkg_project", ".shp", "ids are in the field zone_id"),
        ("gdb_aliases_domain", ".csv", "aliases of VALUE and USE"),
        ("shp_measured_lines", ".parquet", "measures (M)"),
        ("shp_cp1252_sidecars", ".parquet", ""),
        ("csv_semicolon_decimal_comma", ".shp", "Niederschlag to Niederschl"),
        ("geojson_ids_null_geometry", ".gpkg", "id to id_2"),
    ],
)
def test_a_copy_says_what_differs(name, suffix, words, tmp_path):
    path, layer, _ = prepare(name, tmp_path)
    notes = said(add_results(path, tmp_path / f"copy{suffix}", layer=layer))
    assert words in notes if words else not notes


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize(
    "name", ["shp_nulls", "gpkg_field_types", "geojson_ids_null_geometry", "shp_deleted_records"]
)
def test_the_checker_catches_saving_again_with_geopandas(name, tmp_path):
    path, layer, before = prepare(name, tmp_path)
    support.load(path).assign(residual=1.0).to_file(path)
    with pytest.raises((AssertionError, KeyError)):
        assert_preserved(before, path, layer)
