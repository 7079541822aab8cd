"""A column in classes, each with its symbol, in the order that a legend lists them."""

from collections.abc import Callable, Sequence
from dataclasses import asdict, replace
from itertools import pairwise
from typing import Any

import numpy as np
import pandas as pd

from geo_regress.figures import rounded
from geo_regress.outputs import palette
from geo_regress.outputs.map.breaks import diverging_limits, sequential_limits, without_noise
from geo_regress.outputs.map.columns import Column, floats
from geo_regress.outputs.palette import Symbol
from geo_regress.stats.changes import noticeable

Classes = tuple[list[Symbol], np.ndarray]
"""The symbols, and a position among them for each value."""
Ramp = Sequence[tuple[str, str]]
"""Fills and outlines, from the lowest class to the highest."""

_SUFFIXES = ((1e15, ""), (1e12, "T"), (1e9, "B"), (1e6, "M"))
_DAY = 86_400_000


def theme(key: str, column: Column, unused: np.ndarray, drawn: np.ndarray) -> dict[str, Any]:
    """The `Theme` of `web/types.js`."""
    values: Any = pd.Categorical(column.values) if column.is_category else floats(column.values)
    known = ~unused & (pd.notna(values) if column.is_category else np.isfinite(values))
    shown = known if column.significant is None else known & column.significant
    symbols, positions = _classify(column, values[shown]) if shown.any() else ([], np.empty(0))
    classes = np.full(len(known), len(symbols) + 1, dtype=np.uint8)
    classes[known] = len(symbols)
    classes[shown] = positions
    classes[unused] = len(symbols) + 2
    symbols += [palette.NOT_SIGNIFICANT, column.blank, palette.UNUSED]
    return {
        "key": key,
        "group": column.group,
        "title": column.title or column.label,
        "caption": column.caption,
        "symbols": [asdict(symbol) for symbol in symbols],
        "counts": np.bincount(classes[drawn], minlength=len(symbols)).tolist(),
        "classes": classes,
    }


def _classify(column: Column, values: Any) -> Classes:
    if column.scale == "cluster":
        positions = values.set_categories(list(palette.CLUSTER_SYMBOLS)).codes
        return list(palette.CLUSTER_SYMBOLS.values()), positions
    if column.is_category:
        return _categories(values.remove_unused_categories())
    if column.is_date:
        return _dates(values)
    if column.scale == "standardised":
        return _highest_first(list(palette.STANDARDISED), palette.classify_standardised(values))
    values = without_noise(values)
    if column.scale == "sequential":
        return _sequential(values, palette.SEQUENTIAL, _number, "under {}", "{} or more")
    if column.significant is not None and values.min() < 0 < values.max():
        return _by_sign(values)
    if not (is_shown := noticeable(values)).all() and values[~is_shown].any():
        symbols, positions = _signed(np.where(is_shown, values, 0))
        return [replace(s, label="about 0") if s.label == "0" else s for s in symbols], positions
    return _signed(values)


def _signed(values: np.ndarray) -> Classes:
    return _one_sided(values) if (values > 0).any() != (values < 0).any() else _diverging(values)


def _highest_first(symbols: list[Symbol], positions: np.ndarray) -> Classes:
    return symbols[::-1], len(symbols) - 1 - positions


def _categories(values: pd.Categorical) -> Classes:
    names, positions = [str(name) for name in values.categories], values.codes
    room = len(palette.CATEGORIES) - 1
    if len(names) > room + 1:
        commonest = np.sort(np.argsort(-np.bincount(positions), kind="stable")[:room])
        places = np.full(len(names), room)
        places[commonest] = range(room)
        names = [*(names[at] for at in commonest), f"{len(names) - room:,} others"]
        positions = places[positions]
    colours = zip(names, palette.CATEGORIES, strict=False)
    return [Symbol(name, "", fill, outline, 2) for name, (fill, outline) in colours], positions


def _sequential(
    values: np.ndarray, ramp: Ramp, write: Callable[[float], str], first: str, last: str
) -> Classes:
    most = len(ramp)
    if len(np.unique(values[:1000])) <= most and len(distinct := np.unique(values)) <= most:
        labels = [write(float(f"{value:.6g}")) for value in distinct]
        return _coloured(labels, np.searchsorted(distinct, values), ramp)
    limits = sequential_limits(values, most - 1)
    return _coloured(*_ranges(values, limits, write, first, last), ramp)


