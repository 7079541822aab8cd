"""A fitted linear equation, apart from its data: all that estimates and intervals need."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass
from typing import Any, ClassVar, Self

import numpy as np

from geo_regress.formula import Predictors
from geo_regress.models.protocols import Change, Columns, Target, saved_array, with_bounds
from geo_regress.models.shared.scale import PLAIN, ResponseScale
from geo_regress.notes import Noted
from geo_regress.stats.linear.covariance import Covariance
from geo_regress.stats.tails import critical_t


@dataclass(frozen=True, eq=False)
class LinearEstimator:
    kind: ClassVar[str] = "linear"
    scale: ClassVar[ResponseScale] = PLAIN

    coefficients: np.ndarray
    covariance_root: np.ndarray
    """L, where the coefficients' covariance is LL'. It keeps digits that the product would lose."""
    df: float
    variance: float
    """Of a typical feature about its estimate."""

    @classmethod
    def of(cls, errors: Covariance, weights: np.ndarray | None) -> "LinearEstimator":
        fit = errors.fit
        # A feature of unknown weight gets the average variance.
        variance = fit.variance * (1.0 if weights is None else float(np.mean(1 / weights)))
        return cls(fit.coefficients, errors.root, errors.df, variance)

    def contrast(self, weights: np.ndarray, offset: float = 0) -> tuple[float, float, float]:
        """A weighted sum of the coefficients and a change in the offset, with its 95% bounds."""
        effect = float(weights @ self.coefficients) + offset
        margin = critical_t(0.95, self.df) * float(np.linalg.norm(weights @ self.covariance_root))
        return effect, effect - margin, effect + margin

    def bounds(
        self, predictors: Predictors, level: float = 0.95, variance: np.ndarray | None = None
    ) -> dict[str, np.ndarray]:
        """Estimates, with the bounds of their mean and of a feature that has this `variance`."""
        estimated = predictors.matrix @ self.coefficients + predictors.offset
        loadings = self.covariance_root.T @ predictors.matrix.T
        uncertainty = np.einsum("ij,ij->j", loadings, loadings)
        scatter = self.variance if variance is None else variance
        return with_bounds(estimated, uncertainty, scatter, critical_t(level, self.df))

    def predict(self, target: Target, level: float) -> Noted[Columns]:
        return Noted(self.bounds(target.predictors, level))

    def change(self, before: Target, after: Target, level: float) -> Noted[Change]:
        moved = after.predictors.matrix - before.predictors.matrix
        each = moved @ self.coefficients + (after.predictors.offset - before.predictors.offset)
        return Noted(
            Change.of_loadings(each, moved @ self.covariance_root, critical_t(level, self.df))
        )

    def estimates(self) -> np.ndarray:
        return np.r_[self.coefficients, 0, 0]

    def record(self) -> dict[str, Any]:
        return asdict(self)

    @classmethod
    def from_record(cls, record: Mapping[str, Any], columns: int) -> Self:
        df = float(saved_array(record, "df", least=1))
        variance = float(saved_array(record, "variance", least=0))
        coefficients = saved_array(record, "coefficients", columns)
        return cls(
            coefficients, saved_array(record, "covariance_root", columns, columns), df, variance
        )
