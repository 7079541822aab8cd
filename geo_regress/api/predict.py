"""`Model`, which is a fit apart from its layer, and its `Prediction` for any features."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, Self, Unpack

import pandas as pd

from geo_regress import layers
from geo_regress.api.documenting import takes
from geo_regress.api.keywords import PredictKeywords
from geo_regress.api.layer_result import LayerResult
from geo_regress.api.pages import FilePath, check_output
from geo_regress.api.running import View
from geo_regress.models.saved import SavedModel, model_record, read_model
from geo_regress.notes import Note
from geo_regress.options import PredictOptions
from geo_regress.outputs import records
from geo_regress.outputs.summaries.predict import predict_record, predict_summary
from geo_regress.problem.dataset import Dataset
from geo_regress.problem.related import run_inputs
from geo_regress.tasks.predict import predict
from geo_regress.tasks.scenario import Application


@dataclass(frozen=True, repr=False, eq=False)
class Prediction(LayerResult):
    """A model's estimates for a layer. Index it for a column of `features`.

    Examples
    --------
    >>> import geo_regress as gr
    >>> fit = gr.ols("stores.gpkg", "sales ~ income")
    >>> prediction = fit.predict({"income": 52000})
    >>> prediction[["estimated", "pred_low", "pred_high"]].shape
    (1, 3)
    """

    def __repr__(self) -> str:
        return predict_summary(self)

    def __getitem__(self, columns: Any) -> Any:
        return self.features[columns]

    def to_dict(self) -> dict[str, Any]:
        """What `--json` prints, without its `summary`.

        Returns
        -------
        dict

        Examples
        --------
        >>> import geo_regress as gr
        >>> fit = gr.ols("stores.gpkg", "sales ~ income")
        >>> prediction = fit.predict({"income": 52000})
        >>> prediction.to_dict()["formula"]
        'sales ~ income'
        """
        return records.plain(self._record({}, ()))

    def _text(self, view: View) -> str:
        return predict_summary(self, full=view.full, written=view.written, style=view.style)

    def _record(self, fields: Mapping[str, str], notes: Sequence[Note]) -> dict[str, Any]:
        return predict_record(self, fields, notes)


@dataclass(frozen=True, repr=False, eq=False)
class Model(SavedModel):
    """A fitted model apart from its layer.

    Examples
    --------
    >>> import geo_regress as gr
    >>> model = gr.ols("stores.gpkg", "sales ~ income").to_model()
    >>> model.fitted_on
    'stores'
    """

    _frames: Mapping[str, Any] = field(default_factory=dict)
    """Measured layers that were given as frames or Datasets, which no file need name."""
    _inputs: layers.Inputs = ()
    """The files that it was fitted to, or loaded from."""

    def __repr__(self) -> str:
        return f"<{self.title}: {self.formula}, fitted to {self.fitted_on}>"

    @takes(PredictOptions)
    def predict(self, data: Any, **options: Unpack[PredictKeywords]) -> Prediction:
        """Estimates for any features, or for a what-if.

        Parameters
        ----------
        data : path, GeoDataFrame, DataFrame, Dataset or dict of values
            The features.
        **options

        Returns
        -------
        Prediction

        Examples
        --------
        >>> import geo_regress as gr
        >>> model = gr.ols("stores.gpkg", "sales ~ income").to_model()
        >>> len(model.predict({"income": [40000, 60000]})["estimated"])
        2
        """
        return PredictJob.plan(self, data, options).run()

    def save(self, path: FilePath, *, overwrite: bool = False) -> Path:
        """Save the model, for `load_model`, `predict` and `compare`.

        Parameters
        ----------
        path : str or Path
            The file to write, ending in .json.
        overwrite : bool
            Whether to replace a file that exists.

        Returns
        -------
        Path

        Examples
        --------
        >>> import geo_regress as gr
        >>> model = gr.ols("stores.gpkg", "sales ~ income").to_model()
        >>> model.save("model.json").name
        'model.json'
        """
        path = check_output(
            layers.inputs_of(self._inputs, *self.layers.values()), path, ".json", overwrite
        )
        text = records.to_readable_json(records.plain(model_record(self, path.absolute().parent)))
        with layers.replacing(path, overwrite=overwrite) as temporary:
            temporary.write_text(text + "\n", encoding="utf-8")
        return path


@dataclass(frozen=True)
class PredictJob:
    model: Model
    dataset: Dataset
    options: PredictOptions

    @classmethod
    def plan(cls, model: Model, data: Any, keywords: Mapping[str, Any]) -> Self:
        options = PredictOptions.from_keywords(keywords)
        if isinstance(data, Mapping):
            is_one_row = all(map(pd.api.types.is_scalar, data.values()))
            source = Dataset.open(pd.DataFrame([data] if is_one_row else data), options).source
            return cls(model, Dataset(source.changed(name="the values given")), options)
        stored = dict(options.field)
        wanted = [stored.get(name, name) for name in model.formula.stored_predictors]
        if not wanted and options.layer is None:
            wanted = model.formula.fields
        return cls(model, Dataset.open(data, options, wanted), options)

    @property
    def source(self) -> layers.Source:
        return self.dataset.source

    @property
    def inputs(self) -> layers.Inputs:
        read = run_inputs(self.source, self.options, self.model.formula)
        return layers.inputs_of(read, self.model._inputs, *self.model.layers.values())

    def run(self) -> Prediction:
        model = replace(self.model, layers={**self.model.layers, **self.model._frames})
        application = Application.read(model, self.dataset, self.options)
        return Prediction(
            **vars(predict(application)), _layer=application.layer, _inputs=self.inputs
        )


def load_model(path: FilePath) -> Model:
    """Open a model that `save_model` wrote. No code in it can run.

    Parameters
    ----------
    path : str or Path
        The .json file.

    Returns
    -------
    Model

    Examples
    --------
    >>> import geo_regress as gr
    >>> path = gr.ols("stores.gpkg", "sales ~ income").save_model("model.json")
    >>> gr.load_model(path)
    <Ordinary least squares: sales ~ income, fitted to stores>
    """
    return Model(**vars(read_model(layers.user_path(path))), _inputs=layers.inputs_of(path))
