"""The plugin works on what QGIS shows, and gives the original fields back as they were."""

import sqlite3
from contextlib import closing

import geopandas as gpd
import numpy as np
import pandas as pd
import pytest
import shapely

import geo_regress as gr
from tests.support import close, scattered
from tests.support.qgis_driver import RefusedError

MODEL = {"Y": "y", "X": ["a", "b"]}
TO_NEW_LAYER = {"OUTPUT": "TEMPORARY_OUTPUT", **MODEL}


@pytest.fixture
def frame():
    return scattered(40).assign(code=np.arange(40))


@pytest.fixture
def path(frame, tmp_path):
    frame.to_file(tmp_path / "sites.gpkg")
    return tmp_path / "sites.gpkg"


def residuals(frame, formula="y ~ a + b"):
    return gr.ols(frame, formula).features["residual"]


def test_a_selection(qgis, frame, path):
    layer = qgis.load(path)
    qgis.call(layer, "selectByExpression", "a > -0.5")
    output = qgis.table(qgis.run("ols", INPUT=layer, selected=True, **TO_NEW_LAYER)["layer"])
    chosen = frame[frame["a"] > -0.5]
    assert output["values"]["code"] == chosen["code"].tolist()
    close(output["values"]["residual"], residuals(chosen))


def test_a_filter_and_messages_with_the_layers_own_ids(qgis, frame, path):
    frame.assign(a=frame["a"].mask(frame["code"] == 30)).to_file(path)
    layer = qgis.load(path)
    qgis.call(layer, "setSubsetString", "code >= 10")
    done = qgis.run("ols", INPUT=layer, **MODEL)
    assert (done["N"], "Dropped feature 31:" in done["log"]) == (29, True)


def test_unsaved_edits(qgis, frame, path, tmp_path):
    layer = qgis.load(path)
    new, place = {"y": 3.0, "a": 1.0, "b": 0.5, "code": 99}, shapely.Point(500_100, 5_000_100)
    qgis.edit(layer, change=[1, "y", 25.0], delete=2, add=new, at=place.wkt)
    done = qgis.run("ols", INPUT=layer, OUTPUT=tmp_path / "out.gpkg", **MODEL)
    frame.loc[0, "y"] = 25
    edited = pd.concat([frame.drop(1), gpd.GeoDataFrame([new], geometry=[place], crs=frame.crs)])
    output = qgis.table(done["layer"])["values"]
    assert (output["code"], output["fid"][:2]) == (edited["code"].tolist(), [1, 3])
    close(output["residual"], residuals(edited.reset_index(drop=True)))
    assert qgis.call(layer, "isModified")
    assert len(qgis.table(qgis.load(path))["shapes"]) == len(frame)


def test_joined_and_virtual_fields_and_the_key(qgis, frame, path, tmp_path):
    close(
        qgis.run("ols", INPUT=path, Y="y", X=["fid"])["R2"],
        gr.ols(frame, "y ~ code").statistics["r2"],
    )
    frame["rent"] = np.sin(frame["code"])
    frame[["code", "rent"]][::-1].to_csv(tmp_path / "rents.csv", index=False)
    layer = qgis.load(path)
    qgis.join(
        layer,
        qgis.load(f"{(tmp_path / 'rents.csv').as_uri()}?geomType=none", "rents", "delimitedtext"),
        "code",
    )
    qgis.add_virtual_field(layer, "a `squared`", "a * a")
    done = qgis.run("ols", INPUT=layer, **TO_NEW_LAYER | {"X": ["joined_rent", "a `squared`"]})
    close(qgis.table(done["layer"])["values"]["residual"], residuals(frame, "y ~ rent + I(a^2)"))


