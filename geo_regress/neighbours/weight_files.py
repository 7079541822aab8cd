"""Weights files as GeoDa, R, PySAL and ArcGIS write them."""

import contextlib
import io
import os
import re
import struct
import warnings
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from geo_regress.decoding import guess_encoding
from geo_regress.errors import DataError

WEIGHTS_FILES = (".gal", ".gwt", ".kwt", ".swm", ".dbf")
SAVED_SUFFIXES = (".gal", ".gwt", ".swm", ".dbf")
BY_POSITION = "ogc_fid"
"""What GeoDa calls the key of a file that numbers its rows."""
# What R and PySAL write where there is no key.
_NO_KEY = ("", "unknown", "na", "none", "null", BY_POSITION)
_HEADER = re.compile(
    r'\s*(?:[01]\s+(?=\d))?(\d+)(?:\s+(?:"[^"]*"|\S+)(?:\s+(?:\S+\s+)*?("[^"]*"|\S+))?)?\s*'
)


@dataclass(frozen=True, eq=False)
class Links:
    """Weights apart from any layer."""

    ids: pd.Index
    matrix: sparse.csr_array
    """A stored zero is a link too: a .gwt gives it to features in one place."""
    size: int
    """How many features there were. A list of pairs leaves islands out of `ids`."""
    key: str | None = None
    """The field that holds the ids, if one is named."""


def weights_path(weights: Any) -> Path | None:
    """The file that a value of `weights` names, if it names one."""
    if not isinstance(weights, str | os.PathLike):
        return None
    path = Path(os.path.expanduser(weights))  # noqa: PTH111  (Path raises for an unknown ~user.)
    return path if path.suffix.lower() in WEIGHTS_FILES else None


def key_of(path: Path) -> str | None:
    """The id field that a file names."""
    with _explained(path):
        if path.suffix.lower() == ".dbf":
            key = _table_fields(path)[0]
        else:
            with path.open("rb") as file:
                line = re.split(rb"[\r\n]", file.readline(10_000))[0]
            header = line.decode(guess_encoding(line))
            if path.suffix.lower() == ".swm":
                key = header.partition("UNIQUEID@")[2].partition(";")[0] or header.partition(";")[0]
            else:
                key = _header(header)[1]
    return None if key.lower() in _NO_KEY else key


def read_weights(path: Path) -> Links:
    suffix, key = path.suffix.lower(), key_of(path)
    with _explained(path):
        if suffix == ".swm":
            weights = _read_swm(path)
            return Links(
                pd.Index(weights.id_order), sparse.csr_array(weights.sparse), weights.n, key
            )
        if suffix == ".dbf":
            import pyogrio

            fields = _table_fields(path)
            table = pyogrio.read_dataframe(path, columns=fields, read_geometry=False)
            origins, ends, values = (table[name].to_numpy() for name in fields)
            return _of_pairs(origins, ends, values, 0, key)
        data = path.read_bytes()
        header, *lines = data.decode(guess_encoding(data)).splitlines()
        size, words = _header(header)[0], " ".join(lines).replace('"', "").split()
        if suffix == ".gal":
            return _of_lists(words, size, key)
        if len(words) % 3:
            raise ValueError("each line needs two ids and a value")
        origins, ends, values = np.array(words, object).reshape(-1, 3).T
        return _of_pairs(origins, ends, values, size, key)


def write_weights(links: Links, path: Path, layer_name: str) -> None:
    suffix, matrix, ids = path.suffix.lower(), links.matrix, links.ids.to_numpy()
    origins, ends = np.repeat(ids, np.diff(matrix.indptr)), ids[matrix.indices]
    if suffix == ".swm":
        path.write_bytes(b"".join(_swm_records(links)))
    elif suffix == ".dbf":
        import pyogrio

        table = pd.DataFrame({links.key: origins, "NID": ends, "WEIGHT": matrix.data})
        pyogrio.write_dataframe(table, path, driver="ESRI Shapefile")
    else:
        # R and PySAL split the header at spaces, whatever the quotes.
        name = re.sub(r"\W+", "_", layer_name, flags=re.ASCII)
        header = f"0 {links.size} {name} {links.key or BY_POSITION}"
        if suffix == ".gal":
            header = header if links.key else str(links.size)
            rows = np.split(ends.astype(str), matrix.indptr[1:-1])
            lines = (
                f"{id_} {len(row)}\n{' '.join(row)}" for id_, row in zip(ids, rows, strict=True)
            )
        else:
            lines = (
                f"{i} {j} {w}"
                for i, j, w in zip(
                    origins.tolist(), ends.tolist(), matrix.data.tolist(), strict=True
                )
            )
        path.write_text("\n".join([header, *lines, ""]), encoding="utf-8", newline="\n")


