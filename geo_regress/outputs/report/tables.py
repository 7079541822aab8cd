"""A data frame, or a sheet of text, as a titled table or a line chart for a page."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from geo_regress.figures import rounded
from geo_regress.outputs.report.axis import Axis
from geo_regress.outputs.summaries.sheets import Sheet
from geo_regress.outputs.summaries.terminal import frame_rows
from geo_regress.result import TableStyle

MOST_ROWS = 1000


@dataclass(frozen=True)
class Line:
    x: Axis
    y: Axis
    points: list[tuple[float, float]]
    """Percentages from the left and from the top."""
    summary: str


@dataclass(frozen=True)
class Table:
    """What the `table_card` macro of `parts.html` draws."""

    title: str
    caption: str
    headings: list[str]
    rows: list[list[str]]
    is_numeric: list[bool]
    """For each column, the index included."""
    left_out: int = 0
    is_lead: bool = False
    line: Line | None = None


def table_of(style: TableStyle, frame: pd.DataFrame, most_rows: int = MOST_ROWS) -> Table:
    shown = frame.head(most_rows).rename(columns=style.headings)
    if shown.index.nlevels > 1:
        shown = shown.reset_index(list(range(1, shown.index.nlevels)))
    headings, *rows = frame_rows(_in_one_notation(shown))
    return Table(
        title=style.title,
        caption=style.caption,
        headings=headings,
        rows=rows,
        is_numeric=[False, *map(pd.api.types.is_numeric_dtype, shown.dtypes)],
        left_out=len(frame) - len(shown),
        is_lead=style.place == "lead",
        line=_line(frame) if style.chart else None,
    )


def sheet_table(sheet: Sheet) -> Table:
    is_numeric = [column >= sheet.left for column in range(len(sheet.headings))]
    return Table(sheet.title, sheet.caption, sheet.headings, sheet.rows, is_numeric)


def _in_one_notation(frame: pd.DataFrame) -> pd.DataFrame:
    """A column that needs an exponent for its largest value uses one throughout."""
    floats = frame.select_dtypes(float)
    huge = floats.loc[:, floats.abs().max() >= 1e12]
    shown = frame.copy()
    shown[huge.columns] = huge.map(lambda value: "" if pd.isna(value) else f"{value:.3e}")
    return shown


def _line(frame: pd.DataFrame) -> Line | None:
    values = frame.iloc[:, 0].sort_index()
    if not all(map(pd.api.types.is_numeric_dtype, (values, values.index))):
        return None
    x, y = values.index.to_numpy(float), values.to_numpy(float, na_value=np.nan)
    known = np.isfinite(x) & np.isfinite(y)
    if not known.any():
        return None
    x, y = x[known], y[known]
    across, up = Axis.around(x), Axis.around(y)
    points = [(across.at(a), round(100 - up.at(b), 2)) for a, b in zip(x, y, strict=True)]
    summary = f"Lowest at {rounded(x[y.argmin()], 5)}, highest at {rounded(x[y.argmax()], 5)}."
    return Line(across, up, points, summary)
