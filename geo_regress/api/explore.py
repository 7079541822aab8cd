"""explore: a layer's fields described before a fit."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import Any, Self, Unpack

from geo_regress.api.documenting import takes
from geo_regress.api.keywords import PageKeywords, SpatialKeywords
from geo_regress.api.pages import FilePath, Page
from geo_regress.api.running import View
from geo_regress.journal import step
from geo_regress.layers import Inputs, Source, inputs_of
from geo_regress.notes import Note
from geo_regress.options import PageOptions, SpatialOptions
from geo_regress.outputs.summaries.explore import explore_record, explore_summary
from geo_regress.problem.dataset import Dataset
from geo_regress.tasks.explore import ExploreResult, explore_fields


@dataclass(frozen=True, repr=False, eq=False)
class Exploration(ExploreResult):
    """A layer's fields, described. Print it for the summary.

    Attributes
    ----------
    fields : DataFrame
        A row for each field, with its spread, its shape and Moran's I.
    correlations : DataFrame

    Examples
    --------
    >>> import geo_regress as gr
    >>> found = gr.explore("stores.gpkg", ["sales", "income"])
    >>> found.correlations.shape
    (2, 2)
    """

    _source: Source = field(kw_only=True)
    _inputs: Inputs = field(kw_only=True)

    def __repr__(self) -> str:
        return explore_summary(self)

    def _repr_html_(self) -> str:
        from geo_regress.outputs.report.explore import explore_fragment

        return explore_fragment(self)

    def to_dict(self) -> dict[str, Any]:
        """What `--json` prints, without its `summary`.

        Returns
        -------
        dict

        Examples
        --------
        >>> import geo_regress as gr
        >>> found = gr.explore("stores.gpkg", ["sales", "income"])
        >>> found.to_dict()["layer"]
        'stores'
        """
        return explore_record(self)

    @takes(PageOptions)
    def report(
        self, path: FilePath, *, overwrite: bool = False, **options: Unpack[PageKeywords]
    ) -> Path:
        """Save the maps and charts, as one page that needs no network.

        Parameters
        ----------
        path : str or Path
            The file to write, ending in .html.
        overwrite : bool
            Whether to replace a file that exists.
        **options

        Returns
        -------
        Path

        Examples
        --------
        >>> import geo_regress as gr
        >>> found = gr.explore("stores.gpkg", ["sales", "income"])
        >>> found.report("explore.html").name
        'explore.html'
        """
        from geo_regress.outputs.report.explore import explore_page

        step("Writing the report")
        page = Page.plan(self._source, self.options.get("where"), options)
        render = partial(explore_page, self, options=page.spelled)
        return page.save(render, path, overwrite, self._inputs, self.places.labels)

    def _text(self, view: View) -> str:
        return explore_summary(self, view.written, view.style)

    def _record(self, fields: Mapping[str, str], notes: Sequence[Note]) -> dict[str, Any]:
        return self.to_dict()


@dataclass(frozen=True)
class ExploreJob:
    dataset: Dataset
    fields: list[str]
    options: SpatialOptions

    @classmethod
    def plan(cls, data: Any, fields: str | Sequence[str], keywords: Mapping[str, Any]) -> Self:
        options = SpatialOptions.from_keywords(keywords)
        names = [fields] if isinstance(fields, str) else list(map(str, fields))
        return cls(Dataset.open(data, options, [*names, *options.named_fields()]), names, options)

    @property
    def source(self) -> Source:
        return self.dataset.source

    @property
    def inputs(self) -> Inputs:
        return inputs_of(self.source, self.options)

    def run(self) -> Exploration:
        found = explore_fields(self.dataset, self.fields, self.options)
        return Exploration(**vars(found), _source=self.source, _inputs=self.inputs)


@takes(SpatialOptions)
def explore(
    data: Any, fields: str | Sequence[str] | None = None, **options: Unpack[SpatialKeywords]
) -> Exploration:
    """Distributions, nulls, correlations, Moran's I and transforms worth trying.

    Parameters
    ----------
    data : path, GeoDataFrame, DataFrame or Dataset
        The layer.
    fields : str or list of str, optional
        The fields to describe. Default: all that a model could use.
    **options

    Returns
    -------
    Exploration

    Examples
    --------
    >>> import geo_regress as gr
    >>> found = gr.explore("stores.gpkg", ["sales", "income"])
    >>> list(found.fields.index)
    ['sales', 'income']
    """
    return ExploreJob.plan(data, () if fields is None else fields, options).run()
