"""The table of coefficients that every model reports, and how its equation is written."""

from collections.abc import Mapping, Sequence

import numpy as np
import pandas as pd

from geo_regress.formula import Formula
from geo_regress.formula.terms import label
from geo_regress.models.shared.scale import PLAIN, ResponseScale
from geo_regress.result import EquationStyle, Headline
from geo_regress.stats.tails import critical_t, two_sided_t

LEVELS = (90, 95, 99)
PSEUDO_R2 = Headline("pseudo_r2", "Pseudo R²", "Nearer 1 is better")


def coefficient_table(
    names: Sequence[str], estimates: np.ndarray, errors: np.ndarray, df: float
) -> pd.DataFrame:
    """Estimates with their t tests and intervals. With infinite `df`, the tests are z tests."""
    statistic = estimates / np.where(errors > 0, errors, np.nan)
    columns = {
        "estimate": estimates,
        "std_error": errors,
        "statistic": statistic,
        "p_value": two_sided_t(statistic, df),
    }
    for level in LEVELS:
        margin = critical_t(level / 100, df) * errors
        columns |= {f"low_{level}": estimates - margin, f"high_{level}": estimates + margin}
    return pd.DataFrame(columns, pd.Index(names, name="term"))


def equation_of(
    formula: Formula, statistics: Mapping[str, float], df: float, scale: ResponseScale = PLAIN
) -> EquationStyle:
    """With ρ and λ as terms, if the model has them. Infinite `df` makes z tests of t tests."""
    response = label((formula.response,))
    lagged = {"rho": response, "lambda": "error"}
    return EquationStyle(
        scale.left_side(response),
        "z" if np.isinf(df) else "t",
        tuple(map(str, formula.offsets)),
        {f"neighbours({of})": statistics[key] for key, of in lagged.items() if key in statistics},
        scale.caption,
    )
