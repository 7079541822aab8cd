"""What the report says, for any Result, on any screen and on paper."""

import re
from dataclasses import replace
from functools import cache

import numpy as np
import pandas as pd
import pytest

import geo_regress as gr
from geo_regress.outputs.report import report_page
from geo_regress.result import Field, Headline, TableStyle
from tests.support import EXAMPLES, STORES, STORES_FORMULA, run, scattered
from tests.support.report_driver import ReportDriver

UNDER_PERFORMERS = {"Alder Gate", "Clover Row", "Hazel Wharf", "Juniper Court", "Willow Parade"}
HOSTILE = ["</script><b>", "{{ 1+1 }}", "{% x", "'\"><img src=x>"]


@cache
def stores():
    return gr.ols(STORES, STORES_FORMULA, order_by="opened", validate=True)


@cache
def countries():
    return gr.ols(EXAMPLES / "countries.gpkg", "log(co2) ~ log(gdp) + log(population) + continent")


def hostile_fit():
    layer = scattered().rename(columns=dict(zip("yab", HOSTILE, strict=False)))
    layer["name"] = [f"{HOSTILE[row % 4]} {row}" for row in layer.index]
    layer[HOSTILE[3]] = [HOSTILE[row % 3] for row in layer.index]
    return gr.ols(layer, y=HOSTILE[0], x=HOSTILE[1:])


def blank_plots(page):
    return page.locator(".plot canvas").evaluate_all("""all => all.filter((canvas) =>
        !canvas.getContext("2d").getImageData(0, 0, canvas.width, canvas.height).data.some(Boolean)
    ).length""")


def test_the_first_screen_answers_which_why_and_how_sure(open_page):
    report = ReportDriver(open_page, report_page(stores()))
    assert set(report.texts(".extremes .below li a")) == UNDER_PERFORMERS
    assert report.texts(".answer-value")[0] == "dist_transit"
    assert report.texts(".doubt")[0] == stores().checks["moran"].message
    assert report.page.locator(".contents").bounding_box()["y"] < 600
    assert report.charts() == [
        "Observed against estimated",
        "Residuals against estimated",
        "Moran scatter plot",
        "Spread of the residuals",
        "Normal Q-Q plot",
        "Leverage and Cook’s distance",
        "Residuals in time order",
        "Residuals against each predictor",
        "Scatter plot matrix",
    ]
    assert blank_plots(report.page) == 0


def test_the_text_and_tables_read_with_scripts_off(open_page):
    page = ReportDriver(open_page, report_page(stores()), java_script_enabled=False).page
    shown = page.inner_text("body")
    wanted = [
        *UNDER_PERFORMERS,
        *stores().explanation().effects["sentence"],
        stores().verdict,
        "−165.9",
        "Allow scripts to see the map",
    ]
    assert [text for text in wanted if text not in shown] == []
    assert "10 spatial blocks" in page.inner_text("#checks")
    assert page.locator("#intervals circle").first.is_visible()
    assert not page.locator(".chart").first.is_visible()


@pytest.mark.parametrize(
    "made", [stores, countries, hostile_fit, lambda: countries().predict(set="gdp = 2 * gdp")]
)
def test_nothing_overflows_a_phone(open_page, made):
    assert ReportDriver(open_page, report_page(made()), width=360, height=700).overflowing() == []


def test_with_no_map_the_main_chart_fills_its_box(open_page):
    fit = gr.ols(pd.DataFrame(scattered().drop(columns="geometry")), "y ~ a + b")
    page = ReportDriver(open_page, report_page(fit)).page
    box, plot = (page.locator(each).bounding_box() for each in ("#chart-fit", "#chart-fit .plot"))
    assert plot["height"] > 0.7 * box["height"]


def test_printing_draws_the_charts_that_were_never_scrolled_to(open_page):
    page = open_page(report_page(stores()))
    page.evaluate("async () => { await geoRegressReport; }")
    assert blank_plots(page) > 20
    pdf = page.pdf(format="A4")
    assert 5 <= len(re.findall(rb"/Type /Page\b", pdf)) <= 10
    assert blank_plots(page) == 0


def test_names_and_values_are_shown_as_typed(open_page):
    fit = hostile_fit()
    report = ReportDriver(open_page, report_page(fit))
    worst = fit.places.labels[fit.features["std_resid"].idxmin()]
    assert HOSTILE[0] in report.page.title()
    assert report.texts("#furthest-below button")[0] == worst
    for selector in ("#importance .row-label", "#chart-predictors .plot-title.x", ".equation"):
        assert [name for name in HOSTILE[1:] if name not in report.text(selector)] == []
    report.page.locator("#furthest-below button").first.click()
    assert report.text(".gr-detail .gr-name") == worst
    assert report.page.locator("main img, .box-title b, h1 b").count() == 0


