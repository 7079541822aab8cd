"""Finding the table in a grid of cells laid out for people: titles, empty rows and totals."""

import math
import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import zip_longest
from pathlib import Path

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from geo_regress.layers.columns import unmixed
from geo_regress.layers.names import without_repeats
from geo_regress.layers.source import Contents, EmptySourceError, ReadOptions, Source
from geo_regress.layers.values.blanks import BLANKS, BLANKS_AMONG_NUMBERS
from geo_regress.layers.values.numbers import UNCLEAR
from geo_regress.notes import Note, count

Row = Sequence[object]
"""Cells; an empty one is the empty string."""

SAMPLE_ROWS = 200
_LARGEST_GROUP = 1_000
_NUMERIC = re.compile(r"\s*[-+]?\d[\d.,]*\s*")
_TOTAL = re.compile(
    r"(grand |sub-?)?totals?( \(.*\))?|sum|summe|gesamt|totale?|totaal|average|mean", re.IGNORECASE
)
# Alone on its row, a single word may be a feature with no values.
_REMARK = re.compile(r"\s|^\W+$|^((foot)?notes?|sources?)$", re.IGNORECASE)
_SUBTOTAL = re.compile(
    r"(?P<certain>sub[- ]?total)\b.*|(?P<likely>.+ total)|total\b.*", re.IGNORECASE
)
# Numbers that show their decimal mark: 1,5 and 0,125 and 1.234,5 do, but 1,234 does not.
_SHOWS_MARK = (
    r"^\s*[-+]?(\d*{mark}(\d\d?|\d{{4,}})|(0?|\d{{4,}}){mark}\d{{3}}"
    r"|\d{{1,3}}({other}\d{{3}})+{mark}\d+)([eE][-+]?\d+)?\s*$"
)


@dataclass(frozen=True)
class Layout:
    """Where a table lies, by position in the grid."""

    header: int
    records: list[int]
    names: dict[int, str]
    """The field in each column that is in use."""
    notes: list[Note]


def _filled(row: Row) -> list[object]:
    return [cell for cell in row if not isinstance(cell, str) or cell.strip()]


def _is_numeric(cell: object) -> bool:
    return bool(_NUMERIC.fullmatch(cell)) if isinstance(cell, str) else True


def find_layout(rows: Sequence[Row], name: str) -> Layout:
    used = [number for number, row in enumerate(rows) if any(str(cell).strip() for cell in row)]
    if not used:
        raise EmptySourceError(
            f"{name} is empty. Give a table with a row of field names and rows of data."
        )
    skipped = _title_rows([rows[number] for number in used[:SAMPLE_ROWS]])
    header, *records = used[skipped:]
    notes = []
    if skipped:
        notes.append(Note(f"Field names were read from row {header + 1}, below a title."))
    if _is_units([rows[number] for number in records[:SAMPLE_ROWS]]):
        notes.append(Note(f"Left out row {records.pop(0) + 1}, which holds units, not values."))
    size = len(records)
    while cut := _footer_rows(rows, records, rows[header]):
        del records[-cut:]
    if footer := size - len(records):
        notes.append(Note(f"Left out {count(footer, 'row')} of totals or notes below the table."))
    if _adds_up(rows, [*records[1:], *records[:1]]):
        notes.append(Note(f"Left out row {records.pop(0) + 1}, which totals the rows below it."))
    if subtotals := _subtotals(rows, records, has_footer=footer > 0):
        records = [number for number in records if number not in subtotals]
        notes.append(Note(f"Left out {count(len(subtotals), 'row')} of subtotals."))

    width = max(len(rows[number]) for number in (header, *records))
    names = {}
    for column, cell in enumerate([*rows[header], *[""] * (width - len(rows[header]))]):
        if label := str(
            int(cell) if isinstance(cell, float) and cell.is_integer() else cell
        ).strip():
            names[column] = label
        elif any(_filled(rows[number][column : column + 1]) for number in records):
            names[column] = f"field_{column + 1}"
    distinct = dict(zip(names, without_repeats(list(names.values())), strict=True))
    notes += [
        Note(f"Two columns are headed {label}; the later one is called {distinct[column]}.")
        for column, label in names.items()
        if label != distinct[column]
    ]
    return Layout(header, records, distinct, notes)


