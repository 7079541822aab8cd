"""The part of a page that needs scripts: the map, and the charts that are brushed with it."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

import pandas as pd

from geo_regress.outputs.map.assets import join_modules
from geo_regress.outputs.map.page import EmbeddedMap, embed_map

Plot = dict[str, Any]
"""The `PlotSpec` of `web/charts/types.js`."""

MOST_IN_MATRIX = 6


@dataclass(frozen=True)
class Chart:
    """One or more plots under a title."""

    key: str
    title: str
    advice: str
    """What to look for."""
    plots: list[Plot]
    layout: str = "single"
    """Or "broad", "multiples" or "matrix", which take the whole width."""
    more: list[Plot] = field(default_factory=list)
    """Plots that are folded away."""
    theme: str | None = None
    """The key of a column that a button puts on the map."""


@dataclass(frozen=True)
class Linked:
    """What the macros of `linked.html` draw."""

    map: EmbeddedMap
    charts: list[Chart]
    script: str


def link(content: dict[str, Any], charts: list[Chart]) -> Linked:
    return Linked(embed_map(content), charts, join_modules("report/main.js"))


def axis(key: str, label: str, derived: str | None = None) -> dict[str, Any]:
    """A column as it is, on a "log" scale, or as its normal "quantiles"."""
    return {"key": key, "label": label, "derived": derived}


def scatter(x: dict[str, Any], y: dict[str, Any], **extras: Any) -> Plot:
    return {"kind": "scatter", "x": x, "y": y, **extras}


def histogram(x: dict[str, Any], **extras: Any) -> Plot:
    return {"kind": "histogram", "x": x, **extras}


def matrix(axes: Sequence[dict[str, Any]], correlations: pd.DataFrame, advice: str) -> list[Chart]:
    """The scatter plot matrix, if there are two axes. `correlations` follows their order."""

    def cell(row: int, column: int) -> Plot:
        if column > row:
            r = correlations.iloc[row, column]
            return {"kind": "correlation", "r": None if pd.isna(r) else round(float(r), 2)}
        edges = {"hideX": row < len(axes) - 1, "hideY": column > 0 or row == 0, "small": True}
        if column == row:
            return histogram(axes[row], **edges)
        return scatter(axes[column], axes[row], **edges)

    plots = [cell(row, column) for row in range(len(axes)) for column in range(len(axes))]
    return (
        [Chart("matrix", "Scatter plot matrix", advice, plots, "matrix")] if len(axes) > 1 else []
    )
