"""What `search` found, as text and as JSON."""

from collections.abc import Mapping, Sequence
from math import isnan
from typing import Any

import pandas as pd

from geo_regress.figures import p_figure
from geo_regress.notes import count, listing
from geo_regress.outputs.command import Call
from geo_regress.outputs.records import plain
from geo_regress.outputs.summaries.sheets import Sheet, ending, to_decimals
from geo_regress.outputs.summaries.terminal import (
    GLUE,
    WIDTH,
    Style,
    joined,
    paragraph,
    table,
    unstyled,
)
from geo_regress.stats.subsets.screening import NEAR_EQUAL
from geo_regress.tasks.search import SearchResult

OPTIMISM = (
    "p-values after a search are optimistic, because the same data chose the model. "
    "Confirm it on other data."
)
MISSED, RECOMMENDED = "*", f"←{GLUE}recommended"
_PASSING_IN_TERMINAL = 5
# Beyond this gap in BIC, the evidence is very strong (Kass and Raftery 1995).
_FAR_BETTER = 10
# For each criterion: its name in a sentence, and what it asks.
_CRITERIA = {
    "adj_r2": ("adjusted R²", "Adjusted R² is {:g} or more"),
    "p_value": ("significant terms", "Each term has p of {:g} or less"),
    "sign": ("expected signs", "Signs are as expected"),
    "vif": ("VIF", "Terms overlap little: VIF of {:g} or less"),
    "jarque_bera": ("normal residuals", "Residuals are normal: Jarque-Bera (JB) p of {:g} or more"),
    "koenker": ("equal variance", "Variance is equal: Koenker p of {:g} or more"),
    "moran": ("unclustered residuals", "Residuals do not cluster: Moran p of {:g} or more"),
}


def search_record(found: SearchResult) -> dict[str, Any]:
    return plain(
        {
            "formula": found.formula,
            "n": found.n,
            "tried": found.tried,
            "passed": found.passed,
            "recommended": found.recommended.to_dict(),
            "models": found.models.to_dict("records"),
            "variables": found.variables,
            "criteria": found.criteria,
            "notes": [*(note.message for note in found.notes), OPTIMISM],
            "verdict": verdict(found),
            "next": " ".join(next_step(found).pieces(shell=True)),
        }
    )


def search_summary(
    found: SearchResult,
    *,
    shell: bool = False,
    written: Sequence[str] = (),
    style: Style = unstyled,
) -> str:
    most = max(found.options.get("top", 0), _PASSING_IN_TERMINAL)
    title = paragraph(f"Search for {found.response} in {found.layer_name}: {scope(found)}")
    blocks = [[style(line, "heading") for line in title]]
    blocks += [
        _model_lines(sheet, style) for sheet in (best_sheet(found), passing_sheet(found, most))
    ]
    blocks += [
        [*sheet.heading_lines(style), *table([sheet.headings, *sheet.rows])]
        for sheet in (criteria_sheet(found), variables_sheet(found))
    ]
    conclusion = f"{verdict(found)} Mind that {OPTIMISM}"
    return joined(
        [*blocks, *ending(found.notes, written, conclusion, next_step(found), shell, style)]
    )


def _model_lines(sheet: Sheet, style: Style) -> list[str]:
    """Terms take a line of their own, above each model's figures."""
    if not sheet.rows:
        return []
    # A space where there is no mark keeps the digits in line.
    marked = [
        [cell if cell.endswith(MISSED) else f"{cell} " for cell in row[2:]]
        for row in [sheet.headings, *sheet.rows]
    ]
    widths = [max(map(len, column)) for column in zip(*marked, strict=True)]
    headings, *figures = (" ".join(map(str.rjust, row, widths)).rstrip() for row in marked)
    indent = " " * min(5, WIDTH + 1 - sum(widths) - len(widths))
    lines = [
        *sheet.heading_lines(style),
        ("Size" if len(indent) > 3 else "").ljust(len(indent)) + headings,
    ]
    for row, line in zip(sheet.rows, figures, strict=True):
        lines += [*paragraph(row[1], f"{row[0]:<5}"), indent + line]
    return lines


def scope(found: SearchResult) -> str:
    candidates = count(len(found.variables), "candidate")
    return f"{count(found.tried, 'model')} from {candidates}, on {count(found.n, 'feature')}"


def best_sheet(found: SearchResult) -> Sheet:
    models, scores = found.models, found.models[["aicc", "bic"]]
    is_shown = models.index.isin(found.best_of_each_size.index) | models["recommended"]
    is_shown |= scores.eq(scores.min()).any(axis=1)
    caption = (
        "By adjusted R², with the best by AICc and BIC. Δ is the gap to those; like Cp, lower is "
        f"better. JB, Koenker and Moran are p-values. A {MISSED} marks a missed criterion, and (+) "
        "or (-) a coefficient's sign."
    )
    return _models_sheet(found, models[is_shown], "Best of each size", caption)


def passing_sheet(found: SearchResult, most: int) -> Sheet:
    shown = found.passing.head(most)
    caption = "They meet every criterion. Lowest BIC first"
    caption += f": {len(shown):,} of {found.passed:,}." if len(shown) < found.passed else "."
    return _models_sheet(found, shown, "Passing models", caption)


