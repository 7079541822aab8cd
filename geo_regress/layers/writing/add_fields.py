"""Adding fields to a layer: in place, in a copy, or in a frame."""

import os
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd

from geo_regress.errors import DataError, UsageError
from geo_regress.layers import atomic
from geo_regress.layers.columns import to_pandas
from geo_regress.layers.coordinates import no_geometry_error, placing_fields
from geo_regress.layers.delivery import delivering
from geo_regress.layers.formats import OUTPUT_SUFFIXES, format_of, geopackage
from geo_regress.layers.formats.frames import FrameSource
from geo_regress.layers.layer import Layer
from geo_regress.layers.names import DBF_NAME_BYTES, free_name
from geo_regress.layers.reading import current_source
from geo_regress.layers.source import Additions, Source
from geo_regress.layers.writing.guarding import (
    Inputs,
    Location,
    check_file,
    inputs_of,
    parts_of,
    refuse_over_input,
)
from geo_regress.layers.writing.new_fields import NamedColumns, NewFields, name_columns
from geo_regress.notes import Note, listing


@dataclass(frozen=True)
class Written:
    """What `write_fields` did."""

    path: Path
    names: dict[str, str]
    """From each field's long name to its name as written."""
    notes: tuple[Note, ...]


def check_destination(
    source: Source, output: str | os.PathLike[str] | None, *, overwrite: bool, inputs: Inputs = ()
) -> None:
    """Refuse, before any work, what `write_fields` would refuse. None means in place."""
    if source.path is not None and not source.file.exists():
        raise source.changed_error()
    if output is None:
        _check_in_place(source)
        return
    with atomic.explained(Path(output)):
        _check_copy(source, Path(output), overwrite, inputs)


def _check_in_place(source: Source) -> None:
    remedy = "Write a copy with -o, such as -o results.gpkg."
    if source.path is None:
        raise UsageError(
            "A DataFrame has no file to write in place. Give a path, or use to_geodataframe()."
        )
    if not source.writes_in_place or source.unpacked is not None:
        raise DataError(
            f"{source.path} cannot be changed in place: only GeoPackage, shapefile, GeoParquet "
            f"and GeoJSON files can. {remedy}"
        )
    if not source.keeps_format(source.file):
        raise DataError(
            f"{source.name} is a view or has no integer key, so it cannot take new fields. {remedy}"
        )
    with atomic.explained(source.file):
        if isinstance(source, geopackage.GeoPackageSource):
            atomic.require_writable(source.file)
            geopackage.check_unlocked(source.file)
        else:
            parts = parts_of(source.file)
            _check_free(
                [part for part in parts if part.suffix.lower() == ".dbf" or part == source.file]
            )


def _check_copy(source: Source, output: Path, overwrite: bool, inputs: Inputs) -> None:
    kind = format_of(output)
    remedy = "Use --in-place to add the fields to the input, or give -o another name."
    refuse_over_input(Location(output), inputs_of(source), remedy)
    if output.suffix.lower() not in OUTPUT_SUFFIXES:
        raise UsageError(
            f"Cannot tell a format to write from the name {output.name}. "
            f"End it in {listing(OUTPUT_SUFFIXES, len(OUTPUT_SUFFIXES), 'or')}."
        )
    if kind.needs_geometry and not (source.has_geometry or placing_fields(source)):
        raise no_geometry_error(output, source)
    check_file(output, inputs, overwrite=overwrite)
    if not kind.has_layers:
        _check_free(parts_of(output))
    elif output.exists():
        same = source.keeps_format(output)
        kept = geopackage.layer_names(source.file) if same else [geopackage.name_for(output)]
        geopackage.check_replaceable(output, kept)


def _check_free(parts: list[Path]) -> None:
    for part in parts:
        atomic.require_writable(part)
    with atomic.locked(parts):
        pass


def write_fields(
    layer: Layer,
    new: NewFields,
    output: str | os.PathLike[str] | None,
    *,
    overwrite: bool = False,
    inputs: Inputs = (),
) -> Written:
    """Add fields to the layer's own file, or to a copy in the format that `output` names."""
    check_destination(layer.source, output, overwrite=overwrite, inputs=inputs)
    source = current_source(layer)
    copy = None if output is None else Path(output)
    target = copy or source.file
    with delivering():
        if copy and not source.keeps_format(copy):
            from geo_regress.layers.writing.converting import convert

            names, notes = convert(layer, source, new, copy, overwrite)
            return Written(copy, names, tuple(notes))
        named = name_beside(source, new, short=format_of(target).name_bytes is not None)
        style = new.style_for(copy, named.names)
        additions = Additions(layer.table, named.columns, style, overwrite or copy is None)
        notes = source.add_fields(additions, copy)
    return Written(target, named.names, (*named.notes, *notes))


def name_beside(source: Source, new: NewFields, *, short: bool) -> NamedColumns:
    """The new fields under names that the source has room for; `short` as in a shapefile."""
    reserved = [source.id_name, source.geometry_name]
    return name_columns(new, source.fields, reserved, DBF_NAME_BYTES if short else None)


def to_frame(layer: Layer, new: NewFields) -> pd.DataFrame:
    """All the original fields and the new ones, as a GeoDataFrame if there is geometry."""
    source = current_source(layer)
    if isinstance(source, FrameSource):
        frame = source.frame.copy()
    else:
        frame = to_pandas(source.read_for_copy().table, layer.table.index)
    named = name_columns(new, source.fields, [source.geometry_name])
    for name, column in named.columns.items():
        frame[name] = column.to_pandas().array
    if layer.geometry is None or (isinstance(source, FrameSource) and source.has_geometry):
        return frame
    import geopandas

    geometry_name = free_name("geometry", map(str, frame.columns))
    crs = layer.crs if source.options.xy or source.crs is None else source.crs
    frame[geometry_name] = geopandas.array.from_shapely(np.array(layer.stored_geometry), crs=crs)
    return geopandas.GeoDataFrame(frame, geometry=geometry_name)
