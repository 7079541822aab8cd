"""Importing this rewrites each of QGIS's network requests to one that goes nowhere."""

import os

from qgis.core import QgsNetworkAccessManager
from qgis.PyQt.QtCore import QUrl

# PROJ fetches grids by a route of its own, and conda's environments switch that on.
os.environ["PROJ_NETWORK"] = "OFF"
blocked = []


def _block(request):
    blocked.append(request.url().toString())
    request.setUrl(QUrl("blocked:"))


QgsNetworkAccessManager.setRequestPreprocessor(_block)
