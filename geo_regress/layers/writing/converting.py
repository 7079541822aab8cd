"""A copy in another format, through Arrow, which keeps the types that pandas would change."""

from dataclasses import replace
from pathlib import Path

import pandas as pd
import pyarrow as pa

from geo_regress.layers.columns import with_columns
from geo_regress.layers.formats import Format, format_of
from geo_regress.layers.formats.copying import Copy, with_ids
from geo_regress.layers.geometry import to_wkb
from geo_regress.layers.layer import Layer
from geo_regress.layers.names import distinct_names
from geo_regress.layers.source import Source
from geo_regress.layers.writing.adapting import adapt_types
from geo_regress.layers.writing.new_fields import NewFields, name_columns
from geo_regress.notes import Note, listing


def convert(
    layer: Layer, source: Source, new: NewFields, output: Path, overwrite: bool
) -> tuple[dict[str, str], list[Note]]:
    """Write `output`. Gives the new fields' names as written, and what could not be kept."""
    kind = format_of(output)
    copy = _gather(layer, source, output, kind)
    copy.overwrite = overwrite
    limit = kind.name_bytes
    protected = list(new.protected)
    if kind.folds_names:
        protected += [renamed for old, renamed in _rename(copy, limit) if old in new.protected]
    named = name_columns(
        replace(new, protected=protected), copy.table.column_names, [copy.id_name], limit
    )
    copy.table = (
        with_columns(copy.table, named.columns)
        if len(copy.table.columns)
        else pa.table(named.columns)
    )
    if kind.lacks is not None:
        copy.table, notes = adapt_types(copy.table, kind)
        copy.notes += notes
    copy.style = new.style_for(output, named.names)
    source.require_untouched()
    kind.module.write_copy(copy, source)
    return named.names, [*named.notes, *copy.notes]


def _gather(layer: Layer, source: Source, output: Path, kind: Format) -> Copy:
    contents = source.read_for_copy(times_as_text=not kind.has_times)
    wkb, shapes, crs = contents.wkb, layer.stored_geometry, source.crs or layer.crs
    if wkb is None and shapes is not None:
        wkb = to_wkb(shapes)
    elif wkb is not None and source.options.xy:  # The stored geometry is the one to keep.
        shapes, crs = source.load([])[1], source.crs
    stored_ids = contents.ids if source.path and contents.ids.dtype.kind == "i" else None
    copy = Copy(contents.table, wkb, shapes, crs, output, stored_ids, "", list(contents.changes))

    metadata = {f.name: f.metadata or {} for f in contents.table.schema}
    if coded := [name for name, keys in metadata.items() if b"GDAL:OGR:domain_name" in keys]:
        copy.note(f"The values of {listing(coded)} were kept, but not their domains.")
    aliased = [name for name, keys in metadata.items() if b"GDAL:OGR:alternative_name" in keys]
    if aliased and not kind.has_aliases:
        copy.note(f"This format cannot keep the aliases of {listing(aliased)}.")

    if kind.has_ids:
        copy.id_name = copy.free(source.id_name or "fid")
    elif stored_ids is not None and _ids_need_a_field(source, stored_ids):
        name = copy.free(source.id_name or "fid")
        copy.table = with_ids(copy.table, name, stored_ids)
        copy.note(f"The feature ids are in the field {name}.")
    return copy


def _ids_need_a_field(source: Source, ids: pd.Index) -> bool:
    """Not if they only count the features, or are in a field already."""
    if source.id_name:
        return source.id_name not in source.fields
    return not any(ids.equals(pd.RangeIndex(first, first + len(ids))) for first in (0, 1))


def _rename(copy: Copy, limit: int | None) -> list[tuple[str, str]]:
    """Make names fit, and differ in more than letter case. Gives the old and new of each."""
    old = copy.table.column_names
    # GeoJSON's feature ids arrive as a field called id, which gives way to the user's own ID.
    in_turn = sorted(old, key=lambda name: name == "id")
    chosen = distinct_names([name.strip() or "field" for name in in_turn], limit)
    names = [chosen[in_turn.index(name)] for name in old]
    fields = list(map(pa.Field.with_name, copy.table.schema, names))
    copy.table = pa.table(copy.table.columns, schema=pa.schema(fields))
    changed = [pair for pair in zip(old, names, strict=True) if pair[0] != pair[1]]
    if changed:
        pairs = [f"{before} to {after}" for before, after in changed]
        copy.note(f"To suit this format, renamed {listing(pairs, 30)}.")
    return changed
