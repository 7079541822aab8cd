"""A fitted equation for counts or for yes and no, apart from its data."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, ClassVar, Self

import numpy as np

from geo_regress.formula import Predictors
from geo_regress.models.glm.responses import RESPONSES, Response
from geo_regress.models.protocols import Change, Columns, Target, saved_array
from geo_regress.models.shared.linear_estimator import LinearEstimator
from geo_regress.notes import Noted
from geo_regress.stats.glm.counts import Scatter, count_quantile
from geo_regress.stats.tails import critical_t


@dataclass(frozen=True, eq=False)
class GlmEstimator:
    kind: ClassVar[str] = "glm"

    family: str
    """The model's name."""
    link: LinearEstimator
    """The equation of the log count or the log-odds."""
    scatter: Scatter

    @property
    def scale(self) -> Response:
        return RESPONSES[self.family]

    def bounds(self, predictors: Predictors, level: float = 0.95) -> dict[str, np.ndarray]:
        """The mean and its bounds, through the link. For counts, a single feature's bounds too."""
        linear = self.link.bounds(predictors, level)
        columns = {
            key: self.scale.link.mean(linear[key]) for key in ("estimated", "mean_low", "mean_high")
        }
        if not self.scale.has_ranges:
            return columns
        mean, tail = columns["estimated"], (1 - level) / 2
        error = (linear["mean_high"] - linear["estimated"]) / critical_t(level, self.link.df)
        # Doubt about the mean adds to a count's variance as overdispersion does.
        excess = self.scatter.excess(mean) + mean * error**2
        low, high = (count_quantile(mean, excess, share) for share in (tail, 1 - tail))
        return columns | {
            "pred_low": low,
            "pred_high": np.maximum(high, np.floor(columns["mean_high"])),
        }

    def predict(self, target: Target, level: float) -> Noted[Columns]:
        return Noted(self.bounds(target.predictors, level))

    def change(self, before: Target, after: Target, level: float) -> Noted[Change]:
        """In the expected count or the probability, with bounds by the delta method."""
        means, gradients = [], []
        for predictors in (before.predictors, after.predictors):
            linear = predictors.matrix @ self.link.coefficients + predictors.offset
            means.append(self.scale.link.mean(linear))
            gradients.append(predictors.matrix * self.scale.link.slope(linear)[:, None])
        change, loadings = (
            means[1] - means[0],
            (gradients[1] - gradients[0]) @ self.link.covariance_root,
        )
        free = Change.of_loadings(change, loadings, critical_t(level, self.link.df))
        most = self.scale.link.ceiling
        mean, low, high = np.clip(free.mean, -most, most)
        return Noted(Change(free.each.clip(-most, most), (mean, low, high)))

    def estimates(self) -> np.ndarray:
        return self.link.estimates()

    def record(self) -> dict[str, Any]:
        return {
            "family": self.family,
            "coefficients": self.link.coefficients,
            "covariance_root": self.link.covariance_root,
            "df": None if math.isinf(self.link.df) else self.link.df,
            "steady_excess": self.scatter.steady,
            "growing_excess": self.scatter.growing,
        }

    @classmethod
    def from_record(cls, record: Mapping[str, Any], columns: int) -> Self:
        link = LinearEstimator(
            saved_array(record, "coefficients", columns),
            saved_array(record, "covariance_root", columns, columns),
            math.inf if record["df"] is None else float(saved_array(record, "df", least=1)),
            variance=0,
        )
        excess = (saved_array(record, f"{kind}_excess", least=0) for kind in ("steady", "growing"))
        if record["family"] not in RESPONSES:
            raise ValueError("its family is unknown")
        return cls(record["family"], link, Scatter(*map(float, excess)))
