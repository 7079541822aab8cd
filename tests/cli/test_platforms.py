"""What Windows and macOS do differently, acted out wherever the tests run."""

import json
import os
import shutil
import struct
import subprocess
import sys
from pathlib import Path, PureWindowsPath
from types import SimpleNamespace
from unicodedata import normalize

import pytest

import geo_regress as gr
from geo_regress.formula import parse_formula
from geo_regress.layers import atomic
from geo_regress.layers.formats import shapefile, sqlite_files
from geo_regress.outputs import command
from tests.support import ROOT, close, estimates, scattered
from tests.support.layers import IN_PLACE, load, save

ODD = {"a": "Clay %", "b": "x[1] `b`"}


@pytest.mark.skipif(sys.platform != "linux", reason="It acts out macOS with Linux's OFD locks.")
@pytest.mark.parametrize("suffix", IN_PLACE)
def test_locks_that_conflict_within_a_process(suffix, tmp_path, monkeypatch):
    import fcntl

    def as_on_macos(file, _how):
        fcntl.fcntl(file, fcntl.F_OFD_SETLK, struct.pack("hhqqi4x", fcntl.F_WRLCK, 0, 0, 0, 0))

    monkeypatch.setattr(fcntl, "flock", as_on_macos)
    path = save(scattered(), tmp_path / f"a{suffix}")
    for _ in range(2):
        gr.ols(path, "y ~ a").write(tmp_path / f"copy{suffix}", overwrite=True)
    gr.ols(path, "y ~ a").write(in_place=True)
    assert "residual" in load(path)


def test_a_folder_that_lists_decomposed_names(tmp_path, monkeypatch):
    path, real = save(scattered(), tmp_path / "écoles.shp"), os.listdir

    def same_file(listed, typed):
        return normalize("NFC", listed.name) == normalize("NFC", typed.name)

    monkeypatch.setattr(os, "listdir", lambda folder: [normalize("NFD", n) for n in real(folder)])
    monkeypatch.setattr(shapefile, "_is_same_file", same_file)
    assert set(shapefile.find_parts(path)) == {".shp", ".shx", ".dbf", ".prj", ".cpg"}


def test_windows_folders(tmp_path, monkeypatch):
    modes = []
    tmp_path.chmod(0o555)
    monkeypatch.setattr(atomic, "sys", SimpleNamespace(platform="win32"))
    monkeypatch.setattr(Path, "mkdir", lambda _, mode: modes.append(mode))
    atomic.require_writable(tmp_path / "fit.gpkg")
    atomic.hidden_folder_beside(tmp_path / "fit.gpkg")
    tmp_path.chmod(0o700)
    assert modes == [0o777]


def test_a_share_has_no_host_in_its_uri():
    share, drive = PureWindowsPath(r"\\server\gis\a b.gpkg"), PureWindowsPath(r"C:\gis\a#.gpkg")
    assert sqlite_files.sqlite_uri(share) == "file:////server/gis/a%20b.gpkg"
    assert sqlite_files.sqlite_uri(drive) == "file:///C:/gis/a%23.gpkg"


def test_text_sent_to_a_file_is_utf8(tmp_path):
    path = save(scattered().rename(columns={"a": "Łódź"}), tmp_path / "a.gpkg")
    code = "import sys, geo_regress.cli as c; sys.stdout.reconfigure(encoding='cp1252'); c.run()"
    line = [sys.executable, "-c", code, "ols", path, "y ~ Łódź"]
    assert "Łódź" in subprocess.run(line, capture_output=True, check=True).stdout.decode()


def shells():
    yield pytest.param("cmd", marks=pytest.mark.skipif(os.name != "nt", reason="It needs Windows."))
    # Wine's own powershell does nothing.
    found = (
        None if "WINEPREFIX" in os.environ else shutil.which("powershell") or shutil.which("pwsh")
    )
    yield pytest.param(
        found, id="PowerShell", marks=pytest.mark.skipif(not found, reason="It needs PowerShell.")
    )


@pytest.mark.parametrize("shell", list(shells()))
@pytest.mark.parametrize("folder", ["my gis, 2024", "@a&b (1)"])
def test_the_next_command_in_a_windows_shell(shell, folder, tmp_path, monkeypatch):
    (tmp_path / folder).mkdir()
    monkeypatch.chdir(tmp_path)
    frame = (
        scattered().rename(columns={"a": "Clay %", "b": "Price $"}).assign(**{"Land use": "it's"})
    )
    where = """"Land use" = 'it''s' AND `Clay %` > -1.5"""
    fit = gr.ols(save(frame, Path(folder) / "a.gpkg"), "y ~ `Clay %` + I(`Price $`^2)", where=where)
    monkeypatch.setattr(command, "os", SimpleNamespace(name="nt"))
    typed = str(command.Call.refitting(fit, {"json": True})).removeprefix("geo-regress")
    line = f'"{sys.executable}" -m geo_regress{typed}'
    # Legacy is how PowerShell 5.1 passes arguments.
    script = f"$PSNativeCommandArgumentPassing = 'Legacy'; & {line}"
    Path("next.ps1").write_text(script)
    given = (
        line
        if shell == "cmd"
        else [shell, "-NoProfile", "-ExecutionPolicy", "Bypass", "-File", "next.ps1"]
    )
    quiet = {"POWERSHELL_TELEMETRY_OPTOUT": "1", "POWERSHELL_UPDATECHECK": "Off"}
    done = subprocess.run(
        given, shell=shell == "cmd", capture_output=True, env=os.environ | quiet, check=False
    )
    assert done.returncode == 0, done.stderr
    close(estimates(json.loads(done.stdout)), fit.coefficients["estimate"])


def test_what_powershell_would_alter_is_passed_verbatim(tmp_path, monkeypatch):
    fit = gr.ols(
        save(scattered().rename(columns=ODD), tmp_path / "$a.parquet"), y="y", x=list(ODD.values())
    )
    assert parse_formula(command.bracketed(fit.formula)).fields == ["y", *ODD.values()]
    monkeypatch.setattr(command, "os", SimpleNamespace(name="nt"))
    assert str(command.Call.refitting(fit, {})).startswith("geo-regress --% ols ")
    line = [sys.executable, "-m", "geo_regress", "--%", "--version"]
    assert gr.__version__ in subprocess.check_output(line, text=True, cwd=ROOT)
