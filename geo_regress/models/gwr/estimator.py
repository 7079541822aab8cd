"""A local model's estimates anywhere: each term's kernel is laid over the new place."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, ClassVar, Self

import numpy as np

from geo_regress.errors import DataError
from geo_regress.models.gwr.setup import Setup, cloud_of
from geo_regress.models.protocols import Change, Columns, Target, saved_array, with_bounds
from geo_regress.models.shared.scale import PLAIN, ResponseScale
from geo_regress.neighbours.anchors import Anchors
from geo_regress.neighbours.sites import Sites
from geo_regress.notes import Note, Noted, count
from geo_regress.stats.gwr.cloud import spatial_order
from geo_regress.stats.gwr.fit import LocalFit
from geo_regress.stats.gwr.kernels import SHAPES, Kernel
from geo_regress.stats.gwr.model import Basis, LocalModel, SingularFit, Solution
from geo_regress.stats.gwr.prediction import Forecast, forecast
from geo_regress.stats.tails import critical_t

# From the nearest fitted feature, as a share of the diagonal of their bounding box.
_FAR = 0.25


@dataclass(frozen=True, eq=False)
class LocalEstimator:
    kind: ClassVar[str] = "local"
    scale: ClassVar[ResponseScale] = PLAIN

    anchors: Anchors
    """In the model's order."""
    model: LocalModel
    partials: np.ndarray
    """For each smoother, the response less all other terms."""
    shared: np.ndarray
    """The working coefficients of the global columns."""
    typical: np.ndarray
    """The mean coefficients, for a feature with no place."""
    typical_root: np.ndarray
    """R, where R'R × `variance` is their covariance at an unknown place."""
    variance: float
    df: float
    """0 for an estimator that gives no bounds."""

    @classmethod
    def without_bounds(cls, setup: Setup, model: LocalModel, solution: Solution) -> Self:
        partials = np.hstack([solution.partial(model.basis, group) for group in model.basis.groups])
        anchors = Anchors(Sites(model.cloud.points, setup.sites.ground))
        typical = model.basis.coefficients(solution).mean(axis=0)
        root = np.zeros((0, len(typical)))
        return cls(anchors, model, partials, solution.shared[:, 0], typical, root, 0, 0)

    @classmethod
    def of(cls, setup: Setup, fit: LocalFit) -> Self:
        bare = cls.without_bounds(setup, fit.selection.model, fit.solution)
        between = (fit.coefficients - bare.typical) / (len(fit.residuals) * fit.variance) ** 0.5
        root = np.asarray(np.linalg.qr(np.vstack([between, fit.inference.mean_root.T]), mode="r"))
        return replace(bare, typical_root=root, variance=fit.variance, df=fit.df)

    def predict(self, target: Target, level: float) -> Noted[Columns]:
        found, is_far, notes = self._forecast(target, target.predictors.matrix)
        estimated = found.values + target.predictors.offset
        if not self.df:
            return Noted({"estimated": estimated}, notes)
        uncertainty, critical = self.variance * found.variances, critical_t(level, self.df)
        return Noted(
            with_bounds(estimated, uncertainty, self.variance, critical) | {"is_far": is_far}, notes
        )

    def change(self, before: Target, after: Target, level: float) -> Noted[Change]:
        found, _, notes = self._forecast(
            after, after.predictors.matrix - before.predictors.matrix, True
        )
        each = found.values + after.predictors.offset - before.predictors.offset
        margins = self._margin(level, found.variances)
        return Noted(
            Change.within(each, margins, self._margin(level, found.variance_of_mean)), notes
        )

    def _margin(self, level: float, variances: Any) -> Any:
        return critical_t(level, self.df) * np.sqrt(self.variance * variances)

    def _forecast(
        self, target: Target, matrix: np.ndarray, with_mean: bool = False
    ) -> tuple[Forecast, np.ndarray, tuple[Note, ...]]:
        places = target.rows.placed
        rows, points = self.anchors.locate(places) if places else ((), ())
        if not len(rows):
            raise DataError(
                "A local model needs to know where each feature is, and none here has a place. "
                f"{target.rows.layer.xy_advice}"
            )
        rows, points, unplaced = np.asarray(rows), np.asarray(points), len(matrix) - len(rows)
        is_far = np.zeros(len(matrix), bool)
        is_far[rows] = self._is_far(points)
        values = matrix @ self.typical
        variances = np.sum((matrix @ self.typical_root.T) ** 2, axis=1)
        rows, points = rows[~is_far[rows]], points[~is_far[rows]]
        found = Forecast(np.zeros(0), np.zeros(0), 0, 0)
        if len(rows):
            rows = rows[order := spatial_order(points)]
            found = self._by_kernel(points[order], matrix[rows], with_mean)
        remarks = {
            "The mean coefficients are used for {} with no place.": unplaced,
            "The mean coefficients are used for {} far from all fitted ones.": int(is_far.sum()),
            "The kernel was widened for {} with too few fitted neighbours.": found.widened,
        }
        notes = tuple(
            Note(text.format(count(size, "feature"))) for text, size in remarks.items() if size
        )
        # The errors of features with no place may all go the same way.
        total = len(rows) * found.variance_of_mean**0.5 + np.delete(variances**0.5, rows).sum()
        values[rows], variances[rows] = found.values, found.variances
        return Forecast(values, variances, (total / len(matrix)) ** 2, found.widened), is_far, notes

    def _is_far(self, points: np.ndarray) -> np.ndarray:
        """So far off, the effects at the region's edge say no more than its average ones do."""
        distances = self.anchors.sites.tree.query(points, workers=-1)[0]
        return np.asarray(
            distances > _FAR * np.linalg.norm(np.ptp(self.model.cloud.points, axis=0))
        )

    def _by_kernel(self, points: np.ndarray, matrix: np.ndarray, with_mean: bool) -> Forecast:
        try:
            return forecast(
                self.model, self.partials, self.shared, points, matrix, self.df > 0, with_mean
            )
        except (SingularFit, np.linalg.LinAlgError):
            raise DataError(
                "The model is damaged: its own features cannot be fitted at its bandwidth. "
                "Fit and save it again."
            ) from None

    def estimates(self) -> np.ndarray:
        return np.r_[self.typical, 0, 0]

    def record(self) -> dict[str, Any]:
        model = self.model
        return {
            "kernel": model.kernel.shape,
            "is_adaptive": model.kernel.is_adaptive,
            "bandwidths": list(model.bandwidths),
            "local_columns": list(model.basis.local),
            "shared": self.shared,
            "typical": self.typical,
            "typical_root": self.typical_root,
            "variance": self.variance,
            "df": self.df,
            "anchors": self.anchors.record(),
            "matrix": model.basis.matrix,
            "partials": self.partials,
        }

    @classmethod
    def from_record(cls, record: Mapping[str, Any], columns: int) -> Self:
        anchors = Anchors.from_record(record["anchors"])
        n, kernel = len(anchors.sites), Kernel(record["kernel"], record["is_adaptive"])
        local: Sequence[int] = sorted({range(columns)[j] for j in record["local_columns"]})
        bandwidths = saved_array(
            record, "bandwidths", -1, least=kernel.is_adaptive is True or 1e-300
        )
        is_too_wide = kernel.is_adaptive and bandwidths.max(initial=0) > n
        if is_too_wide or not (local and len(bandwidths) in (1, len(local))):
            raise ValueError("its bandwidths do not suit its formula")
        if not (kernel.shape in SHAPES and isinstance(kernel.is_adaptive, bool)):
            raise ValueError("its kernel is unknown")
        basis = Basis(saved_array(record, "matrix", n, columns), local, len(bandwidths) == 1)
        return cls(
            anchors,
            LocalModel(cloud_of(anchors.sites, np.arange(n)), basis, kernel, bandwidths.tolist()),
            saved_array(record, "partials", n, len(bandwidths)),
            saved_array(record, "shared", columns - len(local)),
            saved_array(record, "typical", columns),
            saved_array(record, "typical_root", columns, columns),
            float(saved_array(record, "variance", least=0)),
            float(saved_array(record, "df", least=1e-300)),
        )
