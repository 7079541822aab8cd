"""What a count or a yes/no response must be, and the shorthands for writing its formula."""

from dataclasses import replace

import numpy as np
import pandas as pd

from geo_regress import layers
from geo_regress.errors import DataError, UsageError
from geo_regress.formula import Design, Formula, parse_formula
from geo_regress.formula.arithmetic import level_names
from geo_regress.formula.functions import text_comparison
from geo_regress.formula.syntax import Call, Chain, Name, Text
from geo_regress.notes import Note, count, listing, name_features
from geo_regress.options.models import GlmOptions, LogisticOptions, PoissonOptions
from geo_regress.problem.problem import Problem, value_reader


def spelled_out(
    source: layers.Source, formula: Formula, options: GlmOptions
) -> tuple[Formula, GlmOptions]:
    """With `--exposure` as an offset, and a response of two words as a comparison with one."""
    refuse_logged_response(formula)
    if isinstance(options, PoissonOptions) and options.exposure is not None:
        offset = f"offset(log({Name(layers.resolve_field(source, options.exposure))}))"
        if formula.offsets:
            raise UsageError(f"--exposure adds {offset}, and the formula has an offset. Keep one.")
        return parse_formula(formula.edited(add=offset)), replace(options, exposure=None)
    if isinstance(options, LogisticOptions) and type(response := formula.response) is Name:
        event = _event(source, layers.resolve_field(source, response.name), options)
        if event is not None:
            return replace(formula, response=Chain((response, Text(event)), ("==",))), options
    return formula, options


def _event(source: layers.Source, field: str, options: LogisticOptions) -> str | None:
    """The later of a text field's two levels, as in R. None if it holds numbers or booleans."""
    if field not in source.text_fields:
        return None
    reader = value_reader(source, options)
    layer = layers.read_layer(source, [field], options.where)
    values = reader.read(layer.table[field][layer.selected], "auto")
    if not isinstance(values.dtype, pd.CategoricalDtype):
        return None
    levels = level_names(values.array.remove_unused_categories())
    if len(levels) > 2:
        raise _too_many_values(field, levels, f"{Name(field)} == {Text(levels[-1])}")
    return levels[-1] if levels else None


def _too_many_values(response: str, values: list[str], event: str) -> DataError:
    return DataError(
        f"A logistic model needs a yes/no response, and {response} has "
        f"{count(len(values), 'value')}: {listing(values, 4)}. Say which is the event, as in "
        f'"{event} ~ ...", or fit another model.'
    )


def refuse_logged_response(formula: Formula) -> None:
    response = formula.response
    if isinstance(response, Call) and response.function.startswith("log"):
        raise UsageError(
            f"This model works on a log scale already, so the response cannot be {response}. "
            f"Write {response.operands[0]} before the ~."
        )


def require_counts(design: Design) -> None:
    values = design.observed
    if (unfit := values < 0).any():
        fault, remedy = "negative", "Correct it, pass --missing for a placeholder, or use ols."
    elif (unfit := values != np.round(values)).any():
        fault = "not a whole number"
        remedy = "For a rate, give the count and --exposure FIELD. For a measurement, use ols."
    else:
        return
    raise DataError(
        f"A Poisson model needs counts, and {design.response} is {fault} for "
        f"{name_features(design.ids[unfit])}, such as {values[unfit][0]:.10g}. {remedy}"
    )


def require_yes_or_no(design: Design) -> None:
    if ((design.observed == 0) | (design.observed == 1)).all():
        return
    values, response = np.unique(design.observed), design.formula.response
    names = [f"{value:.10g}" for value in values[:4]] + [""] * (len(values) - 4)
    if len(values) == 2:
        raise DataError(
            f"A logistic model needs a response of 0 and 1, and {design.response} holds "
            f'{listing(names)}. Say which is the event, as in "{response} == {names[1]} ~ ...".'
        )
    raise _too_many_values(design.response, names, f"{response} >= {values[len(values) // 2]:g}")


def event_notes(problem: Problem) -> list[Note]:
    """Which level counts as yes, where the response compares a field with a text."""
    response = problem.design.formula.response
    if not (comparison := text_comparison(response)):
        return []
    field, is_event = comparison[0].name, problem.design.observed == 1
    values = problem.sample.columns[field, "category"].array
    yes, no = (
        level_names(values[rows].remove_unused_categories()) for rows in (is_event, ~is_event)
    )
    message = f"The event is that {field} is {listing(yes, 3, 'or')}, not {listing(no, 3, 'or')}."
    return [Note(f"{message} For another, write {comparison[0]} == {Text(no[0])} before the ~.")]
