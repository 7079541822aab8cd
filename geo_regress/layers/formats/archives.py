"""Zip archives, which are unpacked into a temporary folder."""

import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from geo_regress.errors import DataError
from geo_regress.layers.atomic import ScratchFolder

MAX_UNZIPPED_BYTES = 2 * 1024**3
_ZIP_ERRORS = (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError, ValueError)


def unpack(archive: Path) -> ScratchFolder:
    check_unzipped_size(archive)
    scratch = ScratchFolder()
    with unzipping(archive) as opened:
        opened.extractall(scratch.folder)
    return scratch


def check_unzipped_size(file: Path) -> None:
    """For anything that is a zip inside, such as a workbook. Other files pass."""
    if not zipfile.is_zipfile(file):
        return
    with unzipping(file) as opened:
        size = sum(member.file_size for member in opened.infolist())
    if size > MAX_UNZIPPED_BYTES:
        raise DataError(
            f"{file} would unzip to {size / 1024**3:,.1f} GB, over the limit of "
            f"{MAX_UNZIPPED_BYTES / 1024**3:g} GB. If you trust it, unzip it yourself "
            "(or save a workbook as CSV) and give the file inside."
        )


@contextmanager
def unzipping(archive: Path) -> Iterator[zipfile.ZipFile]:
    """The open archive, with its errors explained."""
    try:
        with zipfile.ZipFile(archive) as opened:
            if any(member.flag_bits & 1 for member in opened.infolist()):  # APPNOTE 4.4.4.
                raise zipfile.BadZipFile("it needs a password")
            yield opened
    except _ZIP_ERRORS as error:
        raise DataError(
            f"Cannot unzip {archive}: {error}. Unzip it yourself and give the file inside."
        ) from error
