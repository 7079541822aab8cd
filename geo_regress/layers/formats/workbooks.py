"""Excel and OpenDocument sheets, which are only read."""

import datetime
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

import pyarrow as pa
import pyarrow.compute as pc
from python_calamine import CalamineError, CalamineWorkbook, SheetTypeEnum

from geo_regress.errors import DataError
from geo_regress.layers.columns import mixed_column
from geo_regress.layers.formats import archives
from geo_regress.layers.formats.sheet_extent import check_extent
from geo_regress.layers.formats.table_layout import GridSource, Row, decimal_mark, text_column
from geo_regress.layers.source import Openers, ReadOptions, openers_of

_LARGEST_EXACT_INTEGER = 2**53


def sheet_names(file: Path) -> list[str]:
    with _opened(file) as workbook:
        sheets = workbook.sheets_metadata
        return [sheet.name for sheet in sheets if sheet.typ == SheetTypeEnum.WorkSheet]


@contextmanager
def _opened(file: Path) -> Iterator[CalamineWorkbook]:
    try:
        with (
            file.open("rb") as stream,
            CalamineWorkbook.from_filelike(stream) as workbook,
        ):
            yield workbook
    except CalamineError as error:
        raise DataError(
            f"Cannot read {file} as a workbook: {error}. "
            "Save it again as .xlsx or .csv, with no password."
        ) from error


class SheetSource(GridSource):
    def read_rows(self) -> Sequence[Row]:
        """Cells that hold an error, such as #N/A, come back empty."""
        check_extent(self.file, self.name)
        with _opened(self.file) as workbook:
            sheet = workbook.get_sheet_by_name(self.name, load_merged_cells=False)
            return sheet.to_python(skip_empty_area=False)

    def make_table(self, cells: dict[str, Row]) -> pa.Table:
        typed_in = pa.array(
            [cell for column in cells.values() for cell in column if isinstance(cell, str)],
            pa.string(),
        )
        doubtful = pc.any(pc.match_substring_regex(typed_in, r"^\s*[-+]?\d+,\d{3}\s*$")).as_py()
        self.shown_decimal = decimal_mark([typed_in]) or (None if doubtful else ".")
        return pa.table({name: _column(column) for name, column in cells.items()})


def _column(cells: Row) -> pa.Array | pa.ChunkedArray:
    """One type where the cells share it, and text or a mixture where they do not."""
    values = [None if cell == "" else cell for cell in cells]
    kinds = {type(value) for value in values if value is not None}
    if kinds and kinds <= {int, float}:
        whole = all(_is_whole(value) for value in values if value is not None)
        return pa.array(values, pa.float64()).cast(pa.int64() if whole else pa.float64())
    if kinds == {datetime.date, datetime.datetime}:
        return pa.array([value and str(value) for value in values]).cast(pa.timestamp("us"))
    if len(kinds) == 1 and str not in kinds:
        return pa.array(values)
    spelled = [_text_or_real(cell) for cell in cells]
    if any(isinstance(cell, float) for cell in spelled):
        return mixed_column([cell or None for cell in spelled])
    return text_column(spelled)


def _is_whole(value: object) -> bool:
    return isinstance(value, int | float) and abs(value) < _LARGEST_EXACT_INTEGER and value % 1 == 0


def _text_or_real(cell: object) -> str | float:
    """Whole numbers read the same with either decimal mark, so they can be text."""
    if not isinstance(cell, float):
        return str(cell)
    return str(int(cell)) if _is_whole(cell) else cell


def layers_in(path: Path, options: ReadOptions) -> Openers:
    archives.check_unzipped_size(path)
    return openers_of(SheetSource, path, sheet_names(path), options)
