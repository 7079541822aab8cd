"""explore: a layer's fields described before a fit."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import Any

from geo_regress.api.pages import FilePath, Page
from geo_regress.layers import Inputs, Source, inputs_of
from geo_regress.notes import progress
from geo_regress.options import SpatialOptions
from geo_regress.outputs.summaries.explore import exploration_record, exploration_summary
from geo_regress.problem.problem import open_data
from geo_regress.tasks.explore import Findings, explore_fields


@dataclass(frozen=True, repr=False, eq=False)
class Exploration(Findings):
    """A layer's fields, described. Print it for the summary."""

    _source: Source = field(kw_only=True)
    _inputs: Inputs = field(kw_only=True)

    def __repr__(self) -> str:
        return exploration_summary(self)

    def _repr_html_(self) -> str:
        from geo_regress.outputs.report.explore import exploration_notebook

        return exploration_notebook(self)

    def to_dict(self) -> dict[str, Any]:
        """What `--json` prints, without its `summary`."""
        return exploration_record(self)

    def report(self, path: FilePath, *, overwrite: bool = False, **options: Any) -> Path:
        """Save maps and charts as one offline page. Takes context, basemap and open."""
        from geo_regress.outputs.report.explore import exploration_page

        progress.info("Writing the report")
        page = Page.plan(self._source, self.options.get("where"), options)
        render = partial(exploration_page, self, options=page.spelled)
        return page.save(render, path, overwrite, self._inputs, self.places.labels)


@dataclass(frozen=True)
class Survey:
    """An exploration that is checked and ready to run, so that its page can be checked first."""

    source: Source
    fields: list[str]
    options: SpatialOptions

    @classmethod
    def plan(cls, data: Any, fields: str | Sequence[str], keywords: Mapping[str, Any]) -> "Survey":
        options = SpatialOptions.from_keywords(keywords)
        names = [fields] if isinstance(fields, str) else list(map(str, fields))
        return cls(open_data(data, options, [*names, *options.named_fields()]), names, options)

    @property
    def inputs(self) -> Inputs:
        return inputs_of(self.source, self.options)

    def run(self) -> Exploration:
        findings = explore_fields(self.source, self.fields, self.options)
        return Exploration(**vars(findings), _source=self.source, _inputs=self.inputs)


def explore(data: Any, fields: str | Sequence[str] | None = None, **options: Any) -> Exploration:
    """Distributions, nulls, correlations, Moran's I and transforms worth trying.

    data: A path, a GeoDataFrame or a DataFrame.
    fields: The fields to describe. Default: all that a model could use.
    options: The input and neighbour options of the models, such as layer, where and weights.
    """
    return Survey.plan(data, () if fields is None else fields, options).run()
