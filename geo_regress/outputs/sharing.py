"""What a page must not hold, because pages go to clients: excluded features, and folders."""

import os
import re
from collections.abc import Iterator, Mapping
from dataclasses import replace
from functools import cache
from pathlib import Path, PureWindowsPath
from typing import Any, Protocol, TypeVar

import numpy as np
import pandas as pd

from geo_regress.notes import Note, count
from geo_regress.options import PageOptions, PredictOptions
from geo_regress.result import Explanation, Places, Result
from geo_regress.tasks.explore import ExploreResult

_PATH_OPTIONS = {
    member.name
    for options in (PredictOptions, PageOptions)
    for member, option in options.declared()
    if option.names_files
}
_PER_FEATURE = (
    *("predictors", "variables", "contributions"),
    *("low", "high", "neighbours_residual", "time"),
)
_NAME_OR_VALUE = r"""("[^"]*"|`[^`]*`|\[[^\]]*\]|[^\W\d]\w*)|'(?:[^']|'')*'|[0-9.]+"""
_EXCLUDING = r"(?i)<>|!=|\bnot\b(?!\s+null\b)|\b(instr|replace|nullif|case)\b"


class Made(Protocol):
    """A frozen dataclass that records where it came from."""

    @property
    def source(self) -> str | None: ...
    @property
    def options(self) -> Mapping[str, Any]: ...
    @property
    def notes(self) -> tuple[Note, ...]: ...


M = TypeVar("M", bound=Made)


def selected_result(result: Result) -> Result:
    """A Result of only the features that pass `--where`."""
    kept, explain = result.places.selected, result.explanation
    if kept is None:
        return result

    def explanation() -> Explanation:
        assert explain is not None
        whole = explain()
        members = {name: getattr(whole, name) for name in _PER_FEATURE}
        return replace(whole, **{n: each[kept] for n, each in members.items() if each is not None})

    return replace(
        result,
        features=result.features[kept],
        places=_selected_places(result.places, kept),
        notes=_selected_notes(result.notes, result.features.index[~kept]),
        explanation=explain and cache(explanation),
    )


def selected_explore_result(found: ExploreResult) -> ExploreResult:
    """The same for `explore`."""
    kept = found.places.selected
    if kept is None:
        return found
    return replace(
        found,
        values=found.values[kept],
        selected=found.selected[kept],
        places=_selected_places(found.places, kept),
        notes=_selected_notes(found.notes, found.values.index[~kept]),
    )


def _selected_places(places: Places, kept: np.ndarray) -> Places:
    geometry, labels = (
        None if each is None else each[kept] for each in (places.geometry, places.labels)
    )
    return replace(
        places, geometry=geometry, labels=labels, selected=None, left_out=int((~kept).sum())
    )


def _selected_notes(notes: tuple[Note, ...], excluded: pd.Index) -> tuple[Note, ...]:
    others = (note for note in notes if not (note.features and excluded.isin(note.features).any()))
    return (Note(f"--where left out {count(len(excluded), 'feature')}."), *others)


def without_folders(made: M, page_options: Mapping[str, Any]) -> M:
    """A copy with the page's options added, in which each path is only a file's name."""
    paths: list[str] = []

    def shorten(value: Any, is_path: bool) -> Any:
        if isinstance(value, tuple):
            return tuple(shorten(each, is_path) for each in value)
        if not isinstance(value, str | os.PathLike):
            return value
        path = str(value)
        if not (is_path or isinstance(value, os.PathLike) or os.path.exists(path)):  # noqa: PTH110
            return value
        paths.append(path)
        # Windows' rules know both kinds of slash.
        return PureWindowsPath(path).name or path

    options = {**made.options, **page_options}
    options = {name: shorten(value, name in _PATH_OPTIONS) for name, value in options.items()}
    if "where" in options:
        options["where"] = _without_excluded_names(options["where"])
    source = shorten(made.source, True)
    folders = sorted({folder for path in paths for folder in _folders(path)}, key=len, reverse=True)
    pattern = "|".join(map(re.escape, folders))
    notes = tuple(replace(note, message=re.sub(pattern, "", note.message)) for note in made.notes)
    return replace(made, source=source, options=options, notes=notes)  # type: ignore[type-var]


def _without_excluded_names(where: str) -> str:
    """A condition that says which features to leave out would name them.

    With its values hidden it is no longer valid SQL, so it cannot be run by mistake.

    >>> _without_excluded_names("town = 'Leeds'"), _without_excluded_names("x1 NOT IN ('Acme', 7)")
    ("town = 'Leeds'", 'x1 NOT IN (<hidden>, <hidden>)')
    """
    masked = re.sub(_NAME_OR_VALUE, lambda match: match[1] or "<hidden>", where)
    return masked if re.search(_EXCLUDING, masked) else where


def _folders(path: str) -> Iterator[str]:
    """The ways in which a message might spell a path's folder."""
    for folder in (Path(path).parent, Path(os.path.expanduser(path)).absolute().parent):  # noqa: PTH111
        if folder.name:
            yield f"{folder}{os.sep}"
