"""Are the residuals even, normal, and free of features that sway the fit?"""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from geo_regress.checks.common import from_test, not_applicable
from geo_regress.checks.remedies import Remedies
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
    tests: diagnostics.Heteroskedasticity | None, remedies: Remedies
) -> dict[str, Check]:
    title, why = "Equal variance", "There is no spread or no predictor to compare."
    if tests is None:
        return {
            "koenker": not_applicable(title, why),
            "breusch_pagan": not_applicable("Breusch-Pagan", why, supports="koenker"),
        }
    messages = ("Residuals are evenly spread.", "Residuals spread unevenly.")
    koenker = from_test(title, "Koenker", tests.koenker, *messages)
    if koenker.status == "fail":
        koenker = remedies.for_uneven_variance().on(koenker)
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
    faults = []
    if abs(shape.skewness) > 0.5:
        faults.append(f"are skewed {'high' if shape.skewness > 0 else 'low'}")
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
    design: Design,
    fit: LeastSquares,
    influence: diagnostics.Influence,
    label: Callable[[int], str | None],
    has_leverage: bool = True,
) -> Check:
    """Studentised residuals at a Bonferroni level, and Cook's distance (Weisberg 2014, ch. 9).

    `label` names a row, if it can. Without `has_leverage`, that of `fit` is not the model's own.
    """
    if not fit.rss or fit.df < 2:
        return not_applicable("Outliers", "There are too few residuals to compare.")
    size, cooks = (
        np.nan_to_num(np.abs(influence.studentised)),
        np.nan_to_num(influence.cooks_distance),
    )

    def ranked(measure: np.ndarray, threshold: float) -> np.ndarray:
        rows = np.flatnonzero(measure > threshold)
        return rows[np.argsort(-measure[rows])]

    def names(rows: np.ndarray, noun: str = "feature") -> str:
        nouns = (noun, "feature", "feature")
        first = [
            label(row) or f"{each} {design.ids[row]}"
            for each, row in zip(nouns, rows, strict=False)
        ]
        return listing([*first, *rows[3:]], 3)

    far = ranked(size, critical_t(1 - SIGNIFICANCE / fit.n, fit.df - 1))
    swaying = ranked(cooks, 0.5)
    pinned = np.flatnonzero(np.isnan(fit.slack))
    leverage = {
        "largest_leverage": float(fit.leverage.max()),
        "high_leverage": int((fit.leverage > 3 * fit.k / fit.n).sum()),
    }
    check = Check(
        "Outliers",
        "pass",
        "No feature sways the fit.",
        statistic=float(size.max()),
        p_value=float(min(fit.n * two_sided_t(size.max(), fit.df - 1), 1)),
        evidence=f"largest Cook's D {figure(cooks.max(), 2)}",
        details={
            "largest_cooks_d": float(cooks.max()),
            **(leverage if has_leverage else {}),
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
        verb = "lies" if far.size == 1 else "lie"
        return replace(
            check,
            status="warn",
            message=f"{names(far, 'Feature')} {verb} far from the fit.",
            advice="Check the values there, and ask what sets them apart.",
            evidence=f"up to {size.max():.1f} SD",
        )
    if pinned.size:
        message = f"A coefficient rests wholly on {names(pinned)}."
        return replace(check, status="warn", message=message, advice="Merge rare levels.")
    return check
