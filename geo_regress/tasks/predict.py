"""A saved model's estimates for any features, and how a what-if would change them."""

import math

import numpy as np
import pandas as pd

from geo_regress.errors import DataError
from geo_regress.figures import rounded
from geo_regress.formula.terms import label
from geo_regress.journal import step
from geo_regress.models.assemble import result_on
from geo_regress.models.protocols import Change, Target
from geo_regress.models.saved import SavedModel
from geo_regress.models.shared.coefficients import equation_of
from geo_regress.models.shared.effects import Outcome
from geo_regress.models.shared.scale import ResponseScale
from geo_regress.notes import Note, count, distinct, listing, name_features
from geo_regress.result import Check, Features, Field, Result, Scale, Tables, TableStyle
from geo_regress.stats.changes import noticeable
from geo_regress.tasks.scenario import Application, Situation, first_reasons

_OVERALL = TableStyle(
    "The change overall", "The mean is over every feature, on the scale of the formula’s left side."
)
_BOUNDS = {
    "pred_low": "Lowest likely value",
    "pred_high": "Highest likely value",
    "mean_low": "Lower bound of the mean",
    "mean_high": "Upper bound of the mean",
}


def predict(application: Application) -> Result:
    model, layer, level = application.model, application.layer, application.options.confidence
    read = application.situations()
    situations, notes = read.value, [*layer.notes, *read.notes]
    faults: dict[str, np.ndarray] = {}
    for situation in situations:
        faults |= {why: rows | faults.get(why, False) for why, rows in situation.faults.items()}
    why_unused = first_reasons(faults)
    used = np.asarray(why_unused.isna())
    if not used.any():
        reasons = listing(why_unused.categories) or "there are none"
        raise DataError(
            f"No feature of {layer.name} can be predicted: {reasons}. Check its values."
        )

    step("Predicting")
    estimator, rows = model.estimator, application.rows.only(used)
    outcome = estimator.scale.mean(Outcome.of(model.formula.response))
    targets, change = [Target(rows, each.predictors.rows(used)) for each in situations], None
    if len(targets) == 2:
        moved = estimator.change(targets[0], targets[1], level)
        change, notes = moved.value, [*notes, *moved.notes]
    response = application.observed()
    observed = None if response.value is None else response.value[used]
    found = estimator.predict(
        Target(rows, targets[-1].predictors, observed, change.each[0] if change else 0), level
    )
    predicted = found.value
    features = _estimates(predicted, outcome, model)
    conclusion = _level_sentence(features, outcome)
    tables: Tables = {}
    if change:
        features = (
            _changes(change, predicted["estimated"], observed, outcome, estimator.scale) | features
        )
        conclusion, tables = _change_summary(change, features, observed, outcome, level)
    if observed is not None:
        features["observed"] = (Field("Observed", "observed", "sequential"), observed)
    beyond = _beyond_the_fit(model, situations[-1], used)
    if "is_far" in predicted and predicted["is_far"].any():
        beyond["the location"] = predicted["is_far"]
    outside = np.any([np.zeros(used.sum(), bool), *beyond.values()], axis=0)
    features["outside"] = (
        Field("Outside the fitted range", "outside", "none", True),
        outside * 1.0,
    )

    notes += [*response.notes, *found.notes, *_account(why_unused, layer.table.index)]
    if outcome.log_base:
        notes.append(
            Note(
                f"estimated is {model.formula.response}; expected is {outcome.name}, "
                "corrected for the bias of undoing a log."
            )
        )
    if "forecast" in features:
        notes += estimator.scale.forecast_notes
    return result_on(
        "prediction",
        rows,
        why_unused,
        features,
        tables,
        model=model.model,
        title=f"{'What-if' if len(targets) == 2 else 'Prediction'} ({model.title})",
        formula=str(model.formula),
        response=label((model.formula.response,)),
        coefficients=model.coefficients.copy(),
        equation=equation_of(model.formula, model.statistics, math.inf, estimator.scale),
        statistics={"n": int(used.sum()), "level": level},
        checks={
            "range": _range_check(beyond, layer.table.index[used][outside]),
            "model": _model_check(model),
        },
        notes=distinct(notes),
        options=application.options.changed(),
        conclusion=conclusion,
    )


def _written(
    label: str, short_name: str, values: np.ndarray, scale: Scale = "none"
) -> tuple[Field, np.ndarray]:
    return Field(label, short_name, scale, written=True), values


def _estimates(predicted: dict[str, np.ndarray], outcome: Outcome, model: SavedModel) -> Features:
    features: Features = {}
    if base := outcome.log_base:
        with np.errstate(over="ignore"):
            # Variance beyond the residuals' raises the mean as it does a log-normal one.
            added = math.log(base) * predicted.get("added_variance", 0) / 2
            mean = base ** (predicted["estimated"] + added) * (model.smearing or 1)
            features["expected"] = _written(
                f"Expected {outcome.name}", "expected", mean, "sequential"
            )
            # A log keeps the order of values, so their bounds need no correction.
            for end in ("low", "high") if "pred_low" in predicted else ():
                title = f"{_BOUNDS[f'pred_{end}']} of {outcome.name}"
                features[f"expected_{end}"] = _written(
                    title, f"exp_{end}", base ** predicted[f"pred_{end}"]
                )
    features["estimated"] = _written("Estimated", "estimated", predicted["estimated"], "sequential")
    return features | {
        name: _written(title, name, predicted[name])
        for name, title in _BOUNDS.items()
        if name in predicted
    }


