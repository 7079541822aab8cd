"""Finding the layers in a file, folder, archive or frame, and opening the one that is wanted."""

import codecs
import os
import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import TypeAlias

import pandas as pd

from geo_regress.errors import DataError, UsageError
from geo_regress.layers.atomic import user_path
from geo_regress.layers.formats import (
    ARCHIVE_SUFFIXES,
    FOLDER_SUFFIXES,
    FOUND_IN_FOLDERS,
    TABLES_IN_FOLDERS,
    archives,
    format_of,
    styles,
)
from geo_regress.layers.formats.frames import FrameSource
from geo_regress.layers.geometry import given_crs
from geo_regress.layers.names import free_name, matching
from geo_regress.layers.source import EmptySourceError, Kept, Openers, ReadOptions, Source
from geo_regress.notes import Note, listing

Data: TypeAlias = str | os.PathLike[str] | pd.DataFrame | Kept

_REMOTE = re.compile(r"[a-z][a-z0-9+.-]+:[/\\]|[/\\]vsi\w+[/\\?]", re.IGNORECASE)
_STYLE_TABLES = (styles.TABLE, "qgis_projects")


def open_source(
    data: Data,
    *,
    layer: str | None = None,
    wanted: Sequence[str] = (),
    xy: tuple[str, str] | None = None,
    crs: str | None = None,
    encoding: str | None = None,
    decimal: str | None = None,
) -> Source:
    """Open a layer and read its schema. Of several, the only one with all `wanted` fields."""
    sources = open_layers(data, layer, ReadOptions(xy, crs, encoding, decimal))
    if len(sources) == 1:
        return next(iter(sources.values()))
    suitable = [
        name
        for name, source in sources.items()
        if all(matching(source.fields, field) for field in wanted)
    ]
    if len(suitable) != 1:
        hint = ""
        if not suitable:
            hint = f" None has all of the fields {listing(wanted, 10)}."
        elif len(suitable) < len(sources):
            hint = f" The model's fields are in {listing(suitable, 30)}."
        raise DataError(
            f"{data} has several layers: {listing(sources, 30)}.{hint} Name one with --layer."
        )
    source = sources[suitable[0]]
    note = Note(f"Used the layer {suitable[0]}, the only one with the model's fields.")
    return source.changed(notes=(*source.notes, note))


def open_layers(data: Data, layer: str | None, options: ReadOptions) -> dict[str, Source]:
    """The layer named, or else every layer of `data` but empty sheets and tables of styles."""
    _check_options(options)
    if isinstance(data, pd.DataFrame):
        if layer is not None:
            raise UsageError("layer= picks a layer from a file, and does not apply to a DataFrame.")
        source = FrameSource(data, options)
        return {source.name: source}
    if isinstance(data, Kept):
        return {data.source.name: data.current()}
    path = _local_path(data)
    with _readable(path):
        openers = _layers_in(path, options)
        if not openers:
            raise DataError(f"{path} holds no layer or table that can be read. Check its name.")
        if layer is None:
            names = [name for name in openers if name not in _STYLE_TABLES] or list(openers)
        elif len(names := matching(openers, layer)) != 1:
            raise DataError(
                f"{path} has no layer '{layer}'. Give --layer one of: {listing(openers, 30, 'or')}."
            )
        return _open_each({name: openers[name] for name in names})


def _open_each(openers: Openers) -> dict[str, Source]:
    """One layer that cannot be read does not stand in the way of the others."""
    sources, errors, skipped = {}, [], []
    for name, opener in openers.items():
        try:
            sources[name] = opener()
        except DataError as error:
            errors.append(error)
            if not isinstance(error, EmptySourceError):
                skipped.append(Note(f"Passed over the layer {name}. {error}"))
    if not sources:
        raise errors[0]
    return {name: each.changed(notes=(*each.notes, *skipped)) for name, each in sources.items()}


@contextmanager
def _readable(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise DataError(
            f"Cannot read {path}: {error.strerror or error}. Check its name and permissions."
        ) from error


def _check_options(options: ReadOptions) -> None:
    if options.crs is not None:
        given_crs(options.crs)
    if options.xy is not None and (isinstance(options.xy, str) or len(options.xy) != 2):
        raise UsageError("--xy takes two fields: x or longitude, then y or latitude.")
    if options.encoding is not None:
        try:
            "".encode(codecs.lookup(options.encoding).name)
        except LookupError:
            raise UsageError(
                f"--encoding {options.encoding} is not known. Try cp1252, utf-8 or utf-16."
            ) from None


def _local_path(data: object) -> Path:
    if not isinstance(data, str | os.PathLike):
        raise UsageError(f"Give a path or a DataFrame as the data, not a {type(data).__name__}.")
    if _REMOTE.match(os.fspath(data)):
        raise DataError(f"{data} is not a local file. Download it, and give its path.")
    path = user_path(data).absolute()
    with _readable(path):
        if not os.fspath(data) or not path.exists():
            raise DataError(f"{data} does not exist. Check its name and folder.")
        if not (path.is_file() or path.is_dir()):
            raise DataError(f"{data} is not an ordinary file. Save the data, and give its path.")
    return path


def _layers_in(path: Path, options: ReadOptions) -> Openers:
    if path.is_dir() and path.suffix.lower() not in FOLDER_SUFFIXES:
        return _layers_in_folder(path, sorted(path.iterdir()), options)
    if path.suffix.lower() in ARCHIVE_SUFFIXES:
        return _layers_in_archive(path, options)
    openers: Openers = format_of(path).module.layers_in(path, options)
    return openers


def _layers_in_archive(archive: Path, options: ReadOptions) -> Openers:
    unpacked = archives.unpack(archive)

    def open_member(opener: Callable[[], Source]) -> Source:
        return opener().changed(path=archive, unpacked=unpacked)

    members = _layers_in_folder(unpacked.folder, sorted(unpacked.folder.rglob("*")), options)
    return {name: partial(open_member, opener) for name, opener in members.items()}


def _layers_in_folder(folder: Path, paths: Sequence[Path], options: ReadOptions) -> Openers:
    """The layers among `paths`; plain tables only if there is nothing else."""
    visible = [
        path
        for path in paths
        if not any(part.startswith((".", "__MACOSX")) for part in path.relative_to(folder).parts)
    ]
    for suffixes in (FOUND_IN_FOLDERS, TABLES_IN_FOLDERS):
        openers: Openers = {}
        for path in visible:
            if path.suffix.lower() in suffixes:
                for name, opener in _layers_in(path, options).items():
                    place = (path.relative_to(folder).parent / name).as_posix()
                    openers[free_name(place, openers) if name in openers else name] = opener
        if openers:
            return openers
    return {}
