"""A copy gets our QGIS style, and a user's own is never replaced or outranked."""

import sqlite3
import subprocess
import sys
from contextlib import closing

import pytest
import shapely

import geo_regress as gr
from tests.support import scattered
from tests.support.layers import CASES, copy_case, save, validator_complaints


def write(data, output, **options):
    return gr.ols(data, "y ~ a").write(output, overwrite=True, **options).path


def query(path, sql):
    with closing(sqlite3.connect(path)) as database, database:
        return database.execute(sql).fetchall()


def styles_of(path):
    if path.suffix == ".shp":
        return [file.read_text("utf-8") for file in path.parent.glob(f"{path.stem}.qml")]
    if not query(path, "SELECT 1 FROM sqlite_master WHERE name = 'layer_styles'"):
        return []
    return [qml for (qml,) in query(path, "SELECT styleQML FROM layer_styles")]


def recolour(path):
    if path.suffix == ".shp":
        (qml := path.with_suffix(".qml")).write_bytes(qml.read_bytes().replace(b"#ab", b"#00"))
    else:
        query(path, "UPDATE layer_styles SET styleQML = replace(styleQML, '#ab', '#00')")
    return styles_of(path)


@pytest.fixture(params=[".gpkg", ".shp"])
def first(request, tmp_path):
    return write(scattered(), tmp_path / f"first{request.param}")


def test_our_style_follows_the_newest_fields(first):
    (style,) = styles_of(write(first, first.with_stem("second")))
    assert "std_resi" in style and "_2&quot; &gt; 2.5" in style
    (style,) = styles_of(write(scattered(), first, prefix="b_"))
    assert "&quot;b_std_resi" in style


def test_an_edited_style_is_the_users(first):
    theirs = recolour(first)
    assert styles_of(write(first, first.with_stem("second"))) == theirs
    if first.suffix == ".shp":
        write(scattered(), first, prefix="b_")
    else:
        with pytest.raises(gr.DataError, match="would lose what it holds: layer_styles"):
            write(scattered(), first)
    assert styles_of(first) == theirs


def test_in_place_neither_adds_nor_changes_a_style(first):
    plain, before = save(scattered(), first.with_stem("plain")), styles_of(first)
    for path in (first, plain):
        write(path, None, in_place=True)
    assert (styles_of(first), styles_of(plain)) == (before, [])


def test_a_qml_beside_a_geopackage_is_not_outranked(tmp_path):
    (tmp_path / "out.qml").write_text("mine")
    assert styles_of(write(scattered(), tmp_path / "out.gpkg")) == []


def test_a_table_and_mixed_shapes_get_no_style(tmp_path):
    mixed = scattered()
    mixed.loc[0, "geometry"] = shapely.buffer(mixed.geometry[0], 5)
    for data in (mixed, scattered().drop(columns="geometry")):
        assert styles_of(write(data, tmp_path / "out.gpkg")) == []


def test_a_styled_geopackage_is_valid(tmp_path):
    for data in (scattered(), save(scattered(), tmp_path / "in.gpkg", VERSION="1.3")):
        path = write(data, tmp_path / "it's.gpkg")
        assert (len(styles_of(path)), validator_complaints(path)) == (1, "")


def test_other_layers_keep_their_styles(tmp_path):
    path = write(scattered(), tmp_path / "in.gpkg")
    query(path, "UPDATE layer_styles SET f_table_name = 'roads', styleQML = 'mine'")
    theirs, ours = styles_of(write(path, tmp_path / "out.gpkg"))
    assert theirs == "mine" and "std_resid_2" in ours


def test_a_table_of_styles_unlike_qgiss_is_left_alone(tmp_path):
    case, path = CASES["gpkg_project"], copy_case("gpkg_project", tmp_path)
    query(path, "UPDATE layer_styles SET f_table_name = 'roads'")
    fit = gr.ols(path, y=case["y"], x=case["x"], layer=case["layer"])
    assert styles_of(fit.write(tmp_path / "out.gpkg").path) == styles_of(path)


def test_styling_a_fit_does_not_import_the_web_map(tmp_path):
    script = (
        "import sys, geo_regress as gr; gr.ols(sys.argv[1], 'y ~ a').write(sys.argv[2]);"
        "sys.exit('folium' in sys.modules)"
    )
    paths = [save(scattered(), tmp_path / "in.gpkg"), tmp_path / "out.gpkg"]
    assert subprocess.run([sys.executable, "-c", script, *paths]).returncode == 0
    assert styles_of(paths[1])
