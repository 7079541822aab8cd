"""The design matrix: terms become columns, with categories coded as R codes them."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import product

import numpy as np
import pandas as pd

from geo_regress.errors import DataError
from geo_regress.formula.arithmetic import Calculator, Columns
from geo_regress.formula.syntax import Node
from geo_regress.formula.terms import Formula, Term, fields_of, label
from geo_regress.formula.variables import Category, Coding, Numbers, Variable, evaluate
from geo_regress.notes import count, listing

INTERCEPT = "Intercept"
MAX_COLUMNS = 2_000
MAX_CELLS = 500_000_000


@dataclass(frozen=True, eq=False)
class TermColumns:
    """A term, and where it lies in the matrix."""

    label: str
    variables: Term
    columns: slice

    @cached_property
    def fields(self) -> list[str]:
        return fields_of(*self.variables)

    @property
    def df(self) -> int:
        return self.columns.stop - self.columns.start


@dataclass(frozen=True, eq=False)
class Predictors:
    """X, for the fitted features or for others."""

    formula: Formula
    ids: pd.Index
    offset: np.ndarray
    matrix: np.ndarray
    names: tuple[str, ...]
    """Of the columns. The intercept, if there is one, comes first."""
    terms: tuple[TermColumns, ...]
    variables: dict[Node, Variable]
    faults: Mapping[str, np.ndarray]
    """In a replay, the rows that are not valid, by reason."""

    def rows(self, chosen: np.ndarray) -> "Predictors":
        """Only the rows of a mask. They keep their matrix and offset, but no variables."""
        if chosen.all():
            return self
        ids, offset, matrix = self.ids[chosen], self.offset[chosen], self.matrix[chosen]
        return Predictors(self.formula, ids, offset, matrix, self.names, self.terms, {}, {})

    @property
    def valid(self) -> np.ndarray:
        return ~np.any([np.zeros(len(self.ids), bool), *self.faults.values()], axis=0)

    @property
    def codings(self) -> dict[str, Coding]:
        return {str(node): variable.coding for node, variable in self.variables.items()}


@dataclass(frozen=True, eq=False)
class Design(Predictors):
    """y and X, for a fit."""

    observed: np.ndarray

    @property
    def response(self) -> str:
        return label((self.formula.response,))

    def redundancy_error(self, columns: Sequence[int]) -> DataError:
        """The error for linearly dependent columns."""
        names = [self.names[column] for column in columns if self.names[column] != INTERCEPT]
        if not self.matrix[:, columns[-1]].any():
            return DataError(
                f"{names[-1]} is zero for every feature used, so it has no coefficient. "
                "Merge rare levels, or remove the interaction."
            )
        if len(names) == 1:
            return DataError(f"{names[0]} is constant but for rounding. Remove it from the model.")
        how = (
            "they add up to a constant"
            if len(names) < len(columns)
            else "one follows from the rest"
        )
        return DataError(
            f"{listing(names, 12)} are redundant: once scaled, {how}, "
            "so their effects cannot be told apart. Remove one of them."
        )


def build_design(formula: Formula, columns: Columns, ids: pd.Index) -> Design:
    """y and X for the features `ids`, whose values are `columns`."""
    _require_rows(len(ids), len(formula.terms) + formula.has_intercept)
    calculator = Calculator(columns, ids)
    observed = calculator.value(formula.response).astype(float)
    predictors = _predictors(formula, calculator, {})
    _require_rows(len(ids), len(predictors.names))
    if np.ptp(observed - predictors.offset) <= 1e-14 * np.abs(observed).max():
        raise DataError(
            f"The response {formula.response} is constant for all {len(ids):,} features used, "
            "so there is nothing to explain. Choose another response."
        )
    return Design(**vars(predictors), observed=observed)


def replay(
    formula: Formula, codings: Mapping[str, Coding], columns: Columns, ids: pd.Index
) -> Predictors:
    """X for other features or values, with the levels and polynomials of an earlier fit."""
    return _predictors(formula, Calculator(columns, ids, strict=False), codings)


def _predictors(
    formula: Formula, calculator: Calculator, codings: Mapping[str, Coding]
) -> Predictors:
    ids = calculator.ids
    offset = sum(map(calculator.value, formula.offsets), np.zeros(len(ids)))
    nodes = dict.fromkeys(node for term in formula.terms for node in term)
    variables = {node: evaluate(node, calculator, codings.get(str(node))) for node in nodes}
    factors = _code(formula, variables)
    width = formula.has_intercept + sum(math.prod(map(len, term)) for term in factors)
    if width > MAX_COLUMNS or width * len(ids) > MAX_CELLS:
        raise DataError(
            f"The model has {width:,} coefficients for {len(ids):,} features, past the limit of "
            f"{MAX_COLUMNS:,} coefficients or {MAX_CELLS:,} cells. Use fewer terms or levels."
        )
    matrix = np.ones((len(ids), width), order="F")
    names, terms = [INTERCEPT] if formula.has_intercept else [], []
    for term, term_factors in zip(formula.terms, factors, strict=True):
        start = len(names)
        # As in R, the first variable's levels vary fastest.
        for backwards in product(*(factor.items() for factor in reversed(term_factors))):
            for node, (_, values) in zip(reversed(term), backwards, strict=True):
                variable = variables[node]
                factor = variable.codes == values if isinstance(variable, Category) else values
                matrix[:, len(names)] *= factor
            name = ":".join(part for part, _ in reversed(backwards))
            names.append(f"`{name}`" if name in names or name == INTERCEPT else name)
        terms.append(TermColumns(label(term), term, slice(start, len(names))))
    return Predictors(
        formula, ids, offset, matrix, tuple(names), tuple(terms), variables, calculator.faults
    )


def _code(
    formula: Formula, variables: dict[Node, Variable]
) -> list[list[dict[str, np.ndarray] | dict[str, int]]]:
    """For each variable of each term, its named columns or the codes of its named levels.

    A category drops its baseline when the term without it is already in the model
    (Chambers and Hastie 1992, section 2.4.1).
    """
    earlier: list[set[Node]] = []
    spans_constant = formula.has_intercept
    coded = []
    for term in formula.terms:
        factors: list[dict[str, np.ndarray] | dict[str, int]] = []
        for node in term:
            variable = variables[node]
            if isinstance(variable, Numbers):
                factors.append(variable.columns)
                continue
            rest = set(term) - {node}
            first = int(any(rest <= other for other in earlier) if rest else spans_constant)
            spans_constant |= not rest
            levels = {
                f"{variable.name}[{level}]": i for i, level in enumerate(variable.coding.levels)
            }
            is_flag = variable.coding.is_boolean and first
            factors.append({variable.name: 1} if is_flag else dict(list(levels.items())[first:]))
        earlier.append(set(term))
        coded.append(factors)
    return coded


def _require_rows(rows: int, coefficients: int) -> None:
    if rows <= coefficients:
        raise DataError(
            f"Too few rows: {count(rows, 'feature')} with complete values cannot fit "
            f"{count(coefficients, 'coefficient')}. It takes at least {coefficients + 1:,}, and "
            "about 10 for each term. Use fewer terms or more features."
        )
