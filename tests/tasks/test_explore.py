"""explore, against pandas, scipy and esda."""

import esda
import geopandas as gpd
import numpy as np
import pandas as pd
import pytest
from libpysal.weights import KNN, Queen
from scipy import stats

import geo_regress as gr
from tests.support import STORES, close, made_up, reference_frame, run, run_json, scattered, squares

NUMBERS = ["sales", "income", "dist_transit", "parking"]


@pytest.fixture(scope="module")
def gappy():
    layer = scattered(120)
    layer["a"] = layer["a"].mask(layer.index % 7 == 0)
    layer["b"] = np.exp(layer["b"]).mask(layer.index % 5 == 0)
    return layer


def test_distributions_and_correlations_use_every_value_that_is_there(gappy):
    found, table = gr.explore(gappy), gappy[["y", "a", "b"]]
    ours = ["n", "mean", "sd", "minimum", "lower_quartile", "median", "upper_quartile", "maximum"]
    close(found.fields[ours], table.describe().T)
    close(found.fields["nulls"], table.isna().sum())
    close(found.fields["skewness"], stats.skew(table, nan_policy="omit"))
    close(found.fields["kurtosis"], stats.kurtosis(table, fisher=False, nan_policy="omit"))
    both = table[["y", "a"]].dropna()
    strongest = found.pairs.iloc[0]
    assert (strongest["first"], strongest["second"]) == ("y", "a")
    close(strongest["r"], stats.pearsonr(both["y"], both["a"]).statistic)


def assert_moran(row, values, weights):
    theirs = esda.Moran(values.to_numpy(float), weights, permutations=0)
    close(row[["moran_i", "moran_z", "moran_p_value"]], [theirs.I, theirs.z_rand, theirs.p_rand])


def test_morans_i_of_polygons():
    layer = reference_frame("columbus")
    fields = gr.explore(layer, ["CRIME", "INC"]).fields
    for name, row in fields.iterrows():
        assert_moran(row, layer[name], Queen.from_dataframe(layer, use_index=False))


def test_morans_i_finds_neighbours_among_the_features_with_a_value(gappy):
    for name, row in gr.explore(gappy, weights="knn:5").fields.iterrows():
        known = gappy.dropna(subset=name).assign(b=np.log(gappy["b"]))
        assert_moran(row, known[name], KNN.from_dataframe(known, k=5))


def test_a_transform_is_offered_where_it_helps_and_can_be_pasted_into_a_formula():
    layer = scattered(300)
    layer["long tail"] = np.exp(1.5 * layer["a"])
    layer["counts"] = np.floor(np.exp(1 + 1.5 * layer["b"]))
    layer["signed"] = layer["long tail"] - 1
    fields = gr.explore(layer).fields
    offered = fields["transform"].dropna()
    assert offered.to_dict() == {"long tail": "log(`long tail`)", "counts": "log1p(counts)"}
    close(fields.loc["long tail", "transformed_skewness"], stats.skew(layer["a"]))
    assert gr.ols(layer, f"y ~ {' + '.join(offered)}").statistics["n"] == 300


def test_fields_are_read_as_a_model_would_read_them():
    layer = made_up(squares(6, 5)).assign(
        name=[f"Plot {row}" for row in range(30)],
        constant=1,
        kind=["wood", "wood", "field"] * 10,
        typed=[f"{row},5" for row in range(30)],
        built=pd.date_range("2020-01-01", periods=30),
        wet=[True, False] * 15,
    )
    found = gr.explore(layer)
    assert found.fields["type"].iloc[3:].to_dict() == {
        "kind": "category",
        "typed": "number",
        "built": "date",
        "wet": "true/false",
    }
    assert found.fields.loc["kind", "commonest"] == "wood"
    assert found.fields.loc["typed", "maximum"] == 29.5
    assert "2020-01-30" in repr(found)
    assert "name and constant" in found.notes[-1].message


def test_a_value_that_would_stop_a_fit_is_a_remark():
    layer = scattered()
    layer.loc[:2, "a"] = -9999
    layer["b"] = layer["b"].astype(object).mask(layer.index == 0, "unknown?")
    fields = gr.explore(layer).fields
    assert "-9999" in fields.loc["a", "remark"]
    assert "unknown?" in fields.loc["b", "remark"]
    close(fields.loc["b", ["nulls", "mean"]], [1, layer["b"][1:].mean()])
    assert gr.explore(layer, "a", missing=-9999).fields.loc["a", "nulls"] == 3


def test_a_plain_table_has_no_morans_i():
    found = gr.explore(pd.DataFrame(scattered().drop(columns="geometry")))
    assert found.fields["moran_i"].isna().all()
    assert "Moran" not in repr(found)


def test_from_the_shell(tmp_path):
    page = tmp_path / "explore.html"
    printed = run_json("explore", STORES, *NUMBERS, "--where", "income > 60000", "--report", page)
    layer = gpd.read_file(STORES, layer="stores").query("income > 60000")
    assert printed["n"] == len(layer)
    close([row["mean"] for row in printed["fields"]], layer[NUMBERS].mean())
    assert f"explore stores.gpkg {' '.join(NUMBERS)}" in page.read_text(encoding="utf-8")
    assert "--overwrite" in run("explore", STORES, "sales", "--report", page).stderr


@pytest.mark.parametrize(
    ("arguments", "message"),
    [(["incme", "--layer", "stores"], "income"), (["sales", "--where", "sales < 0"], "--where")],
)
def test_a_mistake_is_explained(arguments, message):
    done = run("explore", STORES, *arguments)
    assert (done.exit_code, message in done.stderr) == (1, True)
