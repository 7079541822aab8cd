"""The one place where a fit's Result is built: a model's particulars, and what all models share."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cache, cached_property
from typing import Any, Literal

import numpy as np
import pandas as pd

from geo_regress.checks import independence, residuals, specification
from geo_regress.checks.common import not_applicable
from geo_regress.journal import step
from geo_regress.models.protocols import Estimate, Particulars, Residuals
from geo_regress.models.shared.residual_fields import cluster_fields, cluster_table, residual_fields
from geo_regress.problem.dataset import Rows
from geo_regress.problem.problem import Problem
from geo_regress.problem.sample import spread
from geo_regress.result import Check, Explanation, Features, Field, Result, Tables, TableStyle
from geo_regress.stats.dependence.durbin_watson import durbin_watson

_WHY_UNUSED = Field("Why the feature was not used", "why_unused", "none", written=True)
_DROPPED = TableStyle("Dropped features", "Whether the features with a gap differ from those kept.")


def assemble(estimate: Estimate) -> Result:
    step("Checking assumptions")
    problem, found, own = estimate.problem, estimate.residuals(), estimate.particulars()
    design, sample = problem.design, problem.sample
    checks = _checks(problem, found, own)
    features = residual_fields(problem, found.raw, found.influence.standardised) | own.features
    if found.scores is None:
        features |= cluster_fields(problem, found.tested.residuals)
    else:
        # Shuffling finds clusters of rare events by chance, so the overall test must agree.
        features |= cluster_fields(problem, found.scores, checks["moran"].status != "pass")
    tables = own.tables | cluster_table(features)
    if sample.comparison is not None:
        tables["dropped"] = (_DROPPED, sample.comparison)
    statistics = dict(own.statistics)
    if "r2" in statistics and (design.formula.offsets or not design.formula.has_intercept):
        statistics["r2_about_mean"] = _r2_about_mean(design.observed, found)
    return result_on(
        "fit",
        problem.rows,
        sample.why_unused,
        features,
        tables,
        model=own.model,
        title=own.title,
        formula=str(design.formula),
        response=design.response,
        coefficients=estimate.coefficients().assign(**own.coefficient_columns),
        equation=own.equation,
        statistics={name: value for name, value in statistics.items() if np.isfinite(value)},
        headline=own.headline,
        checks=checks,
        notes=(*problem.notes, *own.notes),
        options=problem.options.changed(),
        explanation=_LazyExplanation(estimate),
        conclusion=own.conclusion,
    )


def result_on(
    kind: Literal["fit", "prediction"],
    rows: Rows,
    why_unused: pd.Categorical,
    features: Features,
    tables: Tables,
    **members: Any,
) -> Result:
    """A Result for the whole layer, from `features` that cover only its used `rows`."""
    layer = rows.layer
    columns = {name: spread(values, rows.used) for name, (_, values) in features.items()}
    return Result(
        kind=kind,
        features=pd.DataFrame(columns | {"why_unused": why_unused}, layer.table.index, copy=False),
        fields={name: field for name, (field, _) in features.items()} | {"why_unused": _WHY_UNUSED},
        tables={name: table for name, (_, table) in tables.items()},
        table_styles={name: style for name, (style, _) in tables.items()},
        places=rows.whole_layer,
        source=None if layer.source.path is None else str(layer.source.path),
        **members,
    )


def _r2_about_mean(observed: np.ndarray, found: Residuals) -> float:
    """The share of the response's own variation, which R² is not with an offset or no intercept."""
    weights = None if found.root_weights is None else found.root_weights**2
    total = np.average((observed - np.average(observed, weights=weights)) ** 2, weights=weights)
    return float(1 - np.average(found.raw**2, weights=weights) / total)


def _checks(problem: Problem, found: Residuals, own: Particulars) -> dict[str, Check]:
    design, fit = problem.design, found.tested
    variance = cache(lambda: residuals.equal_variance(found.spread, own.remedies))

    def in_time() -> Check:
        if not fit.rss:
            return not_applicable(independence.TIME, residuals.NO_RESIDUALS)
        line = problem.timeline
        serial = durbin_watson(fit, line.time, line.entity)
        return independence.in_time(serial, line.field, line.entity_field, own.remedies)

    shared: Mapping[str, Callable[[], Check]] = {
        "reset": lambda: specification.linearity(design, fit, found.root_weights),
        "durbin_watson": in_time,
        "koenker": lambda: variance()["koenker"],
        "breusch_pagan": lambda: variance()["breusch_pagan"],
        "jarque_bera": lambda: residuals.normality(design, fit),
        "influence": lambda: residuals.outliers(
            design, fit, found.influence, problem.feature_label
        ),
        "sample_size": lambda: specification.enough_rows(fit.n, int(own.statistics["df_model"])),
    }
    return {key: own.checks.get(key) or shared[key]() for key in own.check_order}


@dataclass(frozen=True, eq=False)
class _LazyExplanation:
    """Works the explanation out once. Unlike `functools.cache`, it can be pickled."""

    estimate: Estimate

    def __call__(self) -> Explanation:
        return self._found

    @cached_property
    def _found(self) -> Explanation:
        return self.estimate.explanation()
