"""Has a spatial model taken up the pattern, and can its likelihood be trusted?"""

import math
from dataclasses import replace

from geo_regress.checks.common import from_test, not_applicable
from geo_regress.checks.independence import SPACE
from geo_regress.figures import p_phrase
from geo_regress.result import Check
from geo_regress.stats.tails import Significance


def remaining(moran: float, test: Significance | None, neighbours: str) -> Check:
    """Moran's I of the innovations, judged by a test that allows for the fitted dependence."""
    if test is None:
        return not_applicable(SPACE, "This model and these neighbours leave nothing to test.")
    return replace(
        from_test(SPACE, "", test, "No clustering is left.", "Some spatial pattern is left."),
        statistic=moran,
        z=math.copysign(test.statistic**0.5, moran),
        evidence=f"Moran's I {moran:z.3f}, {p_phrase(test.p_value)}",
        details={"chi_squared": test.statistic, "neighbours": neighbours},
    )


def with_wider_neighbours(check: Check, nearest: int) -> Check:
    if check.status != "fail":
        return check
    return replace(
        check,
        message="A pattern wider than the neighbours is left.",
        advice="Give each feature more neighbours.",
        retry={"weights": f"knn:{nearest}", "weights_id": None},
    )


def with_other_model(check: Check, model: str | None) -> Check:
    if check.status != "fail":
        return check
    if model is None:
        return replace(check, advice="Try other --weights, and look for a missing predictor.")
    advice = f"Try the {model} model, or other --weights."
    return replace(check, advice=advice, retry={"model": model})


def with_moments_as_remedy(koenker: Check) -> Check:
    """Unequal variance biases the likelihood's estimates, not only their standard errors."""
    if koenker.status != "fail":
        return koenker
    advice = "That can bias this fit; --method gm is robust to it."
    return replace(koenker, advice=advice, retry={"method": "gm"})


def without_remedy(check: Check) -> Check:
    """For a check whose remedy has no estimate on this layer."""
    if "method" in check.retry:
        advice = "That can bias this fit, and moments, which are robust to it, fail here."
        return replace(check, advice=advice, retry={})
    return with_other_model(replace(check, retry={}), None)
