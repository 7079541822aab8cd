"""Moran's test for the residuals of a generalised linear model.

Deviance residuals of small counts and of yes/no values have a mean that follows the estimate, so
they cluster wherever the predictors do. Observed minus estimated has mean zero, and gives the
score test of Jacqmin-Gadda, Commenges, Nejjari and Dartigues (1997).
"""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from scipy import sparse

from geo_regress.stats.dependence.moran import moran_statistic, trace_of_square
from geo_regress.stats.dependence.quadratic import Form, RatioTest, ratio_test
from geo_regress.stats.linear.least_squares import LeastSquares


@dataclass(frozen=True, eq=False)
class Scores:
    fit: LeastSquares
    """A working fit whose residuals all have one variance."""
    variance: np.ndarray
    """Of each observed value."""

    @cached_property
    def damping(self) -> np.ndarray:
        return np.sqrt(self.variance / (1 + self.variance))

    @cached_property
    def values(self) -> np.ndarray:
        """Gaps over √(1 + variance), so that neither large counts nor rare events dominate."""
        return self.damping * self.fit.residuals

    def moran(self, weights: sparse.csr_array) -> RatioTest | None:
        """With D the damping, I exceeds its observed value i when e'D(W - i)De exceeds zero.

        That is a form in regression residuals e, whose distribution allows for the fitting.
        """
        fit, squares = self.fit, self.damping**2
        if not fit.rss:
            return None
        observed, half = moran_statistic(self.values, weights), fit.n / weights.sum() / 2
        damped = weights.copy()
        damped.data *= np.repeat(half * self.damping, np.diff(weights.indptr))
        damped.data *= self.damping[weights.indices]
        diagonal = observed * squares

        def times(columns: np.ndarray) -> np.ndarray:
            columns = np.ascontiguousarray(columns)
            return damped @ columns + damped.T @ columns - diagonal[:, None] * columns

        square = 2 * (damped.data @ damped.data + trace_of_square(damped)) + diagonal @ diagonal
        if (test := ratio_test(Form(times, -diagonal.sum(), square), fit)) is None:
            return None
        scale = float(fit.df / (squares @ (1 - fit.leverage)))
        return replace(
            test,
            statistic=observed,
            expectation=observed + scale * test.expectation,
            variance=scale**2 * test.variance,
        )
