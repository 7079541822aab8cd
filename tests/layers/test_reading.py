"""Opening sources, and what a Layer holds."""

import json
import os
import struct
import zipfile

import geopandas
import numpy as np
import pandas as pd
import pyarrow as pa
import pyogrio.raw
import pytest
import shapely

from geo_regress.errors import DataError, UsageError
from geo_regress.layers import describe_layers, open_source, resolve_field, to_frame
from geo_regress.layers.formats import archives
from tests.support.layers import IN_PLACE, add_results, copy_case, read, results, said, save, towns

pytestmark = pytest.mark.filterwarnings("error")


def test_types_ids_and_digits_survive(tmp_path):
    table = read(copy_case("gpkg_field_types", tmp_path)).table
    assert table["lined"].dtype == "boolean"
    assert table.loc[1, "cell"] == 617700169958555647
    assert table.loc[1, "code"] == "000001"
    assert table.loc[1, "drilled"] == pd.Timestamp("1998-04-01")
    assert table.loc[1, "sampled"] == pd.Timestamp("2021-03-01T10:30+01:00")


@pytest.mark.parametrize(
    ("name", "first_ids"),
    [
        ("shp_deleted_records", [0, 1, 3]),
        ("gdb_aliases_domain", [3, 6, 9]),
        ("geojson_ids_null_geometry", ["school/100", "school/101", "school/102"]),
    ],
)
def test_the_index_is_the_feature_id(name, first_ids, tmp_path):
    assert read(copy_case(name, tmp_path), ["ID"]).table.index[:3].tolist() == first_ids


def test_the_only_layer_with_the_fields_is_taken(tmp_path):
    layer = read(copy_case("gpkg_project", tmp_path), ["price"], wanted=["PRICE", "area"])
    assert layer.name == "zones"
    assert "Used the layer zones" in said(layer)


def test_layers_are_listed_when_the_choice_is_open(tmp_path):
    path = copy_case("gpkg_two_layers_none_named", tmp_path)
    with pytest.raises(DataError, match=r"tracts_2010 and tracts_2020.*--layer"):
        open_source(path, wanted=["rent"])
    with pytest.raises(DataError, match="tracts_2010 or tracts_2020"):
        open_source(path, layer="tracts")
    assert open_source(path, layer="TRACTS_2020").name == "tracts_2020"


def test_fields_are_found_or_suggested(tmp_path):
    source = open_source(pd.DataFrame(columns=["Price ", "id", "ID", "income"]))
    assert resolve_field(source, "price") == "Price "
    assert resolve_field(source, "ID") == "ID"
    with pytest.raises(DataError, match="could be 'id' or 'ID'"):
        resolve_field(source, "Id")
    with pytest.raises(DataError, match="Did you mean 'income'"):
        resolve_field(source, "incme")
    with pytest.raises(DataError, match="'median_inc' or 'median_i_1'"):
        read(copy_case("shp_truncated_field_names", tmp_path), ["median_income_2020"])


@pytest.mark.parametrize("name", ["https://example.invalid/a.gpkg", "/vsizip/a.zip", "s3://b/a"])
def test_only_local_files(name):
    with pytest.raises(DataError, match="not a local file"):
        open_source(name)


@pytest.mark.parametrize("suffix", [*IN_PLACE, ".fgb", ".zip", ".xlsx", ".csv", ".json", ".abc"])
@pytest.mark.parametrize("data", [b"", b"\x00\x01\xff not a layer" * 20])
def test_rubbish_gets_a_message(suffix, data, tmp_path):
    path = tmp_path / f"broken{suffix}"
    path.write_bytes(data)
    with pytest.raises(DataError, match="broken"):
        read(path)


@pytest.mark.parametrize("suffix", [*IN_PLACE, ".fgb"])
@pytest.mark.parametrize("name", ["Größe 100% #1" + ("" if os.name == "nt" else "?"), "wow! a;b"])
def test_odd_paths(name, suffix, tmp_path):
    save(towns(), tmp_path / f"plain{suffix}")
    folder = tmp_path / name
    folder.mkdir()
    for part in tmp_path.glob("plain.*"):
        part.rename(folder / (name + part.suffix))
    add_results(folder / (name + suffix), folder / f"{name} copy.gpkg")
    layer = read(folder / f"{name} copy.gpkg")
    assert sorted(layer.table["price"]) == [0, 1.5, 3, 4.5, 6]
    assert layer.crs.equals(4326, ignore_axis_order=True)


