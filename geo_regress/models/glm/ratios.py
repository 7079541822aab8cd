"""Rate ratios and odds ratios: the coefficients of a log scale, as multipliers."""

import numpy as np
import pandas as pd

from geo_regress.models.shared.effects import Outcome, contrasts, in_words
from geo_regress.models.shared.linear_estimator import LinearEstimator
from geo_regress.problem.problem import Problem
from geo_regress.result import Tables, TableStyle

_MOST_SENTENCES = 8
_LONGEST_STEP = 24


def ratio_tables(problem: Problem, kind: str, outcome: Outcome, link: LinearEstimator) -> Tables:
    """For a step of a natural size in each field, and for 1 more of each column."""
    design = problem.design
    if not (steps := list(contrasts(design, problem.sample.columns))):
        return {}

    def ratios(names: list[str], weightings: list[np.ndarray]) -> pd.DataFrame:
        with np.errstate(over="ignore"):
            values = np.exp([link.contrast(weights) for weights in weightings])
        return pd.DataFrame(values, pd.Index(names, name="term"), [f"{kind}_ratio", "low", "high"])

    table = ratios([step.name for step in steps], [step.weights for step in steps])
    table.insert(0, "step", [step.size[:_LONGEST_STEP] for step in steps])
    caption = (
        f"Each step multiplies {outcome.name} by its ratio, so 1 is no effect. Low to high is the "
        "95% interval."
    )
    words = in_words(steps[:_MOST_SENTENCES], outcome, link.contrast)
    sentences = [
        row.sentence if row.clear else f"{row.sentence} That could be chance."
        for row in words.itertuples()
    ]
    first = int(design.formula.has_intercept)
    per_unit = ratios(list(design.names[first:]), list(np.eye(len(design.names))[first:]))
    lead = TableStyle(f"{kind.title()} ratios", caption, "lead", sentences=tuple(sentences))
    detail = TableStyle(
        "Ratios per unit", "For 1 more of each term: the exponent of its coefficient."
    )
    return {"ratios": (lead, table), "ratios_per_unit": (detail, per_unit)}
