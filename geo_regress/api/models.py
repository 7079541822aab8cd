"""A function for each model of the catalogue. `models.pyi` describes them to editors."""

from collections.abc import Callable, Sequence
from typing import Any

from geo_regress.api.documenting import model_docstring, takes
from geo_regress.api.fit import Fit, FitJob
from geo_regress.api.running import read_formula
from geo_regress.options import MODELS, ModelKind


def _model_function(kind: ModelKind) -> Callable[..., Fit]:
    def fit(
        data: Any,
        formula: str | None = None,
        *,
        y: str | None = None,
        x: str | Sequence[str] | None = None,
        **options: Any,
    ) -> Fit:
        return FitJob.plan(kind, data, read_formula(formula, y, x), options).run()

    fit.__name__ = fit.__qualname__ = kind.name
    takes(kind.options)(fit).__doc__ = model_docstring(kind)
    return fit


globals().update({name: _model_function(kind) for name, kind in MODELS.items()})
