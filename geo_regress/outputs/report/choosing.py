"""What `search` and `compare` found, as pages and as summaries for a notebook."""

from dataclasses import replace
from pathlib import PureWindowsPath
from typing import Any

import pandas as pd

from geo_regress.notes import listing
from geo_regress.outputs.command import Call, Unwritten
from geo_regress.outputs.report.intervals import IntervalChart, interval_chart
from geo_regress.outputs.report.provenance import versions
from geo_regress.outputs.report.tables import MOST_ROWS, Table, table_of
from geo_regress.outputs.report.templating import render
from geo_regress.outputs.sharing import without_folders
from geo_regress.outputs.summaries import compare as comparison
from geo_regress.outputs.summaries import search
from geo_regress.outputs.summaries.sheets import Sheet
from geo_regress.tasks.compare import SideBySide
from geo_regress.tasks.search import MOST_PASSING, Ranking

_NOTEBOOK_ROWS = 10


def search_page(found: Ranking) -> str:
    """One HTML page with no script, that makes no request."""
    found = without_folders(found, {})
    best = found.models[found.models["rank"] == 1]
    again = Call.on("search", found.source, found.formula, options=found.options)
    return render(
        "search.html",
        found=found,
        chosen=found.recommended.to_dict(),
        missed=search.missed_in_words(found.recommended),
        scope=search.scope(found),
        verdict=search.verdict(found),
        optimism=search.OPTIMISM,
        marks={"missed": search.MISSED, "recommended": search.RECOMMENDED},
        best=_table(search.best_sheet(found)),
        passing=_table(search.passing_sheet(found, MOST_PASSING)),
        criteria=_table(search.criteria_sheet(found)),
        variables=_table(search.variables_sheet(found)),
        sizes=_bars(dict(zip(best["size"], best["adj_r2"], strict=True)), "{:.3f}"),
        significant=_bars(found.variables["significant"].dropna().to_dict(), "{:.0%}"),
        step=str(search.next_step(found)),
        notes=found.notes,
        command=str(again),
        versions=versions(),
    )


def search_fragment(found: Ranking) -> str:
    sheets = [
        search.best_sheet(found),
        search.passing_sheet(found, _NOTEBOOK_ROWS),
        search.criteria_sheet(found),
        search.variables_sheet(found),
    ]
    return render(
        "choosing-notebook.html",
        scope=f"{found.layer_name} · {search.scope(found)}",
        verdict=search.verdict(found),
        caution=search.OPTIMISM,
        tables=list(map(_table, sheets)),
        charts={},
        notes=without_folders(found, {}).notes,
    )


def comparison_page(found: SideBySide) -> str:
    """One HTML page with no script, that makes no request."""
    found = without_folders(found, {})
    step = comparison.next_step(found)
    return render(
        "compare.html",
        found=found,
        responses=list(dict.fromkeys(entry.response for entry in found.entries.values())),
        verdict=comparison.verdict(found),
        models=_table(comparison.models_sheet(found)),
        fit=_table(comparison.fit_sheet(found)),
        tests=_table(comparison.tests_sheet(found)),
        coefficients=_table(comparison.coefficients_sheet(found, MOST_ROWS)),
        charts=_charts(found),
        step=step and str(step),
        notes=found.notes,
        command=_compare_command(found),
        versions=versions(),
    )


def comparison_fragment(found: SideBySide) -> str:
    sheets = [
        comparison.models_sheet(found),
        comparison.fit_sheet(found),
        comparison.tests_sheet(found),
        comparison.coefficients_sheet(found, 4 * _NOTEBOOK_ROWS),
    ]
    return render(
        "choosing-notebook.html",
        scope=f"Comparison of {len(found.entries)} models",
        verdict=comparison.verdict(found),
        caution="",
        tables=list(map(_table, sheets)),
        charts=_charts(found),
        notes=without_folders(found, {}).notes,
    )


def _table(sheet: Sheet) -> Table:
    frame = pd.DataFrame(index=range(0))
    return replace(
        table_of("", frame),
        title=sheet.title,
        caption=sheet.caption,
        headings=sheet.headings,
        rows=sheet.rows,
        is_numeric=[column >= sheet.left for column in range(len(sheet.headings))],
    )


def _bars(shares: dict[Any, float], form: str) -> list[dict[str, Any]]:
    """What the `share_bars` macro draws."""
    return [
        {"term": name, "length": round(100 * max(share, 0), 1), "share": form.format(share)}
        for name, share in shares.items()
    ]


def _charts(found: SideBySide) -> dict[str, IntervalChart]:
    """One for each set of models whose coefficients are in the same units, by its title."""
    sets: dict[tuple[str, str], dict[str, pd.DataFrame]] = {}
    for name, entry in found.entries.items():
        if "estimate" in entry.coefficients:
            sets.setdefault((entry.response, entry.family), {})[name] = entry.coefficients
    charts = {
        f"Effects on {response} in {listing(models, 26)}": interval_chart(models)
        for (response, _), models in sets.items()
    }
    return {title: chart for title, chart in charts.items() if chart}


def _compare_command(found: SideBySide) -> str:
    given = {
        name: text if text is None or name in found.fitted_here else PureWindowsPath(text).name
        for name, text in zip(found.entries, found.given, strict=True)
    }
    layer = [found.source or Unwritten("data")] * bool(found.fitted_here)
    models = [text or Unwritten(name.lower()) for name, text in given.items()]
    return str(Call("compare", [*layer, *models], found.options))
