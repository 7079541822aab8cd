"""A model as versioned, readable JSON. Loading one parses a formula and numbers, and no more."""

import hashlib
import json
import math
import os
from collections.abc import Mapping
from dataclasses import asdict, dataclass
from importlib import import_module
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from geo_regress.errors import DataError, GeoRegressError
from geo_regress.formula import Formula, parse_formula, replay
from geo_regress.formula.variables import Coding
from geo_regress.models.protocols import Estimate, Estimator
from geo_regress.models.shared.effects import Outcome
from geo_regress.options import MODELS, ModelOptions
from geo_regress.problem.links import NOT_SAVED
from geo_regress.problem.problem import Problem
from geo_regress.result import Result
from geo_regress.version import __version__

FORMAT, VERSION = "geo-regress model", 1
ESTIMATORS = {
    "local": "geo_regress.models.gwr.estimator:LocalEstimator",
    "glm": "geo_regress.models.glm.estimator:GlmEstimator",
    "linear": "geo_regress.models.shared.linear_estimator:LinearEstimator",
    "spatial": "geo_regress.models.autoregressive.estimator:SpatialEstimator",
}
# These say how to read the fitted file, and mean nothing for another.
_OF_ONE_FILE = ("layer", "xy", "crs", "encoding", "where", "decimal", "dates", "with_", "validate")


@dataclass(frozen=True)
class FieldUse:
    """How a predictor was read, and the range that it had."""

    is_category: bool
    minimum: float | None = None
    maximum: float | None = None


@dataclass(frozen=True, eq=False, repr=False)
class SavedModel:
    model: str
    title: str
    formula: Formula
    fitted_on: str
    """The layer's name."""
    sample_digest: str
    """Equal for models of the same response values, which alone can be ranked by likelihood."""
    options: Mapping[str, Any]
    layers: Mapping[str, str]
    """Where the layers that the formula names were, as PATH#LAYER."""
    fields: Mapping[str, FieldUse]
    codings: Mapping[str, Coding]
    coefficients: pd.DataFrame
    statistics: Mapping[str, float]
    failed_checks: tuple[str, ...]
    smearing: float | None
    """For a logged response, the mean of the residuals' antilogs (Duan 1983)."""
    estimator: Estimator
    own_layers: Mapping[str, bool]
    """Which measured layers held the fitted features themselves, which are not their own rivals."""


def model_of(result: Result, estimate: Estimate) -> SavedModel:
    problem, design = estimate.problem, estimate.problem.design
    base = Outcome.of(design.formula.response).log_base
    residuals = result.features["residual"].dropna().to_numpy()
    fields = {}
    for need in design.formula.predictor_needs:
        values = problem.sample.columns[need]
        if values.dtype == float:
            fields[need[0]] = FieldUse(False, float(values.min()), float(values.max()))
        elif need[1] == "auto":
            fields[need[0]] = FieldUse(values.dtype != bool)
        else:
            fields.setdefault(need[0], FieldUse(True))
    options = {
        name: value
        for name, value in result.options.items()
        if name not in _OF_ONE_FILE and isinstance(value, str | int | float | tuple)
    }
    if problem.options.weights is not None and problem.scheme is None:
        options["weights"] = NOT_SAVED
    elif problem.scheme and problem.places:
        options["weights"] = problem.scheme.with_unit(problem.places.ground)
    return SavedModel(
        model=result.model,
        title=result.title,
        formula=design.formula,
        fitted_on=problem.layer.name,
        sample_digest=sample_digest(problem),
        options=options,
        layers={
            name: f"{source.path.absolute()}#{source.name}"
            for name, source in problem.related.found.items()
            if source.path is not None
        },
        fields=fields,
        codings=design.codings,
        coefficients=result.coefficients,
        statistics=result.statistics,
        failed_checks=tuple(
            check.title
            for check in result.checks.values()
            if check.status == "fail" and not check.supports
        ),
        smearing=None if base is None else float(np.mean(base**residuals)),
        estimator=estimate.estimator(),
        own_layers=dict(problem.related.is_own),
    )


def fitted_options(model: SavedModel) -> ModelOptions:
    return MODELS[model.model].options.from_keywords(model.options)


def model_record(model: SavedModel, folder: Path) -> dict[str, Any]:
    """What to save in `folder`. Paths are relative to it, so that a project can be moved."""
    record = {
        "format": FORMAT,
        "version": VERSION,
        "written_by": f"geo-regress {__version__}",
        **{name: getattr(model, name) for name in SavedModel.__dataclass_fields__},
        "formula": str(model.formula),
        "layers": {name: _relative(path, folder) for name, path in model.layers.items()},
        "fields": {name: _given(use) for name, use in model.fields.items()},
        "codings": {name: _given(coding) for name, coding in model.codings.items()},
        "estimator": {"kind": model.estimator.kind, **model.estimator.record()},
    }
    return {key: value for key, value in record.items() if key != "own_layers" or value}


