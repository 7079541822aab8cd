"""Writing CSV whose text no spreadsheet will run as a formula."""

import csv
import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

import pandas as pd

from geo_regress.layers.delivery import replacing
from geo_regress.notes import Note, count

_FORMULA = re.compile(r"[\t\r]|\s*[=+@-]")
_NUMBER_OR_DASH = re.compile(r"\s*[+-][\d.,\s]*([eE][+-]?\d+)?%?\s*|-inf")


@dataclass(frozen=True)
class Dialect:
    separator: str = ","
    line_end: str = "\r\n"
    encoding: str = "utf-8"


def write_rows(rows: Iterable[Sequence[str]], path: Path, dialect: Dialect) -> list[Note]:
    """Text that starts like a formula gets the apostrophe by which spreadsheets mark text."""
    guarded = 0

    def as_text(cell: str) -> str:
        nonlocal guarded
        if _NUMBER_OR_DASH.fullmatch(cell) or not _FORMULA.match(cell):
            return cell
        guarded += 1
        return "'" + cell

    with path.open("w", encoding=dialect.encoding, errors="replace", newline="") as file:
        # With both characters as its terminator, the writer quotes cells that hold either.
        writer = csv.writer(_LineEnds(file.write, dialect.line_end), delimiter=dialect.separator)
        writer.writerows(
            [cell if cell[:1].isalnum() else as_text(cell) for cell in row] for row in rows
        )
    if not guarded:
        return []
    return [
        Note(
            f"Put an apostrophe before the text of {count(guarded, 'cell')} that a spreadsheet "
            "would take for a formula."
        )
    ]


@dataclass(frozen=True)
class _LineEnds:
    """Passes on each row with the wanted line end."""

    emit: Callable[[str], object]
    line_end: str

    def write(self, row: str) -> None:
        self.emit(row.removesuffix("\r\n") + self.line_end)


def write_table(frame: pd.DataFrame, path: Path, *, overwrite: bool = False) -> None:
    """Write a plain CSV, with the index as its first columns unless it only counts rows."""
    if any(frame.index.names) or not isinstance(frame.index, pd.RangeIndex):
        frame = frame.reset_index(allow_duplicates=True)
    cells = frame.astype(object).where(frame.notna(), "")
    rows = [frame.columns, *cells.itertuples(index=False, name=None)]
    with replacing(path, overwrite=overwrite) as temporary:
        write_rows(([str(cell) for cell in row] for row in rows), temporary, Dialect())