@pytest.mark.parametrize(
    ("extension", "keep", "words"),
    [(".dbf", -60, "cut short"), (".shp", -9, "cut short"), (".shx", -8, "4 shapes but 5 records")],
)
def test_a_broken_shapefile_is_refused(extension, keep, words, tmp_path):
    path = save(towns(), tmp_path / "towns.shp")
    part = path.with_suffix(extension)
    part.write_bytes(part.read_bytes()[:keep])
    with pytest.raises(DataError, match=words):
        read(path)


def test_undecodable_definitions_get_a_message(tmp_path):
    crs = copy_case("shp_nulls", tmp_path).with_suffix(".prj")
    crs.write_bytes(crs.read_bytes().replace(b"Zone_32N", b"Gau\xdf").replace(b"500000", b"123"))
    with pytest.raises(DataError, match=r"\.prj file as UTF-8"):
        read(crs.with_suffix(".shp"))
    path = copy_case("gpkg_field_types", tmp_path)
    path.write_bytes(path.read_bytes().replace(b"CREATE TABLE", b"CREATE \xffABLE"))
    with pytest.raises(DataError, match="Cannot read"):
        read(path)


def undeclared(path):
    path.with_suffix(".cpg").unlink()
    data = bytearray(path.with_suffix(".dbf").read_bytes())
    data[29] = 0
    path.with_suffix(".dbf").write_bytes(data)
    return path


def test_an_undeclared_code_page_is_found_and_named(tmp_path):
    path = undeclared(copy_case("shp_cp1252_sidecars", tmp_path))
    assert read(path).table.loc[0, "Ort"] == "Mühlwiese"
    assert "read as cp1252" in said(read(path))
    assert "encoding" not in said(read(path, encoding="cp1252"))
    assert read(path, encoding="cp1251").table.loc[0, "Ort"] != "Mühlwiese"
    with pytest.raises(UsageError, match="--encoding"):
        read(path, encoding="klingon")


def test_undeclared_utf8_reads_and_undecodable_names_do_not_stop_a_fit(tmp_path):
    path = undeclared(save(towns().rename(columns={"age": "Höhe"}), tmp_path / "a.shp"))
    assert read(path, ["Höhe"]).table["Höhe"].sum() == 60
    path = save(towns().assign(name=list("ÄÖÜßé")), tmp_path / "b.shp", encoding="cp1252")
    path.with_suffix(".cpg").write_text("UTF-8")
    assert read(path, ["age"]).labels is None


def test_overflow_in_a_dbf_is_the_most_negative_double(tmp_path):
    path = save(towns(), tmp_path / "towns.shp")
    table = path.with_suffix(".dbf")
    cell = b"1.500000000000000".rjust(24)
    table.write_bytes(table.read_bytes().replace(cell, b"-1.79769313486232e+308".rjust(24)))
    assert read(path).table.loc[1, "price"] == np.finfo(float).min


def test_repeated_names_in_a_dbf(tmp_path):
    path = save(towns(), tmp_path / "towns.shp")
    table = path.with_suffix(".dbf")
    table.write_bytes(table.read_bytes().replace(b"age\0\0", b"price"))
    add_results(path)
    assert read(path, ["price_2", "residual"]).table.loc[3].tolist() == [13, 1]


def test_curves_are_straightened_only_for_the_analysis(tmp_path):
    arc = struct.pack("<BII6d", 1, 8, 3, 0, 0, 1, 1, 2, 0)
    path = tmp_path / "arcs.fgb"
    table = pa.table({"a": [1, 2], "shape": [arc, None]})
    pyogrio.raw.write_arrow(
        table,
        path,
        geometry_name="shape",
        geometry_type="Unknown",
        crs="EPSG:3857",
        SPATIAL_INDEX="NO",
    )
    line, missing = read(path).geometry
    assert line.length == pytest.approx(np.pi, rel=1e-3)
    assert missing is None
    add_results(path, tmp_path / "copy.gpkg")
    assert pyogrio.raw.read_arrow(tmp_path / "copy.gpkg")[1]["geom"].to_pylist() == [arc, None]
    assert "no curves" in said(add_results(path, tmp_path / "copy.parquet"))


