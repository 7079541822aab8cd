"""Finding QGIS's user profiles, and putting the plugin in one."""

import os
import re
import sys
from pathlib import Path

from geo_regress.cli.plugin_installer.packaging import PACKAGE, plugin_files
from geo_regress.errors import DataError
from geo_regress.layers import atomic, delivery

_SERIES = ("QGIS3", "QGIS4")


def find(given: str | None) -> list[Path]:
    """The profile of this name, or the default one, in each series of QGIS; or a folder."""
    if given is not None and Path(given).name != given:
        candidates = [Path(given).expanduser()]
    else:
        candidates = [root / (given or _default_name(root)) for root in _roots()]
    if found := [folder for folder in candidates if folder.is_dir()]:
        return found
    raise DataError(
        f"There is no QGIS profile at {candidates[0]}. Start QGIS once, or give --profile the "
        "folder that Settings > User Profiles > Open Active Profile Folder shows."
    )


def install(profile: Path) -> None:
    target = profile / "python" / "plugins" / PACKAGE
    with atomic.explained(target):
        target.parent.mkdir(parents=True, exist_ok=True)

    def swap(staged: Path) -> None:
        if target.exists():
            target.rename(staged.with_name("old"))
        staged.rename(target)

    with delivery.staging(target, swap) as staged:
        staged.mkdir()
        for name, content in plugin_files().items():
            (staged / name).write_bytes(content)
    _switch_on(profile)


def _roots() -> list[Path]:
    if custom := os.environ.get("QGIS_CUSTOM_CONFIG_PATH"):
        return [Path(custom) / "profiles"]
    if sys.platform == "win32":
        data = Path(os.environ.get("APPDATA") or Path.home() / "AppData" / "Roaming")
    elif sys.platform == "darwin":
        data = Path.home() / "Library" / "Application Support"
    else:
        data = Path(os.environ.get("XDG_DATA_HOME") or Path.home() / ".local" / "share")
    return [data / "QGIS" / series / "profiles" for series in _SERIES]


def _default_name(root: Path) -> str:
    index = root / "profiles.ini"
    text = index.read_text("utf-8", "replace") if index.is_file() else ""
    named = re.search(r"^defaultProfile=(.+)", text, re.MULTILINE)
    return named[1] if named else "default"


def _switch_on(profile: Path) -> None:
    """Change one line of the profile's settings, and leave every other byte."""
    series = next((part for part in profile.parts if part in _SERIES), _SERIES[0])
    usual = profile / ("qgis.org" if sys.platform == "darwin" else "QGIS") / f"{series}.ini"
    for settings in sorted(profile.glob("*/QGIS[34].ini")) or [usual]:
        with atomic.explained(settings):
            settings.parent.mkdir(exist_ok=True)
            old = settings.read_bytes() if settings.exists() else b""
        with delivery.replacing(settings, overwrite=True) as temporary:
            temporary.write_bytes(_enabled(old))


def _enabled(settings: bytes) -> bytes:
    r"""The settings, with the plugin listed as on.

    >>> _enabled(b"[PythonPlugins]\nother=true\ngeo_regress_qgis=false\n")
    b'[PythonPlugins]\ngeo_regress_qgis=true\nother=true\n'
    """
    end, key = b"\r\n" if b"\r\n" in settings else b"\n", PACKAGE.encode() + b"="
    heading = b"[PythonPlugins]" + end
    before, _, rest = settings.partition(heading)
    section, bracket, after = rest.partition(b"\n[")
    section = re.sub(rb"(?m)^" + key + rb".*\n?", b"", section)
    before += end * (not before.endswith(b"\n") and bool(before))
    return before + heading + key + b"true" + end + section + bracket + after
