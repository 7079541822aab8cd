"""What the map shows of a Result."""

import re
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from geo_regress.outputs import palette
from geo_regress.outputs.map.backdrop import NO_BACKDROP, Backdrop
from geo_regress.outputs.map.columns import FEW_FEATURES, Column, Line, floats, response_decimals
from geo_regress.outputs.map.layer import layer_content
from geo_regress.outputs.records import company
from geo_regress.result import Explanation, Result

_SCORE_DECIMALS = 2
_IN_RESPONSE_UNITS = ("observed", "estimated", "residual", "pred_low", "pred_high")
# What joins a field's label to the response, in the title of its theme.
_JOINTS = {"observed": " ", "estimated": " ", "residual": " of ", "change": " in "}
_SUMMARY = ("observed", "estimated", "residual", "std_resid")
_CAPTIONS = {
    "standardised": "How far each feature is above or below the model’s estimate, "
    "in standard deviations.",
    "cluster": "Where neighbouring features miss their estimates together, beyond chance.",
    "residual": "Observed minus estimated. Red is above the estimate.",
    "leverage": "How unusual each feature’s predictors are.",
    "cooks_d": "How much the fit would change without each feature.",
}
_LOG_DECIMALS = 6


def map_content(
    result: Result, backdrop: Backdrop = NO_BACKDROP, *, explained: bool
) -> dict[str, Any]:
    """A Result's mappable fields and, if `explained`, its Explanation too."""
    columns = field_columns(result)
    intervals = _intervals(result, list(columns))
    ends = [interval[end] for interval in intervals.values() for end in ("low", "high")]
    for name in ends:
        columns.setdefault(name, Column(result.fields[name].label, result.features[name], "none"))
    columns |= _flag_columns(result)
    explanation = result.explanation() if explained and result.explanation else None
    if explanation:
        for key, column in _explaining_columns(result, explanation).items():
            columns.setdefault(key, column)
    estimated = result.features["estimated"]
    decimals = response_decimals(
        result.features.get("observed", estimated), result.features.get("residual", estimated)
    )
    for key in columns.keys() & _IN_RESPONSE_UNITS:
        columns[key] = replace(columns[key], decimals=decimals)
    if explanation and explanation.log_base:  # Its antilog is shown, and must be the layer's value.
        columns["observed"] = replace(columns["observed"], kept_decimals=_LOG_DECIMALS)
    content = layer_content(
        result.places,
        columns,
        backdrop,
        subtitle=result.title,
        why_unused=result.features["why_unused"],
        intervals=intervals,
    )
    return content | {
        "summary": [key for key in _SUMMARY if key in columns],
        "explanation": explanation and _explanation_content(result, explanation),
    }


def field_columns(result: Result) -> dict[str, Column]:
    """The mappable fields, starting with the one that opens."""
    fields = {name: field for name, field in result.fields.items() if field.scale != "none"}
    scores = [name for name, field in fields.items() if field.scale == "standardised"]
    written = [name for name, field in fields.items() if field.written]
    columns = {}
    for name in dict.fromkeys([*(scores or written)[:1], *fields]):
        field = fields[name]
        caption = _CAPTIONS.get(name) or _CAPTIONS.get(field.scale, "")
        column = Column(field.label, result.features[name], field.scale, "Model", caption=caption)
        if name in _JOINTS:
            column = replace(column, title=f"{field.label}{_JOINTS[name]}{result.response}")
            if not result.explanation:
                # Nothing else then tells the response's scale from that of the other fields.
                column = replace(column, label=column.title)
        if name in scores:
            column = replace(column, decimals=_SCORE_DECIMALS)
        if name in scores[:1]:
            column = replace(column, title=f"Residuals of {result.response}")
            if "residual" in fields and result.features["residual"].count() > column.values.count():
                column = replace(column, blank=palette.UNSCORED)
        if field.shown_where:
            column = replace(column, significant=floats(result.features[field.shown_where]) > 0)
        columns[name] = column
    return columns


def _intervals(result: Result, names: list[str]) -> dict[str, dict[str, str]]:
    """The `Interval` of each of these fields that has `_low` and `_high` fields beside it."""
    level = f"{100 * result.statistics.get('level', 0.95):g}%"
    stems = {name: "pred" if name == "estimated" else name for name in names}
    return {
        name: {"level": level, "low": f"{stem}_low", "high": f"{stem}_high"}
        for name, stem in stems.items()
        if {f"{stem}_low", f"{stem}_high"} <= result.fields.keys()
    }


