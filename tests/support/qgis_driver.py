"""A real QGIS in a child process, with the plugin's zip installed and no way to the network."""

import json
import os
import subprocess
import zipfile
from contextlib import contextmanager
from pathlib import Path

from tests.support import run

PYTHON = os.environ.get("GEO_REGRESS_QGIS_PYTHON", "/usr/bin/python3")
_SERVER = Path(__file__).parent / "inside_qgis" / "server.py"
_QUIET_PROFILE = """[core]
httpsfeedqgisorg\\disabled=true

[fonts]
downloadMissingFonts=false
"""


class RefusedError(Exception):
    """An algorithm failed. The text is what its log shows in red."""


def is_installed():
    probe = "import importlib.util as u, sys; sys.exit(not u.find_spec('qgis'))"
    return Path(PYTHON).exists() and not subprocess.run([PYTHON, "-c", probe]).returncode


class Qgis:
    """Each function of `inside/scenarios.py` is a method. Arguments and answers travel as JSON."""

    def __init__(self, process, log):
        self._process, self._log = process, log

    def __getattr__(self, name):
        def call(*arguments, **keywords):
            request = json.dumps([name, arguments, keywords], default=str)
            print(request, file=self._process.stdin, flush=True)
            line = self._process.stdout.readline()
            assert line, f"QGIS died: {self._log.read_text(errors='replace')[-2000:]}"
            reply = json.loads(line)
            assert "crash" not in reply, reply["crash"]
            if "refused" in reply:
                raise RefusedError(reply["refused"])
            return reply["answer"]

        return call


@contextmanager
def running_qgis(folder):
    profile, plugins = folder / "profiles" / "default", folder / "plugins"
    (profile / "QGIS").mkdir(parents=True)
    (profile / "QGIS" / "QGIS3.ini").write_text(_QUIET_PROFILE)
    assert run("qgis-plugin", "-o", folder / "plugin.zip").exit_code == 0
    with zipfile.ZipFile(folder / "plugin.zip") as archive:
        archive.extractall(plugins)
    settings = {"QT_QPA_PLATFORM": "offscreen", "QGIS_CUSTOM_CONFIG_PATH": str(folder)}
    with (
        (log := folder / "log.txt").open("w") as errors,
        subprocess.Popen(
            [PYTHON, "-B", _SERVER, plugins],
            env=os.environ | settings,
            cwd=folder,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=errors,
            text=True,
        ) as process,
    ):
        try:
            yield Qgis(process, log)
        finally:
            process.kill()
