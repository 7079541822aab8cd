"""The plugin's files: its code, and what it has to know of this copy of geo-regress."""

import json
import sys
import zipfile
from pathlib import Path

from geo_regress import layers
from geo_regress.api.pages import check_output
from geo_regress.cli.plugin_installer.tools import tools
from geo_regress.version import __version__

PACKAGE = "geo_regress_qgis"
_SOURCE = Path(__file__).parents[2] / "qgis_plugin"


def plugin_files() -> dict[str, bytes]:
    """By name. The interpreter's path is not resolved: a link is what makes it a venv's."""
    paths = (path for path in sorted(_SOURCE.iterdir()) if path.suffix in (".py", ".svg", ".txt"))
    files = {path.name: path.read_bytes() for path in paths}
    files["metadata.txt"] += f"version={__version__}\n".encode()
    engine = {"python": sys.executable, "version": __version__, "tools": tools()}
    return files | {"engine.json": json.dumps(engine, indent=1).encode()}


def write_zip(path: Path, overwrite: bool) -> None:
    with (
        layers.replacing(
            check_output((), path, ".zip", overwrite), overwrite=overwrite
        ) as temporary,
        zipfile.ZipFile(temporary, "w", zipfile.ZIP_DEFLATED) as archive,
    ):
        for name, content in plugin_files().items():
            archive.writestr(f"{PACKAGE}/{name}", content)
