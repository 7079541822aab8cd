"""The dBASE table of a shapefile: new fields are spliced in, and old bytes are only copied."""

import datetime
import re
import struct
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from geo_regress.errors import DataError

MAX_FIELDS = 255
MAX_TEXT_BYTES = 254
_MAX_RECORD_BYTES = 65535
_NUMBER_WIDTH, _NUMBER_DECIMALS = 24, 15
_BLOCK = 32  # The size of the fixed header, and of each field's descriptor.
_COUNTS = struct.Struct("<4xIHH")
_END_OF_HEADER, _END_OF_FILE, _SPACE = 0x0D, b"\x1a", 0x20
_BYTES_AT_A_TIME = 1 << 24
_SAMPLED_CELLS = 1_000
_NUMBER = re.compile(rb"[-+]?(\d+\.?\d*|\.\d+)([eE][-+]?\d+)?")


@dataclass(frozen=True)
class Header:
    fixed: bytes
    descriptors: list[bytes]
    tail: bytes
    """The terminator, and whatever a dialect keeps after it."""
    records: int
    record_length: int

    @property
    def length(self) -> int:
        return _BLOCK * (1 + len(self.descriptors)) + len(self.tail)

    @property
    def language(self) -> int:
        return self.fixed[29]


def read_header(path: Path) -> Header:
    with path.open("rb") as file:
        fixed = file.read(_BLOCK)
        records, length, record_length = _COUNTS.unpack_from(fixed.ljust(_BLOCK, b"\0"))
        rest = file.read(max(length - _BLOCK, 0))
    descriptors = []
    while len(rest) >= _BLOCK and rest[0] != _END_OF_HEADER:
        descriptors.append(rest[:_BLOCK])
        rest = rest[_BLOCK:]
    if (
        length < _BLOCK
        or record_length < 1 + sum(map(_width, descriptors))
        or path.stat().st_size < length + records * record_length
    ):
        raise DataError(f"{path} is damaged or cut short. Get a complete copy of the shapefile.")
    return Header(fixed, descriptors, rest, records, record_length)


def _width(descriptor: bytes) -> int:
    return descriptor[16]


def _spans(header: Header) -> list[slice]:
    """Where each field lies in a record."""
    edges = np.cumsum([1, *map(_width, header.descriptors)])
    return list(map(slice, edges[:-1], edges[1:]))


def foreign_text(path: Path) -> bytes:
    """The field names and text cells that are not plain ASCII, one a line."""
    header = read_header(path)
    texts = [descriptor[:11].partition(b"\0")[0] for descriptor in header.descriptors]
    if header.records:
        shape = (header.records, header.record_length)
        records = np.memmap(path, np.uint8, "r", header.length, shape)
        for descriptor, span in zip(header.descriptors, _spans(header), strict=True):
            if descriptor[11:12] == b"C" and _width(descriptor):
                rows = np.flatnonzero(records[:, span].max(axis=1) > 127)[:_SAMPLED_CELLS]
                texts += [records[row, span].tobytes().strip(b" \0") for row in rows]
    return b"\n".join(text for text in texts if not text.isascii())


def words_among_numbers(
    path: Path, record_numbers: np.ndarray, as_read: Mapping[int, np.ndarray]
) -> Iterator[tuple[int, int, str]]:
    """The field, row and text of each cell that was read as a number but is not one."""
    header = read_header(path)
    shape, spans = (header.records, header.record_length), _spans(header)
    records = np.memmap(path, np.uint8, "r", header.length, shape)
    for position, numbers in as_read.items():
        if header.descriptors[position][11:12] not in (b"N", b"F"):
            continue
        cells = np.ascontiguousarray(records[record_numbers, spans[position]])
        # Only these can have gone wrong: a letter, a comma, or a zero with no such digit.
        is_suspect = np.zeros(len(cells), dtype=bool)
        is_suspect[np.flatnonzero((cells > ord("9")) | (cells == ord(","))) // cells.shape[1]] = (
            True
        )
        zeros = np.flatnonzero(numbers == 0)
        is_suspect[zeros] |= ~(cells[zeros] == ord("0")).any(axis=1)
        for row in np.flatnonzero(is_suspect & ~np.isnan(numbers)):
            text = cells[row].tobytes().strip(b" \0")
            if np.isfinite(numbers[row]) and not _NUMBER.fullmatch(text):
                yield position, int(row), text.decode("ascii", "replace")


