"""What `compare` found, as text and as JSON."""

import math
from collections.abc import Sequence
from typing import Any

import pandas as pd

from geo_regress.figures import SIGNIFICANCE, figure, p_figure, p_phrase
from geo_regress.notes import count, listing
from geo_regress.outputs.command import Call
from geo_regress.outputs.records import plain
from geo_regress.outputs.summaries.sheets import Sheet, ending, to_decimals
from geo_regress.outputs.summaries.terminal import WIDTH, Style, joined, paragraph, table, unstyled
from geo_regress.stats.subsets.screening import NEAR_EQUAL
from geo_regress.stats.tails import critical_t
from geo_regress.tasks.compare import CompareResult

CRITERION_NAMES = {"aicc": "AICc", "aic": "AIC"}
_MOST_TERMS, _NAME_WIDTH = 40, 24
_Z_95 = critical_t(0.95, math.inf)


def compare_record(found: CompareResult) -> dict[str, Any]:
    step = next_step(found)
    return plain(
        {
            "models": [
                {
                    "name": name,
                    **row,
                    "statistics": found.entries[name].statistics,
                    "coefficients": found.entries[name].coefficients,
                }
                for name, row in found.models.to_dict("index").items()
            ],
            "tests": found.tests.to_dict("records"),
            "notes": [note.message for note in found.notes],
            "verdict": verdict(found),
            "next": step and " ".join(step.pieces(shell=True)),
        }
    )


def compare_summary(
    found: CompareResult,
    *,
    shell: bool = False,
    written: Sequence[str] = (),
    style: Style = unstyled,
) -> str:
    names = [style(f"Comparison of {count(len(found.entries), 'model')}", "heading")]
    for name, formula, kind, failed in models_sheet(found).rows:
        names += paragraph(formula, f"{name}  ")
        names += paragraph(f"{kind}. Failed checks: {failed}.", "   ")
    blocks = [names]
    for sheet in (fit_sheet(found), coefficients_sheet(found, _MOST_TERMS), tests_sheet(found)):
        if sheet.rows:
            blocks.append([*sheet.heading_lines(style), *_in_panels(sheet)])
    last = ending(found.notes, written, verdict(found), next_step(found), shell, style)
    return joined([*blocks, *last])


def _in_panels(sheet: Sheet) -> list[str]:
    """The table, with columns that do not fit continued below."""
    first, *columns = zip(sheet.headings, *sheet.rows, strict=True)
    panels = [[first]]
    for column in columns:
        widths = [max(map(len, each)) + 2 for each in [*panels[-1][1:], column]]
        if min(max(map(len, first)), _NAME_WIDTH) + sum(widths) > WIDTH:
            panels.append([first])
        panels[-1].append(column)
    tables = [
        table([row for row in zip(*panel, strict=True) if any(row[1:])], sheet.left)
        for panel in panels
    ]
    return [line for lines in tables for line in ["", *lines]][1:]


def models_sheet(found: CompareResult) -> Sheet:
    rows = [
        [name, str(entry.formula), entry.title, ", ".join(entry.failed_checks).lower() or "none"]
        for name, entry in found.entries.items()
    ]
    return Sheet("The models", "", ["Model", "Formula", "Kind", "Failed checks"], rows, left=4)


def fit_sheet(found: CompareResult) -> Sheet:
    """A likelihood is shown only where there is another that it can be set against."""
    models = found.models
    criteria = [CRITERION_NAMES[name] for name in models["criterion"].dropna().unique()]
    is_split = models["group"].nunique() > 1
    rows = [
        [
            name,
            str(row["group"]) if is_split and criteria else "",
            to_decimals(row["n"], 0),
            *(to_decimals(row[key], 3) for key in ("r2", "adj_r2", "predicted_r2")),
            *(
                "" if pd.isna(row["behind"]) else to_decimals(row[key], 1)
                for key in (row["criterion"], "behind", "bic")
            ),
        ]
        for name, row in models.iterrows()
    ]
    criterion = " or ".join(criteria)
    caption = f"Lower {criterion} is better, and a gap under {NEAR_EQUAL:g} is a tie."
    if is_split:
        caption += " Figures can be compared only within a group."
    if not criteria:
        caption = "These models cannot be ranked."
        if is_split:
            caption += " Nor can their R² be compared."
    headings = ["Model", "Group", "Features", "R²", "Adj. R²", "Pred. R²", criterion, "Gap", "BIC"]
    return Sheet("Fit", caption, headings, rows).without_blank_columns()


