"""Poisson regression, whose standard errors and ranges allow for any overdispersion."""

from functools import cached_property

import numpy as np

from geo_regress.checks import discrete
from geo_regress.figures import SIGNIFICANCE
from geo_regress.models.glm.counts import CountEstimate, with_exposure
from geo_regress.models.glm.estimate import NORMAL
from geo_regress.models.protocols import Method
from geo_regress.notes import Note, Noted
from geo_regress.options import split_errors
from geo_regress.result import Check
from geo_regress.stats.glm.counts import Scatter, fitted_scatter, overdispersion_test
from geo_regress.stats.linear import covariance
from geo_regress.stats.linear.covariance import Covariance
from geo_regress.stats.tails import Significance

_ROBUST = Note(
    "The counts are overdispersed, so standard errors are robust (HC3), and ranges are wider. "
    "--errors classic gives the uncorrected standard errors."
)
_QUASI = Note("Standard errors are scaled by the dispersion (quasi-Poisson).")


class PoissonEstimate(CountEstimate):
    name, adjective = "poisson", "Poisson"

    @cached_property
    def overdispersion(self) -> Significance:
        return overdispersion_test(self.fit)

    @property
    def is_overdispersed(self) -> bool:
        return self.overdispersion.p_value < SIGNIFICANCE

    @cached_property
    def excess(self) -> Scatter:
        return fitted_scatter(self.fit) if self.is_overdispersed else Scatter()

    @property
    def has_classic_errors(self) -> bool:
        kind = self.problem.options.error_kind
        return not self.is_overdispersed if kind == "auto" else kind == "classic"

    def likelihood_ratio(self, gain: float) -> float | None:
        """Overdispersed counts have no Poisson likelihood, so only the Wald test holds for them."""
        return gain if self.has_classic_errors or not self.is_overdispersed else None

    def covariance(self, errors: str) -> Noted[Covariance]:
        working, kind = self.fit.working, split_errors(errors)[0]
        if kind == "auto" and self.is_overdispersed:
            # A rare level's few residuals may be small by luck, so none may shrink an error.
            spread, axes = np.linalg.eigh(covariance.heteroskedastic(working, 3).of_effects)
            return Noted(
                Covariance(working, axes * np.maximum(spread, 1) @ axes.T, NORMAL), (_ROBUST,)
            )
        if kind == "quasi":  # Wedderburn (1974).
            return Noted(covariance.classic(working), (_QUASI,))
        return super().covariance("classic" if kind == "auto" else errors)

    def own_statistics(self) -> dict[str, float]:
        return {"dispersion": self.fit.working.variance, **super().own_statistics()}

    def own_checks(self) -> dict[str, Check]:
        ratio = self.fit.working.variance
        check = discrete.dispersion(self.overdispersion, ratio, self.has_classic_errors)
        return {"dispersion": check, **super().own_checks()}


POISSON = Method(PoissonEstimate.of, with_exposure)
