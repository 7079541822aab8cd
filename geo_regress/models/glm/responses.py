"""The two kinds of response, COUNT and YES_NO: what each must hold, and how to speak of it."""

import math
from abc import ABC, abstractmethod

import numpy as np

from geo_regress.errors import DataError, UsageError
from geo_regress.formula import Design, Formula
from geo_regress.formula.functions import is_log
from geo_regress.models.shared.effects import Outcome
from geo_regress.models.shared.scale import ResponseScale
from geo_regress.notes import Note, count, listing, name_features
from geo_regress.stats.glm.families import Bernoulli, Family, Poisson


class Response(ResponseScale, ABC):
    link: Family
    """Gives the mean and its slope, which every model of such a response shares."""
    units: str
    """Of the equation."""
    estimate_is: str
    ratio: str
    """What the exponent of a coefficient is a ratio of."""
    has_ranges: bool
    """Whether a single feature's value has a range worth giving."""
    forecast_notes = (
        Note(
            "So that forecasts stay in range, a fall takes away a share of what was observed, "
            "and a rise adds only where there is room."
        ),
    )

    def __init__(self) -> None:
        self.caption = f"In {self.units}. A small p is evidence against no effect."

    def ratio_in_words(self, design: Design) -> str:
        return self.ratio

    @abstractmethod
    def require(self, design: Design, model: str) -> None:
        """Refuse other values. `model` names the one that was asked for."""

    @abstractmethod
    def multiplied(self, design: Design) -> Outcome:
        """What a ratio multiplies."""

    @abstractmethod
    def room(self, observed: np.ndarray, baseline: np.ndarray) -> np.ndarray | float:
        """The share of a rise in its estimate that each feature can take."""

    def forecast(
        self, observed: np.ndarray, baseline: np.ndarray, change: np.ndarray
    ) -> np.ndarray:
        """A fall takes away a share of the events that happened. A rise adds events where there is
        room for them. So the forecast stays in range, and on average is the new estimate."""
        happened = observed / np.maximum(baseline, 1e-300)
        share = np.where(change < 0, happened, self.room(observed, baseline))
        return np.clip(observed + share * change, 0, self.link.ceiling)


class Count(Response):
    link, has_ranges = Poisson(), True
    units, estimate_is, ratio = "log counts", "expected count", "rate"

    def left_side(self, response: str) -> str:
        return f"log(expected {response})"

    def multiplied(self, design: Design) -> Outcome:
        if design.formula.offsets:
            return Outcome(f"the rate of {design.response}", math.e, is_rate=True)
        return Outcome(design.response, math.e)

    def ratio_in_words(self, design: Design) -> str:
        return "rate" if design.formula.offsets else "count"

    def room(self, observed: np.ndarray, baseline: np.ndarray) -> float:
        return 1.0

    def require(self, design: Design, model: str) -> None:
        values = design.observed
        if (unfit := values < 0).any():
            fault, remedy = "negative", "Correct it, pass --missing for a placeholder, or use ols."
        elif (unfit := values != np.round(values)).any():
            fault = "not a whole number"
            remedy = "For a rate, give the count and --exposure FIELD. For a measurement, use ols."
        else:
            return
        raise DataError(
            f"A {model} model needs counts, and {design.response} is {fault} for "
            f"{name_features(design.ids[unfit])}, such as {values[unfit][0]:.10g}. {remedy}"
        )


class YesNo(Response):
    link, has_ranges = Bernoulli(), False
    units, estimate_is, ratio = "log-odds", "probability", "odds"

    def left_side(self, response: str) -> str:
        return f"log-odds({response})"

    def mean(self, outcome: Outcome) -> Outcome:
        return Outcome(f"probability of {outcome.name}")

    def multiplied(self, design: Design) -> Outcome:
        return Outcome(f"the odds of {design.response}", math.e, "are")

    def room(self, observed: np.ndarray, baseline: np.ndarray) -> np.ndarray:
        return (1 - observed) / np.maximum(1 - baseline, 1e-300)

    def require(self, design: Design, model: str) -> None:
        if ((design.observed == 0) | (design.observed == 1)).all():
            return
        values, response = np.unique(design.observed), design.formula.response
        names = [f"{value:.10g}" for value in values[:4]] + [""] * (len(values) - 4)
        if len(values) == 2:
            raise DataError(
                f"A {model} model needs a response of 0 and 1, and {design.response} holds "
                f'{listing(names)}. Say which is the event, as in "{response} == {names[1]} ~ ...".'
            )
        raise too_many_values(design.response, names, f"{response} >= {values[len(values) // 2]:g}")


COUNT, YES_NO = Count(), YesNo()
# By the `family` of a saved model.
RESPONSES: dict[str, Response] = {"poisson": COUNT, "negbin": COUNT, "logistic": YES_NO}


def too_many_values(response: str, values: list[str], event: str) -> DataError:
    return DataError(
        f"A logistic model needs a yes/no response, and {response} has "
        f"{count(len(values), 'value')}: {listing(values, 4)}. Say which is the event, as in "
        f'"{event} ~ ...", or fit another model.'
    )


def refuse_logged_response(formula: Formula) -> None:
    response = formula.response
    if is_log(response):
        raise UsageError(
            f"This model works on a log scale already, so the response cannot be {response}. "
            f"Write {response.operands[0]} before the ~."
        )
