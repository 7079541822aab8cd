"""Both formats are read whole, and written as their specifications say."""

import json

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
import shapely
from pyproj import CRS

from geo_regress.layers.formats.parquet import _Wkb
from tests.support.layers import add_results, load, read, said, towns

RING = [[0, 1], [4, 1], [4, 4], [0, 1]]
HOLE = [[2, 1.5], [3, 2.5], [3, 1.5], [2, 1.5]]
QUOTED = [[str(x) for x in position] for position in HOLE]


def feature(kind="Polygon", coordinates=(RING, HOLE), **members):
    geometry = {"type": kind, "coordinates": coordinates}
    return {"type": "Feature", "properties": {"a": 1}, "geometry": geometry} | members


def collection(path, *features, **members):
    path.write_text(json.dumps({"type": "FeatureCollection", "features": features} | members))
    return path


@pytest.mark.parametrize(
    "odd",
    [
        feature(coordinates=[RING, QUOTED]),
        feature("MultiPolygon", [[RING, QUOTED]]),
        feature(coordinates=[RING, [[*position, None] for position in HOLE]]),
        feature(type="feature"),
        {name: value for name, value in feature().items() if name != "type"},
    ],
)
def test_what_gdal_would_drop_is_read(odd, tmp_path):
    path = collection(tmp_path / "a.geojson", feature(), odd)
    copy = load(add_results(path, tmp_path / "copy.gpkg").path)
    assert (
        shapely.equals(copy.geometry.to_numpy(), shapely.Polygon(RING, [HOLE])).tolist()
        == [True] * 2
    )
    add_results(path)
    written = json.loads(path.read_text())["features"][1]
    assert written["geometry"] == json.loads(json.dumps(odd["geometry"]))
    assert written["properties"]["residual"] == 1 / 3


@pytest.mark.parametrize(
    "odd",
    [
        feature("Circle", [1, 2]),
        feature("Point", [1]),
        feature("Point", [None, None]),
        feature("Point", ["n/a", "n/a"]),
        feature("Polygon", RING),
        feature("MultiPolygon", [RING]),
        feature(geometry="POINT (1 2)"),
    ],
)
def test_what_cannot_be_read_is_named(odd, tmp_path):
    path = collection(tmp_path / "a.geojson", feature(), odd)
    for outcome in (read(path), add_results(path, tmp_path / "copy.gpkg")):
        assert "geometry of feature 1 is not valid" in said(outcome)


def test_entries_that_are_no_features(tmp_path):
    point = {"type": "Point", "coordinates": [1, 2]}
    for strays in ([point], [None, point]):
        assert f"Passed over {len(strays)} entr" in said(
            read(collection(tmp_path / "a.geojson", feature(), *strays))
        )
    assert said(read(collection(tmp_path / "a.geojson", feature(), feature(geometry=None)))) == ""


@pytest.mark.parametrize(
    ("members", "is_short"),
    [
        ({"exceededTransferLimit": True}, True),
        ({"properties": {"exceededTransferLimit": True}}, True),
        ({"numberMatched": 9, "numberReturned": 1}, True),
        ({"numberMatched": 1, "numberReturned": 1, "exceededTransferLimit": False}, False),
    ],
)
def test_a_download_that_was_cut_short(members, is_short, tmp_path):
    assert (
        "server cut" in said(read(collection(tmp_path / "a.geojson", feature(), **members)))
    ) == is_short


@pytest.mark.parametrize("crs", [4326, "OGC:CRS84", 4979])
def test_geojson_in_wgs84_follows_rfc_7946(crs, tmp_path):
    shape = shapely.Polygon(
        [(179.123456789012, 1), (179, 4), (181, 4)], [[(179.5, 3), (179.9, 3.5), (179.5, 3.5)]]
    )
    frame = towns(1).set_geometry([shape], crs=crs)
    written = json.loads(add_results(frame, tmp_path / "a.geojson").path.read_text())
    polygon = shapely.geometry.shape(written["features"][0]["geometry"])
    assert "crs" not in written and polygon.equals(shape)
    assert polygon.exterior.is_ccw and not polygon.interiors[0].is_ccw


@pytest.mark.parametrize(
    ("described", "crs"),
    [
        ({"Type": "Geometry"}, "OGC:CRS84"),
        ({"Type": "Geography"}, "OGC:CRS84"),
        ({"Type": "Geometry", "crs": "srid:3857"}, 3857),
        ({"Type": "Geometry", "crs": "projjson:ours"}, 3857),
        ({"Type": "Geometry", "crs": CRS(3857).to_json()}, 3857),
    ],
)
@pytest.mark.parametrize("has_metadata", [False, True])
def test_parquets_own_geometry_type(described, crs, has_metadata, tmp_path):
    frame, path = towns().set_crs(crs, allow_override=True), tmp_path / "a.parquet"
    shapes = _Wkb(pa.binary(), described).wrap_array(pa.array(frame.geometry.to_wkb(), pa.binary()))
    metadata = {"ours": CRS(3857).to_json()}
    if has_metadata:
        column = {"encoding": "WKB", "geometry_types": [], "crs": CRS(crs).to_json_dict()}
        metadata["geo"] = json.dumps(
            {"version": "2.0.0", "primary_column": "shape", "columns": {"shape": column}}
        )
    table = pa.table({"price": frame["price"], "shape": shapes})
    with pq.ParquetWriter(path, table.schema, store_schema=False) as writer:
        writer.write_table(table)
        writer.add_key_value_metadata(metadata)
    before = json.loads(pq.read_metadata(path).schema.column(1).logical_type.to_json())
    assert before["Type"] == described["Type"]
    for output in (tmp_path / "copy.parquet", None):
        written = add_results(path, output).path
        layer = read(written)
        assert layer.crs == CRS(crs) and layer.stored_geometry.tolist() == frame.geometry.tolist()
        assert (
            json.loads(pq.read_metadata(written).schema.column(1).logical_type.to_json()) == before
        )
