"""What a report adds to a fit whose estimates are linear in X."""

from collections.abc import Callable, Mapping

import numpy as np
import pandas as pd

from geo_regress.formula import Predictors, replay
from geo_regress.formula.syntax import Call
from geo_regress.formula.terms import fields_of, label
from geo_regress.formula.variables import Category
from geo_regress.models.shared.effects import Estimator, Outcome, describe_effects
from geo_regress.problem.problem import Problem
from geo_regress.result import Explanation


def explain(
    problem: Problem,
    *,
    contributions: Mapping[str, np.ndarray],
    standardised: np.ndarray,
    estimate_effect: Estimator,
    importance: Mapping[str, float],
    bounds: tuple[np.ndarray, np.ndarray] | None,
    curve: pd.DataFrame | None = None,
    outcome: Outcome | None = None,
    contribution_scale: str | None = None,
    endings: Mapping[str, str] | None = None,
) -> Explanation:
    """`contributions` are the parts that add up to each used feature's estimate."""
    design, spread = problem.design, problem.sample.spread
    index = problem.layer.table.index
    outcome = outcome or Outcome.of(design.formula.response)
    means = {name: part.mean() for name, part in contributions.items()}
    varying = {
        name: spread(part - means[name]) for name, part in contributions.items() if np.ptp(part)
    }
    wanted = fields_of(*design.variables, *design.formula.offsets)
    predictors = {
        name: spread(_plottable(values))
        for (name, _), values in problem.sample.columns.items()
        if name in wanted
    }
    time = problem.timeline.values
    return Explanation(
        effects=describe_effects(
            design, problem.sample.columns, outcome, estimate_effect, endings=endings
        ),
        importance=pd.Series(importance, dtype=float).sort_values(ascending=False),
        predictors=pd.DataFrame(predictors, index),
        variables=pd.DataFrame(_variables(problem, predictors), index),
        average=float(sum(means.values())),
        contributions=pd.DataFrame(varying, index),
        contribution_scale=contribution_scale,
        low=None if bounds is None else spread(bounds[0]),
        high=None if bounds is None else spread(bounds[1]),
        neighbours_residual=_neighbours_mean(problem, standardised),
        time=None if time is None else pd.Series(spread(time), index, name=problem.timeline.field),
        curve=curve,
        log_base=outcome.log_base,
        outcome=outcome.name,
    )


def linear_parts(problem: Problem, coefficients: np.ndarray) -> dict[str, np.ndarray]:
    """What each term adds to each estimate. `coefficients` may have a row for each feature."""
    design = problem.design
    columns = {"Intercept": slice(0, 1)} if design.formula.has_intercept else {}
    columns |= {term.label: term.columns for term in design.terms}
    local = np.broadcast_to(coefficients, design.matrix.shape)
    parts = {
        name: np.einsum("ij,ij->i", design.matrix[:, at], local[:, at])
        for name, at in columns.items()
    }
    return parts | {"offset": design.offset} if design.formula.offsets else parts


def fitted_curve(
    problem: Problem, predict: Callable[[Predictors], Mapping[str, np.ndarray]]
) -> pd.DataFrame | None:
    """Predictions along the model's only predictor, if it has one and that is numeric."""
    design = problem.design
    fields = fields_of(*design.variables, *design.formula.offsets)
    columns = {need: values for need, values in problem.sample.columns.items() if need[0] in fields}
    if len(fields) != 1 or any(values.dtype != float for values in columns.values()):
        return None
    # Quantiles and even steps together follow a curve on a plain or a logged axis.
    values = next(iter(columns.values()))
    steps = np.union1d(
        values.quantile(np.linspace(0, 1, 60)), np.linspace(values.min(), values.max(), 60)
    )
    grid = replay(
        design.formula, design.codings, dict.fromkeys(columns, pd.Series(steps)), pd.Index(steps)
    )
    return pd.DataFrame(predict(grid), pd.Index(steps, name=fields[0]))[grid.valid]


def _plottable(values: pd.Series) -> np.ndarray | pd.Categorical:
    if values.dtype == bool:
        return pd.Categorical.from_codes(values.astype(int), ["false", "true"])
    return values.to_numpy() if values.dtype == float else values.array.remove_unused_categories()


def _variables(problem: Problem, predictors: Mapping[str, object]) -> dict[str, object]:
    """Each variable as it enters the model. A polynomial or a power shows as its field."""
    spread, variables = problem.sample.spread, {}
    for node, variable in problem.design.variables.items():
        if isinstance(variable, Category):
            levels = pd.Categorical.from_codes(variable.codes, variable.coding.levels)
            variables[variable.name] = spread(levels)
        elif isinstance(node, Call) and (node.function == "poly" or "^" in str(node)):
            variables |= {name: predictors[name] for name in fields_of(node)}
        else:
            variables[label((node,))] = spread(*variable.columns.values())
    return variables


def _neighbours_mean(problem: Problem, values: np.ndarray) -> np.ndarray | None:
    if problem.neighbours is None:
        return None
    weights = problem.neighbours.matrix
    totals = weights.sum(axis=1)
    return problem.sample.spread(weights @ np.nan_to_num(values) / np.where(totals, totals, np.nan))
