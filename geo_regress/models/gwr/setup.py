"""From a Problem and its options to a local model: which terms vary, and at what bandwidths."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass

import numpy as np

from geo_regress.errors import DataError, UsageError
from geo_regress.formula import Design
from geo_regress.formula.design import INTERCEPT
from geo_regress.formula.syntax import Node
from geo_regress.formula.variables import Category
from geo_regress.neighbours.sites import Sites
from geo_regress.notes import Note, count, listing
from geo_regress.options.models import LocalOptions
from geo_regress.problem.problem import Problem
from geo_regress.stats.gwr.cloud import Cloud, spatial_order
from geo_regress.stats.gwr.kernels import Kernel
from geo_regress.stats.gwr.model import Basis, LocalModel, SingularFit
from geo_regress.stats.gwr.selection import Selection, select

SPARSE_SHARE = 0.2
"""A 0/1 column is sparse when its rarer value is on fewer of the features than this."""
MOST_LOCAL = 40


def cloud_of(sites: Sites, order: np.ndarray) -> Cloud:
    return Cloud(sites.points[order], sites.ground.radius if sites.ground.spherical else 0)


@dataclass(frozen=True, eq=False)
class Setup:
    """The used features in spatial order."""

    problem: Problem
    options: LocalOptions
    is_multiscale: bool
    sites: Sites
    order: np.ndarray
    cloud: Cloud
    basis: Basis
    response: np.ndarray
    notes: list[Note]

    @classmethod
    def of(
        cls,
        problem: Problem,
        options: LocalOptions,
        is_multiscale: bool,
        varying: Sequence[str] | None = None,
    ) -> "Setup":
        """`varying` names the local columns, if an earlier fit has settled them."""
        design, places = problem.design, problem.places
        if places is None or len(places) < places.size:
            raise DataError(
                f"A local model needs to know where each feature is. {problem.layer.xy_advice}"
            )
        cloud = cloud_of(places.sites, order := spatial_order(places.sites.points))
        if not cloud.diameter:
            raise DataError("All the features are in one place, so nothing can vary. Use ols.")
        local, notes = _local_columns(design, options) if varying is None else ([], [])
        local += [j for j, name in enumerate(design.names) if name in (varying or ())]
        if not local:
            raise DataError("Every term is global, so nothing can vary. Use ols, or --local TERM.")
        basis = Basis(design.matrix[order], local, not is_multiscale)
        response = (design.observed - design.offset)[order]
        return cls(
            problem, options, is_multiscale, places.sites, order, cloud, basis, response, notes
        )

    @property
    def names(self) -> list[str]:
        """Of the local columns."""
        return [self.problem.design.names[column] for column in self.basis.local]

    @property
    def kernel(self) -> Kernel:
        has_unit = any(text.strip()[-1:].isalpha() for text in self._given)
        return Kernel(self.options.kernel, not (self.options.fixed or has_unit))

    def in_layer_order(self, values: np.ndarray) -> np.ndarray:
        restored = np.empty_like(values)
        restored[self.order] = values
        return restored

    def spell(self, bandwidth: float) -> str:
        """A bandwidth as a user would type it."""
        return f"{bandwidth:.0f}" if self.kernel.is_adaptive else self.sites.ground.spell(bandwidth)

    def selection(self) -> Selection:
        if not self._given:
            criterion = self.options.criterion
            return select(self.cloud, self.basis, self.kernel, self.response, criterion)
        bandwidths, wanted = list(map(self._bandwidth, self._given)), len(self.basis.groups)
        if len(bandwidths) not in (1, wanted):
            raise UsageError(
                f"Give one --bandwidth, or one for each of {listing(self.names, 99)}."
                if self.is_multiscale
                else "gwr takes one --bandwidth. For one for each term, use mgwr."
            )
        bandwidths *= wanted // len(bandwidths)
        return Selection(LocalModel(self.cloud, self.basis, self.kernel, bandwidths))

    @contextmanager
    def explaining_failure(self) -> Iterator[None]:
        try:
            yield
        except SingularFit as singular:
            if not self._given:
                raise DataError(
                    f"No bandwidth can fit {count(len(self.names), 'local coefficient')} to these "
                    f"{len(self.cloud):,} features. Use fewer terms, or hold some --global."
                ) from None
            raise DataError(
                f"With a bandwidth of {self.spell(singular.bandwidth)}, the local fit fails at "
                f"{count(singular.places, 'feature')}: there are too few neighbours, or a term is "
                "constant among them. Widen --bandwidth, or leave it out to search for the best."
            ) from None

    @property
    def _given(self) -> tuple[str, ...]:
        return self.options.bandwidth

    def _bandwidth(self, text: str) -> float:
        if not self.kernel.is_adaptive:
            if not (length := self.sites.ground.length(text)):
                raise UsageError("--bandwidth must be above zero.")
            return length
        whole = text.strip().removesuffix(".0")
        if not whole.isdecimal() or int(whole) < 2:
            raise UsageError(
                f"--bandwidth must be a whole number of neighbours, 2 or more, not '{text}'. "
                "For a distance, give it a unit, such as 5km, or add --fixed."
            )
        if int(whole) > len(self.cloud):
            raise DataError(
                f"--bandwidth {whole} is more neighbours than the {len(self.cloud):,} features "
                "used. Lower it. For a distance, give it a unit, such as 5km, or add --fixed."
            )
        return float(whole)


def _local_columns(design: Design, options: LocalOptions) -> tuple[list[int], list[Note]]:
    columns = {INTERCEPT: slice(0, 1)} if design.formula.has_intercept else {}
    columns |= {term.label: term.columns for term in design.terms}
    held, freed = (
        {label for name in names for label in _terms_named(design, list(columns), name)}
        for names in (options.global_, options.local)
    )
    if both := sorted(held & freed):
        raise UsageError(f"{listing(both)} cannot be both --global and --local. Choose one.")
    patchy = [
        term.label
        for term in design.terms
        if term.label not in held | freed
        and any(_is_patchy(design, node) for node in term.variables)
    ]
    local = [
        column
        for label, at in columns.items()
        if label not in {*held, *patchy}
        for column in range(at.start, at.stop)
    ]
    if len(local) > MOST_LOCAL:
        raise DataError(
            f"{len(local):,} coefficients would vary, past the limit of {MOST_LOCAL}. "
            "Use fewer terms, or hold some --global."
        )
    message = (
        f"{listing(patchy, 4)} {'is' if len(patchy) == 1 else 'are'} held global, as a category or "
        "a rare 0/1 value is missing from many places. --local TERM lets one vary."
    )
    return local, [Note(message)] if patchy else []


def _is_patchy(design: Design, node: Node) -> bool:
    variable = design.variables[node]
    if isinstance(variable, Category):
        if not variable.coding.is_boolean:
            return True
        values = variable.codes
    else:
        values = next(iter(variable.columns.values()))
    return bool(np.isin(values, (0, 1)).all() and abs(values.mean() - 0.5) > 0.5 - SPARSE_SHARE)


def _terms_named(design: Design, labels: list[str], name: str) -> list[str]:
    """The term with this label, or else the terms that use this field."""

    def plain(text: str) -> str:
        return text.replace(" ", "").replace("`", "").casefold()

    found = (
        [label for label in labels if label == name]
        or [label for label in labels if plain(label) == plain(name)]
        or [term.label for term in design.terms if plain(name) in map(plain, term.fields)]
    )
    if not found:
        raise UsageError(f"The model has no term '{name}'. Use {listing(labels, 12, 'or')}.")
    return found
