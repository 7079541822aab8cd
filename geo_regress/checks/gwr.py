"""Does a local model earn its keep, and can its local coefficients be read?"""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np

from geo_regress.checks.common import not_applicable
from geo_regress.checks.remedies import FixedErrorsRemedies, Remedy
from geo_regress.checks.specification import VIF_FAILURE, VIF_WARNING
from geo_regress.figures import SIGNIFICANCE, figure
from geo_regress.notes import listing
from geo_regress.result import Check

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


class LocalRemedies(FixedErrorsRemedies):
    def for_uneven_variance(self) -> Remedy:
        return Remedy("Local standard errors assume an even spread.")

    def for_clustering(self, z: float, pointer: str) -> Remedy:
        if z < 0:
            return Remedy("Look for competition.", status="warn")
        advice = "That can pass for varying effects; compare a spatial model."
        return Remedy(advice, {"model": "spatial"})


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
        advice=f"Hold such a term --global{', or use mgwr' if suggests_mgwr else ''}.",
        retry={"model": "mgwr", "bandwidth": None} if is_mixed else {},
    )
