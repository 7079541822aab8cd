"""Names, destinations, and what each format must keep."""

import json
import sqlite3
from contextlib import closing

import geopandas
import numpy as np
import pandas as pd
import pyarrow.parquet as pq
import pytest
import shapely

from geo_regress.errors import DataError, UsageError
from geo_regress.layers import (
    check_destination,
    check_file,
    inputs_of,
    open_source,
    replacing,
    write_fields,
)
from tests.support.layers import (
    IN_PLACE,
    OUTPUTS,
    add_results,
    contents,
    copy_case,
    load,
    read,
    results,
    said,
    save,
    sql,
    symlink,
    towns,
)

pytestmark = pytest.mark.filterwarnings("error")


@pytest.fixture(params=IN_PLACE)
def editable(request, tmp_path):
    return save(towns(), tmp_path / f"towns{request.param}")


@pytest.mark.parametrize("suffix", IN_PLACE)
def test_a_clash_in_any_case_numbers_the_whole_set(suffix, tmp_path):
    path = save(towns().assign(RESIDUAL="mine"), tmp_path / f"towns{suffix}")
    written = add_results(path)
    reason = "why_unus_2" if suffix == ".shp" else "why_unused_2"
    assert written.names == {"residual": "residual_2", "why_unused": reason}
    assert "end in _2" in said(written)
    assert add_results(path).names["residual"] == "residual_3"
    assert set(load(path)["RESIDUAL"]) == {"mine"}


@pytest.mark.parametrize("suffix", IN_PLACE)
def test_replacing_changes_type_and_clears_old_reasons(suffix, tmp_path):
    path = save(towns().assign(RESIDUAL="old", why_unused="stale"), tmp_path / f"towns{suffix}")
    add_results(path, replace=True, reason=None)
    frame = load(path)
    assert frame["RESIDUAL"][3] == 1
    assert frame["why_unused"].isna().all()
    assert len(frame.columns) == 6


def test_the_models_own_fields_are_never_replaced(editable):
    add_results(editable)
    written = add_results(editable, replace=True, protected=["residual"], scale=2)
    assert load(editable).loc[3, ["residual", written.names["residual"]]].tolist() == [1, 2]


def test_a_prefix_and_no_empty_text_field(editable):
    assert add_results(editable, prefix="a_", reason=None).names == {"residual": "a_residual"}


def test_a_prefix_stays_text_or_is_refused(tmp_path):
    prefix = 'x" REAL; --'
    path = save(towns(), tmp_path / "towns.gpkg")
    add_results(path, prefix=prefix)
    assert load(path)[prefix + "residual"][3] == 1
    with pytest.raises(UsageError, match="--prefix"):
        add_results(path, tmp_path / "copy.shp", prefix=prefix)


def test_permissions_and_links_are_kept(editable, tmp_path):
    changed = editable.with_suffix(".dbf") if editable.suffix == ".shp" else editable
    changed.chmod(0o640)
    link = tmp_path / "elsewhere" / f"link{editable.suffix}"
    link.parent.mkdir()
    symlink(link, editable)
    mode = changed.stat().st_mode
    add_results(link)
    assert link.is_symlink()
    assert "residual" in load(editable)
    assert changed.stat().st_mode == mode


def test_the_input_is_never_an_output(editable, tmp_path):
    source = open_source(editable)
    link = tmp_path / f"link{editable.suffix}"
    link.hardlink_to(editable)
    for output in (editable, link, tmp_path / ".." / tmp_path.name / editable.name):
        with pytest.raises(DataError, match="--in-place"):
            check_destination(source, output, overwrite=True)
    for part in source.parts()[:1]:
        with pytest.raises(DataError, match="is the input"):
            check_file(part, inputs_of(source), overwrite=True)


@pytest.mark.parametrize("suffix", OUTPUTS)
def test_an_existing_output_needs_overwrite(suffix, tmp_path):
    output = tmp_path / f"copy{suffix}"
    add_results(towns(), output)
    with pytest.raises(DataError, match="--overwrite"):
        add_results(towns(7), output)
    add_results(towns(7), output, overwrite=True)
    assert len(read(output).table) == 7
    assert not list(tmp_path.glob(".*"))


def test_impossible_outputs(tmp_path):
    source = open_source(towns())
    with pytest.raises(DataError, match="does not exist"):
        check_destination(source, tmp_path / "missing" / "a.gpkg", overwrite=False)
    with pytest.raises(UsageError, match=r"\.gpkg"):
        check_destination(source, tmp_path / "a.xlsx", overwrite=False)
    with pytest.raises(UsageError, match="no file"):
        check_destination(source, None, overwrite=False)
    with pytest.raises(DataError, match="is a folder"):
        check_file(tmp_path, (), overwrite=True)
    with pytest.raises(DataError, match="--xy"):
        check_destination(
            open_source(pd.DataFrame({"a": [1]})), tmp_path / "a.shp", overwrite=False
        )


