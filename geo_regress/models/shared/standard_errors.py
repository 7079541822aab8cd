"""The covariance that `--errors` asks for."""

import numpy as np

from geo_regress.errors import DataError
from geo_regress.formula import Design
from geo_regress.layers import resolve_field
from geo_regress.neighbours.schemes import bartlett_kernel
from geo_regress.notes import Note, Noted
from geo_regress.options import split_errors
from geo_regress.problem.problem import Problem
from geo_regress.stats.linear import covariance
from geo_regress.stats.linear.least_squares import LeastSquares

FEW_CLUSTERS = 30


def chosen_covariance(
    problem: Problem, fit: LeastSquares, errors: str
) -> Noted[covariance.Covariance]:
    kind, argument = split_errors(errors)
    if kind == "classic":
        return Noted(covariance.classic(fit))
    if kind == "cluster":
        return _clustered(problem, fit, argument)
    if kind == "conley":
        return _conley(problem, fit, argument)
    note = Note(f"Standard errors are robust to unequal variance ({kind.upper()}).")
    return Noted(covariance.heteroskedastic(fit, int(kind[-1])), (note,))


def term_p_values(design: Design, errors: covariance.Covariance) -> dict[str, float]:
    """Each term's columns tested together. A term that cannot be tested is left out."""
    tests = {term.label: errors.wald(term.columns) for term in design.terms}
    return {label: test.p_value for label, test in tests.items() if test}


def _clustered(problem: Problem, fit: LeastSquares, field: str) -> Noted[covariance.Covariance]:
    stored = problem.layer.table[resolve_field(problem.source, field)][problem.sample.used]
    groups = problem.rows.reader.read(stored, "category").value.cat.remove_unused_categories().cat
    if (groups.codes < 0).any():
        raise DataError(f"Some features have no {field}. Choose another field.")
    size = len(groups.categories)
    if size < 2:
        raise DataError(f"{field} has one value, so it forms no clusters. Choose another field.")
    chosen = covariance.clustered(fit, groups.codes.to_numpy(np.int64))
    if (chosen.standard_errors < 1e-6 * covariance.classic(fit).standard_errors).any():
        raise DataError(
            f"The model fits each group of {field} exactly, so errors clustered by it would be "
            f"zero. Take {field} out of the formula, or use --errors hc3."
        )
    message = f"Standard errors are clustered by {field} ({size:,} clusters)."
    if size < FEW_CLUSTERS:
        message += f" Under {FEW_CLUSTERS} clusters, they tend to be too small."
    return Noted(chosen, (Note(message),))


def _conley(problem: Problem, fit: LeastSquares, reach: str) -> Noted[covariance.Covariance]:
    if problem.places is None:
        raise DataError("Conley errors need geometry, and the layer has none. Use --errors hc3.")
    chosen = covariance.conley(fit, bartlett_kernel(problem.places, reach))
    if np.isnan(chosen.standard_errors).any():
        raise DataError(f"conley:{reach} gives a negative variance here. Try another distance.")
    return Noted(chosen, (Note(f"Standard errors allow for dependence within {reach} (Conley)."),))
