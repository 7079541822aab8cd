"""Saved models, and their predictions."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import pandas as pd

from geo_regress import layers
from geo_regress.api.layer_result import LayerResult
from geo_regress.api.pages import FilePath, check_output
from geo_regress.models.saved import SavedModel, read_model
from geo_regress.options import PredictOptions
from geo_regress.outputs import records
from geo_regress.outputs.summaries.predict import prediction_record, prediction_summary
from geo_regress.problem.problem import open_data
from geo_regress.problem.related import run_inputs
from geo_regress.tasks.predict import predict
from geo_regress.tasks.scenario import Application


@dataclass(frozen=True, repr=False, eq=False)
class Prediction(LayerResult):
    """A model's estimates for a layer. Index it for a column of `features`."""

    def __repr__(self) -> str:
        return prediction_summary(self)

    def __getitem__(self, columns: Any) -> Any:
        return self.features[columns]

    def to_dict(self) -> dict[str, Any]:
        """What `--json` prints, without its `summary`."""
        return records.plain(prediction_record(self, {}))


@dataclass(frozen=True, repr=False, eq=False)
class Model(SavedModel):
    """A fitted model apart from its layer."""

    _frames: Mapping[str, pd.DataFrame] = field(default_factory=dict)
    """Measured layers that were given as frames, which no file can name."""
    _inputs: layers.Inputs = ()
    """The files that it was fitted to, or loaded from."""

    def __repr__(self) -> str:
        return f"<{self.title}: {self.formula}, fitted to {self.fitted_on}>"

    def predict(self, data: Any, **options: Any) -> Prediction:
        """Estimates for a path, a (Geo)DataFrame or a dict of values."""
        return self.run(*self.plan(data, options))

    def save(self, path: FilePath, *, overwrite: bool = False) -> Path:
        path = check_output(
            layers.inputs_of(self._inputs, *self.layers.values()), path, ".json", overwrite
        )
        text = records.to_readable_json(records.plain(self.record(path.absolute().parent)))
        with layers.replacing(path, overwrite=overwrite) as temporary:
            temporary.write_text(text + "\n", encoding="utf-8")
        return path

    def plan(self, data: Any, keywords: Mapping[str, Any]) -> tuple[layers.Source, PredictOptions]:
        options = PredictOptions.from_keywords(keywords)
        if isinstance(data, layers.Source):
            return data, options
        if isinstance(data, Mapping):
            is_one_row = all(map(pd.api.types.is_scalar, data.values()))
            source = open_data(pd.DataFrame([data] if is_one_row else data), options, [])
            source.name = "the values given"
            return source, options
        stored = dict(options.field)
        wanted = [stored.get(name, name) for name in self.formula.stored_predictors]
        if not wanted and options.layer is None:
            wanted = self.formula.fields
        return open_data(data, options, wanted), options

    def inputs(self, source: layers.Source, options: PredictOptions) -> layers.Inputs:
        read = run_inputs(source, options, self.formula)
        return layers.inputs_of(read, self._inputs, *self.layers.values())

    def run(self, source: layers.Source, options: PredictOptions) -> Prediction:
        model = replace(self, layers={**self.layers, **self._frames})
        application = Application.read(model, source, options)
        inputs = self.inputs(source, options)
        return Prediction(**vars(predict(application)), _layer=application.layer, _inputs=inputs)


def load_model(path: FilePath) -> Model:
    """Open a model that `save_model` wrote. No code in it can run."""
    return Model(**vars(read_model(layers.user_path(path))), _inputs=layers.inputs_of(path))