def test_a_prediction_for_a_layer_with_no_fields(qgis, frame, path, tmp_path):
    fit = gr.ols(path, "y ~ distance(stops)", with_={"stops": frame[:3]})
    frame[:3].to_file(stops := tmp_path / "stops.gpkg")
    sites = qgis.load("Point?crs=EPSG:32633", "sites", "memory")
    qgis.edit(sites, add={}, at=frame.geometry[9].wkt)
    given = {"MODEL": fit.save_model(tmp_path / "m.json"), "OUTPUT": "TEMPORARY_OUTPUT"}
    done = qgis.run("predict", INPUT=sites, DISTANCE_TO=[qgis.load(stops, "stops")], **given)
    close(qgis.table(done["layer"])["values"]["estimated"], fit.features["estimated"].iloc[[9]])


def test_a_database_layer_and_a_table(qgis, frame, tmp_path):
    frame.to_file(file := tmp_path / "sites.sqlite", driver="SQLite", SPATIALITE="YES")
    layer = qgis.load(f"dbname='{file}' table=\"sites\" (geometry)", "1: sites", "spatialite")
    frame.drop(columns="geometry").to_csv(tmp_path / "t.csv", index=False)
    table = qgis.load(f"{(tmp_path / 't.csv').as_uri()}?geomType=none", "т", "delimitedtext")
    for each in (layer, table):
        done = qgis.run("ols", INPUT=each, **TO_NEW_LAYER)
        close(qgis.table(done["layer"])["values"]["residual"], residuals(frame))


@pytest.mark.parametrize(("in_memory", "file"), [(False, None), (True, None), (False, "o.gpkg")])
def test_the_original_fields_are_kept_exactly(qgis, frame, path, in_memory, file):
    bow_tie = shapely.Polygon([(0, 0), (9, 9), (9, 0), (0, 9)])
    frame.geometry = [shapely.affinity.translate(bow_tie, p.x, p.y) for p in frame.geometry]
    frame.assign(
        big=pd.array([2**62 + 1, None] * 20, "Int64"),
        seen=pd.date_range("2024-01-01 10:30", periods=40),
        is_open=[True, False] * 20,
        Residual=["naïve", None, "", "007"] * 10,
        feature_id=7,
    ).to_file(path)
    layer = qgis.in_memory(qgis.load(path), "gpkg copy") if in_memory else qgis.load(path)
    qgis.call(layer, "setFieldAlias", 1, "Yield")
    before = qgis.table(layer)
    output = path.with_name(file) if file else "TEMPORARY_OUTPUT"
    after = qgis.table(qgis.run("ols", INPUT=layer, OUTPUT=output, **MODEL)["layer"])
    for part in ("types", "values", "aliases"):
        assert list(after[part].items())[: len(before[part])] == list(before[part].items())
    assert after["shapes"] == before["shapes"]
    close(after["values"]["residual_2"], residuals(frame))


@pytest.mark.parametrize(("suffix", "name"), [(".gpkg", "ols_residual"), (".shp", "ols_residu")])
def test_fields_added_to_the_input_can_be_undone_or_saved(qgis, frame, tmp_path, suffix, name):
    frame.to_file(path := tmp_path / f"sites{suffix}")
    layer = qgis.load(path)
    before, given = qgis.table(layer), {"INPUT": layer, "ADD_TO_INPUT": True, "PREFIX": "ols_"}
    qgis.run("ols", **given, **MODEL)
    added = qgis.table(layer)
    close(added["values"][name], residuals(frame))
    assert (added["aliases"][name], added["renderer"]) == (f"Residual ({name})", "singleSymbol")
    qgis.undo(layer)
    assert qgis.table(layer) == before

    qgis.run("ols", **given, **MODEL)
    assert qgis.call(layer, "commitChanges")
    qgis.call(layer, "selectByExpression", "code < 30")
    qgis.run("ols", **given, **MODEL, selected=True, REPLACE_FIELDS=True)
    assert qgis.call(layer, "commitChanges")
    close(qgis.table(qgis.load(path))["values"][name], residuals(frame[:30]).reindex(frame.index))


