"""What every model of counts shares: `--exposure`, the check of zeros, and its conclusion."""

from dataclasses import replace
from functools import cached_property

import numpy as np

from geo_regress import layers
from geo_regress.checks import discrete
from geo_regress.errors import UsageError
from geo_regress.formula import Formula, parse_formula
from geo_regress.formula.syntax import Name
from geo_regress.models.glm.estimate import GlmEstimate
from geo_regress.models.glm.responses import COUNT, refuse_logged_response
from geo_regress.options.models import CountOptions
from geo_regress.problem.dataset import Dataset
from geo_regress.result import Check
from geo_regress.stats.glm.counts import chance_of_zero


class CountEstimate(GlmEstimate):
    response = COUNT

    def own_statistics(self) -> dict[str, float]:
        zeros = int(np.count_nonzero(self.fit.observed == 0))
        return {"zeros": zeros, "expected_zeros": float(self._chances_of_zero.sum())}

    def own_checks(self) -> dict[str, Check]:
        places = self.problem.places
        on_areas = discrete.exposure(self.problem.design) if places and places.are_polygons else {}
        return {"zeros": discrete.zeros(self.fit.observed, self._chances_of_zero), **on_areas}

    def sample_size_check(self, slopes: int) -> Check:
        return discrete.enough_events(self.fit.observed, True, slopes)

    def conclusion(self, statistics: dict[str, float]) -> str:
        share, name = statistics["pseudo_r2"], COUNT.multiplied(self.problem.design).name
        if not share < 1 - 1e-9:
            return f"The fit is perfect, so {name} is a formula of the predictors, not a finding."
        explained = "over 99%" if share >= 0.995 else f"{share:.0%}"
        return f"The model explains {explained} of the variation (deviance) in {name}."

    @cached_property
    def _chances_of_zero(self) -> np.ndarray:
        return chance_of_zero(self.fit.mean, self.scatter.excess(self.fit.mean))


def with_exposure(
    dataset: Dataset, formula: Formula, options: CountOptions
) -> tuple[Formula, CountOptions]:
    """The formula with `--exposure` as its offset."""
    refuse_logged_response(formula)
    if options.exposure is None:
        return formula, options
    offset = f"offset(log({Name(layers.resolve_field(dataset.source, options.exposure))}))"
    if formula.offsets:
        raise UsageError(f"--exposure adds {offset}, and the formula has an offset. Keep one.")
    return parse_formula(formula.edited(add=offset)), replace(options, exposure=None)
