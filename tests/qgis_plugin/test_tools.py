"""Each algorithm, run inside QGIS, gives what the Python API gives."""

import json
import sys

import geopandas as gpd
import pytest

import geo_regress as gr
from geo_regress.options import MODELS, SearchOptions
from tests.support import STORES, close
from tests.support.contract import WRITTEN, fitted, formula, layer
from tests.support.qgis_driver import RefusedError

TEMPORARY = "TEMPORARY_OUTPUT"
REMEDY = "run: geo-regress qgis-plugin --install. Then restart QGIS."


@pytest.fixture
def path(tmp_path):
    (folder := tmp_path / "données d'été; 100%").mkdir()
    layer().to_file(folder / "région 1.gpkg")
    return folder / "région 1.gpkg"


def test_no_request_gets_through(qgis, tmp_path):
    (file := tmp_path / "page.txt").write_text("reached")
    assert qgis.fetch(file) == ["", [file.as_uri()]]


def test_every_model_and_option_is_offered_with_help(qgis):
    offered = qgis.algorithms()
    assert set(offered) == {*MODELS, "explore", "search", "predict"}
    declared = {name: model.options for name, model in MODELS.items()} | {"search": SearchOptions}
    for name, options in declared.items():
        parameters = offered[name]["parameters"]
        names = {member.name.rstrip("_").upper() for member, _ in options.declared()}
        assert names - set(parameters) == {"LAYER", "ENCODING"}
        assert all(parameters[each]["help"] for each in names & set(parameters))
        assert offered[name]["outputs"]["REPORT"] == "outputHtml"
    main = [name for name, each in offered["ols"]["parameters"].items() if not each["advanced"]]
    assert main[:6] == ["INPUT", "Y", "X", "FORMULA", "ORDER_BY", "DISTANCE_TO"]
    assert all(each["help"] for each in offered.values())


@pytest.mark.parametrize("model", MODELS)
def test_a_model_gives_the_numbers_of_the_api(qgis, model, path):
    response, _, predictors = formula(model).partition(" ~ ")
    done = qgis.run(model, INPUT=path, Y=response, X=predictors.split(" + "), OUTPUT=TEMPORARY)
    fit, output = fitted(model), qgis.table(done["layer"])
    for name in WRITTEN:
        close(output["values"][name], fit.features[name], 1e-6)
        assert output["aliases"][name] == fit.fields[name].label
    for name in ("n", "r2", "aicc", "rho", "lambda"):
        close(done.get(name.upper()), fit.statistics.get(name), 1e-6)
    close(done["MORAN_I"], fit.checks["moran"].statistic, 1e-6)
    assert (done["VERDICT"], output["renderer"]) == (fit.verdict, "RuleRenderer")


def test_options_files_log_and_progress(qgis, path):
    options = {"weights": "knn:5", "errors": "cluster:kind", "islands": "keep", "seed": 3}
    options |= {"where": "a > -1.5", "order_by": "b", "validate": True, "missing": ["-9", "-99"]}
    files = {"REPORT": "r é.html", "MAP": "m.html", "COEFFICIENTS": "c.csv", "OUTPUT": "o é.gpkg"}
    files = {name: str(path.with_name(file)) for name, file in files.items()}
    given = {name.upper(): value for name, value in options.items()} | files
    given |= {"EXTRA_FIELDS": "cluster\nleverage", "CONTEXT": [qgis.load(path, "Backdrop 1")]}
    done = qgis.run("ols", INPUT=path, FORMULA="y ~ a * b", **given)

    fit = gr.ols(path, "y ~ a * b", **options)
    assert {name: done[name] for name in files} == files
    close(done["DURBIN_WATSON"], fit.checks["durbin_watson"].statistic)
    close(done["MORAN_P"], fit.checks["moran"].p_value)
    written = gpd.read_file(files["OUTPUT"])
    close(written["leverage"], fit.features["leverage"])
    assert written["cluster"].dropna().tolist() == fit.features["cluster"].dropna().tolist()
    assert "geoRegress" in path.with_name("r é.html").read_text(encoding="utf-8")
    assert repr(fit).partition("\nNext, ")[0] in done["log"]
    assert "Fitting" in done["steps"]
    assert done["percents"] == sorted(done["percents"]) and len(set(done["percents"])) > 4


