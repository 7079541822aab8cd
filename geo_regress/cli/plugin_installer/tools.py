"""The commands as data, from which the plugin makes its algorithms.

`qgis_plugin/declarations.py` names each key.
"""

from collections.abc import Sequence
from typing import Any

import click

from geo_regress.cli.destinations import FILES
from geo_regress.cli.explore import explore
from geo_regress.cli.fit import model_command
from geo_regress.cli.predict import predict
from geo_regress.cli.search import search
from geo_regress.options import (
    MODELS,
    Options,
    PageOptions,
    PredictOptions,
    SearchOptions,
    SpatialOptions,
    WriteOptions,
    flag,
)

# QGIS has opened the layer already, and shows pages itself.
_LEFT_OUT = ("layer", "encoding", "open")
_MAIN = ("order_by", "set")
# Where an option's own name would not do.
_LABELS = {
    "xy": "Coordinate fields",
    "crs": "CRS",
    "with_": "Files that the formula names",
    "order_by": "Time field",
    "set": "What if: changes such as income = income * 1.1, one a line",
}

# Each output's name, its label, and its place in the JSON.
_FEATURES = ("N", "Features used", "statistics.n")
_VERDICT = ("VERDICT", "Verdict", "verdict")
_FIGURES = {
    "model": (
        _FEATURES,
        ("R2", "R²", "statistics.r2"),
        ("ADJ_R2", "Adjusted R²", "statistics.adj_r2"),
        ("PSEUDO_R2", "Pseudo R²", "statistics.pseudo_r2"),
        ("AICC", "AICc", "statistics.aicc"),
        ("AUC", "Area under the ROC curve", "statistics.auc"),
        ("RHO", "Spatial lag coefficient", "statistics.rho"),
        ("LAMBDA", "Spatial error coefficient", "statistics.lambda"),
        ("FITTED_BANDWIDTH", "Bandwidth", "statistics.bandwidth"),
        ("MORAN_I", "Moran's I of the residuals", "checks.moran.statistic"),
        ("MORAN_P", "p-value of Moran's I", "checks.moran.p_value"),
        ("DURBIN_WATSON", "Durbin-Watson", "checks.durbin_watson.statistic"),
    ),
    "explore": (("N", "Features described", "n"),),
    "search": (
        ("N", "Features used", "n"),
        ("TRIED", "Models tried", "tried"),
        ("PASSED", "Models that passed", "passed"),
    ),
    "predict": (_FEATURES,),
}
_TEXTS = {
    "model": (_VERDICT,),
    "explore": (),
    "search": (("BEST_FORMULA", "Recommended formula", "recommended.formula"), _VERDICT),
    "predict": (_VERDICT,),
}


def tools() -> list[dict[str, Any]]:
    models = [
        _tool("model", model_command(model), model.options, WriteOptions, PageOptions)
        for model in MODELS.values()
    ]
    return [
        *models,
        _tool("explore", explore, SpatialOptions, PageOptions),
        _tool("search", search, SearchOptions),
        _tool("predict", predict, PredictOptions, WriteOptions, PageOptions),
    ]


def _tool(kind: str, command: click.Command, *options: type[Options]) -> dict[str, Any]:
    taken = {parameter.name for parameter in command.params}
    files = [
        {
            "name": name.upper(),
            "flag": flag(name),
            "help": help,
            "suffixes": [suffix] if isinstance(suffix, str) else suffix,
        }
        for name, (help, suffix, _) in FILES.items()
        if name in taken
    ]
    return {
        "name": command.name,
        "kind": kind,
        "help": command.help,
        "options": _options(options),
        "files": sorted(files, key=lambda file: file["name"] != "REPORT"),
        "figures": _FIGURES[kind],
        "texts": _TEXTS[kind],
    }


def _options(sets: Sequence[type[Options]]) -> list[dict[str, Any]]:
    declared = (pair for options in sets for pair in options.declared())
    return [
        {
            "name": member.name.rstrip("_").upper(),
            "flag": flag(member.name),
            "label": _LABELS.get(member.name, member.name.replace("_", " ").capitalize()),
            "is_main": member.name in _MAIN,
            "default": member.default,
            **vars(option),
        }
        for member, option in declared
        if member.name not in _LEFT_OUT
    ]
