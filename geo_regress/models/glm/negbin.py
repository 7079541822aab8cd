"""Negative binomial regression: counts that vary more than Poisson counts, by a fitted θ."""

import math
from typing import cast

from geo_regress.checks.remedies import Remedy
from geo_regress.figures import SIGNIFICANCE, figure, p_phrase
from geo_regress.models.glm.counts import CountEstimate, with_exposure
from geo_regress.models.protocols import Method
from geo_regress.models.shared.coefficients import PSEUDO_R2
from geo_regress.notes import Note
from geo_regress.result import Check, Headline
from geo_regress.stats.glm.counts import Scatter
from geo_regress.stats.glm.negative_binomial import (
    NegativeBinomial,
    fit_negative_binomial,
    theta_derivatives,
)
from geo_regress.stats.glm.newton import Glm
from geo_regress.stats.tails import chi_squared_test

TOTAL_TOLERANCE = 0.1
_SIMPLER = Remedy("The simpler Poisson model will do.", {"model": "poisson"}, "warn")


class NegbinEstimate(CountEstimate):
    name, adjective, further_parameters = "negbin", "negative binomial", 1

    @classmethod
    def maximised(cls, fit: Glm) -> Glm:
        return fit_negative_binomial(fit)

    @property
    def family(self) -> NegativeBinomial:
        return cast(NegativeBinomial, self.fit.family)

    @property
    def scatter(self) -> Scatter:
        return Scatter(growing=1 / self.family.theta)

    def headline(self) -> tuple[Headline, ...]:
        theta = Headline("theta", "Theta", "Smaller means more variable counts")
        return (PSEUDO_R2,) if self.family.is_unbounded else (PSEUDO_R2, theta)

    def likelihood_ratio(self, gain: float) -> float | None:
        """The model with no predictors gets a θ of its own, as in R's `anova` of two fits."""
        if not self.fit.has_intercept:
            return None
        null = fit_negative_binomial(self.fit.of_intercept(self.response.link))
        return max(2 * (self.fit.log_likelihood - null.log_likelihood), 0)

    def own_statistics(self) -> dict[str, float]:
        theta = self.family.theta
        information = 0 if self.family.is_unbounded else theta_derivatives(self.fit, theta)[1]
        error = information**-0.5 if information > 0 else math.nan
        return {"theta": theta, "theta_std_error": error, **super().own_statistics()}

    def own_checks(self) -> dict[str, Check]:
        return {
            "dispersion": self._against_poisson(),
            **super().own_checks(),
            "total": self._total(),
        }

    def own_notes(self) -> list[Note]:
        if self.family.is_unbounded:
            return [
                Note(
                    "No extra variation was found, so this is the Poisson fit, "
                    "and theta is merely set very high."
                )
            ]
        theta = figure(self.family.theta, 3)
        return [
            Note(f"A count expected to be m has a variance of m + m²/theta, and theta is {theta}.")
        ]

    def _total(self) -> Check:
        """Unlike Poisson estimates, these need not add up to what was observed."""
        estimated, observed = float(self.fit.mean.sum()), float(self.fit.observed.sum())
        check = Check(
            "Total",
            "pass",
            "The estimates add up to about the observed total.",
            statistic=estimated / observed,
            evidence=f"{estimated:,.0f} estimated, {observed:,.0f} observed",
        )
        if abs(estimated / observed - 1) <= TOTAL_TOLERANCE:
            return check
        remedy = Remedy("Where totals or the largest counts matter, use poisson.", status="warn")
        return remedy.on(check, "The estimates do not add up to the observed total.")

    def _against_poisson(self) -> Check:
        """The Poisson lies on the edge of θ's range, which halves p, as in R's pscl::odTest."""
        gain = 2 * (self.fit.log_likelihood - self.fit.under(self.response.link).log_likelihood)
        gain = 0 if self.family.is_unbounded else max(gain, 0)
        p_value = chi_squared_test(gain, 1).p_value / 2 if gain else 1.0
        check = Check(
            "Dispersion",
            "pass",
            "Counts vary more than Poisson counts do, and the model allows for it.",
            statistic=gain,
            p_value=p_value,
            evidence=f"likelihood ratio {p_phrase(p_value)}",
        )
        if p_value < SIGNIFICANCE:
            return check
        return _SIMPLER.on(
            check, "There is no clear sign that counts vary more than Poisson counts do."
        )


NEGBIN = Method(NegbinEstimate.of, with_exposure)