def test_crs_can_be_absent_local_or_overridden(tmp_path):
    local = towns().set_crs('LOCAL_CS["site",UNIT["metre",1]]', allow_override=True)
    assert read(save(local, tmp_path / "local.gpkg")).crs is None
    assert read(towns(), crs="none").crs is None
    assert read(towns(), crs="EPSG:3857").crs.to_epsg() == 3857
    with pytest.raises(UsageError, match="--crs"):
        read(towns(), crs="EPSG:0")


def test_labels_come_only_from_a_naming_field():
    assert read(towns().rename(columns={"name": "TOWN_NAME"}), ["age"]).labels.iloc[1] == "town 1"
    assert read(towns().rename(columns={"name": "owner"}), ["age"]).labels is None


@pytest.mark.parametrize(
    "index", [list("aabbc"), pd.MultiIndex.from_product([["x"], range(5)]), [9, 7, 5, 3, 1]]
)
def test_frames_keep_their_index_and_are_not_changed(index):
    frame = towns().set_axis(index)
    original = frame.copy()
    layer = read(frame, ["price"], "age > 11")
    extended = to_frame(layer, results(5))
    assert layer.table.index.equals(frame.index)
    assert layer.selected.tolist() == [False, False, True, True, True]
    assert isinstance(extended, geopandas.GeoDataFrame)
    assert extended["residual"].iloc[3] == 1
    pd.testing.assert_frame_equal(extended[original.columns], original)
    pd.testing.assert_frame_equal(frame, original)


def test_to_frame_from_a_file_and_from_a_plain_table(tmp_path):
    frame = to_frame(read(copy_case("parquet_decimal_nullable", tmp_path), ["ID"]), results(30))
    assert {"tags", "cell", "residual", "geometry"} < set(frame.columns)
    assert frame.crs.to_epsg() == 25832
    assert type(to_frame(read(pd.DataFrame({"a": [1, 2]})), results(2))) is pd.DataFrame


def test_geoparquet_with_native_coordinates(tmp_path):
    path = save(towns(), tmp_path / "towns.parquet", geometry_encoding="geoarrow")
    add_results(path)
    assert read(path).geometry[2] == shapely.Point(2, 2)


def test_a_zip_may_hold_any_format_up_to_a_limit(tmp_path, monkeypatch):
    with zipfile.ZipFile(tmp_path / "data.zip", "w") as archive:
        archive.write(save(towns(), tmp_path / "towns.gpkg"), "deep/er/towns.gpkg")
    assert read(tmp_path / "data.zip").table["age"].sum() == 60
    monkeypatch.setattr(archives, "MAX_UNZIPPED_BYTES", 1000)
    with pytest.raises(DataError, match="over the limit"):
        read(tmp_path / "data.zip")


def test_geojson_lines_are_read_but_not_edited(tmp_path):
    path = tmp_path / "lines.json"
    path.write_text("\n".join(map(json.dumps, towns().iterfeatures())))
    assert len(read(path).table) == 5
    with pytest.raises(DataError, match="-o"):
        add_results(path)


def test_describing(tmp_path):
    zones, roads, visits = describe_layers(copy_case("gpkg_project", tmp_path))
    assert (zones.name, zones.geometry_type, zones.feature_count) == ("zones", "Polygon", 30)
    assert (roads.crs_name, visits.geometry_type) == ("ETRS89 / UTM zone 32N", None)
    assert zones.fields.loc["ID"].tolist() == ["integer", 0, 30, 1, 30]
    (tracts,) = describe_layers(copy_case("shp_numbers_as_text", tmp_path))
    assert tracts.fields.loc["INCOME", "type"] == "number as text"
    sheets = describe_layers(copy_case("xlsx_second_sheet", tmp_path), xy=("Longitude", "Latitude"))
    assert [sheet.geometry_type for sheet in sheets] == [None, "Point"]
