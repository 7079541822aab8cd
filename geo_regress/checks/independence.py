"""Are the residuals independent, in space and in time?"""

from dataclasses import asdict, replace

from geo_regress.checks.common import from_test, not_applicable
from geo_regress.checks.remedies import Remedies
from geo_regress.figures import SIGNIFICANCE, p_phrase
from geo_regress.result import Check
from geo_regress.stats.dependence.durbin_watson import DurbinWatson
from geo_regress.stats.dependence.moran import SpatialDependence
from geo_regress.stats.dependence.quadratic import RatioTest

SPACE, TIME = "Spatial pattern", "Time pattern"
NO_GEOMETRY = "Not tested: the features have no geometry."
NOTHING_TO_TEST = "This model and these neighbours leave nothing to test."
_MULTIPLIERS = {
    "lm_lag": ("LM lag", "neighbours' values spilling over"),
    "lm_error": ("LM error", "errors shared with neighbours"),
    "robust_lm_lag": ("Robust LM lag", "spillover beyond shared errors"),
    "robust_lm_error": ("Robust LM error", "shared errors beyond spillover"),
    "lm_sarma": ("LM SARMA", "spillover or shared errors"),
}


def untested_in_space(why: str) -> dict[str, Check]:
    multipliers = {
        key: not_applicable(title, why, supports="moran")
        for key, (title, _) in _MULTIPLIERS.items()
    }
    return {"moran": not_applicable(SPACE, why), **multipliers}


def in_space(tests: SpatialDependence, neighbours: str, remedies: Remedies) -> dict[str, Check]:
    """Moran's I, with the Lagrange multiplier tests behind its advice."""
    checks = untested_in_space(NOTHING_TO_TEST)
    for key, (title, meaning) in _MULTIPLIERS.items():
        if test := getattr(tests, key):
            check = from_test(title, title, test, f"No sign of {meaning}.", f"Signs of {meaning}.")
            checks[key] = replace(check, supports="moran")
    if tests.moran is None:
        return checks
    model = suggested_model(tests)
    pointer = "" if model == "ols" else f" LM tests point to a spatial {model} model."
    moran = moran_check(tests.moran, neighbours, remedies, pointer)
    return checks | {"moran": replace(moran, details={**moran.details, "points_to": model})}


def moran_check(
    test: RatioTest,
    neighbours: str,
    remedies: Remedies,
    pointer: str = "",
    shown: float | None = None,
) -> Check:
    """`pointer` ends the advice. `shown` is the I that the reader sees, if not that of `test`."""
    moran = _from_ratio(
        SPACE, f"Moran's I {test.statistic:z.3f}", test, "Residuals do not cluster."
    )
    moran = replace(moran, details={**moran.details, "neighbours": neighbours})
    if test.p_value >= SIGNIFICANCE:
        return moran
    message = f"Neighbours have {'opposite' if test.z < 0 else 'similar'} residuals."
    # Fitting moves the I of chance away from zero, so the sign of I is no guide.
    if (test.statistic if shown is None else shown) * test.z < 0:
        alike = "less" if test.z < 0 else "more"
        message = f"Neighbours' residuals are {alike} alike than this fit would leave by chance."
    return remedies.for_clustering(test.z, pointer).on(moran, message)


def suggested_model(tests: SpatialDependence) -> str:
    """Anselin's (2005) rule: the significant test, or else the stronger robust one."""
    lag, error = (test.p_value < SIGNIFICANCE for test in (tests.lm_lag, tests.lm_error))
    if not (lag or error):
        return "ols"
    if lag and error and tests.robust_lm_lag and tests.robust_lm_error:
        lag = tests.robust_lm_lag.statistic > tests.robust_lm_error.statistic
    return "lag" if lag else "error"


def in_time(
    tests: DurbinWatson, field: str | None, entity: str | None, remedies: Remedies
) -> Check:
    """Durbin-Watson. With no `field` to order by, it is in file order and gives no verdict."""
    judged, stable = tests.tie_averaged, tests.stable
    if judged is None or stable is None:
        return not_applicable(TIME, "There are too few different times to test.")
    if field is None:
        check = not_applicable(TIME, "Not tested: Durbin-Watson needs --order-by FIELD.")
        return replace(
            check, statistic=stable.statistic, p_value=stable.p_value, details=_moments(stable)
        )
    check = _from_ratio(
        TIME, f"Durbin-Watson {judged.statistic:.2f}", judged, f"No pattern in order of {field}."
    )
    in_range = 1.5 <= judged.statistic <= 2.5
    details = {**_moments(stable), "within_rule_of_thumb": in_range, "tied_rows": tests.tied_rows}
    details |= {"tie_averaged": judged.statistic, "tie_averaged_p_value": judged.p_value}
    evidence = f"{check.evidence}, {'inside' if in_range else 'outside'} the usual 1.5 to 2.5"
    if tests.tied_rows:
        evidence += ", averaged over ties"
    check = replace(
        check,
        statistic=stable.statistic,
        p_value=stable.p_value,
        z=stable.z,
        evidence=evidence,
        details=details,
    )
    if judged.p_value >= SIGNIFICANCE:
        return check
    pattern = "run in streaks" if judged.z < 0 else "alternate"
    return remedies.for_streaks(entity).on(check, f"Residuals {pattern} in order of {field}.")


def _from_ratio(title: str, statistic: str, test: RatioTest, passed: str) -> Check:
    return Check(
        title,
        "pass",
        passed,
        statistic=test.statistic,
        p_value=test.p_value,
        z=test.z,
        evidence=f"{statistic}, {p_phrase(test.p_value)}",
        details=_moments(test),
    )


def _moments(test: RatioTest) -> dict[str, float | None]:
    return {key: value for key, value in asdict(test).items() if key not in ("statistic", "z")}
