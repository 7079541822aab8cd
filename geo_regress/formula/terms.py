"""The algebra of terms, as in R (Wilkinson and Rogers 1973)."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Literal

from geo_regress.errors import UsageError
from geo_regress.formula.functions import checked, text_comparison
from geo_regress.formula.syntax import (
    Call,
    Chain,
    Measure,
    Name,
    Node,
    Number,
    parse_sides,
    rename,
    walk,
)

MAX_TERMS = 1_000

# How a field's values are to be read. With "auto", its type and content decide.
Role = Literal["auto", "number", "category"]
# The variables that a term multiplies. The intercept has none.
Term = tuple[Node, ...]
_Terms = dict[frozenset[Node], Term]


@dataclass(frozen=True)
class Formula:
    response: Node
    right_side: Node

    def __str__(self) -> str:
        return f"{self.response} ~ {self.right_side}"

    @cached_property
    def _expanded(self) -> _Terms:
        return _add({frozenset(): ()}, self.right_side)

    @property
    def has_intercept(self) -> bool:
        return frozenset() in self._expanded

    @cached_property
    def terms(self) -> list[Term]:
        """Main effects first, then interactions, each in the order written."""
        terms = (term for term in self._expanded.values() if term and not _is_offset(term[0]))
        return sorted(terms, key=len)

    @property
    def offsets(self) -> list[Node]:
        return [term[0] for term in self._expanded.values() if term and _is_offset(term[0])]

    @cached_property
    def predictor_needs(self) -> list[tuple[str, Role]]:
        """Each field or measure that the terms use, with how to read it."""
        variables = [*(variable for term in self.terms for variable in term), *self.offsets]
        return list(dict.fromkeys(need for node in variables for need in needs_of(node, "auto")))

    @property
    def needs(self) -> list[tuple[str, Role]]:
        return list(dict.fromkeys([*needs_of(self.response, "number"), *self.predictor_needs]))

    @cached_property
    def measures(self) -> list[Measure]:
        nodes = (*walk(self.response), *walk(self.right_side))
        return list(dict.fromkeys(node for node in nodes if isinstance(node, Measure)))

    @property
    def layers(self) -> list[str]:
        """The other layers that are measured against."""
        others = (m for m in self.measures if m.function in ("distance", "count", "inside"))
        return list(dict.fromkeys(measure.arguments[0] for measure in others))

    @property
    def stored_predictors(self) -> list[str]:
        """The fields that a layer must have to be predicted."""
        return self._stored([name for name, _ in self.predictor_needs])

    @property
    def fields(self) -> list[str]:
        """Every stored field that is named, even in a term that is taken out again."""
        return self._stored(fields_of(self.response, self.right_side))

    def _stored(self, names: list[str]) -> list[str]:
        averaged = {m.name: m.arguments[0] for m in self.measures if m.function == "neighbours"}
        measured = {measure.name for measure in self.measures} - averaged.keys()
        return list(
            dict.fromkeys(averaged.get(name, name) for name in names if name not in measured)
        )

    def edited(
        self, *, response: str | None = None, add: str | None = None, remove: Term = ()
    ) -> str:
        """The text of this formula with another response, one more term or one fewer."""
        right_side = str(self.right_side)
        if remove:
            kept = [":".join(map(str, term)) for term in self.terms if term != remove]
            right_side = " + ".join([*kept, *map(str, self.offsets)]) or "1"
            right_side += "" if self.has_intercept else " - 1"
        return f"{response or self.response} ~ {right_side}{f' + {add}' if add else ''}"

    def renamed(self, new_name: Callable[[str], str]) -> "Formula":
        return _validated(
            Formula(rename(self.response, new_name), rename(self.right_side, new_name))
        )


def parse_formula(text: str) -> Formula:
    """Read a formula.

    >>> [label(term) for term in parse_formula("y ~ a * LOG(b) - a").terms]
    ['log(b)', 'a:log(b)']
    """
    response, right_side = parse_sides(text)
    return _validated(Formula(checked(response, "the response"), checked(right_side)))


def formula_from_fields(y: str, x: Sequence[str]) -> Formula:
    """The formula that adds up the fields `x`, with every name taken literally."""
    names = tuple(Name(str(name)) for name in x)
    right_side = Chain(names, ("+",) * (len(names) - 1)) if len(names) > 1 else names[0]
    return _validated(Formula(Name(str(y)), right_side))


def label(term: Term) -> str:
    """A term's name in tables, where a lone field needs no backticks."""
    return ":".join(node.name if isinstance(node, Name) else str(node) for node in term)