def _title_rows(sample: Sequence[Row]) -> int:
    """How many rows come before the first that is about as full as the table and not a caption."""
    filled = [_filled(row) for row in sample]
    widths = Counter(map(len, filled))
    usual = max(widths, key=lambda width: (widths[width] * width, width))
    for number, cells in enumerate(filled[:-1]):
        below = filled[number + 1]
        is_caption = len(cells) < min(usual, len(below)) and not any(map(_is_numeric, below))
        if 2 * len(cells) > usual and not is_caption:
            return number
    return 0


def _is_units(sample: Sequence[Row]) -> bool:
    """Whether the first row is all dashes, or has words above most columns of numbers."""
    if len(sample) < 3 or any(map(_is_numeric, _filled(sample[0]))):
        return False
    if all(re.fullmatch(r"\s*[-=–—]+\s*", str(cell)) for cell in _filled(sample[0])):
        return True
    heads = [
        str(head).strip().lower()
        for head, *below in zip_longest(*sample, fillvalue="")
        if 2 * sum(map(_is_numeric, _filled(below))) > len(below)
    ]
    units = [head for head in heads if head == "-" or head not in BLANKS | BLANKS_AMONG_NUMBERS]
    # One word throughout, such as "closed", is a feature's excuse for having no values.
    is_telling = len(set(units)) > 1 or any(unit[0] in "([" for unit in units)
    has_digits = any(re.match(r"[-+<>($€£¥]*\s*\d+(?![\d/])", unit) for unit in units)
    return is_telling and not has_digits and 2 * len(units) >= len(heads)


def _subtotals(rows: Sequence[Row], records: Sequence[int], has_footer: bool) -> set[int]:
    """A label such as "North Total" may name a feature, so it takes more than the label."""
    found, start = set(), 0
    # CDC WONDER marks each subtotal in a first column that is otherwise empty.
    is_marked = all(
        not rows[n][0] or _TOTAL.fullmatch(str(rows[n][0])) for n in records[:SAMPLE_ROWS]
    )
    for end, number in enumerate(records, 1):
        first = rows[number][0] or _filled(rows[number])[0]
        label = _SUBTOTAL.fullmatch(first.strip()) if isinstance(first, str) else None
        if label and (
            label["certain"]
            or (is_marked and rows[number][0] and not rows[records[0]][0])
            or (label["likely"] and has_footer)
            or _adds_up(rows, records[max(start, end - _LARGEST_GROUP) : end], 2)
        ):
            found.add(number)
            start = end
    return found


def _adds_up(rows: Sequence[Row], records: Sequence[int], least: int = 6) -> bool:
    """Whether the last row, whatever its label, holds mostly the sums of its columns."""
    if len(records) < least:
        return False
    last = [_number(cell) for cell in rows[records[-1]]]

    def sums(column: int, numbers: Sequence[int]) -> float:
        return math.fsum(_number(cell) for n in numbers for cell in rows[n][column : column + 1])

    # Sums of 0 and 1 match too easily by chance. A sample rules out most other columns.
    totals = {column: total for column, total in enumerate(last) if total > 1}
    needed = max(len(totals) / 2, 2)
    likely = [c for c in totals if sums(c, records[:-1][:SAMPLE_ROWS]) <= totals[c] * 1.001]
    return len(likely) >= needed and (
        sum(math.isclose(sums(c, records[:-1]), totals[c], rel_tol=1e-4) for c in likely) >= needed
    )


def _number(cell: object) -> float:
    """A plain number with either decimal mark, or else zero."""
    text = str(cell).strip().replace(",", ".")
    return float(text) if re.fullmatch(r"-?[0-9]{1,30}(\.[0-9]+)?", text) else 0


