"""The fields that every model gives its features: estimates, residuals and their clusters."""

import numpy as np
import pandas as pd

from geo_regress.journal import step
from geo_regress.problem.problem import Problem
from geo_regress.result import CLUSTERS, Features, Field, Tables, TableStyle
from geo_regress.stats.dependence.local_moran import local_moran
from geo_regress.stats.linear.diagnostics import Influence
from geo_regress.stats.linear.least_squares import LeastSquares

ESTIMATED = Field("Estimated", "estimated", "sequential", True)


def residual_fields(problem: Problem, residuals: np.ndarray, standardised: np.ndarray) -> Features:
    observed = problem.design.observed
    return {
        "observed": (Field("Observed", "observed", "sequential"), observed),
        "estimated": (ESTIMATED, observed - residuals),
        "residual": (Field("Residual", "residual", "diverging", True), residuals),
        "std_resid": (
            Field("Standardised residual", "std_resid", "standardised", True),
            standardised,
        ),
    }


def influence_fields(fit: LeastSquares, influence: Influence) -> Features:
    return {
        "studentised": (Field("Studentised residual", "stud_resid", "none"), influence.studentised),
        **leverage_fields(fit.leverage, influence.cooks_distance),
    }


def leverage_fields(leverage: np.ndarray, cooks_distance: np.ndarray) -> Features:
    return {
        "leverage": (Field("Leverage", "leverage", "sequential"), leverage),
        "cooks_d": (Field("Influence (Cook's distance)", "cooks_d", "sequential"), cooks_distance),
    }


def cluster_fields(problem: Problem, residuals: np.ndarray, may_cluster: bool = True) -> Features:
    """Local Moran's I of the residuals, where there are neighbours and residuals."""
    if problem.neighbours is None or not np.ptp(residuals):
        return {}
    step("Finding clusters of residuals")
    local = local_moran(residuals, problem.neighbours.matrix, problem.options.seed)
    codes = local.cluster if may_cluster else np.zeros_like(local.cluster)
    cluster = pd.Categorical.from_codes(codes, CLUSTERS)
    return {
        "cluster": (Field("Residual cluster", "cluster", "cluster"), cluster),
        "local_i": (Field("Local Moran's I", "local_i", "none"), local.statistic),
        "local_z": (Field("Local Moran z", "local_z", "none"), local.z),
        "local_p": (Field("Local Moran p-value", "local_p", "none"), local.p_value),
    }


def cluster_table(features: Features) -> Tables:
    if "cluster" not in features:
        return {}
    sizes = pd.Series(features["cluster"][1]).value_counts(sort=False)
    table = pd.DataFrame({"features": sizes.to_numpy()}, pd.Index(CLUSTERS, name="cluster"))
    style = TableStyle(
        "Residual clusters", "Features whose neighbours share, or oppose, their gap."
    )
    return {"clusters": (style, table)}