def test_replacing_leaves_the_old_file_on_failure(tmp_path):
    path = tmp_path / "map.html"
    path.write_text("old")
    with (
        pytest.raises(DataError, match="disk is full"),
        replacing(path, overwrite=True) as temporary,
    ):
        temporary.write_text("half")
        raise OSError(28, "No space left on device")
    assert [(file.name, file.read_text()) for file in tmp_path.iterdir()] == [("map.html", "old")]


def test_overwriting_a_shapefile_drops_stale_indexes_and_keeps_the_style(tmp_path):
    output = save(towns(9), tmp_path / "copy.shp")
    for extension in (".qix", ".sbn", ".qml", ".html"):
        output.with_suffix(extension).write_text("mine")
    add_results(copy_case("shp_nulls", tmp_path), output, overwrite=True)
    left = {path.suffix for path in tmp_path.glob("copy.*")}
    assert left == {".shp", ".shx", ".dbf", ".prj", ".qml", ".html"}
    add_results(copy_case("shp_cp1252_sidecars", tmp_path), output, overwrite=True)
    assert output.with_suffix(".qml").read_text() == "mine"


def test_reasons_are_written_in_the_shapefiles_code_page(tmp_path):
    path = copy_case("shp_cp1252_sidecars", tmp_path)
    add_results(path, reason="no Fläche")
    assert load(path)["why_unused"][0] == "no Fläche"


def test_a_full_shapefile_is_refused(tmp_path):
    wide = pd.DataFrame(1, index=range(5), columns=[f"f{n}" for n in range(254)])
    path = save(geopandas.GeoDataFrame(wide, geometry=towns().geometry), tmp_path / "wide.shp")
    before = contents(tmp_path)
    with pytest.raises(DataError, match="255 fields"):
        add_results(path)
    assert contents(tmp_path) == before


def test_mixed_geometry(tmp_path):
    frame = towns(2).set_geometry(
        [shapely.Point(1, 2), shapely.MultiPoint([(3, 4), (5, 6)])], crs=4326
    )
    add_results(frame, tmp_path / "points.shp")
    assert load(tmp_path / "points.shp").count_coordinates().tolist() == [1, 2]
    frame.loc[0, "geometry"] = shapely.box(0, 0, 1, 1)
    with pytest.raises(DataError, match="one kind of geometry"):
        add_results(frame, tmp_path / "mixed.shp")


@pytest.mark.parametrize("suffix", OUTPUTS)
def test_a_frame_with_awkward_columns(suffix, tmp_path):
    frame = towns(2).assign(
        fid=[7.5, 7.5],
        geom=["a", 1],
        wait=pd.to_timedelta([1, 2], "h"),
        kind=pd.Categorical(["x", None]),
        record=[{"a": 1}, None],
        nothing=None,
        centre=towns(2).geometry,
        huge=np.array([2**64 - 1, 0], "uint64"),
        when=pd.to_datetime(["2020-01-01T10:00+01:00", None]),
    )
    add_results(frame.set_axis(pd.Index(["p", "q"], name="key")), tmp_path / f"copy{suffix}")
    first = read(tmp_path / f"copy{suffix}").table.iloc[0].map(str)
    assert first[["key", "fid", "geom", "kind"]].tolist() == ["p", "7.5", "a", "x"]
    assert first[["centre", "huge"]].tolist() == ["POINT (0 0)", str(2**64 - 1)]
    assert pd.Timestamp(first["when"]) == pd.Timestamp("2020-01-01T09:00Z")


def test_geojson_is_reprojected_only_if_it_cannot_name_the_crs(tmp_path):
    frame = towns().to_crs("+proj=laea +lat_0=1 +lon_0=2")
    assert "longitude and latitude" in said(add_results(frame, tmp_path / "copy.geojson"))
    assert load(tmp_path / "copy.geojson").geometry.x.tolist() == pytest.approx(range(5), abs=1e-7)


def test_new_geoparquet_describes_its_geometry(tmp_path):
    add_results(copy_case("shp_measured_lines", tmp_path), tmp_path / "copy.parquet")
    geo = json.loads(pq.read_metadata(tmp_path / "copy.parquet").metadata[b"geo"])
    column = geo["columns"][geo["primary_column"]]
    assert (column["encoding"], column["geometry_types"]) == ("WKB", ["LineString Z"])
    assert column["crs"]["id"] == {"authority": "EPSG", "code": 25832}


