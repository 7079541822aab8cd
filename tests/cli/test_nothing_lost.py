"""No output replaces an input or another run's result, and an error says what was written."""

import contextvars
import errno
import os
import sqlite3
from contextlib import closing
from pathlib import Path

import geopandas as gpd
import pytest

import geo_regress as gr
from geo_regress.layers import atomic
from geo_regress.layers.formats import geopackage, sqlite_files
from tests.support import refusal, run, scattered
from tests.support.layers import OUTPUTS, contents, load, sql, symlink

MEASURED = "y ~ a + distance(t)"


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name in ("HOME", "USERPROFILE"):
        monkeypatch.setenv(name, str(tmp_path))
    scattered(40).assign(key=range(40)).to_file("s.gpkg")
    stops = scattered(9, seed=3).to_crs(4326)
    stops.to_file("t.geojson")
    stops.get_coordinates().set_axis(["lon", "lat"], axis=1).to_csv("t.csv", index=False)
    return tmp_path


@pytest.mark.parametrize(
    "arguments",
    [
        ["ols", "s.gpkg", MEASURED, "--with", "t=t.geojson", "-o", "t.geojson"],
        ["ols", "s.gpkg", MEASURED, "--with", "t=~/t.geojson#t", "-o", "./t.geojson"],
        ["ols", "s.gpkg", MEASURED, "--with", "t=t.csv", "--coefficients", "~/t.csv"],
        ["ols", "s.gpkg", "y ~ a", "--with", "unused=t.csv", "--diagnostics", "t.csv"],
        ["ols", "s.gpkg", "y ~ a", "--context", "t.geojson", "--map", "m.html", "-o", "t.geojson"],
        ["ols", "s.gpkg", "y ~ a", "--weights", "~/w.gal", "--save-weights", "w.gal"],
        ["ols", "s.gpkg", "y ~ a", "--weights", "w.dbf", "-o", "w.shp"],
        ["ols", "t.vrt", "lon ~ lat", "-o", "t.csv"],
        ["ols", "s.gpkg", "y ~ a", "--also-reads", "t.csv", "-o", "t.csv"],
        ["ols", "s.gpkg", MEASURED, "--with", "t=t.csv", "--also-writes", "t.csv"],
        ["predict", "m.json", "s.gpkg", "-o", "t.geojson"],
        ["predict", "m.json", "s.gpkg", "--with", "t=t.csv", "-o", "t.geojson"],
        ["predict", "m.json", "s.gpkg", "--add", "t=t.csv", "-o", "t.csv"],
        ["predict", "~/m.json", "s.gpkg", "--columns", "m.json"],
        ["predict", "m.json", "s.gpkg", "-o", "twin.json"],
        ["compare", "m.json", "m.json", "--report", "twin.html"],
        ["explore", "s.gpkg", "--weights", "w.gal", "--report", "gal.html"],
        ["search", "s.gpkg", "y ~ a + b", "--weights", "w.gal", "--report", "gal.html"],
    ],
    ids=" ".join,
)
def test_no_output_replaces_an_input(arguments, folder):
    fit = gr.ols("s.gpkg", MEASURED, with_={"t": "t.geojson"}, weights_id="key")
    for saved in (fit.save_model("m.json"), fit.save_weights("w.gal"), fit.save_weights("w.dbf")):
        assert saved.exists()
    for link, target in {"twin.json": "m.json", "twin.html": "m.json", "gal.html": "w.gal"}.items():
        Path(link).hardlink_to(target)
    Path("t.vrt").write_text(
        '<OGRVRTDataSource><OGRVRTLayer name="t"><SrcDataSource relativeToVRT="1">t.csv'
        "</SrcDataSource></OGRVRTLayer></OGRVRTDataSource>"
    )
    before = contents(folder)
    assert "is the input" in refusal(*arguments, "--overwrite")
    assert contents(folder) == before


