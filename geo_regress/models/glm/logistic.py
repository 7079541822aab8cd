"""Logistic regression: which value is the event, and how well the model calls it."""

from dataclasses import replace

import numpy as np
import pandas as pd

from geo_regress import layers
from geo_regress.checks import discrete
from geo_regress.formula import Formula
from geo_regress.formula.arithmetic import level_names
from geo_regress.formula.functions import text_comparison
from geo_regress.formula.syntax import Chain, Name, Text
from geo_regress.models.glm.estimate import GlmEstimate
from geo_regress.models.glm.responses import YES_NO, refuse_logged_response, too_many_values
from geo_regress.models.protocols import Method
from geo_regress.models.shared.coefficients import PSEUDO_R2
from geo_regress.notes import Note, listing
from geo_regress.options import ModelOptions
from geo_regress.problem.dataset import Dataset
from geo_regress.result import Check, Headline, Tables, TableStyle
from geo_regress.stats.glm.classification import area_under_curve, confusion


class LogisticEstimate(GlmEstimate):
    name, adjective, response = "logistic", "logistic", YES_NO

    def headline(self) -> tuple[Headline, ...]:
        return (PSEUDO_R2, Headline("auc", "AUC", "0.5 is chance, 1 is perfect"))

    def own_statistics(self) -> dict[str, float]:
        fit, is_event = self.fit, self.fit.observed == 1
        return {
            "events": int(is_event.sum()),
            "auc": area_under_curve(is_event, fit.linear),
            "brier": float(np.mean(fit.gap**2)),
            "accuracy": float(np.trace(confusion(is_event, fit.mean)) / len(is_event)),
        }

    def sample_size_check(self, slopes: int) -> Check:
        return discrete.enough_events(self.fit.observed, False, slopes)

    def conclusion(self, statistics: dict[str, float]) -> str:
        return (
            f"Given one feature with {self.problem.design.response} and one without, the model "
            f"tells which is which {statistics['auc']:.0%} of the time."
        )

    def own_tables(self) -> Tables:
        cells = confusion(self.fit.observed == 1, self.fit.mean)
        table = pd.DataFrame(
            cells, pd.Index(["yes", "no"], name="observed"), ["called_yes", "called_no"]
        )
        right, guessed = np.trace(cells) / cells.sum(), cells.sum(axis=1).max() / cells.sum()
        caption = (
            f"Calling yes from a probability of 0.5 is right for {right:.0%} of features. "
            f"Always giving the commoner answer is right for {guessed:.0%}."
        )
        return {"classification": (TableStyle("Right and wrong calls", caption, "body"), table)}

    def own_notes(self) -> list[Note]:
        """Which level counts as yes, where the response compares a field with a text."""
        if not (comparison := text_comparison(self.problem.design.formula.response)):
            return []
        field, is_event = comparison[0].name, self.fit.observed == 1
        values = self.problem.sample.columns[field, "category"].array
        yes, no = (
            level_names(values[rows].remove_unused_categories()) for rows in (is_event, ~is_event)
        )
        message = (
            f"The event is that {field} is {listing(yes, 3, 'or')}, not {listing(no, 3, 'or')}."
        )
        return [
            Note(f"{message} For another, write {comparison[0]} == {Text(no[0])} before the ~.")
        ]


def with_event(
    dataset: Dataset, formula: Formula, options: ModelOptions
) -> tuple[Formula, ModelOptions]:
    """The formula with a response of two words as a comparison with the later one, as in R."""
    refuse_logged_response(formula)
    if type(response := formula.response) is not Name:
        return formula, options
    field = layers.resolve_field(dataset.source, response.name)
    if field not in dataset.source.text_fields:
        return formula, options
    layer = dataset.layer([field], options)
    values = dataset.reader(options).read(layer.table[field][layer.selected], "auto").value
    is_text = isinstance(values.dtype, pd.CategoricalDtype)
    if not (levels := level_names(values.array.remove_unused_categories()) if is_text else []):
        return formula, options
    if len(levels) > 2:
        raise too_many_values(field, levels, f"{Name(field)} == {Text(levels[-1])}")
    return replace(formula, response=Chain((response, Text(levels[-1])), ("==",))), options


LOGISTIC = Method(LogisticEstimate.of, with_event)
