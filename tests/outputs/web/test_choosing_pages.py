"""The pages of search and compare, and their summaries for a notebook."""

import pytest

import geo_regress as gr
from tests.support import STORES, STORES_FORMULA, table

MARKUP = "<img src=x onerror=alert(1)>"


def page_of(found, folder):
    return found.report(folder / "choice.html", overwrite=True).read_text(encoding="utf-8")


@pytest.mark.parametrize("width", [1300, 380])
def test_pages_fit_the_screen_and_name_no_folder(open_page, tmp_path, width):
    saved = gr.ols(STORES, "sales ~ income").save_model(tmp_path / "small.json")
    near = "sales ~ income + distance(stops)"
    for found, text in [
        (gr.compare(STORES, saved, near, with_={"stops": f"{STORES}#transit"}), "Prefer B"),
        (gr.search(STORES, f"{STORES_FORMULA} + format"), "optimistic"),
        (gr.compare(STORES, saved, STORES_FORMULA), "geo-regress compare stores.gpkg small.json"),
    ]:
        html = page_of(found, tmp_path)
        page = open_page(html, width=width)
        assert text in page.inner_text("body")
        assert page.evaluate("document.documentElement.scrollWidth") <= width
        assert str(STORES.parent) not in html
        assert str(tmp_path) not in html


def test_models_of_one_response_share_a_chart(open_page, tmp_path):
    found = gr.compare(STORES, "sales ~ income", "sales ~ income + parking", "log(sales) ~ income")
    charts = open_page(page_of(found, tmp_path)).locator(".intervals").all()
    assert [chart.locator("circle").count() for chart in charts] == [3, 1]


def test_field_names_stay_text(open_page, tmp_path):
    frame = table().rename(columns={"a": MARKUP})
    for found in (
        gr.search(frame, y="y", x=[MARKUP, "b"]),
        gr.compare(frame, "y ~ b", f"y ~ b + `{MARKUP}`"),
    ):
        for html in (page_of(found, tmp_path), f'<meta charset="utf-8">{found._repr_html_()}'):
            page = open_page(html)
            assert page.locator("img").count() == 0
            assert MARKUP in page.inner_text("body")