def test_nor_from_python(folder):
    fit = gr.ols("s.gpkg", MEASURED, with_={"t": folder / "t.geojson"})
    model = gr.load_model(fit.save_model("m.json"))
    Path("twin.json").hardlink_to("t.geojson")
    before = contents(folder)
    for save, path in [
        (fit.write, "t.geojson"),
        (fit.save_columns, "twin.json"),
        (fit.to_model().save, "twin.json"),
        (fit.predict().write, "~/t.geojson"),
        (model.predict("s.gpkg").write, "m.json"),
        (model.predict({"a": 1, "distance(t)": 5}).write, "t.geojson"),
    ]:
        with pytest.raises(gr.DataError, match="is the input"):
            save(path, overwrite=True)
    assert contents(folder) == before


def test_nor_through_a_symbolic_link(folder):
    symlink(folder / "link.csv", folder / "t.csv")
    given = ["ols", "s.gpkg", MEASURED, "--overwrite"]
    assert "is the input" in refusal(*given, "--with", "t=link.csv", "-o", "t.csv")
    assert "is the input" in refusal(*given, "--with", "t=t.csv", "-o", "link.csv")


@pytest.mark.parametrize(
    "outputs",
    [
        ["-o", "a.csv", "--coefficients", "~/a.csv"],
        ["-o", "a.csv", "--coefficients", "A.CSV"],
        ["-o", "a.shp", "--weights-id", "key", "--save-weights", "a.dbf"],
    ],
)
def test_two_outputs_have_two_paths(outputs):
    assert "same path" in refusal("ols", "s.gpkg", "y ~ a", *outputs, "--overwrite")


@pytest.mark.parametrize("layer", ["s.gpkg", "s.shp", "s.geojson"])
def test_the_layer_waits_for_every_other_output(layer, folder, monkeypatch):
    def fill_the_disk(*_):
        raise OSError(errno.ENOSPC, "No space left on device")

    scattered(40).to_file(layer)
    before = contents(folder)
    monkeypatch.setattr("geo_regress.layers.formats.csv_writing.write_rows", fill_the_disk)
    message = refusal(
        "ols", layer, "y ~ a", "--in-place", "--map", "m.html", "--diagnostics", "d.csv"
    )
    assert "disk is full" in message and "Nothing was changed" in message
    assert (contents(folder), list(folder.glob(".*"))) == (before, [])


def test_a_late_failure_says_what_was_written(monkeypatch):
    def move(staged, path, overwrite):
        if path.suffix == ".csv":
            raise PermissionError(errno.EACCES, "Access is denied")
        real(staged, path, overwrite=overwrite)

    real = atomic.move_into_place
    monkeypatch.setattr(atomic, "move_into_place", move)
    message = refusal(
        "ols", "s.gpkg", "y ~ a", "--in-place", "--map", "m.html", "--diagnostics", "d.csv"
    )
    assert message.endswith("s.gpkg and m.html. Not written: d.csv.\n") and "Nothing" not in message
    assert "residual" in load(Path("s.gpkg")) and Path("m.html").exists()


@pytest.mark.parametrize("has_links", [True, False])
@pytest.mark.parametrize("output", [*(f"-o fit{suffix}" for suffix in OUTPUTS), "--map fit.html"])
def test_a_run_that_finishes_first_keeps_its_result(output, has_links, folder, monkeypatch):
    """The other run starts and ends after this one's last check."""

    def overtaken(path):
        monkeypatch.setattr(atomic, "flush", real)
        first = contextvars.Context().run(run, "ols", "s.gpkg", "y ~ b", *output.split())
        assert first.exit_code == 0
        theirs.update(contents(folder))

    def no_links(*_):
        raise OSError(errno.EPERM, "Operation not permitted")

    real, theirs = atomic.flush, {}
    monkeypatch.setattr(atomic, "flush", overtaken)
    if not has_links:
        monkeypatch.setattr(Path, "hardlink_to", no_links)
    assert "exists. Add --overwrite" in refusal("ols", "s.gpkg", "y ~ a", *output.split())
    assert contents(folder) == theirs


