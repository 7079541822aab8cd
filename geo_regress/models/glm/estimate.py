"""The coefficients of a Poisson or logistic model, and the standard errors that suit them."""

import math
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from geo_regress.figures import SIGNIFICANCE
from geo_regress.models.glm import responses as glm_input
from geo_regress.models.glm.estimator import GlmEstimator
from geo_regress.models.glm.separation import no_estimate_error
from geo_regress.models.shared.coefficients import coefficient_table
from geo_regress.models.shared.linear_estimator import LinearEstimator
from geo_regress.models.shared.standard_errors import chosen_covariance
from geo_regress.notes import Note
from geo_regress.options import split_errors
from geo_regress.problem.problem import Problem
from geo_regress.stats.glm import counts
from geo_regress.stats.glm.families import POISSON, Family
from geo_regress.stats.glm.newton import Glm, NoConvergence, fit_glm
from geo_regress.stats.linear import covariance
from geo_regress.stats.linear.covariance import Covariance
from geo_regress.stats.linear.least_squares import RedundantColumns
from geo_regress.stats.tails import Significance

# The degrees of freedom that turn t tests into z tests.
_NORMAL: Any = math.inf


@dataclass(frozen=True, eq=False)
class GlmEstimate:
    problem: Problem
    fit: Glm

    @classmethod
    def of(cls, family: Family, problem: Problem) -> "GlmEstimate":
        design = problem.design
        glm_input.refuse_logged_response(design.formula)
        (glm_input.require_counts if family is POISSON else glm_input.require_yes_or_no)(design)
        try:
            arrays = design.matrix, design.observed, design.offset
            return cls(problem, fit_glm(family, *arrays, design.formula.has_intercept))
        except RedundantColumns as redundant:
            raise design.redundancy_error(redundant.columns) from None
        except NoConvergence as failure:
            raise no_estimate_error(design, family.ceiling, failure) from None

    @cached_property
    def overdispersion(self) -> Significance | None:
        """None for yes/no values, whose variance their mean fixes."""
        return counts.overdispersion_test(self.fit) if self.fit.family is POISSON else None

    @property
    def is_overdispersed(self) -> bool:
        return self.overdispersion is not None and self.overdispersion.p_value < SIGNIFICANCE

    @cached_property
    def scatter(self) -> counts.Scatter:
        return counts.fitted_scatter(self.fit) if self.is_overdispersed else counts.Scatter()

    @property
    def errors(self) -> str:
        return self.problem.options.standard_errors

    @property
    def has_classic_errors(self) -> bool:
        kind = split_errors(self.errors)[0]
        return kind == "classic" or (kind == "auto" and not self.is_overdispersed)

    def covariance(self, errors: str, notes: list[Note]) -> Covariance:
        """Least squares' sandwiches, applied to the working fit, are the model's (Zeileis 2006)."""
        working, kind = self.fit.working, split_errors(errors)[0]
        if kind == "auto" and self.is_overdispersed:
            notes.append(
                Note(
                    "The counts are overdispersed, so standard errors are robust (HC3), and ranges "
                    "are wider. --errors classic gives the uncorrected standard errors."
                )
            )
            # A rare level's few residuals may be small by luck, so none may shrink an error.
            spread, axes = np.linalg.eigh(covariance.heteroskedastic(working, 3).of_effects)
            return Covariance(working, axes * np.maximum(spread, 1) @ axes.T, _NORMAL)
        if kind in ("auto", "classic"):
            return Covariance(working, np.eye(working.k), _NORMAL)
        if kind == "quasi":  # Wedderburn (1974).
            notes.append(Note("Standard errors are scaled by the dispersion (quasi-Poisson)."))
            return covariance.classic(working)
        chosen = chosen_covariance(self.problem, working, errors, notes)
        return chosen if kind == "cluster" else replace(chosen, df=_NORMAL)

    def table(self, errors: Covariance, **more: np.ndarray) -> pd.DataFrame:
        names, estimates = self.problem.design.names, self.fit.coefficients
        return coefficient_table(names, estimates, errors.standard_errors, errors.df, **more)

    def estimator(self, errors: Covariance) -> GlmEstimator:
        link = LinearEstimator(self.fit.coefficients, errors.root, errors.df, variance=0)
        return GlmEstimator(self.fit.family, link, self.scatter)
