"""Saving a map or a report: its backdrop, its file, and the browser."""

import tempfile
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from functools import partial
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd
import shapely
from pyproj import CRS

from geo_regress import layers
from geo_regress.errors import DataError, UsageError
from geo_regress.journal import step, tell
from geo_regress.layers import Inputs
from geo_regress.layers.names import matching
from geo_regress.layers.opening import open_layers
from geo_regress.layers.source import Kept, ReadOptions
from geo_regress.notes import Note, listing
from geo_regress.options import PageOptions

if TYPE_CHECKING:
    from geo_regress.outputs.map import Backdrop
    from geo_regress.outputs.map.basemap import Basemap

FilePath = str | PathLike[str]
Render = Callable[["Backdrop"], str]


@dataclass(frozen=True, eq=False)
class Context:
    """One value of `context`, once it is read."""

    given: str | None
    """The path or layer name. None for a GeoDataFrame."""
    layers: tuple[tuple[str, np.ndarray, CRS | None], ...]
    inputs: Inputs


@dataclass(frozen=True, eq=False)
class Page:
    """The checked options of a page, with each context layer read."""

    options: PageOptions
    basemap: "Basemap | None" = None

    @classmethod
    def plan(cls, source: layers.Source, where: str | None, keywords: Mapping[str, Any]) -> "Page":
        options = PageOptions.from_keywords(keywords)
        basemap = None
        if options.basemap or options.basemap_attribution:
            from geo_regress.outputs.map.basemap import choose_basemap

            basemap = choose_basemap(options.basemap, options.basemap_attribution)
        context = tuple(
            each if isinstance(each, Context) else _read_context(source, where, each)
            for each in options.context
        )
        return cls(replace(options, context=context), basemap)

    @property
    def inputs(self) -> layers.Inputs:
        return tuple(place for each in self.options.context for place in each.inputs)

    @property
    def backdrop(self) -> "Backdrop":
        from geo_regress.outputs.map import Backdrop

        context = tuple(layer for each in self.options.context for layer in each.layers)
        return Backdrop(context, self.basemap)

    @property
    def spelled(self) -> dict[str, Any]:
        """The options that a command would need to make the same page."""
        context = tuple(each.given for each in self.options.context if each.given)
        basemap = getattr(self.options.basemap, "name", self.options.basemap)
        return {
            "context": context or None,
            "basemap": basemap or None,
            "basemap_attribution": self.options.basemap_attribution,
        }

    def save(
        self,
        render: Render,
        path: FilePath,
        overwrite: bool,
        inputs: layers.Inputs,
        labels: pd.Series | None = None,
    ) -> Path:
        """`labels` are the names that the page gives its features."""
        path = check_output((*inputs, *self.inputs), path, ".html", overwrite)
        html = render(self.backdrop)
        with layers.delivering() as delivery, layers.replacing(path, overwrite=overwrite) as staged:
            staged.write_text(html, encoding="utf-8", errors="replace")
            delivery.afterwards += [partial(tell, note) for note in self._notes(labels)]
            if self.options.open:
                import webbrowser

                delivery.afterwards.append(partial(webbrowser.open, path.resolve().as_uri()))
        return path

    def _notes(self, labels: pd.Series | None) -> list[Note]:
        notes = list(self.basemap.notes if self.basemap else ())
        if labels is None:
            return notes
        message = f"The page names features by the field {labels.name}; --label none uses ids."
        return [Note(message), *notes]

    def preview(self, render: Render) -> None:
        """Save to a temporary folder, which has to outlive this process for the browser's sake."""
        self.save(render, Path(tempfile.mkdtemp(prefix="geo-regress-")) / "page.html", False, ())


def save_plain_page(
    render: Callable[[], str], inputs: Inputs, path: FilePath, overwrite: bool, open: bool
) -> Path:
    """For a report that has no map."""
    step("Writing the report")
    return Page(PageOptions(open=open)).save(lambda _backdrop: render(), path, overwrite, inputs)


def check_output(
    inputs: layers.Inputs, path: FilePath, suffix: str | tuple[str, ...], overwrite: bool
) -> Path:
    """The path of a page or table, once it is known that it can be written."""
    path, suffixes = layers.user_path(path), (suffix,) if isinstance(suffix, str) else suffix
    if {".htm": ".html"}.get(path.suffix.lower(), path.suffix.lower()) not in suffixes:
        raise UsageError(
            f"Cannot write {path}. End its name with {listing(suffixes, joiner='or')}."
        )
    layers.check_file(path, inputs, overwrite=overwrite)
    return path


def _read_context(source: layers.Source, where: str | None, given: Any) -> Context:
    if isinstance(given, pd.DataFrame | Kept):
        text, found = None, {"Context": layers.open_source(given)}
    elif isinstance(given, str | PathLike):
        text = str(given)
        found = _find_layers(source, text)
    else:
        raise UsageError(
            f"Give a path, a layer name or a GeoDataFrame as context, not a {type(given).__name__}."
        )
    # What --where keeps out of the page must not come back in as its backdrop.
    read = {
        name: layers.read_layer(source, [], where, label="none")
        if each.is_same_layer(source)
        else layers.read_layer(each, [], label="none")
        for name, each in found.items()
    }
    drawable = tuple(
        (name, layer.geometry[layer.selected], layer.crs)
        for name, layer in read.items()
        if layer.geometry is not None and shapely.get_num_coordinates(layer.geometry).any()
    )
    if not drawable:
        raise DataError(
            f"--context {text or 'table'} has no geometry to draw. Choose another layer."
        )
    return Context(text, drawable, layers.inputs_of(*found.values()))


def _find_layers(source: layers.Source, text: str) -> dict[str, layers.Source]:
    """A layer of the input file by its name, or else every layer of the file at this path."""
    siblings: dict[str, layers.Source] = {}
    if source.path is not None and Path(text).name == text:
        own = ReadOptions(crs=source.options.crs, encoding=source.options.encoding)
        siblings = open_layers(source.path, None, own)
    if len(names := matching(siblings, text)) == 1:
        return {names[0]: siblings[names[0]]}
    if len(siblings) > 1 and not layers.user_path(text).exists():
        others = listing([name for name in siblings if name != source.name], 30, "or")
        raise DataError(
            f"--context {text} is neither a file nor a layer of the input. Give a path, {others}."
        )
    return open_layers(text, None, ReadOptions())
