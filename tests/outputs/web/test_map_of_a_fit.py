"""The maps of real fits and predictions, checked against the layer and the Python tables."""

import geopandas
import numpy as np
import pytest
import shapely

import geo_regress as gr
from geo_regress.outputs.map.columns import FEW_FEATURES
from tests.support import EXAMPLES
from tests.support.map_results import AWKWARD, squares

STORES = EXAMPLES / "stores.gpkg"


@pytest.fixture(scope="module")
def fit():
    return gr.ols(STORES, "sales ~ median_age + income + dist_retail + dist_transit")


@pytest.fixture(scope="module")
def stores():
    return geopandas.read_file(STORES, layer="stores", fid_as_index=True).to_crs(4326)


def whole(value, sign=""):
    return f"{value:{sign},.0f}".replace("-", "−")


def go_to(shown, text):
    shown.find(text)
    shown.page.keyboard.press("Enter")


def test_a_click_explains_the_store_as_the_table_does(open_map, fit, stores):
    best = fit.features["std_resid"].idxmax()
    store, row = stores.loc[best], fit.explain().loc[best]
    place = store.geometry.x, store.geometry.y
    shown = open_map(fit)
    assert sum(map(int, shown.legend().values())) == len(stores)
    assert shown.hover(*place) == store["name"]
    assert shown.texts(".gr-values dd")[0] == whole(store["sales"])

    assert shown.click(*place) == store["name"]
    figures = [whole(store["sales"]), whole(row["estimated"]), whole(row["residual"], "+")]
    assert shown.texts(".gr-figures dd") == figures
    assert f"{whole(row['pred_low'])} to {whole(row['pred_high'])}" in shown.text(".gr-detail")
    parts = row.filter(like="by ").sort_values(key=abs, ascending=False)
    assert shown.texts(".gr-term-size") == [whole(part, "+") for part in parts]
    assert whole(store["income"]) in shown.texts(".gr-term-own")

    shown.page.get_by_role("button", name="Close").click()
    assert shown.explained() is None


def test_neighbours_share_the_gap_of_a_cluster_and_not_of_a_lone_store(open_map, fit):
    clustered = fit.features.query("cluster == 'under-predicted'")["std_resid"].idxmax()
    shown = open_map(fit)
    go_to(shown, fit.places.labels[clustered])
    assert "share its gap" in shown.text(".gr-company")
    go_to(shown, "Alder Gate")
    assert "the gap is its own" in shown.text(".gr-company")


def test_a_logged_response_is_explained_in_its_own_units(open_map):
    fit = gr.ols(STORES, "log(sales) ~ log(income) + format")
    row = fit.explain().query("name == 'Alder Gate'").iloc[0]
    shown = open_map(fit)
    go_to(shown, "Alder Gate")
    observed, _, gap = shown.texts(".gr-figures dd")
    assert (observed, gap) == ("422,000", whole(100 * np.expm1(row["residual"])) + "%")
    shown.switch_to("format")
    assert set(shown.legend()) == {"corner", "drive-through", "high street"}


def test_awkward_fields_and_categories_are_shown_as_typed(open_map):
    random = np.random.default_rng(0)
    kind, y = "{% x", "</script>{{ 1+1 }}"
    columns = {y: random.normal(size=12), kind: [AWKWARD, "plain"] * 6}
    layer = geopandas.GeoDataFrame(columns, geometry=squares(12), crs=4326)
    shown = open_map(gr.ols(layer, y=y, x=[kind]))
    shown.switch_to(kind)
    assert shown.legend() == {AWKWARD: "6", "plain": "6"}
    shown.click(0, 0)
    assert y in shown.texts(".gr-detail h4")[0]
    assert AWKWARD in shown.text(".gr-term-own")


def test_a_large_layer_is_explained_too(open_map):
    x, y, a, b, noise = np.random.default_rng(0).normal(size=(5, FEW_FEATURES + 1))
    columns = {"v": 40 * a - 9 * b + 3 * a * b + noise, "a": a, "b": b}
    fit = gr.ols(geopandas.GeoDataFrame(columns, geometry=shapely.points(x, y)), "v ~ a * b")
    shown = open_map(fit)
    go_to(shown, "123")
    parts = fit.explain().loc[123].filter(like="by ").sort_values(key=abs, ascending=False)
    sizes = [float(text.replace("−", "-")) for text in shown.texts(".gr-term-size")]
    assert sizes == pytest.approx(parts.tolist(), abs=0.1)


def test_a_what_if_opens_on_the_change_and_gives_its_intervals(open_map, fit, stores):
    prediction = fit.predict(set="income = income * 3", set_where="parking > 10", level=90)
    changed = stores.query("parking > 10")["income"].idxmax()
    row = prediction.features.loc[changed]
    shown = open_map(prediction)
    assert shown.text(".gr-title") == "Change in sales"
    assert shown.legend()["0"] == str((stores["parking"] <= 10).sum())
    go_to(shown, stores["name"][changed])
    lines = shown.texts(".gr-detail .gr-values > *")
    assert lines[:3] == [
        "Change in sales",
        whole(row["change"], "+"),
        f"90% range {whole(row['change_low'])} to {whole(row['change_high'])}",
    ]
    assert f"90% range {whole(row['pred_low'])} to {whole(row['pred_high'])}" in lines
    assert lines[-2:] == ["Outside the fitted range", "yes"]
