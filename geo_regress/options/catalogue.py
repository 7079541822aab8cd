"""The models on offer. Commands, Python functions and QGIS tools are all made from this list."""

from dataclasses import dataclass
from typing import Literal

from geo_regress.options.common import ModelOptions
from geo_regress.options.models import (
    CountOptions,
    DependenceOptions,
    ErrorsOptions,
    LocalOptions,
    LocatedOptions,
    OlsOptions,
    PoissonOptions,
    SlxOptions,
)


@dataclass(frozen=True)
class ModelKind:
    """All that the rest of the package may know of a model."""

    name: str
    help: str
    options: type[ModelOptions]
    entry: str
    """Where in `geo_regress.models` its `Method` is. That is imported at first use."""
    likelihood: Literal["normal", "count", "yes or no"] = "normal"
    """Models with the same one can be ranked."""
    contains: tuple[str, ...] = ()
    """The models that are this one with some parameters at zero."""
    contains_if_even: tuple[str, ...] = ()
    """Special cases too, if each feature's weights have one sum and there is no offset."""
    nested_test: Literal["f", "lr"] | None = "lr"
    """None where a model with fewer terms is no special case, as each has its own bandwidth."""
    example: str = '"stores.gpkg", "sales ~ income + dist_retail"'
    """The arguments of its docstring's example."""
    shell_examples: tuple[str, ...] = (
        'stores.gpkg "sales ~ age + log(income)" -o fit.gpkg',
        'soil.shp -y Zinc -x "Clay %" --in-place --map map.html',
    )


_COUNT_EXAMPLES = (
    'towns.gpkg "cases ~ poverty" --exposure people -o fit.gpkg',
    'roads.shp -y Crashes -x "Speed limit" --map map.html',
)
MODELS = {
    kind.name: kind
    for kind in [
        ModelKind(
            "ols",
            "Fit ordinary or weighted least squares.",
            OlsOptions,
            "ols.fit:OLS",
            nested_test="f",
        ),
        ModelKind(
            "spatial",
            "Choose among ols, slx, lag, error and durbin, and say why.",
            LocatedOptions,
            "autoregressive.choice:SPATIAL",
        ),
        ModelKind(
            "lag",
            "Fit a model where the response spills over to neighbours.",
            DependenceOptions,
            "autoregressive.fit:LAG",
            contains=("ols",),
        ),
        ModelKind(
            "error",
            "Fit a model where neighbours share an unmeasured cause.",
            DependenceOptions,
            "autoregressive.fit:ERROR",
            contains=("ols",),
        ),
        ModelKind(
            "durbin",
            "Fit a model where response and predictors both spill over.",
            DependenceOptions,
            "autoregressive.fit:DURBIN",
            contains=("ols", "slx", "lag"),
            contains_if_even=("error",),  # With θ = -ρβ.
        ),
        ModelKind(
            "slx",
            "Fit least squares with the neighbours' predictors too.",
            SlxOptions,
            "autoregressive.fit:SLX",
            contains=("ols",),
            nested_test="f",
        ),
        ModelKind(
            "sarar",
            "Fit a model with both spillover and shared errors.",
            LocatedOptions,
            "autoregressive.fit:SARAR",
        ),
        ModelKind(
            "poisson",
            "Fit counts, or rates of events.",
            PoissonOptions,
            "glm.poisson:POISSON",
            likelihood="count",
            example='"stores.gpkg", "count(stores) ~ rent", layer="districts"',
            shell_examples=_COUNT_EXAMPLES,
        ),
        ModelKind(
            "negbin",
            "Fit counts or rates that vary more than Poisson counts do.",
            CountOptions,
            "glm.negbin:NEGBIN",
            likelihood="count",
            contains=("poisson",),
            example='"stores.gpkg", "parking ~ log(frontage)"',
            shell_examples=_COUNT_EXAMPLES,
        ),
        ModelKind(
            "logistic",
            "Fit a yes/no response.",
            ErrorsOptions,
            "glm.logistic:LOGISTIC",
            likelihood="yes or no",
            example='"stores.gpkg", "sales > 1e6 ~ income"',
            shell_examples=(
                'stores.gpkg "closed ~ log(income)" -o fit.gpkg',
                'soil.shp "Zinc > 500 ~ Clay" --map map.html',
            ),
        ),
        ModelKind(
            "gwr",
            "Fit effects that change from place to place.",
            LocalOptions,
            "gwr.fit:GWR",
            nested_test=None,
        ),
        ModelKind(
            "mgwr",
            "Fit effects that each change at their own scale.",
            LocalOptions,
            "gwr.fit:MGWR",
            nested_test=None,
        ),
    ]
}
