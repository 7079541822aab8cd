"""The fields that a model adds, and the names under which they are written."""

import re
from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass
from itertools import count
from pathlib import Path

import pandas as pd
import pyarrow as pa

from geo_regress.errors import UsageError
from geo_regress.layers.formats import format_of
from geo_regress.layers.names import distinct_names, fold, matching, shorten
from geo_regress.notes import Note, listing


@dataclass(frozen=True, eq=False)
class NewFields:
    """Results to attach to a layer."""

    values: pd.DataFrame
    """A row for each feature of the Layer, in its order; columns of numbers or of text."""
    short_names: Mapping[str, str]
    """For shapefiles: at most 10 characters for each column."""
    prefix: str = ""
    replace: bool = False
    protected: Collection[str] = ()
    """Existing fields that are never replaced."""
    style: Callable[[Mapping[str, str]], str | None] | None = None
    """Makes a QGIS style from the names as written."""

    def style_for(self, copy: Path | None, names: Mapping[str, str]) -> str | None:
        """Only a copy is styled, and only in a format whose style QGIS finds by itself."""
        takes_style = copy is not None and format_of(copy).takes_style
        return self.style(names) if self.style and takes_style else None


@dataclass(frozen=True, eq=False)
class NamedColumns:
    columns: dict[str, pa.Array]
    """By name as written."""
    names: dict[str, str]
    """From long name to name as written."""
    notes: list[Note]


def name_columns(
    new: NewFields, existing: Collection[str], reserved: Collection[str], limit: int | None = None
) -> NamedColumns:
    """Choose names of at most `limit` bytes. `reserved` names are neither used nor replaced."""
    _check_prefix(new.prefix, limit)
    long_names = list(new.values.columns)
    stems = [new.prefix + (new.short_names.get(n, n) if limit else n) for n in long_names]
    blocked = {fold(name) for name in (*reserved, *(new.protected if new.replace else existing))}

    def numbered(number: int) -> list[str]:
        suffix = f"_{number}" if number > 1 else ""
        room = limit - len(suffix) if limit else None
        return [name + suffix for name in distinct_names([shorten(s, room) for s in stems], room)]

    number = next(n for n in count(1) if blocked.isdisjoint(map(fold, numbered(n))))
    columns, names, replaced = {}, {}, []
    for long_name, name in zip(long_names, numbered(number), strict=True):
        column = _to_arrow(new.values[long_name])
        if old := matching(existing, name):
            name = old[0]
            replaced.append(name)
        elif column.type == pa.string() and column.null_count == len(column):
            continue
        columns[name], names[long_name] = column, name

    notes = []
    if number > 1:
        clashes = [name for name in numbered(1) if fold(name) in blocked]
        remedy = "" if new.replace else " Use --replace-fields or --prefix to choose otherwise."
        message = f"The layer already has {listing(clashes)}, so the new fields end in _{number}."
        notes.append(Note(message + remedy))
    if replaced:
        notes.append(Note(f"Replaced the old values of {listing(replaced)}."))
    return NamedColumns(columns, names, notes)


def _check_prefix(prefix: str, limit: int | None) -> None:
    if re.search(r"[\x00-\x1f]", prefix):
        raise UsageError("--prefix cannot hold control characters.")
    if limit and not re.fullmatch(r"([A-Za-z]\w{0,7})?", prefix, re.ASCII):
        raise UsageError(
            f"--prefix {prefix} does not suit a shapefile, whose field names have 10 characters. "
            "Use up to 8 plain letters, digits or underscores, starting with a letter."
        )


def _to_arrow(values: pd.Series) -> pa.Array:
    if pd.api.types.is_numeric_dtype(values):
        return pa.array(values.to_numpy(float, na_value=float("nan")), from_pandas=True)
    if values.isna().all():
        return pa.nulls(len(values), pa.string())
    return pa.table({"text": values})["text"].cast(pa.string()).combine_chunks()
