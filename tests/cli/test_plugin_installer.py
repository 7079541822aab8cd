"""Building and installing the plugin, which needs no QGIS."""

import ast
import configparser
import json
import sys
import zipfile

import pytest

import geo_regress as gr
from tests.support import run


@pytest.fixture
def profiles(tmp_path, monkeypatch):
    monkeypatch.setenv("QGIS_CUSTOM_CONFIG_PATH", str(tmp_path))
    return tmp_path / "profiles"


def test_the_zip_knows_its_engine_and_needs_only_qgis(tmp_path):
    path = tmp_path / "plugin.zip"
    assert run("qgis-plugin", "-o", path).exit_code == 0
    assert "--overwrite" in run("qgis-plugin", "-o", path).stderr
    folder = zipfile.Path(path) / "geo_regress_qgis"
    assert json.loads((folder / "engine.json").read_bytes())["python"] == sys.executable
    (metadata := configparser.ConfigParser()).read_string((folder / "metadata.txt").read_text())
    assert metadata["general"]["version"] == gr.__version__

    sources = (file.read_bytes() for file in folder.iterdir() if file.suffix == ".py")
    imported = set()
    for node in (n for text in sources for n in ast.walk(ast.parse(text, feature_version=(3, 9)))):
        if isinstance(node, ast.Import):
            imported |= {alias.name for alias in node.names}
        elif isinstance(node, ast.ImportFrom) and not node.level:
            imported.add(node.module)
    assert {name.partition(".")[0] for name in imported} - sys.stdlib_module_names == {"qgis"}


@pytest.mark.parametrize("end", ["\n", "\r\n"])
def test_install_replaces_an_old_copy_and_changes_one_setting(profiles, end):
    (settings := profiles / "work" / "QGIS" / "QGIS3.ini").parent.mkdir(parents=True)
    (profiles / "profiles.ini").write_bytes(f"[core]{end}defaultProfile=work{end}".encode())
    before = "[PythonPlugins]\n{}other=true\n\n[UI]\ngeo_regress_qgis=é\n".replace("\n", end)
    settings.write_bytes(before.format("").encode())
    (plugin := profiles / "work" / "python" / "plugins" / "geo_regress_qgis").mkdir(parents=True)
    (plugin / "stale.py").touch()
    for _ in range(2):
        assert "Restart QGIS" in run("qgis-plugin", "--install").stdout
    assert settings.read_bytes().decode() == before.format(f"geo_regress_qgis=true{end}")
    assert list(plugin.parent.iterdir()) == [plugin]
    assert ((plugin / "engine.json").exists(), (plugin / "stale.py").exists()) == (True, False)


def test_a_profile_by_name_or_folder(profiles):
    for name, given in {"field": "field", "office": profiles / "office"}.items():
        refused = run("qgis-plugin", "--install", "--profile", given)
        assert (refused.exit_code, "Start QGIS once" in refused.stderr) == (1, True)
        (profiles / name).mkdir(parents=True)
        assert run("qgis-plugin", "--install", "--profile", given).exit_code == 0
        (settings,) = (profiles / name).glob("*/QGIS3.ini")
        assert settings.read_text() == "[PythonPlugins]\ngeo_regress_qgis=true\n"


def test_it_must_be_told_what_to_do():
    done = run("qgis-plugin")
    assert (done.exit_code, "--install" in done.stderr) == (2, True)
