"""What `compare` found, as a page and as a summary for a notebook."""

from pathlib import PureWindowsPath

import pandas as pd

from geo_regress.notes import listing
from geo_regress.outputs.command import Call, Unwritten
from geo_regress.outputs.report.intervals import IntervalChart, interval_chart
from geo_regress.outputs.report.provenance import versions
from geo_regress.outputs.report.tables import MOST_ROWS, sheet_table
from geo_regress.outputs.report.templating import render
from geo_regress.outputs.sharing import without_folders
from geo_regress.outputs.summaries import compare
from geo_regress.tasks.compare import CompareResult

_NOTEBOOK_ROWS = 40


def compare_page(found: CompareResult) -> str:
    """One HTML page with no script, that makes no request."""
    found = without_folders(found, {})
    step = compare.next_step(found)
    return render(
        "compare.html",
        found=found,
        responses=list(dict.fromkeys(entry.response for entry in found.entries.values())),
        verdict=compare.verdict(found),
        models=sheet_table(compare.models_sheet(found)),
        fit=sheet_table(compare.fit_sheet(found)),
        tests=sheet_table(compare.tests_sheet(found)),
        coefficients=sheet_table(compare.coefficients_sheet(found, MOST_ROWS)),
        charts=_charts(found),
        step=step and str(step),
        notes=found.notes,
        command=_compare_command(found),
        versions=versions(),
    )


def compare_fragment(found: CompareResult) -> str:
    sheets = [
        compare.models_sheet(found),
        compare.fit_sheet(found),
        compare.tests_sheet(found),
        compare.coefficients_sheet(found, _NOTEBOOK_ROWS),
    ]
    return render(
        "sheets-notebook.html",
        scope=f"Comparison of {len(found.entries)} models",
        verdict=compare.verdict(found),
        caution="",
        tables=list(map(sheet_table, sheets)),
        charts=_charts(found),
        notes=without_folders(found, {}).notes,
    )


def _charts(found: CompareResult) -> dict[str, IntervalChart]:
    """One for each set of models whose coefficients are in the same units, by its title."""
    sets: dict[tuple[str, str], dict[str, pd.DataFrame]] = {}
    for name, entry in found.entries.items():
        if "estimate" in entry.coefficients:
            sets.setdefault((entry.response, entry.kind.likelihood), {})[name] = entry.coefficients
    charts = {
        f"Effects on {response} in {listing(models, 26)}": interval_chart(models)
        for (response, _), models in sets.items()
    }
    return {title: chart for title, chart in charts.items() if chart}


def _compare_command(found: CompareResult) -> str:
    given = {
        name: text if text is None or name in found.fitted_here else PureWindowsPath(text).name
        for name, text in zip(found.entries, found.given, strict=True)
    }
    layer = [found.source or Unwritten("data")] if found.fitted_here else []
    models = [text or Unwritten(name.lower()) for name, text in given.items()]
    return str(Call("compare", [*layer, *models], found.options))
