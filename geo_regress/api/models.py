"""The model functions. All have one call shape, and take their options from one declaration."""

import inspect
from collections.abc import Callable, Mapping, Sequence
from contextlib import nullcontext
from dataclasses import dataclass, replace
from importlib import import_module
from typing import Any, Protocol

from geo_regress.api.fit import Fit
from geo_regress.errors import UsageError
from geo_regress.formula import Formula, formula_from_fields, parse_formula
from geo_regress.layers import Inputs, Source
from geo_regress.models.protocols import Fitted
from geo_regress.options import MODELS, ModelOptions
from geo_regress.options.models import GlmOptions
from geo_regress.parallel import one_thread, running_on
from geo_regress.problem.problem import Problem, open_data, prepare
from geo_regress.problem.related import run_inputs


class ModelFunction(Protocol):
    def __call__(
        self,
        data: Any,
        formula: str | None = None,
        *,
        y: str | None = None,
        x: str | Sequence[str] | None = None,
        **options: Any,
    ) -> Fit: ...


@dataclass(frozen=True)
class Job:
    """A fit that is checked and ready to run, so that its outputs can be checked first too."""

    model: str
    source: Source
    formula: Formula
    options: ModelOptions

    @classmethod
    def plan(
        cls,
        model: str,
        data: Any,
        formula: str | None,
        y: str | None,
        x: str | Sequence[str] | None,
        keywords: Mapping[str, Any],
    ) -> "Job":
        options = MODELS[model].options.from_keywords(keywords)
        parsed = read_formula(formula, y, x)
        wanted = [*parsed.fields, *options.own_fields(), *options.named_fields()]
        source = open_data(data, options, wanted)
        if isinstance(options, GlmOptions):
            from geo_regress.models.glm.responses import spelled_out

            parsed, options = spelled_out(source, parsed, options)
        return cls(model, source, parsed, options)

    @property
    def inputs(self) -> Inputs:
        return run_inputs(self.source, self.options, self.formula)

    def run(self) -> Fit:
        with running_on(getattr(self.options, "scheduler", None)):
            problem = prepare(self.source, self.formula, self.options)
            fitted = fit_problem(self.model, problem)
        problem = fitted.problem or problem
        return Fit(
            **vars(fitted.result),
            _layer=problem.layer,
            _inputs=self.inputs,
            _problem=problem,
            _fitted=fitted,
        )


def fit_problem(model: str, problem: Problem) -> Fitted:
    module, _, function = MODELS[model].function.partition(":")
    fit: Callable[..., Fitted] = getattr(import_module(f"geo_regress.models.{module}"), function)
    # Threads pay only for wide matrices.
    with one_thread() if len(problem.design.names) < 30 else nullcontext():
        fitted = fit(problem, problem.options)
        if problem.options.validate:
            from geo_regress.tasks.validate import validated

            return replace(fitted, result=validated(fitted.problem or problem, fitted))
    return fitted


def read_formula(formula: str | None, y: str | None, x: str | Sequence[str] | None) -> Formula:
    predictors = [] if x is None else [x] if isinstance(x, str) else list(x)
    if formula is not None and y is None and not predictors:
        return parse_formula(str(formula))
    if formula is None and y is not None and predictors:
        return formula_from_fields(y, predictors)
    raise UsageError(
        'Give the model in one way: as a formula, such as "sales ~ income + age", '
        "or as a response (-y) with one or more predictors (-x)."
    )


def _model_function(name: str) -> ModelFunction:
    def fit(
        data: Any,
        formula: str | None = None,
        *,
        y: str | None = None,
        x: str | Sequence[str] | None = None,
        **options: Any,
    ) -> Fit:
        return Job.plan(name, data, formula, y, x, options).run()

    declared = MODELS[name].options.declared()
    fit.__name__ = fit.__qualname__ = name
    fit.__doc__ = "\n".join(
        [
            MODELS[name].help,
            "",
            "data: A path, a GeoDataFrame or a DataFrame.",
            'formula: In R\'s notation, such as "sales ~ age + log(income)".',
            "y, x: Instead of a formula, the response and predictors, taken literally.",
            *(f"{member.name}: {option.help}" for member, option in declared),
        ]
    )
    signature = inspect.signature(fit)
    keywords = [
        inspect.Parameter(member.name, inspect.Parameter.KEYWORD_ONLY, default=member.default)
        for member, _ in declared
    ]
    parameters = [*list(signature.parameters.values())[:-1], *keywords]
    vars(fit)["__signature__"] = signature.replace(parameters=parameters)
    return fit


ols = _model_function("ols")
spatial = _model_function("spatial")
lag = _model_function("lag")
error = _model_function("error")
durbin = _model_function("durbin")
slx = _model_function("slx")
sarar = _model_function("sarar")
poisson = _model_function("poisson")
logistic = _model_function("logistic")
gwr = _model_function("gwr")
mgwr = _model_function("mgwr")