def write_extended(
    original: Path,
    target: Path,
    fields: Sequence[str],
    record_numbers: np.ndarray,
    columns: Mapping[str, pa.Array],
    encoding: str,
) -> None:
    """Copy a table whose fields are `fields`, replacing or appending `columns`.

    Records that `record_numbers` leaves out, such as deleted ones, get blanks.
    """
    header = read_header(original)
    descriptors = list(header.descriptors)
    end_of_fields = 1 + sum(map(_width, descriptors))
    # Each field's cells: a span of the old record, or a matrix of new bytes.
    pieces: list[slice | np.ndarray] = [*_spans(header)]
    for name, column in columns.items():
        is_number = pa.types.is_floating(column.type)
        cells = _number_cells(column) if is_number else _text_cells(column, encoding)
        piece = np.full((header.records, cells.shape[1]), _SPACE, np.uint8)
        piece[record_numbers] = cells
        position = fields.index(name) if name in fields else len(pieces)
        stored_name = descriptors[position][:11] if name in fields else name.encode(encoding)
        kind, decimals = (b"N", _NUMBER_DECIMALS) if is_number else (b"C", 0)
        descriptor = struct.pack("<11sc4xBB14x", stored_name, kind, cells.shape[1], decimals)
        descriptors[position : position + 1] = [descriptor]
        pieces[position : position + 1] = [piece]
    pieces = [slice(0, 1), *pieces, slice(end_of_fields, None)]  # The deletion flag; any padding.

    with original.open("rb") as old, target.open("wb") as new:
        new.write(_new_header(header, descriptors))
        old.seek(header.length)
        step = _BYTES_AT_A_TIME // header.record_length
        for start in range(0, header.records, step):
            rows = min(step, header.records - start)
            block = np.frombuffer(old.read(rows * header.record_length), np.uint8).reshape(rows, -1)
            parts = [
                block[:, part] if isinstance(part, slice) else part[start : start + rows]
                for part in pieces
            ]
            new.write(np.hstack(parts).data)
        new.write(_END_OF_FILE)


def no_room_error() -> DataError:
    return DataError(
        f"A shapefile holds at most {MAX_FIELDS} fields and {_MAX_RECORD_BYTES:,} bytes a "
        "feature, and the new fields do not fit. Write a GeoPackage with -o NAME.gpkg."
    )


def _new_header(header: Header, descriptors: list[bytes]) -> bytes:
    growth = sum(map(_width, descriptors)) - sum(map(_width, header.descriptors))
    record_length = header.record_length + growth
    too_many = len(descriptors) > max(MAX_FIELDS, len(header.descriptors))
    if too_many or record_length > _MAX_RECORD_BYTES:
        raise no_room_error()
    today = datetime.date.today()
    length = header.length + _BLOCK * (len(descriptors) - len(header.descriptors))
    date = bytes([today.year - 1900, today.month, today.day])
    counts = struct.pack("<IHH", header.records, length, record_length)
    return b"".join([header.fixed[:1], date, counts, header.fixed[12:], *descriptors, header.tail])


def _number_cells(column: pa.Array) -> np.ndarray:
    """The shortest digits that read back exactly, right-aligned; blanks unless finite."""
    texts = pc.if_else(pc.is_finite(column), column.cast(pa.string()), None).fill_null("")
    too_long = pc.greater(pc.binary_length(texts), _NUMBER_WIDTH)
    exponential = [f"{value:.16e}" for value in column.filter(too_long).to_pylist()]
    texts = pc.replace_with_mask(texts, too_long, pa.array(exponential, pa.string()))
    padded = pc.ascii_lpad(texts, _NUMBER_WIDTH)
    cells = np.frombuffer(padded.buffers()[2], np.uint8, len(column) * _NUMBER_WIDTH)
    return cells.reshape(len(column), _NUMBER_WIDTH)


def _text_cells(column: pa.Array, encoding: str) -> np.ndarray:
    coded = column.fill_null("").dictionary_encode()
    texts = [fit_text(text, encoding) for text in coded.dictionary.to_pylist()]
    width = max([1, *map(len, texts)])
    levels = np.frombuffer(b"".join(text.ljust(width) for text in texts), np.uint8)
    return levels.reshape(len(texts), width)[coded.indices.to_numpy()]


def fit_text(text: str, encoding: str) -> bytes:
    """As many whole characters as a cell holds."""
    cut = text.encode(encoding, "replace")[:MAX_TEXT_BYTES]
    return cut.decode(encoding, "ignore").encode(encoding)
