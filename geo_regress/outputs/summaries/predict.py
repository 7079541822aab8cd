"""A prediction as text and as JSON."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd

from geo_regress.notes import Note
from geo_regress.outputs.records import result_record
from geo_regress.outputs.summaries.fit import check_lines, title_lines
from geo_regress.outputs.summaries.terminal import (
    Style,
    frame_rows,
    joined,
    note_lines,
    paragraph,
    table,
    unstyled,
)
from geo_regress.result import Result

_ROWS_SHOWN = 10
_MOST_ROWS_BESIDE_A_FILE = 10_000
# The columns to print: the first set whose first member is there.
_VIEWS = (
    ("change_pct", "change_pct_low", "change_pct_high", "forecast"),
    ("change", "change_low", "change_high", "observed", "forecast"),
    ("expected", "expected_low", "expected_high"),
    ("estimated", "pred_low", "pred_high", "mean_low", "mean_high"),
)
_HEADINGS = {"change_pct": "change %", "pred_low": "low", "pred_high": "high"}


def predict_summary(
    result: Result,
    *,
    full: bool = False,
    written: Sequence[str] = (),
    style: Style = unstyled,
) -> str:
    shown, caption = _rows(result, full)
    header, *rows = table(frame_rows(shown))
    blocks = [
        [*title_lines(result, style), *paragraph(result.formula, "", "    ")],
        [*paragraph(caption), style(header, "heading"), *rows],
        [line for check in result.checks.values() for line in check_lines(check, False, style)],
        note_lines(result.notes, written),
        paragraph(result.conclusion or ""),
    ]
    return joined(blocks)


def predict_record(
    result: Result, fields: Mapping[str, str], notes: Sequence[Note] = ()
) -> dict[str, Any]:
    """A fit's record with `predictions`: each feature's, unless many have gone to a file."""
    record = result_record(result, fields, notes)
    if fields and len(result.features) > _MOST_ROWS_BESIDE_A_FILE:
        return record
    return record | {
        "predictions": result.features.set_axis(result.features.index.to_flat_index().rename("id"))
    }


def _rows(result: Result, full: bool) -> tuple[pd.DataFrame, str]:
    features, labels = result.features, result.places.labels
    view = next(names for names in _VIEWS if names[0] in features)
    rows = np.flatnonzero(features["why_unused"].isna())
    level = f"{result.statistics['level'] * 100:g}%"
    caption = f"Low to high should hold {level} of features like each one."
    if view[0] == "estimated" and "pred_low" not in features:
        caption = f"Mean low to mean high is the estimate's {level} interval."
    if is_change := view[0].startswith("change"):
        size = np.abs(features[view[0]].to_numpy(np.float32)[rows])
        rows = rows[np.argsort(-size, kind="stable")][: np.count_nonzero(size) or None]
        caption = f"Low to high is the change's {level} interval."
        if "forecast" in features:
            caption += " A forecast starts from what was observed."
    if not full and len(rows) > _ROWS_SHOWN:
        rows = rows[:_ROWS_SHOWN]
        which = "largest changes" if is_change else "first features"
        caption = f"The {which}; --full lists all. {caption}"
    names = features.index[rows].map(str) if labels is None else labels.iloc[rows].astype(str)
    shown = features.iloc[rows].filter(view).set_axis(pd.Index(names, name="feature"))
    whole = shown.columns[((shown % 1 == 0) & (shown.abs() < 1e12) | shown.isna()).all()]
    shown = shown.astype(dict.fromkeys(whole, "Int64"))
    ends = {f"{view[0]}_{end}": end for end in ("low", "high")}
    return shown.rename(columns=_HEADINGS | ends), caption
