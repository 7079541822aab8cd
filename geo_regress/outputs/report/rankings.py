"""Short lists of the features at either end of a figure. Their rows are linked to the map."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from geo_regress.figures import figure
from geo_regress.outputs.records import company
from geo_regress.result import Explanation, Result

LISTED = 6


@dataclass(frozen=True)
class Ranked:
    row: int
    name: str
    cells: list[str]
    """The last is the figure that the list is about."""
    remark: str = ""
    score: str = ""
    """The standardised residual, if there is one."""
    size: float = 0
    """The length of the score's bar, as a percentage."""


@dataclass(frozen=True)
class Ranking:
    """What the macros of `rankings.html` draw."""

    side: str
    """Either "below" or "above", which chooses the colour."""
    title: str
    headings: list[str]
    rows: list[Ranked]


def furthest(result: Result, explanation: Explanation | None) -> list[Ranking]:
    """The features furthest below and above their estimates. A side with none is left out."""
    if "observed" not in result.features or result.statistics.get("residual_se") == 0:
        return []
    observed, estimated, scores = (
        numbers(result, name) for name in ("observed", "estimated", "std_resid")
    )
    distance = np.nan_to_num(scores if "std_resid" in result.features else observed - estimated)
    base = explanation and explanation.log_base
    neighbours = None if explanation is None else explanation.neighbours_residual

    def ranked(row: int) -> Ranked:
        seen, expected = observed[row], estimated[row]
        gap = signed(seen - expected)
        if base:
            seen, expected = base**seen, base**expected
            gap = ratio_in_words(seen / expected)
        shared = None if neighbours is None else company(scores[[row]], neighbours[[row]])
        return Ranked(
            row,
            feature_name(result, row),
            [figure(seen), figure(expected), gap],
            f"Neighbours {shared[0]}" if shared is not None and shared.codes[0] > 0 else "",
            "" if np.isnan(scores[row]) else f"{scores[row]:+.1f}",
            round(100 * abs(distance[row]) / np.abs(distance).max(), 1),
        )

    rankings = []
    for side, sign in (("below", -1), ("above", 1)):
        largest = pd.Series(sign * distance).nlargest(LISTED)
        if rows := [ranked(row) for row in largest.index[largest > 0]]:
            title = f"Furthest {side} expectation"
            rankings.append(Ranking(side, title, ["Observed", "Expected", "Gap"], rows))
    return rankings


def numbers(result: Result, name: str) -> np.ndarray:
    """A column of `features`, all NaN if there is none."""
    features = result.features
    return features.get(name, pd.Series(np.nan, features.index)).to_numpy(float, na_value=np.nan)


def signed(value: float) -> str:
    return f"{'+' if value > 0 else ''}{figure(value, 3)}"


def ratio_in_words(ratio: float) -> str:
    """A ratio as a percentage change, or as a multiple once it is large.

    >>> [ratio_in_words(ratio) for ratio in (0.002, 0.75, 1.031, 12.6)]
    ['-99.8%', '-25%', '+3.1%', '×13']
    """
    is_fine = ratio < 0.01 or abs(ratio - 1) < 0.1
    return f"×{figure(ratio, 2)}" if ratio >= 3 else f"{ratio - 1:+.{int(is_fine)}%}"


def feature_name(result: Result, row: int) -> str:
    labels = result.places.labels
    label = None if labels is None else labels.iloc[row]
    is_blank = pd.isna(label) or not str(label).strip()
    return f"Feature {result.features.index[row]}" if is_blank else str(label)
