"""Runs on QGIS's Python: starts QGIS and the plugin, then answers a request on each line."""

import json
import os
import sys
import traceback
from pathlib import Path

import offline  # noqa: F401
from qgis import utils
from qgis.core import QgsApplication

replies = os.fdopen(os.dup(1), "w")
os.dup2(2, 1)

application = QgsApplication([], True)
application.initQgis()
plugins = [sys.argv[1], str(Path(QgsApplication.pkgDataPath()) / "python" / "plugins")]
sys.path += plugins
utils.plugin_paths = plugins
utils.updateAvailablePlugins()
assert utils.loadPlugin("geo_regress_qgis") and utils.startProcessingPlugin("geo_regress_qgis")

from processing.core.Processing import Processing  # noqa: E402

Processing.initialize()

import scenarios  # noqa: E402

for line in sys.stdin:
    name, arguments, keywords = json.loads(line)
    try:
        reply = {"answer": getattr(scenarios, name)(*arguments, **keywords)}
    except scenarios.RefusedError as error:
        reply = {"refused": str(error)}
    except Exception:
        reply = {"crash": traceback.format_exc()}
    print(json.dumps(reply, default=scenarios.plain), file=replies, flush=True)
os._exit(0)  # exitQgis() crashes.
