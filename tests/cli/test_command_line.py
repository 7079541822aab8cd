import json
import shutil
import subprocess
import sys
from importlib.util import find_spec

import geopandas as gpd
import numpy as np
import pandas as pd
import pytest

import geo_regress as gr
from tests.support import EXAMPLES, STORES, STORES_FORMULA, close, run, run_json, scattered


@pytest.fixture(autouse=True)
def in_scratch_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    shutil.copy(STORES, "stores.gpkg")


def test_the_main_job_as_a_process(tmp_path):
    import statsmodels.formula.api as smf

    command = [sys.executable, "-m", "geo_regress", "ols", "stores.gpkg", STORES_FORMULA]
    command += ["--order-by", "opened", "-o", "fit.gpkg", "--map", "map.html"]
    done = subprocess.run(command, capture_output=True, text=True, check=True)
    lines = done.stdout.splitlines()
    assert done.stderr == ""
    assert "\x1b" not in done.stdout
    # Windows' shells share no way to continue the next command's line.
    assert max(map(len, lines[:-1] if sys.platform == "win32" else lines)) <= 80
    assert len(lines) <= 46
    written = gpd.read_file("fit.gpkg", layer="stores")
    theirs = smf.ols(STORES_FORMULA, written).fit()
    close(written["estimated"], theirs.fittedvalues)
    close(written["residual"], theirs.resid)
    close(written["std_resid"], theirs.get_influence().resid_studentized_internal)
    assert (tmp_path / "stores.gpkg").read_bytes() == STORES.read_bytes()
    assert "leaflet" in (tmp_path / "map.html").read_text()


@pytest.mark.parametrize("arguments", [["--help"], ["ols", "--help"], ["--version"]])
def test_help_needs_no_numpy(arguments):
    command = [sys.executable, "-X", "importtime", "-m", "geo_regress", *arguments]
    done = subprocess.run(command, capture_output=True, text=True, check=True)
    assert "geo-regress" in done.stdout
    assert "click" in done.stderr
    assert "numpy" not in done.stderr


def modules_loaded(*arguments):
    code = (
        "import sys; from geo_regress.cli import main; "
        "main(standalone_mode=False); print(*sys.modules)"
    )
    command = [sys.executable, "-c", code, *map(str, arguments)]
    return set(subprocess.run(command, capture_output=True, text=True, check=True).stdout.split())


def test_a_plain_fit_loads_only_what_it_needs(tmp_path):
    loaded = modules_loaded("ols", STORES, "sales ~ income", "-o", tmp_path / "fit.gpkg")
    assert "geo_regress.models.ols.fit" in loaded
    others = ["tasks.search", "tasks.compare", "tasks.explore", "tasks.predict", "models.saved"]
    others += ["models.glm", "models.autoregressive", "models.gwr", "layers.formats.parquet"]
    assert all(find_spec(f"geo_regress.{name}") for name in others)
    assert not loaded & {f"geo_regress.{name}" for name in others}
    assert not loaded & {"geo_regress.outputs.map", "geo_regress.outputs.report"}
    assert not loaded & {"folium", "jinja2", "libpysal", "scipy.stats"}


def test_the_classes_of_a_map_need_no_folium():
    code = "import sys, geo_regress.outputs.map; sys.exit('folium' in sys.modules)"
    subprocess.run([sys.executable, "-c", code], check=True)


@pytest.mark.parametrize(
    "arguments",
    [
        ["stores.gpkg", STORES_FORMULA + " + format * parking + frontage + manager_years"],
        ["stores.gpkg", "-y", "SALES", "-x", "parking", "--where", "format != 'it''s $HOME'"],
        [EXAMPLES / "countries.gpkg", "co2 ~ gdp + population + continent", "--missing", "-9"],
    ],
)
def test_the_next_command_runs(arguments):
    summary = run("ols", *arguments).stdout
    suggestion = summary[summary.rindex("  geo-regress") :].strip().removeprefix("geo-regress")
    line = f'"{sys.executable}" -m geo_regress{suggestion}'
    done = subprocess.run(line, shell=True, capture_output=True, check=False)
    assert (done.returncode, done.stderr) == (0, b"")


def test_the_next_python_call_runs():
    summary = repr(gr.ols("stores.gpkg", STORES_FORMULA, order_by="opened"))
    assert eval(summary[summary.rindex("gr.spatial") :]).checks["moran"].status == "pass"


def test_json_has_the_fixed_keys():
    record = run_json("ols", "stores.gpkg", STORES_FORMULA, "--in-place", "--prefix", "m_")
    assert (record["model"], record["formula"]) == ("ols", STORES_FORMULA)
    assert record["coefficients"][0].keys() >= {
        "term",
        "estimate",
        "std_error",
        "statistic",
        "p_value",
    }
    assert record["coefficients"][0]["standardised"] is None
    assert record["statistics"].keys() >= {"n", "r2", "adj_r2", "f_p_value", "aicc", "predicted_r2"}
    assert record["checks"]["moran"].keys() >= {"statistic", "z", "p_value", "status", "message"}
    assert record["fields"] == {
        name: f"m_{name}" for name in ("estimated", "residual", "std_resid")
    }


