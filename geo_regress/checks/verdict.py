"""The checks of a Result summed up: how far to trust it, and what to try next."""

from geo_regress.notes import listing
from geo_regress.result import Check, Result


def checklist(result: Result) -> list[Check]:
    """The checks that stand on their own, most important first."""
    return [check for check in result.checks.values() if check.supports is None]


def verdict(result: Result) -> str:
    if result.statistics.get("residual_se") == 0:
        return "The fit is perfect, so the response is a formula of the predictors, not a finding."
    failed, warned = (
        [
            check.title.lower().removeprefix("the ")
            for check in checklist(result)
            if check.status == status
        ]
        for status in ("fail", "warn")
    )
    if failed:
        trust = f"Treat its p-values with caution: it fails {_the_checks(failed)}."
    elif warned:
        trust = f"Nothing fails, but mind {_the_checks(warned)}."
    else:
        trust = "It passes every check that applies."
    if result.conclusion:
        return f"{result.conclusion} {trust}"
    if "r2" not in result.statistics:
        return trust
    r2 = result.statistics.get("r2_about_mean", result.statistics["r2"])
    if r2 < -1e-9:
        return f"The model estimates {result.response} worse than its average does. {trust}"
    share = "over 99%" if 0.995 <= r2 < 1 else f"{r2:z.0%}"
    return f"The model explains {share} of the variation in {result.response}. {trust}"


def _the_checks(titles: list[str]) -> str:
    return f"the {listing(titles, 99)} {'checks' if len(titles) > 1 else 'check'}"


def next_step(result: Result) -> Check | None:
    """The most pressing check that a changed command can act on."""
    actionable = [check for check in checklist(result) if check.retry]
    return min(actionable, key=lambda check: check.status != "fail", default=None)
