"""The models on offer, and the options that are particular to each."""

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
        kind, argument = self.error_kind
        if (kind, bool(argument)) not in {(k.partition(":")[0], ":" in k) for k in self.kinds}:
            kinds = listing(self.kinds, 99, "or")
            raise UsageError(f"--errors must be {kinds}, not '{self.errors}'.")

    @property
    def standard_errors(self) -> str:
        return self.errors

    @property
    def error_kind(self) -> tuple[str, str]:
        return split_errors(self.errors)

    def own_fields(self) -> dict[str, FieldRole]:
        kind, argument = self.error_kind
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
class GlmOptions(ErrorsOptions):
    """For a model of counts or of yes and no."""


@dataclass(frozen=True, kw_only=True)
class LogisticOptions(GlmOptions):
    pass


@dataclass(frozen=True, kw_only=True)
class PoissonOptions(GlmOptions):
    kinds = ("auto", "quasi", *ERROR_KINDS)

    errors: str = option(
        "Inference",
        "KIND",
        f"Standard errors: {listing(kinds, 99, 'or')}. auto is robust if the counts are "
        "overdispersed, and otherwise classic.",
        "auto",
    )
    exposure: str | None = option(
        "Model",
        "FIELD",
        "Model a rate: the count for each unit of this, such as population.",
        kind="field",
    )


@dataclass(frozen=True, kw_only=True)
class LocatedOptions(ModelOptions):
    """For a model that is built on where features are."""

    needs_geometry = True


@dataclass(frozen=True, kw_only=True)
class SlxOptions(ErrorsOptions, LocatedOptions):
    pass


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


@dataclass(frozen=True)
class Model:
    name: str
    help: str
    options: type[ModelOptions]
    function: str
    """Where in `geo_regress.models` its `(Problem, options) -> Fitted` is."""


MODELS = {
    model.name: model
    for model in [
        Model("ols", "Fit ordinary or weighted least squares.", OlsOptions, "ols.fit:fit_ols"),
        Model(
            "spatial",
            "Choose among ols, slx, lag, error and durbin, and say why.",
            LocatedOptions,
            "autoregressive.choice:fit_spatial",
        ),
        Model(
            "lag",
            "Fit a model where the response spills over to neighbours.",
            DependenceOptions,
            "autoregressive.fit:fit_lag",
        ),
        Model(
            "error",
            "Fit a model where neighbours share an unmeasured cause.",
            DependenceOptions,
            "autoregressive.fit:fit_error",
        ),
        Model(
            "durbin",
            "Fit a model where response and predictors both spill over.",
            DependenceOptions,
            "autoregressive.fit:fit_durbin",
        ),
        Model(
            "slx",
            "Fit least squares with the neighbours' predictors too.",
            SlxOptions,
            "autoregressive.fit:fit_slx",
        ),
        Model(
            "sarar",
            "Fit a model with both spillover and shared errors.",
            LocatedOptions,
            "autoregressive.fit:fit_sarar",
        ),
        Model("poisson", "Fit counts, or rates of events.", PoissonOptions, "glm.fit:fit_poisson"),
        Model("logistic", "Fit a yes/no response.", LogisticOptions, "glm.fit:fit_logistic"),
        Model(
            "gwr", "Fit effects that change from place to place.", LocalOptions, "gwr.fit:fit_gwr"
        ),
        Model(
            "mgwr",
            "Fit effects that each change at their own scale.",
            LocalOptions,
            "gwr.fit:fit_mgwr",
        ),
    ]
}
