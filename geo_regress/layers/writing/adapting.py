"""Fitting field types and names to an output format, with a note on whatever has to change."""

from collections import defaultdict

import pyarrow as pa
import pyarrow.compute as pc

from geo_regress.layers.columns import decimal_to_float, is_binary, is_text, storage, to_text
from geo_regress.layers.formats import Format
from geo_regress.layers.formats.dbf import MAX_TEXT_BYTES, fit_text
from geo_regress.notes import Note, listing

_EXACT_DIGITS = 15
_SHAPEFILE_INTEGER_DIGITS = 18
_KEPT_METADATA = (b"GDAL:OGR:alternative_name", b"GDAL:OGR:comment", b"GDAL:OGR:type")


def adapt_types(table: pa.Table, target: Format) -> tuple[pa.Table, list[Note]]:
    """A table that GDAL can write in the `target` format without altering a value unseen."""
    changes: dict[str, list[str]] = defaultdict(list)
    fields, columns = [], []
    for field, stored in zip(table.schema, table.columns, strict=True):
        column = _plain(stored, keep_json=target.has_json)
        kind = _kind(column)
        if kind in ("other", *(target.lacks or ())):
            column = to_text(column)
            changes["Stored as text, since this format has no such type"].append(field.name)
        elif kind == "decimal":
            column = decimal_to_float(column)
            changes["Decimals stored as ordinary real numbers"].append(field.name)
        elif kind == "timestamp" and _finer_than_milliseconds(column):
            changes["Times cut to whole milliseconds"].append(field.name)
        if pa.types.is_timestamp(column.type) and column.type.tz not in (None, "UTC"):
            # GDAL would write a named zone's times in UTC, but without saying so.
            column = column.cast(pa.timestamp(column.type.unit, "UTC"))
            changes["Times in a time zone stored as UTC"].append(field.name)
        if target.has_fixed_widths and is_text(column.type) and _longest(column) > MAX_TEXT_BYTES:
            cut = [text and fit_text(text, "utf-8").decode() for text in column.to_pylist()]
            column = pa.chunked_array([cut], pa.string())
            changes[f"Text cut to a shapefile's {MAX_TEXT_BYTES} bytes"].append(field.name)
        if not target.has_infinity and _has_infinity(column):
            column = pc.if_else(pc.is_finite(column), column, None)
            changes["Infinite values left empty, as this format has none"].append(field.name)
        fields.append(pa.field(field.name, column.type, metadata=_metadata(field, column, target)))
        columns.append(column)
    notes = [Note(f"{change}: {listing(names, 10)}.") for change, names in changes.items()]
    return pa.table(columns, schema=pa.schema(fields)), notes


def _plain(column: pa.ChunkedArray, *, keep_json: bool) -> pa.ChunkedArray:
    """The same values in Arrow's ordinary types."""
    if keep_json and isinstance(column.type, pa.JsonType):
        return column
    column = storage(column)
    if pa.types.is_dictionary(column.type):
        column = column.cast(column.type.value_type)
    if is_text(column.type) or pa.types.is_null(column.type):
        return column.cast(pa.string())
    if is_binary(column.type):
        return column.cast(pa.binary())
    if column.type == pa.uint64() and _largest(column) < 2**63:
        return column.cast(pa.int64())
    return column.cast(pa.float32()) if column.type == pa.float16() else column


def _kind(column: pa.ChunkedArray) -> str:
    kind = column.type
    if pa.types.is_decimal(kind):
        digits = pc.replace_substring_regex(column.cast(pa.string()), r"E.*|\D", "")
        return "decimal" if _longest(pc.utf8_trim(digits, "0")) <= _EXACT_DIGITS else "other"
    if kind == pa.int64() and _longest(column.cast(pa.string())) > _SHAPEFILE_INTEGER_DIGITS:
        return "long integer"
    if kind == pa.uint64() or pa.types.is_duration(kind) or pa.types.is_interval(kind):
        return "other"
    tests = {
        "nested": pa.types.is_nested,
        "time": pa.types.is_time,
        "timestamp": pa.types.is_timestamp,
        "binary": is_binary,
    }
    found = next((name for name, test in tests.items() if test(kind)), "plain")
    # GDAL would spread a record over several fields, and writes only flat lists.
    is_flat_list = pa.types.is_list(kind) and (
        is_text(kind.value_type) or kind.value_type in (pa.int32(), pa.int64(), pa.float64())
    )
    return "other" if found == "nested" and not is_flat_list else found


def _metadata(field: pa.Field, column: pa.ChunkedArray, target: Format) -> dict[bytes, bytes]:
    """Aliases and comments, and a text field's width as long as its values fit."""
    stored = field.metadata or {}
    kept = {
        key: stored[key] for key in _KEPT_METADATA if key in stored and not target.has_fixed_widths
    }
    if column.type == pa.string():
        declared, needed = int(stored.get(b"GDAL:OGR:width", 0)), _longest(column)
        if target.has_fixed_widths:
            kept[b"GDAL:OGR:width"] = b"%d" % min(max(declared, needed, 1), MAX_TEXT_BYTES)
        elif declared >= max(_largest(pc.utf8_length(column)), 1):
            kept[b"GDAL:OGR:width"] = b"%d" % declared
    return kept


def _largest(column: pa.ChunkedArray) -> int:
    return pc.max(column).as_py() or 0


def _longest(texts: pa.ChunkedArray) -> int:
    return _largest(pc.binary_length(texts))


def _has_infinity(column: pa.ChunkedArray) -> bool:
    return pa.types.is_floating(column.type) and bool(pc.any(pc.is_inf(column)).as_py())


def _finer_than_milliseconds(times: pa.ChunkedArray) -> bool:
    # With a zone, pyarrow would need a database of them, which Windows may lack.
    times = times.cast(pa.timestamp(times.type.unit))
    return bool(_largest(pc.microsecond(times)) or _largest(pc.nanosecond(times)))
