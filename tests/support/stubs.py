"""Writes api/models.pyi and api/keywords.py from the declared options.

python -m tests.support.stubs
"""

import subprocess
import sys
import textwrap
from pathlib import Path

from geo_regress import options
from geo_regress.api.documenting import model_docstring, type_of

API = Path(options.__file__).parents[1] / "api"
MADE = "`python -m tests.support.stubs` writes this from the declared options."
KEYWORDS = ("Source", "Spatial", "Ols", "Predict", "Search", "Compare", "Write", "Page")


def members(declared):
    for member, option in declared.declared():
        kind = type_of(member, option)
        yield f"{member.name}: {kind if kind == 'Any' else kind + ' | None'}"


def models():
    yield f'"""The model functions, for editors and type checkers.\n\n{MADE}\n"""\n'
    yield "from collections.abc import Mapping, Sequence\nfrom typing import Any, Literal\n"
    yield "from geo_regress.api.fit import Fit\n"
    for kind in options.MODELS.values():
        yield f"def {kind.name}(data: Any, formula: str | None = None, *, y: str | None = None,"
        yield "x: str | Sequence[str] | None = None,"
        yield "".join(f"{member} = ...," for member in members(kind.options)) + ") -> Fit:"
        yield textwrap.indent(f'"""{model_docstring(kind)}"""', "    ")


def keywords():
    yield f'"""The `**options` of the API, for editors and type checkers.\n\n{MADE}\n"""\n'
    yield "from collections.abc import Mapping, Sequence"
    yield "from typing import Any, Literal, TypedDict\n"
    for name in KEYWORDS:
        yield f"class {name}Keywords(TypedDict, total=False):"
        yield from (f"    {member}" for member in members(getattr(options, f"{name}Options")))


def files():
    """Each file's path and text, as ruff formats it."""
    for name, lines in {"models.pyi": models(), "keywords.py": keywords()}.items():
        command = [
            sys.executable,
            "-m",
            "ruff",
            "format",
            "--line-length=100",
            "--stdin-filename",
            name,
        ]
        text = "\n".join(lines)
        yield API / name, subprocess.check_output(command, input=text, encoding="utf-8")


if __name__ == "__main__":
    for path, text in files():
        path.write_text(text, encoding="utf-8", newline="\n")
