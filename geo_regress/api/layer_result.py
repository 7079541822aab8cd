"""What can be done with any Result: writing its fields, and its map and report."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, Unpack

import pandas as pd

from geo_regress import layers
from geo_regress.api.documenting import takes
from geo_regress.api.keywords import PageKeywords, WriteKeywords
from geo_regress.api.pages import FilePath, Page, check_output
from geo_regress.checks.verdict import verdict
from geo_regress.errors import UsageError
from geo_regress.journal import step
from geo_regress.notes import listing
from geo_regress.options import PageOptions, WriteOptions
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
        """The finding, and how far to trust it, in a sentence or two.

        Returns
        -------
        str

        Examples
        --------
        >>> import geo_regress as gr
        >>> fit = gr.ols("stores.gpkg", "sales ~ income")
        >>> fit.verdict
        'The model explains ...'
        """
        return verdict(self)

    @takes(WriteOptions)
    def to_geodataframe(self, **options: Unpack[WriteKeywords]) -> pd.DataFrame:
        """The whole layer with the new fields.

        Parameters
        ----------
        **options

        Returns
        -------
        GeoDataFrame
            A DataFrame, for a table with no geometry.

        Examples
        --------
        >>> import geo_regress as gr
        >>> fit = gr.ols("stores.gpkg", "sales ~ income")
        >>> "ols_residual" in fit.to_geodataframe(prefix="ols_")
        True
        """
        return layers.to_frame(self._layer, self._new_fields(options))

    @takes(WriteOptions)
    def write(
        self,
        path: FilePath | None = None,
        *,
        in_place: bool = False,
        overwrite: bool = False,
        **options: Unpack[WriteKeywords],
    ) -> layers.Written:
        """Add the new fields to a copy of the layer, or to the layer's own file.

        Parameters
        ----------
        path : str or Path, optional
            The copy to write. Its suffix chooses the format.
        in_place : bool
            Whether to write to the layer's own file instead.
        overwrite : bool
            Whether to replace a copy that exists.
        **options

        Returns
        -------
        Written
            Its `path`, the `names` that the fields got, and any `notes`.

        Examples
        --------
        >>> import geo_regress as gr
        >>> fit = gr.ols("stores.gpkg", "sales ~ income")
        >>> fit.write("fitted.gpkg").names["residual"]
        'residual'
        """
        if (path is None) != in_place:
            raise UsageError("Give a path for a copy, or in_place=True, but not both.")
        output = None if path is None else layers.user_path(path)
        step("Writing the new fields")
        new_fields = self._new_fields(options)
        return layers.write_fields(
            self._layer, new_fields, output, overwrite=overwrite, inputs=self._inputs
        )

    @takes(WriteOptions)
    def save_columns(
        self,
        path: FilePath,
        *,
        overwrite: bool = False,
        short_names: bool = False,
        **options: Unpack[WriteKeywords],
    ) -> layers.Written:
        """Save the new fields alone, with their style, for a GIS to join by feature id.

        Parameters
        ----------
        path : str or Path
            The file to write, ending in .json.
        overwrite : bool
            Whether to replace a file that exists.
        short_names : bool
            Whether to name the fields as a shapefile needs.
        **options

        Returns
        -------
        Written

        Examples
        --------
        >>> import geo_regress as gr
        >>> fit = gr.ols("stores.gpkg", "sales ~ income")
        >>> fit.save_columns("columns.json").path.name
        'columns.json'
        """
        from geo_regress.outputs.qgis_style import aliases

        path = check_output(self._inputs, path, ".json", overwrite)
        step("Writing the new fields")
        named = layers.name_beside(self._layer.source, self._new_fields(options), short=short_names)
        labels, style = aliases(self, named.names), self._style(named.names)
        with layers.replacing(path, overwrite=overwrite) as temporary:
            text = columns_json(self.features.index, named.columns, labels, style)
            temporary.write_text(text, encoding="utf-8")
        return layers.Written(path, named.names, tuple(named.notes))

    @takes(PageOptions)
    def map(self, **options: Unpack[PageKeywords]) -> "folium.Map":
        """The map, to show in a notebook or to add to.

        Parameters
        ----------
        **options

        Returns
        -------
        folium.Map

        Examples
        --------
        >>> import geo_regress as gr
        >>> fit = gr.ols("stores.gpkg", "sales ~ income")
        >>> fit.map(context="districts")
        <...Map object at ...>
        """
        from geo_regress.outputs.map.page import build_map, map_page

        page = Page.plan(self._layer.source, self._layer.where, options)
        if page.options.open:
            page.preview(partial(map_page, self))
        return build_map(self, page.backdrop)

    @takes(PageOptions)
    def save_map(
        self, path: FilePath, *, overwrite: bool = False, **options: Unpack[PageKeywords]
    ) -> Path:
        """Save the map, as one page that needs no network.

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
        >>> fit = gr.ols("stores.gpkg", "sales ~ income")
        >>> fit.save_map("map.html").name
        'map.html'
        """
        from geo_regress.outputs.map.page import map_page

        step("Drawing the map")
        page = Page.plan(self._layer.source, self._layer.where, options)
        return page.save(partial(map_page, self), path, overwrite, self._inputs, self.places.labels)

    @takes(PageOptions)
    def report(
        self, path: FilePath, *, overwrite: bool = False, **options: Unpack[PageKeywords]
    ) -> Path:
        """Save the report, as one page that needs no network.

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
        >>> fit = gr.ols("stores.gpkg", "sales ~ income")
        >>> fit.report("report.html").name
        'report.html'
        """
        from geo_regress.outputs.report import report_page

        step("Writing the report")
        page = Page.plan(self._layer.source, self._layer.where, options)
        render = partial(report_page, self, options=page.spelled)
        return page.save(render, path, overwrite, self._inputs, self.places.labels)

    def _style(self, names: Mapping[str, str]) -> str | None:
        from geo_regress.outputs.qgis_style import qgis_style

        source = self._layer.source
        # What is written then is the stored geometry, not the points that were modelled.
        return None if source.options.xy and source.has_geometry else qgis_style(self, names)

    def _new_fields(self, keywords: Mapping[str, Any]) -> layers.NewFields:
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
