"""The one way from a source to its columns, places and neighbours, for every task.

A `Dataset` remembers what it last read and worked out, so that a second fit on it is quick. `Rows`
is its view of some features under one set of options.
"""

from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, TypeVar

import numpy as np

from geo_regress import layers
from geo_regress.errors import DataError, UsageError
from geo_regress.layers import Layer, Source
from geo_regress.layers.names import matching
from geo_regress.layers.opening import open_layers
from geo_regress.layers.source import ReadOptions, stamp
from geo_regress.layers.values.reader import ValueReader
from geo_regress.neighbours import Neighbours, Placement
from geo_regress.neighbours.weight_files import weights_path
from geo_regress.notes import Note, Noted
from geo_regress.options import InputOptions, SpatialOptions
from geo_regress.problem import links
from geo_regress.result import Places

T = TypeVar("T")
# Of each kind of answer. Few, because each may be as large as the layer.
_REMEMBERED = 2
_MARKS = {"point": ".", "comma": ","}
_SHAPE_NEIGHBOURS = (
    *("weights_id", "weights_style", "islands", "tolerance"),
    *("order_by", "group_by", "missing", "keep", "limits", "dates"),
)


class Dataset:
    """A layer that is kept between fits. `load_layer` makes one.

    Examples
    --------
    >>> import geo_regress as gr
    >>> gr.load_layer("stores.gpkg", layer="stores")
    <Dataset: stores>
    """

    def __init__(self, source: Source) -> None:
        self.source = source
        self._memory: dict[str, dict[Hashable, Any]] = {}
        # The source itself watches only the files that were unpacked.
        self._archive = stamp([source.path]) if source.unpacked and source.path else None

    def __repr__(self) -> str:
        return f"<Dataset: {self.source.name}>"

    def __reduce__(self) -> tuple[Any, ...]:
        return Dataset, (self.source,), {"_archive": self._archive}

    @classmethod
    def open(cls, data: Any, options: InputOptions, wanted: Sequence[str] = ()) -> "Dataset":
        """From a path, a frame, or a Dataset, which is kept if it is still as it was read.

        Of a file's several layers, the one with all the `wanted` fields is taken.
        """
        reading = {name: getattr(options, name) for name in ("xy", "crs", "encoding")}
        reading["decimal"] = _MARKS.get(options.decimal or "")
        if not isinstance(data, Dataset):
            return cls(layers.open_source(data, layer=options.layer, wanted=wanted, **reading))
        source = data.source
        if options.layer is not None and not matching([source.name], options.layer):
            raise UsageError(
                f"This Dataset is the layer {source.name}, not {options.layer}.",
                "Load that one with load_layer.",
            )
        changed = replace(source.options, **{key: value for key, value in reading.items() if value})
        current = data.current(changed)
        return data if current is source else cls(current)

    def current(self, options: ReadOptions | None = None) -> Source:
        """The layer as its file holds it now."""
        source, path = self.source, self.source.path
        if self._archive and path and path.exists() and stamp([path]) != self._archive:
            (again,) = open_layers(path, source.name, options or source.options).values()
            return again
        if options in (None, source.options) and not source.was_touched():
            return source
        if path is not None and not path.exists():
            raise DataError(f"{path} no longer exists.", "Load the layer from where it is now.")
        return source.reopen(options)

    def reader(self, options: InputOptions) -> ValueReader:
        source = self.source
        return ValueReader(
            options.missing,
            options.keep,
            source.decimal,
            options.dates,
            source.is_all_text,
            options.limits,
        )

    def layer(self, fields: Sequence[str], options: InputOptions) -> Layer:
        """Every feature, with just these fields. The file is read only for fields that are new."""
        names = list(dict.fromkeys(layers.resolve_field(self.source, name) for name in fields))
        key, known = (options.where, options.label), self._memory.get("layer", {})
        if (layer := known.get(key)) is None or not set(names) <= set(layer.table):
            earlier = [] if layer is None else list(layer.table)
            layer = layers.read_layer(self.source, [*names, *earlier], *key)
            self._memory["layer"] = {key: layer}
        return layer if list(layer.table) == names else replace(layer, table=layer.table[names])

    def read(self, fields: Sequence[str], options: SpatialOptions) -> "Rows":
        """The features that pass `--where`, with these fields and those that the options name."""
        links.chosen_scheme(options)  # Refuses a misspelt scheme before any work.
        layer = self.layer([*fields, *links.fields_to_read(self.source, options)], options)
        return Rows(self, layer, layer.selected, options)

    def remembered(self, kind: str, key: Hashable, work_out: Callable[[], T]) -> T:
        recent = self._memory.get(kind, {})
        found = recent.pop(key) if key in recent else work_out()
        self._memory[kind] = dict([*recent.items(), (key, found)][-_REMEMBERED:])
        return found


@dataclass(frozen=True, eq=False)
class Rows:
    """The `used` features of a layer. Each member is worked out when it is first asked for."""

    dataset: Dataset
    layer: Layer
    used: np.ndarray
    """For each feature of the layer."""
    options: SpatialOptions

    @property
    def reader(self) -> ValueReader:
        return self.dataset.reader(self.options)

    def only(self, used: np.ndarray) -> "Rows":
        return replace(self, used=used)

    @cached_property
    def placed(self) -> Placement | None:
        """Those that have geometry, if any has."""
        geometry, crs = self.layer.geometry, self.layer.crs
        if geometry is None:
            return None
        return self.dataset.remembered(
            "places", self._key, lambda: Placement.of(geometry[self.used], crs, least=1)
        )

    @property
    def places(self) -> Placement | None:
        """The same, if they are enough to be neighbours."""
        return self.placed if self.placed and len(self.placed) > 1 else None

    @cached_property
    def timeline(self) -> Noted[links.Timeline]:
        return links.timeline(self.layer, self.used, self.options, self.reader)

    @cached_property
    def neighbours(self) -> Noted[Neighbours | None]:
        """With the notes on matching a file's weights. The `Neighbours` has the rest."""

        def find() -> tuple[Noted[Neighbours | None], Any]:
            found = links.link(
                self.layer, self.used, self.places, self.options, self.timeline.value
            )
            return found, weights  # While it is held, its id cannot pass to another object.

        weights, path = self.options.weights, weights_path(self.options.weights)
        which = (
            (path, stamp([path])) if path else weights if isinstance(weights, str) else id(weights)
        )
        settings = tuple(getattr(self.options, name, None) for name in _SHAPE_NEIGHBOURS)
        return self.dataset.remembered("neighbours", (self._key, which, settings), find)[0]

    @property
    def notes(self) -> tuple[Note, ...]:
        """On the fields that place these features among their neighbours and in time."""
        return (*self.neighbours.notes, *self.timeline.notes)

    @property
    def whole_layer(self) -> Places:
        """Where every feature of the layer is, and what it is called, for a result."""
        layer = self.layer
        selected = None if layer.selected.all() else layer.selected
        return Places(
            layer.name, layer.geometry, layer.crs, layer.labels, selected, xy_advice=layer.xy_advice
        )

    @cached_property
    def _key(self) -> bytes:
        return np.packbits(self.used).tobytes()
