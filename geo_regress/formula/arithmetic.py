"""The value of an expression for each feature, and the features for which it has none."""

import operator
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any
from unicodedata import normalize

import numpy as np
import pandas as pd

from geo_regress.errors import DataError
from geo_regress.formula.functions import ELEMENTWISE, text_comparison
from geo_regress.formula.syntax import Call, Chain, Name, Node, Number, Text
from geo_regress.formula.terms import Role
from geo_regress.notes import listing, name_features

# Beyond these, sums of squares overflow or vanish.
LARGEST_VALUE, SMALLEST_SCALE = 1e100, 1e-100

# The values of each field in each role: floats, booleans or a categorical, with no nulls.
Columns = Mapping[tuple[str, Role], pd.Series]

_OPERATORS: dict[str, Callable[[Any, Any], Any]] = {
    "+": np.add,
    "-": np.subtract,
    "*": np.multiply,
    "/": np.divide,
    "^": np.power,
    "==": operator.eq,
    "!=": operator.ne,
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
    "&": np.logical_and,
    "|": np.logical_or,
}
_LEAVE_OUT = "Leave those features out with --where."
_LOG = (
    "zero or negative",
    "Leave them out with --where. Unless it is an exposure or offset, log1p() also works.",
)
_DOMAINS = {
    **dict.fromkeys(("log", "log10", "log2"), _LOG),
    "log1p": ("-1 or less", _LEAVE_OUT),
    "sqrt": ("negative", _LEAVE_OUT),
}


@dataclass
class Calculator:
    """Evaluates expressions on the features `ids`.

    In a fit, an undefined value is an error. With `strict` off, as in a prediction, it costs only
    its own row, which is marked in `faults` under the reason.
    """

    columns: Columns
    ids: pd.Index
    strict: bool = True
    faults: dict[str, np.ndarray] = field(default_factory=dict)

    def value(self, node: Node) -> np.ndarray:
        """Finite numbers, or booleans."""
        if isinstance(node, Name):
            return self.finite(node, self.columns[node.name, "number"].to_numpy())
        if isinstance(node, Number):
            return self.finite(node, np.full(len(self.ids), node.value))
        assert not isinstance(node, Text)
        if isinstance(node, Chain) and (comparison := text_comparison(node)):
            name, text = comparison[0].name, comparison[1].value
            values = self.columns[name, "category"].array
            level = find_level(level_names(values), text, name if self.strict else None)
            return (values.codes == level) == (node.operators == ("==",))
        values = self.value(node.operands[0])
        with np.errstate(all="ignore"):
            if isinstance(node, Chain):
                for sign, operand in zip(node.operators, node.operands[1:], strict=True):
                    values = _OPERATORS[sign](values.astype(float), self.value(operand))
            elif node.function in ELEMENTWISE:
                values = ELEMENTWISE[node.function](values.astype(float))
            elif node.function == "-":
                values = -values.astype(float)
        return self.finite(node, values)

    def finite(self, node: Node, values: np.ndarray) -> np.ndarray:
        largest = np.maximum(float(values.max(initial=0)), -float(values.min(initial=0)))
        if largest == 0 or SMALLEST_SCALE <= largest < LARGEST_VALUE:
            return values
        usable, is_tiny = np.abs(values) < LARGEST_VALUE, largest < SMALLEST_SCALE
        if self.strict and (is_tiny or (np.isfinite(values).all() and not usable.any())):
            raise DataError(
                f"{node} is too {'small' if is_tiny else 'large'} to calculate with "
                f"({largest:.0e}). Store it in other units."
            )
        if usable.all():
            return values
        if not self.strict:
            self.faults[f"{node} is undefined"] = ~usable
            return np.where(usable, values, 1.0)
        features = name_features(self.ids[~usable])
        if isinstance(node, Call) and node.function in _DOMAINS:
            fault, remedy = _DOMAINS[node.function]
            operand = node.operands[0]
            raise DataError(f"{node} is undefined: {operand} is {fault} for {features}. {remedy}")
        if isinstance(node, Name):
            value = values[~usable][0]
            raise DataError(
                f"The field '{node.name}' is {'infinite' if np.isinf(value) else 'too large'} for "
                f"{features}. Correct it, or pass --missing {value} to leave those features out."
            )
        raise DataError(
            f"{node} is infinite or undefined for {features}, as after a division by zero. "
            "Correct the values, or leave those features out with --where."
        )


def level_names(values: pd.Categorical) -> list[str]:
    return [f"{x:.15g}" if isinstance(x, float) else str(x) for x in values.categories]


def find_level(levels: list[str], text: str, required_in: str | None = None) -> int:
    """Where `text` is among `levels`, in any letter case if no level is exact; or else -1.

    If the variable `required_in` is named, absence is an error.
    """
    if text in levels:
        return levels.index(text)
    *folded, wanted = (normalize("NFC", each).casefold() for each in (*levels, text))
    if wanted in folded:
        return folded.index(wanted)
    if required_in is None:
        return -1
    raise DataError(f"{required_in} has no value '{text}'. Use {listing(levels, 10, 'or')}.")
