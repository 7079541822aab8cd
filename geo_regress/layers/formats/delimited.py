"""CSV and other delimited text. A CSV copy keeps the file's own dialect."""

import codecs
import csv
import io
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from itertools import islice
from pathlib import Path

import pyarrow as pa
import shapely

from geo_regress.decoding import guess_encoding, guess_in_words
from geo_regress.errors import DataError
from geo_regress.layers.columns import to_text
from geo_regress.layers.delivery import replacing
from geo_regress.layers.formats.copying import (
    Copy,
    straighten,
)
from geo_regress.layers.formats.csv_writing import Dialect, write_rows
from geo_regress.layers.formats.gdal import UndecodableTextError
from geo_regress.layers.formats.table_layout import (
    SAMPLE_ROWS,
    GridSource,
    Row,
    decimal_mark,
    text_column,
)
from geo_regress.layers.source import Additions, Openers, ReadOptions, Source, openers_of
from geo_regress.notes import Note

_SEPARATORS = "\t;|,"  # In order of preference: commas also occur inside numbers.
_ONE_NUMBER = re.compile(r"[-+]?\d*[.,]?\d+([eE][-+]?\d+)?")
_SAMPLE_CHARACTERS = 1 << 20
_LONGEST_CELL = 2**31 - 1  # The default is too short for a polygon as text.


class DelimitedSource(GridSource):
    suffixes = (".csv",)
    is_all_text = True

    def __init__(self, file: Path, name: str, options: ReadOptions) -> None:
        super().__init__(file, name, options)
        width = len(self.rows[self.layout.header])
        for number in self.layout.records:
            if any(str(cell).strip() for cell in self.rows[number][width:]):
                raise DataError(
                    f"Row {number + 1} of {file.name} has {len(self.rows[number])} values for "
                    f"{width} field names. Put quotes round any value that holds the separator "
                    f"{self.dialect.separator!r}, or add the missing names."
                )

    def read_rows(self) -> Sequence[Row]:
        data = self.file.read_bytes()
        encoding = self.options.encoding or guess_encoding(data)
        if not (self.options.encoding or encoding.startswith("utf")):
            self.notes += (Note(guess_in_words(encoding, self.file.name)),)
        try:
            text = data.decode(encoding).removeprefix("\ufeff")
        except UnicodeError as error:
            raise UndecodableTextError(self.file, encoding) from error
        if "\0" in text:
            raise UndecodableTextError(self.file, encoding)
        if codecs.lookup(encoding).name.startswith("utf-8"):
            encoding = "utf-8-sig" if data.startswith(codecs.BOM_UTF8) else "utf-8"
        line_end = re.search(r"\r\n?|\n", text)
        declared = re.match(r"sep=([^\"\r\n])(?=[\r\n])", text)  # Excel's own hint.
        with _long_cells():
            separator = declared[1] if declared else _likeliest_separator(text)
            self.dialect = Dialect(separator, line_end[0] if line_end else "\n", encoding)
            # Some downloads have a space after a row's last quotation mark.
            if '" \n' in text or '" \r' in text:
                text = re.sub(r'(?<!")" +(?=[\r\n])', '"', text)
            reader = _reader(text, separator, strict=True)
            rows: list[list[str]] = []
            try:
                rows.extend(reader)
            except csv.Error as error:
                raise DataError(
                    f"Row {len(rows) + 1} of {self.file.name} has a stray or unclosed quotation "
                    f"mark ({error}). Correct it, or save the file again from a spreadsheet."
                ) from error
        # R's write.table leaves its column of row names with no heading.
        if separator == " " and {len(row) for row in rows[1:] if row} == {len(rows[0]) + 1}:
            rows[0].insert(0, "")
        return rows

    def make_table(self, cells: dict[str, Row]) -> pa.Table:
        columns = {name: text_column(column) for name, column in cells.items()}
        # Semicolons are the custom where 1.200 means twelve hundred.
        self.shown_decimal = decimal_mark(list(columns.values()), self.dialect.separator == ";")
        return pa.table(columns)

    def keeps_format(self, target: Path) -> bool:
        is_csv = super().keeps_format(self.file) and self.dialect.separator != " "
        return is_csv and super().keeps_format(target)

    def add_fields(self, additions: Additions, output: Path | None) -> list[Note]:
        assert output is not None
        rows = [[str(cell) for cell in row] for row in self.rows]
        table = [rows[number] for number in (self.layout.header, *self.layout.records)]
        positions = {name: column for column, name in self.layout.names.items()}
        width = max(map(len, table))
        for row in table:
            row += [""] * (width - len(row))
        for name, column in additions.columns.items():
            cells = to_text(pa.chunked_array([column])).fill_null("").to_pylist()
            if self.decimal == "," and pa.types.is_floating(column.type):
                cells = [cell.replace(".", ",") for cell in cells]
            position = positions.get(name, len(table[0]))
            for row, cell in zip(table, [name, *cells], strict=True):
                row[position : position + 1] = [cell]
        with replacing(output, overwrite=additions.overwrite, made_from=self) as temporary:
            return write_rows(rows, temporary, self.dialect)


