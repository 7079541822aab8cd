"""Whatever goes wrong during a write, the file is wholly old or wholly new."""

import os
import signal
import subprocess
import sys
from contextlib import contextmanager

import pandas as pd
import pytest

from geo_regress.errors import DataError
from geo_regress.layers import check_destination, write_fields
from tests.support.layers import IN_PLACE, OUTPUTS, contents, read, results, save, sql, towns

resource = pytest.importorskip("resource", reason="needs POSIX locks, signals and limits")
ROWS = 2000

HOLD_LOCK = """
import fcntl, sqlite3, sys
kind, path = sys.argv[1:]
if kind in ("flock", "lockf"):
    file = open(path, "r+b")
    getattr(fcntl, kind)(file, fcntl.LOCK_EX)
else:
    database = sqlite3.connect(path, isolation_level=None)
    database.executescript(kind)
    cursor = database.execute("SELECT * FROM towns")
print("locked", flush=True)
sys.stdin.read()
"""

# The system kills the writer at the very byte that takes any file past the given size.
KILLED_WRITER = """
import resource, signal, sys
from tests.support.layers import read, results, write_fields
layer = read(sys.argv[1])
new = results(len(layer.table))
signal.signal(signal.SIGXFSZ, signal.SIG_DFL)
resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
resource.setrlimit(resource.RLIMIT_FSIZE, (int(sys.argv[2]),) * 2)
write_fields(layer, new, None)
"""


@pytest.fixture(params=IN_PLACE)
def path(request, tmp_path):
    return save(towns(ROWS), tmp_path / f"towns{request.param}")


@pytest.fixture(autouse=True)
def short_wait(monkeypatch):
    monkeypatch.setattr("geo_regress.layers.formats.sqlite_files.LOCK_WAIT_SECONDS", 0.05)


def rewritten(path):
    return path.with_suffix(".dbf") if path.suffix == ".shp" else path


@contextmanager
def held(kind, path):
    command = [sys.executable, "-c", HOLD_LOCK, kind, path]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as holder:
        assert holder.stdout.readline() == b"locked\n"
        yield


@contextmanager
def disk_full_after(size):
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (size, limits[1]))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)


def test_killed_mid_write(path, pytestconfig):
    before = contents(path.parent)
    command = [sys.executable, "-B", "-c", KILLED_WRITER, path, str(rewritten(path).stat().st_size)]
    done = subprocess.run(command, cwd=pytestconfig.rootpath, check=False)
    assert done.returncode == -signal.SIGXFSZ
    if path.suffix == ".gpkg":
        assert path.read_bytes() != before[path.name], "the kill should come during the commit"
    layer = read(path)
    assert contents(path.parent) == before
    write_fields(layer, results(ROWS), None)
    assert read(path).table["residual"].count() == ROWS - 1


@pytest.mark.parametrize("kind", ["flock", "lockf"])
def test_locked_by_another_process(kind, path):
    layer, before = read(path), contents(path.parent)
    with held(kind, rewritten(path)):
        with pytest.raises(DataError, match="locked by another program"):
            check_destination(layer.source, None, overwrite=False)
        with pytest.raises(DataError, match="locked by another program"):
            write_fields(layer, results(ROWS), None)
        with pytest.raises(DataError, match="locked by another program"):
            write_fields(read(towns()), results(5), path, overwrite=True)
    assert contents(path.parent) == before


@pytest.mark.parametrize("statement", ["BEGIN IMMEDIATE", "BEGIN EXCLUSIVE", "BEGIN"])
def test_a_geopackage_in_another_programs_transaction(statement, tmp_path):
    path = save(towns(), tmp_path / "towns.gpkg")
    layer, before = read(path), contents(tmp_path)
    with held(statement, path):
        with pytest.raises(DataError, match="locked by another program"):
            write_fields(layer, results(5), None)
        with pytest.raises(DataError, match="locked by another program"):
            write_fields(read(towns()), results(5), path, overwrite=True)
    assert contents(tmp_path) == before


def test_a_reader_in_wal_mode_does_not_stop_a_write(tmp_path):
    path = save(towns(), tmp_path / "towns.gpkg")
    with held("PRAGMA journal_mode = WAL", path):
        write_fields(read(path), results(5), None)
    assert sql(path, "SELECT count(residual) FROM towns") == [(4,)]


def test_disk_full_in_place(path):
    layer, before = read(path), contents(path.parent)
    with disk_full_after(rewritten(path).stat().st_size), pytest.raises(DataError, match="full"):
        write_fields(layer, results(ROWS), None)
    assert contents(path.parent) == before
    assert not list(path.parent.glob(".*"))


@pytest.mark.parametrize("suffix", OUTPUTS)
def test_disk_full_at_the_end_of_a_conversion(suffix, tmp_path):
    layer, output = read(towns(ROWS)), tmp_path / f"copy{suffix}"
    write_fields(layer, results(ROWS), output)
    before = contents(tmp_path)
    size = rewritten(output).stat().st_size - 10
    with disk_full_after(size), pytest.raises(DataError, match="full"):
        write_fields(layer, results(ROWS), output, overwrite=True)
    assert contents(tmp_path) == before


def test_read_only(path, tmp_path):
    layer = read(path)
    rewritten(path).chmod(0o444)
    with pytest.raises(DataError, match="read-only"):
        write_fields(layer, results(ROWS), None)
    copy = write_fields(layer, results(ROWS), tmp_path / f"copy{path.suffix}").path
    assert rewritten(copy).stat().st_mode & 0o200


@pytest.mark.parametrize(
    "edit",
    [
        lambda frame: frame.assign(price=frame["price"][::-1].to_numpy()),
        lambda frame: frame.iloc[1:],
        lambda frame: frame.set_geometry(frame.translate(1)),
        lambda frame: frame.drop(columns="price"),
    ],
    ids=["values", "rows", "geometry", "fields"],
)
def test_changed_since_it_was_read(edit, path):
    layer = read(path, ["price"])
    save(edit(towns(ROWS)), path)
    before = contents(path.parent)
    for output in (None, path.with_name("copy.gpkg")):
        with pytest.raises(DataError, match="has changed since it was read"):
            write_fields(layer, results(ROWS), output)
    assert contents(path.parent) == before


def test_deleted_since_it_was_read(path):
    layer = read(path, ["price"])
    path.unlink()
    for output in (None, path.with_name("copy.gpkg")):
        with pytest.raises(DataError, match="has changed since it was read"):
            write_fields(layer, results(ROWS), output)


def test_changes_that_do_not_touch_the_model_are_kept(path):
    layer = read(path, ["price"])
    save(towns(ROWS).assign(age=1), path)
    write_fields(layer, results(ROWS), None)
    os.utime(path)
    write_fields(layer, results(ROWS), None)
    table = read(path).table
    assert set(table["age"]) == {1}
    pd.testing.assert_series_equal(table["residual_2"], table["residual"], check_names=False)
