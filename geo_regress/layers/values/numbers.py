"""Numbers as people type them: padded, grouped, with a decimal comma, a currency or a percent."""

import pandas as pd

from geo_regress.errors import DataError
from geo_regress.layers.values.blanks import without_flags

UNCLEAR = "?"
"""In place of a decimal mark: neither 1,234 nor 1.234 can be taken on trust."""
LOWER_LIMIT, UPPER_LIMIT = r"^(?:<=?|≤)\s*|-$", r"^(?:>=?|≥)\s*|\s*\+$"
"""The signs of <0.5 and 2,500-, and of >99 and 250,000+."""
_DECORATION = r"^(?:[$€£¥]|US\$)\s*|\s*[%$€£¥]$"
_GROUPING_SPACE = "[ \u00a0\u202f\u2009'’]"
# The digits and signs of East Asian keyboards.
_FULL_WIDTH = {ord(sign) + 0xFEE0: sign for sign in "0123456789+-.,%"}
_EXPONENT = r"(?:[eE][-+]?[0-9]+)?"


def _pattern(decimal: str) -> str:
    """Numbers with this decimal mark, and the other mark or a space between groups of digits."""
    mark, other = (r"\.", ",") if decimal == "." else (",", r"\.")
    groups = rf"[1-9][0-9]{{0,2}}(?:(?:{other}[0-9]{{2}})*(?:{other}[0-9]{{3}})+"
    groups += rf"|(?:{_GROUPING_SPACE}[0-9]{{3}})+)"
    return rf"[-+]?(?:(?:{groups}|[0-9]+)(?:{mark}[0-9]*)?|{mark}[0-9]+){_EXPONENT}"


def parse_numbers(values: pd.Series, decimal: str | None = None) -> pd.Series:
    """Floats, with NaN where a text is blank or not a number. Real numbers stay as they are.

    The column's own values decide the decimal mark. Where they fit both, `decimal` does.

    >>> parse_numbers(pd.Series([" 1.234,5", "7,25 €", "(3)", "n/a"])).tolist()
    [1234.5, 7.25, -3.0, nan]
    """
    texts = values.astype("str").str.strip()
    if values.dtype == object:
        is_real = values.map(lambda value: isinstance(value, float)).astype(bool)
        numbers = _parse(texts.mask(is_real), decimal)
        numbers = numbers.mask(is_real, values.where(is_real).astype(float))
    else:
        numbers = _parse(texts, decimal)
    _refuse_mixed_shares(texts, numbers)
    return numbers


def _refuse_mixed_shares(texts: pd.Series, numbers: pd.Series) -> None:
    """A sheet stores 12% as 0.12, unless it was typed as text."""
    is_percent = texts.str.endswith("%") & (numbers.abs() > 0)
    is_bare = ~is_percent & (numbers.abs() > 0)
    if is_percent.any() and is_bare.any() and numbers[is_bare].abs().max() <= 1:
        raise DataError(
            f"The field '{texts.name}' mixes percentages, such as '{texts[is_percent].iloc[0]}', "
            f"with what may be fractions, such as '{texts[is_bare].iloc[0]}'. "
            "Write them all in one way."
        )


def _parse(texts: pd.Series, decimal: str | None) -> pd.Series:
    plain = texts.str.fullmatch(rf"[-+]?(?:[0-9]+\.?[0-9]*|\.[0-9]+){_EXPONENT}|")
    if decimal in (".", None) and (plain | texts.isna()).all():
        return _to_float(texts, plain & (texts != ""))
    if not texts.str.isascii().all():
        texts = texts.str.translate(_FULL_WIDTH)
    texts = (
        without_flags(texts).str.replace(r"^\((.*)\)$", r"-\1", regex=True).str.replace("−", "-")
    )
    texts = texts.str.replace(r"^-([$€£¥])", r"\1-", regex=True)
    texts = texts.str.replace(_DECORATION, "", regex=True).str.strip()
    fits = {mark: texts.str.fullmatch(_pattern(mark)) for mark in ".,"}
    point_only, comma_only = (fits["."] & ~fits[","]).sum(), (fits[","] & ~fits["."]).sum()
    if point_only or comma_only:
        decimal = "." if point_only >= comma_only else ","
    elif decimal in (None, UNCLEAR):
        marks = "[.,]" if decimal == UNCLEAR else ","
        if len(doubtful := texts[fits[","] & texts.str.contains(marks)]):
            mark = "comma" if "," in doubtful.iloc[0] else "point"
            raise DataError(
                f"In the field '{texts.name}', the {mark} "
                f"of '{doubtful.iloc[0]}' could mark decimals or thousands. Pass --decimal comma "
                "or --decimal point to say which mark comes before decimals."
            )
        decimal = "."
    assert decimal is not None
    texts = texts.str.replace(
        f"{_GROUPING_SPACE}|[{',' if decimal == '.' else '.'}]", "", regex=True
    )
    return _to_float(texts.str.replace(",", "."), fits[decimal])


def _to_float(texts: pd.Series, valid: pd.Series) -> pd.Series:
    return texts.where(valid).astype("float64[pyarrow]").astype("float64")
