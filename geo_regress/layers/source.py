"""What every kind of input offers: a schema, its contents, and perhaps a way to add fields."""

from abc import ABCMeta, abstractmethod
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any, ClassVar, Protocol, Self, runtime_checkable

import numpy as np
import pandas as pd
import pyarrow as pa
from pyproj import CRS

from geo_regress.errors import DataError
from geo_regress.layers.atomic import ScratchFolder
from geo_regress.layers.columns import is_text, to_pandas
from geo_regress.layers.geometry import parse_wkb
from geo_regress.notes import Note

Stamp = tuple[tuple[str, int, int, int], ...]


class EmptySourceError(DataError):
    """A sheet or file with nothing in it."""


@dataclass(frozen=True)
class ReadOptions:
    """The user's say in how a source is read."""

    xy: tuple[str, str] | None = None
    crs: str | None = None
    encoding: str | None = None
    decimal: str | None = None
    """The mark itself: a point or a comma."""


@dataclass(frozen=True, eq=False)
class Contents:
    """Features in their stored types."""

    ids: pd.Index
    table: pa.Table
    wkb: pa.ChunkedArray | None
    notes: tuple[Note, ...] = ()
    changes: tuple[Note, ...] = ()
    """Notes on values that reading had to alter, which matter to a copy too."""


@dataclass(frozen=True, eq=False)
class Additions:
    """Columns to write, under their final names. One that exists already is replaced."""

    as_read: pd.DataFrame
    """The features that the rows belong to: their ids, and the fields that were read."""
    columns: dict[str, pa.Array]
    style: str | None = None
    """QML, for a copy."""
    overwrite: bool = True
    """Whether the file to be written may exist already."""


class _Sealing(ABCMeta):
    def __call__(cls, *arguments: Any) -> Any:
        source = super().__call__(*arguments)
        vars(source)["_is_sealed"] = True
        return source


class Source(metaclass=_Sealing):
    """One layer, sheet or frame. Subclasses fill in the schema as they are made, and then it is
    sealed: `changed` makes a copy that differs."""

    suffixes: ClassVar[tuple[str, ...]] = ()
    """The extensions of outputs that `add_fields` can write."""
    writes_in_place: ClassVar[bool] = False
    is_all_text: ClassVar[bool] = False

    file: Path
    """Where the data is: `path`, or a file unpacked from it. A frame has none."""
    schema: pa.Schema
    shown_decimal: str | None = None
    """The decimal mark that its own text shows."""
    has_geometry = False
    crs: CRS | None = None
    """As stored."""
    id_name = ""
    """The name of the id column, where ids are stored and not just positions."""
    geometry_name = ""

    def __init__(self, file: Path | None, name: str, options: ReadOptions) -> None:
        self.path = file
        self.name = name
        self.options = options
        self.notes: tuple[Note, ...] = ()
        self.unpacked: ScratchFolder | None = None
        if file is not None:
            self.file = file
        self._stamp = stamp(self.parts())

    def __setattr__(self, name: str, value: object) -> None:
        if "_is_sealed" in vars(self):
            raise AttributeError(f"A source is immutable. Use changed({name}=...).")
        super().__setattr__(name, value)

    def changed(self, **members: object) -> Self:
        other = object.__new__(type(self))
        vars(other).update(vars(self), **members)
        return other

    def __getstate__(self) -> tuple[dict[str, Any], Path | None]:
        return vars(self), self.file.relative_to(self.unpacked.folder) if self.unpacked else None

    def __setstate__(self, state: tuple[dict[str, Any], Path | None]) -> None:
        """An archive's files are pickled too, and arrive in another folder."""
        vars(self).update(state[0])
        if self.unpacked and state[1]:
            vars(self)["file"] = self.unpacked.folder / state[1]
            vars(self)["_stamp"] = stamp(self.parts())

    @property
    def decimal(self) -> str | None:
        return self.options.decimal or self.shown_decimal

    @property
    def fields(self) -> list[str]:
        return self.schema.names

    @property
    def text_fields(self) -> list[str]:
        return [
            field.name
            for field in self.schema
            if is_text(field.type) or pa.types.is_union(field.type)
        ]

    def parts(self) -> list[Path]:
        """Every file that belongs to the source."""
        if self.path is None:
            return []
        return sorted(self.file.rglob("*")) if self.file.is_dir() else [self.file]

    @abstractmethod
    def read(self, fields: Sequence[str]) -> Contents:
        """Ids, these fields and geometry."""

    def read_for_copy(self, *, times_as_text: bool = False) -> Contents:
        """Everything. Only text can give each time its own offset from UTC."""
        return self.read(self.fields)

    def load(self, fields: Sequence[str]) -> tuple[pd.DataFrame, np.ndarray | None, list[Note]]:
        """These fields on their ids, shapely geometry, and notes on both."""
        contents = self.read(fields)
        table = to_pandas(contents.table, contents.ids)
        if contents.wkb is None:
            return table, None, [*contents.notes, *contents.changes]
        geometry, notes = parse_wkb(contents.wkb, contents.ids)
        return table, geometry, [*contents.notes, *contents.changes, *notes]

    def keeps_format(self, target: Path) -> bool:
        """Whether `add_fields` can write `target`."""
        return target.suffix.lower() in self.suffixes

    def add_fields(self, additions: Additions, output: Path | None) -> list[Note]:
        """Add to the file itself, or to a copy of it at `output`."""
        raise NotImplementedError

    def is_same_layer(self, other: "Source") -> bool:
        """Whether both are one layer of one file, by whatever path."""
        if self.path is None or other.path is None:
            return False
        return self.path.samefile(other.path) and self.name == other.name

    def where_values_hide(self) -> str | None:
        """Why a field that the user can see elsewhere is not among `fields`, and the remedy."""
        return None

    def reopen(self, options: ReadOptions | None = None) -> "Source":
        """The same layer as the file holds it now."""
        again = type(self)(self.file, self.name, options or self.options)
        return again.changed(path=self.path, unpacked=self.unpacked)

    def was_touched(self) -> bool:
        """Whether a part has been written to since the source was opened."""
        return stamp(self.parts()) != self._stamp

    def require_untouched(self) -> None:
        if self.was_touched():
            raise self.changed_error()

    def changed_error(self) -> DataError:
        return DataError(
            f"{self.path} has changed since it was read, so the results may no longer match its "
            "features. Run the model again."
        )


def stamp(parts: Iterable[Path]) -> Stamp:
    """Something that changes whenever one of the files does."""
    states = [(part.name, part.stat()) for part in parts if part.is_file()]
    # Merely opening a database can leave an empty log beside it.
    return tuple(
        (name, state.st_size, state.st_mtime_ns, state.st_ino)
        for name, state in states
        if state.st_size
    )


@runtime_checkable
class Kept(Protocol):
    """Something that holds a source open, such as a Dataset."""

    @property
    def source(self) -> Source: ...

    def current(self) -> Source:
        """The same layer as its file holds it now."""


Openers = dict[str, Callable[[], Source]]
"""For each layer's name, a function that opens it."""


def openers_of(
    kind: Callable[[Path, str, ReadOptions], Source],
    path: Path,
    names: Sequence[str],
    options: ReadOptions,
) -> Openers:
    return {name: partial(kind, path, name, options) for name in names}
