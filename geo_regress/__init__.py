"""Regression on GIS layers: new fields, plain verdicts and a residual map in one call."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from geo_regress.errors import DataError, GeoRegressError, UsageError
from geo_regress.version import __version__ as __version__

if TYPE_CHECKING:
    from geo_regress.api.choosing import Comparison, Search, compare, search
    from geo_regress.api.explore import Exploration, explore
    from geo_regress.api.fields import fields
    from geo_regress.api.fit import Fit
    from geo_regress.api.models import (
        durbin,
        error,
        gwr,
        lag,
        logistic,
        mgwr,
        ols,
        poisson,
        sarar,
        slx,
        spatial,
    )
    from geo_regress.api.predict import Model, Prediction, load_model

__all__ = [
    "Comparison",
    "DataError",
    "Exploration",
    "Fit",
    "GeoRegressError",
    "Model",
    "Prediction",
    "Search",
    "UsageError",
    "compare",
    "durbin",
    "error",
    "explore",
    "fields",
    "gwr",
    "lag",
    "load_model",
    "logistic",
    "mgwr",
    "ols",
    "poisson",
    "sarar",
    "search",
    "slx",
    "spatial",
]

# The module of `api` that holds each name. The rest are the models, in `models`.
_MODULES = {
    **dict.fromkeys(("Comparison", "Search", "compare", "search"), "choosing"),
    **dict.fromkeys(("Exploration", "explore"), "explore"),
    **dict.fromkeys(("Model", "Prediction", "load_model"), "predict"),
    "Fit": "fit",
    "fields": "fields",
}


def __getattr__(name: str) -> Any:
    """Load each part of the API on first use: `--help` needs no numpy, and a fit no search."""
    if name in __all__:
        return getattr(import_module(f"geo_regress.api.{_MODULES.get(name, 'models')}"), name)
    raise AttributeError(f"module 'geo_regress' has no attribute '{name}'")


def __dir__() -> list[str]:
    return __all__
