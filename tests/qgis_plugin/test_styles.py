"""QGIS draws each feature in the colour that the web map gives it."""

import numpy as np
import pytest
import shapely

import geo_regress as gr
from geo_regress.outputs import palette
from geo_regress.outputs.map import map_content
from tests.support import made_up, squares

CELLS = squares(12, 12)
_MIDDLES = shapely.get_coordinates(shapely.centroid(CELLS))
SHAPES = {
    "polygons": CELLS,
    "points": shapely.points(_MIDDLES),
    "lines": shapely.linestrings(_MIDDLES[:, None] + [[-30, 0], [30, 0]]),
}


def sample(shape="polygons"):
    frame = made_up(SHAPES[shape])
    frame.loc[[3, 40], "y"] += [6, -6]
    frame.loc[7, "a"] = np.nan
    return frame


def web_colours(result):
    theme = map_content(result, explained=False)["themes"][0]
    return [theme["symbols"][position]["fill"] for position in theme["classes"]]


@pytest.mark.parametrize("output", ["TEMPORARY_OUTPUT", "out é.shp", "new é/out.gpkg"])
def test_the_plugins_output_loads_styled(qgis, tmp_path, output):
    sample().to_file(path := tmp_path / "cells.gpkg")
    output = tmp_path / output if "." in output else output
    done = qgis.run("ols", INPUT=path, FORMULA="y ~ a + b", PREFIX="fit_", OUTPUT=output)
    expected = web_colours(gr.ols(path, "y ~ a + b"))
    assert set(expected) == {symbol.fill for symbol in (*palette.STANDARDISED, palette.UNUSED)}
    assert qgis.colours(done["layer"]) == expected
    assert qgis.legend(done["layer"])[::7] == ["Far above (over +2.5)", "Not used"]


@pytest.mark.parametrize("shape", SHAPES)
@pytest.mark.parametrize("origin", [".gpkg", ".shp"])
@pytest.mark.parametrize("suffix", [".gpkg", ".shp"])
def test_a_written_layer_opens_styled(qgis, tmp_path, shape, origin, suffix):
    sample(shape).to_file(path := tmp_path / f"cells{origin}")
    fit = gr.ols(path, "y ~ a + b")
    layer = qgis.load(fit.write(tmp_path / f"out{suffix}").path)
    assert qgis.colours(layer) == web_colours(fit)
    assert qgis.table(layer)["aliases"]["std_resid"] == "Standardised residual"


@pytest.mark.parametrize("change", [None, "b = b * 2", "b = b + 1", "b = b + abs(b)"])
def test_a_prediction_opens_styled(qgis, tmp_path, change):
    prediction = gr.ols(sample(), "y ~ a + b").predict(set=change)
    written = prediction.write(tmp_path / "out.gpkg", prefix="""<"it's\\> & """)
    assert qgis.colours(qgis.load(written.path)) == web_colours(prediction)


def test_a_feature_fitted_exactly_is_not_shown_as_unused(qgis, tmp_path):
    fit = gr.ols(sample().assign(lone=np.arange(len(CELLS)) == 20), "y ~ a + lone")
    colours = qgis.colours(qgis.load(fit.write(tmp_path / "out.gpkg").path))
    assert colours == web_colours(fit) and colours[20] == palette.UNSCORED.fill


@pytest.mark.parametrize("suffix", [".gpkg", ".shp"])
def test_a_style_saved_from_qgis_wins(qgis, tmp_path, suffix):
    first = gr.ols(sample(), "y ~ a").write(tmp_path / f"first{suffix}").path
    qgis.save_own_style(qgis.load(first))
    second = gr.ols(first, "y ~ b").write(tmp_path / f"second{suffix}").path
    assert qgis.table(qgis.load(second))["renderer"] == "singleSymbol"
