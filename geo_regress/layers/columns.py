"""Arrow columns: to pandas with no digit lost, and to text where a format has no better type."""

import json
from collections.abc import Sequence

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

_NULLABLE = {
    pa.bool_(): pd.BooleanDtype(),
    **{
        pa.type_for_alias(f"int{bits}"): pd.api.types.pandas_dtype(f"Int{bits}")
        for bits in (8, 16, 32, 64)
    },
    **{
        pa.type_for_alias(f"uint{bits}"): pd.api.types.pandas_dtype(f"UInt{bits}")
        for bits in (8, 16, 32, 64)
    },
}


def is_text(kind: pa.DataType) -> bool:
    return kind in (pa.string(), pa.large_string(), pa.string_view())


def composed(texts: pd.Series) -> pd.Series:
    """Text in Unicode's composed form: é as one character, where macOS may write two."""
    return texts if texts.str.isascii().all() else texts.str.normalize("NFC")


def is_binary(kind: pa.DataType) -> bool:
    return kind in (pa.binary(), pa.large_binary(), pa.binary_view()) or (
        pa.types.is_fixed_size_binary(kind)
    )


def mixed_column(values: Sequence[float | str | None]) -> pa.ChunkedArray:
    """Real numbers among text. Spelled out, 1.234 could be mistaken for thousands."""
    reals = pa.array([v if isinstance(v, float) else None for v in values], pa.float64())
    texts = pa.array([v if isinstance(v, str) else None for v in values], pa.string())
    choices = reals.is_null().cast(pa.int8())
    return pa.chunked_array([pa.UnionArray.from_sparse(choices, [reals, texts])])


def unmixed(column: pa.ChunkedArray, decimal: str | None = None) -> pa.ChunkedArray:
    """A mixed column as text, which every format can hold. Any other as it is."""
    if not pa.types.is_union(column.type):
        return column
    texts = [
        repr(value).removesuffix(".0").replace(".", decimal or ".")
        if isinstance(value, float)
        else value
        for value in column.to_pylist()
    ]
    return pa.chunked_array([texts], pa.string())


def storage(column: pa.ChunkedArray) -> pa.ChunkedArray:
    """A column without its extension type, such as JSON or UUID."""
    if not isinstance(column.type, pa.BaseExtensionType):
        return column
    return pa.chunked_array([chunk.storage for chunk in column.chunks], column.type.storage_type)


def decimal_to_float(column: pa.ChunkedArray) -> pa.ChunkedArray:
    """The nearest doubles, which a direct cast can miss by one bit."""
    return column.cast(pa.string()).cast(pa.float64())


def to_pandas(table: pa.Table, ids: pd.Index) -> pd.DataFrame:
    """Integers and booleans with nulls become pandas' nullable types; dates become datetime64."""
    columns = {name: _to_series(table[name]) for name in table.column_names}
    return pd.DataFrame(columns, index=pd.RangeIndex(len(ids)), copy=False).set_axis(ids)


def _to_series(column: pa.ChunkedArray) -> pd.Series:
    column = storage(column)
    if pa.types.is_union(column.type):
        return pd.Series(column.to_pylist(), dtype=object)
    if pa.types.is_decimal(column.type):
        column = decimal_to_float(column)
    return column.to_pandas(
        types_mapper=_NULLABLE.get if column.null_count else None, date_as_object=False
    )


def to_text(column: pa.ChunkedArray) -> pa.ChunkedArray:
    """Lists and records as JSON, bytes as hexadecimal, dates and times as ISO 8601."""
    column = storage(column)
    kind = column.type
    if is_text(kind) or pa.types.is_integer(kind) or pa.types.is_floating(kind):
        return pc.cast(column, pa.string())
    texts = [None if value is None else _as_text(value) for value in column.to_pylist()]
    return pa.chunked_array([texts], pa.string())


def _as_text(value: object) -> str:
    if isinstance(value, bytes):
        return value.hex()
    if isinstance(value, list | dict | bool):
        return json.dumps(value, ensure_ascii=False, default=_as_text)
    return value.isoformat() if hasattr(value, "isoformat") else str(value)


def with_columns(table: pa.Table, columns: dict[str, pa.Array]) -> pa.Table:
    """Replace the columns that exist, where they stand, and append the others."""
    for name, column in columns.items():
        if name in table.column_names:
            table = table.set_column(table.column_names.index(name), name, column)
        else:
            table = table.append_column(name, column)
    return table
