"""The table of coefficients that every model reports."""

from collections.abc import Mapping, Sequence

import numpy as np
import pandas as pd

from geo_regress.stats.tails import critical_t, two_sided_t

LEVELS = (90, 95, 99)


def coefficient_table(
    names: Sequence[str], estimates: np.ndarray, errors: np.ndarray, df: float, **more: np.ndarray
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
    return pd.DataFrame(columns | more, pd.Index(names, name="term"))


def neighbour_terms(response: str, statistics: Mapping[str, float]) -> dict[str, float]:
    """ρ and λ as terms of the equation."""
    lagged = {"rho": response, "lambda": "error"}
    return {f"neighbours({of})": statistics[key] for key, of in lagged.items() if key in statistics}
