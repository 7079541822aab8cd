"""What a model can offer when a check fails, so that the check gives advice that works for it."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any

from geo_regress.neighbours import Placement
from geo_regress.result import Check, Status

_LOOK = "Look on the map for a missing predictor"
_ALLOWED_FOR = "The standard errors allow for that."
# Fewer features are too few for Conley errors.
_LEAST_FOR_CONLEY = 20


@dataclass(frozen=True)
class Remedy:
    advice: str
    retry: Mapping[str, Any] = field(default_factory=dict)
    """As in `Check.retry`."""
    status: Status = "fail"

    def on(self, check: Check, message: str | None = None) -> Check:
        """The check of a fault that this remedies."""
        message = message or check.message
        return replace(
            check, status=self.status, message=message, advice=self.advice, retry=self.retry
        )


ALLOWED_FOR = Remedy(_ALLOWED_FOR, status="warn")


@dataclass(frozen=True, eq=False)
class Remedies:
    """Those of least squares. A model that has others overrides these methods."""

    errors: str
    """The kind of standard error in use."""
    spatial_model: str | None = "spatial"
    """The model to try when residuals cluster."""

    def for_uneven_variance(self) -> Remedy:
        if self.errors != "classic":
            return ALLOWED_FOR
        advice = "Trust the robust p-values; --errors hc3 corrects the intervals too."
        return Remedy(advice, {"errors": "hc3"})

    def for_clustering(self, z: float, pointer: str) -> Remedy:
        """`z` is below zero if neighbours are unalike. `pointer` says what LM tests suggest."""
        if z >= 0 and self.errors == "conley":
            return Remedy(_ALLOWED_FOR + pointer, status="warn")
        advice = "Look for competition between them" if z < 0 else _LOOK
        retry = {"model": self.spatial_model} if self.spatial_model else {}
        return Remedy(f"{advice}.{pointer}", retry)

    def for_streaks(self, entity: str | None) -> Remedy:
        """`entity` is the field that names a panel's entities."""
        if entity is None:
            return Remedy("Add a trend or a season to the model.")
        if self.errors == "cluster":
            return ALLOWED_FOR
        errors = f"cluster:{entity}"
        return Remedy(f"--errors {errors} allows for it in the p-values.", {"errors": errors})


@dataclass(frozen=True, eq=False)
class ConleyRemedies(Remedies):
    """For a fit that no spatial model can take over, such as one of counts or with weights."""

    spatial_model: str | None = None
    places: Placement | None = None

    def for_clustering(self, z: float, pointer: str) -> Remedy:
        places = self.places
        if z < 0 or self.errors == "conley" or places is None or len(places) < _LEAST_FOR_CONLEY:
            return super().for_clustering(z, pointer)
        retry = {"errors": f"conley:{places.typical_reach()}"}
        return Remedy(f"{_LOOK}, or use Conley errors.", retry)


@dataclass(frozen=True, eq=False)
class FixedErrorsRemedies(Remedies):
    """For a model that has no `--errors`."""

    errors: str = "classic"

    def for_streaks(self, entity: str | None) -> Remedy:
        return super().for_streaks(None)
