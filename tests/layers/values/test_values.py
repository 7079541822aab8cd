"""Values as people store them give the same fit as clean ones, or an error that names the cause."""

import datetime as dt
from decimal import Decimal

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import geo_regress as gr
from geo_regress.layers.values.dates import parse_dates
from geo_regress.layers.values.numbers import parse_numbers
from tests.support import close, notes_of, scattered

SWAP_MARKS = str.maketrans(",.", ".,")
NUMBER_SPELLINGS = {
    "padded": "{:12.2f} ".format,
    "grouped": "{:,.2f}".format,
    "decimal comma": lambda x: f"{x:.2f}".translate(SWAP_MARKS),
    "grouped, decimal comma": lambda x: f"{x:,.2f}".translate(SWAP_MARKS),
    "spaces": lambda x: f"{x:,.2f}".replace(",", "\u202f").replace(".", ","),
    "swiss": lambda x: f"{x:,.2f}".replace(",", "'"),
    "dollars": lambda x: f"{'-' * (x < 0)}${abs(x):,.2f}",
    "accounts": lambda x: f"({-x:,.2f})" if x < 0 else f"{x:,.2f}",
    "percent": "{:.2f} %".format,
    "minus sign": lambda x: f"{x:+.2f}".replace("-", "−"),
    "scientific": "{:.12E}".format,
}
DATE_SPELLINGS = [
    "%Y-%m-%d", "%Y/%m/%d", "%d/%m/%Y", "%m/%d/%Y", "%d.%m.%y", "%d-%b-%Y", "%d%b%Y", "%B %d, %Y",
    "%A, %d %B %Y", "%Y-%m-%dT%H:%M:%SZ", "%m/%d/%Y %I:%M %p", "%d/%m/%Y %H:%M:%S",
]  # fmt: skip


@pytest.fixture
def layer():
    layer = scattered()
    return layer.assign(a=(layer["a"] * 900).round(2))


def estimates(layer, formula="y ~ a + b", **options):
    return gr.ols(layer, formula, **options).coefficients["estimate"]


@given(
    st.lists(st.integers(-(10**11), 10**11), min_size=1), st.sampled_from(list(NUMBER_SPELLINGS))
)
def test_numbers_survive_any_spelling(cents, spelling):
    numbers = [value / 100 for value in cents]
    assert parse_numbers(pd.Series(map(NUMBER_SPELLINGS[spelling], numbers))).tolist() == numbers


@given(
    st.lists(st.dates(dt.date(1970, 1, 1), dt.date(2060, 1, 1))), st.sampled_from(DATE_SPELLINGS)
)
def test_dates_survive_any_spelling(dates, spelling):
    dates = [dt.date(2024, 1, 31), *dates]
    assert (
        parse_dates(pd.Series([date.strftime(spelling) for date in dates])).dt.date.tolist()
        == dates
    )


@pytest.mark.parametrize("spell", [*NUMBER_SPELLINGS.values(), lambda x: Decimal(f"{x:.2f}")])
def test_stored_numbers_fit_as_clean_ones(layer, spell):
    close(estimates(layer.assign(a=layer["a"].map(spell))), estimates(layer))


@pytest.mark.parametrize(
    "absent", ["", " ", "N/A", "#N/A", "na", "-", None, -1.7976931348623157e308, -3.4028235e38]
)
def test_missing_values_cost_one_row(layer, absent):
    stored = layer["a"].astype(float if isinstance(absent, float) else object)
    close(
        estimates(layer.assign(a=stored.mask(layer.index == 5, absent))), estimates(layer.drop(5))
    )


@pytest.mark.parametrize("spell", [bool, str, lambda flag: str(flag).upper()])
def test_booleans(layer, spell):
    flags = layer["b"] > 0
    found = estimates(layer.assign(b=flags.map(spell).astype(object).mask(layer.index == 5, None)))
    pd.testing.assert_series_equal(found, estimates(layer.assign(b=flags * 1.0).drop(5)))


def test_one_stray_word_is_named(layer):
    stored = layer.assign(a=layer["a"].astype(str).mask(layer.index == 17, "closed"))
    with pytest.raises(gr.DataError, match=r"'a'.*'closed' for feature 17.*--missing closed"):
        estimates(stored)
    close(estimates(stored, missing="closed"), estimates(layer.drop(17)))


