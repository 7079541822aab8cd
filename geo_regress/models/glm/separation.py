"""Why a likelihood has no maximum, in terms of the layer's fields."""

from collections.abc import Iterator

import numpy as np

from geo_regress.errors import DataError
from geo_regress.formula import Design
from geo_regress.formula.design import TermColumns
from geo_regress.formula.variables import Category
from geo_regress.notes import count, listing, name_features
from geo_regress.stats.glm.newton import NoConvergence, Separation

_INFINITE = "so its effect would be infinite (separation)"


def no_estimate_error(design: Design, ceiling: float, failure: NoConvergence) -> DataError:
    """`ceiling` is the largest value that the response can take."""
    if not np.ptp(design.observed) and design.observed[0] in (0, ceiling):
        return DataError(
            f"{design.response} is {design.observed[0]:g} for every feature used, so there is "
            "nothing to explain. Choose another response."
        )
    if not isinstance(failure, Separation):
        return DataError(
            "The fit did not converge, so there are no estimates. Look for extreme values, a rare "
            "level, or an offset that lacks its log(); or use fewer terms."
        )
    sway = np.abs(failure.direction) * design.matrix.std(axis=0)
    terms = [term for term in design.terms if sway[term.columns].max() > 1e-6 * sway.max()]
    if simple := next((why for term in terms for why in _causes(design, term, ceiling)), None):
        return DataError(simple)
    names = listing([term.label for term in terms], 6)
    which = "every feature" if failure.rows.all() else name_features(design.ids[failure.rows])
    return DataError(
        f"{design.response} follows exactly from {names} for {which}, so the effects would be "
        "infinite (separation). Use fewer terms, or merge rare levels."
    )


def _causes(design: Design, term: TermColumns, ceiling: float) -> Iterator[str]:
    """The ways in which this term alone separates the response."""
    variable, observed = design.variables[term.variables[0]], design.observed
    for value in (0, ceiling):
        fact = f"{design.response} is {value:g}"
        if isinstance(variable, Category) and len(term.variables) == 1:
            levels = variable.coding.levels
            others = np.bincount(variable.codes, observed != value, len(levels))
            if (pure := np.flatnonzero(others == 0)).size:
                size = count(int(np.isin(variable.codes, pure).sum()), "feature")
                remedy = "Merge levels" if len(levels) > 2 else "Remove it from the model"
                yield (
                    f"{fact} wherever {variable.name} is "
                    f"{listing([levels[i] for i in pure], 4, 'or')} ({size}), {_INFINITE}. "
                    f"{remedy}, or leave those features out with --where."
                )
        elif term.df == 1 and (observed == value).any():
            column = design.matrix[:, term.columns.start]
            for side, sign in (("above", 1), ("below", -1)):
                signed = sign * column
                edge = signed[observed != value].max()
                is_split = (signed[observed == value] >= edge).all()
                if is_split and (ceiling == 1 or signed.min() == edge):
                    size = count(int((signed > edge).sum()), "feature")
                    yield (
                        f"{fact} wherever {term.label} is {side} {sign * edge:zg} ({size}), "
                        f"{_INFINITE}. Remove it from the model, and ask whether the response "
                        "was derived from it."
                    )
