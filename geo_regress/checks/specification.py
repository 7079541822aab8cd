"""Is the formula right for the data: straight enough, not redundant, and not too long?"""

import math
from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from geo_regress.checks.common import from_test, not_applicable
from geo_regress.figures import SIGNIFICANCE, figure
from geo_regress.formula import Design
from geo_regress.formula.syntax import Name
from geo_regress.formula.terms import fields_of
from geo_regress.formula.variables import Numbers
from geo_regress.notes import count, listing
from geo_regress.result import Check
from geo_regress.stats.linear import diagnostics
from geo_regress.stats.linear.least_squares import LeastSquares

VIF_WARNING, VIF_FAILURE = 7.5, 10


def logged_response(design: Design) -> str | None:
    """The formula with the log of its response, where that is possible and new."""
    response = design.formula.response
    if isinstance(response, Name) and design.observed.min() > 0 and not design.formula.offsets:
        return design.formula.edited(response=f"log({response})")
    return None


def linearity(
    design: Design, fit: LeastSquares, root_weights: np.ndarray | None, can_log: bool = True
) -> Check:
    test = diagnostics.reset(fit, root_weights) if fit.rss else None
    if test is None:
        return not_applicable("Linearity", "This model leaves no room for a curve to test.")
    check = from_test(
        "Linearity", "RESET", test, "No sign of a missed curve.", "The model misses a curve."
    )
    if check.status == "pass":
        return check
    logged = logged_response(design) if can_log else None
    as_a_log = replace(check, advice="Try the log of the response.", retry={"formula": logged})
    if logged and design.observed.mean() > 2 * np.median(design.observed):
        return as_a_log
    # A field that has a power already gets no more.
    powered = set(fields_of(*(node for node in design.variables if "^" in str(node))))
    bends = {
        node: diagnostics.curvature(fit, values, root_weights)
        for node, variable in design.variables.items()
        if isinstance(variable, Numbers) and len(variable.columns) == 1
        if not powered & set(fields_of(node))
        for values in variable.columns.values()
    }
    if bends and min(bends.values()) < SIGNIFICANCE / len(bends):
        square = f"I({min(bends, key=bends.__getitem__)}^2)"
        formula = design.formula.edited(add=square)
        return replace(check, advice=f"Try adding {square}.", retry={"formula": formula})
    if logged:
        return as_a_log
    return replace(check, advice="Try the log of a skewed predictor, or an interaction.")


def collinearity(
    design: Design, measures: diagnostics.Collinearity, p_values: Mapping[str, float]
) -> Check:
    """`p_values` are by term. One whose effect is clear is never the one to drop."""
    details = {"condition_number": measures.condition_number}
    if len(design.terms) < 2:
        check = not_applicable("Collinearity", "It takes two terms to overlap.")
        return replace(check, details=details)
    # GVIF^(1/df) is on the scale of an ordinary VIF (Fox and Monette 1992).
    inflation = dict(
        zip(design.terms, measures.gvif ** [1 / t.df for t in design.terms], strict=True)
    )
    largest = float(max(inflation.values()))
    check = Check(
        "Collinearity",
        "pass",
        "The predictors overlap little.",
        statistic=largest,
        evidence=f"largest VIF {figure(largest, 2)}",
        details=details,
    )
    high = [term for term in design.terms if inflation[term] > VIF_WARNING]
    if not high:
        return check
    names = listing([term.label for term in high], 4)
    lone = [
        t for t in high if not any(set(t.fields) & set(o.fields) for o in design.terms if o != t)
    ]
    if not lone:
        message = (
            f"{names} {'overlaps' if len(high) == 1 else 'overlap'}, as powers and interactions do."
        )
        advice = "Estimates are sound; read those terms together."
        return replace(check, status="warn", message=message, advice=advice)
    overlap = "overlap" if len(high) > 1 else "overlaps with other terms"
    if not (weak := [term for term in lone if p_values.get(term.label, 1) >= SIGNIFICANCE]):
        advice = "The margins allow for that. Leaving one out would bias the rest."
        message = f"{names} {overlap}, but the data can tell their effects apart."
        return replace(check, status="warn", message=message, advice=advice)
    # Of near twins, suggest dropping the one that the user wrote last.
    worst = [term for term in weak if inflation[term] > 0.9 * max(inflation[t] for t in weak)][-1]
    return replace(
        check,
        status="fail" if largest > VIF_FAILURE else "warn",
        message=f"{names} {overlap}, so their separate effects are unsure.",
        advice=f"Try the model without {worst.label}.",
        retry={"formula": design.formula.edited(remove=worst.variables)},
    )


def enough_rows(n: int, predictors: int) -> Check:
    """10 to 15 rows a term (Harrell 2015), and 50 + 8 a term (Green 1991)."""
    each, wanted = n / max(predictors, 1), max(15 * predictors, 50 + 8 * predictors)
    check = Check(
        "Enough rows",
        "pass",
        "There are enough features.",
        statistic=each,
        evidence=f"{math.floor(each):,} for each term",
        details={"rows": n, "least": 10 * predictors, "wanted": wanted},
    )
    if n >= wanted:
        return check
    few = "too few" if each < 10 else "few"
    return replace(
        check,
        status="fail" if each < 10 else "warn",
        message=f"{n:,} features are {few} for {count(predictors, 'term')}.",
        advice=f"Use {'fewer terms, or ' if predictors > 1 else ''}{wanted:,} features or more.",
    )


def overfit(r2: float, predicted_r2: float, is_exact: bool) -> Check:
    if is_exact:
        return Check(
            "Overfit",
            "fail",
            "The fit is perfect: the response is a formula of the predictors.",
            "Remove any predictor that the response was calculated from.",
        )
    gap = r2 - predicted_r2
    check = Check(
        "Overfit",
        "pass",
        "The fit holds on unseen features.",
        statistic=gap,
        evidence=f"predicted R² {predicted_r2:.2f}",
    )
    if gap <= 0.1:
        return check
    return replace(
        check,
        status="fail" if gap > 0.2 else "warn",
        message=f"It fits unseen features worse than its R² of {r2:.2f} suggests.",
        advice="Use fewer terms, and look at the most influential features.",
    )


def clear_effects(design: Design, p_values: Mapping[str, float]) -> Check:
    """Terms whose 95% interval includes zero, with a category's levels tested together."""
    if not p_values:
        return not_applicable("Clear effects", "There is no term whose effect can be tested.")
    unclear = [term for term in design.terms if p_values.get(term.label, 0) >= SIGNIFICANCE]
    names = [term.label for term in unclear]
    check = Check(
        "Clear effects",
        "pass",
        "Every term has an effect clear of zero.",
        statistic=len(unclear),
        details={"unclear": names},
    )
    if not unclear:
        return check
    check = replace(
        check,
        status="warn",
        message=f"The effect of {listing(names, 4)} could be zero.",
        advice="Keep such a term only if you have a reason to.",
    )
    # A term stays while a power or interaction is built on it.
    last = [
        t
        for t in unclear
        if not any(
            set(t.fields) <= set(o.fields) for o in design.terms[design.terms.index(t) + 1 :]
        )
    ]
    if not last or len(design.terms) == 1:
        return check
    weakest = max(last, key=lambda term: p_values[term.label])
    return replace(check, retry={"formula": design.formula.edited(remove=weakest.variables)})
