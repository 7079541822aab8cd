"""How a model's equation relates to its response, for the wording and range of predictions."""

import numpy as np

from geo_regress.models.shared.effects import Outcome
from geo_regress.notes import Note


class ResponseScale:
    """Here the terms add up to the response itself. A model with a link overrides this."""

    caption = ""
    """For the table of coefficients."""
    forecast_notes: tuple[Note, ...] = ()

    def left_side(self, response: str) -> str:
        """What the equation's terms add up to."""
        return response

    def mean(self, outcome: Outcome) -> Outcome:
        """What an estimate is an estimate of."""
        return outcome

    def forecast(
        self, observed: np.ndarray, baseline: np.ndarray, change: np.ndarray
    ) -> np.ndarray:
        """What to expect of a feature once its estimate moves by `change`, given what it had."""
        return observed + change


PLAIN = ResponseScale()