def coefficients_sheet(found: CompareResult, most: int) -> Sheet:
    def shown(estimate: float, margin: float) -> str:
        return figure(estimate) + (f" ±{figure(margin, 3)}" if pd.notna(margin) else "")

    columns = [
        {
            term: shown(estimate, high - estimate)
            for term, estimate, high in entry.coefficients.reindex(
                columns=["estimate", "high_95"]
            ).itertuples()
        }
        for entry in found.entries.values()
    ]
    terms = list(dict.fromkeys(term for column in columns for term in column))
    rows = [[term, *(column.get(term, "") for column in columns)] for term in terms[:most]]
    for key in ("rho", "lambda"):
        cells = [
            shown(known.get(key, math.nan), _Z_95 * known.get(f"{key}_std_error", math.nan))
            for known in (entry.statistics for entry in found.entries.values())
        ]
        if any(cells):
            rows.append([f"Spatial {key}", *cells])
    caption = "Each estimate ± its 95% margin."
    if len(terms) > most:
        caption += f" These are the first {most} of {len(terms):,}."
    return Sheet("Coefficients", caption, ["Term", *found.entries], rows)


def tests_sheet(found: CompareResult) -> Sheet:
    rows = [
        [
            f"{test['smaller']} within {test['larger']}",
            "better" if test["p_value"] < SIGNIFICANCE else "no clear gain",
            test["test"],
            figure(test["statistic"]),
            ", ".join(f"{test[df]:.0f}" for df in ("df", "df_denominator") if pd.notna(test[df])),
            p_figure(test["p_value"]),
        ]
        for test in found.tests.to_dict("records")
    ]
    return Sheet(
        "Nested tests",
        "Do the larger model's extra terms add more than chance would? The tests assume that it "
        "passes its checks.",
        ["Models", "The larger", "Test", "Statistic", "df", "p"],
        rows,
        left=3,
    )


def verdict(found: CompareResult) -> str:
    models = found.models
    if not models["preferred"].any():
        return "These models cannot be ranked against each other; the notes say why."
    ranked = models.dropna(subset="behind")
    return " ".join(
        _group_verdict(found, group, len(group) < len(models))
        for _, group in ranked.groupby("group")
    )


def _group_verdict(found: CompareResult, group: pd.DataFrame, has_others: bool) -> str:
    name, lowest = group["preferred"].idxmax(), group["behind"].idxmin()
    criterion = CRITERION_NAMES[group.loc[name, "criterion"]]
    text = f"Of {listing(group.index, 26)}, prefer {name}" if has_others else f"Prefer {name}"
    gaps = group["behind"].drop(name)
    if name != lowest:
        text += f": {lowest} fits about as well ({criterion} within {NEAR_EQUAL:g}) but is larger."
    elif gaps.min() <= NEAR_EQUAL:
        text += f": it has the lowest {criterion}, though {gaps.idxmin()} is about as good."
    else:
        text += f": its {criterion} is the lowest, by {to_decimals(gaps.min(), 1)}."
    for test in found.tests.to_dict("records"):
        is_clear, p = test["p_value"] < SIGNIFICANCE, p_phrase(test["p_value"])
        if test["larger"] == name and not is_clear:
            text += f" Yet its gain over {test['smaller']} could be chance ({p})."
        elif test["smaller"] == name and is_clear:
            text += f" Yet the extra terms of {test['larger']} are significant ({p})."
    if failed := [title.lower() for title in found.entries[name].failed_checks]:
        text += (
            f" {name} fails the {listing(failed, 99)} {'checks' if len(failed) > 1 else 'check'}."
        )
    return text


def next_step(found: CompareResult) -> Call | None:
    """The preferred model, if there is just one and it has yet to be seen in full."""
    preferred = found.models.index[found.models["preferred"]]
    if len(preferred) != 1 or preferred[0] not in found.fitted_here:
        return None
    entry = found.entries[preferred[0]]
    # A page's copy of the comparison has its options without their folders.
    options = {name: found.options.get(name, value) for name, value in entry.options.items()}
    return Call.on(entry.model, found.source, str(entry.formula), options=options)
