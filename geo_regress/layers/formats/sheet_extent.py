"""The extent of an .xlsx sheet, found before reading it takes memory for every cell within."""

import re
import zipfile
from collections.abc import Iterator
from pathlib import Path, PurePosixPath
from xml.etree import ElementTree

from geo_regress.errors import DataError
from geo_regress.layers.formats.archives import unzipping

MAX_EMPTY_CELLS = 20_000_000
_DECLARED = re.compile(rb'dimension ref="\w+:([A-Z]+)(\d+)"')
_FILLED_CELL = re.compile(rb'<(?:\w+:)?c\s[^>]*?\br="([A-Z]+)(\d+)"[^>]*(?<!/)>')
_BYTES_AT_A_TIME = 1 << 20


def check_extent(file: Path, sheet: str) -> None:
    """Refuse a sheet that a stray, distant cell makes vast."""
    if file.suffix.lower() not in (".xlsx", ".xlsm") or not zipfile.is_zipfile(file):
        return
    with unzipping(file) as workbook:
        member = _member(workbook, sheet)
        if member is None:
            return
        with workbook.open(member) as stream:
            declared = _DECLARED.search(stream.read(_BYTES_AT_A_TIME))
        if declared and _column_number(declared[1]) * int(declared[2]) <= MAX_EMPTY_CELLS:
            return
        # The declared extent also covers cells that are only formatted, which cost nothing.
        filled, rightmost, lowest = 0, (b"A", b"1"), (b"A", b"1")
        for cells in _filled_cells(workbook, member):
            filled += len(cells)
            rightmost = max([rightmost, *cells], key=lambda cell: (len(cell[0]), cell[0]))
            lowest = max([lowest, *cells], key=lambda cell: int(cell[1]))
    if _column_number(rightmost[0]) * int(lowest[1]) - filled > MAX_EMPTY_CELLS:
        ends = " and ".join(dict.fromkeys(b"".join(cell).decode() for cell in (rightmost, lowest)))
        raise DataError(
            f"The sheet {sheet} reaches as far as {ends}, with over {MAX_EMPTY_CELLS:,} empty "
            "cells on the way. Clear any stray cell there, or copy the table to a new sheet."
        )


def _member(workbook: zipfile.ZipFile, sheet: str) -> str | None:
    """The part that holds a sheet, if the workbook is laid out as Excel does it."""
    try:
        sheets = ElementTree.fromstring(workbook.read("xl/workbook.xml"))
        links = ElementTree.fromstring(workbook.read("xl/_rels/workbook.xml.rels"))
        entry = next(e for e in sheets.iterfind(".//{*}sheet") if e.get("name") == sheet)
        link = next(value for key, value in entry.items() if key.endswith("}id"))
        target = next(e.attrib["Target"] for e in links if e.get("Id") == link)
        return workbook.getinfo(str(PurePosixPath("/xl", target))[1:]).filename
    except (KeyError, StopIteration, ElementTree.ParseError):
        return None


def _filled_cells(workbook: zipfile.ZipFile, member: str) -> Iterator[list[tuple[bytes, bytes]]]:
    """The column letters and row number of each, a block at a time."""
    with workbook.open(member) as stream:
        rest = b""
        while block := stream.read(_BYTES_AT_A_TIME):
            whole, end, rest = (rest + block).rpartition(b">")
            yield _FILLED_CELL.findall(whole + end)


def _column_number(letters: bytes) -> int:
    return sum((letter - ord("A") + 1) * 26**place for place, letter in enumerate(letters[::-1]))
