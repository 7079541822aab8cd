"""Dates as people type them. An unclear order of day and month is an error, never a guess."""

import pandas as pd

from geo_regress.errors import DataError

_MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
_TIME = (
    r"(?:,?\s+(?:at\s+)?(?P<hour>\d\d?):(?P<minute>\d\d)"
    r"(?::(?P<second>\d\d(?:\.\d+)?))?\s*(?P<half>[ap]m)?)?$"
)
_WEEKDAY = r"^(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*\.?,?\s+)?"
_GAP, _ORDINAL = r"(?:[-/.,]\s*|\s+)", r"(?:st|nd|rd|th)?"
_YEAR, _NAMED = r"(?P<year>\d{4}|\d\d)", r"(?P<month>[a-z]{3})[a-z]*\.?"
# "first" and "other" are a day and a month, in an order yet to be found.
_SPELLINGS = (
    rf"(?P<year>\d{{4}}){_GAP}(?P<month>\d\d?){_GAP}(?P<day>\d\d?)",
    rf"(?P<year>\d{{4}}){_GAP}{_NAMED}{_GAP}(?P<day>\d\d?)",
    rf"(?P<first>\d\d?){_GAP}(?P<other>\d\d?){_GAP}{_YEAR}",
    rf"(?P<day>\d\d?){_ORDINAL}{_GAP}?{_NAMED}{_GAP}?{_YEAR}",
    rf"{_NAMED}{_GAP}(?P<day>\d\d?){_ORDINAL}{_GAP}{_YEAR}",
    rf"{_NAMED}{_GAP}(?P<year>\d{{4}})",
    r"(?P<month>\d\d?)[-/](?P<year>\d{4})",
    r"(?P<year>\d{4})[- ]?q(?P<quarter>[1-4])",
    r"q(?P<quarter>[1-4])[- /]?(?P<year>\d{4})",
)


def parse_dates(texts: pd.Series, order: str | None = None) -> pd.Series:
    """Times in UTC, with NaT where a text is not a date. `order` is "dmy" or "mdy".

    >>> parse_dates(pd.Series(["31/01/2024", "2 Feb 2024", "2024-02-03"])).dt.day.tolist()
    [31, 2, 3]
    """
    iso = texts.str.replace(r"^(\d{4})/(\d\d)/", r"\1-\2-", regex=True)  # As GDAL writes them.
    iso = iso.where(iso.str.match(r"\d{4}-\d\d"))
    dates = pd.to_datetime(iso, format="ISO8601", errors="coerce", utc=True).dt.as_unit("us")
    for spelling in _SPELLINGS:
        left = texts[dates.isna()]
        if left.empty:
            break
        parts = left.str.lower().str.extract(_WEEKDAY + spelling + _TIME).dropna(subset="year")
        if len(parts):
            dates.loc[parts.index] = _assemble(parts, texts, order)
    return dates.dt.tz_localize(None)


def _assemble(parts: pd.DataFrame, texts: pd.Series, order: str | None) -> pd.Series:
    half = parts.pop("half")
    if "month" in parts:
        parts["month"] = parts["month"].replace({m: str(i) for i, m in enumerate(_MONTHS, 1)})
    parts = parts.apply(pd.to_numeric, errors="coerce")
    if "first" in parts:
        day_first = (order or _find_order(parts, texts)) == "dmy"
        parts["day" if day_first else "month"] = parts.pop("first")
        parts["month" if day_first else "day"] = parts.pop("other")
    if "quarter" in parts:
        parts["month"] = parts.pop("quarter") * 3 - 2
    # Two-digit years run from 1969 to 2068, as in POSIX.
    parts["year"] = parts["year"].where(parts["year"] > 99, (parts["year"] + 31) % 100 + 1969)
    parts["hour"] = parts["hour"].where(half.isna(), parts["hour"] % 12 + 12 * (half == "pm"))
    parts = parts.assign(day=parts.get("day", 1)).fillna(0)
    return pd.to_datetime(parts, errors="coerce", utc=True).dt.as_unit("us")


def _find_order(parts: pd.DataFrame, texts: pd.Series) -> str:
    day_first, month_first = parts["first"] > 12, parts["other"] > 12
    if day_first.any() and month_first.any():
        raise DataError(
            f"The field '{texts.name}' mixes day-first and month-first dates: "
            f"'{texts[day_first.idxmax()]}' and '{texts[month_first.idxmax()]}'. "
            "Write them all in one order, best as 2024-01-31."
        )
    unclear = parts["first"] != parts["other"]
    if unclear.any() and not (day_first.any() or month_first.any()):
        raise DataError(
            f"The dates in the field '{texts.name}' are ambiguous: '{texts[unclear.idxmax()]}' "
            "could have the day or the month first. Pass --dates dmy or --dates mdy."
        )
    return "dmy" if day_first.any() else "mdy"
