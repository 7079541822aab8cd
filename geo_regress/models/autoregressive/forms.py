"""The forms of y = ρWy + Xβ + WXθ + u, u = λWu + ε, and the parameters of any one of them."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from geo_regress.errors import DataError
from geo_regress.models.autoregressive.estimator import SpatialEstimator
from geo_regress.models.autoregressive.surroundings import FittedFeatures
from geo_regress.models.shared.baseline import least_squares
from geo_regress.models.shared.coefficients import coefficient_table
from geo_regress.models.shared.standard_errors import chosen_covariance
from geo_regress.notes import Note, Noted, listing
from geo_regress.problem.problem import Problem
from geo_regress.stats.autoregressive import likelihood
from geo_regress.stats.autoregressive.likelihood import Autoregression, Equation
from geo_regress.stats.autoregressive.moments import NoInstruments, by_moments
from geo_regress.stats.autoregressive.spatial_filter import AtBound, SpatialFilter
from geo_regress.stats.linear.least_squares import LeastSquares, added_directions, solve


@dataclass(frozen=True)
class Form:
    name: str
    title: str
    has_lag: bool = False
    has_error: bool = False
    lags_predictors: bool = False
    next_to_try: str | None = None
    """If a spatial pattern is left."""

    @property
    def is_least_squares(self) -> bool:
        return not (self.has_lag or self.has_error)

    @property
    def spills_over(self) -> bool:
        return self.has_lag or self.lags_predictors


LAG = Form("lag", "Spatial lag model", has_lag=True, next_to_try="durbin")
ERROR = Form("error", "Spatial error model", has_error=True, next_to_try="durbin")
DURBIN = Form(
    "durbin", "Spatial Durbin model", has_lag=True, lags_predictors=True, next_to_try="sarar"
)
SLX = Form(
    "slx", "Least squares with neighbours' predictors", lags_predictors=True, next_to_try="durbin"
)
SARAR = Form("sarar", "Spatial lag and error model", has_lag=True, has_error=True)
BY_NAME = {form.name: form for form in (LAG, ERROR, DURBIN, SLX, SARAR)}


@dataclass(frozen=True, eq=False)
class Solution:
    """The parameters of one form, for one problem."""

    problem: Problem
    form: Form
    is_by_moments: bool
    baseline: LeastSquares
    """Of the formula alone."""
    equation: Equation
    lagged_columns: list[int]
    model: Autoregression
    notes: tuple[Note, ...]

    @property
    def size(self) -> int:
        """The number of parameters, with the variance."""
        return len(self.model.coefficients) + self.form.has_lag + self.form.has_error + 1

    def coefficients(self) -> pd.DataFrame:
        names, model = self.problem.design.names, self.model
        lagged = [f"neighbours({names[column]})" for column in self.lagged_columns]
        return coefficient_table(
            [*names, *lagged], model.coefficients, model.standard_errors[:-2], model.df
        )

    def estimator(self) -> SpatialEstimator:
        equation, model = self.equation, self.model
        weights = equation.spatial.weights
        columns = np.column_stack([equation.matrix, weights @ equation.observed])
        errors = equation.observed - equation.offset - columns @ model.parameters[:-1]
        values = np.column_stack([columns, equation.observed, errors])
        df = model.df if np.isfinite(model.df) else None
        variance = model.filtered.variance if df else model.filtered.rss / model.filtered.n
        return SpatialEstimator(
            model.parameters,
            model.covariance_root,
            self.lagged_columns,
            variance,
            df,
            FittedFeatures.of(self.problem, weights, values),
        )


def filter_of(problem: Problem) -> SpatialFilter:
    if problem.neighbours is None:
        raise DataError(
            f"{problem.layer.name} has no geometry, so a spatial model has no neighbours to use. "
            f"{problem.layer.xy_advice} Or give a weights file with --weights."
        )
    return SpatialFilter(problem.neighbours.matrix, problem.options.seed)


def solved(
    form: Form, problem: Problem, spatial: SpatialFilter | None = None, method: str | None = None
) -> Solution:
    """`spatial` lets several forms share the work that depends on the weights alone."""
    design, options, spatial = problem.design, problem.options, spatial or filter_of(problem)
    baseline, matrix = least_squares(problem)[0], design.matrix
    lagged = _lagged_columns(problem, baseline, spatial) if form.lags_predictors else Noted([])
    columns, notes = lagged.value, lagged.notes
    if columns:
        matrix = np.column_stack([matrix, spatial.weights @ matrix[:, columns]])
    equation = Equation(matrix, design.observed, design.offset, baseline.has_intercept, spatial)
    if (least := matrix.shape[1] + form.has_lag + form.has_error + 2) > baseline.n:
        raise DataError(
            f"Too few rows: this model needs at least {least:,} features, and there are "
            f"{baseline.n:,}.",
            "Use fewer terms, or ols.",
        )
    if not baseline.rss:
        raise DataError(
            f"{design.response} is an exact formula of the predictors, so nothing spatial is left "
            "to estimate.",
            "Remove any predictor that it was calculated from.",
        )
    is_by_moments = (form.has_lag and form.has_error) or (
        method or getattr(options, "method", "ml")
    ) == "gm"
    try:
        if form.is_least_squares:
            fit = solve(matrix, baseline.response, baseline.has_intercept)
            errors = chosen_covariance(problem, fit, options.standard_errors)
            model, notes = (
                likelihood.without_dependence(errors.value, spatial),
                notes + errors.notes,
            )
        elif is_by_moments:
            model = by_moments(equation, form.has_lag, form.has_error)
        elif form.has_lag:
            model = likelihood.lag_by_likelihood(equation)
        else:
            model = likelihood.error_by_likelihood(equation)
    except AtBound as bound:
        raise _at_bound(bound.value / spatial.reach, is_by_moments, form) from None
    except NoInstruments:
        raise DataError(
            "Generalised moments need a predictor that differs among neighbours, and this formula "
            "has none.",
            "Add one, or use lag with --method ml.",
        ) from None
    return Solution(problem, form, is_by_moments, baseline, equation, columns, model, notes)


def _lagged_columns(
    problem: Problem, baseline: LeastSquares, spatial: SpatialFilter
) -> Noted[list[int]]:
    """Every predictor whose neighbours' mean says something new. A panel's year does not."""
    design = problem.design
    wanted = np.arange(baseline.has_intercept, baseline.k)
    is_new = added_directions(baseline.basis, spatial.weights @ design.matrix[:, wanted])[0]
    if not is_new.any():
        raise DataError(
            "The neighbours' predictors add nothing to this formula.",
            "Add a predictor that differs among neighbours, or use lag.",
        )
    repeats = [design.names[column] for column in wanted[~is_new]]
    note = Note(f"The neighbours' mean of {listing(repeats)} adds nothing: left out.")
    return Noted(wanted[is_new].tolist(), (note,) if repeats else ())


def _at_bound(share: float, is_by_moments: bool, form: Form) -> DataError:
    cause = "The spatial parameter ran to the edge of its range, so there is no valid estimate."
    if is_by_moments:
        other = "lag or error" if form.has_lag and form.has_error else "--method ml"
        return DataError(cause, f"Moments need strong predictors and many features. Try {other}.")
    if share > 0:
        return DataError(
            cause,
            "Neighbours are almost identical, as in a smooth trend or an interpolated "
            "surface. Add the trend's cause as a predictor, or use fewer, more distant features.",
        )
    return DataError(
        cause,
        "Neighbours are less alike than chance, or each has too many for so small a "
        "layer. Try fewer neighbours (--weights knn:4), or ols.",
    )
