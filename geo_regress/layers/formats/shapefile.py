"""Shapefile: only the .dbf is rewritten; every other part is left alone or copied."""

import filecmp
import os
import re
import shutil
from collections.abc import Sequence
from contextlib import AbstractContextManager
from dataclasses import replace
from functools import partial
from pathlib import Path
from unicodedata import normalize

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
import shapely

from geo_regress.decoding import guess_encoding, guess_in_words
from geo_regress.errors import DataError
from geo_regress.layers import atomic, delivery
from geo_regress.layers.columns import with_columns
from geo_regress.layers.formats import dbf, gdal, styles
from geo_regress.layers.formats.code_pages import declared_encoding, iconv_name
from geo_regress.layers.formats.copying import (
    Copy,
    layer_type,
    required_kinds,
    straighten,
    written_by_gdal,
)
from geo_regress.layers.formats.gdal import GdalSource, Misfits
from geo_regress.layers.geometry import to_wkb
from geo_regress.layers.source import Additions, Contents, Openers, ReadOptions, Source, openers_of
from geo_regress.notes import Note, listing

_STYLES = (".qml", ".qmd", ".sld", ".lyr", ".lyrx")
_PART = re.compile(
    r"\.(shp|shx|dbf|prj|cpg|qpj|cst|dbt|fpt|shp\.xml"
    r"|qix|sbn|sbx|fbn|fbx|ain|aih|ixs|mxs|idm|ind|\w+\.atx)|" + "|".join(map(re.escape, _STYLES))
)
_SHX_HEADER_BYTES = 100


def find_parts(main: Path) -> dict[str, Path]:
    """The parts of a shapefile that exist, by their extension in lower case."""
    if not main.parent.is_dir():
        return {}
    # macOS may list a name in another Unicode form than the one that was typed.
    stem, parts = normalize("NFC", main.stem), {}
    for name in sorted(os.listdir(main.parent)):  # noqa: PTH208
        composed = normalize("NFC", name)
        ending = composed[len(stem) :]
        if composed.lower().startswith(stem.lower()) and _PART.fullmatch(ending.lower()):
            listed = main.with_name(name)
            if _is_same_file(listed, main.with_name(main.stem + ending)):
                parts[ending.lower()] = listed
    if ".idm" not in parts:
        parts.pop(".ind", None)  # Alone, it belongs to a MapInfo table of the same name.
    return parts


def _is_same_file(path: Path, respelled: Path) -> bool:
    """Whether the file system, which may ignore letter case, finds `path` under both names."""
    return respelled.exists() and respelled.samefile(path)


def data_parts(main: Path) -> list[Path]:
    """The .shp, and whatever else of that name a new shapefile would replace or remove."""
    parts = {".shp": main} | find_parts(main)
    return [path for extension, path in parts.items() if extension not in _STYLES]


class DbaseSource(GdalSource):
    """A dBASE table, alone or as a part of a shapefile."""

    holds_one_layer = True

    def parts(self) -> list[Path]:
        return list(find_parts(self.file).values())

    def settle_encoding(self) -> str | None:
        parts = find_parts(self.file)
        table = parts[".dbf"]
        given = self.options.encoding or declared_encoding(table, parts.get(".cpg"))
        self.encoding = given or guess_encoding(dbf.foreign_text(table))
        if not given and self.encoding != "utf-8":
            self.notes += (Note(guess_in_words(self.encoding, self.file.name)),)
        return iconv_name(self.encoding)


class ShapefileSource(DbaseSource):
    suffixes = (".shp",)
    writes_in_place = True

    def __init__(self, file: Path, name: str, options: ReadOptions) -> None:
        if file.is_symlink() and ".shx" not in find_parts(file):
            file = file.resolve()
        check_whole(file)
        super().__init__(file, name, options)

    def read(self, fields: Sequence[str]) -> Contents:
        return _without_overflow(super().read(fields))

    def read_for_copy(self, *, times_as_text: bool = False) -> Contents:
        return _without_overflow(super().read_for_copy())

    def misfits(self, typed: pa.Table, ids: pd.Index) -> Misfits:
        if ids.empty:
            return {}
        as_read = {
            self.fields.index(name): typed[name].cast(pa.float64(), safe=False).to_numpy()
            for name in typed.column_names
            if not pa.types.is_date(typed[name].type)
        }
        found: Misfits = {}
        table = find_parts(self.file)[".dbf"]
        for position, row, text in dbf.words_among_numbers(table, ids.to_numpy(), as_read):
            found.setdefault(self.fields[position], {})[row] = text
        return found

    def add_fields(self, additions: Additions, output: Path | None) -> list[Note]:
        parts = find_parts(self.file)

        def write_table(target: Path) -> None:
            dbf.write_extended(
                parts[".dbf"],
                target,
                self.fields,
                additions.as_read.index.to_numpy(),
                additions.columns,
                self.encoding,
            )

        if output is None:
            with delivery.replacing(parts[".dbf"], overwrite=True, made_from=self) as temporary:
                write_table(temporary)
            return []
        with staging(output, overwrite=additions.overwrite) as staged:
            for extension, part in parts.items():
                if extension == ".dbf":
                    write_table(staged.with_suffix(extension))
                else:
                    shutil.copyfile(part, staged.with_name(staged.stem + extension))
            self.require_untouched()
            styles.put_beside(staged, additions.style)
        return []


def staging(target: Path, *, overwrite: bool) -> AbstractContextManager[Path]:
    """A path at which to write a shapefile's parts aside."""
    return delivery.staging(
        target, partial(_install, target=target, overwrite=overwrite), flushes=False
    )


