"""A page holds no excluded feature, no private name and no folder."""

import html
import logging
import re
import shlex
from pathlib import Path

import pandas as pd
import pytest
import shapely
import xyzservices

import geo_regress as gr
from geo_regress.options import MODELS
from geo_regress.outputs.map.basemap import choose_basemap
from tests.support import page_text, refusal, run, run_json, scattered, simulated

OURS = "client = 'ours'"


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def frame():
    """The last 20 belong to another client, and one of those has no real location."""
    frame = simulated(10, "knn:8", rho=0.4).assign(client=["ours"] * 80 + ["SECRET"] * 20)
    frame["name"] = frame["client"] + frame.index.astype(str)
    frame["kind"] = frame["client"].where(frame.index >= 80, pd.Series(["p", "q"] * 50))
    frame["day"], frame["events"], frame["is_up"] = (
        range(100),
        (frame["y"] ** 2).round(),
        frame["b"] + frame["y"] % 3 > 1.5,
    )
    frame.loc[99, "geometry"] = shapely.Point(0, 0)
    return frame


def unique_parts(path):
    """The data that a page's map and charts are drawn from."""
    text = page_text(Path(path))
    return text[text.index("</html>") :]


@pytest.mark.parametrize("model", MODELS)
def test_a_map_is_that_of_the_selected_features_alone(model, frame):
    formula = {"poisson": "events", "negbin": "events", "logistic": "is_up"}.get(
        model, "y"
    ) + " ~ a + kind"
    for name, data, where in (("all", frame, OURS), ("ours", frame[:80], None)):
        fit = getattr(gr, model)(data, formula, where=where, order_by="day")
        fit.save_map(f"{name}.html")
        fit.report(f"{name}_report.html")
    assert unique_parts("all.html") == unique_parts("ours.html")
    assert unique_parts("all_report.html") == unique_parts("ours_report.html")
    assert "ours7" in unique_parts("all.html")
    report = page_text(Path("all_report.html"))
    assert "All of the layer" not in report
    assert (
        "SECRET" not in report and "feature 99" not in report and "left out 20 features" in report
    )


@pytest.mark.parametrize(
    "where", [OURS, "client <> 'SECRET'", "name NOT LIKE 'SECRET%'", "instr(name, 'SECRET') = 0"]
)
def test_no_page_names_an_excluded_feature(where, frame):
    frame.set_index(frame["name"].rename("id")).astype({"kind": "category"}).to_file("s.geojson")
    assert (
        run("ols", "s.geojson", "y ~ a", "--save-model", "m.json", "--where", OURS).exit_code == 0
    )
    for number, arguments in enumerate(
        [
            ["ols", "s.geojson", "y ~ a + kind", "--validate"],
            ["explore", "s.geojson", "y", "kind"],
            ["search", "s.geojson", "y ~ a + b + kind"],
            ["compare", "s.geojson", "y ~ a", "y ~ a + kind"],
            ["predict", "m.json", "s.geojson"],
            ["predict", "m.json", "s.geojson", "--set", "a = a + 1"],
        ]
    ):
        assert run(*arguments, "--where", where, "--report", f"{number}.html").exit_code == 0
        assert "SECRET" not in page_text(Path(f"{number}.html")), arguments
    fit = gr.ols(
        frame.astype({"kind": "category", "name": "category"}), "y ~ a + kind", where=where
    )
    Path("live.html").write_text(
        fit.map().get_root().render() + fit._repr_html_(), encoding="utf-8"
    )
    assert "SECRET" not in page_text(Path("live.html"))


def test_a_reports_next_command_runs_or_is_plainly_incomplete(frame):
    frame[:99].to_file("s.gpkg")
    for where, status in ((OURS, 0), ("day NOT IN (5, 6)", 1)):
        done = run(
            "ols",
            "s.gpkg",
            "day ~ a",
            "--where",
            where,
            "--context",
            "s.gpkg",
            "--report",
            "r.html",
            "--overwrite",
        )
        page = html.unescape(Path("r.html").read_text(encoding="utf-8"))
        command = re.search(r"(?s)Next, to act.*?geo-regress ([^<]*(<hidden>[^<]*)*)", page)[1]
        assert (done.exit_code, run(*shlex.split(command.replace("\\\n", ""))).exit_code) == (
            0,
            status,
        )
        assert "Of 99 in the layer" in page


def test_nor_does_the_backdrop_draw_one(frame):
    frame[:99].to_file("s.gpkg")
    frame[:80].to_file("ours.gpkg", layer="s")
    fit = gr.ols("s.gpkg", "y ~ a", where=OURS)
    pages = [fit.save_map(f"{name}.html", context=f"{name}.gpkg") for name in ("s", "ours")]
    assert unique_parts(pages[0]) == unique_parts(pages[1])


def label_of(fields, layer="parcels", **options):
    names = {field: [f"{field} {row}" for row in range(30)] for field in fields}
    scattered(30).assign(**names).to_file("a.gpkg", layer=layer)
    labels = gr.ols("a.gpkg", "y ~ a", layer=layer, **options).places.labels
    return None if labels is None else labels.name