def sample_digest(problem: Problem) -> str:
    """A fingerprint of the response's values, whatever their order."""
    values = np.sort(problem.design.observed).astype("<f4") + np.float32(0)
    digest = hashlib.sha256(values.tobytes())
    # Counts and yes/no values often tally alike on other features, so those take their ids too.
    if np.count_nonzero(np.diff(values)) < min(len(values) // 2, 100):
        labelled = pd.Series(problem.design.observed, problem.sample.ids)
        digest.update(np.sort(pd.util.hash_pandas_object(labelled)).astype("<u8").tobytes())
    return digest.hexdigest()[:16]


def read_model(path: Path) -> SavedModel:
    remedy = "Save one with --save-model."
    try:
        record = json.loads(path.read_bytes())
    except OSError as error:
        raise DataError(f"Cannot read {path}: {error.strerror}. Check its path.") from None
    except (ValueError, RecursionError):
        raise DataError(f"{path} is not a saved model: it is not JSON. {remedy}") from None
    if not isinstance(record, dict) or record.get("format") != FORMAT:
        raise DataError(f"{path} is not a saved model. {remedy}")
    if record.get("version") != VERSION:
        raise DataError(
            f"{path} is in format version {record.get('version')}, and this release reads "
            f"version {VERSION}. Upgrade geo-regress."
        )
    try:
        return _from_record(record, path.absolute().parent)
    except (
        GeoRegressError,
        ValueError,
        TypeError,
        LookupError,
        AttributeError,
        ArithmeticError,
    ) as error:
        cause = f"it lacks {error}" if isinstance(error, KeyError) else str(error).rstrip(".")
        raise DataError(f"The saved model {path} is damaged: {cause}. Save it again.") from None


def _from_record(record: dict[str, Any], folder: Path) -> SavedModel:
    coefficients = pd.DataFrame(record["coefficients"]).set_index("term").astype(float)
    if coefficients.index.inferred_type != "string" or coefficients.index.hasnans:
        raise ValueError("a coefficient has no name")
    if lacking := {"std_error", "p_value", "low_95", "high_95"} - set(coefficients):
        raise KeyError(min(lacking))
    module, _, name = ESTIMATORS[record["estimator"]["kind"]].partition(":")
    formula = parse_formula(record["formula"])
    codings = {
        variable: Coding(
            tuple(map(str, coding.get("levels", ()))),
            bool(coding.get("is_boolean")),
            *(tuple(map(float, coding.get(key, ()))) for key in ("centres", "lengths")),
        )
        for variable, coding in record["codings"].items()
    }
    fields = {
        field: FieldUse(
            bool(use.get("is_category")),
            *(float(use[end]) if end in use else None for end in ("minimum", "maximum")),
        )
        for field, use in record["fields"].items()
    }
    model = SavedModel(
        model=record["model"],
        title=str(record["title"]),
        formula=formula,
        fitted_on=str(record["fitted_on"]),
        sample_digest=str(record["sample_digest"]),
        options=dict(record["options"]),
        layers={name: str(folder / place) for name, place in record["layers"].items()},
        fields=fields,
        codings=codings,
        coefficients=coefficients,
        statistics={key: _number(value) for key, value in record["statistics"].items()},
        failed_checks=tuple(map(str, record["failed_checks"])),
        smearing=None if record["smearing"] is None else float(record["smearing"]),
        estimator=getattr(import_module(module), name).from_record(
            record["estimator"], _width(formula, fields, codings)
        ),
        own_layers=_own_layers(record),
    )
    shown = {
        **coefficients["estimate"],
        **{k: model.statistics.get(k, 0) for k in ("rho", "lambda")},
    }
    _require_agreement(shown, model.estimator.estimates())
    if (model.smearing is None) != (Outcome.of(formula.response).log_base is None):
        raise ValueError("its smearing factor does not suit its response")
    fitted_options(model)  # Refuses a model or an option that is unknown.
    return model


def _number(value: Any) -> float:
    """A count stays whole."""
    if not abs(value) < 1e300:
        raise ValueError("one of its statistics is not finite")
    return value + 0


def _own_layers(record: Mapping[str, Any]) -> dict[str, bool]:
    """A file that does not say is taken by its layers' names, and else by their shapes."""
    ending = f"#{record['fitted_on']}"
    by_name = {name: True for name, place in record["layers"].items() if place.endswith(ending)}
    return {name: bool(is_own) for name, is_own in record.get("own_layers", by_name).items()}


def _require_agreement(shown: Mapping[str, float], used: np.ndarray) -> None:
    """The table is for reading, and the estimator for working. An edit to one would mislead."""
    if len(shown) != len(used):
        raise ValueError("its coefficients do not suit its formula")
    for (term, value), other in zip(shown.items(), used, strict=True):
        if not math.isclose(value, other, rel_tol=1e-9, abs_tol=1e-300):
            raise ValueError(
                f"it was edited, so that {term} is {value:g} in one place and {other:g} in "
                "another. To try other values, use predict --set"
            )


def _width(formula: Formula, fields: Mapping[str, FieldUse], codings: Mapping[str, Coding]) -> int:
    """The number of columns in X, found by replaying the formula on no features."""
    if uncoded := [node for term in formula.terms for node in term if str(node) not in codings]:
        raise KeyError(str(uncoded[0]))
    columns = {
        (name, role): pd.Series(
            dtype="category" if read_as(fields[name], role) == "category" else float
        )
        for name, role in formula.predictor_needs
    }
    return len(replay(formula, codings, columns, pd.Index([])).names)


def read_as(use: FieldUse, role: str) -> Any:
    """The role in which to read a field again: "auto" must come out as it did in the fit."""
    return role if role != "auto" else "category" if use.is_category else "number"


def _given(members: Any) -> dict[str, Any]:
    return {
        key: value
        for key, value in asdict(members).items()
        if value not in ((), None) and value is not False
    }


def _relative(path: str, folder: Path) -> str:
    try:
        return Path(os.path.relpath(path, folder)).as_posix()
    except ValueError:  # It is on another drive.
        return path
