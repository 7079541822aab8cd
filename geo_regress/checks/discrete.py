"""Does the response call for a count or a yes/no model, and does that model suit it?"""

import math
from dataclasses import replace

import numpy as np

from geo_regress.checks.common import not_applicable
from geo_regress.checks.specification import enough_rows
from geo_regress.figures import SIGNIFICANCE, figure, p_phrase
from geo_regress.formula import Design
from geo_regress.formula.functions import is_log
from geo_regress.formula.syntax import Name
from geo_regress.notes import count
from geo_regress.result import Check
from geo_regress.stats.tails import Significance, two_sided_normal

# With a median above this, counts are near enough to a measurement.
SMALL_COUNT = 10
EVENTS_WANTED, EVENTS_NEEDED = 10, 5


def suits_a_line(design: Design, estimated: np.ndarray) -> dict[str, Check]:
    """For least squares: a check only if the response is yes/no, or looks like small counts."""
    values, title = design.observed, "Response"
    if values.min() < 0 or design.formula.offsets or (values != np.round(values)).any():
        return {}
    if values.max() == 1:
        message = f"{design.response} is yes or no, which a straight line does not suit."
        model, advice = "logistic", "A logistic model keeps estimates between 0 and 1."
        strays, where = (estimated < -1e-9) | (estimated > 1 + 1e-9), "outside 0 to 1"
    # Counts start near zero and have a long upper tail, as ratings and ranks do not.
    elif (
        isinstance(design.formula.response, Name)
        and np.median(values) <= SMALL_COUNT
        and values.max() > 2 * values.mean()
    ):
        message = f"{design.response} looks like small counts, which a straight line seldom suits."
        model, advice = "poisson", "If it counts events, use a Poisson model."
        strays, where = estimated < -1e-9, "below 0"
    else:
        return {}
    size = int(strays.sum())
    check = Check(
        title,
        "fail" if size or values.min() == 0 else "warn",
        message,
        advice,
        statistic=size,
        evidence=f"{count(size, 'estimate')} {where}" if size else "",
        retry={"model": model, "errors": None},
    )
    return {"response": check}


def exposure(design: Design) -> dict[str, Check]:
    """For counts on areas: a check only if nothing in the formula can stand for their size."""
    if design.formula.offsets or any(map(is_log, design.variables)):
        return {}
    message = f"{design.response} is counted out of what? Larger places have more of everything."
    advice = "Give --exposure FIELD, such as the population, unless the areas are alike in size."
    return {"exposure": Check("Exposure", "warn", message, advice)}


def dispersion(test: Significance, ratio: float, errors_are_classic: bool) -> Check:
    """`ratio` is Pearson's chi-squared over its degrees of freedom."""
    check = Check(
        "Dispersion",
        "pass",
        "Counts vary no more than the model expects.",
        statistic=ratio,
        p_value=test.p_value,
        z=test.statistic,
        evidence=f"dispersion {figure(ratio, 3)}, {p_phrase(test.p_value)}",
    )
    if test.p_value >= SIGNIFICANCE:
        return check
    check = replace(check, message="Counts vary more than Poisson counts do.")
    if not errors_are_classic:
        advice = "The standard errors allow for that. The negbin model may fit better."
        return replace(check, status="warn", advice=advice)
    advice = "Classic standard errors are too small; the default ones allow for it, as negbin does."
    return replace(check, status="fail", advice=advice, retry={"errors": None})


def zeros(observed: np.ndarray, chances: np.ndarray) -> Check:
    """The number of zeros against the sum of their chances. Fitting makes this test cautious."""
    found, expected = int(np.count_nonzero(observed == 0)), float(chances.sum())
    if not found and expected < 1:
        return not_applicable("Zeros", "The counts are too large for zeros to matter.")
    # The added 1 keeps a single zero from deciding it.
    z = (found - expected) / math.sqrt(chances @ (1 - chances) + 1)
    p_value = float(two_sided_normal(z))
    check = Check(
        "Zeros",
        "pass",
        "Zeros are as common as expected.",
        statistic=found,
        p_value=p_value,
        z=z,
        evidence=f"{found:,} seen, {expected:,.0f} expected",
    )
    if p_value >= SIGNIFICANCE:
        return check
    if z < 0:
        advice = "Ask whether features with no events were left out of the layer."
        return replace(check, status="warn", message="There are too few zeros.", advice=advice)
    advice = "Ask whether some features could have no events, or whether 0 means missing."
    return replace(check, status="warn", message="There are too many zeros.", advice=advice)


def enough_events(observed: np.ndarray, is_count: bool, predictors: int) -> Check:
    """10 of the rarer outcome a term (Peduzzi et al. 1996), or at least 5 (Vittinghoff and
    McCulloch 2007). Counts need enough features too."""
    total, size = int(observed.sum()), len(observed)
    above_zero = int(np.count_nonzero(observed))
    if is_count and above_zero < min(EVENTS_WANTED * max(predictors, 1), total, size / 2):
        events, noun = above_zero, "non-zero count"  # Many events in a few places say little.
    elif is_count and total >= size:
        return enough_rows(size, predictors)
    elif is_count or 2 * total <= size:
        events, noun = total, "event"
    else:
        events, noun = size - total, "non-event"
    each, wanted = events / max(predictors, 1), EVENTS_WANTED * max(predictors, 1)
    check = Check(
        "Enough events",
        "pass",
        f"There are enough {noun}s.",
        statistic=each,
        evidence=f"{math.floor(each):,} for each term",
        details={"events": events, "wanted": wanted},
    )
    if events >= wanted:
        return check
    fewer = "fewer terms, or " if predictors > 1 else ""
    is_short = each < EVENTS_NEEDED
    return replace(
        check,
        status="fail" if is_short else "warn",
        message=f"With {count(events, noun)}, there are {'too few' if is_short else 'few'} for "
        f"{count(predictors, 'term')}.",
        advice=f"Ratios tend to be exaggerated. Use {fewer}{wanted:,} {noun}s or more.",
    )