@pytest.mark.parametrize("rows", [40, 25], ids=["same shapes", "other shapes"])
def test_a_shapefile_is_put_back_whichever_rename_fails(rows, folder, monkeypatch):
    gr.ols(scattered(40), "y ~ b").write("fit.shp")
    if rows == 25:
        Path("fit.qix").write_bytes(b"index")
    fit, before, failures = gr.ols(scattered(rows), "y ~ a"), contents(folder), 0
    while True:
        calls = iter(range(99))

        def failing(real, calls=calls, failures=failures):
            def call(*arguments):
                if next(calls) == failures:
                    raise PermissionError(errno.EACCES, "The file is in use")
                return real(*arguments)

            return call

        with monkeypatch.context() as patch:
            patch.setattr(os, "rename", failing(os.rename))
            patch.setattr(atomic, "_move_unless_taken", failing(atomic._move_unless_taken))
            patch.setattr(atomic, "inherit_permissions", lambda *_: None)
            patch.setattr(os, "replace", failing(os.replace))
            try:
                fit.write("fit.shp", overwrite=True)
                break
            except gr.DataError as error:
                assert "Nothing was changed" in str(error)
        assert contents(folder) == before
        failures += 1
    assert failures >= 1 and len(gpd.read_file("fit.shp")) == rows
    assert not list(folder.glob("*.old")) and not Path("fit.qix").exists()


@pytest.mark.skipif(os.name != "nt", reason="Only Windows refuses to rename a file that is open.")
def test_a_part_that_is_open_in_another_program(folder):
    gr.ols(scattered(25), "y ~ b").write("fit.shp")
    before = contents(folder)
    with Path("fit.dbf").open("rb"):
        assert "Close it" in refusal("ols", "s.gpkg", "y ~ a", "-o", "fit.shp", "--overwrite")
    assert contents(folder) == before


def test_overwriting_a_geopackage_never_writes_into_the_old_one():
    gr.ols("s.gpkg", "y ~ b").write("fit.gpkg")
    Path("old.gpkg").hardlink_to("fit.gpkg")
    before = Path("old.gpkg").read_bytes()
    gr.ols("s.gpkg", "y ~ a").write("fit.gpkg", overwrite=True)
    assert Path("old.gpkg").read_bytes() == before != Path("fit.gpkg").read_bytes()


def test_in_place_the_file_is_untouched_until_the_commit(monkeypatch):
    def alter(self, database, additions):
        real(self, database, additions)
        seen.append(
            (sqlite_files._is_hot(Path("big.gpkg-journal")), Path("big.gpkg").stat().st_size)
        )

    scattered(4000).assign(text="x" * 2000).to_file("big.gpkg")  # Larger than SQLite's cache.
    real, seen, size = geopackage.GeoPackageSource._alter, [], Path("big.gpkg").stat().st_size
    monkeypatch.setattr(geopackage.GeoPackageSource, "_alter", alter)
    gr.ols("big.gpkg", "y ~ a").write(in_place=True)
    assert seen == [(False, size)]


@pytest.mark.parametrize("output", [["--in-place"], ["-o", "copy.gpkg"]])
def test_a_replaced_field_loses_its_alias_and_domain(output):
    scattered(40).assign(residual=1.0, other=2.0).to_file("old.gpkg")
    with closing(sqlite3.connect("old.gpkg")) as database:
        database.executescript(
            "CREATE TABLE gpkg_data_columns (table_name, column_name, name, title, description, "
            "mime_type, constraint_name); INSERT INTO gpkg_data_columns (table_name, column_name, "
            "name, constraint_name) VALUES ('old', 'residual', 'Left to pay', 'euros'), "
            "('old', 'other', 'Paid', 'euros')"
        )
    assert run("ols", "old.gpkg", "y ~ a", "--replace-fields", *output).exit_code == 0
    written = output[-1] if "-o" in output else "old.gpkg"
    assert sql(written, "SELECT column_name, name FROM gpkg_data_columns") == [("other", "Paid")]


@pytest.mark.parametrize(
    "twice",
    [
        ["-y", "y", "-y", "b", "-x", "a"],
        ["y ~ a", "--where", "a > 0", "--where", "b > 0"],
        ["y ~ a", "-o", "1.csv", "--output", "2.csv"],
        [MEASURED, "--with", "t=t.csv", "--with", "t=t.geojson"],
    ],
)
def test_a_second_value_does_not_replace_the_first(twice):
    assert "is given twice" in refusal("ols", "s.gpkg", *twice)
