"""Fitting any model of the catalogue, known only by its name."""

from contextlib import nullcontext
from importlib import import_module

from geo_regress.formula import Formula
from geo_regress.models.assemble import assemble
from geo_regress.models.protocols import Estimate, Method
from geo_regress.options import ModelKind, ModelOptions
from geo_regress.parallel import one_thread
from geo_regress.problem.dataset import Dataset
from geo_regress.problem.problem import Problem
from geo_regress.result import Result

# Threads pay only for matrices at least this wide.
_WIDE = 30


def spelled_out(
    kind: ModelKind, dataset: Dataset, formula: Formula, options: ModelOptions
) -> tuple[Formula, ModelOptions]:
    """With the model's shorthands, such as `--exposure`, written into the formula."""
    spell_out = _method(kind).spell_out
    return spell_out(dataset, formula, options) if spell_out else (formula, options)


def fit_problem(kind: ModelKind, problem: Problem) -> tuple[Result, Estimate]:
    method = _method(kind)
    with one_thread() if len(problem.design.names) < _WIDE else nullcontext():
        estimate = method.estimate(problem)
        result = assemble(estimate)
        if problem.options.validate:
            from geo_regress.tasks.validate import validated

            result = validated(result, estimate)
    return result, estimate


def _method(kind: ModelKind) -> Method:
    module, _, name = kind.entry.partition(":")
    method: Method = getattr(import_module(f"geo_regress.models.{module}"), name)
    return method
