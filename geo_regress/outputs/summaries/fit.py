"""The summary of a Result as text: about one screen, or every figure."""

import math
from collections.abc import Mapping, Sequence
from typing import Any

import pandas as pd

from geo_regress.checks.common import UNTESTABLE
from geo_regress.checks.verdict import checklist, next_step, verdict
from geo_regress.figures import figure, p_figure, p_phrase
from geo_regress.notes import count, printable
from geo_regress.outputs.command import Call
from geo_regress.outputs.summaries.terminal import (
    GLUE,
    Style,
    cell,
    frame_rows,
    headed,
    heading,
    joined,
    note_lines,
    paragraph,
    table,
    unstyled,
    verdict_lines,
)
from geo_regress.result import Check, Result, TableStyle

STATUS_WORDS = {"pass": "ok", "warn": "warn", "fail": "FAIL", "not_applicable": "-"}
_MOST_ROWS, _MOST_EQUATION_TERMS = 25, 12


def summary(
    result: Result,
    *,
    full: bool = False,
    shell: bool = False,
    written: Sequence[str] = (),
    style: Style = unstyled,
    hints: bool = True,
) -> str:
    """`shell` spells the next step as a command, and `written` says which files were saved.

    Without `hints`, there is a next step only if a check calls for one.
    """
    checks = result.checks.values() if full else checklist(result)
    styles = {
        name: how for name, how in result.table_styles.items() if full or how.place != "detail"
    }
    tables = {
        name: _styled_table(result.tables[name], how, full, style) for name, how in styles.items()
    }
    blocks = [
        [*title_lines(result, style), *paragraph(equation(result, full), "", "    ")],
        *(lines for name, lines in tables.items() if styles[name].place == "lead"),
        headed(_coefficients(result, full), style),
        *(_every_figure(result, style) if full else [paragraph(fit_in_brief(result))]),
        *(lines for name, lines in tables.items() if styles[name].place != "lead"),
        [
            *(line for check in checks for line in check_lines(check, full, style)),
            *paragraph(UNTESTABLE),
        ],
        note_lines(result.notes, written),
        [
            *verdict_lines(verdict(result), style),
            *(_next(result, shell, bool(written), style) if hints or next_step(result) else ()),
        ],
    ]
    return joined(blocks)


def title_lines(result: Result, style: Style) -> list[str]:
    used, total = int(result.statistics["n"]), len(result.features)
    share = count(total, "feature") if used == total else f"{used:,} of {total:,} features"
    title = paragraph(f"{result.title}: {share} of {result.places.layer_name}")
    return [style(line, "heading") for line in title]


def equation(result: Result, full: bool = True) -> str:
    """The fitted equation, with each sign and number glued to its term."""
    estimates = [*result.coefficients["estimate"].items(), *result.equation.further_terms.items()]
    shown = estimates if full else estimates[:_MOST_EQUATION_TERMS]
    parts = [
        GLUE.join(
            [
                "-" if value < 0 else "+",
                figure(abs(value)),
                *(term.split(" ") if term != "Intercept" else ()),
            ]
        )
        for term, value in shown
    ]
    parts[0] = parts[0].replace(GLUE, "", 1).removeprefix("+")
    if len(shown) < len(estimates):
        parts.append("+ ...")
    offsets = (f"+ {offset}" for offset in result.equation.offsets)
    return " ".join([result.equation.left_side, "=", *parts, *offsets])


def fit_in_brief(result: Result) -> str:
    figures = dict(result.statistics)
    if "unweighted_residual_se" in figures:  # The weighted one is not in the response's units.
        figures["residual_se"] = figures["unweighted_residual_se"]
    shares = {"r2": "R²", "adj_r2": "adjusted", "predicted_r2": "predicted"}
    shares |= {"r2_about_mean": "about the mean", "pseudo_r2": "Pseudo R²"}
    parts = [
        ", ".join(f"{name} {figures[key]:.3f}" for key, name in shares.items() if key in figures)
    ]
    sizes = {"residual_se": "Typical residual", "deviance": "Deviance", "auc": "AUC"}
    sizes |= {"brier": "Brier score", "aicc": "AICc"}
    parts += [f"{name} {figure(figures[key])}" for key, name in sizes.items() if key in figures]
    for key, name in {"f": "F", "wald": "Robust Wald", "lr": "Likelihood ratio"}.items():
        if key in figures:
            parts.append(f"{name} {figure(figures[key])}, {p_phrase(figures[f'{key}_p_value'])}")
    return "  ".join(f"{part}.".replace(" ", GLUE) for part in parts if part)


