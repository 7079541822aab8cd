"""Keeping a layer between fits, pickling results, following progress, and cancelling."""

import pickle
import shutil
import threading
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context

import geopandas as gpd
import pytest

import geo_regress as gr
from geo_regress import layers
from geo_regress.options import MODELS
from tests.support import STORES, STORES_FORMULA, close, notes_of, run, run_json
from tests.support.contract import formula, layer


@pytest.mark.parametrize("model", MODELS)
def test_a_pickled_fit_does_all_that_the_fit_does(model):
    fit = getattr(gr, model)(layer(), formula(model))
    fit.explain()  # What it has worked out since must pickle too.
    again = pickle.loads(pickle.dumps(fit))
    assert (repr(again), again.to_dict()) == (repr(fit), fit.to_dict())
    assert again.explain().equals(fit.explain())
    close(again.predict(set="a = a + 1")["change"], fit.predict(set="a = a + 1")["change"])
    assert again.to_geodataframe().equals(fit.to_geodataframe())


@pytest.mark.parametrize("suffix", [".gpkg", ".shp", ".shp.zip", ".geojson", ".parquet", ".csv"])
def test_a_pickled_fit_of_any_file_writes_its_fields(suffix, tmp_path):
    path, frame = tmp_path / f"in{suffix}", layer()
    {".parquet": frame.to_parquet, ".csv": frame.to_csv}.get(suffix, frame.to_file)(path)
    again = pickle.loads(pickle.dumps(gr.ols(path, "y ~ a")))
    written = gpd.read_file(again.write(tmp_path / "out.gpkg").path)
    close(written["residual"], gr.ols(frame, "y ~ a").features["residual"])


def test_the_other_results_pickle():
    fit = gr.ols(STORES, "sales ~ income")
    others = gr.search(STORES, STORES_FORMULA), gr.explore(STORES, "sales"), gr.compare(fit, fit)
    for found in (*others, fit.to_model(), fit.predict()):
        assert repr(pickle.loads(pickle.dumps(found))) == repr(found)


def test_fits_come_back_from_other_processes():
    stores = gr.load_layer(STORES, layer="stores")
    with ProcessPoolExecutor(1, get_context("spawn")) as pool:
        fit = pool.submit(gr.lag, stores, STORES_FORMULA).result()
    close(fit.coefficients, gr.lag(STORES, STORES_FORMULA).coefficients)


def test_a_kept_layer_is_read_and_linked_once(monkeypatch):
    stores, steps = gr.load_layer(STORES, layer="stores"), []
    gr.ols(stores, STORES_FORMULA)
    expected = gr.error(STORES, "sales ~ income").coefficients
    monkeypatch.setattr(layers, "read_layer", lambda *_: pytest.fail("It was read again."))
    with gr.listening(steps.append):
        close(gr.error(stores, "sales ~ income").coefficients, expected)
    assert gr.Step("Fitting") in steps and gr.Step("Finding neighbours") not in steps


@pytest.mark.parametrize(
    "options",
    [
        {"weights": "knn:4"},
        {"weights_style": "raw"},
        {"where": "a > 0"},
        {"missing": "b=0"},
        {"order_by": "b"},
        {"crs": "EPSG:32634"},
    ],
)
def test_a_kept_layer_answers_as_a_fresh_one_does(options):
    frame = layer().assign(b=layer()["b"].round())
    kept = gr.load_layer(frame)
    for keywords in ({}, options, {}, options):
        fit, fresh = (gr.ols(data, "y ~ a + b", **keywords) for data in (kept, frame))
        assert (fit.to_dict(), notes_of(fit)) == (fresh.to_dict(), notes_of(fresh))


@pytest.mark.parametrize("suffix", [".gpkg", ".shp", ".shp.zip"])
def test_a_kept_layer_follows_its_file(suffix, tmp_path):
    layer().to_file(path := tmp_path / f"in{suffix}")
    before = gr.ols(kept := gr.load_layer(path), "y ~ a").coefficients["estimate"]
    if suffix == ".shp.zip":  # GDAL does not write over one.
        path.unlink()
    layer().assign(y=2 * layer()["y"]).to_file(path)
    close(gr.ols(kept, "y ~ a").coefficients["estimate"], 2 * before)
    with pytest.raises(gr.UsageError, match="is the layer in, not other"):
        gr.ols(kept, "y ~ a", layer="other")


def test_a_kept_layer_goes_wherever_a_layer_does(tmp_path):
    gpd.read_file(STORES, layer="transit").to_file(path := tmp_path / "stops.gpkg")
    kept, text = gr.load_layer(path), "sales ~ distance(stops)"
    assert gr.fields(kept).equals(gr.fields(path))
    fit = gr.ols(STORES, text, with_={"stops": kept})
    close(
        fit.predict()["estimated"],
        gr.ols(STORES, text, with_={"stops": path}).features["estimated"],
    )
    assert fit.report(tmp_path / "page.html", context=kept).exists()
    with pytest.raises(gr.DataError, match=r"stops\.gpkg"):
        fit.write(path, overwrite=True)
    path.rename(tmp_path / "moved.gpkg")
    with pytest.raises(gr.DataError, match="no longer exists"):
        gr.explore(kept)


def test_a_source_cannot_be_changed():
    with pytest.raises(AttributeError, match="immutable"):
        gr.load_layer(layer()).source.name = "other"


@pytest.mark.parametrize("at", ["Reading stores", "Checking assumptions", "Writing the new fields"])
def test_a_cancelled_task_changes_nothing(at, tmp_path):
    path, cancel = shutil.copy(STORES, tmp_path), threading.Event()

    def listener(step):
        if step.label == at:
            cancel.set()

    with pytest.raises(gr.Cancelled), gr.listening(listener, cancel):
        gr.ols(path, STORES_FORMULA).write(in_place=True)
    assert [file.read_bytes() for file in tmp_path.iterdir()] == [STORES.read_bytes()]
    assert gr.ols(path, STORES_FORMULA).statistics["n"] == 300


def test_no_hints_keeps_only_the_step_that_a_check_calls_for(tmp_path):
    assert "Next, to act on" in run_json("ols", STORES, STORES_FORMULA, "--no-hints")["summary"]
    layer().drop(columns="geometry").to_csv(path := tmp_path / "in.csv")
    assert "Next, to see" in run("ols", path, "a ~ 1").stdout
    assert "Next" not in run("ols", path, "a ~ 1", "--no-hints").stdout
