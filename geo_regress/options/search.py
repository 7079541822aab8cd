"""The options of `search` and `compare`."""

from dataclasses import Field, dataclass
from typing import Any, ClassVar

from geo_regress.errors import UsageError
from geo_regress.options.common import ClusterOptions, ModelOptions
from geo_regress.options.declaring import Option, Pairs, flag, option
from geo_regress.options.models import CountOptions, OlsOptions

SIGNS = {"+": 1, "positive": 1, "1": 1, "+1": 1, "-": -1, "negative": -1, "-1": -1}


@dataclass(frozen=True, kw_only=True)
class ChoosingOptions(ModelOptions):
    """What several models have in common. Validation is left to the one that is chosen."""

    @classmethod
    def declared(cls) -> list[tuple[Field[Any], Option]]:
        return [pair for pair in super().declared() if pair[0].name != "validate"]

    def taken_by(self, options: type[ModelOptions]) -> dict[str, Any]:
        """Those of the changed options that a model declares too."""
        names = {member.name for member, _ in options.declared()}
        return {name: value for name, value in self.changed().items() if name in names}


@dataclass(frozen=True, kw_only=True)
class SearchOptions(ClusterOptions, ChoosingOptions):
    max_terms: int = option(
        "Search", "N", "The most terms in a model, forced ones included.", 5, "integer"
    )
    force: tuple[str, ...] = option(
        "Search", "TERM", "Keep this term in every model. Repeatable.", (), "texts"
    )
    sign: Pairs = option(
        "Search", "TERM=+|-", "The sign that a term must have to pass. Repeatable.", (), "pairs"
    )
    top: int = option("Search", "N", "How many models of each size to list.", 2, "integer")
    max_models: int = option(
        "Search", "N", "Refuse a search of more models than this.", 2_000_000, "integer"
    )
    min_adj_r2: float = option("Criteria", "R2", "The least adjusted R².", 0.5, "number")
    max_p: float = option("Criteria", "P", "The largest p-value of a term.", 0.05, "number")
    max_vif: float = option("Criteria", "VIF", "The largest VIF of a term.", 7.5, "number")
    min_jarque_bera_p: float = option(
        "Criteria", "P", "The least p-value for normal residuals; 0 is off.", 0.1, "number"
    )
    min_koenker_p: float = option(
        "Criteria", "P", "The least p-value for equal variance; 0 is off.", 0.05, "number"
    )
    min_moran_p: float = option(
        "Criteria", "P", "The least p-value for unclustered residuals; 0 is off.", 0.1, "number"
    )

    def __post_init__(self) -> None:
        super().__post_init__()
        for name in ("max_terms", "top", "max_models", "max_vif"):
            if not (value := getattr(self, name)) >= 1:
                raise UsageError(f"{flag(name)} must be 1 or more, not {value:g}.")
        for name in ("min_adj_r2", "max_p", "min_jarque_bera_p", "min_koenker_p", "min_moran_p"):
            if not 0 <= (value := getattr(self, name)) <= 1:
                raise UsageError(f"{flag(name)} must be from 0 to 1, such as 0.1, not {value:g}.")
        for term, sign in self.sign:
            if str(sign).lower() not in SIGNS:
                raise UsageError(f"--sign must be {term}=+ or {term}=-, not '{term}={sign}'.")

    @property
    def expected_signs(self) -> dict[str, int]:
        return {term: SIGNS[str(sign).lower()] for term, sign in self.sign}


@dataclass(frozen=True, kw_only=True)
class CompareOptions(ChoosingOptions, CountOptions, OlsOptions):
    """How to fit the formulas. Each kind of model gets the options that it takes."""


@dataclass(frozen=True, kw_only=True)
class LocatedCompareOptions(CompareOptions):
    """Where one model needs geometry, every model goes without the features that have none."""

    needs_geometry: ClassVar[bool] = True
