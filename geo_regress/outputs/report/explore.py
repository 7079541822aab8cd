"""What `explore` found, as a page and as the summary that a notebook shows."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd

from geo_regress.outputs.map import Backdrop, Column, layer_content
from geo_regress.outputs.map.backdrop import NO_BACKDROP
from geo_regress.outputs.report import linked_views
from geo_regress.outputs.report.provenance import explore_command, versions
from geo_regress.outputs.report.templating import minus, render
from geo_regress.outputs.sharing import selected_explore_result, without_folders
from geo_regress.outputs.summaries import explore
from geo_regress.tasks.explore import ExploreResult

_BARS = 20
_MOST_CORRELATED = 14


def explore_page(
    found: ExploreResult, backdrop: Backdrop = NO_BACKDROP, options: Mapping[str, Any] | None = None
) -> str:
    """One HTML page that makes no request. `options` are added to the command that it shows."""
    found = without_folders(selected_explore_result(found), options or {})
    shared = _shared(found)
    fields = shared["fields"]
    # The map opens on the first, and a number says more than a category.
    mapped = sorted(fields, key=lambda field: field["type"] == "category")
    columns = {f"field:{field['name']}": _column(field, found) for field in mapped}
    content = layer_content(found.places, columns, backdrop, subtitle="Before the fit")
    clustered = [field for field in fields if field["pattern"] == "clustered"]
    return render(
        "explore.html",
        **shared,
        strength=explore.strength,
        clustered=max(clustered, key=lambda field: field["moran_i"], default=None),
        linked=linked_views.link(content, _charts(found, fields)),
        command=explore_command(found),
        versions=versions(),
    )


def explore_fragment(found: ExploreResult) -> str:
    return render(
        "explore-notebook.html", **_shared(without_folders(selected_explore_result(found), {}))
    )


def _shared(found: ExploreResult) -> dict[str, Any]:
    correlated = _most_correlated(found, _MOST_CORRELATED)
    return {
        "found": found,
        "scope": explore.scope(found),
        "fields": [_field(name, row, found) for name, row in found.fields.to_dict("index").items()],
        "pair": next(iter(found.pairs.to_dict("records")), None),
        "transforms": explore.transforms(found),
        "correlations": found.correlations.loc[correlated, correlated],
        "notes": found.notes,
    }


def _field(name: str, row: dict[str, Any], found: ExploreResult) -> dict[str, Any]:
    """A row of the fields' table, with what the page shows of it."""
    known = found.values[name].dropna()
    is_numeric = row["type"] != "category"
    if known.empty:
        counts: np.ndarray = np.zeros(0)
    elif is_numeric:
        counts = np.bincount(_bins(known.to_numpy()), minlength=_BARS)
    else:
        counts = known.value_counts().to_numpy()[:_BARS]
    return {key: None if pd.isna(value) else value for key, value in row.items()} | {
        "name": name,
        "spread": explore.spread(row) if is_numeric else None,
        "shape": explore.shape(row),
        "pattern": explore.pattern(row),
        "bars": np.ceil(100 * counts / counts.max(initial=1)).astype(int).tolist(),
    }


def _bins(values: np.ndarray) -> np.ndarray:
    shares = (values - values.min()) / (np.ptp(values) or 1)
    return np.minimum(shares * _BARS, _BARS - 1).astype(int)


def _column(field: dict[str, Any], found: ExploreResult) -> Column:
    values = found.values[field["name"]]
    if field["type"] == "date":
        values = (values * 86_400).round().astype("Int64").astype("datetime64[s]")
    elif field["type"] == "true/false":
        values = values.map({0: "false", 1: "true"})
    return Column(field["name"], values, caption=_moran_in_words(field))


def _moran_in_words(field: dict[str, Any]) -> str:
    figures = minus(field["shape"]["moran_i"])
    return field["pattern"] and f"Moran’s I {figures}: {field['pattern']}."


def _most_correlated(found: ExploreResult, most: int) -> list[str]:
    """In the layer's order, the numeric fields of the strongest pairs."""
    ranked = pd.unique(found.pairs[["first", "second"]].to_numpy().ravel())[:most].tolist()
    return [name for name in found.correlations if name in ranked]


def _charts(found: ExploreResult, fields: list[dict[str, Any]]) -> list[linked_views.Chart]:
    logged = found.logged

    def axis(name: str) -> dict[str, Any]:
        return linked_views.axis(f"field:{name}", name, "log" if name in logged else None)

    charts = [
        linked_views.Chart(
            f"field-{position}",
            field["name"],
            f"{_shape_in_words(field)} {_moran_in_words(field)}",
            [linked_views.histogram(axis(field["name"]))],
            theme=f"field:{field['name']}",
        )
        for position, field in enumerate(fields)
        if field["n"]
    ]
    names = _most_correlated(found, linked_views.MOST_IN_MATRIX)
    values = found.values[names].apply(lambda v: np.log(v) if v.name in logged else v)
    advice = "A tilted cloud is a relationship; a bent one needs a transform."
    if set(logged) & set(names):
        advice += " Long-tailed fields are drawn, and correlated, on log scales."
    return [*linked_views.matrix(list(map(axis, names)), values.corr(), advice), *charts]


def _shape_in_words(field: dict[str, Any]) -> str:
    if field["type"] in ("category", "true/false"):
        return "A level with few features gives an unsure estimate."
    if field["transform"]:
        return f"It has a long upper tail, which {field['transform']} evens out."
    if abs(field["skewness"] or 0) >= 1:
        return f"A long {'upper' if field['skewness'] > 0 else 'lower'} tail: check its far end."
    return "No long tail. Look for gaps and stray values."