def test_a_second_run_adds_numbered_fields_or_replaces():
    arguments = ["ols", "stores.gpkg", "sales ~ income", "--in-place"]
    run_json(*arguments, "--where", "parking > 5", "--extra-fields", "leverage,cluster")
    first = gpd.read_file("stores.gpkg", layer="stores")
    assert (first["why_unused"].notna() == (first["parking"] <= 5)).all()
    assert (first["cluster"].isna() == first["leverage"].isna()).all()
    assert run_json(*arguments)["fields"]["residual"] == "residual_2"
    run_json(*arguments, "--replace-fields")
    last = gpd.read_file("stores.gpkg", layer="stores")
    assert last["residual"].equals(last["residual_2"])
    assert last["why_unused"].isna().all()


def test_tables():
    record = run_json(
        "ols", "stores.gpkg", STORES_FORMULA, "--coefficients", "c.csv", "--diagnostics", "d.csv"
    )
    close(pd.read_csv("c.csv")["estimate"], [row["estimate"] for row in record["coefficients"]])
    diagnostics = pd.read_csv("d.csv", index_col="name")
    close(diagnostics.loc["r2", "statistic"], record["statistics"]["r2"])
    assert diagnostics.loc["moran", "status"] == "fail"


def test_fields():
    text = run("fields", "stores.gpkg").stdout
    assert "transit: 40 features" in text
    assert max(map(len, text.splitlines())) <= 80
    income = gpd.read_file("stores.gpkg", layer="stores")["income"]
    listed = {row["field"]: row for row in run_json("fields", "stores.gpkg")["layers"][0]["fields"]}
    assert (listed["income"]["minimum"], listed["income"]["nulls"]) == (income.min(), 0)
    assert gr.fields("stores.gpkg").loc[("stores", "income"), "maximum"] == income.max()


def test_control_characters_stay_text():
    layer = scattered().assign(kind=["a", "\x1b[2Jb"] * 30)
    assert "\x1b" not in repr(gr.ols(layer, "y ~ kind"))


BAD_INPUT = {
    "unknown field": (["y ~ incme"], 1, "income"),
    "too few rows": (["y ~ a + b", "--where", "row < 3"], 1, "Too few rows"),
    "no rows": (["y ~ a", "--where", "row < 0"], 1, "--where"),
    "constant response": (["five ~ a"], 1, "five is constant"),
    "constant predictor": (["y ~ a + five"], 1, "five is constant"),
    "one level": (["y ~ a + kind", "--where", "kind = 'p'"], 1, "kind is constant"),
    "redundant": (["y ~ a + income + b + total"], 1, "a, b and total are redundant"),
    "empty cell": (["y ~ kind * I(row == 0)"], 1, "redundant|zero for every"),
    "log of zero": (["y ~ log(row)"], 1, "zero or negative for feature 1."),
    "division by zero": (["y ~ I(1 / row)"], 1, "feature 1"),
    "infinite": (["y ~ endless"], 1, "infinite for feature 3."),
    "text response": (["kind ~ a"], 1, "should hold a number"),
    "all null": (["y ~ nothing"], 1, "no values"),
    "negative weight": (["y ~ a", "--weight-by", "b"], 1, "negative"),
    "one cluster": (["y ~ a", "--errors", "cluster:five"], 1, "no clusters"),
    "code": (["y ~ I(__import__('os').remove('layer.gpkg'))"], 2, "formula"),
    "no formula": ([], 2, "formula"),
    "bad errors": (["y ~ a", "--errors", "hc9"], 2, "hc3"),
    "bad seed": (["y ~ a", "--seed", "x"], 2, "whole number"),
    "bad extra field": (["y ~ a", "--extra-fields", "cooks"], 2, "cooks_d"),
    "group without order": (["y ~ a", "--group-by", "kind"], 2, "--order-by"),
    "two destinations": (["y ~ a", "-o", "other.gpkg"], 2, "one of"),
    "map exists": (["y ~ a", "--map", "taken.html"], 1, "--overwrite"),
    "map has no folder": (["y ~ a", "--map", "none/map.html"], 1, "folder"),
    "map onto the layer": (["y ~ a", "--map", "layer.gpkg", "--overwrite"], 2, ".html"),
    "no weights file": (["y ~ a", "--weights", "none.gal"], 1, "none.gal"),
}


@pytest.mark.parametrize(("arguments", "status", "words"), BAD_INPUT.values(), ids=BAD_INPUT)
def test_bad_input_gets_one_message_and_changes_nothing(tmp_path, arguments, status, words):
    layer = (
        scattered().eval("total = a + 2 * b").assign(row=range(60), five=5, kind=["p", "q"] * 30)
    )
    endless = np.where(layer.index == 2, np.inf, layer["a"])
    layer.assign(income=layer.index**2, endless=endless, nothing=np.nan).to_file("layer.gpkg")
    (tmp_path / "taken.html").write_text("mine")
    before = {path: path.read_bytes() for path in tmp_path.iterdir()}
    done = run("ols", "layer.gpkg", *arguments, "--in-place")
    assert (done.exit_code, done.stdout) == (status, "")
    assert done.stderr.startswith("Error: ")
    assert done.stderr.count("\n") == 1
    assert any(word in done.stderr for word in words.split("|")), done.stderr
    assert {path: path.read_bytes() for path in tmp_path.iterdir()} == before


def test_outputs_are_checked_before_the_work():
    done = run("ols", "stores.gpkg", "sales ~ log(parking)", "-o", "stores.gpkg")
    assert "--in-place" in done.stderr


def test_json_is_strict_for_a_perfect_fit():
    scattered().eval("y = a + b").to_file("exact.gpkg")
    text = run(
        "ols", "exact.gpkg", "y ~ a + b", "--json", "-o", "out.shp", "--map", "m.html"
    ).stdout
    assert json.loads(text, parse_constant=pytest.fail)["statistics"]["r2"] == 1
