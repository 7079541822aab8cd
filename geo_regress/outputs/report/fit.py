"""A Result as the report, and as the summary that a notebook shows."""

from collections.abc import Mapping
from dataclasses import replace
from typing import TYPE_CHECKING, Any

import pandas as pd

from geo_regress.checks.common import UNTESTABLE
from geo_regress.checks.verdict import checklist, next_step, verdict
from geo_regress.outputs.command import PAGE_OPTIONS, Call
from geo_regress.outputs.report import answer
from geo_regress.outputs.report.intervals import interval_chart
from geo_regress.outputs.report.predict import PredictionView
from geo_regress.outputs.report.provenance import predict_command, versions
from geo_regress.outputs.report.rankings import furthest
from geo_regress.outputs.report.tables import MOST_ROWS, Table, table_of
from geo_regress.outputs.report.templating import STATUS_WORDS, render
from geo_regress.outputs.sharing import selected_result, without_folders
from geo_regress.outputs.summaries.fit import equation
from geo_regress.outputs.summaries.terminal import cell, heading
from geo_regress.result import Explanation, Result, TableStyle

if TYPE_CHECKING:
    from geo_regress.outputs.map import Backdrop

_URGENCY = ("fail", "warn", "pass", "not_applicable")
_NOTEBOOK_ROWS, _FORECAST_ROWS = 25, 300
_COEFFICIENT_HEADINGS = {
    "std_error": "Std. error",
    "robust_std_error": "Robust error",
    "low_95": "95% from",
    "high_95": "95% to",
    "standardised": "Beta",
}
_FIGURE_NAMES = {
    "n": "Features used",
    "df_model": "Degrees of freedom, model",
    "df_residual": "Degrees of freedom, residual",
    "adj_r2": "Adjusted R²",
    "f_p_value": "p of the F test",
    "wald_p_value": "p of the Wald test",
}


def report_page(
    result: Result, backdrop: "Backdrop | None" = None, options: Mapping[str, Any] | None = None
) -> str:
    """One HTML page that makes no request. `options` are added to the command that it shows."""
    from geo_regress.outputs.map import map_content
    from geo_regress.outputs.map.backdrop import NO_BACKDROP
    from geo_regress.outputs.report.charts import result_charts
    from geo_regress.outputs.report.linked_views import link

    result = without_folders(selected_result(result), options or {})
    explanation = result.explanation() if result.explanation else None
    content = map_content(result, backdrop or NO_BACKDROP, explained=True)
    shared = _shared(result, explanation) | {
        "linked": link(content, result_charts(result, explanation, content)),
        "versions": versions(),
    }
    if result.kind == "prediction":
        forecast = PredictionView(result)
        return render(
            "predict.html",
            **shared,
            is_change=forecast.is_change,
            rankings=forecast.rankings,
            each_feature=forecast.table(_FORECAST_ROWS),
            tables=[*_coefficients(result), *_tables(result, "body", "detail")],
            command=predict_command(result),
        )
    step = next_step(result)
    return render(
        "fit.html",
        **shared,
        rankings=furthest(result, explanation),
        intervals=interval_chart({result.title: result.coefficients}),
        shares=answer.shares(explanation),
        step=step,
        step_command=step
        and str(Call.refitting(result, {**dict.fromkeys(PAGE_OPTIONS), **step.retry})),
        lead_tables=_tables(result, "lead"),
        validation=_tables(result, "validation"),
        tables=[*_coefficients(result), *_tables(result, "body", "detail")],
        every_figure=_every_figure(result),
        command=str(Call.refitting(result, {})),
    )


def notebook_summary(result: Result) -> str:
    """A fragment of HTML with no script, whose styles reach nothing outside it."""
    result = without_folders(selected_result(result), {})
    explanation = result.explanation() if result.explanation else None
    if result.kind == "prediction":
        shown = [PredictionView(result).table(_NOTEBOOK_ROWS)]
    else:
        shown = [
            *_tables(result, "lead", most_rows=_NOTEBOOK_ROWS),
            *_coefficients(result, _NOTEBOOK_ROWS),
            *_tables(result, "validation", most_rows=_NOTEBOOK_ROWS),
        ]
    return render("notebook.html", **_shared(result, explanation), tables=shown)


def _shared(result: Result, explanation: Explanation | None) -> dict[str, Any]:
    forecast = PredictionView(result) if result.kind == "prediction" else None
    figures, effects = forecast.figures if forecast else [], answer.effects(explanation)
    if not forecast or len(result.features) > 1:
        figures += answer.key_figures(result, explanation)
    return {
        "result": result,
        "outcome": (explanation and explanation.outcome) or result.response,
        "verdict": (forecast and result.conclusion) or verdict(result),
        "equation": equation(result, full=False) if _has_estimates(result) else "",
        "figures": figures,
        "checks": sorted(checklist(result), key=lambda check: _URGENCY.index(check.status)),
        "untestable": UNTESTABLE,
        "effects": effects,
        "main_effect": answer.main_effect(effects),
        "notes": result.notes,
    }


def _has_estimates(result: Result) -> bool:
    return "estimate" in result.coefficients and not result.coefficients.empty


def _tables(result: Result, *places: str, most_rows: int = MOST_ROWS) -> list[Table]:
    names = [name for name, style in result.table_styles.items() if style.place in places]
    # The checks' tables go in the order of their names, which puts the widest last.
    return [
        table_of(result.table_styles[name], result.tables[name], most_rows)
        for name in (sorted(names) if places == ("validation",) else names)
        if not result.tables[name].empty
    ]


def _coefficients(result: Result, most_rows: int = MOST_ROWS) -> list[Table]:
    if (frame := result.coefficients).empty:
        return []
    shown = frame.drop(columns=frame.filter(regex=r"^(low|high)_9[09]$").columns)
    shown = shown.rename(columns=_COEFFICIENT_HEADINGS)
    caption = "In each term’s own units."
    if "p_value" in frame:
        caption += " A small p is evidence against no effect."
    return [
        table_of(TableStyle("Coefficients", result.equation.caption or caption), shown, most_rows)
    ]


def _every_figure(result: Result) -> list[Table]:
    tests = pd.DataFrame(
        [
            (check.title, STATUS_WORDS[check.status], check.statistic, check.z, check.p_value)
            for check in result.checks.values()
            if check.p_value is not None
        ],
        columns=["test", "status", "statistic", "z", "p_value"],
    )
    tests = tests.astype({"statistic": float, "z": float, "p_value": float}).set_index("test")
    names = [_FIGURE_NAMES.get(name) or heading(name) for name in result.statistics]
    values = [cell(value, name) for name, value in result.statistics.items()]
    figures = pd.DataFrame({"value": values}, pd.Index(names, name="figure"))
    tables = [
        table_of(TableStyle("Every test"), tests),
        replace(table_of(TableStyle("Every figure"), figures), is_numeric=[False, True]),
    ]
    return [table for table in tables if table.rows]
