"""Estimates from y = ρWy + Xβ + WXθ + u, u = λWu + ε, given whichever neighbours are observed.

These are the trend-and-signal predictors of Kelejian and Prucha (2007). Where no response is
observed they come to the reduced form, (I - ρW)⁻¹(Xβ + WXθ).
"""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any, ClassVar, Self

import numpy as np
from scipy import sparse

from geo_regress.errors import DataError
from geo_regress.models.autoregressive.surroundings import FittedFeatures, Surroundings
from geo_regress.models.protocols import Change, Columns, Target, saved_array, with_bounds
from geo_regress.models.shared.scale import PLAIN, ResponseScale
from geo_regress.notes import Note, Noted
from geo_regress.stats.autoregressive.spatial_filter import Factors, SpatialFilter
from geo_regress.stats.tails import critical_t

# With more unobserved features than this, they share one estimate of their added variance.
_OWN_VARIANCE_UP_TO = 1_000
_ONLY_A_PART = (
    "Fitted features that are not here keep their values, so spillover to and through them is left "
    "out. To see it all, predict the whole layer and choose what changes with --set-where."
)
_OTHER_PREDICTORS = (
    "The response is as in the fit but the predictors are not, so the neighbours' responses are "
    "taken to have moved with them."
)


@dataclass(frozen=True, eq=False)
class _Process:
    """v = strength × (Wv + outside) + push, where v is given for the `known` features."""

    strength: float
    weights: sparse.csr_array
    known: np.ndarray

    @cached_property
    def _factors(self) -> Factors:
        among = SpatialFilter(self.weights[~self.known][:, ~self.known])
        if among.weights.nnz and abs(self.strength) >= among.reach:
            raise DataError(
                "On this layer's weights the model's spillover would grow without end. "
                "Fit it with --weights-style row."
            )
        return among.factor(self.strength)

    def lagged(self, push: np.ndarray, given: Any = 0, outside: Any = 0) -> np.ndarray:
        """Wv + outside. Arrays have a row for each feature, and may have several columns."""
        values = np.zeros(push.shape) + given
        values[~self.known] = 0
        if not self.known.all():
            pushed = (push + self.strength * (self.weights @ values + outside))[~self.known]
            values[~self.known] = self._factors.solve(pushed) if self.strength else pushed
        return self.weights @ values + outside

    def spread(self, push: np.ndarray) -> np.ndarray:
        """A push, with what comes back from the features that are free to follow it."""
        return push + self.strength * self.lagged(push) if self.strength else push


