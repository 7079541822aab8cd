"""Fit: a Result with one-line methods."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pandas as pd

from geo_regress import layers
from geo_regress.api.layer_result import LayerResult
from geo_regress.api.pages import FilePath, check_output
from geo_regress.errors import DataError
from geo_regress.models.protocols import Fitted
from geo_regress.neighbours.exchange import to_graph
from geo_regress.outputs import records
from geo_regress.outputs.summaries.fit import summary
from geo_regress.problem.problem import Problem

if TYPE_CHECKING:
    from geo_regress.api.predict import Model, Prediction


@dataclass(frozen=True, repr=False, eq=False)
class Fit(LayerResult):
    """A fitted model. Print it for the summary."""

    _problem: Problem = field(kw_only=True)
    _fitted: Fitted = field(kw_only=True)

    def __repr__(self) -> str:
        return summary(self)

    def summary(self, full: bool = False) -> str:
        """The summary as text. With `full`, it has every figure and table."""
        return summary(self, full=full)

    def explain(self) -> pd.DataFrame:
        """For each feature: observed, expected, each term's contribution, and its neighbours."""
        return records.explanation_table(self)

    def to_dict(self) -> dict[str, Any]:
        """What `--json` prints, without its `summary`."""
        return records.result_record(self, {})

    def to_graph(self) -> Any:
        """The neighbours that were used, as a libpysal Graph on the features' ids."""
        if self._problem.neighbours is None:
            raise DataError("The layer has no geometry, so there are no neighbours.")
        return to_graph(self._problem.neighbours.matrix, self._problem.sample.ids)

    def to_model(self) -> "Model":
        """The fitted model apart from its layer, as `load_model` would return it."""
        from geo_regress.api.predict import Model
        from geo_regress.models.saved import SavedModel

        frames = {
            name: each
            for name, each in self._problem.options.with_
            if isinstance(each, pd.DataFrame)
        }
        return Model(
            **vars(SavedModel.of(self._problem, self._fitted)), _frames=frames, _inputs=self._inputs
        )

    def predict(self, data: Any = None, **options: Any) -> "Prediction":
        """Estimates for a layer, a frame or a dict of values; by default, for the fitted layer."""
        if data is None:
            data, own = self._problem.source, self._problem.options
            options = {"weights": own.weights, "weights_id": own.weights_id, **options}
        return self.to_model().predict(data, **options)

    def save_model(self, path: FilePath, *, overwrite: bool = False) -> Path:
        """Save the model as JSON, for `load_model`, `predict` and `compare`."""
        return self.to_model().save(path, overwrite=overwrite)

    def save_weights(self, path: FilePath, *, overwrite: bool = False) -> Path:
        """Save the neighbours as .gal or .gwt, or with `weights_id` as ArcGIS's .swm or .dbf."""
        from geo_regress.neighbours.weight_files import SAVED_SUFFIXES, write_weights
        from geo_regress.problem.links import weights_to_save

        path = check_output(self._inputs, path, SAVED_SUFFIXES, overwrite)
        problem = self._problem
        weights, notes = weights_to_save(
            problem.layer, problem.sample.used, problem.neighbours, problem.options, path
        )
        with layers.delivering() as delivery, layers.replacing(path, overwrite=overwrite) as staged:
            write_weights(weights, staged, problem.layer.name)
            delivery.notes += notes
        return path

    def save_coefficients(self, path: FilePath, *, overwrite: bool = False) -> Path:
        """Save the coefficients as CSV."""
        return self._save_table(self.coefficients, path, overwrite)

    def save_diagnostics(self, path: FilePath, *, overwrite: bool = False) -> Path:
        """Save the whole-model figures and the checks as CSV."""
        return self._save_table(records.diagnostics_table(self), path, overwrite)

    def _save_table(self, table: pd.DataFrame, path: FilePath, overwrite: bool) -> Path:
        path = check_output(self._inputs, path, ".csv", overwrite)
        layers.write_table(table, path, overwrite=overwrite)
        return path
