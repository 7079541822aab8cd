"""What a model hands back besides its Result, so that it can be validated, saved and used."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any, ClassVar, Protocol, Self

import numpy as np
import pandas as pd
from scipy import sparse

from geo_regress.formula import Predictors
from geo_regress.layers import Layer
from geo_regress.layers.values.reader import ValueReader
from geo_regress.neighbours import Neighbours, Placement
from geo_regress.options import ModelOptions
from geo_regress.problem.links import link
from geo_regress.problem.problem import Problem
from geo_regress.result import Result
from geo_regress.stats.dependence.quadratic import RatioTest

_LARGEST = 1e150  # Its square is still finite.


@dataclass(frozen=True, eq=False)
class Target:
    """The features to predict: those marked `used` in a layer, all with valid predictors."""

    layer: Layer
    used: np.ndarray
    predictors: Predictors
    options: ModelOptions
    reader: ValueReader
    """Its `notes` are shown with the prediction."""
    observed: np.ndarray | None = None
    """The response where it is known and NaN elsewhere, for a model that leans on neighbours."""
    shift: np.ndarray | float = 0
    """How far a what-if would move that response."""

    @cached_property
    def neighbours(self) -> Neighbours | None:
        """Among these features, by the model's own options."""
        return link(self.layer, self.used, self.places, self.options, self.reader)

    @cached_property
    def places(self) -> Placement | None:
        geometry = self.layer.geometry
        return (
            None if geometry is None else Placement.of(geometry[self.used], self.layer.crs, least=1)
        )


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

    def predict(self, target: Target, level: float) -> dict[str, np.ndarray]:
        """`estimated` (NaN where there is none) and, where they have meaning, the bounds of the
        mean (`mean_low`, `mean_high`) and of a single feature (`pred_low`, `pred_high`). Any
        `added_variance` is how far a feature's exceeds that of the fit's residuals."""

    def change(self, before: Target, after: Target, level: float) -> Change:
        """For the same features with other predictors."""

    def estimates(self) -> np.ndarray:
        """What it works with: the estimates in the order of their table, and then ρ and λ."""

    def record(self) -> dict[str, Any]:
        """Its state in JSON's types and arrays of finite numbers."""

    @classmethod
    def from_record(cls, record: Mapping[str, Any], columns: int) -> Self:
        """Raises ValueError, TypeError or KeyError unless the record suits so many columns."""


@dataclass(frozen=True, eq=False)
class Fitted:
    result: Result
    estimator: Estimator
    refit: Callable[[Problem], tuple[Estimator, Callable[[], pd.DataFrame]]]
    """For other features: the estimator, as quickly as may be, and a way to its coefficients."""
    leave_one_out: Callable[[], np.ndarray] | None = None
    """Each used feature's error when it is left out, if that takes no refit."""
    p_values_by: Callable[[str], np.ndarray] | None = None
    """The coefficients' p-values under another `--errors`, if the model has such."""
    moran_by: Callable[[sparse.csr_array], RatioTest | None] | None = None
    """The residuals' Moran test under other weights."""
    problem: Problem | None = None
    """The one that was fitted, if the model changed the options that it was given."""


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
