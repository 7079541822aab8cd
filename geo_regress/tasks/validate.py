"""Does a fit hold on features that it has not seen, and under other reasonable choices?"""

import contextlib
from dataclasses import replace

import numpy as np
import pandas as pd

from geo_regress.errors import DataError
from geo_regress.figures import SIGNIFICANCE
from geo_regress.formula import replay
from geo_regress.journal import step
from geo_regress.models.protocols import Estimate, Target
from geo_regress.notes import count, listing
from geo_regress.problem.links import link
from geo_regress.result import Check, Result, Tables, TableStyle
from geo_regress.stats.folds import random_folds, spatial_folds

FOLDS = 10
# A model with no formula for leaving one out is refitted for each feature, up to this many.
REFITTED_UP_TO = 60
# A fall in R² on held-out features beyond this earns a warning.
LARGEST_GAP = 0.1
_PATTERN_HOLDS = TableStyle(
    "Does the spatial pattern hold?",
    "Moran's I of the residuals under other definitions of a neighbour.",
    "validation",
)


def validated(result: Result, estimate: Estimate) -> Result:
    """The fit's Result with the tables and checks of `--validate`."""
    scores, (style, holds) = _cross_validation(estimate), _robustness(result, estimate)
    caption = "Errors on features that were left out of the fit."
    if estimate.problem.places:
        caption += " Blocks stand for new areas."
    tables: Tables = {
        "cross_validation": (TableStyle("Does it predict?", caption, "validation"), scores),
        "robustness": (style, holds),
    }
    checks = {"cross_validation": prediction_check(scores), "robustness": _robustness_check(holds)}
    if (by_scheme := _moran_by_scheme(estimate)) is not None:
        tables["moran_by_neighbours"] = (_PATTERN_HOLDS, by_scheme)
    return replace(
        result,
        tables={**result.tables, **{name: table for name, (_, table) in tables.items()}},
        table_styles={**result.table_styles, **{name: how for name, (how, _) in tables.items()}},
        checks={**result.checks, **checks},
    )


def _cross_validation(estimate: Estimate) -> pd.DataFrame:
    problem, residuals = estimate.problem, estimate.residuals()
    observed, seed = problem.design.observed, problem.options.seed
    n, entity = len(observed), problem.timeline.entity
    errors, folds = {"fitted features": residuals.raw}, {}
    if residuals.left_out is not None:
        errors["leave one out"] = residuals.left_out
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
        step(f"Validating on {name}")
        errors[name] = observed - _held_out_estimates(estimate, fold)

    field = problem.options.weight_field
    weights = problem.values(field, "number").to_numpy() if field else np.ones(n)
    rows = {name: _scores(observed, missed, weights) for name, missed in errors.items()}
    table = pd.DataFrame.from_dict(rows, orient="index", columns=["n", "rmse", "mae", "r2"])
    return table.rename_axis("predicting")


def _scores(observed: np.ndarray, errors: np.ndarray, weights: np.ndarray) -> tuple[float, ...]:
    known = np.isfinite(errors)
    if not known.any():
        return 0, np.nan, np.nan, np.nan
    variance = np.average((observed - np.average(observed, weights=weights)) ** 2, weights=weights)
    square, size = (np.average(np.abs(errors[known]) ** p, weights=weights[known]) for p in (2, 1))
    return int(known.sum()), square**0.5, size, 1 - square / variance


def _held_out_estimates(estimate: Estimate, fold: np.ndarray) -> np.ndarray:
    """NaN where the other folds cannot fit the model, or lack a feature's level."""
    problem, estimates = estimate.problem, np.full(len(fold), np.nan)
    for number in np.unique(fold[fold >= 0]):
        with contextlib.suppress(DataError):
            training, held = problem.subset(fold != number), problem.sample.rows(fold == number)
            estimator = estimate.refit(training).estimator(with_bounds=False)
            design = training.design
            predictors = replay(design.formula, design.codings, held.columns, held.ids)
            if not (valid := predictors.valid).any():
                continue
            target = Target(training.rows.only(held.rows(valid).used), predictors.rows(valid))
            predicted = estimator.predict(target, 0.95).value
            estimates[np.flatnonzero(fold == number)[valid]] = predicted["estimated"]
    return estimates