def fields_of(*nodes: Node) -> list[str]:
    names = (each.name for node in nodes for each in walk(node) if isinstance(each, Name))
    return list(dict.fromkeys(names))


def _validated(formula: Formula) -> Formula:
    if not formula.terms and not formula.has_intercept:
        raise UsageError("The formula has no terms. Name a predictor after the ~.")
    for variable in (formula.response, *(each for term in formula.terms for each in term)):
        if not fields_of(variable):
            advice = _if_a_year(variable) or "Name a field there, or leave it out."
            raise UsageError(f"{variable} uses no field. {advice}")
    if (formula.response,) in formula.terms:
        raise UsageError(
            f"{formula.response} is both the response and a predictor. Keep it on one side."
        )
    for measure in formula.measures:
        own = measure.arguments[0].casefold() if measure.function == "neighbours" else ""
        if own in map(str.casefold, fields_of(formula.response)):
            raise UsageError(
                f"{measure} cannot be a predictor of {formula.response}: each feature affects its "
                "neighbours in turn, which biases the fit. That takes a spatial lag model."
            )
    return formula


def _if_a_year(node: Node) -> str:
    """Tables often name their fields after years, which a formula takes for numbers."""
    numbers = (str(each) for each in walk(node) if isinstance(each, Number))
    year = next((text for text in numbers if len(text) >= 4 and text.isdigit()), None)
    if year is None:
        return ""
    return (
        f"If {year} is a field, write `{year}` with backticks, or [{year}], "
        "or name the fields with -y and -x."
    )


def needs_of(node: Node, role: Role) -> Iterator[tuple[str, Role]]:
    if isinstance(node, Name):
        yield node.name, role
    elif comparison := text_comparison(node):
        yield comparison[0].name, "category"
    elif isinstance(node, Call | Chain):
        is_category = isinstance(node, Call) and node.function == "C"
        for operand in node.operands:
            yield from needs_of(operand, "category" if is_category else "number")


def _is_offset(node: Node) -> bool:
    return isinstance(node, Call) and node.function == "offset"


def _add(terms: _Terms, node: Node, adding: bool = True) -> _Terms:
    """Add the terms of `node` to `terms`, or take them out."""
    match node:
        case Chain(operands, operators) if operators[0] in "+-":
            for sign, operand in zip(("+", *operators), operands, strict=True):
                _add(terms, operand, adding == (sign == "+"))
        case Call("" | "-" as sign, (operand,)):
            _add(terms, operand, adding == (sign == ""))
        case Number(0):
            _add(terms, Number(1, "1"), not adding)
        case _:
            for key, term in _products(node).items():
                if adding:
                    terms.setdefault(key, term)
                else:
                    terms.pop(key, None)
    _limit(len(terms))
    return terms


def _products(node: Node) -> _Terms:
    """The terms of anything but a sum."""
    match node:
        case Number(1):
            return {frozenset(): ()}
        case Chain(_, operators) if "/" in operators:
            raise UsageError(f"To divide in a formula, write I({node}).")
        case Chain((base, power), ("^",)):
            terms = single = _add({}, base)
            if len(single) < 2 or not isinstance(power, Number) or power.value not in range(1, 11):
                raise UsageError(f"To raise to a power in a formula, write I({node}).")
            for _ in range(int(power.value) - 1):
                terms = terms | _interact(terms, single)
            return terms
        case Chain(operands, operators) if operators[0] in "*:":
            terms = _add({}, operands[0])
            for sign, operand in zip(operators, operands[1:], strict=True):
                if isinstance(operand, Number) or isinstance(operands[0], Number):
                    advice = f"To multiply by a number in a formula, write I({node})."
                    raise UsageError(f"{advice} {_if_a_year(node)}".strip())
                other = _add({}, operand)
                terms = (terms | other if sign == "*" else {}) | _interact(terms, other)
            return terms
    return {frozenset([node]): (node,)}


def _interact(left: _Terms, right: _Terms) -> _Terms:
    products: _Terms = {}
    for first in left.values():
        for second in right.values():
            term = tuple(dict.fromkeys((*first, *second)))
            if any(map(_is_offset, term)):
                raise UsageError("offset() cannot be part of an interaction. Add it with +.")
            products.setdefault(frozenset(term), term)
        _limit(len(products))
    return products


def _limit(terms: int) -> None:
    if terms > MAX_TERMS + 1:
        raise UsageError(
            f"The formula expands to more than the limit of {MAX_TERMS:,} terms. "
            "Use fewer fields or interactions."
        )