def test_a_comma_that_could_be_either_mark(layer):
    whole = layer.assign(a=1000 + 7.0 * layer.index**1.5 // 1)
    stored = layer.assign(a=whole["a"].map("{:,.0f}".format))
    with pytest.raises(gr.DataError, match="--decimal"):
        estimates(stored)
    close(estimates(stored, decimal="point"), estimates(whole))
    close(estimates(stored, decimal="comma"), estimates(whole.eval("a = a / 1000")))


@pytest.mark.parametrize("placeholder", [-9999, -999, -99.9, 9999, 99999, -32768, -666666666])
def test_a_placeholder_never_enters_by_default(layer, placeholder):
    coded = layer.assign(b=layer["b"].mask(layer.index == 4, placeholder))
    with pytest.raises(
        gr.DataError, match=rf"feature 4.*--missing {placeholder}.*--keep {placeholder}"
    ):
        estimates(coded)
    close(estimates(coded, missing=placeholder), estimates(layer.drop(4)))
    assert gr.ols(coded, "y ~ a + b", keep=[placeholder]).statistics["n"] == 60


def test_a_negative_placeholder_among_large_positive_values(layer):
    with pytest.raises(gr.DataError, match="placeholder"):
        estimates(layer.assign(a=np.r_[-9999, np.linspace(2e4, 9e5, 59)]))


def test_a_plausible_999_is_a_value(layer):
    assert gr.ols(layer.assign(a=np.linspace(100, 999, 60)), "y ~ a").statistics["n"] == 60


def test_categories_ignore_padding_and_case(layer):
    clean = layer.assign(a=["rural", "Urban", "NA"] * 20)
    fit = gr.ols(clean.assign(a=["rural ", " urban", *clean["a"][2:]]), "y ~ a")
    assert list(fit.coefficients.index) == ["Intercept", "a[rural]", "a[Urban]"]
    close(fit.coefficients["estimate"], estimates(clean, "y ~ a"))
    assert "'urban' as 'Urban'" in notes_of(fit)


def test_codes_with_leading_zeros_are_categories(layer):
    assert list(estimates(layer.assign(a=["01", "06", "12"] * 20), "y ~ a").index[1:]) == [
        "a[06]",
        "a[12]",
    ]


def test_an_id_is_not_a_category(layer):
    with pytest.raises(gr.DataError, match="like an id"):
        estimates(layer.assign(a=layer.index.map("store {}".format)))


def test_dates_as_text_order_as_dates(layer):
    dates = (
        pd.Series(pd.date_range("2023-10-01", periods=60, freq="5D"))
        .sample(frac=1, random_state=0)
        .to_numpy()
    )
    layer = layer.assign(day=dates, text=pd.Series(dates).dt.strftime("%d/%m/%Y"))
    by_date, by_text = (
        gr.ols(layer, "y ~ a", order_by=f).checks["durbin_watson"] for f in ("day", "text")
    )
    close(by_text.statistic, by_date.statistic)
    close(estimates(layer, "y ~ text"), estimates(layer, "y ~ day"))


def test_an_unclear_day_and_month_is_an_error(layer):
    layer = layer.assign(day=[f"{1 + row % 12}/{1 + row // 12}/2024" for row in range(60)])
    with pytest.raises(gr.DataError, match=r"ambiguous.*--dates dmy"):
        gr.ols(layer, "y ~ a", order_by="day")
    by_text, in_file = (
        gr.ols(layer, "y ~ a", **o) for o in ({"order_by": "day", "dates": "dmy"}, {})
    )
    close(by_text.checks["durbin_watson"].statistic, in_file.checks["durbin_watson"].statistic)


@pytest.mark.parametrize(("scale", "word"), [(1e-200, "small"), (1e200, "large")])
@pytest.mark.parametrize("field", ["y", "a"])
def test_values_beyond_arithmetic_are_refused(field, scale, word):
    layer = scattered()
    layer[field] *= scale
    with pytest.raises(gr.DataError, match=f"{field} is too {word} .* other units"):
        gr.ols(layer, "y ~ a + b")


def test_numbers_in_a_csv_need_no_note(tmp_path):
    scattered()[["y", "a"]].to_csv(tmp_path / "a.csv", index=False)
    assert "as text" not in notes_of(gr.ols(tmp_path / "a.csv", "y ~ a"))


def test_yes_and_no_are_two_levels_in_any_letter_case():
    layer = scattered().assign(open=["Yes", "no", "yes", "No", "YES", "no"] * 10)
    assert len(gr.ols(layer, "y ~ open").coefficients) == 2
