"""What `engine.json` says: where the engine is, and the tools that it offers."""

from __future__ import annotations

import json
from dataclasses import dataclass
from pathlib import Path
from typing import Any


@dataclass(frozen=True)
class Option:
    name: str
    flag: str
    label: str
    is_main: bool
    default: Any
    section: str
    metavar: str
    help: str
    kind: str
    choices: list[str]
    names_files: bool


@dataclass(frozen=True)
class File:
    """A file that a tool can save."""

    name: str
    flag: str
    help: str
    suffixes: list[str]


@dataclass(frozen=True)
class Tool:
    name: str
    kind: str
    """model, explore, search or predict."""
    help: str
    options: list[Option]
    files: list[File]
    figures: list[tuple[str, str, str]]
    """Outputs that are numbers: each one's name, label, and dotted place in the engine's JSON."""
    texts: list[tuple[str, str, str]]

    @property
    def takes_formula(self) -> bool:
        return self.kind in ("model", "search")

    @property
    def adds_fields(self) -> bool:
        return self.kind in ("model", "predict")


@dataclass(frozen=True)
class Engine:
    python: str
    version: str
    tools: list[Tool]


def read_engine() -> Engine:
    record = json.loads(Path(__file__).with_name("engine.json").read_bytes())
    for tool in record["tools"]:
        tool["options"] = [Option(**option) for option in tool["options"]]
        tool["files"] = [File(**file) for file in tool["files"]]
    return Engine(record["python"], record["version"], [Tool(**tool) for tool in record["tools"]])
