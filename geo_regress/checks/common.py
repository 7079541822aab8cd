"""Turning a significance test, or the lack of one, into a `Check` with a status and evidence."""

from geo_regress.figures import SIGNIFICANCE, p_phrase
from geo_regress.result import Check
from geo_regress.stats.tails import Significance

UNTESTABLE = "No test can check for random sampling or for measurement error: judge those."


def not_applicable(title: str, why: str, advice: str = "", supports: str | None = None) -> Check:
    return Check(title, "not_applicable", why, advice, supports=supports)


def from_test(title: str, name: str, test: Significance, passed: str, failed: str) -> Check:
    """The check that passes unless `test` rejects at the 5% level."""
    rejects = test.p_value < SIGNIFICANCE
    degrees = {"df": test.df, "df_denominator": test.df_denominator}
    return Check(
        title,
        "fail" if rejects else "pass",
        failed if rejects else passed,
        statistic=test.statistic,
        p_value=test.p_value,
        evidence=f"{name} {p_phrase(test.p_value)}",
        details={key: value for key, value in degrees.items() if value is not None},
    )
