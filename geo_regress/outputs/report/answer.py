"""What a reader wants first: the fit in a few figures, the effects, and their importance."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from geo_regress.figures import figure, p_phrase
from geo_regress.notes import count
from geo_regress.result import Explanation, Result

_MOST_SHARES = 12


@dataclass(frozen=True)
class Figure:
    label: str
    value: str
    meaning: str


@dataclass(frozen=True)
class Effect:
    """A row of `Explanation.effects`. As a dict, a template would take `clear` for its method."""

    name: str
    term: str
    sentence: str
    interval: str
    clear: bool
    size: float


def key_figures(result: Result, explanation: Explanation | None = None) -> list[Figure]:
    """The first five that the model has."""
    known, total = result.statistics, len(result.features) + result.places.left_out
    figures = []
    about_mean = known.get("r2_about_mean")
    if about_mean is not None:
        value = percent(about_mean) if about_mean > 0 else "None"
        figures.append(Figure("Explained", value, f"R² about the mean {about_mean:,.3f}"))
    elif "r2" in known:
        adjusted = f", adjusted {known['adj_r2']:.3f}" if "adj_r2" in known else ""
        figures.append(Figure("Explained", percent(known["r2"]), f"R² {known['r2']:.3f}{adjusted}"))
    if "predicted_r2" in known and about_mean is None:
        share = known["predicted_r2"]
        value = percent(share) if share > 0 else "None"
        figures.append(Figure("On unseen features", value, f"Predicted R² {share:,.3f}"))
    for each in result.headline:
        if (size := known.get(each.key)) is not None:
            figures.append(
                Figure(each.label, figure(size, 3) if size % 1 else f"{size:,.0f}", each.meaning)
            )
    if "residual_se" in known:
        figures.append(_typical_miss(result, explanation))
    used = int(known.get("n", total))
    of_all = "All of the layer" if used == total else f"Of {total:,} in the layer"
    figures.append(Figure("Features used", f"{used:,}", of_all))
    test = next((name for name in ("f", "wald") if f"{name}_p_value" in known), "")
    if test in known:
        meaning = f"{test.title()} test, {figure(known[test])}"
        figures.append(Figure("Against no model", p_phrase(known[f"{test}_p_value"]), meaning))
    if "aicc" in known:
        figures.append(Figure("AICc", figure(known["aicc"]), "Lower is better"))
    return figures[:5]


def _typical_miss(result: Result, explanation: Explanation | None) -> Figure:
    error = result.statistics.get("unweighted_residual_se", result.statistics["residual_se"])
    if explanation is None or not explanation.log_base:
        return Figure("Typical miss", f"±{figure(error, 3)}", f"In {result.response}")
    # The antilog of a standard deviation would be far beyond what most features miss by.
    factor = explanation.log_base ** result.features["residual"].abs().median()
    miss = f"×{figure(factor, 2)}" if factor >= 1.5 else f"±{figure(100 * (factor - 1), 2)}%"
    return Figure("Typical miss", miss, f"In {explanation.outcome}; half are nearer")


def percent(share: float) -> str:
    """A share that is never rounded to all or nothing.

    >>> [percent(share) for share in (0.851, 0.9991, 0.002, 1)]
    ['85%', '>99%', '<1%', '100%']
    """
    return ">99%" if 0.995 <= share < 1 else "<1%" if 0 < share <= 0.005 else f"{share:z.0%}"


def effects(explanation: Explanation | None) -> list[Effect]:
    """Each effect in words, those of the most important term first."""
    if explanation is None or explanation.effects.empty:
        return []
    table = explanation.effects
    order = np.argsort(
        -weight_of_terms(explanation).reindex(table["term"]).to_numpy(), kind="stable"
    )
    return [Effect(*row) for row in table.iloc[order].itertuples()]


def main_effect(ranked: list[Effect]) -> Effect | None:
    """That of the most important term. Of a category's levels, the one that differs most."""
    of_first = [effect for effect in ranked if effect.term == ranked[0].term]
    return max(of_first, key=lambda effect: effect.size, default=None)


def shares(explanation: Explanation | None) -> list[dict[str, Any]]:
    """Each term's share of R², and its bar's length as a percentage of the longest."""
    importance = pd.Series(dtype=float) if explanation is None else explanation.importance.dropna()
    if not importance.max() > 0:
        return []
    rows = list(importance.items())
    if len(rest := importance.iloc[_MOST_SHARES - 1 :]) > 1:
        rows = [*rows[: _MOST_SHARES - 1], (count(len(rest), "other term"), rest.sum())]
    longest = max(share for _, share in rows)
    return [
        {"term": term, "share": percent(share), "length": round(100 * max(share, 0) / longest, 1)}
        for term, share in rows
    ]


def weight_of_terms(explanation: Explanation) -> pd.Series:
    """Each term's share of R², or without those, how much it varies the estimates."""
    importance = explanation.importance
    return explanation.contributions.std() if importance.empty else importance