@pytest.mark.parametrize(
    "field",
    ["name", "Title", "label", "NAME_EN", "Country Name", "TRACT_NAME", "store_name", "NAMELSAD10"],
)
def test_plain_names_are_taken(field):
    assert label_of(["owner_name", field], "stores_2024") == field


@pytest.mark.parametrize(
    ("layer", "fields"),
    [
        ("parcels", ["owner_name", "OWNERNAME", "name_owner", "NAME_OF_TENANT", "username"]),
        ("stores", ["manager_name", "contact name", "filename", "first_name", "Full Name"]),
        ("customers", ["name", "customer_name", "store_name"]),
        ("survey", ["name", "surname"]),
        ("deaths", ["name", "Gender"]),
    ],
)
def test_other_names_are_not(layer, fields):
    assert label_of(fields, layer) is None


def test_a_name_must_tell_features_apart():
    frame = scattered(30).assign(name="Aldi", city_name=["Bonn", "Ulm"] * 15)
    assert gr.ols(frame, "y ~ a").places.labels is None
    panel = pd.concat([frame.assign(name=list(map(str, range(30))), year=y) for y in range(5)])
    assert gr.ols(panel, "y ~ a").places.labels.name == "name"


def test_the_label_is_chosen_and_named(frame, caplog):
    frame[:80].assign(code=frame["day"] + 5000.0).to_file("s.gpkg")
    given = ["ols", "s.gpkg", "y ~ a", "--map", "m.html", "--report", "r.html", "--overwrite"]
    assert run(*given).stdout.count("names features by the field name;") == 1
    assert "by the field code" in " ".join(run_json(*given, "--label", "CODE")["notes"])
    assert '"5007"' in page_text(Path("m.html")) and "ours7" not in page_text(Path("m.html"))
    done = run(*given, "--label", "none", "--save-model", "m.json")
    assert run("predict", "m.json", "s.gpkg", "--report", "p.html").exit_code == 0
    assert "names features" not in done.stdout
    assert not any("ours7" in page_text(Path(f"{page}.html")) for page in "mrp")
    assert "no field 'nome'" in refusal(*given, "--label", "nome")
    with caplog.at_level(logging.WARNING):
        gr.ols("s.gpkg", "y ~ a").save_map("python.html")
    assert "by the field name" in caplog.text


@pytest.mark.parametrize("spelling", ["{home}/Acme #1", "Acme #1", "~/Acme #1"])
def test_no_page_holds_a_folder(spelling, tmp_path, monkeypatch):
    for name in ("HOME", "USERPROFILE"):
        monkeypatch.setenv(name, str(tmp_path))
    Path("Acme #1").mkdir()
    at = spelling.format(home=tmp_path)
    scattered(60).to_file("Acme #1/s.gpkg")
    for seed, layer in enumerate(["t", "planned"], 3):
        scattered(9, seed).to_file("Acme #1/t.gpkg", layer=layer)
    layer, formula = f"{at}/s.gpkg", "y ~ a + distance(t)"
    measured = ["--with", f"t={at}/t.gpkg#t"]
    saved = ["--save-model", f"{at}/m.json", "--save-weights", f"{at}/w.gal"]
    assert run("ols", layer, formula, *measured, *saved).exit_code == 0
    for arguments in (
        ["ols", layer, formula, *measured, "--context", f"{at}/t.gpkg"],
        ["explore", layer],
        ["search", layer, formula, *measured],
        ["compare", layer, formula, f"{at}/m.json", *measured],
        ["predict", f"{at}/m.json", layer, "--add", f"t={at}/t.gpkg#planned"],
    ):
        done = run(*arguments, "--weights", f"{at}/w.gal", "--report", "r.html", "--overwrite")
        assert done.exit_code == 0, done.stderr
        assert "Acme" not in page_text(Path("r.html")), arguments
        assert tmp_path.name not in page_text(Path("r.html")), arguments


def test_basemaps():
    scattered().to_file("s.gpkg")
    given = ["ols", "s.gpkg", "y ~ a", "--overwrite", "--map", "m.html", "--basemap"]
    assert run(*given).exit_code == 0 and "arcgisonline" not in page_text(Path("m.html"))
    assert run(*given, "usgs ustopo").exit_code == 0
    assert "nationalmap.gov" in page_text(Path("m.html")) and "Geological Survey" in page_text(
        Path("m.html")
    )
    said = run(*given, "https://t.example.org/{z}/{x}/{y}.png?key=k1").stdout
    assert "can read a key" in " ".join(said.split())
    assert "needs a key" in refusal(*given, "MapTiler.Basic")
    assert "OpenTopoMap" in refusal(*given, "OpenTopMap")
    for url in (
        "javascript://{z}/{x}/{y}",
        "https://t.example.org/{z}/{x}",
        "https://t/{z}{x}{y}{k}",
    ):
        assert "{z}, {x} and {y}" in refusal(*given, url)


def test_each_provider_gives_the_url_that_xyzservices_builds():
    for name, provider in xyzservices.providers.flatten().items():
        if not provider.requires_token():
            url = choose_basemap(name).url.replace("{r}", "")
            assert url == provider.build_url(fill_subdomain=False), name
