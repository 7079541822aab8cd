"""`Fit`, a fitted model with one-line methods, and the job that makes one."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self, Unpack

import pandas as pd

from geo_regress import layers
from geo_regress.api.documenting import takes
from geo_regress.api.keywords import PredictKeywords
from geo_regress.api.layer_result import LayerResult
from geo_regress.api.pages import FilePath, check_output
from geo_regress.api.running import View
from geo_regress.errors import DataError
from geo_regress.formula import Formula
from geo_regress.journal import tell
from geo_regress.models.protocols import Estimate
from geo_regress.neighbours.exchange import to_graph
from geo_regress.notes import Note
from geo_regress.options import ModelKind, ModelOptions, PredictOptions
from geo_regress.outputs import records
from geo_regress.outputs.summaries.fit import summary
from geo_regress.parallel import running_on
from geo_regress.problem.dataset import Dataset
from geo_regress.problem.problem import Problem, prepare
from geo_regress.problem.related import run_inputs
from geo_regress.tasks.fit import fit_problem, spelled_out

if TYPE_CHECKING:
    from geo_regress.api.predict import Model, Prediction


@dataclass(frozen=True, repr=False, eq=False)
class Fit(LayerResult):
    """A fitted model. Print it for the summary. It can be pickled.

    Attributes
    ----------
    coefficients : DataFrame
        A row for each term, with its estimate, standard error, p-value and intervals.
    statistics : dict of float
        Whole-model figures, such as `r2` and `aicc`.
    checks : dict of Check
    features : DataFrame
        A row for each feature of the layer, with its estimate and residual.
    tables : dict of DataFrame
    notes : tuple of Note

    Examples
    --------
    >>> import geo_regress as gr
    >>> fit = gr.ols("stores.gpkg", "sales ~ income")
    >>> list(fit.coefficients.index)
    ['Intercept', 'income']
    """

    _estimate: Estimate = field(kw_only=True)

    def __repr__(self) -> str:
        return summary(self)

    def summary(self, full: bool = False) -> str:
        """The summary as text.

        Parameters
        ----------
        full : bool
            Whether to give every figure and table.

        Returns
        -------
        str

        Examples
        --------
        >>> import geo_regress as gr
        >>> fit = gr.ols("stores.gpkg", "sales ~ income")
        >>> print(fit.summary(full=True))
        Ordinary least squares: ...
        """
        return summary(self, full=full)

    def explain(self) -> pd.DataFrame:
        """For each feature: observed, expected, each term's contribution, and its neighbours.

        Returns
        -------
        DataFrame

        Examples
        --------
        >>> import geo_regress as gr
        >>> fit = gr.ols("stores.gpkg", "sales ~ income")
        >>> "by income" in fit.explain()
        True
        """
        return records.explanation_table(self)

    def to_dict(self) -> dict[str, Any]:
        """What `--json` prints, without its `summary`.

        Returns
        -------
        dict

        Examples
        --------
        >>> import geo_regress as gr
        >>> fit = gr.ols("stores.gpkg", "sales ~ income")
        >>> fit.to_dict()["model"]
        'ols'
        """
        return self._record({}, ())

    def to_graph(self) -> Any:
        """The neighbours that were used, on the features' ids. It needs libpysal.

        Returns
        -------
        libpysal.graph.Graph

        Examples
        --------
        >>> import geo_regress as gr
        >>> fit = gr.ols("stores.gpkg", "sales ~ income")
        >>> fit.to_graph().n == fit.statistics["n"]
        True
        """
        if self._problem.neighbours is None:
            raise DataError("The layer has no geometry, so there are no neighbours.")
        return to_graph(self._problem.neighbours.matrix, self._problem.sample.ids)

    def to_model(self) -> "Model":
        """The fitted model apart from its layer, as `load_model` would return it.

        Returns
        -------
        Model

        Examples
        --------
        >>> import geo_regress as gr
        >>> fit = gr.ols("stores.gpkg", "sales ~ income")
        >>> fit.to_model()
        <Ordinary least squares: sales ~ income, fitted to stores>
        """
        from geo_regress.api.predict import Model
        from geo_regress.models.saved import model_of

        frames = {
            name: each
            for name, each in self._problem.options.with_
            if isinstance(each, pd.DataFrame | Dataset)
        }
        return Model(**vars(model_of(self, self._estimate)), _frames=frames, _inputs=self._inputs)

    @takes(PredictOptions)
    def predict(self, data: Any = None, **options: Unpack[PredictKeywords]) -> "Prediction":
        """Estimates for other features, or for a what-if.

        Parameters
        ----------
        data : path, GeoDataFrame, DataFrame, Dataset or dict of values, optional
            Default: the fitted layer.
        **options

        Returns
        -------
        Prediction

        Examples
        --------
        >>> import geo_regress as gr
        >>> fit = gr.ols("stores.gpkg", "sales ~ income")
        >>> "change" in fit.predict(set="income = income * 1.1").features
        True
        """
        if data is None:
            data, own = self._problem.rows.dataset, self._problem.options
            options.setdefault("weights", own.weights)
            options.setdefault("weights_id", own.weights_id)
        return self.to_model().predict(data, **options)

    def save_model(self, path: FilePath, *, overwrite: bool = False) -> Path:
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
        >>> fit = gr.ols("stores.gpkg", "sales ~ income")
        >>> fit.save_model("model.json").name
        'model.json'
        """
        return self.to_model().save(path, overwrite=overwrite)

    def save_weights(self, path: FilePath, *, overwrite: bool = False) -> Path:
        """Save the neighbours, for GeoDa, R, PySAL or ArcGIS.

        Parameters
        ----------
        path : str or Path
            The file to write, ending in .gal or .gwt, or in ArcGIS's .swm or .dbf.
        overwrite : bool
            Whether to replace a file that exists.

        Returns
        -------
        Path

        Examples
        --------
        >>> import geo_regress as gr
        >>> fit = gr.ols("stores.gpkg", "sales ~ income")
        >>> fit.save_weights("stores.gal").name
        'stores.gal'
        """
        from geo_regress.neighbours.weight_files import SAVED_SUFFIXES, write_weights
        from geo_regress.problem.links import weights_to_save

        path = check_output(self._inputs, path, SAVED_SUFFIXES, overwrite)
        problem = self._problem
        weights, notes = weights_to_save(
            problem.layer, problem.sample.used, problem.neighbours, problem.options, path
        )
        with layers.delivering() as delivery, layers.replacing(path, overwrite=overwrite) as staged:
            write_weights(weights, staged, problem.layer.name)
            delivery.afterwards += [partial(tell, note) for note in notes]
        return path

    def save_coefficients(self, path: FilePath, *, overwrite: bool = False) -> Path:
        """Save the table of coefficients.

        Parameters
        ----------
        path : str or Path
            The file to write, ending in .csv.
        overwrite : bool
            Whether to replace a file that exists.

        Returns
        -------
        Path

        Examples
        --------
        >>> import geo_regress as gr
        >>> fit = gr.ols("stores.gpkg", "sales ~ income")
        >>> fit.save_coefficients("terms.csv").name
        'terms.csv'
        """
        return self._save_table(self.coefficients, path, overwrite)

    def save_diagnostics(self, path: FilePath, *, overwrite: bool = False) -> Path:
        """Save the whole-model figures and the checks.

        Parameters
        ----------
        path : str or Path
            The file to write, ending in .csv.
        overwrite : bool
            Whether to replace a file that exists.

        Returns
        -------
        Path

        Examples
        --------
        >>> import geo_regress as gr
        >>> fit = gr.ols("stores.gpkg", "sales ~ income")
        >>> fit.save_diagnostics("checks.csv").name
        'checks.csv'
        """
        return self._save_table(records.diagnostics_table(self), path, overwrite)

    def _save_table(self, table: pd.DataFrame, path: FilePath, overwrite: bool) -> Path:
        path = check_output(self._inputs, path, ".csv", overwrite)
        layers.write_table(table, path, overwrite=overwrite)
        return path

    @property
    def _problem(self) -> Problem:
        return self._estimate.problem

    def _text(self, view: View) -> str:
        return summary(
            self,
            full=view.full,
            shell=True,
            written=view.written,
            style=view.style,
            hints=view.hints,
        )

    def _record(self, fields: Mapping[str, str], notes: Sequence[Note]) -> dict[str, Any]:
        return records.result_record(self, fields, notes)


@dataclass(frozen=True)
class FitJob:
    kind: ModelKind
    dataset: Dataset
    formula: Formula
    options: ModelOptions

    @classmethod
    def plan(
        cls, kind: ModelKind, data: Any, formula: Formula, keywords: Mapping[str, Any]
    ) -> Self:
        options = kind.options.from_keywords(keywords)
        wanted = [*formula.fields, *options.own_fields(), *options.named_fields()]
        dataset = Dataset.open(data, options, wanted)
        return cls(kind, dataset, *spelled_out(kind, dataset, formula, options))

    @property
    def source(self) -> layers.Source:
        return self.dataset.source

    @property
    def inputs(self) -> layers.Inputs:
        return run_inputs(self.source, self.options, self.formula)

    def problem(self) -> Problem:
        return prepare(self.dataset, self.formula, self.options)

    def run(self) -> Fit:
        with running_on(getattr(self.options, "scheduler", None)):
            result, estimate = fit_problem(self.kind, self.problem())
        layer = estimate.problem.layer
        return Fit(**vars(result), _layer=layer, _inputs=self.inputs, _estimate=estimate)
