"""What an editor, a type checker and `help` know of the API."""

import doctest
import inspect
import re
import shutil
import subprocess
import sys

import pytest

import geo_regress as gr
from geo_regress.options import MODELS
from tests.support import ROOT, STORES, stubs

PUBLIC = {name: getattr(gr, name) for name in gr.__all__}
RESULTS = (gr.Fit, gr.Model, gr.Prediction, gr.Search, gr.Comparison, gr.Exploration)
METHODS = {
    f"{kind.__name__}.{name}": member
    for kind in RESULTS
    for name, member in inspect.getmembers(kind, inspect.isfunction)
    if not name.startswith("_")
}
FUNCTIONS = {name: each for name, each in PUBLIC.items() if inspect.isfunction(each)} | METHODS
CLASSES = {kind.__name__: kind for kind in (*RESULTS, gr.Check, gr.Note, gr.Dataset)}
DOCUMENTED = FUNCTIONS | CLASSES | {"Fit.verdict": gr.Fit.verdict}
RIGHT = """
import geo_regress as gr
fit = gr.ols("a.gpkg", "y ~ x", weights="knn:4", missing=[-9999], with_={"a": "b.shp"})
gr.gwr(gr.load_layer("a.gpkg", crs=4326), y="y", x=["x"], kernel="gaussian", bandwidth=40)
fit.write("b.gpkg", prefix="ols_", extra_fields="all")
fit.predict(set="x = 1", level=90).report("a.html", basemap=True)
gr.search("a.gpkg", "y ~ x", max_terms=2).fit(errors="hc3")
steps: list[gr.Step] = []
with gr.listening(steps.append):
    gr.fields("a.gpkg")
status: str = fit.checks["moran"].status
"""
WRONG = """\
gr.ols("a.gpkg", "y ~ x", wieghts="rook")
gr.olss("a.gpkg", "y ~ x")
fit.write("b.gpkg", prefx="ols_")
gr.gwr("a.gpkg", "y ~ x", kernel="gausian")
gr.ols("a.gpkg", "y ~ x", exposure="people")
gr.search("a.gpkg", "y ~ x", max_terms="many")
fit.predict(levl=90)
"""


def test_every_model_is_exported():
    assert set(MODELS) <= set(PUBLIC)


def test_the_generated_files_are_current():
    pytest.importorskip("ruff")
    stale = [path.name for path, text in stubs.files() if path.read_text("utf-8") != text]
    assert not stale, "Run python -m tests.support.stubs"


def test_mypy_refuses_each_slip_and_nothing_else(tmp_path):
    pytest.importorskip("mypy")
    (script := tmp_path / "script.py").write_text(RIGHT + WRONG)
    command = [sys.executable, "-m", "mypy", script, "--follow-imports=silent"]
    printed = subprocess.run(command, cwd=ROOT, capture_output=True, text=True).stdout
    first = RIGHT.count("\n") + 1
    refused = {int(line) for line in re.findall(r"script.py:(\d+): error", printed)}
    assert refused == set(range(first, first + WRONG.count("\n"))), printed


@pytest.mark.parametrize("name", FUNCTIONS)
def test_a_docstring_describes_each_parameter(name):
    text = inspect.getdoc(FUNCTIONS[name])
    section = text.partition("Parameters\n----------\n")[2].partition("\n\n")[0]
    heads = [line.partition(" : ")[0] for line in section.splitlines() if line[0] != " "]
    described = [each.strip("* ") for head in heads for each in head.split(",")]
    assert described == [p for p in inspect.signature(FUNCTIONS[name]).parameters if p != "self"]


@pytest.mark.parametrize("name", DOCUMENTED)
def test_a_docstrings_example_runs(name, tmp_path, monkeypatch):
    shutil.copy(STORES, tmp_path)
    monkeypatch.chdir(tmp_path)
    text = inspect.getdoc(DOCUMENTED[name])
    assert "Examples\n--------\n" in text
    example = doctest.DocTestParser().get_doctest(text, dict(CLASSES), name, None, 0)
    failed, attempted = doctest.DocTestRunner(optionflags=doctest.ELLIPSIS).run(example)
    assert attempted and not failed