def _models_sheet(found: SearchResult, models: pd.DataFrame, title: str, caption: str) -> Sheet:
    lowest = found.models[["aicc", "bic"]].min()

    def cells(model: Mapping[str, Any]) -> list[str]:
        def judged(criterion: str, text: str) -> str:
            return text + MISSED * (criterion in model["misses"])

        remarks = [
            *([f"{MISSED}{GLUE}unexpected{GLUE}sign"] if "sign" in model["misses"] else []),
            *([RECOMMENDED] if model["recommended"] else []),
        ]
        return [
            str(model["size"]),
            "  ".join([signed_terms(model), *remarks]),
            judged("adj_r2", to_decimals(model["adj_r2"], 3)),
            *(_brief(model[name] - lowest[name]) for name in lowest.index),
            _brief(model["cp"]),
            judged("p_value", p_figure(model["max_p_value"])),
            judged("vif", _brief(model["max_vif"])),
            *(
                judged(test, p_figure(model[f"{test}_p_value"]))
                for test in ("jarque_bera", "koenker", "moran")
            ),
        ]

    headings = ["Size", "Terms", "Adj. R²", "ΔAICc", "ΔBIC", "Cp", "Max p", "VIF"]
    headings += ["JB", "Koenker", "Moran"]
    rows = list(map(cells, models.to_dict("records")))
    return Sheet(title, caption, headings, rows, left=2).without_blank_columns()


def _brief(value: float) -> str:
    """In at most five characters, so that nine figures fit on a line.

    >>> [_brief(value) for value in (0.44, 999.97, 45_678, 3.2e7)]
    ['0.4', '1000', '45678', '3e+07']
    """
    if value >= 99_999:
        return f"{value:.0e}"
    return f"{value:.0f}" if value >= 999 else to_decimals(value, 1)


def signed_terms(model: Mapping[str, Any]) -> str:
    marks = {1: f"{GLUE}(+)", -1: f"{GLUE}(-)", 0: ""}
    pairs = zip(model["terms"], model["signs"], strict=True)
    return ", ".join(term + marks[sign] for term, sign in pairs)


def criteria_sheet(found: SearchResult) -> Sheet:
    passed = {
        _CRITERIA[name][1].format(row["threshold"]): int(row["passed"])
        for name, row in found.criteria.iterrows()
    } | {"All of these": found.passed}
    rows = [[text, f"{number:,}", _share(number / found.tried)] for text, number in passed.items()]
    return Sheet("Models that meet each criterion", "", ["Criterion", "Models", "Share"], rows)


def variables_sheet(found: SearchResult) -> Sheet:
    shares = ["significant", "positive", "negative", "high_vif"]
    variables = found.variables
    if not variables["high_vif"].any():
        variables = variables.assign(high_vif=float("nan"))
    rows = [
        [term, f"{row['models']:,.0f}", *map(_share, row[shares])]
        for term, row in variables.iterrows()
    ]
    return Sheet(
        "How each candidate fares",
        "Shares of the models that hold it. A dependable term is nearly always significant "
        "(at 5%), with one sign.",
        ["Term", "Models", "Significant", "Positive", "Negative", "High VIF"],
        rows,
    ).without_blank_columns()


def _share(value: float) -> str:
    """A percentage that is 0 or 100 only if it is exactly so.

    >>> [_share(value) for value in (0, 0.001, 0.5, 0.999, 1)]
    ['0%', '<1%', '50%', '>99%', '100%']
    """
    if isnan(value):
        return ""
    return "<1%" if 0 < value < 0.01 else ">99%" if 0.99 < value < 1 else f"{value:.0%}"


def missed_in_words(model: Mapping[str, Any]) -> str:
    names = [_CRITERIA[name][0] for name in model["misses"]]
    return f"the criteri{'a' if len(names) > 1 else 'on'} for {listing(names, 9)}"


def verdict(found: SearchResult) -> str:
    chosen, models = found.recommended, found.models
    if isnan(chosen["bic"]):
        return (
            f"{chosen['formula']} fits perfectly, so the response is a formula of those terms, "
            "not a finding. Take them out of the candidates."
        )
    figures = f"{chosen['formula']} (adjusted R² {to_decimals(chosen['adj_r2'], 3)})"
    if found.passed:
        passes = f"{count(found.passed, 'model passes', 'models pass')} every criterion."
        sentences = [passes, f"Start from {figures}."]
    else:
        sentences = [
            f"No model passes every criterion. The best start is {figures}, "
            f"which misses {missed_in_words(chosen)}."
        ]
    lowest = models.loc[models["bic"].idxmin()]
    rivals = found.passing if found.passed else models
    rivals = rivals[rivals["coefficients"] > chosen["coefficients"]]
    if ((chosen["bic"] - rivals["bic"]).abs() <= NEAR_EQUAL).any():
        sentences.append("A larger model fits about as well, so this smaller one is preferred.")
    if (gap := chosen["bic"] - lowest["bic"]) > NEAR_EQUAL:
        sentences.append(
            f"{lowest['formula']} is {'far better' if gap > _FAR_BETTER else 'better'} by BIC, "
            f"but misses {missed_in_words(lowest)}."
        )
    if chosen["size"] == lowest["size"] == found.size_limit < len(found.variables):
        sentences.append("It is as large as --max-terms allows, so a larger one may do better.")
    return " ".join(sentences)


def next_step(found: SearchResult) -> Call:
    return Call.on("ols", found.source, found.recommended["formula"], options=found.fit_options)
