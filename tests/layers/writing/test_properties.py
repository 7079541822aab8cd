"""Adding fields to any table keeps every old value, and stores the new ones exactly."""

import math
import struct
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from geo_regress.errors import DataError
from geo_regress.layers import NewFields, write_fields
from geo_regress.layers.formats import dbf
from tests.support.layers import IN_PLACE, read, save, towns
from tests.support.preservation import assert_preserved, dbf_fields, snapshot

ROWS = 4
seeded = settings(derandomize=True, deadline=None, database=None)
finite = st.floats(allow_nan=False, allow_infinity=False)
words = st.text(st.characters(categories=["L", "N", "P"]), min_size=1, max_size=30)


def column_of(values, dtype):
    cells = st.lists(st.none() | values, min_size=ROWS, max_size=ROWS)
    return cells.map(lambda drawn: pd.Series(drawn, dtype=dtype))


tables = st.dictionaries(
    st.sampled_from(["a", "Residual", "two words", "Höhe", "select", "WHY"]),
    st.one_of(
        column_of(st.integers(-(2**62), 2**62), "Int64"),
        column_of(st.floats(-1e6, 1e6), float),
        column_of(st.booleans(), "boolean"),
        column_of(words, "str"),
    ),
)


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("suffix", IN_PLACE)
@settings(seeded, max_examples=20)
@given(table=tables, numbers=column_of(finite, float), texts=column_of(words, "str"))
def test_old_values_stay_and_new_ones_are_exact(suffix, table, numbers, texts):
    with tempfile.TemporaryDirectory() as folder:
        path = save(towns(ROWS).assign(**table), Path(folder) / f"any{suffix}")
        before = snapshot(path, None, ["fields", "fids", "geometry"])
        new = NewFields(pd.DataFrame({"residual": numbers, "why": texts.radd("w")}), {})
        written = write_fields(read(path, ["price"]), new, None)
        assert_preserved(before, path, None)
        after = read(path).table
        for long_name, name in written.names.items():
            assert after[name].dropna().tolist() == new.values[long_name].dropna().tolist()


@st.composite
def dbf_files(draw):
    """Any widths and cell bytes, with deleted records, padding and a dialect's longer header."""
    widths = draw(st.lists(st.integers(1, 255), max_size=4))
    length = 1 + sum(widths) + draw(st.integers(0, 2))
    flags = draw(st.lists(st.sampled_from([b" ", b"*"]), max_size=6))
    tail = b"\r" + bytes(draw(st.sampled_from([0, 1, 263])))
    noise = np.random.default_rng(draw(st.integers(0, 9)))
    header = struct.pack(
        "<4BIHH20x", 3, 99, 1, 1, len(flags), 32 + 32 * len(widths) + len(tail), length
    )
    fields = [struct.pack("<11sc4xB15x", b"f%d" % n, b"C", w) for n, w in enumerate(widths)]
    records = [flag + noise.bytes(length - 1) for flag in flags]
    return b"".join([header, *fields, tail, *records, draw(st.sampled_from([b"", b"\x1a"]))])


@settings(seeded, max_examples=150)
@given(
    data=dbf_files(),
    numbers=st.lists(st.none() | st.floats(), min_size=6, max_size=6),
    texts=st.lists(st.none() | st.text() | st.just("é" * 300), min_size=6, max_size=6),
    number_name=st.sampled_from(["new", "f0", "f2"]),
    encoding=st.sampled_from(["utf-8", "cp1252", "cp932"]),
)
@example(
    data=struct.pack("<4BIHH20x", 3, 99, 1, 1, 2, 33, 1) + b"\r  ",
    numbers=[-1.2345678901234567e-6, -1.7976931348623157e308],
    texts=[None, ""],
    number_name="new",
    encoding="utf-8",
)
def test_the_dbf_writer(data, numbers, texts, number_name, encoding):
    with tempfile.TemporaryDirectory() as folder:
        old, new = Path(folder) / "old.dbf", Path(folder) / "new.dbf"
        old.write_bytes(data)
        before = dbf_fields(old)
        live = np.flatnonzero([flag == b" " for flag in before[b"(deleted)"][1]])
        columns = {
            number_name: pa.array(numbers[: len(live)], pa.float64()),
            "text": pa.array(texts[: len(live)], pa.string()),
        }
        names = [name.decode() for name in before][1:]
        dbf.write_extended(old, new, names, live, columns, encoding)
        after = dbf_fields(new)
        header = dbf.read_header(new)
        assert new.stat().st_size == header.length + header.records * header.record_length + 1
    before.pop(number_name.encode(), None)
    assert {name: after[name] for name in before} == before
    for record, number, text in zip(live, numbers, texts, strict=False):
        cell = after[number_name.encode()][1][record]
        assert (
            float(cell) == number
            if number is not None and math.isfinite(number)
            else cell.isspace()
        )
        stored = after[b"text"][1][record].decode(encoding).rstrip(" ")
        whole = (text or "").encode(encoding, "replace")
        assert whole.decode(encoding).startswith(stored)
        assert len(whole) > dbf.MAX_TEXT_BYTES or stored == whole.decode(encoding).rstrip(" ")


@settings(seeded, max_examples=150)
@given(data=dbf_files(), at=st.integers(0, 70), byte=st.integers(0, 255), cut=st.integers(0, 3))
def test_a_damaged_dbf_is_refused_or_keeps_its_records(data, at, byte, cut):
    damaged = data[:at] + bytes([byte]) + data[at + 1 : len(data) - cut]
    with tempfile.TemporaryDirectory() as folder:
        old, new = Path(folder) / "old.dbf", Path(folder) / "new.dbf"
        old.write_bytes(damaged)
        columns = {"new": pa.array([], pa.float64())}
        try:
            dbf.write_extended(old, new, [], np.array([], int), columns, "utf-8")
        except DataError:
            assert not new.exists() or new.stat().st_size == 0
        else:
            assert dbf.read_header(new).records == dbf.read_header(old).records
