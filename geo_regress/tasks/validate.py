"""Does a fit hold on features that it has not seen, and under other reasonable choices?"""

import contextlib
from dataclasses import replace

import numpy as np
import pandas as pd

from geo_regress.errors import DataError
from geo_regress.figures import SIGNIFICANCE
from geo_regress.formula import replay
from geo_regress.models.protocols import Fitted, Target
from geo_regress.notes import count, listing, progress
from geo_regress.problem.links import link
from geo_regress.problem.problem import Problem
from geo_regress.result import Check, Result, titled
from geo_regress.stats.folds import random_folds, spatial_folds

FOLDS = 10
# A model with no formula for leaving one out is refitted for each feature, up to this many.
REFITTED_UP_TO = 60


def validated(problem: Problem, fitted: Fitted) -> Result:
    """The fit's Result with the tables and checks of `--validate`."""
    result = fitted.result
    scores, holds = _cross_validation(problem, fitted), _robustness(problem, fitted)
    tables = {"cross_validation": scores, "robustness": holds}
    checks = {"cross_validation": _prediction_check(scores), "robustness": _robustness_check(holds)}
    if (by_scheme := _moran_by_scheme(problem, fitted)) is not None:
        tables["moran_by_neighbours"] = by_scheme
    return replace(result, tables={**result.tables, **tables}, checks={**result.checks, **checks})


def _cross_validation(problem: Problem, fitted: Fitted) -> pd.DataFrame:
    observed, seed = problem.design.observed, problem.options.seed
    n, entity = len(observed), problem.timeline.entity
    errors = {"fitted features": fitted.result.features["residual"].to_numpy()[problem.sample.used]}
    folds = {}
    if fitted.leave_one_out:
        errors["leave one out"] = fitted.leave_one_out()
    elif n <= REFITTED_UP_TO:
        folds["leave one out"] = np.arange(n)
    # An entity of a panel stays in one fold.
    if entity is not None and entity.max() >= FOLDS:
        folds[f"{FOLDS} random folds"] = random_folds(np.arange(entity.max() + 1), FOLDS, seed)[
            entity
        ]
    else:
        folds[f"{FOLDS} random folds"] = random_folds(observed, FOLDS, seed)
    if places := problem.places:
        folds[f"{FOLDS} spatial blocks"] = blocks = np.full(n, -1)
        blocks[places.rows] = spatial_folds(places.sites.points, FOLDS)
    for name, fold in folds.items():
        progress.info("Validating on %s", name)
        errors[name] = observed - _held_out_estimates(problem, fitted, fold)

    field = problem.options.weight_field
    weights = problem.values(field, "number").to_numpy() if field else np.ones(n)
    rows = {name: _scores(observed, missed, weights) for name, missed in errors.items()}
    table = pd.DataFrame.from_dict(rows, orient="index", columns=["n", "rmse", "mae", "r2"])
    caption = "Errors on features that were left out of the fit. Blocks stand for new areas."
    return titled(table.rename_axis("predicting"), "Does it predict?", caption)


def _scores(observed: np.ndarray, errors: np.ndarray, weights: np.ndarray) -> tuple[float, ...]:
    known = np.isfinite(errors)
    if not known.any():
        return 0, np.nan, np.nan, np.nan
    variance = np.average((observed - np.average(observed, weights=weights)) ** 2, weights=weights)
    square, size = (np.average(np.abs(errors[known]) ** p, weights=weights[known]) for p in (2, 1))
    return int(known.sum()), square**0.5, size, 1 - square / variance


def _held_out_estimates(problem: Problem, fitted: Fitted, fold: np.ndarray) -> np.ndarray:
    """NaN where the other folds cannot fit the model, or lack a feature's level."""
    estimates = np.full(len(fold), np.nan)
    for number in np.unique(fold[fold >= 0]):
        with contextlib.suppress(DataError):
            training, held = problem.subset(fold != number), problem.sample.rows(fold == number)
            estimator = fitted.refit(training)[0]
            design = training.design
            predictors = replay(design.formula, design.codings, held.columns, held.ids)
            if not (valid := predictors.valid).any():
                continue
            used = held.rows(valid).used
            target = Target(
                problem.layer, used, predictors.rows(valid), problem.options, training.reader
            )
            estimates[np.flatnonzero(fold == number)[valid]] = estimator.predict(target, 0.95)[
                "estimated"
            ]
    return estimates


