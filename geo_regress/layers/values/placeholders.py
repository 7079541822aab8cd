"""Numbers that stand for a missing value."""

import re
from collections.abc import Mapping

import numpy as np
import pandas as pd

# GIS programs write the most negative float or double, often rounded, for a missing value.
_MOST_NEGATIVE = (np.finfo(np.float32).min, np.finfo(np.float64).min)
_CODE = re.compile(
    r"-99(?:\.9+)?|-?9{3,}(?:\.9+)?|-9{2,}[78]|-([2-8])\1{2,}|-999\.25"
    r"|-3276[78]|32767|65535|-214748364[78]|2147483647|4294967295"
)
# Grids and climate data fill their gaps with numbers such as 1e20, -1e30 and 9.97e36.
_SMALLEST_FILL, _LARGEST_BESIDE_FILL = 9.9e19, 1e15
_NINES = [1 - 10.0**digits for digits in range(3, 11)]
_DERIVED_CORRELATION = 0.7
_NEAREST = 10
"""How many distinct values show how closely a field's values lie at some place."""


def is_most_negative(numbers: np.ndarray) -> np.ndarray:
    found = numbers < -3e38
    found[found] = np.isclose(numbers[found, None], _MOST_NEGATIVE, rtol=5e-3).any(axis=1)
    return found


def is_among(numbers: np.ndarray, codes: np.ndarray) -> np.ndarray:
    """Also where a field of single precision has rounded the code."""
    return np.isin(numbers, np.concatenate([codes, _single(codes)]))


def spell(number: float) -> str:
    """As it was typed before any rounding to single precision."""
    single = _single(np.array([number]))[0]
    is_rounded = float(single) == number and number % 1 != 0
    return str(single if is_rounded else number).removesuffix(".0")


def _single(numbers: np.ndarray) -> np.ndarray:
    with np.errstate(over="ignore"):
        return numbers.astype(np.float32)


def find_placeholders(numbers: np.ndarray) -> tuple[list[float], np.ndarray]:
    """The codes such as -9999 that stand apart from the other values, and those values."""
    others = numbers if np.isfinite(numbers).all() else numbers[np.isfinite(numbers)]
    if not others.size:
        return [], others
    found: list[float] = []
    if max(-others.min(), others.max()) >= _SMALLEST_FILL:
        is_fill = np.abs(others) >= _SMALLEST_FILL
        if not is_fill.all() and (np.abs(others[~is_fill]) < _LARGEST_BESIDE_FILL).all():
            found, others = np.unique(others[is_fill]).tolist(), others[~is_fill]
    suspects: dict[float, int] = {}
    while others.size and (
        ends := [float(x) for x in (others.min(), others.max()) if _CODE.fullmatch(spell(x))]
    ):
        suspects |= {end: int((others == end).sum()) for end in ends}
        others = others[~np.isin(others, ends)]
    if not others.size:
        return [], others
    found += [code for code, times in suspects.items() if _lies_apart(code, times, others)]
    if others.min() < _NINES[0] and (heaped := _heaped_codes(others)):
        found, others = found + heaped, others[~np.isin(others, heaped)]
    return found, others


def _lies_apart(code: float, times: int, others: np.ndarray) -> bool:
    """Whether a code beyond the ends of the other values is too far out to be one of them."""
    low, high = others.min(), others.max()
    gap = max(low - code, code - high)
    if gap > 2 * (high - low) or code < 0 <= low:
        return True
    if code <= _NINES[0]:  # Such a value is met by chance only where others run right up to it.
        return gap > -code / 100
    # A single 999 may be a price. For other codes, a clear gap will do.
    nearest = np.unique(others if code < 0 else -others)[:_NEAREST]
    return (code < 0 or times >= 3) and gap > np.ptp(nearest)


def _heaped_codes(numbers: np.ndarray) -> list[float]:
    """Codes within the range of a field, such as profits, that are far commoner than those near."""
    if not np.isin(numbers[numbers <= _NINES[0]], _NINES).any():
        return []
    distinct, times = np.unique_counts(numbers)
    heaped = []
    for at in np.flatnonzero(np.isin(distinct, _NINES)):
        near = np.r_[times[max(at - _NEAREST // 2, 0) : at], times[at + 1 :][: _NEAREST // 2]]
        if times[at] >= 3 * near.max():
            heaped.append(float(distinct[at]))
    return heaped


def zero_lies_apart(numbers: np.ndarray) -> bool:
    """Whether 0 is so far below all other values that it must mean unknown, as a year of 0 does."""
    if not (is_zero := numbers == 0).any():
        return False
    others = numbers[~is_zero & np.isfinite(numbers)]
    # One value with rounding error in it is a switch, as 0 and 1 are.
    if not others.size or not 1e-5 * (low := others.min()) < (span := np.ptp(others)) < low:
        return False
    # Where most features have none of a thing, such as a pool, its smallest size proves little.
    distinct, is_rare = len(np.unique(others)), is_zero.sum() < len(others)
    return bool((is_rare and distinct >= 2 * _NEAREST) or (distinct >= 5 and low > 4 * span))


def zeroed_together(columns: Mapping[str, np.ndarray]) -> list[str]:
    """Fields that are 0 for just the same few features, as a failed join leaves them."""
    zeros = {name: numbers == 0 for name, numbers in columns.items()}
    groups: dict[bytes, list[str]] = {}
    for name, rows in zeros.items():
        if 0 < rows.sum() < len(rows) / 2:
            groups.setdefault(np.packbits(rows).tobytes(), []).append(name)
    if all(len(names) < 2 for names in groups.values()):
        return []
    distinct = {n: np.unique(x[~zeros[n] & np.isfinite(x)]) for n, x in columns.items()}
    measured = [name for name, values in distinct.items() if len(values) >= _NEAREST]
    for group in groups.values():
        names = [name for name in group if name in measured]
        if len(names) < 2 or any(distinct[name][:2].tolist() == [1, 2] for name in names):
            continue  # A count of 0 takes its rates along.
        # Honest amounts run down to 0 in steps like their others.
        apart = sum(distinct[n][0] > np.ptp(distinct[n][:_NEAREST]) / 2 for n in names)
        rows = zeros[group[0]]
        is_every_field = all(zeros[name][rows].all() for name in measured)
        signs = apart + is_every_field + (len(names) >= 3 and rows.sum() >= 2)
        # An honest 0 also takes along the fields that were worked out from it.
        likeness = (
            pd.DataFrame({name: columns[name][~rows] for name in names}).corr().min(axis=None)
        )
        if signs >= 2 and (is_every_field or likeness < _DERIVED_CORRELATION):
            return names
    return []
