"""A Result as data for other programs: JSON, and a table of its checks."""

import json
import math
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from geo_regress.checks.verdict import next_step, verdict
from geo_regress.notes import Note
from geo_regress.outputs.command import Call
from geo_regress.result import Check, Result

COMPANY = ("no gap to share", "share its gap", "err the other way", "are about as estimated")
_CHECK_COLUMNS = ("title", "status", "statistic", "z", "p_value", "message", "evidence", "advice")


def result_record(
    result: Result, fields: Mapping[str, str], notes: Sequence[Note] = ()
) -> dict[str, Any]:
    """`fields` are the names as written, and `notes` those that writing added."""
    notes = [*result.notes, *notes]
    step = next_step(result)
    return plain(
        {
            "model": result.model,
            "formula": result.formula,
            "coefficients": result.coefficients,
            "statistics": result.statistics,
            "checks": {
                name: _check(check) | dict(check.details) for name, check in result.checks.items()
            },
            "fields": fields,
            "tables": result.tables,
            "notes": [note.message for note in notes],
            "note_features": [note.features for note in notes],
            "verdict": verdict(result),
            "next": step and " ".join(Call.refitting(result, step.retry).pieces(shell=True)),
        }
    )


def columns_json(
    ids: pd.Index, columns: Mapping[str, pa.Array], aliases: Mapping[str, str], style: str | None
) -> str:
    """New fields for another program to join. Each has a value, or null, for each id."""
    fields = [
        {
            "name": name,
            "alias": aliases[name],
            "type": "text" if column.type == pa.string() else "number",
            "values": column.to_pylist() if column.type == pa.string() else _finite(column),
        }
        for name, column in columns.items()
    ]
    record = {
        "ids": ids.tolist() if ids.dtype.kind == "i" and not ids.hasnans else plain(ids.tolist()),
        "fields": fields,
        "qgis_style": style,
    }
    return json.dumps(record, allow_nan=False, default=str)


def _finite(column: pa.Array) -> list[float | None]:
    numbers = column.to_numpy(zero_copy_only=False)
    values = numbers.astype(object)
    values[~np.isfinite(numbers)] = None
    return values.tolist()


def diagnostics_table(result: Result) -> pd.DataFrame:
    """A row for each whole-model figure, then one for each check."""
    rows = {name: {"statistic": value} for name, value in result.statistics.items()}
    rows |= {name: _check(check) for name, check in result.checks.items()}
    return pd.DataFrame(list(rows.values()), pd.Index(list(rows), name="name"), _CHECK_COLUMNS)


def explanation_table(result: Result) -> pd.DataFrame:
    """`average` and the `by ...` columns add up to the estimate, on the model's linear scale."""
    assert result.explanation is not None
    explanation, features = result.explanation(), result.features
    columns = {
        "name": result.places.labels,
        **features[["observed", "estimated"]],
        "pred_low": explanation.low,
        "pred_high": explanation.high,
        **features[["residual", "std_resid"]],
        "average": np.where(features["why_unused"].isna(), explanation.average, np.nan),
        **explanation.contributions.add_prefix("by "),
        "neighbours_std_resid": explanation.neighbours_residual,
        "neighbours": None,
        "why_unused": features["why_unused"],
    }
    if explanation.neighbours_residual is not None:
        columns["neighbours"] = company(
            features["std_resid"].to_numpy(), explanation.neighbours_residual
        )
    present = {
        name: getattr(values, "array", values)
        for name, values in columns.items()
        if values is not None
    }
    return pd.DataFrame(present, features.index)


def company(own: np.ndarray, neighbours: np.ndarray) -> pd.Categorical:
    """Whether the neighbours share each feature's gap, from standardised residuals."""
    alike = np.sign(own) * neighbours
    codes = np.select(
        [np.isnan(alike), np.abs(own) <= 0.5, alike > 0.5, alike < -0.5], [-1, 0, 1, 2], 3
    )
    return pd.Categorical.from_codes(codes, COMPANY)


def plain(value: Any) -> Any:
    """`value` in JSON's types, with null for what is not finite and a list of rows for a frame."""
    if isinstance(value, pd.DataFrame):
        value = value.reset_index().to_dict("records")
    if isinstance(value, np.ndarray):
        return value.tolist()
    if isinstance(value, Mapping):
        return {str(key): plain(each) for key, each in value.items()}
    if isinstance(value, list | tuple):
        return [plain(each) for each in value]
    if isinstance(value, np.generic):
        value = value.item()
    if value is None or value is pd.NA or value is pd.NaT:
        return None
    if isinstance(value, float):
        return value if math.isfinite(value) else None
    return value if isinstance(value, int | str) else str(value)


def to_json(value: Any) -> str:
    return json.dumps(plain(value), indent=2, allow_nan=False)


def to_readable_json(value: Any, indent: str = "") -> str:
    """JSON with each innermost list or object on one line, so that a matrix reads as one."""
    members = list(value.values()) if isinstance(value, dict) else value
    if not isinstance(members, list) or not any(isinstance(each, dict | list) for each in members):
        return json.dumps(value, allow_nan=False, ensure_ascii=False)
    inner, is_object = f"{indent}  ", isinstance(value, dict)
    keys = [f"{to_readable_json(key)}: " for key in value] if is_object else [""] * len(members)
    lines = [
        inner + key + to_readable_json(each, inner) for key, each in zip(keys, members, strict=True)
    ]
    start, end = "{}" if is_object else "[]"
    return start + "\n" + ",\n".join(lines) + "\n" + indent + end


def _check(check: Check) -> dict[str, Any]:
    return {name: getattr(check, name) for name in _CHECK_COLUMNS}