def _header(line: str) -> tuple[int, str]:
    """The number of features and the key, from a bare count or from 0, count, layer and key.

    >>> [_header(line) for line in ("49", '0 49 "my sites" ID', "0 49 my sites ID", "0 49 x")]
    [(49, ''), (49, 'ID'), (49, 'ID'), (49, '')]
    """
    if not (match := _HEADER.fullmatch(line.removeprefix("\ufeff"))):
        raise ValueError("its first line does not give the number of features")
    return int(match[1]), (match[2] or "").strip('"')


def _of_lists(words: list[str], size: int, key: str | None) -> Links:
    """A .gal: each id and its number of neighbours, and then their ids."""
    ids, ends, starts, at = [], list[str](), [0], 0
    while at < len(words):
        length = int(words[at + 1])
        if not 0 <= length <= len(words) - at - 2:
            raise ValueError(f"the list of {words[at]} is cut short")
        ids.append(words[at])
        ends += words[at + 2 : at + 2 + length]
        starts.append(len(ends))
        at += 2 + length
    if not ends or len(ids) > size:
        raise ValueError(f"it does not list the neighbours of {size:,} features")
    return _of_pairs(
        np.repeat(np.array(ids, object), np.diff(starts)),
        np.array(ends, object),
        np.ones(len(ends)),
        size,
        key,
        ids,
    )


def _of_pairs(
    origins: np.ndarray,
    ends: np.ndarray,
    values: np.ndarray,
    size: int,
    key: str | None,
    listed: Any = (),
) -> Links:
    codes, ids = pd.factorize(np.concatenate([origins, ends, np.array(listed, origins.dtype)]))
    if not len(origins) or (codes < 0).any() or 0 < size < len(ids):
        raise ValueError("its links do not suit its number of features")
    rows, columns = codes[: 2 * len(origins)].reshape(2, -1)
    once = ~pd.Index(rows * len(ids) + columns).duplicated()
    matrix = sparse.csr_array(
        (values[once].astype(float), (rows[once], columns[once])), (len(ids),) * 2
    )
    return Links(pd.Index(ids), matrix, size, key)


def _table_fields(path: Path) -> list[str]:
    """The id, the neighbour's id and the weight in ArcGIS's table, which may start with Field1."""
    import pyogrio

    path.stat()
    names = {name.upper(): name for name in pyogrio.read_info(path)["fields"]}
    keys = [
        name for upper, name in names.items() if upper not in ("FIELD1", "OID", "NID", "WEIGHT")
    ]
    if not (keys and {"NID", "WEIGHT"} <= names.keys()):
        raise ValueError("it needs an id field, NID and WEIGHT")
    return [keys[-1], names["NID"], names["WEIGHT"]]


def _read_swm(path: Path) -> Any:
    import libpysal

    # libpysal prints and warns about islands, which are reported in the notes instead.
    with (
        warnings.catch_warnings(action="ignore"),
        contextlib.redirect_stdout(io.StringIO()),
        contextlib.closing(libpysal.io.open(str(path), "r", "swm")) as file,
    ):
        return file.read()


def _swm_records(links: Links) -> Iterator[bytes]:
    """libpysal's writer gives an island a sum of weights, which no reader expects."""
    ids, matrix = links.ids.to_numpy("<i4"), links.matrix
    yield f"{links.key};Unknown\n".encode() + struct.pack("<2i", links.size, False)
    for id_, start, end in zip(ids, matrix.indptr, matrix.indptr[1:], strict=False):
        yield struct.pack("<2i", id_, end - start)
        if end > start:
            weights = matrix.data[start:end]
            yield ids[matrix.indices[start:end]].tobytes()
            yield np.append(weights, weights.sum()).astype("<f8").tobytes()


@contextlib.contextmanager
def _explained(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise DataError(
            f"Cannot read the weights file {path}: {error.strerror}. Check its path."
        ) from None
    except Exception as error:  # Parsers raise whatever a malformed line happens to cause.
        cause = f": {str(error)[:80]}" if type(error) is ValueError else ""
        raise DataError(
            f"{path} is not a well-formed {path.suffix.upper()[1:]} weights file{cause}. "
            "Export it again."
        ) from None