def _robustness(result: Result, estimate: Estimate) -> tuple[TableStyle, pd.DataFrame]:
    step("Trying other standard errors")
    coefficients, problem = result.coefficients, estimate.problem
    options = problem.options
    default = getattr(type(options), "errors", "classic")
    kinds = [default, "hc3", options.standard_errors]
    kinds += [f"cluster:{options.group_by}"] if problem.timeline.entity is not None else []
    kinds += [f"conley:{problem.places.typical_reach()}"] if problem.places else []
    table = coefficients[["estimate"]].copy()
    for kind in kinds:
        name = f"{kind.partition(':')[0].lower()}_p_value"
        with contextlib.suppress(DataError):
            if name not in table and (found := estimate.p_values(kind)) is not None:
                table[name] = found
    if len(table.columns) == 1:
        table["p_value"] = coefficients["p_value"]

    features = result.features[problem.sample.used]
    sway = np.nan_to_num(features.get("cooks_d", features["std_resid"].abs()).to_numpy())
    left_out = int(np.clip(len(sway) // 100, 1 + 2 * (len(sway) >= 30), None))
    kept = np.ones(len(sway), bool)
    largest = np.flatnonzero(sway >= np.partition(sway, -left_out)[-left_out])
    kept[largest[np.argsort(-sway[largest], kind="stable")[:left_out]]] = False
    with contextlib.suppress(DataError):
        trimmed = estimate.refit(problem.subset(kept)).coefficients().reindex(table.index)
        table["trimmed"], table["trimmed_p_value"] = trimmed["estimate"], trimmed["p_value"]
    p_values = table.filter(like="p_value")
    clear, unclear = (p_values < SIGNIFICANCE).any(axis=1), (p_values >= SIGNIFICANCE).any(axis=1)
    flips = table.get("trimmed", table["estimate"]) * table["estimate"] < 0
    table["holds"] = np.select([clear & (unclear | flips), clear], ["no", "yes"], "unclear")
    without = count(left_out, "most influential feature")
    caption = "p-values under each kind of standard error."
    if "trimmed" in table:
        caption += f" Trimmed is without the {without}."
    return TableStyle("Does each conclusion hold?", caption, "validation"), table.drop(
        "Intercept", errors="ignore"
    )


def _moran_by_scheme(estimate: Estimate) -> pd.DataFrame | None:
    problem, places = estimate.problem, estimate.problem.places
    if places is None or not estimate.retests_moran:
        return None
    step("Trying other neighbours")
    touching, rows = ["queen", "rook"] if places.are_polygons else [], {}
    for scheme in [
        *touching,
        "knn:4",
        "knn:8",
        "knn:16",
        "delaunay",
        f"band:{places.typical_reach()}",
    ]:
        with contextlib.suppress(DataError):
            options = replace(problem.options, weights=scheme)
            neighbours = link(
                problem.layer, problem.rows.used, places, options, problem.timeline
            ).value
            if neighbours and (test := estimate.moran(neighbours.matrix)):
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
    return table.rename_axis("neighbours")


def prediction_check(scores: pd.DataFrame) -> Check:
    """`scores` has the `r2` of the fitted features, and then that of each way to hold some out."""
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
    if scores["r2"].iloc[0] - held_out[worst] <= LARGEST_GAP:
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
    verb = "matters" if len(fragile) == 1 else "matter"
    message = f"Whether {listing(fragile, 4)} {verb} depends on the method."
    return Check("Robustness", "warn", message, "Report such an effect as uncertain.")