def _styled_table(frame: pd.DataFrame, how: TableStyle, full: bool, style: Style) -> list[str]:
    """One of a Result's tables, under its title and caption."""
    if frame.empty:
        return []
    frame = frame.rename(columns=how.headings)
    lines = table(frame_rows(frame if full else frame.iloc[:_MOST_ROWS]))
    if not full and len(frame) > _MOST_ROWS:
        lines.append(f"... and {len(frame) - _MOST_ROWS:,} more; --full lists them all.")
    return [
        style(how.title, "heading"),
        *paragraph(how.caption),
        *lines,
        *(line for words in how.sentences for line in paragraph(words, "- ")),
    ]


def _coefficients(result: Result, full: bool) -> list[str]:
    frame = result.coefficients if full else result.coefficients.iloc[:_MOST_ROWS]

    def two_places(value: float) -> str:
        return "" if math.isnan(value) else f"{value:z.2f}" if abs(value) < 1e4 else f"{value:.1e}"

    columns = {
        "Term": list(frame.index),
        "Estimate": list(map(figure, frame["estimate"])),
        "Std. error": list(map(figure, frame["std_error"])),
        result.equation.statistic: list(map(two_places, frame["statistic"])),
        "p": list(map(p_figure, frame["p_value"])),
    }
    if "robust_p_value" in frame:
        columns["Robust p"] = list(map(p_figure, frame["robust_p_value"]))
    if not full:
        columns["95% margin"] = [f"±{figure(x, 3)}" for x in frame["high_95"] - frame["estimate"]]
    if "standardised" in frame:
        columns["Beta"] = list(map(two_places, frame["standardised"]))
    if full and "vif" in frame:
        columns["VIF"] = list(map(two_places, frame["vif"]))
    lines = table([list(columns), *zip(*columns.values(), strict=True)])
    if hidden := len(result.coefficients) - len(frame):
        lines.append(f"... and {hidden:,} more; --full lists them all.")
    return lines


def _every_figure(result: Result, style: Style) -> list[list[str]]:
    bounds = ["low_99", "low_95", "low_90", "high_90", "high_95", "high_99"]
    intervals = frame_rows(result.coefficients[bounds])
    intervals[0] = ["Interval", *(f"{name}%" for name in intervals[0][1:])]
    figures = [[heading(name), cell(value, name)] for name, value in result.statistics.items()]
    tables = [
        intervals,
        [["Statistic", "Value"], *figures],
    ]
    return [headed(table(rows), style) for rows in tables if len(rows) > 1]


def check_lines(check: Check, full: bool, style: Style) -> list[str]:
    word = STATUS_WORDS[check.status]
    sentence = (
        f"{check.message.removesuffix('.')} ({check.evidence})."
        if check.evidence
        else check.message
    )
    lead = f"{word:<5}{check.title:<16}"
    lines = paragraph(f"{sentence} {check.advice}", lead)
    if full and check.status != "not_applicable":
        figures = {"statistic": check.statistic, "z": check.z, **check.details}
        shown = {k: v for k, v in figures.items() if type(v) in (int, float, str)}
        pairs = [f"{heading(key).lower()} {cell(value)}" for key, value in shown.items()]
        lines += paragraph(", ".join(pairs), " " * len(lead))
    return [style(word, check.status) + lines[0][len(word) :], *lines[1:]]


def _next(result: Result, shell: bool, has_written: bool, style: Style) -> list[str]:
    has_map = result.places.geometry is not None
    changes: Mapping[str, Any]
    if check := next_step(result):
        purpose, changes = f"to act on the {check.title.lower()} check", check.retry
    elif not shell or (has_map and not has_written):
        purpose, changes = "to see the residuals", {"map": "map.html"}
    else:
        purpose, changes = "to see every figure", {"full": True}
    lines = [f"{style('Next', 'heading')}, {purpose}:"]
    if not (check or shell):
        return [*lines, "  fit.map()" if has_map else "  fit.features"]
    return [*lines, *map(printable, Call.refitting(result, changes).lines(shell))]