def _robustness(problem: Problem, fitted: Fitted) -> pd.DataFrame:
    progress.info("Trying other standard errors")
    coefficients, options = fitted.result.coefficients, problem.options
    default = getattr(type(options), "errors", "classic")
    kinds = [default, "hc3", options.standard_errors]
    kinds += [f"cluster:{options.group_by}"] * (problem.timeline.entity is not None)
    kinds += [f"conley:{problem.places.typical_reach()}"] if problem.places else []
    table = coefficients[["estimate"]].copy()
    for kind in kinds:
        name = f"{kind.partition(':')[0].lower()}_p_value"
        if fitted.p_values_by and name not in table:
            with contextlib.suppress(DataError):
                table[name] = fitted.p_values_by(kind)
    if len(table.columns) == 1:
        table["p_value"] = coefficients["p_value"]

    features = fitted.result.features[problem.sample.used]
    sway = np.nan_to_num(features.get("cooks_d", features["std_resid"].abs()).to_numpy())
    left_out = int(np.clip(len(sway) // 100, 1 + 2 * (len(sway) >= 30), None))
    kept = np.ones(len(sway), bool)
    largest = np.flatnonzero(sway >= np.partition(sway, -left_out)[-left_out])
    kept[largest[np.argsort(-sway[largest], kind="stable")[:left_out]]] = False
    with contextlib.suppress(DataError):
        trimmed = fitted.refit(problem.subset(kept))[1]().reindex(table.index)
        table["trimmed"], table["trimmed_p_value"] = trimmed["estimate"], trimmed["p_value"]
    p_values = table.filter(like="p_value")
    clear, unclear = (p_values < SIGNIFICANCE).any(axis=1), (p_values >= SIGNIFICANCE).any(axis=1)
    flips = table.get("trimmed", table["estimate"]) * table["estimate"] < 0
    table["holds"] = np.select([clear & (unclear | flips), clear], ["no", "yes"], "unclear")
    without = count(left_out, "most influential feature")
    caption = "p-values under each kind of standard error."
    caption += f" Trimmed is without the {without}." * ("trimmed" in table)
    return titled(table.drop("Intercept", errors="ignore"), "Does each conclusion hold?", caption)


def _moran_by_scheme(problem: Problem, fitted: Fitted) -> pd.DataFrame | None:
    places = problem.places
    if places is None or fitted.moran_by is None:
        return None
    progress.info("Trying other neighbours")
    schemes = ["queen", "rook"] * places.are_polygons + ["knn:4", "knn:8", "knn:16", "delaunay"]
    rows, reader = {}, replace(problem.reader, notes=[])
    for scheme in [*schemes, f"band:{places.typical_reach()}"]:
        with contextlib.suppress(DataError):
            options = replace(problem.options, weights=scheme)
            neighbours = link(problem.layer, problem.sample.used, places, options, reader)
            if neighbours and (test := fitted.moran_by(neighbours.matrix)):
                pattern = (
                    "none"
                    if test.p_value >= SIGNIFICANCE
                    else "clustered"
                    if test.z > 0
                    else "dispersed"
                )
                rows[scheme] = (test.statistic, test.z, test.p_value, pattern)
    table = pd.DataFrame.from_dict(
        rows, orient="index", columns=["moran_i", "z", "p_value", "pattern"]
    )
    caption = "Moran's I of the residuals under other definitions of a neighbour."
    return titled(table.rename_axis("neighbours"), "Does the spatial pattern hold?", caption)


def _prediction_check(scores: pd.DataFrame) -> Check:
    title, held_out = "Validation", scores["r2"].iloc[1:].dropna()
    if held_out.empty:
        return Check(title, "not_applicable", "There are too few features to hold some out.")
    worst = held_out.idxmin()
    check = Check(
        title,
        "pass",
        "It does about as well on held-out features.",
        statistic=held_out[worst],
        evidence=f"R² {held_out[worst]:.2f} on {worst}",
    )
    if scores["r2"].iloc[0] - held_out[worst] <= 0.1:
        if held_out[worst] > 0:
            return check
        message = "It predicts held-out features no better than their average does."
        return replace(check, status="warn", message=message, advice="Look for better predictors.")
    message = (
        f"It predicts {'new areas' if 'blocks' in worst else 'new features'} worse than it fits."
    )
    return replace(check, status="warn", message=message, advice="Judge forecasts by that figure.")


def _robustness_check(table: pd.DataFrame) -> Check:
    if (fragile := table.index[table["holds"] == "no"]).empty:
        return Check("Robustness", "pass", "No conclusion depends on the choices tried.")
    message = (
        f"Whether {listing(fragile, 4)} matter{'s' * (len(fragile) == 1)} depends on the method."
    )
    return Check("Robustness", "warn", message, "Report such an effect as uncertain.")
