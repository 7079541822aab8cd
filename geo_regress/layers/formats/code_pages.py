"""The encoding that a dBASE table declares, in its header or in a .cpg file."""

import codecs
import re
from contextlib import suppress
from pathlib import Path

from geo_regress.layers.formats import dbf

# Each code page's language drivers. 0x57 is "ANSI", which is how ArcGIS marks cp1252.
_DRIVERS = {
    437: (0x01, 0x09, 0x0B, 0x0D, 0x0F, 0x11, 0x15, 0x18, 0x19, 0x1B),
    737: (0x6A, 0x86),
    850: (0x02, 0x0A, 0x0E, 0x10, 0x12, 0x14, 0x16, 0x1A, 0x1D, 0x25, 0x37),
    852: (0x1F, 0x22, 0x23, 0x40, 0x64, 0x87),
    857: (0x6B, 0x88),
    860: (0x24,),
    861: (0x67,),
    863: (0x1C, 0x6C),
    865: (0x08, 0x17, 0x66),
    866: (0x26, 0x65),
    874: (0x50, 0x7C),
    932: (0x13, 0x7B),
    936: (0x4D, 0x7A),
    949: (0x4E, 0x79),
    950: (0x4F, 0x78),
    1250: (0xC8,),
    1251: (0xC9,),
    1252: (0x03, 0x57, 0x58, 0x59),
    1253: (0xCB,),
    1254: (0xCA,),
    1255: (0x7D,),
    1256: (0x7E,),
    1257: (0xCC,),
}
_CODE_PAGES = {driver: f"cp{page}" for page, drivers in _DRIVERS.items() for driver in drivers}


def declared_encoding(table: Path, cpg: Path | None) -> str | None:
    """The name of a Python codec. A .cpg that names none is passed over."""
    label = cpg.read_text("ascii", "ignore").strip() if cpg else ""
    label = re.sub(r"(?i)^(ISO[ _-]?)?8859[ _-]?", "iso8859-", label)
    label = re.sub(r"(?i)^(ANSI|OEM|Windows|CP)?[ _-]?(?=\d)", "cp", label)
    with suppress(LookupError, ValueError):
        "".encode(label)
        return codecs.lookup(label).name
    return _CODE_PAGES.get(dbf.read_header(table).language)


def iconv_name(encoding: str) -> str:
    """A Python codec as GDAL knows it.

    >>> [iconv_name(name) for name in ("latin-1", "utf_8_sig", "euc_kr", "sjis", "windows-1252")]
    ['ISO-8859-1', 'UTF-8', 'EUC-KR', 'CP932', 'CP1252']
    """
    name = codecs.lookup(encoding).name.upper().removesuffix("-SIG").replace("_", "-")
    name = name.replace("ISO8859", "ISO-8859")
    return {"SHIFT-JIS": "CP932", "MAC-ROMAN": "MACINTOSH"}.get(name, name)
