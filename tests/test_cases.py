"""Each awkward input gives its planted answer, from the shell and Python, and loses nothing."""

import pandas as pd
import pytest

import geo_regress as gr
from geo_regress.options import flag
from tests.support import close, neighbour_lists, run, run_json
from tests.support.layers import CASES, IN_PLACE, copy_case, load
from tests.support.preservation import assert_preserved, snapshot

FITTING = [name for name, case in CASES.items() if "n_used" in case["expect"]]


def keywords(case):
    given = case["options"]
    options = {
        "layer": case["layer"],
        "weights": f"knn:{given['k']}" if "k" in given else given.get("weights"),
        "order_by": given.get("order_by"),
        "missing": given.get("missing_values"),
        "xy": "x_field" in given and (given["x_field"], given["y_field"]),
        "crs": given.get("crs"),
        "islands": "keep",
    }
    return {name: value for name, value in options.items() if value}


def arguments(case, path):
    words = ["ols", path, "-y", case["y"], *(word for x in case["x"] for word in ("-x", x))]
    for name, value in keywords(case).items():
        words += [flag(name), *([value] if isinstance(value, str) else value)]
    return words


def assert_residuals(frame, expect):
    residuals = frame["residual"].set_axis(pd.to_numeric(frame[expect["id_field"]]).astype(int))
    expected = {int(key): value for key, value in expect["residuals"].items()}
    assert sorted(residuals.index) == sorted(expected)
    close(residuals[list(expected)], list(expected.values()), rtol=1e-6, atol=1e-8)


def assert_record(record, expect):
    assert record["statistics"]["n"] == expect["n_used"]
    estimates = {row["term"]: row["estimate"] for row in record["coefficients"]}
    assert estimates == pytest.approx(expect["coefficients"], rel=1e-6)
    close(record["statistics"]["r2"], expect["r2"], rtol=1e-6)
    for key, check in {"moran_i": "moran", "durbin_watson": "durbin_watson"}.items():
        if key in expect:
            close(record["checks"][check]["statistic"], expect[key], rtol=1e-6)


@pytest.mark.parametrize("name", FITTING)
@pytest.mark.parametrize("output", ["in place", "copy.gpkg"])
def test_from_the_shell(name, output, tmp_path):
    case, path = CASES[name], copy_case(name, tmp_path)
    before = snapshot(path, case["layer"], case["expect"].get("must_preserve", []))
    if output == "in place" and path.suffix.lower() not in IN_PLACE:
        refused = run(*arguments(case, path), "--in-place")
        assert (refused.exit_code, "-o" in refused.stderr) == (1, True)
        output = "copy.csv" if path.suffix == ".csv" else "copy.parquet"
    written = path if output == "in place" else tmp_path / output
    destination = ["--in-place"] if output == "in place" else ["-o", written]
    assert_record(
        run_json(*arguments(case, path), *destination, "--map", tmp_path / "m.html"), case["expect"]
    )
    assert_preserved(before, written, case["layer"])
    if written.suffix == ".csv":
        assert_residuals(pd.read_csv(written, sep=";", decimal=","), case["expect"])
    else:
        layer = {"layer": case["layer"]} if written.suffix == path.suffix == ".gpkg" else {}
        assert_residuals(load(written, **layer), case["expect"])


@pytest.mark.parametrize("name", FITTING)
def test_from_python(name, tmp_path):
    case, expect = CASES[name], CASES[name]["expect"]
    fit = gr.ols(copy_case(name, tmp_path), y=case["y"], x=case["x"], **keywords(case))
    assert_record(fit.to_dict(), expect)
    frame = fit.to_geodataframe()
    assert_residuals(frame, expect)
    ids = frame[expect["id_field"]][frame["residual"].notna()].astype(int).tolist()
    found = dict(zip(ids, neighbour_lists(fit), strict=True))
    for key, expected in expect.get("neighbours", {}).items():
        assert sorted(ids[row] for row in found[int(key)]) == expected
    if k := case["options"].get("k"):
        assert [len(rows) for rows in found.values()] == [
            k * (shape is not None) for shape in frame.geometry
        ]
        assert not any(row in rows for row, rows in enumerate(found.values()))


@pytest.mark.parametrize("name", [name for name in CASES if name not in FITTING])
def test_refusals(name, tmp_path):
    case, path = CASES[name], copy_case(name, tmp_path)
    before = {part: part.read_bytes() for part in path.parent.iterdir()}
    done = run(*arguments(case, path), "--in-place")
    with pytest.raises(gr.DataError) as refusal:
        gr.ols(path, y=case["y"], x=case["x"])
    assert (done.exit_code, done.stderr) == (1, f"Error: {refusal.value}\n")
    assert all(word.lower() in done.stderr.lower() for word in case["expect"]["error_mentions"])
    assert {part: part.read_bytes() for part in path.parent.iterdir()} == before
