"""What can be done with any Result: writing its fields, and its map and report."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pandas as pd

from geo_regress import layers
from geo_regress.api.pages import FilePath, Page, check_output
from geo_regress.checks.verdict import verdict
from geo_regress.errors import UsageError
from geo_regress.notes import listing, progress
from geo_regress.options import WriteOptions
from geo_regress.outputs.records import columns_json
from geo_regress.result import Result

if TYPE_CHECKING:
    import folium


@dataclass(frozen=True, repr=False, eq=False)
class LayerResult(Result):
    """A Result that knows the layer that it is about."""

    _layer: layers.Layer = field(kw_only=True)
    _inputs: layers.Inputs = field(kw_only=True)

    def _repr_html_(self) -> str:
        from geo_regress.outputs.report import notebook_summary

        return notebook_summary(self)

    @property
    def verdict(self) -> str:
        return verdict(self)

    def to_geodataframe(self, **options: Any) -> pd.DataFrame:
        """The whole layer with the new fields. Takes prefix, replace_fields and extra_fields."""
        return layers.to_frame(self._layer, self._new_fields(options))

    def write(
        self,
        path: FilePath | None = None,
        *,
        in_place: bool = False,
        overwrite: bool = False,
        **options: Any,
    ) -> layers.Written:
        """Add the new fields to a copy at `path`, or to the layer's own file."""
        if (path is None) != in_place:
            raise UsageError("Give a path for a copy, or in_place=True, but not both.")
        output = None if path is None else layers.user_path(path)
        progress.info("Writing the new fields")
        new_fields = self._new_fields(options)
        return layers.write_fields(
            self._layer, new_fields, output, overwrite=overwrite, inputs=self._inputs
        )

    def save_columns(
        self, path: FilePath, *, overwrite: bool = False, short_names: bool = False, **options: Any
    ) -> layers.Written:
        """Save the new fields alone as JSON, with their style, for a GIS to join by feature id."""
        from geo_regress.outputs.qgis_style import aliases

        path = check_output(self._inputs, path, ".json", overwrite)
        progress.info("Writing the new fields")
        named = layers.name_beside(self._layer.source, self._new_fields(options), short=short_names)
        labels, style = aliases(self, named.names), self._style(named.names)
        with layers.replacing(path, overwrite=overwrite) as temporary:
            text = columns_json(self.features.index, named.columns, labels, style)
            temporary.write_text(text, encoding="utf-8")
        return layers.Written(path, named.names, tuple(named.notes))

    def map(self, **options: Any) -> "folium.Map":
        """The map, to show in a notebook or to add to. Takes context, basemap and open."""
        from geo_regress.outputs.map.page import build_map, map_page

        page = Page.plan(self._layer.source, self._layer.where, options)
        if page.options.open:
            page.preview(partial(map_page, self))
        return build_map(self, page.backdrop)

    def save_map(self, path: FilePath, *, overwrite: bool = False, **options: Any) -> Path:
        """Save the map as one page that needs no network. Takes context, basemap and open."""
        from geo_regress.outputs.map.page import map_page

        progress.info("Drawing the map")
        page = Page.plan(self._layer.source, self._layer.where, options)
        return page.save(partial(map_page, self), path, overwrite, self._inputs, self.places.labels)

    def report(self, path: FilePath, *, overwrite: bool = False, **options: Any) -> Path:
        """Save the report as one page that needs no network. Takes context, basemap and open."""
        from geo_regress.outputs.report import report_page

        progress.info("Writing the report")
        page = Page.plan(self._layer.source, self._layer.where, options)
        render = partial(report_page, self, options=page.spelled)
        return page.save(render, path, overwrite, self._inputs, self.places.labels)

    def _style(self, names: Mapping[str, str]) -> str | None:
        from geo_regress.outputs.qgis_style import qgis_style

        source = self._layer.source
        # What is written then is the stored geometry, not the points that were modelled.
        return None if source.options.xy and source.has_geometry else qgis_style(self, names)

    def _new_fields(self, keywords: dict[str, Any]) -> layers.NewFields:
        options = WriteOptions.from_keywords(keywords)
        asked = {name.strip().lower() for text in options.extra_fields for name in text.split(",")}
        if unknown := sorted(asked - {"all", *map(str.lower, self.fields)}):
            offered = [name for name, field in self.fields.items() if not field.written]
            raise UsageError(
                f"There is no field '{unknown[0]}' to write. "
                f"Choose from {listing([*offered, 'all'], 99, 'or')}."
            )
        names = [
            n for n, field in self.fields.items() if field.written or asked & {n.lower(), "all"}
        ]
        return layers.NewFields(
            values=self.features[names],
            short_names={name: self.fields[name].short_name for name in names},
            prefix=options.prefix,
            replace=options.replace_fields,
            protected=list(self._layer.table.columns),
            style=self._style,
        )
