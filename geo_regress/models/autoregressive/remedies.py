"""What the spatial models advise when a check fails: another form, method or neighbourhood."""

from dataclasses import dataclass

from geo_regress.checks.remedies import ALLOWED_FOR, FixedErrorsRemedies, Remedies, Remedy
from geo_regress.errors import DataError
from geo_regress.models.autoregressive.forms import BY_NAME, Solution, solved

_REHEARSED_UP_TO = 2_000
_OTHER_WEIGHTS = Remedy("Try other --weights, and look for a missing predictor.")


def _has_estimate(solution: Solution, model: str, method: str | None = None) -> bool:
    """Another model or method may have none. On a small layer it is quick to find out."""
    if solution.baseline.n > _REHEARSED_UP_TO:
        return True
    try:
        solved(BY_NAME[model], solution.problem, solution.equation.spatial, method)
    except DataError:
        return False
    return True


@dataclass(frozen=True, eq=False, kw_only=True)
class DependenceRemedies(FixedErrorsRemedies):
    solution: Solution

    def for_uneven_variance(self) -> Remedy:
        """It biases the likelihood's estimates, not only their standard errors."""
        if self.solution.is_by_moments:
            return ALLOWED_FOR
        if _has_estimate(self.solution, self.solution.form.name, "gm"):
            return Remedy("That can bias this fit; --method gm is robust to it.", {"method": "gm"})
        return Remedy("That can bias this fit, and moments, which are robust to it, fail here.")

    def for_clustering(self, z: float, pointer: str) -> Remedy:
        model = self.solution.form.next_to_try
        if model is None or not _has_estimate(self.solution, model):
            return _OTHER_WEIGHTS
        return Remedy(f"Try the {model} model, or other --weights.", {"model": model})


@dataclass(frozen=True, eq=False, kw_only=True)
class SlxRemedies(Remedies):
    solution: Solution

    def for_clustering(self, z: float, pointer: str) -> Remedy:
        remedy = super().for_clustering(z, pointer)
        is_workable = not remedy.retry or _has_estimate(self.solution, remedy.retry["model"])
        return remedy if is_workable else _OTHER_WEIGHTS
