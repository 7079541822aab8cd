"""Graphs, Ws and weights files are matched by id, and by position only if they have no key."""

import libpysal
import pytest
from hypothesis import given
from hypothesis import strategies as st

import geo_regress as gr
from tests.support import (
    REFERENCE,
    close,
    neighbour_lists,
    notes_of,
    reference,
    reference_frame,
    scattered,
)

pytestmark = pytest.mark.filterwarnings("ignore")
FORMULA = "CRIME ~ INC + HOVAL"
MORAN = reference("columbus")["spatial"]["rook"]["moran"]["I"]


def rook(frame):
    return libpysal.graph.Graph.build_contiguity(frame.sample(frac=1, random_state=1))


@pytest.mark.parametrize("as_w", [False, True])
def test_shuffled_text_ids(as_w):
    frame = reference_frame("columbus").rename(index="area {}".format)
    fit = gr.ols(frame, FORMULA, weights=rook(frame).to_W() if as_w else rook(frame))
    close(fit.checks["moran"].statistic, MORAN)
    assert fit.to_graph().neighbors.keys() == rook(frame).neighbors.keys()


def test_dropped_rows_leave_the_graph():
    frame = reference_frame("columbus")
    frame.loc[[4, 20], "INC"] = None
    given, built = (
        gr.ols(frame, FORMULA, weights=w).checks["moran"] for w in (rook(frame), "rook")
    )
    close(given.statistic, built.statistic)


@pytest.mark.parametrize("suffix", ["gal", "gwt", "swm"])
def test_files(tmp_path, suffix):
    frame = reference_frame("columbus").assign(CODE=lambda frame: 7 * frame["POLYID"])
    file = libpysal.io.open(str(path := tmp_path / f"rook.{suffix}"), "w")
    file.write(rook(frame.set_index("CODE")).to_W())
    file.close()
    close(gr.ols(frame, FORMULA, weights=path, weights_id="code").checks["moran"].statistic, MORAN)
    with pytest.raises(gr.DataError, match="--weights-id"):
        gr.ols(frame, FORMULA, weights=str(path))


def test_a_header_names_the_id_field(tmp_path):
    frame = reference_frame("columbus")
    lists = rook(frame.set_index("POLYID")).neighbors
    lines = [f"{key} {len(row)}\n{' '.join(map(str, row))}\n" for key, row in lists.items()]
    (path := tmp_path / "ROOK.GAL").write_text("".join(["0 49 columbus POLYID\n", *lines]))
    close(gr.ols(frame, FORMULA, weights=path).checks["moran"].statistic, MORAN)


def test_ids_that_are_off_by_one_are_refused():
    with pytest.raises(gr.DataError, match="do not match"):
        gr.ols(
            REFERENCE / "columbus.gpkg",
            FORMULA,
            weights=rook(reference_frame("columbus")),
            where="POLYID < 49",
        )


@given(st.sampled_from(["gal", "gwt", "kwt", "swm", "dbf"]), st.text("0123 \n\n.-a;", max_size=40))
def test_a_damaged_file_is_refused(tmp_path_factory, suffix, content):
    (path := tmp_path_factory.getbasetemp() / f"damaged.{suffix}").write_text(content)
    with pytest.raises(gr.DataError, match="weights"):
        gr.ols(reference_frame("columbus"), FORMULA, weights=path)


def columbus(path):
    frame = reference_frame("columbus").rename(columns={"POLYID": "ROW"})
    frame[["CRIME", "INC", "HOVAL", "ROW", "geometry"]].assign(KEY=1000 + 7 * frame["ROW"]).to_file(
        path
    )
    return path


@pytest.mark.parametrize("layer", ["a.shp", "a.gpkg"])
@pytest.mark.parametrize("first", [0, 1])
@pytest.mark.parametrize(
    "header", ["49", "0 49 unknown Unknown", "1 49 NA NA", '0 49 "a b" ogc_fid']
)
@pytest.mark.parametrize("suffix", ["gal", "gwt"])
def test_numbered_by_position(layer, first, header, suffix, tmp_path):
    lists = rook(reference_frame("columbus").rename(index=lambda row: row + first)).neighbors
    lines = [f"{i} {len(row)}\r\n{' '.join(map(str, row))}" for i, row in lists.items()]
    pairs = [f"{i} {j} 1" for i, row in lists.items() for j in row]
    (path := tmp_path / f"w.{suffix}").write_bytes(
        "\r\n".join([header, *(lines if suffix == "gal" else pairs)]).encode()
    )
    close(
        gr.ols(columbus(tmp_path / layer), FORMULA, weights=path).checks["moran"].statistic, MORAN
    )
    shuffled = reference_frame("columbus").sample(frac=1, random_state=0, ignore_index=True)
    with pytest.raises(gr.DataError, match=r"sorted since .* --weights-id"):
        gr.ols(shuffled, FORMULA, weights=path)
    if first == 0:
        assert "no shorter than chance" in notes_of(
            gr.ols(shuffled, FORMULA, weights=path, weights_id="fid")
        )
    with pytest.raises(gr.DataError, match="for 49 features"):
        gr.ols(reference_frame("columbus")[1:], FORMULA, weights=path)