def _flag_columns(result: Result) -> dict[str, Column]:
    """The written fields with no scale that hold only 0 and 1, as "no" and "yes"."""
    columns = {}
    for name, field in result.fields.items():
        values = result.features[name]
        if field.written and field.scale == "none" and values.dtype.kind in "bif":
            numbers = floats(values)
            if np.isin(np.nan_to_num(numbers), (0, 1)).all():
                codes = np.nan_to_num(numbers, nan=-1).astype(int)
                answers = pd.Series(pd.Categorical.from_codes(codes, ["no", "yes"]), values.index)
                columns[name] = Column(field.label, answers, "none")
    return columns


def _explaining_columns(result: Result, explanation: Explanation) -> dict[str, Column]:
    columns = {
        f"predictor:{name}": Column(str(name), values, group="Predictors")
        for name, values in explanation.predictors.items()
    }
    for name, values in explanation.variables.items():
        columns.setdefault(
            _variable_key(explanation, name), Column(name, values, group="Predictors")
        )
    units = explanation.contribution_scale or result.response
    for term, values in explanation.contributions.items():
        caption = f"How far this moves the estimate of {units} from that of the average feature."
        column = Column(f"Contribution of {term}", values, "diverging", "Contributions")
        columns[f"contribution:{term}"] = replace(
            column, caption=caption, line=_contribution_line(explanation, term)
        )

    def add(key: str, label: str, values: Any, **style: Any) -> None:
        if values is not None:
            series = pd.Series(values, result.features.index)
            columns[key] = Column(label, series, group="More", **style)

    add("pred_low", "Low end of the 95% range", explanation.low)
    add("pred_high", "High end of the 95% range", explanation.high)
    neighbours = explanation.neighbours_residual
    caption = "The mean of the standardised residuals round each feature."
    style = {"scale": "diverging", "caption": caption, "decimals": _SCORE_DECIMALS}
    add("neighbours_residual", "Neighbours’ residual", neighbours, **style)
    if neighbours is not None and "std_resid" in result.features:
        shared = company(floats(result.features["std_resid"]), neighbours)
        add("company", "Neighbours", shared, scale="none")
    if explanation.time is not None:
        add("time", str(explanation.time.name), explanation.time.array)
    return columns


def _contribution_line(explanation: Explanation, term: str) -> Line | None:
    """A large page saves room by working a term's contributions out from its variable."""
    variable = explanation.variables.get(term)
    if variable is None or variable.dtype != float or len(variable) <= FEW_FEATURES:
        return None
    contributions = floats(explanation.contributions[term])
    return Line.through(_variable_key(explanation, term), floats(variable), contributions)


def _variable_key(explanation: Explanation, name: str) -> str:
    """A variable that is a predictor as it stands shares that predictor's column."""
    field = name.strip("`")
    same = field in explanation.predictors and (
        explanation.predictors[field].dtype.kind == explanation.variables[name].dtype.kind
    )
    return f"predictor:{field}" if same else f"variable:{name}"


def _explanation_content(result: Result, explanation: Explanation) -> dict[str, Any]:
    fields = list(explanation.predictors)
    return {
        "predictors": [f"predictor:{name}" for name in fields],
        "variables": [_variable_key(explanation, name) for name in explanation.variables],
        "terms": [
            {
                "label": term,
                "key": f"contribution:{term}",
                "predictors": [f"predictor:{name}" for name in _fields_in(term, fields)],
            }
            for term in explanation.contributions
        ],
        "average": explanation.average,
        "contributionScale": explanation.contribution_scale,
        "logBase": explanation.log_base,
        "outcome": explanation.outcome,
        "response": result.response,
    }


def _fields_in(term: str, fields: list[str]) -> list[str]:
    """The fields that a term's label names.

    >>> _fields_in("log(age):`age band`", ["log", "band", "age band", "age"])
    ['age', 'age band']
    """
    longest_first = "|".join(map(re.escape, sorted(fields, key=len, reverse=True)))
    found = re.findall(rf"(?<!\w)(?:{longest_first})(?![\w(])", term)
    return [name for name in dict.fromkeys(found) if name]