def _install(staged: Path, target: Path, overwrite: bool) -> None:
    """Move a finished shapefile into place, so that old and new parts can never open together."""
    new, old = find_parts(staged), find_parts(target)
    if not overwrite and not set(old) <= set(_STYLES):
        raise atomic.exists_error(target)
    kept = [e for e, path in old.items() if e in _STYLES and not styles.is_ours(path)]
    stale = [path for extension, path in old.items() if extension not in (*new, *kept)]
    changed = [
        extension
        for extension, path in new.items()
        if extension not in old
        or (extension not in kept and not filecmp.cmp(path, old[extension], shallow=False))
    ]

    def place(extension: str) -> Path:
        spelling = extension.upper() if target.suffix.isupper() else extension
        default = target if extension == ".shp" else target.with_name(target.stem + spelling)
        return old.get(extension, default).resolve()

    if stale or not {".dbf", ".qml"}.issuperset(changed):
        last, leaving = ".shp", [place(".shp")] if ".shp" in old else []  # It also leaves first.
    else:
        last, leaving = ".dbf", []
    others = [extension for extension in changed if extension != last]
    leaving += [place(extension) for extension in others if extension in old]
    for extension in (*others, last):
        atomic.flush(new[extension])  # Only now is it known which parts are needed.
        atomic.inherit_permissions(new[extension], place(extension))
    with (
        atomic.locked(data_parts(target) if overwrite else []),
        atomic.exchanging([*leaving, *stale], [(new[e], place(e)) for e in others]),
    ):
        atomic.move_into_place(new[last], place(last), overwrite=overwrite)


def check_whole(file: Path) -> None:
    """GDAL would read a broken set of parts as fewer features, or as features without geometry."""
    parts = find_parts(file)
    for extension in (".shx", ".dbf"):
        if extension not in parts:
            raise DataError(
                f"{file} lacks its {extension} file. A shapefile is several files with one name: "
                "copy them all into the same folder."
            )
    # Some programs overstate the length in the header, so go by where the index finds the shapes.
    # Each entry is an offset and a length, in 16-bit words; a shape's own header is 4 more.
    words = np.fromfile(parts[".shx"], ">i4")[_SHX_HEADER_BYTES // 4 :].astype(np.int64)
    shapes = len(words) // 2
    ends = words[: 2 * shapes : 2] + words[1::2] + 4
    if file.stat().st_size < 2 * ends.max(initial=0):
        raise DataError(f"{file} is damaged or cut short. Get a complete copy of the shapefile.")
    records = dbf.read_header(parts[".dbf"]).records
    if shapes != records:
        raise DataError(
            f"{file} is damaged: it has {shapes:,} shapes but {records:,} records in its .dbf, so "
            "values cannot be matched to features. Export it again from its origin."
        )


def _without_overflow(contents: Contents) -> Contents:
    """The most negative double, rounded to fit its cell, reads back as minus infinity."""
    table = contents.table
    for position, field in enumerate(table.schema):
        if field.type == pa.float64() and pc.min(table[position]).as_py() == -np.inf:
            column = table[position]
            repaired = pc.if_else(pc.equal(column, -np.inf), np.finfo(float).min, column)
            table = table.set_column(position, field, repaired)
    return replace(contents, table=table)


def layers_in(path: Path, options: ReadOptions) -> Openers:
    """Any of its parts opens a shapefile. A .dbf by itself is a plain table."""
    suffix = path.suffix.lower()
    if main := path if suffix == ".shp" else find_parts(path).get(".shp"):
        return openers_of(ShapefileSource, main, [main.stem], options)
    if suffix == ".dbf":
        return openers_of(DbaseSource, path, [path.stem], options)
    return gdal.layers_in(path, options)


def write_copy(copy: Copy, source: Source) -> None:
    straighten(copy, keep_measures=True)
    kinds = required_kinds(copy, source)
    families = {name.removeprefix("Multi") for name in kinds.names}
    if len(families) > 1 or "GeometryCollection" in families:
        raise DataError(
            f"A shapefile holds one kind of geometry, and this layer has "
            f"{listing(sorted(kinds.names))}. Write a GeoPackage with -o NAME.gpkg."
        )
    if copy.table.num_columns > dbf.MAX_FIELDS:
        raise dbf.no_room_error()
    if len(kinds.names) > 1:
        assert copy.shapes is not None
        kinds = replace(kinds, full_names=frozenset({f"Multi{families.pop()}"}))
        if "MultiPoint" in kinds.names:
            copy.wkb = to_wkb(_as_multipoints(copy.shapes))
    # GDAL rounds to 15 decimal places, so it writes the real fields empty and we fill them in.
    reals = {
        name: column.cast(pa.float64()).combine_chunks()
        for name, column in zip(copy.table.column_names, copy.table.columns, strict=True)
        if pa.types.is_floating(column.type)
    }
    rows, names = len(copy.table), copy.table.column_names
    copy.table = with_columns(copy.table, dict.fromkeys(reals, pa.nulls(rows, pa.float64())))
    with (
        written_by_gdal(
            copy, "ESRI Shapefile", {"ENCODING": "UTF-8"}, layer_type(kinds), reopen=ShapefileSource
        ) as written,
        staging(copy.output, overwrite=copy.overwrite) as staged,
    ):
        for extension, part in find_parts(written).items():
            target = staged.with_name(staged.stem + extension)
            if extension == ".dbf":
                dbf.write_extended(part, target, names, np.arange(rows), reals, "utf-8")
            else:
                shutil.copyfile(part, target)
        styles.put_beside(staged, copy.style)


def _as_multipoints(shapes: np.ndarray) -> np.ndarray:
    parts, owners = shapely.get_parts(shapes, return_index=True)
    return shapely.multipoints(parts, indices=owners, out=np.full(len(shapes), None, dtype=object))