def _reader(text: str, separator: str, *, strict: bool = False) -> Iterator[list[str]]:
    """Spaces may pad columns, so a run of them is one separator."""
    lines: Iterable[str] = io.StringIO(text, newline="")
    if is_spaced := separator == " ":
        lines = (line.replace("\t", " ").strip() for line in lines)
    return csv.reader(lines, delimiter=separator, skipinitialspace=is_spaced, strict=strict)


def _likeliest_separator(text: str) -> str:
    """The one that splits the most rows into the same number of cells."""

    def agreeing_rows(separator: str) -> int:
        rows = list(islice(_reader(text[:_SAMPLE_CHARACTERS], separator), SAMPLE_ROWS))
        cells = [cell for row in rows for cell in row]
        # Words have spaces too. Between columns, they leave numbers that stand alone.
        if separator == " " and 3 * sum(map(bool, map(_ONE_NUMBER.fullmatch, cells))) < len(cells):
            return 0
        return max(Counter(len(row) for row in rows if len(row) > 1).values(), default=0)

    scores = {separator: agreeing_rows(separator) for separator in _SEPARATORS}
    if any(scores.values()) and (best := max(scores, key=scores.__getitem__)) != ",":
        return best
    return " " if agreeing_rows(" ") > scores[","] else ","


@contextmanager
def _long_cells() -> Iterator[None]:
    previous = csv.field_size_limit(_LONGEST_CELL)
    try:
        yield
    finally:
        csv.field_size_limit(previous)


def layers_in(path: Path, options: ReadOptions) -> Openers:
    return openers_of(DelimitedSource, path, [path.stem], options)


def write_copy(copy: Copy, source: Source) -> None:
    columns = {
        name: to_text(copy.table[name]).fill_null("").to_pylist()
        for name in copy.table.column_names
    }
    if source.has_geometry and copy.shapes is not None:
        straighten(copy, keep_measures=True)
        name = copy.free("WKT")
        columns[name] = [text or "" for text in shapely.to_wkt(copy.shapes, rounding_precision=-1)]
        crs = f", in {copy.crs.name}" if copy.crs else ""
        copy.note(f"A CSV keeps no field types or CRS. The geometry is in the field {name}{crs}.")
    rows = [list(columns), *zip(*columns.values(), strict=True)]
    # Excel takes a file for UTF-8 only if it starts with a byte-order mark.
    is_ascii = all("".join(row).isascii() for row in rows)
    with copy.replacing(source) as temporary:
        copy.notes += write_rows(
            rows, temporary, Dialect(encoding="utf-8" if is_ascii else "utf-8-sig")
        )