def _changes(
    change: Change,
    estimated: np.ndarray,
    observed: np.ndarray | None,
    outcome: Outcome,
    response: ResponseScale,
) -> Features:
    """The change, and a forecast that keeps each feature's own gap from the model."""
    base, before = outcome.log_base, estimated - change.each[0]

    def triple(name: str, short: str, title: str, values: np.ndarray, scale: Scale) -> Features:
        return {
            name: _written(title, name, values[0], scale),
            f"{name}_low": _written(f"{title}, lower bound", f"{short}_low", values[1]),
            f"{name}_high": _written(f"{title}, upper bound", f"{short}_high", values[2]),
        }

    features: Features = {}
    with np.errstate(over="ignore"):
        if base:
            percent = 100 * np.expm1(change.each * math.log(base))
            features |= triple(
                "change_pct", "pct", f"Change in {outcome.name}, %", percent, "diverging"
            )
        features |= triple("change", "chg", "Change", change.each, "none" if base else "diverging")
        if observed is not None:
            forecast = response.forecast(observed, before, change.each)
            forecast = base**forecast if base else forecast
            features |= triple(
                "forecast", "fcst", f"Forecast {outcome.name}", forecast, "sequential"
            )
    baseline = _written("Estimated before the change", "baseline", before, "sequential")
    return features | {"baseline": baseline}


def _level_sentence(features: Features, outcome: Outcome) -> str:
    values = np.asarray(features["expected" if outcome.log_base else "estimated"][1])
    if np.ptp(values) == 0:
        return f"The model expects {outcome.name} of {rounded(values[0], 4)}."
    low, mean, high = (rounded(figure(values)) for figure in (np.nanmin, np.nanmean, np.nanmax))
    return f"The model expects {outcome.name} from {low} to {high}, and {mean} on average."


def _change_summary(
    change: Change, features: Features, observed: np.ndarray | None, outcome: Outcome, level: float
) -> tuple[str, Tables]:
    is_moved = noticeable(change.each[0])
    if not (moved := int(is_moved.sum())):
        return "This change alters no estimate.", {}
    # The rest add nothing to the overall mean, or to its margins.
    mean, size = change.each[0, is_moved].mean(), len(is_moved)
    low, high = mean + np.subtract(change.mean[1:], change.mean[0]) * size / moved
    which = "Over them all" if moved == size else "There"
    sentence = (
        f"The change alters {moved:,} of {count(size, 'estimate')}. {which}, "
        f"{outcome.name} would be {outcome.change(mean)} on average "
        f"({level * 100:g}% interval: {outcome.interval(low, high)})."
    )
    rows = {"mean change": change.mean}
    if observed is not None and (known := np.isfinite(observed)).any():
        today = (outcome.log_base**observed if outcome.log_base else observed)[known].sum()
        forecast = np.asarray(features["forecast"][1])[known].sum()
        rows |= {
            "total observed": (today, np.nan, np.nan),
            "total forecast": (forecast, np.nan, np.nan),
        }
        way = "rise" if forecast > today else "fall"
        # Where forecasts are kept in range, they do not add up to the changes.
        is_plain = outcome.log_base or np.isclose(
            forecast - today, change.each[0, known].sum(), 0.01
        )
        start = (
            "The" if is_plain else "Going by what each feature had, and not by its estimate, the"
        )
        sentence += f" {start} total of {rounded(today, 4)} would {way}"
        sentence += f" by {rounded(abs(forecast - today))}."
    table = pd.DataFrame.from_dict(rows, orient="index", columns=["estimate", "low", "high"])
    return sentence, {"change": (_OVERALL, table.rename_axis("figure"))}


def _beyond_the_fit(
    model: SavedModel, situation: Situation, used: np.ndarray
) -> dict[str, np.ndarray]:
    beyond = {}
    for (name, _), values in situation.columns.items():
        use = model.fields[name]
        if use.minimum is not None and use.maximum is not None and values.dtype == float:
            numbers, slack = values.to_numpy()[used], 1e-9 * (use.maximum - use.minimum)
            beyond[name] = (numbers < use.minimum - slack) | (numbers > use.maximum + slack)
    return {name: rows for name, rows in beyond.items() if rows.any()}


def _range_check(beyond: dict[str, np.ndarray], outside: pd.Index) -> Check:
    if outside.empty:
        return Check(
            "Fitted range",
            "pass",
            "Every value is within those that the model has seen.",
            statistic=0,
        )
    return Check(
        "Fitted range",
        "warn",
        f"In {count(len(outside), 'feature')}, {listing(beyond, 4, 'or')} is out of range.",
        "Their intervals assume that the pattern carries on; the field `outside` marks them.",
        statistic=len(outside),
        details={"outside": outside.tolist()},
    )


def _model_check(model: SavedModel) -> Check:
    if not model.failed_checks:
        return Check("The fit", "pass", f"Fitted to {model.fitted_on}, the model failed no check.")
    failed = listing([title.lower() for title in model.failed_checks], 99)
    message = f"Fitted to {model.fitted_on}, the model failed on {failed}."
    return Check("The fit", "warn", message, "Its intervals may be too narrow.")


def _account(why_unused: pd.Categorical, ids: pd.Index) -> list[Note]:
    lost = {reason: ids[np.asarray(why_unused == reason)] for reason in why_unused.categories}
    return [
        Note(f"No estimate for {name_features(rows)}: {why}.", tuple(rows))
        for why, rows in lost.items()
    ]
