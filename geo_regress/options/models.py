"""The options that are particular to some models. `catalogue` says which takes which."""

from dataclasses import dataclass
from typing import ClassVar

from geo_regress.errors import UsageError
from geo_regress.notes import listing
from geo_regress.options.common import ClusterOptions, FieldRole, ModelOptions
from geo_regress.options.declaring import option

ERROR_KINDS = ("classic", "hc0", "hc1", "hc2", "hc3", "cluster:FIELD", "conley:DIST")


def split_errors(errors: str) -> tuple[str, str]:
    """The kind of standard error, and its field or distance."""
    kind, _, argument = str(errors).partition(":")
    return kind.strip().lower(), argument.strip()


@dataclass(frozen=True, kw_only=True)
class ErrorsOptions(ModelOptions):
    """For a model that offers a choice of standard errors."""

    kinds: ClassVar[tuple[str, ...]] = ERROR_KINDS

    errors: str = option(
        "Inference", "KIND", f"Standard errors: {listing(ERROR_KINDS, 99, 'or')}.", "classic"
    )

    def __post_init__(self) -> None:
        super().__post_init__()
        kind, argument = split_errors(self.errors)
        if (kind, bool(argument)) not in {(k.partition(":")[0], ":" in k) for k in self.kinds}:
            kinds = listing(self.kinds, 99, "or")
            raise UsageError(f"--errors must be {kinds}, not '{self.errors}'.")

    @property
    def standard_errors(self) -> str:
        return self.errors

    @property
    def error_kind(self) -> str:
        return split_errors(self.errors)[0]

    def own_fields(self) -> dict[str, FieldRole]:
        kind, argument = split_errors(self.errors)
        return {argument: "category"} if kind == "cluster" else {}


@dataclass(frozen=True, kw_only=True)
class OlsOptions(ErrorsOptions):
    weight_by: str | None = option(
        "Inference", "FIELD", "Weighted least squares: larger means more reliable.", kind="field"
    )

    @property
    def weight_field(self) -> str | None:
        return self.weight_by

    def own_fields(self) -> dict[str, FieldRole]:
        weight: dict[str, FieldRole] = {str(self.weight_by): "number"}
        return super().own_fields() | (weight if self.weight_by else {})


@dataclass(frozen=True, kw_only=True)
class CountOptions(ErrorsOptions):
    exposure: str | None = option(
        "Model",
        "FIELD",
        "Model a rate: the count for each unit of this, such as population.",
        kind="field",
    )


@dataclass(frozen=True, kw_only=True)
class PoissonOptions(CountOptions):
    kinds = ("auto", "quasi", *ERROR_KINDS)

    errors: str = option(
        "Inference",
        "KIND",
        f"Standard errors: {listing(kinds, 99, 'or')}. auto is robust if the counts are "
        "overdispersed, and otherwise classic.",
        "auto",
    )


@dataclass(frozen=True, kw_only=True)
class LocatedOptions(ModelOptions):
    """For a model that is built on where features are."""

    needs_geometry = True


@dataclass(frozen=True, kw_only=True)
class SlxOptions(ErrorsOptions, LocatedOptions):
    """Least squares' choice of standard errors, on features that have a place."""


@dataclass(frozen=True, kw_only=True)
class DependenceOptions(LocatedOptions):
    method: str = option(
        "Inference",
        "",
        "Maximum likelihood, or generalised moments, which are robust to unequal variance.",
        "ml",
        choices=("ml", "gm"),
    )


@dataclass(frozen=True, kw_only=True)
class LocalOptions(ClusterOptions, LocatedOptions):
    kernel: str = option(
        "Local fits",
        "",
        "How a neighbour's weight falls with distance.",
        "bisquare",
        choices=("bisquare", "gaussian", "exponential"),
    )
    bandwidth: tuple[str, ...] = option(
        "Local fits",
        "N|DIST",
        "A number of neighbours, or a distance such as 5km. For mgwr, repeat it for each local "
        "coefficient in order. Default: search for the best.",
        (),
        "texts",
    )
    fixed: bool = option(
        "Local fits", "", "The bandwidth is a distance, not a number of neighbours.", False, "flag"
    )
    criterion: str = option(
        "Local fits",
        "",
        "What the search minimises: AICc, or the leave-one-out error.",
        "aicc",
        choices=("aicc", "cv"),
    )
    global_: tuple[str, ...] = option(
        "Local fits", "TERM", "Give this term one coefficient everywhere. Repeatable.", (), "texts"
    )
    local: tuple[str, ...] = option(
        "Local fits",
        "TERM",
        "Let a category or a sparse 0/1 field vary too. Repeatable.",
        (),
        "texts",
    )
