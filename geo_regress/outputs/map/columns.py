"""Columns of values as the page holds them. `web/table.js` reads them."""

import math
from dataclasses import asdict, dataclass
from typing import Any

import numpy as np
import pandas as pd

from geo_regress.outputs.map.packing import Deltas
from geo_regress.outputs.palette import NO_VALUE, Symbol
from geo_regress.result import Scale

FEW_FEATURES = 20_000
_WHOLE_SECONDS = -3
_MOST_DIGITS = 14
_DIGITS_SHOWN = 3


@dataclass(frozen=True)
class Line:
    """Values that are `intercept + slope *` those of the column `key`."""

    key: str
    slope: float
    intercept: float

    @classmethod
    def through(cls, key: str, x: np.ndarray, y: np.ndarray) -> "Line | None":
        """The line from `x` to `y`, if there is one.

        >>> Line.through("x", np.array([1, 2, np.nan]), np.array([5, 3, np.nan]))
        Line(key='x', slope=-2.0, intercept=7.0)
        """
        low, high = np.nanargmin(x), np.nanargmax(x)
        slope = (y[high] - y[low]) / (x[high] - x[low] or 1)
        intercept, tolerance = y[low] - slope * x[low], 1e-6 * abs(y[high] - y[low])
        fits = np.allclose(intercept + slope * x, y, rtol=0, atol=tolerance, equal_nan=True)
        return cls(key, float(slope), float(intercept)) if fits else None


@dataclass(frozen=True, eq=False)
class Column:
    """Numbers, dates or categories for each feature, and how to map them."""

    label: str
    values: pd.Series
    scale: Scale = "sequential"
    """With "none" it has no theme. Text and booleans are otherwise mapped as categories."""
    group: str = ""
    """Its heading in the menu of themes."""
    title: str = ""
    """Of its theme, if not the label."""
    caption: str = ""
    decimals: int | None = None
    """Decimal places to keep and always show. By default, what the values need."""
    kept_decimals: int | None = None
    """To keep more than that, and show only what is needed."""
    significant: np.ndarray | None = None
    """Where this is false, the theme shows "not significant"."""
    blank: Symbol = NO_VALUE
    """For a null in a feature that was used."""
    line: Line | None = None
    """Stands in for the values in the page."""

    @property
    def is_date(self) -> bool:
        return pd.api.types.is_datetime64_any_dtype(self.values)

    @property
    def is_category(self) -> bool:
        numeric = pd.api.types.is_numeric_dtype(self.values) or self.is_date
        return not numeric or pd.api.types.is_bool_dtype(self.values)

    def content(self) -> dict[str, Any]:
        """The `NumberColumn`, `LineColumn` or `CategoryColumn` of `web/types.js`."""
        if self.is_category:
            levels = pd.Categorical(self.values)
            texts = [str(level) for level in levels.categories]
            return {"label": self.label, "codes": levels.codes, "texts": texts}
        signed = self.scale in ("standardised", "diverging")
        if self.line:
            return asdict(self.line) | {"label": self.label, "style": "free", "signed": signed}
        numbers = floats(self.values)
        decimals = self.kept_decimals or self.decimals
        if decimals is None:
            decimals = _WHOLE_SECONDS if self.is_date else _needed_decimals(numbers)
        return _in_units(numbers, decimals) | {
            "label": self.label,
            "style": "date" if self.is_date else "free" if self.decimals != decimals else "fixed",
            "signed": signed,
        }


def _in_units(numbers: np.ndarray, decimals: int) -> dict[str, Any]:
    """Numbers as whole multiples of their last decimal place."""
    known = np.isfinite(numbers)
    largest = np.abs(numbers[known]).max(initial=0) or 1
    decimals = min(decimals, _MOST_DIGITS - math.ceil(math.log10(largest)))
    units = np.rint(np.where(known, numbers, 0) * 10.0**decimals).astype(np.int64)
    missing = int(units.min()) - 1
    units[~known] = missing
    return {"units": units, "decimals": decimals, "missing": missing}


def _needed_decimals(numbers: np.ndarray) -> int:
    """Three digits of a typical value and of the spread. A small layer can afford more."""
    known = numbers[np.isfinite(numbers)]
    sample = known[:: 1 + len(known) // FEW_FEATURES]
    if not sample.any():
        return 0
    sizes = [typical_size(sample), typical_size(sample - np.median(sample))]
    if len(numbers) <= FEW_FEATURES:
        sizes.append(np.quantile(np.abs(sample[sample != 0]), 0.01) / 10)
    most = _decimals_for(min(size for size in sizes if size))
    exact = (places for places in range(min(most, 6)) if (known.round(places) == known).all())
    return next(exact, most)


def text_column(values: pd.Series | pd.Index) -> dict[str, Any]:
    """Each distinct text once, and a code for each row: -1 for null."""
    codes, texts = pd.factorize(values)
    return {"codes": Deltas(codes), "texts": [str(text) for text in texts.tolist()]}


def id_column(ids: pd.Index) -> Deltas | list[str]:
    """Feature ids, as numbers wherever a browser holds them exactly."""
    whole = pd.api.types.is_integer_dtype(ids) and not ids.hasnans
    if whole and max(-int(ids.min()), int(ids.max())) < 10**_MOST_DIGITS:
        return Deltas(ids.to_numpy(dtype=np.int64))
    return [str(feature_id) for feature_id in ids.tolist()]


def response_decimals(observed: pd.Series, residual: pd.Series) -> int:
    """Decimal places that show three digits of a typical residual and a typical value.

    >>> response_decimals(pd.Series([512.0, 640.0]), pd.Series([-4.21, 4.21]))
    2
    """
    value = typical_size(floats(observed)) or 1.0
    error = typical_size(floats(residual))
    only_rounding_error = error < 1e-12 * value
    return _decimals_for(value if only_rounding_error else min(value, error))


def _decimals_for(size: float) -> int:
    return max(0, _DIGITS_SHOWN - 1 - math.floor(math.log10(size)))


def floats(values: pd.Series) -> np.ndarray:
    """A column of any numeric type, with NaN for null. Dates are milliseconds from 1970."""
    if pd.api.types.is_datetime64_any_dtype(values):
        values = (values.dt.tz_localize(None) - pd.Timestamp(0).as_unit("s")).dt.total_seconds()
        values *= 1000
    return values.to_numpy(dtype=float, na_value=np.nan)


def typical_size(numbers: np.ndarray) -> float:
    """The median distance from zero of the numbers that are not zero."""
    sizes = np.abs(numbers[np.isfinite(numbers) & (numbers != 0)])
    return float(np.median(sizes)) if len(sizes) else 0.0