@pytest.mark.parametrize("padding", [0, 20_000])
def test_geojson_keeps_its_text_and_matches_features_by_id(padding, tmp_path):
    features = [
        '{"type": "Feature", "id": 9, "geometry": null, "properties": {"a": 9.10 }}',
        '{"id": 2, "properties": null, "type": "Feature", "geometry": null}',
        '{"type": "Feature", "id": 5, "geometry": null}',
    ]
    path = tmp_path / "odd.geojson"
    start = f'{{"type": "FeatureCollection", "about": "{"x" * padding}",\n"features": ['
    path.write_text(start + ",\n".join(features) + "]}")
    layer = read(path)
    new = results(3, reason=None)
    new.values["residual"] = layer.table.index.to_numpy(float)
    write_fields(layer, new, None)
    assert path.read_text().startswith(start + features[0].replace("9.10", '9.10, "residual": 9.0'))
    written = json.loads(path.read_text())["features"]
    assert [feature["properties"]["residual"] for feature in written] == [9, 2, 5]


def test_triggers_neither_fire_nor_move(tmp_path):
    path = save(towns(), tmp_path / "towns.gpkg")
    sql(path, "CREATE TRIGGER stamp AFTER UPDATE ON TOWNS BEGIN UPDATE towns SET age = 0; END")
    triggers = "SELECT sql FROM sqlite_master WHERE type = 'trigger' AND tbl_name LIKE 'towns'"
    before = sql(path, triggers), sql(path, "SELECT last_change FROM gpkg_contents")
    add_results(path)
    assert sql(path, "SELECT sum(age) FROM towns") == [(60,)]
    assert sql(path, triggers) == before[0]
    assert sql(path, "SELECT last_change FROM gpkg_contents") > before[1]


def test_a_view_can_be_copied_but_not_changed(tmp_path):
    path = copy_case("gpkg_project", tmp_path)
    sql(path, "INSERT INTO gpkg_contents (table_name, data_type) VALUES ('dear_zones', 'features')")
    sql(path, "INSERT INTO gpkg_geometry_columns VALUES ('dear_zones','shape','POLYGON',25832,0,0)")
    with pytest.raises(DataError, match="is a view"):
        add_results(path, layer="dear_zones")
    add_results(path, tmp_path / "dear.gpkg", layer="dear_zones")
    assert load(tmp_path / "dear.gpkg")["price"].min() > 150


def test_overwrite_never_loses_other_layers(tmp_path):
    output = copy_case("gpkg_project", tmp_path)
    with pytest.raises(DataError, match=r"would lose.*roads"):
        add_results(towns(), output, overwrite=True)


def test_a_geopackage_open_in_wal_mode(tmp_path):
    path = copy_case("gpkg_project", tmp_path)
    output = tmp_path / "copy.gpkg"
    with closing(sqlite3.connect(path, isolation_level=None)) as other:
        other.executescript("PRAGMA journal_mode = WAL; UPDATE roads SET fid = 999 WHERE fid = 1")
        add_results(path, output, layer="zones")
        add_results(path, layer="zones")
        assert other.execute("SELECT count(residual) FROM zones").fetchone() == (29,)
    assert sql(output, "SELECT max(fid) FROM roads") == [(999,)]


def test_overwriting_a_geopackage_that_is_open_in_wal_mode(tmp_path):
    output = save(towns(), tmp_path / "copy.gpkg")
    with closing(sqlite3.connect(output, isolation_level=None)) as other:
        other.executescript("PRAGMA page_size = 1024; VACUUM; PRAGMA journal_mode = WAL")
        other.execute("DELETE FROM copy WHERE fid = 1")
        add_results(towns(7), output, overwrite=True)
        assert other.execute("SELECT count(*) FROM copy").fetchone() == (7,)
    assert sql(output, "PRAGMA integrity_check") == [("ok",)]


@pytest.mark.parametrize("suffix", OUTPUTS)
def test_a_layer_with_no_fields_of_its_own(suffix, tmp_path):
    for data in (towns()[["geometry"]], save(towns()[["geometry"]], tmp_path / "bare.gpkg")):
        add_results(data, tmp_path / f"copy{suffix}", overwrite=True)
        copy = read(tmp_path / f"copy{suffix}")
        assert (float(copy.table["residual"].iloc[3]), copy.geometry[3].x) == (1, 3)
        (tmp_path / f"copy{suffix}").unlink()


@pytest.mark.parametrize("suffix", [".gpkg", ".geojson", ".parquet", ".csv"])
def test_a_table_with_no_geometry(suffix, tmp_path):
    add_results(pd.DataFrame({"a": list("vwxyz")}), tmp_path / f"copy{suffix}")
    row = read(tmp_path / f"copy{suffix}").table.iloc[3]
    assert (row["a"], float(row["residual"])) == ("y", 1)


def test_leftover_parts_count_as_an_existing_shapefile(tmp_path):
    (tmp_path / "copy.prj").write_text("another file's")
    with pytest.raises(DataError, match=r"copy\.prj exists"):
        add_results(towns(), tmp_path / "copy.shp")