def test_from_the_python_console(qgis, path):
    done = qgis.run_in_console("ols", INPUT=path, FORMULA=formula("ols"), OUTPUT="memory:")
    close(done["R2"], fitted("ols").statistics["r2"])
    assert set(WRITTEN) < set(done["OUTPUT"]) and "REPORT" not in done


def test_explore(qgis, path):
    done = qgis.run("explore", INPUT=path, X=["a", "kind"], REPORT=TEMPORARY)
    assert repr(gr.explore(path, ["a", "kind"])) in done["log"]
    assert (done["N"], done["REPORT"][-5:]) == (len(layer()), ".html")


def test_search(qgis, path):
    done = qgis.run("search", INPUT=path, Y="y", X=["a", "b", "kind"], MAX_TERMS=2, MAX_P=0.01)
    found = gr.search(path, "y ~ a + b + kind", max_terms=2, max_p=0.01)
    assert (done["TRIED"], done["PASSED"]) == (found.tried, found.passed)
    assert done["BEST_FORMULA"] == found.recommended["formula"]


def test_one_tools_output_feeds_another_in_the_designer(qgis, path):
    results = qgis.search_then_fit(qgis.load(path), "y ~ a + b + kind")
    close(results["R2"], gr.search(path, "y ~ a + b + kind").fit().statistics["r2"])


def test_distances_a_saved_model_and_a_what_if(qgis, tmp_path):
    stores = qgis.load(f"{STORES}|layername=stores")
    stops = qgis.in_memory(qgis.load(f"{STORES}|layername=transit"), "Bus `stops`")
    given = {"INPUT": stores, "DISTANCE_TO": [stops]}
    done = qgis.run("ols", Y="sales", X=["income"], SAVE_MODEL=tmp_path / "m.json", **given)
    fit = gr.ols(STORES, "sales ~ income + distance(transit)")
    close(done["R2"], fit.statistics["r2"])

    change = "income = income * 1.1"
    done = qgis.run("predict", MODEL=done["SAVE_MODEL"], SET=change, OUTPUT=TEMPORARY, **given)
    close(qgis.table(done["layer"])["values"]["change"], fit.predict(set=change)["change"])


def test_a_layer_that_the_formula_names_adds_no_distance(qgis):
    stops = qgis.load(f"{STORES}|layername=transit", "stops")
    stores = f"{STORES}|layername=stores"
    done = qgis.run("ols", INPUT=stores, FORMULA="sales ~ count(stops, 1km)", DISTANCE_TO=[stops])
    close(done["R2"], gr.ols(STORES, "sales ~ count(transit, 1km)").statistics["r2"])


def test_cancel_stops_the_child(qgis, path):
    report = path.with_name("report.html")
    given = {"FORMULA": "y ~ a", "VALIDATE": True, "OUTPUT": TEMPORARY, "REPORT": report}
    done = qgis.run("spatial", INPUT=path, cancel_at="Reading", **given)
    assert (done["layer"], "R2" in done, report.exists()) == (None, False, False)
    assert not qgis.has_children()


def test_an_error_is_the_engines_one_message(qgis, path):
    with pytest.raises(gr.DataError) as expected:
        gr.ols(path, "y ~ kinds")
    with pytest.raises(RefusedError) as shown:
        qgis.run("ols", INPUT=path, FORMULA="y ~ kinds")
    assert str(shown.value) == str(expected.value)
    with pytest.raises(RefusedError, match=r"^Give the model in one way"):
        qgis.run("ols", INPUT=path, FORMULA="y ~ a", Y="y")


def test_a_missing_or_mismatched_engine_gets_a_remedy(qgis, path, tmp_path):
    (bare := tmp_path / "python").write_text(
        f'#!/bin/sh\nexec {json.dumps(sys.executable)} -S "$@"\n'
    )
    bare.chmod(0o755)
    for changes, cause in [
        ({"python": str(tmp_path / "gone")}, "Cannot start geo-regress with"),
        ({"python": str(bare)}, "No module named geo_regress"),
        ({"version": "0.0.1"}, f"now has {gr.__version__}"),
    ]:
        qgis.use_engine(**changes)
        with pytest.raises(RefusedError, match=cause) as shown:
            qgis.run("ols", INPUT=path, FORMULA="y ~ a")
        assert str(shown.value).endswith(REMEDY)
        assert not qgis.has_children()
