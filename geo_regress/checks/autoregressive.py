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
