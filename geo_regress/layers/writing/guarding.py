"""The one check that an output replaces no input of its run, and no other output."""

import html
import os
import re
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import NamedTuple

from geo_regress.errors import DataError, UsageError
from geo_regress.layers import atomic
from geo_regress.layers.formats import FOUND_IN_FOLDERS, shapefile
from geo_regress.layers.names import fold
from geo_regress.layers.source import Kept, Source
from geo_regress.options import Options

_IN_VRT = re.compile(r"(?i)<SrcDataSource[^>]*>([^<]*)")


class Location(NamedTuple):
    """A file, or one layer of it."""

    path: Path
    layer: str | None = None

    @classmethod
    def of(cls, given: str | os.PathLike[str]) -> "Location":
        """From PATH or PATH#LAYER. Both a folder and a layer may have # in their names."""
        text = os.path.expanduser(given)  # noqa: PTH111  (Path would respell a layer's name.)
        for end in reversed([at for at, sign in enumerate(f"{text}#") if sign == "#"]):
            if os.path.exists(text[:end]):  # noqa: PTH110  (Path raises for a long text.)
                return cls(Path(text[:end]).absolute(), text[end + 1 :] or None)
        return cls(Path(text).absolute())


Inputs = tuple[Location, ...]


def inputs_of(*things: object) -> Inputs:
    """The files behind sources, paths, sets of options and sequences of those."""
    found: list[Location] = []
    for thing in things:
        if isinstance(thing, Location):
            found.append(thing)
        elif isinstance(thing, Source) and thing.path is not None:
            found += [Location(file, thing.name) for file in (thing.path, thing.file)]
        elif isinstance(thing, str | os.PathLike) and os.fspath(thing):
            found.append(Location.of(thing))
        elif isinstance(thing, Kept):
            found += inputs_of(thing.source)
        elif isinstance(thing, Options):
            found += inputs_of(*thing.named_files())
        elif isinstance(thing, tuple | list):
            found += inputs_of(*thing)
    return tuple(dict.fromkeys(found))


def parts_of(path: Path) -> list[Path]:
    """The files that a new file or shapefile of this name would replace or remove."""
    return shapefile.data_parts(path) if path.suffix.lower() == ".shp" else [path]


def check_file(path: Path, inputs: Inputs, *, overwrite: bool) -> None:
    """Refuse an output that cannot or must not be written."""
    with atomic.explained(path):
        refuse_over_input(Location(path), inputs)
        if path.suffix.lower() == ".dbf" and ".shp" in shapefile.find_parts(path):
            raise DataError(f"{path} is a part of a shapefile. Choose another name.")
        for part in parts_of(path):
            if part.is_dir():
                raise DataError(f"{part} is a folder. Give the name of a file.")
            if part.exists() and not part.is_file():
                raise DataError(f"{part} is not an ordinary file. Choose another name.")
            if part.exists() and not overwrite:
                raise atomic.exists_error(part)
            atomic.require_writable(part)


def refuse_over_input(output: Location, inputs: Inputs, remedy: str = "") -> None:
    """By any route. An output that is one layer may share its file with another layer."""
    parts = [part for part in parts_of(output.path) if part.exists()]
    for read in inputs:
        if output.layer and read.layer and fold(output.layer) != fold(read.layer):
            continue
        if _lies_in_geodatabase(output.path, read.path) or any(
            part.samefile(own) for own in _files_read(read.path) for part in parts
        ):
            what = f"The table {output.layer} of {output.path}" if output.layer else output.path
            raise DataError(
                f"{what} is the input {read.layer or read.path.name}, or a part of it, which "
                f"would be lost. {remedy or 'Choose another name.'}"
            )


def refuse_repeats(outputs: Sequence[Path]) -> None:
    """Letter case does not tell files apart on Windows and macOS."""
    names = [fold(os.path.realpath(path)) for path in outputs]
    names += [f"{name[:-4]}.dbf" for name in names if name.endswith(".shp")]
    if len(set(names)) < len(names):
        raise UsageError("Two outputs have the same path. Give each a name of its own.")


def _lies_in_geodatabase(path: Path, folder: Path) -> bool:
    return folder.suffix.lower() == ".gdb" and path.resolve().is_relative_to(folder.resolve())


def _files_read(path: Path) -> Iterable[Path]:
    """Every file that may be read with `path`."""
    if not os.path.exists(path):  # noqa: PTH110
        return []
    if path.is_dir():  # It stands for the layers in it.
        layers = [file for file in path.iterdir() if file.suffix.lower() in FOUND_IN_FOLDERS]
        return [part for file in layers for part in parts_of(file) if part.exists()]
    if path.suffix.lower() == ".vrt":
        named = _IN_VRT.findall(path.read_text(encoding="utf-8", errors="replace"))
        behind = [
            folder / html.unescape(name) for name in named for folder in (path.parent, Path())
        ]
        return [path, *(part for file in behind for part in parts_of(file) if part.exists())]
    if path.suffix.lower() in (".shp", ".shx", ".dbf", ".prj"):
        return [
            *shapefile.find_parts(path).values(),
            *shapefile.find_parts(path.resolve()).values(),
        ]
    return [path]