def test_a_model_with_other_parts_needs_no_change_to_the_report(open_page):
    fit = gr.ols(scattered(), "y ~ a + b")
    impacts = pd.DataFrame({"direct": [2.0, -1.0]}, pd.Index(["a", "b"], name="term"))
    search = pd.DataFrame({"aicc": [9.0, 4.0, 6.0]}, pd.Index([10, 20, 30], name="bandwidth"))
    other = replace(
        fit,
        coefficients=pd.DataFrame({"median": [2.0]}, pd.Index(["a"], name="term")),
        statistics={"n": 60, "bandwidth": 20},
        checks={},
        explanation=None,
        conclusion="The slope of a varies.",
        features=fit.features[["observed", "estimated", "residual", "why_unused"]].assign(
            slope=np.linspace(1, 3, 60)
        ),
        fields={name: fit.fields[name] for name in ("observed", "estimated", "residual")}
        | {"slope": Field("Slope of a", "slope", "diverging", written=True)},
        tables={"impacts": impacts, "search": search},
        table_styles={
            "impacts": TableStyle("Impacts", "With spillover.", "lead"),
            "search": TableStyle("Bandwidth search", "Lower is better.", chart="line"),
        },
        headline=(Headline("bandwidth", "Bandwidth", "The reach of each local fit"),),
    )
    report = ReportDriver(open_page, report_page(other))
    assert report.text(".standfirst").startswith("The slope of a varies.")
    assert report.texts(".key-value") == ["20", "60"]
    assert report.texts("#fit .box-title") == ["Impacts"]
    assert "Lowest at 20" in report.page.get_attribute(".line-chart", "aria-label")
    assert report.charts() == [
        "Observed against estimated",
        "Slope of a",
        "Residuals against estimated",
    ]
    report.page.click("button[data-theme=slope]")
    assert report.page.evaluate("view.state.get('theme').key") == "slope"


def test_a_what_if_ranks_its_changes_and_not_its_gaps(open_page):
    what_if = stores().predict(set="income = income * 1.1", set_where="income < 50000")
    report = ReportDriver(open_page, report_page(what_if))
    change = what_if["change"]
    assert report.texts(".furthest .box-title") == ["Largest rises"]
    assert report.texts(".furthest button")[0] == what_if.places.labels[change.idxmax()]
    assert report.texts(".furthest .gap")[0] == f"{change.max():+,.0f}"
    assert f"Of {(change > 0).sum()} changes" in report.text(".key-figures")
    assert report.text(".command").startswith("geo-regress predict MODEL.json stores.gpkg")


def test_a_prediction_for_typed_values_gives_its_range_in_real_units(open_page):
    prediction = countries().predict({"gdp": 1e12, "population": 5e7, "continent": "Asia"})
    value, low, high = prediction[["expected", "expected_low", "expected_high"]].iloc[0]
    report = ReportDriver(open_page, report_page(prediction))
    assert report.texts(".key-value") == [f"{value:,.0f}", f"{low:,.0f} to {high:,.0f}"]


def test_the_command_repeats_the_fit_and_names_no_folder(open_page, tmp_path):
    path = tmp_path / "report.html"
    context = EXAMPLES / "schools.shp"
    assert (
        run("ols", STORES, "sales ~ income", "--report", path, "--context", context).exit_code == 0
    )
    html = path.read_text(encoding="utf-8")
    command = ReportDriver(open_page, html).text("#record .command")
    assert command == 'geo-regress ols stores.gpkg "sales ~ income" --context schools.shp'
    assert str(EXAMPLES) not in html


def test_a_notebooks_summary_has_no_script_and_styles_only_itself(open_page):
    fragments = [stores(), stores().predict(), gr.explore(scattered())]
    body = "".join(each._repr_html_() for each in fragments)
    report = ReportDriver(open_page, f'<meta charset="utf-8"><p class="box" id="own">x</p>{body}')
    padding = "node => getComputedStyle(node).paddingLeft"
    assert "<script" not in body
    assert report.texts(".headline") == [stores().verdict, fragments[1].conclusion]
    assert report.texts(".field-table tbody th") == ["y", "a", "b"]
    assert report.page.locator("#own").evaluate(padding) == "0px"
    assert report.page.locator(".doc .box").first.evaluate(padding) != "0px"
