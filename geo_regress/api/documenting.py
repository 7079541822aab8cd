"""Docstrings and signatures that list the declared options, for `help` and for notebooks.

Editors and type checkers read `models.pyi` and `keywords.py`, which are made from the same.
"""

import inspect
import textwrap
from collections.abc import Callable
from dataclasses import Field
from typing import Any, TypeVar

from geo_regress.options import ModelKind, Option, Options

F = TypeVar("F", bound=Callable[..., Any])
_TYPES = {
    "text": "str",
    "field": "str",
    "field_pair": "tuple[str, str] | list[str]",
    "texts": "str | float | Sequence[str | float]",
    "pairs": "Mapping[str, Any] | str | Sequence[str | tuple[str, Any]]",
    "integer": "int",
    "number": "float",
    "flag": "bool",
}
_MODEL = """{help}

Parameters
----------
data : path, GeoDataFrame, DataFrame or Dataset
    The layer.
formula : str, optional
    In R's notation, such as "sales ~ age + log(income)".
y, x : str and list of str, optional
    Instead of a formula, the response and the predictors, taken literally.
{options}

Returns
-------
Fit
    Print it for the summary.

Examples
--------
>>> import geo_regress as gr
>>> fit = gr.{name}({example})
>>> fit.coefficients.index[0]
'Intercept'
"""


def type_of(member: Field[Any], option: Option) -> str:
    """What a caller may pass, beside None for the default."""
    if option.choices:
        return "Literal[{}]".format(", ".join(f'"{choice}"' for choice in option.choices))
    is_plain = option.kind != "text" or member.type in (str, str | None)
    return _TYPES.get(option.kind, "Any") if is_plain and member.name != "crs" else "Any"


def model_docstring(kind: ModelKind) -> str:
    options = _described(kind.options)
    return _MODEL.format(help=kind.help, options=options, name=kind.name, example=kind.example)


def takes(options: type[Options]) -> Callable[[F], F]:
    """Spell out a function's `**options` in its signature, and in its docstring's Parameters."""

    def spell_out(function: F) -> F:
        text = inspect.cleandoc(function.__doc__ or "")
        function.__doc__ = text.replace("**options", _described(options))
        signature = inspect.signature(function)
        keywords = [
            inspect.Parameter(member.name, inspect.Parameter.KEYWORD_ONLY, default=member.default)
            for member, _ in options.declared()
        ]
        parameters = [*list(signature.parameters.values())[:-1], *keywords]
        vars(function)["__signature__"] = signature.replace(parameters=parameters)
        return function

    return spell_out


def _described(options: type[Options]) -> str:
    lines = []
    for member, option in options.declared():
        default = f"default {member.default!r}" if member.default else "optional"
        help = textwrap.indent(
            option.help.replace("Repeatable.", "Takes several.").replace(". ", ".\n"), "    "
        )
        lines += [f"{member.name} : {type_of(member, option)}, {default}", help]
    return "\n".join(lines)
