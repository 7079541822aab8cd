"""How a page was made: its command and versions."""

import platform
from dataclasses import replace
from importlib.metadata import version

from geo_regress.outputs.command import Call, Unwritten
from geo_regress.result import Result
from geo_regress.tasks.explore import ExploreResult

_LIBRARIES = ("geo-regress", "numpy", "scipy", "pandas", "shapely", "pyproj", "pyogrio")


def predict_command(result: Result) -> str:
    call = Call.on("predict", result.source, options=result.options)
    if call.suits_a_shell:
        return str(replace(call, arguments=["MODEL.json", *call.arguments]))
    return str(replace(call, owner="model"))


def explore_command(found: ExploreResult) -> str:
    call = Call.on("explore", found.source, *found.named, options=found.options)
    if call.suits_a_shell or not found.named:
        return str(call)
    return str(replace(call, arguments=[call.arguments[0], Unwritten(repr(list(found.named)))]))


def versions() -> str:
    libraries = (f"{name} {version(name)}" for name in _LIBRARIES)
    return ", ".join([*libraries, f"Python {platform.python_version()}"])
