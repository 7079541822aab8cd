"""Any data frame as a titled table, or as a line chart. Its `attrs` say how.

- `title` and `caption`: its heading, and one line on how to read it.
- `lead`: true to show it near the top of the page, and not among the details.
- `chart`: "line", or anything true, to draw its first column against its index.
"""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from geo_regress.figures import rounded
from geo_regress.outputs.report.axis import Axis
from geo_regress.outputs.summaries.terminal import frame_rows, heading

MOST_ROWS = 1000
_DESCRIPTIONS = {
    "anova": ("Analysis of variance", "How the variation splits between the model and the rest."),
    "terms": ("Each term as a whole", "What each term adds in order, and what it adds if last."),
    "clusters": ("Residual clusters", "Features whose neighbours share, or oppose, their gap."),
    "change": ("The change overall", "The mean is on the scale of the formula’s left side."),
    "against_ols": ("Against OLS", "One equation for everywhere, and the local fits."),
    "bandwidths": ("Bandwidths", "What each term spends, and the t that it takes to be clear."),
    "local_fields": ("Key to the fields", "The new fields that hold each term’s local figures."),
    "dropped": ("Dropped features", "Whether the features with a gap differ from those kept."),
}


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
    left_out: int
    is_lead: bool
    line: Line | None


def table_of(name: str, frame: pd.DataFrame, most_rows: int = MOST_ROWS) -> Table:
    """`name` makes the title of a frame that has none."""
    title, caption = _DESCRIPTIONS.get(name, (heading(name), ""))
    line = _line(frame) if frame.attrs.get("chart") else None
    shown = frame.head(most_rows)
    if shown.index.nlevels > 1:
        shown = shown.reset_index(list(range(1, shown.index.nlevels)))
    headings, *rows = frame_rows(_in_one_notation(shown))
    return Table(
        title=frame.attrs.get("title", title),
        caption=frame.attrs.get("caption", caption),
        headings=headings,
        rows=rows,
        is_numeric=[False, *map(pd.api.types.is_numeric_dtype, shown.dtypes)],
        left_out=len(frame) - len(shown),
        is_lead=bool(frame.attrs.get("lead")),
        line=line,
    )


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
