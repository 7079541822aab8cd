"""Rate ratios and odds ratios: the coefficients of a log scale, as multipliers."""

import numpy as np
import pandas as pd

from geo_regress.models.glm.responses import Response
from geo_regress.models.shared.effects import contrasts, first_few, in_words
from geo_regress.models.shared.linear_estimator import LinearEstimator
from geo_regress.problem.problem import Problem
from geo_regress.result import Tables, TableStyle

_LONGEST_STEP = 24


def ratio_tables(problem: Problem, response: Response, link: LinearEstimator) -> Tables:
    """For a step of a natural size in each field, and for 1 more of each column."""
    design, kind = problem.design, response.ratio
    outcome = response.multiplied(design)
    if not (steps := list(contrasts(design, problem.sample.columns, outcome))):
        return {}

    def ratios(names: list[str], moves: list[tuple[np.ndarray, float]]) -> pd.DataFrame:
        with np.errstate(over="ignore"):
            values = np.exp([link.contrast(*move) for move in moves])
        return pd.DataFrame(values, pd.Index(names, name="term"), [f"{kind}_ratio", "low", "high"])

    table = ratios([step.name for step in steps], [(step.weights, step.offset) for step in steps])
    table.insert(0, "step", [step.size[:_LONGEST_STEP] for step in steps])
    caption = (
        f"Each step multiplies {outcome.name} by its ratio, so 1 is no effect. Low to high is the "
        "95% interval."
    )
    words = in_words(steps, outcome, link.contrast)
    sentences = [
        row.sentence if row.clear else f"{row.sentence} That could be chance."
        for row in words.itertuples()
    ]
    first = int(design.formula.has_intercept)
    per_unit = ratios(
        list(design.names[first:]), [(unit, 0) for unit in np.eye(len(design.names))[first:]]
    )
    shown = response.ratio_in_words(design)
    headings = {f"{kind}_ratio": f"{shown}_ratio"}
    lead = TableStyle(
        f"{shown.title()} ratios", caption, "lead", None, first_few(sentences), headings
    )
    of_units = "For 1 more of each term: the exponent of its coefficient."
    detail = TableStyle("Ratios per unit", of_units, headings=headings)
    return {"ratios": (lead, table), "ratios_per_unit": (detail, per_unit)}