def _by_sign(values: np.ndarray) -> Classes:
    """Values that are all clear of zero get no neutral class, which would look like the rest."""
    is_above, positions = values > 0, np.empty(len(values), int)
    (above, high), (below, low) = (_one_sided(values[side]) for side in (is_above, ~is_above))
    positions[is_above], positions[~is_above] = high, len(above) + low
    return above + below, positions


def _one_sided(values: np.ndarray) -> Classes:
    """On one side of zero, a neutral class as wide as `_diverging`'s would hide real values."""
    sizes, sign = np.abs(values), "+" if values.max() > 0 else "−"
    ramp = palette.REDS if sign == "+" else palette.BLUES
    nearest = "0 to {}" if sizes.min() < sizes.max() / 2 else "nearer 0 than {}"
    symbols, found = _sequential(
        sizes[sizes > 0], ramp, lambda size: sign + _number(size), nearest, "{} or beyond"
    )
    positions = np.full(len(values), len(symbols))
    positions[sizes > 0] = found
    if len(found) < len(values):
        symbols += _diverging(np.zeros(1))[0]
    return (symbols, positions) if sign == "+" else _highest_first(symbols, positions)


def _dates(values: np.ndarray) -> Classes:
    """Equal shares, cut at whole years, months, days or seconds as the span allows."""
    days = np.ptp(values) / _DAY
    unit = "Y" if days > 2500 else "M" if days > 250 else "D" if days > 7 else "s"

    def whole(moment: float) -> Any:
        return np.datetime64(int(moment), "ms").astype(f"datetime64[{unit}]")

    def written(moment: float) -> str:
        return str(whole(moment)).replace("T", " ")

    cuts = np.quantile(values, np.linspace(0, 1, 7)[1:-1])
    limits = sorted({float(whole(cut).astype("datetime64[ms]").astype(np.int64)) for cut in cuts})
    return _coloured(*_ranges(values, limits, written, "before {}", "from {}"), palette.SEQUENTIAL)


def _ranges(
    values: np.ndarray, limits: list[float], write: Callable[[float], str], first: str, last: str
) -> tuple[list[str], np.ndarray]:
    texts = [write(limit) for limit in limits]
    between = [f"{low} to {high}" for low, high in pairwise(texts)]
    labels = [first.format(texts[0]), *between, last.format(texts[-1])]
    return labels, np.searchsorted(limits, values, side="right")


def _coloured(labels: list[str], positions: np.ndarray, ramp: Ramp) -> Classes:
    shares = np.linspace(0, 1, len(labels)) if len(labels) > 1 else np.array([0.5])
    steps = np.rint(shares * (len(ramp) - 1)).astype(int)
    symbols = [
        Symbol(label, "", ramp[step][0], ramp[step][1], 1 + int(step) // 2)
        for label, step in zip(labels, steps, strict=True)
    ]
    return _highest_first(symbols, positions)


def _diverging(values: np.ndarray) -> Classes:
    limits = diverging_limits(values)
    texts = [_number(limit) for limit in limits]
    above = [f"+{low} to +{high}" for low, high in pairwise(texts)]
    below = [f"−{low} to −{high}" for low, high in pairwise(texts)][::-1]
    labels = ["0"]
    if texts:
        labels = [
            f"under −{texts[-1]}",
            *below,
            f"within ±{texts[0]}",
            *above,
            f"over +{texts[-1]}",
        ]
    colours = palette.STANDARDISED[len(palette.STANDARDISED_LIMITS) - len(limits) :]
    symbols = [
        replace(symbol, label=label, interval="")
        for label, symbol in zip(labels, colours, strict=False)
    ]
    return _highest_first(symbols, palette.classify_diverging(values, limits))


def _number(value: float) -> str:
    """A class limit.

    >>> [_number(value) for value in (-0.25, 40_000, 2_500_000)]
    ['−0.25', '40,000', '2.5M']
    """
    size, suffix = next((pair for pair in _SUFFIXES if abs(value) >= pair[0]), (1, ""))
    return (rounded(value / size if suffix else value, 12) + suffix).replace("-", "−")
