"""Regression on GIS layers: new fields, plain verdicts and a residual map in one call."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from geo_regress.errors import DataError, GeoRegressError, UsageError
from geo_regress.version import __version__ as __version__

if TYPE_CHECKING:
    from geo_regress.api.compare import Comparison, compare
    from geo_regress.api.explore import Exploration, explore
    from geo_regress.api.fields import fields, load_layer
    from geo_regress.api.fit import Fit
    from geo_regress.api.models import (
        durbin,
        error,
        gwr,
        lag,
        logistic,
        mgwr,
        negbin,
        ols,
        poisson,
        sarar,
        slx,
        spatial,
    )
    from geo_regress.api.predict import Model, Prediction, load_model
    from geo_regress.api.search import Search, search
    from geo_regress.journal import Cancelled, Step, listening
    from geo_regress.notes import Note
    from geo_regress.problem.dataset import Dataset
    from geo_regress.result import Check

__all__ = [
    "Cancelled",
    "Check",
    "Comparison",
    "DataError",
    "Dataset",
    "Exploration",
    "Fit",
    "GeoRegressError",
    "Model",
    "Note",
    "Prediction",
    "Search",
    "Step",
    "UsageError",
    "compare",
    "durbin",
    "error",
    "explore",
    "fields",
    "gwr",
    "lag",
    "listening",
    "load_layer",
    "load_model",
    "logistic",
    "mgwr",
    "negbin",
    "ols",
    "poisson",
    "sarar",
    "search",
    "slx",
    "spatial",
]

# The module that holds each name. The rest are the models.
_MODULES = {
    **dict.fromkeys(("Comparison", "compare"), "api.compare"),
    **dict.fromkeys(("Search", "search"), "api.search"),
    **dict.fromkeys(("Exploration", "explore"), "api.explore"),
    **dict.fromkeys(("Model", "Prediction", "load_model"), "api.predict"),
    **dict.fromkeys(("fields", "load_layer"), "api.fields"),
    **dict.fromkeys(("Cancelled", "Step", "listening"), "journal"),
    "Note": "notes",
    "Fit": "api.fit",
    "Check": "result",
    "Dataset": "problem.dataset",
}

if not TYPE_CHECKING:  # A type checker that saw it would accept any name.

    def __getattr__(name: str) -> Any:
        """Load each part of the API on first use: `--help` needs no numpy, and a fit no search."""
        if name in __all__:
            return getattr(import_module(f"geo_regress.{_MODULES.get(name, 'api.models')}"), name)
        raise AttributeError(f"module 'geo_regress' has no attribute '{name}'")


def __dir__() -> list[str]:
    return __all__