def test_what_would_lose_work_is_refused(qgis, path):
    with pytest.raises(RefusedError, match="only to a layer of the open project"):
        qgis.run("ols", INPUT=path, ADD_TO_INPUT=True, **MODEL)
    with pytest.raises(RefusedError, match="is the input"):
        qgis.run("ols", INPUT=path, OUTPUT=path, **MODEL)
    qgis.call(layer := qgis.load(path), "setReadOnly", True)
    with pytest.raises(RefusedError, match="cannot take the new fields"):
        qgis.run("ols", INPUT=layer, ADD_TO_INPUT=True, **MODEL)


def test_no_output_replaces_a_layer_that_is_read(qgis, frame, path, tmp_path):
    frame[:3].to_file(stops := tmp_path / "stops.gpkg")
    frame.drop(columns="geometry").to_csv(table := tmp_path / "t.csv", index=False)
    in_file = f"ogr:dbname='{path}' table=\"{{}}\" (geom)".format
    for given in (
        {"INPUT": path, "OUTPUT": path.with_suffix("")},
        {"INPUT": path, "OUTPUT": in_file("Sites")},
        {"INPUT": path, "OUTPUT": stops, "DISTANCE_TO": [qgis.load(stops)]},
        {"INPUT": table, "COEFFICIENTS": table},
        {"INPUT": path, "OUTPUT": stops, "WITH": f"stops={stops}"},
        {"INPUT": path, "OUTPUT": stops, "CONTEXT": [qgis.load(stops)], "MAP": tmp_path / "m.html"},
    ):
        with pytest.raises(RefusedError, match="is the input"):
            qgis.run("ols", **given, **MODEL)
    model = gr.ols(path, "y ~ distance(stops)", with_={"stops": stops}).save_model(
        tmp_path / "m.json"
    )
    with pytest.raises(RefusedError, match="is the input stops"):
        qgis.run("predict", INPUT=path, MODEL=model, OUTPUT=stops)
    assert qgis.run("ols", INPUT=path, OUTPUT=in_file("fit"), **MODEL)["layer"]
    assert list(gpd.list_layers(path)["name"]) == ["sites", "fit"]


@pytest.mark.parametrize("other", [None, "layer", "style", "qgis_projects"])
def test_a_new_geopackage_gets_the_input_alone(qgis, frame, path, other):
    if other == "layer":
        frame.to_file(path, layer="private")
    elif other == "qgis_projects":
        with closing(sqlite3.connect(path)) as database:
            database.execute("CREATE TABLE qgis_projects (name TEXT PRIMARY KEY, content BLOB)")
    layer = qgis.load(f"{path}|layername=sites")
    if other == "style":
        qgis.save_own_style(layer)
    done = qgis.run("ols", INPUT=layer, OUTPUT=(output := path.with_name("out.gpkg")), **MODEL)
    assert qgis.table(done["layer"])["renderer"] == "RuleRenderer"
    tables = ["out"] if other else ["sites", "layer_styles"]
    assert list(gpd.list_layers(output)["name"]) == tables


def test_a_long_name_is_not_cut_to_a_new_fields_name(qgis, frame, path):
    frame.assign(ols_residual=7.0, ols_residual_old=8.0).to_file(path)
    done = qgis.run("ols", INPUT=path, OUTPUT=path.with_suffix(".shp"), PREFIX="ols_", **MODEL)
    output = qgis.table(done["layer"])["values"]
    close(output["ols_residu"], residuals(frame))
    assert (output["ols_resi_1"][0], output["ols_resi_2"][0]) == (7, 8)


@pytest.mark.parametrize(("place", "step"), [(2, 1), (0, 2)], ids=["not first", "repeated"])
def test_a_field_called_fid_that_cannot_be_a_key_is_kept(qgis, frame, tmp_path, place, step):
    frame.insert(place, "fid", frame["code"] // step + 100)
    frame.to_file(path := tmp_path / "sites.shp")
    done = qgis.run("ols", INPUT=path, OUTPUT=tmp_path / "out.gpkg", **MODEL)
    output = qgis.table(done["layer"])["values"]
    for name in ("fid", "y", "a", "b", "code"):
        close(output[name], frame[name])
    close(output["residual"], residuals(frame))
