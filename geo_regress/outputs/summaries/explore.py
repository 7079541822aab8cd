"""What `explore` found, as text and as JSON."""

import math
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd

from geo_regress.figures import SIGNIFICANCE, figure, p_figure
from geo_regress.notes import count
from geo_regress.outputs.records import plain
from geo_regress.outputs.summaries.terminal import Style, headed, joined, paragraph, table, unstyled
from geo_regress.tasks.explore import ExploreResult

MOST_PAIRS = 8
_OVERLAPPING = 0.8


def explore_record(found: ExploreResult) -> dict[str, Any]:
    return plain(
        {
            "layer": found.places.layer_name,
            "n": int(found.selected.sum()),
            "neighbours": found.neighbours,
            "fields": found.fields,
            "correlations": found.pairs,
            "notes": [note.message for note in found.notes],
        }
    )


def explore_summary(
    found: ExploreResult, written: Sequence[str] = (), style: Style = unstyled
) -> str:
    described = found.fields.to_dict("index")
    numeric = {name: row for name, row in described.items() if row["type"] != "category"}
    categories = [
        [name, f"{row['commonest']!s:.30}", f"{row['nulls']:,}", f"{row['distinct']:,}"]
        for name, row in described.items()
        if name not in numeric
    ]
    spreads = [
        [name, f"{row['nulls']:,}", *spread(row).values(), *shape(row).values()]
        for name, row in numeric.items()
    ]
    pairs = [
        [f"{first} and {second}", strength(r), f"{r:+.2f}"]
        for first, second, r in found.pairs.head(MOST_PAIRS).itertuples(index=False)
    ]
    headings = ["Field", "Nulls", "Minimum", "Median", "Maximum", "Skew", "Moran's I", "p"]
    shown = len(headings) if found.neighbours else -2
    notes = [*found.fields["remark"].dropna(), *map(str, found.notes)]
    if found.neighbours and numeric:
        notes.append(f"Moran's I is above 0 where neighbours ({found.neighbours}) are alike.")
    advice = [
        line for each in transforms(found).items() for line in paragraph(": ".join(each), "- ")
    ]
    blocks = [
        paragraph(f"{found.places.layer_name}: {scope(found)}"),
        table([row[:shown] for row in [headings, *spreads]]) if spreads else [],
        table([["Category", "Commonest", "Nulls", "Levels"], *categories], 2) if categories else [],
        table([["Strongest correlations", "", "r"], *pairs], 2) if pairs else [],
        ["Transforms worth trying", *advice] if advice else [],
    ]
    blocks = [headed(block, style) for block in blocks if block]
    blocks.append([line for note in notes for line in paragraph(note, "- ")])
    blocks[-1] += [line for message in written for line in paragraph(message)]
    return joined(blocks)


def scope(found: ExploreResult) -> str:
    features = count(int(found.selected.sum()), "feature")
    return f"{count(len(found.fields), 'field')} of {features}"


def spread(row: Mapping[str, Any]) -> dict[str, str]:
    """The minimum, median and maximum of a numeric field, as people read them."""

    def show(value: float) -> str:
        if row["type"] == "date" and not math.isnan(value):
            return str(np.datetime64(math.floor(value), "D"))
        return f"{value:,.0f}" if abs(value) < 1e9 and value.is_integer() else figure(value, 3)

    return {name: show(float(row[name])) for name in ("minimum", "median", "maximum")}


def shape(row: Mapping[str, Any]) -> dict[str, str]:
    """The skewness of a numeric field, and its Moran's I with the p-value."""
    shown = {
        key: "" if pd.isna(row[key]) else f"{row[key]:z.2f}" for key in ("skewness", "moran_i")
    }
    return shown | {"p": p_figure(row["moran_p_value"])}


def pattern(row: Mapping[str, Any]) -> str:
    """A field's Moran's I in a word or two."""
    if pd.isna(row["moran_i"]):
        return ""
    if row["moran_p_value"] >= SIGNIFICANCE:
        return "no pattern"
    return "clustered" if row["moran_z"] > 0 else "dispersed"


def strength(r: float) -> str:
    """A correlation in words.

    >>> strength(-0.93), strength(0.35)
    ('very strong', 'moderate')
    """
    words = {_OVERLAPPING: "very strong", 0.5: "strong", 0.3: "moderate", 0.1: "weak"}
    return next((word for least, word in words.items() if abs(r) >= least), "negligible")


def transforms(found: ExploreResult) -> dict[str, str]:
    """Each transform worth trying, as a formula spells it, with the reason."""
    return {
        row["transform"]: f"evens out a long upper tail, from a skewness of {row['skewness']:.1f} "
        f"to {row['transformed_skewness']:z.1f}."
        for _, row in found.fields.dropna(subset="transform").iterrows()
    }
