"""What each model provides, and all that the rest of the package asks of one.

A `Method` turns a `Problem` into an `Estimate`, which `assemble` turns into a `Result`. The
`Estimator` is the part of an Estimate that can be saved and applied to a `Target`.
"""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any, ClassVar, Protocol, Self

import numpy as np
import pandas as pd
from scipy import sparse

from geo_regress.checks.remedies import Remedies
from geo_regress.formula import Formula, Predictors
from geo_regress.models.shared.scale import ResponseScale
from geo_regress.notes import Note, Noted
from geo_regress.options import ModelOptions
from geo_regress.problem.dataset import Dataset, Rows
from geo_regress.problem.problem import Problem
from geo_regress.result import Check, EquationStyle, Explanation, Features, Headline, Tables
from geo_regress.stats.dependence.quadratic import RatioTest
from geo_regress.stats.linear.diagnostics import Heteroskedasticity, Influence
from geo_regress.stats.linear.least_squares import LeastSquares

Columns = dict[str, np.ndarray]
_LARGEST = 1e150  # Its square is still finite.


@dataclass(frozen=True, eq=False)
class Target:
    """The features to predict, all with valid predictors."""

    rows: Rows
    """Under the model's own options."""
    predictors: Predictors
    observed: np.ndarray | None = None
    """The response where it is known and NaN elsewhere, for a model that leans on neighbours."""
    shift: np.ndarray | float = 0
    """How far a what-if would move that response."""


@dataclass(frozen=True, eq=False)
class Change:
    """How the estimates move from one Target to another."""

    each: np.ndarray
    """Three rows, with a column for each feature: the change, and its lower and upper bounds."""
    mean: tuple[float, float, float]
    """The same for the average over the features."""

    @classmethod
    def within(cls, each: np.ndarray, margins: np.ndarray, margin_of_mean: float) -> Self:
        signs = np.array([0, -1, 1])
        mean, low, high = each.mean() + signs * margin_of_mean
        return cls(each + np.outer(signs, margins), (mean, low, high))

    @classmethod
    def of_loadings(cls, each: np.ndarray, loadings: np.ndarray, critical: float) -> Self:
        """By the delta method: `loadings` are the gradients times the covariance's root."""
        margins = critical * np.linalg.norm(loadings, axis=1)
        return cls.within(each, margins, critical * float(np.linalg.norm(loadings.mean(axis=0))))


def with_bounds(
    estimated: np.ndarray, uncertainty: np.ndarray, scatter: np.ndarray | float, critical: float
) -> dict[str, np.ndarray]:
    """What `Estimator.predict` returns, from the variances of the mean and about it."""
    columns = {"estimated": estimated}
    for kind, total in (("mean", uncertainty), ("pred", uncertainty + scatter)):
        margin = critical * np.sqrt(total)
        columns |= {f"{kind}_low": estimated - margin, f"{kind}_high": estimated + margin}
    return columns


class Estimator(Protocol):
    """A fitted model apart from its layer. `saved.ESTIMATORS` lists each kind."""

    kind: ClassVar[str]

    @property
    def scale(self) -> ResponseScale: ...

    def predict(self, target: Target, level: float) -> Noted[Columns]:
        """`estimated` (NaN where there is none) and, where they have meaning, the bounds of the
        mean (`mean_low`, `mean_high`) and of a single feature (`pred_low`, `pred_high`). Any
        `added_variance` is how far a feature's exceeds that of the fit's residuals, and any
        `is_far` marks those beyond the region that the model knows."""

    def change(self, before: Target, after: Target, level: float) -> Noted[Change]:
        """For the same features with other predictors."""

    def estimates(self) -> np.ndarray:
        """What it works with: the estimates in the order of their table, and then ρ and λ."""

    def record(self) -> dict[str, Any]:
        """Its state in JSON's types and arrays of finite numbers."""

    @classmethod
    def from_record(cls, record: Mapping[str, Any], columns: int) -> Self:
        """Raises ValueError, TypeError or KeyError unless the record suits so many columns."""


@dataclass(frozen=True, eq=False)
class Residuals:
    """What the shared checks and fields are worked out from. Each has the used features' rows."""

    raw: np.ndarray
    """Observed minus estimated."""
    tested: LeastSquares
    """A linear fit whose residuals all have one variance if the model is right."""
    influence: Influence
    root_weights: np.ndarray | None = None
    """What the rows of `tested` were multiplied by."""
    spread: Heteroskedasticity | None = None
    left_out: np.ndarray | None = None
    """Each feature's error when it is left out, if that takes no refit."""
    scores: np.ndarray | None = None
    """For a discrete response, what to look for clusters in."""


@dataclass(frozen=True, eq=False, kw_only=True)
class Particulars:
    """What is a model's own in its Result."""

    model: str
    title: str
    equation: EquationStyle
    statistics: Mapping[str, float]
    check_order: tuple[str, ...]
    """Every check's key, most important first. `assemble` runs those that `checks` lacks."""
    checks: Mapping[str, Check]
    remedies: Remedies
    features: Features
    tables: Tables
    notes: tuple[Note, ...]
    coefficient_columns: Mapping[str, np.ndarray] = field(default_factory=dict)
    headline: tuple[Headline, ...] = ()
    conclusion: str | None = None


class Estimate(Protocol):
    """A model fitted to a problem. It holds no closure, so that it can be pickled."""

    @property
    def problem(self) -> Problem:
        """The one that was fitted, which may have other options than were asked for."""

    @property
    def retests_moran(self) -> bool:
        """Whether `moran` can test the residuals under weights that the fit did not use."""

    def coefficients(self) -> pd.DataFrame: ...

    def p_values(self, errors: str) -> np.ndarray | None:
        """Those of the coefficients under another `--errors`, if the model has such."""

    def residuals(self) -> Residuals: ...

    def moran(self, weights: sparse.csr_array) -> RatioTest | None: ...

    def particulars(self) -> Particulars: ...

    def explanation(self) -> Explanation: ...

    def estimator(self, with_bounds: bool = True) -> Estimator:
        """Without bounds, it need only give the right `estimated`, as quickly as may be."""

    def refit(self, problem: Problem) -> "Estimate":
        """The same model of other features."""


@dataclass(frozen=True)
class Method:
    """What the `entry` of a `ModelKind` names."""

    estimate: Callable[[Problem], Estimate]
    spell_out: Callable[[Dataset, Formula, Any], tuple[Formula, ModelOptions]] | None = None
    """Writes the model's shorthands into its formula, before the features are chosen."""


def saved_array(
    record: Mapping[str, Any], name: str, *shape: int, least: float = -np.inf
) -> np.ndarray:
    """A record's finite numbers in this shape, where -1 stands for any length."""
    values = np.array(record[name], dtype=float)
    has_shape = values.ndim == len(shape) and all(
        wanted in (-1, found) for wanted, found in zip(shape, values.shape, strict=True)
    )
    if not (has_shape and ((np.abs(values) < _LARGEST) & (values >= least)).all()):
        raise ValueError(f"its '{name}' does not suit its formula")
    return values
