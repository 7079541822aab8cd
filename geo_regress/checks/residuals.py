"""Are the residuals even, normal, and free of features that sway the fit?"""

import re
from collections.abc import Callable
from dataclasses import replace

import numpy as np

from geo_regress.checks.common import from_test, not_applicable
from geo_regress.checks.specification import logged_response
from geo_regress.figures import SIGNIFICANCE, figure
from geo_regress.formula import Design
from geo_regress.notes import listing
from geo_regress.result import Check
from geo_regress.stats.linear import diagnostics
from geo_regress.stats.linear.least_squares import LeastSquares
from geo_regress.stats.tails import critical_t, two_sided_t

NO_RESIDUALS = "A perfect fit leaves no residuals to test."


def equal_variance(
    tests: diagnostics.Heteroskedasticity | None, errors_are_robust: bool
) -> dict[str, Check]:
    title, why = "Equal variance", "There is no spread or no predictor to compare."
    if tests is None:
        return {
            "koenker": not_applicable(title, why),
            "breusch_pagan": not_applicable("Breusch-Pagan", why, supports="koenker"),
        }
    messages = ("Residuals are evenly spread.", "Residuals spread unevenly.")
    koenker = from_test(title, "Koenker", tests.koenker, *messages)
    if koenker.status == "fail" and errors_are_robust:
        koenker = replace(koenker, status="warn", advice="The standard errors allow for that.")
    elif koenker.status == "fail":
        advice = "Trust the robust p-values; --errors hc3 corrects the intervals too."
        koenker = replace(koenker, advice=advice, retry={"errors": "hc3"})
    classic = from_test("Breusch-Pagan", "Breusch-Pagan", tests.breusch_pagan, *messages)
    advice = "Go by Koenker's form of this test, which does not need normal residuals."
    return {
        "koenker": koenker,
        "breusch_pagan": replace(classic, advice=advice, supports="koenker"),
    }


def normality(design: Design, fit: LeastSquares) -> Check:
    if not fit.rss:
        return not_applicable("Normality", NO_RESIDUALS)
    shape = diagnostics.normality(fit.residuals)
    is_skewed = abs(shape.skewness) > 0.5
    faults = [f"are skewed {'high' if shape.skewness > 0 else 'low'}"] * is_skewed
    if abs(shape.kurtosis - 3) > 1:
        faults.append(f"have {'heavy' if shape.kurtosis > 3 else 'light'} tails")
    failed = f"Residuals {listing(faults) or 'are not quite normal'}."
    check = from_test(
        "Normality", "Jarque-Bera", shape.jarque_bera, "Residuals look normal.", failed
    )
    details = {**check.details, "skewness": shape.skewness, "kurtosis": shape.kurtosis}
    check = replace(check, details=details)
    if check.status == "pass":
        return check
    if not faults:
        return replace(check, status="warn", advice="The departure is too mild to matter much.")
    if shape.skewness > 0.5 and (logged := logged_response(design)):
        return replace(check, advice="Try the log of the response.", retry={"formula": logged})
    return replace(check, advice="Look at the outliers, and for a missing predictor.")


def outliers(
    design: Design, fit: LeastSquares, influence: diagnostics.Influence, name: Callable[[int], str]
) -> Check:
    """Studentised residuals at a Bonferroni level, and Cook's distance (Weisberg 2014, ch. 9)."""
    if not fit.rss or fit.df < 2:
        return not_applicable("Outliers", "There are too few residuals to compare.")
    size, cooks = (
        np.nan_to_num(np.abs(influence.studentised)),
        np.nan_to_num(influence.cooks_distance),
    )

    def ranked(measure: np.ndarray, threshold: float) -> np.ndarray:
        rows = np.flatnonzero(measure > threshold)
        return rows[np.argsort(-measure[rows])]

    def names(rows: np.ndarray) -> str:
        return listing([name(row) for row in rows[:3]] + [""] * (len(rows) - 3), 3)

    far = ranked(size, critical_t(1 - SIGNIFICANCE / fit.n, fit.df - 1))
    swaying = ranked(cooks, 0.5)
    pinned = np.flatnonzero(np.isnan(fit.slack))
    check = Check(
        "Outliers",
        "pass",
        "No feature sways the fit.",
        statistic=float(size.max()),
        p_value=float(min(fit.n * two_sided_t(size.max(), fit.df - 1), 1)),
        evidence=f"largest Cook's D {figure(cooks.max(), 2)}",
        details={
            "largest_cooks_d": float(cooks.max()),
            "largest_leverage": float(fit.leverage.max()),
            "high_leverage": int((fit.leverage > 3 * fit.k / fit.n).sum()),
            "outliers": design.ids[far].tolist(),
            "influential": design.ids[swaying].tolist(),
        },
    )
    if swaying.size:
        return replace(
            check,
            status="fail" if cooks.max() > 1 else "warn",
            message=f"The fit leans heavily on {names(swaying)}.",
            advice="Check the values there, and compare a fit that leaves them out (--where).",
        )
    if far.size:
        named = re.sub("^feature", "Feature", names(far))
        return replace(
            check,
            status="warn",
            message=f"{named} lie{'s' * (far.size == 1)} far from the fit.",
            advice="Check the values there, and ask what sets them apart.",
            evidence=f"up to {size.max():.1f} SD",
        )
    if pinned.size:
        message = f"A coefficient rests wholly on {names(pinned)}."
        return replace(check, status="warn", message=message, advice="Merge rare levels.")
    return check
