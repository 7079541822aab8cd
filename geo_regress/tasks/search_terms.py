"""The candidate terms of a search, and the subsets that can be made of them."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np

from geo_regress import layers
from geo_regress.errors import DataError, UsageError
from geo_regress.formula import Formula, parse_formula
from geo_regress.formula.design import MAX_CELLS, MAX_COLUMNS
from geo_regress.formula.terms import Term, label
from geo_regress.layers import Source
from geo_regress.layers.names import matching
from geo_regress.notes import count, listing
from geo_regress.options import SearchOptions
from geo_regress.problem.problem import Problem
from geo_regress.stats.subsets.fitting import grow


@dataclass(frozen=True, eq=False)
class Candidates:
    """Terms are known by their place in `formula.terms`."""

    formula: Formula
    labels: list[str]
    parents: list[list[int]]
    """For each term, the earlier ones without which it enters no model."""
    forced: list[int]
    signs: np.ndarray

    @classmethod
    def of(cls, source: Source, formula: Formula, options: SearchOptions) -> "Candidates":
        formula = formula.renamed(lambda name: layers.resolve_field(source, name))
        if not formula.has_intercept:
            raise UsageError("Every model of a search has an intercept. Remove the - 1 or + 0.")
        if not formula.terms:
            raise UsageError("There is nothing to search. Name the candidates after the ~.")
        terms = formula.terms
        parents = [_parents(term, terms[:place]) for place, term in enumerate(terms)]
        forced = {_find("--force", text, formula) for text in options.force}
        for place in reversed(range(len(terms))):
            forced.update(parents[place] if place in forced else ())
        if len(forced) > options.max_terms:
            raise UsageError(
                f"{len(forced)} terms are forced in, but --max-terms is {options.max_terms}. "
                "Raise it: it counts forced terms too."
            )
        signs = np.zeros(len(terms), np.int8)
        for text, sign in options.expected_signs.items():
            signs[_find("--sign", text, formula)] = sign
        return cls(formula, list(map(label, terms)), parents, sorted(forced), signs)

    def spelled(self, chosen: Iterable[int]) -> str:
        """The formula of a subset."""
        terms = [":".join(map(str, self.formula.terms[place])) for place in sorted(chosen)]
        right_side = " + ".join([*terms, *map(str, self.formula.offsets)])
        return f"{self.formula.response} ~ {right_side or 1}"

    def subsets(self, options: SearchOptions) -> list[np.ndarray]:
        """An array for each size, with a row for each subset. Refuses to make too many."""
        free = [place for place in range(len(self.labels)) if place not in self.forced]
        steps = min(options.max_terms - len(self.forced), len(free))
        total = int(bool(self.forced))
        by_size = [np.array([self.forced], np.int16)]
        at_most = total + sum(math.comb(len(free), step + 1) for step in range(steps))
        is_exact = all(set(each) <= set(self.forced) for each in self.parents)
        for step in range(steps):
            pieces = []
            for piece in grow(by_size[-1], free, self.parents):
                pieces.append(piece)
                total += len(piece)
                if total > options.max_models:
                    size = len(self.forced) + step
                    raise self._too_many(options, at_most, is_exact, size)
            by_size.append(np.concatenate(pieces))
        return by_size if self.forced else by_size[1:]

    def _too_many(
        self, options: SearchOptions, at_most: int, is_exact: bool, affordable: int
    ) -> UsageError:
        number = f"{at_most:,}" if at_most < 10**24 else f"over 10^{len(str(at_most)) - 1}"
        lower = f"Lower --max-terms to {affordable}, name" if affordable else "Name"
        return UsageError(
            f"{count(len(self.labels), 'candidate')}, up to {options.max_terms} at a time, make "
            f"{'' if is_exact else 'up to '}{number} models, past the limit of "
            f"{options.max_models:,}. {lower} fewer candidates, or raise --max-models."
        )

    def columns(self, problem: Problem) -> list[np.ndarray]:
        """Each term's columns. They are built apart, since together they may outnumber the rows."""
        found: list[np.ndarray] = []
        for place, name in enumerate(self.labels):
            formula = parse_formula(self.spelled([*self.parents[place], place]))
            design = problem.with_formula(formula).design
            found.append(design.matrix[:, design.terms[-1].columns].copy("F"))
            if self.signs[place] and found[-1].shape[1] > 1:
                raise UsageError(
                    f"{name} has {found[-1].shape[1]} coefficients, so it has no one sign. "
                    "Leave it out of --sign."
                )
            width = sum(each.shape[1] for each in found)
            if width > MAX_COLUMNS or width * len(design.ids) > MAX_CELLS:
                raise DataError(
                    f"The candidates pass the limit of {MAX_COLUMNS:,} coefficients or "
                    f"{MAX_CELLS:,} cells. Use fewer terms or levels."
                )
        return found


def _parents(term: Term, earlier: Sequence[Term]) -> list[int]:
    """The terms within an interaction (Nelder 1977), and any other that decides its coding."""
    parents = {place for place, other in enumerate(earlier) if set(other) < set(term)}
    for node in term if len(term) > 1 else ():
        rest = set(term) - {node}
        holders = [place for place, other in enumerate(earlier) if rest <= set(other)]
        parents.update(holders[:1])
    return sorted(parents)


def _find(flag: str, text: str, formula: Formula) -> int:
    """The term that an option names, by its label or as a formula would spell it."""
    labels = list(map(label, formula.terms))
    if len(named := matching(labels, text)) == 1:
        return labels.index(named[0])

    def key(term: Term) -> set[str]:
        return {str(node).casefold() for node in term}

    try:
        wanted = list(map(key, parse_formula(f"{formula.response} ~ {text}").terms))
    except UsageError:
        wanted = []
    if len(places := [i for i, term in enumerate(formula.terms) if [key(term)] == wanted]) == 1:
        return places[0]
    raise UsageError(
        f"{flag} names '{text}', which is not one of the candidates. "
        f"Add it to the formula, or choose from {listing(labels, 20, 'or')}."
    )
