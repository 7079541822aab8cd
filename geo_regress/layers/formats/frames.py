"""A DataFrame or GeoDataFrame as a source."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np
import pandas as pd
import pyarrow as pa

from geo_regress.layers.geometry import to_wkb
from geo_regress.layers.names import free_name, without_repeats
from geo_regress.layers.source import Contents, ReadOptions, Source
from geo_regress.notes import Note


class FrameSource(Source):
    def __init__(self, frame: pd.DataFrame, options: ReadOptions) -> None:
        super().__init__(None, "the table", options)
        # pandas copies on write, so later edits to the user's frame do not reach this one.
        self.frame = frame.copy(deep=False)
        names = without_repeats([str(label) for label in frame.columns])
        self._table = pd.DataFrame(self.frame).set_axis(names, axis="columns")
        self._geometry: np.ndarray | None = None
        active = getattr(type(frame), "active_geometry_name", None) and frame.active_geometry_name
        if active is not None and active in frame.columns:
            self.has_geometry = True
            self.geometry_name = str(active)
            self.crs = frame.crs
            self._geometry = np.array(frame.geometry.array, dtype=object)
            self._table = self._table.drop(columns=self.geometry_name)

    @property
    def fields(self) -> list[str]:
        return list(self._table.columns)

    @cached_property
    def text_fields(self) -> list[str]:
        return [name for name, column in self._table.items() if _holds_text(column)]

    def reopen(self, options: ReadOptions | None = None) -> Source:
        return self.changed(options=options or self.options)

    def load(self, fields: Sequence[str]) -> tuple[pd.DataFrame, np.ndarray | None, list[Note]]:
        return self._table[list(fields)], self._geometry, []

    def read(self, fields: Sequence[str]) -> Contents:
        return self._contents({name: self._table[name] for name in fields})

    def read_for_copy(self, *, times_as_text: bool = False) -> Contents:
        """With the index as the first fields, unless it only counts rows."""
        index = self._table.index
        columns: dict[str, pd.Series] = {}
        if any(index.names) or not index.equals(pd.RangeIndex(len(index))):
            for level, label in enumerate(index.names):
                name = free_name(str(label or "index"), [*self.fields, *columns])
                columns[name] = pd.Series(index.get_level_values(level))
        return self._contents(columns | dict(self._table.items()))

    def _contents(self, columns: dict[str, pd.Series]) -> Contents:
        table = pa.table({name: _to_arrow(column) for name, column in columns.items()})
        wkb = None if self._geometry is None else to_wkb(self._geometry)
        return Contents(self._table.index, table, wkb)


def _holds_text(column: pd.Series) -> bool:
    if isinstance(column.dtype, pd.CategoricalDtype):
        column = column.cat.categories
    return pd.api.types.infer_dtype(column, skipna=True) == "string"


def _to_arrow(column: pd.Series) -> pa.Array:
    """Text for what Arrow has no type for: mixed values, or a second geometry column."""
    if column.dtype.name != "geometry":
        try:
            return pa.array(column, from_pandas=True)
        except (pa.ArrowException, OverflowError, TypeError):
            pass
    return pa.array(
        column.astype(object).map(str, na_action="ignore"), pa.string(), from_pandas=True
    )
