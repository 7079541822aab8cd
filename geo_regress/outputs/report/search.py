"""What `search` found, as a page and as a summary for a notebook."""

from typing import Any

from geo_regress.outputs.command import Call
from geo_regress.outputs.report.provenance import versions
from geo_regress.outputs.report.tables import sheet_table
from geo_regress.outputs.report.templating import render
from geo_regress.outputs.sharing import without_folders
from geo_regress.outputs.summaries import search
from geo_regress.tasks.search import MOST_PASSING, SearchResult

_NOTEBOOK_ROWS = 10


def search_page(found: SearchResult) -> str:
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
        best=sheet_table(search.best_sheet(found)),
        passing=sheet_table(search.passing_sheet(found, MOST_PASSING)),
        criteria=sheet_table(search.criteria_sheet(found)),
        variables=sheet_table(search.variables_sheet(found)),
        sizes=_bars(dict(zip(best["size"], best["adj_r2"], strict=True)), "{:.3f}"),
        significant=_bars(found.variables["significant"].dropna().to_dict(), "{:.0%}"),
        step=str(search.next_step(found)),
        notes=found.notes,
        command=str(again),
        versions=versions(),
    )


def search_fragment(found: SearchResult) -> str:
    sheets = [
        search.best_sheet(found),
        search.passing_sheet(found, _NOTEBOOK_ROWS),
        search.criteria_sheet(found),
        search.variables_sheet(found),
    ]
    return render(
        "sheets-notebook.html",
        scope=f"{found.layer_name} · {search.scope(found)}",
        verdict=search.verdict(found),
        caution=search.OPTIMISM,
        tables=list(map(sheet_table, sheets)),
        charts={},
        notes=without_folders(found, {}).notes,
    )


def _bars(shares: dict[Any, float], form: str) -> list[dict[str, Any]]:
    """What the `share_bars` macro draws."""
    return [
        {"term": name, "length": round(100 * max(share, 0), 1), "share": form.format(share)}
        for name, share in shares.items()
    ]
