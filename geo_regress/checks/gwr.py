"""Does a local model earn its keep, and can its local coefficients be read?"""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np

from geo_regress.checks import independence
from geo_regress.checks.common import not_applicable
from geo_regress.checks.specification import VIF_FAILURE, VIF_WARNING
from geo_regress.figures import SIGNIFICANCE, figure, p_phrase
from geo_regress.notes import listing
from geo_regress.result import Check
from geo_regress.stats.dependence.quadratic import RatioTest

WORTHWHILE_GAIN = 3
"""In AICc (Fotheringham, Brunsdon and Charlton 2002)."""
_CONDITION_WARNING = 30
_WIDESPREAD = 0.1


def against_ols(aicc: float, ols_aicc: float) -> Check:
    title, gain = "Against OLS", ols_aicc - aicc
    if not np.isfinite(gain):
        message = "The local fits use up nearly all the features."
        return Check(title, "fail", message, "Widen the bandwidth.", retry={"bandwidth": None})
    evidence = f"AICc {abs(gain):,.1f} {'lower' if gain > 0 else 'higher'}"
    check = Check(title, "pass", "It fits better than OLS.", statistic=gain, evidence=evidence)
    if gain >= WORTHWHILE_GAIN:
        return check
    return replace(
        check,
        status="warn",
        message="It fits no better than OLS.",
        advice="Prefer the simpler model.",
        retry={"model": "ols"},
    )


def left_in_space(test: RatioTest | None, neighbours: str) -> Check:
    if test is None:
        return not_applicable(independence.SPACE, "This model leaves nothing to test.")
    check = Check(
        independence.SPACE,
        "pass",
        "Residuals do not cluster.",
        statistic=test.statistic,
        p_value=test.p_value,
        z=test.z,
        evidence=f"Moran's I {test.statistic:z.3f}, {p_phrase(test.p_value)}",
        details={
            "expectation": test.expectation,
            "variance": test.variance,
            "neighbours": neighbours,
        },
    )
    if test.p_value >= SIGNIFICANCE:
        return check
    if test.z < 0:
        message = "Neighbours have opposite residuals."
        return replace(check, status="warn", message=message, advice="Look for competition.")
    return replace(
        check,
        status="fail",
        message="Neighbours have similar residuals.",
        advice="That can pass for varying effects; compare a spatial model.",
        retry={"model": "spatial"},
    )


def local_overlap(names: Sequence[str], vif: np.ndarray, condition: np.ndarray) -> Check:
    """`vif` has a row for each feature and a column for each name."""
    title = "Local overlap"
    details = {
        "largest_condition_number": float(condition.max()),
        "high_condition_numbers": int((condition > _CONDITION_WARNING).sum()),
    }
    if len(names) < 2:
        return replace(not_applicable(title, "It takes two local terms."), details=details)
    worst = vif.max(axis=1)
    check = Check(
        title,
        "pass",
        "The predictors overlap little anywhere.",
        statistic=float(worst.max()),
        evidence=f"largest VIF {figure(worst.max(), 2)}",
        details=details,
    )
    if not (high := int((worst > VIF_WARNING).sum())):
        return check
    culprits = [name for name, each in zip(names, vif.T, strict=True) if each.max() > VIF_WARNING]
    return replace(
        check,
        status="fail" if np.mean(worst > VIF_FAILURE) > _WIDESPREAD else "warn",
        message=f"Round {high:,} of the features, {listing(culprits, 3)} cannot be told "
        f"{'apart' if len(culprits) > 1 else 'from the rest'}.",
        advice="Distrust those coefficients where local_vif is high.",
    )


def variation(p_values: Mapping[str, float], suggests_mgwr: bool) -> Check:
    """By local coefficient, the intercept aside."""
    title = "Variation"
    if not p_values:
        return not_applicable(title, "Only the intercept is local.")
    steady = [name for name, p_value in p_values.items() if p_value >= SIGNIFICANCE]
    details = {"varying": [name for name in p_values if name not in steady], "steady": steady}
    check = Check(title, "pass", "Every local effect really varies.", details=details)
    if not steady:
        return check
    is_mixed = suggests_mgwr and len(steady) < len(p_values)
    return replace(
        check,
        status="warn",
        message=f"The map of {listing(steady, 4)} may show only noise.",
        advice="Hold such a term --global" + ", or use mgwr" * suggests_mgwr + ".",
        retry={"model": "mgwr", "bandwidth": None} if is_mixed else {},
    )


def with_no_remedy(koenker: Check) -> Check:
    """A local model has no robust standard errors to offer."""
    if koenker.status != "fail":
        return koenker
    return replace(koenker, advice="Local standard errors assume an even spread.", retry={})