def _footer_rows(rows: Sequence[Row], records: Sequence[int], header: Row) -> int:
    """How many of the last records are a total and whatever remarks follow it, or one remark."""
    for size in range(1, min(len(records), SAMPLE_ROWS) + 1):
        first, *others = _filled(rows[records[-size]])
        is_total = isinstance(first, str) and _TOTAL.fullmatch(first.strip(" :*"))
        if is_total or _adds_up(rows, records[: len(records) - size + 1]):
            return size
        # Below a total, a row needs only to look unlike a feature.
        if len(others) > 1 or any(map(_is_numeric, others)):
            break
    if not records:
        return 0
    first, *others = _filled(rows[records[-1]])
    if not isinstance(first, str) or _is_numeric(first) or len(_filled(header)) <= 2:
        return 0
    is_heading = first.strip().endswith(":") and len(others) <= 1
    return int(is_heading or (not others and bool(_REMARK.search(first.strip()))))


def decimal_mark(columns: Sequence[pa.Array], expects_comma: bool = False) -> str | None:
    """The mark that the text columns show, if they show one; `UNCLEAR` if 1.234 is in doubt."""

    def any_match(column: pa.Array, pattern: str) -> bool:
        return bool(pc.any(pc.match_substring_regex(column, pattern)).as_py())

    shown = []
    for mark, other in (".,", ",."):
        pattern = _SHOWS_MARK.format(mark=re.escape(mark), other=re.escape(other))
        if any(any_match(column, pattern) for column in columns):
            shown.append(mark)
    # As decimals, 950 and 1.200 would have been written 950.000 and 1.200, or 950 and 1.2.
    groups_by_points = any(
        any_match(column, r"^\s*-?[1-9]\d{0,2}\.\d\d0\s*$")
        and any_match(column, r"^\s*-?[1-9]\d{0,2}\s*$")
        for column in columns
    )
    if shown == [","] or (expects_comma and groups_by_points and not shown):
        return ","
    if groups_by_points or (expects_comma and shown != ["."]):
        return UNCLEAR
    return "." if shown == ["."] else None


class GridSource(Source):
    """A CSV file or a sheet, which has to be read whole. Its features count from 1."""

    def __init__(self, file: Path, name: str, options: ReadOptions) -> None:
        super().__init__(file, name, options)
        self.rows = self.read_rows()
        self.layout = find_layout(self.rows, name)
        self.notes += tuple(self.layout.notes)
        records = (self.rows[number] for number in self.layout.records)
        cells = dict(enumerate(zip_longest(*records, fillvalue="")))
        blank = ("",) * len(self.layout.records)
        self._table = self.make_table(
            {field: cells.get(column, blank) for column, field in self.layout.names.items()}
        )
        self.schema = self._table.schema

    def read_rows(self) -> Sequence[Row]:
        raise NotImplementedError

    def make_table(self, cells: dict[str, Row]) -> pa.Table:
        """Columns from cells. This also settles `shown_decimal`."""
        raise NotImplementedError

    def read(self, fields: Sequence[str]) -> Contents:
        ids = pd.RangeIndex(1, len(self.layout.records) + 1)
        return Contents(ids, self._table.select(fields), None)

    def read_for_copy(self, *, times_as_text: bool = False) -> Contents:
        """With columns of plain numbers as numbers; codes such as 01001 stay text."""
        columns = {name: _typed(self._table[name], self.decimal) for name in self.fields}
        return replace(self.read([]), table=pa.table(columns))


def text_column(cells: Row) -> pa.Array:
    texts = pa.array(cells, pa.string())
    return pc.if_else(pc.equal(texts, ""), None, texts)


def _typed(column: pa.ChunkedArray, decimal: str | None) -> pa.ChunkedArray:
    def all_match(pattern: str) -> bool:
        return bool(pc.all(pc.match_substring_regex(column, f"^(?:{pattern})$")).as_py())

    decimal = None if decimal == UNCLEAR else decimal
    column = unmixed(column, decimal)
    if column.type != pa.string():
        return column
    if all_match(r"0|-?[1-9]\d{0,17}"):
        return column.cast(pa.int64())
    if decimal and all_match(rf"-?(0|[1-9]\d{{0,14}})([{decimal}]\d+)?([eE][-+]?\d\d?)?"):
        return pc.replace_substring(column, decimal, ".").cast(pa.float64())
    return column
