"""`search`: every subset of some terms, judged, and the one to prefer."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Self, Unpack

from geo_regress.api.documenting import takes
from geo_regress.api.fit import Fit, FitJob
from geo_regress.api.keywords import OlsKeywords, SearchKeywords
from geo_regress.api.pages import FilePath, save_plain_page
from geo_regress.api.running import View, read_formula
from geo_regress.formula import Formula, parse_formula
from geo_regress.layers import Inputs, Source
from geo_regress.notes import Note
from geo_regress.options import MODELS, OlsOptions, SearchOptions
from geo_regress.outputs.summaries.search import search_record, search_summary
from geo_regress.parallel import running_on
from geo_regress.problem.dataset import Dataset
from geo_regress.problem.related import run_inputs
from geo_regress.tasks.search import SearchResult, search_subsets


@dataclass(frozen=True, repr=False, eq=False)
class Search(SearchResult):
    """The models that a search found. Print it for the summary.

    Attributes
    ----------
    models : DataFrame
        The best of each size, and those that meet every criterion.
    variables, criteria : DataFrame
        How each term, and each criterion, fared over all the models.

    Examples
    --------
    >>> import geo_regress as gr
    >>> found = gr.search("stores.gpkg", "sales ~ income + median_age + parking")
    >>> found.tried
    7
    """

    _dataset: Dataset = field(kw_only=True)
    _inputs: Inputs = field(kw_only=True)

    def __repr__(self) -> str:
        return search_summary(self)

    def _repr_html_(self) -> str:
        from geo_regress.outputs.report.search import search_fragment

        return search_fragment(self)

    def to_dict(self) -> dict[str, Any]:
        """What `--json` prints, without its `summary`.

        Returns
        -------
        dict

        Examples
        --------
        >>> import geo_regress as gr
        >>> found = gr.search("stores.gpkg", "sales ~ income + median_age + parking")
        >>> found.to_dict()["tried"]
        7
        """
        return search_record(self)

    @takes(OlsOptions)
    def fit(self, **options: Unpack[OlsKeywords]) -> Fit:
        """The recommended model, fitted and checked in full.

        Parameters
        ----------
        **options

        Returns
        -------
        Fit

        Examples
        --------
        >>> import geo_regress as gr
        >>> found = gr.search("stores.gpkg", "sales ~ income + median_age + parking")
        >>> found.fit(errors="hc3").model
        'ols'
        """
        formula, keywords = (
            parse_formula(self.recommended["formula"]),
            {**self.fit_options, **options},
        )
        return FitJob.plan(MODELS["ols"], self._dataset, formula, keywords).run()

    def report(self, path: FilePath, *, overwrite: bool = False, open: bool = False) -> Path:
        """Save the findings, as one page that needs no network.

        Parameters
        ----------
        path : str or Path
            The file to write, ending in .html.
        overwrite : bool
            Whether to replace a file that exists.
        open : bool
            Whether to open the page in a browser.

        Returns
        -------
        Path

        Examples
        --------
        >>> import geo_regress as gr
        >>> found = gr.search("stores.gpkg", "sales ~ income + median_age + parking")
        >>> found.report("search.html").name
        'search.html'
        """
        from geo_regress.outputs.report.search import search_page

        return save_plain_page(lambda: search_page(self), self._inputs, path, overwrite, open)

    def _text(self, view: View) -> str:
        return search_summary(self, shell=True, written=view.written, style=view.style)

    def _record(self, fields: Mapping[str, str], notes: Sequence[Note]) -> dict[str, Any]:
        return self.to_dict()


@dataclass(frozen=True)
class SearchJob:
    dataset: Dataset
    formula: Formula
    options: SearchOptions

    @classmethod
    def plan(cls, data: Any, formula: Formula, keywords: Mapping[str, Any]) -> Self:
        options = SearchOptions.from_keywords(keywords)
        wanted = [*formula.fields, *options.named_fields()]
        return cls(Dataset.open(data, options, wanted), formula, options)

    @property
    def source(self) -> Source:
        return self.dataset.source

    @property
    def inputs(self) -> Inputs:
        return run_inputs(self.source, self.options, self.formula)

    def run(self) -> Search:
        with running_on(self.options.scheduler):
            found = search_subsets(self.dataset, self.formula, self.options)
        return Search(**vars(found), _dataset=self.dataset, _inputs=self.inputs)


@takes(SearchOptions)
def search(
    data: Any,
    formula: str | None = None,
    *,
    y: str | None = None,
    x: str | Sequence[str] | None = None,
    **options: Unpack[SearchKeywords],
) -> Search:
    """Fit and judge every subset of some candidate terms.

    Parameters
    ----------
    data : path, GeoDataFrame, DataFrame or Dataset
        The layer.
    formula : str, optional
        The response and every candidate, such as "sales ~ age + log(income) + format".
    y, x : str and list of str, optional
        Instead of a formula, the response and the candidates, taken literally.
    **options

    Returns
    -------
    Search

    Examples
    --------
    >>> import geo_regress as gr
    >>> found = gr.search("stores.gpkg", "sales ~ income + median_age + parking")
    >>> found.recommended["formula"]
    'sales ~ ...'
    """
    return SearchJob.plan(data, read_formula(formula, y, x), options).run()
