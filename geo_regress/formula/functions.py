"""The functions that a formula may call, and the check that it calls no others."""

from collections.abc import Callable
from dataclasses import replace
from typing import TypeGuard

import numpy as np

from geo_regress.errors import UsageError
from geo_regress.formula.syntax import MEASURES, Call, Chain, Name, Node, Number, Text
from geo_regress.notes import listing

MAX_DEGREE = 20

ELEMENTWISE: dict[str, Callable[[np.ndarray], np.ndarray]] = {
    "log": np.log,
    "log10": np.log10,
    "log2": np.log2,
    "log1p": np.log1p,
    "exp": np.exp,
    "sqrt": np.sqrt,
    "abs": np.abs,
    "sin": np.sin,
    "cos": np.cos,
}
# These make a whole term, and cannot stand inside arithmetic.
TERM_MAKERS = ("C", "poly", "offset")
_LISTED = (*ELEMENTWISE, "I", *TERM_MAKERS)
_SPELLINGS = {name.lower(): name for name in (*_LISTED, "", "-")} | {"ln": "log", "factor": "C"}
_USAGE = {
    "C": "C(field), or C(field, ref = 'baseline')",
    "poly": f"poly(field, 2) or poly(field, 2, raw = TRUE), with a degree from 1 to {MAX_DEGREE}",
}


def checked(node: Node, inside: str | None = None) -> Node:
    """The tree with each function under its listed name, once all are known to be used rightly.

    `inside` names the enclosing function or side, or is None where terms are being listed.
    """
    if isinstance(node, Text):
        raise UsageError(
            f"{node} is text, not a field. Put backticks round a field's name, "
            "or compare text with a field: I(region == 'North')."
        )
    if isinstance(node, Chain):
        if inside and ":" in node.operators:
            raise UsageError(f"An interaction (:) cannot stand inside {inside}. Use * to multiply.")
        if text_comparison(node):
            return node
        if node.operators[0] not in "+-*/:^":
            inside = "a comparison"
        return replace(node, operands=tuple(checked(each, inside) for each in node.operands))
    if not isinstance(node, Call):
        return node
    function = _SPELLINGS.get(node.function.lower())
    if function is None:
        raise UsageError(
            f"A formula cannot call '{node.function}'. It may use fields, numbers, arithmetic, "
            f"comparisons and {listing([*_LISTED, *MEASURES], 99)}."
        )
    if inside and function in TERM_MAKERS:
        raise UsageError(f"{function}() cannot stand inside {inside}. Make it a term of its own.")
    node = replace(node, function=function)
    if not _well_formed(node):
        raise UsageError(
            f"{node} should be written as {_USAGE.get(function, f'{function}(field)')}."
        )
    first = checked(node.operands[0], inside if function in ("", "-") else f"{function}()")
    return replace(node, operands=(first, *node.operands[1:]))


def is_log(node: Node) -> TypeGuard[Call]:
    return isinstance(node, Call) and node.function in ("log", "log2", "log10", "log1p")


def text_comparison(node: Node) -> tuple[Name, Text] | None:
    """The two sides, if `node` tests a field against a text."""
    match node:
        case Chain((Name() as name, Text() as text) | (Text() as text, Name() as name), (sign,)):
            return (name, text) if sign in ("==", "!=") else None
    return None


def _well_formed(call: Call) -> bool:
    match call:
        case Call("poly", (_, Number(degree)), () | (("raw", Number()),)):
            return degree in range(1, MAX_DEGREE + 1)
        case Call("C", (_,), (("ref", Text() | Number()),)):
            return True
    return call.function != "poly" and len(call.operands) == 1 and not call.keywords