@dataclass(frozen=True, eq=False)
class SpatialEstimator:
    kind: ClassVar[str] = "spatial"
    scale: ClassVar[ResponseScale] = PLAIN

    parameters: np.ndarray
    """β, θ, ρ and λ."""
    covariance_root: np.ndarray
    lagged_columns: list[int]
    """The columns of X that have a θ."""
    variance: float
    """Of ε."""
    df: float | None
    """None for the normal curve."""
    fitted: FittedFeatures
    """Their values are X, WX, Wy, y and u."""

    def predict(self, target: Target, level: float) -> Noted[Columns]:
        around, predictors = self.fitted.around(target), target.predictors
        weights, outside = around.weights, around.outside
        responses = self._responses(target, around)
        observed = responses.value
        lag, error = (
            _Process(each, weights, np.isfinite(observed)) for each in self.parameters[-2:]
        )
        columns = self._widened(predictors.matrix, weights)
        columns[:, predictors.matrix.shape[1] :] += outside[:, self.lagged_columns]
        trend = columns @ self.parameters[:-2] + predictors.offset
        columns = np.column_stack([columns, lag.lagged(trend, observed, outside[:, -2])])
        trend += lag.strength * columns[:, -1]
        nearby = error.lagged(np.zeros(len(trend)), observed - trend, outside[:, -1])
        estimated = trend + lag.spread(error.strength * nearby)

        if error.strength:
            columns -= error.strength * error.lagged(0 * columns, columns, outside[:, :-2])
        gradient = lag.spread(np.column_stack([columns, error.spread(nearby)]))
        uncertainty = np.sum((gradient @ self.covariance_root) ** 2, axis=1)
        scatter = self.variance * _inflation(lag, error)
        if around.is_borrowing.any():
            scatter += around.is_borrowing * max(self._variance_when_borrowing() - self.variance, 0)
        bounds = with_bounds(estimated, uncertainty, scatter, critical_t(level, self.df or np.inf))
        return Noted(
            bounds | {"added_variance": scatter - self.variance}, around.notes + responses.notes
        )

    def change(self, before: Target, after: Target, level: float) -> Noted[Change]:
        """With spillover, and bounds by the delta method."""
        around = self.fitted.around(before)
        weights, lag = around.weights, self._unobserved(around)
        moved = self._widened(after.predictors.matrix - before.predictors.matrix, weights)
        is_part = (around.twins >= 0).any() and around.outside[around.twins >= 0].any()
        is_cut_short = is_part and (lag.strength or self.lagged_columns)
        notes = (*around.notes, Note(_ONLY_A_PART)) if is_cut_short else around.notes
        change = lag.spread(
            moved @ self.parameters[:-2] + after.predictors.offset - before.predictors.offset
        )
        loadings = (
            lag.spread(np.column_stack([moved, weights @ change])) @ self.covariance_root[:-1]
        )
        return Noted(
            Change.of_loadings(change, loadings, critical_t(level, self.df or np.inf)), notes
        )

    def _unobserved(self, around: Surroundings) -> _Process:
        return _Process(self.parameters[-2], around.weights, np.zeros(len(around.twins), bool))

    def _responses(self, target: Target, around: Surroundings) -> Noted[np.ndarray]:
        """The responses that go with the target's predictors, or NaN.

        Those of the fit do not go with other predictors, such as a forecast's. Held as they are,
        they would stop spillover, or pass the change off as the neighbours' errors.
        """
        observed, predictors = target.observed, target.predictors
        if observed is None:
            return Noted(np.full(len(predictors.ids), np.nan))
        rows = np.flatnonzero(around.twins >= 0)
        then, width = self.fitted.values[around.twins[rows]], predictors.matrix.shape[1]
        known = np.isfinite(observed[rows])
        slight = 1e-5 * self.variance**0.5
        is_stale = np.allclose(observed[rows][known], then[known, -2], rtol=0, atol=slight)
        if not (is_stale and known.any() and self.parameters[-2:].any()):
            return Noted(observed + target.shift)
        moved, push = np.zeros(predictors.matrix.shape), np.zeros(len(observed))
        moved[rows] = predictors.matrix[rows] - then[:, :width]
        offset = then[:, -2] - then[:, -1] - then[:, :-2] @ self.parameters[:-1]
        push[rows] = predictors.offset[rows] - offset
        push += self._widened(moved, around.weights) @ self.parameters[:-2]
        shift = self._unobserved(around).spread(push)
        notes = (Note(_OTHER_PREDICTORS),) if np.abs(shift - target.shift).max() > slight else ()
        return Noted(observed + np.where(around.twins >= 0, shift, target.shift), notes)

    def _variance_when_borrowing(self) -> float:
        """The nearest features are not quite the model's neighbours, which adds to the error."""
        own, borrowed = self.fitted.rehearsal()
        first = len(self.parameters) - 2 - len(self.lagged_columns)
        missed = own[:, first:-2] - borrowed[:, [*self.lagged_columns, -2]]
        errors = own[:, -1] + missed @ self.parameters[first:-1]
        return float(np.mean((errors - self.parameters[-1] * borrowed[:, -1]) ** 2))

    def _widened(self, matrix: np.ndarray, weights: sparse.csr_array) -> np.ndarray:
        return np.column_stack([matrix, weights @ matrix[:, self.lagged_columns]])

    def estimates(self) -> np.ndarray:
        return self.parameters

    def record(self) -> dict[str, Any]:
        return vars(self) | {"fitted": self.fitted.record()}

    @classmethod
    def from_record(cls, record: Mapping[str, Any], columns: int) -> Self:
        lagged = [range(columns)[column] for column in record["lagged_columns"]]
        size = columns + len(lagged) + 2
        return cls(
            saved_array(record, "parameters", size),
            saved_array(record, "covariance_root", size, -1),
            lagged,
            float(saved_array(record, "variance", least=0)),
            record["df"] and float(saved_array(record, "df", least=1)),
            FittedFeatures.from_record(record["fitted"], size + 1),
        )


def _inflation(lag: _Process, error: _Process) -> np.ndarray:
    """Each feature's variance over that of ε, which its unobserved neighbours' ε add to."""
    unknown, size = np.flatnonzero(~lag.known), len(lag.known)
    exposure = lag.weights @ ~lag.known
    if not exposure.any() or not (lag.strength or error.strength):
        return np.ones(size)
    if len(unknown) > _OWN_VARIANCE_UP_TO:
        signs = np.random.default_rng(0).choice([-1.0, 1.0], (size, 200_000 // len(unknown) + 1))
        added = np.mean(lag.spread(error.spread(signs)) ** 2) - 1
        return 1 + added * exposure / exposure.mean()
    variance = lag.known * 1.0
    for block in np.array_split(unknown, size * len(unknown) // 2_000_000 + 1):
        units = np.equal.outer(np.arange(size), block) * 1.0
        variance += np.sum(lag.spread(error.spread(units)) ** 2, axis=1)
    return variance