@pytest.mark.parametrize("key", [None, "KEY"])
@pytest.mark.parametrize("suffix", ["gal", "gwt", "swm", "dbf"])
@pytest.mark.parametrize("where", [None, "ROW NOT IN (1, 20)", "ROW < 49"])
def test_saved_weights_come_back_and_open_in_pysal(key, suffix, where, tmp_path):
    layer, path = columbus(tmp_path / "my layer.shp"), tmp_path / f"w.{suffix}"
    fit = gr.ols(
        layer,
        FORMULA,
        weights="knn:4" if suffix == "gal" else "idw:5",
        weights_id=key,
        where=where,
        crs="none",
    )
    if key is None and suffix in ("swm", "dbf"):
        with pytest.raises(gr.UsageError, match="--weights-id"):
            fit.save_weights(path)
        return
    again = gr.ols(layer, FORMULA, weights=fit.save_weights(path), where=where)
    close(again._problem.neighbours.matrix.toarray(), fit._problem.neighbours.matrix.toarray())
    file = libpysal.io.open(str(path), "r", "arcgis_dbf" if suffix == "dbf" else suffix)
    theirs = file.read()
    file.close()
    ours = fit.to_graph().neighbors[4]
    spell = (lambda row: 1007 + 7 * row) if key else (lambda row: row + 1)
    found = {int(i): sorted(map(int, row)) for i, row in theirs.neighbors.items()}
    assert found[spell(4)] == sorted(map(spell, ours))


@pytest.mark.parametrize("blank", ["", "\n"])
def test_an_island_in_a_gal(blank, tmp_path):
    (path := tmp_path / "w.gal").write_text(
        f"0 5 a ID\n01 1\n02\n02 2\n01 04\n03 0\n{blank}04 2\n02 05\n05 1\n04\n"
    )
    fit = gr.ols(scattered(5).assign(ID=range(1, 6)), "y ~ a", weights=path, islands="keep")
    assert neighbour_lists(fit) == [[1], [0, 3], [], [1, 4], [3]]


@pytest.mark.parametrize(
    ("power", "unit", "reading"), [(1, 1, "distances"), (1, 0.001, "distances"), (-1, 1, "weights")]
)
def test_the_values_in_a_gwt(power, unit, reading, tmp_path):
    frame = scattered(40)
    frame.loc[1, "geometry"] = frame.geometry[0] if power > 0 else frame.geometry[1]
    lists = neighbour_lists(gr.ols(frame, "y ~ a", weights="knn:4"))
    values = {
        (i, j): unit * frame.geometry[i].distance(frame.geometry[j]) ** power
        for i, row in enumerate(lists)
        for j in row
    }
    (path := tmp_path / "w.gwt").write_text(
        "40\n" + "".join(f"{i} {j} {v}\n" for (i, j), v in values.items())
    )
    fit = gr.ols(frame, "y ~ a", weights=path, weights_style="raw")
    assert f"taken as {reading}" in notes_of(fit) and neighbour_lists(fit) == lists
    close(fit._problem.neighbours.matrix.sum(), 160 if power > 0 else sum(values.values()))


def test_saved_weights_find_a_key_and_survive_a_sort(tmp_path):
    frame = reference_frame("columbus")
    path = gr.ols(frame, FORMULA, weights="rook").save_weights(tmp_path / "w.gal")
    assert path.read_text().splitlines()[0].endswith("ID")
    again = gr.ols(frame.sample(frac=1, random_state=0, ignore_index=True), FORMULA, weights=path)
    close(again.checks["moran"].statistic, MORAN)


def test_saved_weights_spare_a_shapefiles_table(tmp_path):
    fit = gr.ols(reference_frame("columbus"), FORMULA)
    with pytest.raises(gr.DataError, match="part of a shapefile"):
        fit.save_weights(columbus(tmp_path / "a.shp").with_suffix(".dbf"), overwrite=True)
