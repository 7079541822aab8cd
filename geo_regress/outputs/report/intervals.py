"""The point chart of coefficients with their intervals, for one model or several side by side."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
import pandas as pd

from geo_regress.figures import figure
from geo_regress.models.shared.coefficients import LEVELS
from geo_regress.outputs.report.axis import Axis

MOST_TERMS = 20


@dataclass(frozen=True)
class Interval:
    """One model's estimate of one term."""

    model: int
    estimate: str
    """In the term's own units."""
    at: float
    spans: dict[int, tuple[float, float]]
    """The ends at each level, the widest first."""
    is_clear: bool


@dataclass(frozen=True)
class IntervalChart:
    """What the `interval_chart` macro of `figures.html` draws."""

    models: list[str]
    terms: dict[str, list[Interval]]
    axis: Axis
    unit: str
    is_robust: bool
    left_out: int


def interval_chart(models: Mapping[str, pd.DataFrame]) -> IntervalChart | None:
    """From each model's name and `Result.coefficients`. None if there is no interval to draw.

    Every model's estimate of a term is scaled alike, so that a difference between them is real.
    """
    if not all("estimate" in frame for frame in models.values()):
        return None
    frames = [_trusted(frame.drop("Intercept", errors="ignore")) for frame in models.values()]
    frames = [frame[np.isfinite(frame["estimate"])] for frame in frames]
    if not any(len(frame) and "low_95" in frame for frame in frames):
        return None
    factors, unit = _common_scale(pd.concat(frames))
    columns = ["estimate", *(f"{end}_{level}" for level in LEVELS for end in ("low", "high"))]
    scaled = [f.reindex(columns=columns).mul(factors[f.index], axis=0) for f in frames]
    sizes = pd.concat(scaled)["estimate"].abs().groupby(level=0, sort=False).max()
    shown = sizes.nlargest(MOST_TERMS).index
    axis = Axis.around(np.append(pd.concat(scaled).loc[shown].to_numpy(), 0))

    def interval(model: int, term: str) -> Interval:
        row = scaled[model].loc[term]
        ends = {level: row[[f"low_{level}", f"high_{level}"]] for level in reversed(LEVELS)}
        return Interval(
            model,
            figure(frames[model].loc[term, "estimate"]),
            axis.at(row["estimate"]),
            {
                level: (axis.at(pair.min()), axis.at(pair.max()))
                for level, pair in ends.items()
                if np.isfinite(pair).all()
            },
            not row["low_95"] * row["high_95"] <= 0,
        )

    terms = {
        term: [interval(i, term) for i, frame in enumerate(frames) if term in frame.index]
        for term in shown
    }
    is_robust = any("robust_std_error" in frame for frame in frames)
    return IntervalChart(list(models), terms, axis, unit, is_robust, len(sizes) - len(shown))


def _trusted(frame: pd.DataFrame) -> pd.DataFrame:
    """With intervals from the robust errors, where a model found that it needs them."""
    if "robust_std_error" not in frame:
        return frame
    widening, estimate = frame["robust_std_error"] / frame["std_error"], frame["estimate"]
    ends = frame.filter(regex=r"^(low|high)_\d+$")
    return frame.assign(**{end: estimate + widening * (frame[end] - estimate) for end in ends})


def _common_scale(rows: pd.DataFrame) -> tuple[pd.Series, str]:
    """What to multiply each term by so that all can be compared, and the name of that scale."""
    known = rows.reindex(columns=["estimate", "standardised", "std_error"])
    scales = {
        "Standardised effect (beta)": known["standardised"] / known["estimate"],
        "Standard errors from zero": 1 / known["std_error"],
    }
    for unit, each in scales.items():
        factors = each.where(np.isfinite(each)).groupby(level=0).first()
        if factors.notna().all():
            return factors, unit
    return pd.Series(1.0, rows.index.unique()), "Estimate, in each term’s own units"
