"""Least squares on a problem's design, which every model starts from or is measured against."""

import numpy as np

from geo_regress.formula import Design
from geo_regress.formula.variables import Category
from geo_regress.notes import Note
from geo_regress.problem.problem import Problem
from geo_regress.stats.linear.least_squares import LeastSquares, RedundantColumns, solve


def least_squares(problem: Problem) -> tuple[LeastSquares, np.ndarray | None]:
    """The fit of a problem's design, and the weights that it used."""
    design, field = problem.design, problem.options.weight_field
    weights = problem.values(field, "number").to_numpy() if field else None
    response, root_weights = (
        design.observed - design.offset,
        None if weights is None else np.sqrt(weights),
    )
    try:
        return solve(design.matrix, response, design.formula.has_intercept, root_weights), weights
    except RedundantColumns as redundant:
        raise design.redundancy_error(redundant.columns) from None


def design_notes(design: Design, has_r2: bool = True) -> list[Note]:
    notes = [
        Note(f"{variable.name} is a category, compared with {variable.coding.levels[0]}.")
        for variable in design.variables.values()
        if isinstance(variable, Category)
        and not variable.coding.is_boolean
        and f"{variable.name}[{variable.coding.levels[0]}]" not in design.names
    ]
    if has_r2 and not design.formula.has_intercept:
        notes.append(Note("With no intercept, R² is measured from zero, and looks higher."))
    return notes
