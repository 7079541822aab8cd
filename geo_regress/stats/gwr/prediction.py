"""x'β at any places, for any rows x (Harris, Brunsdon and Fotheringham 2011)."""

from dataclasses import dataclass

import numpy as np

from geo_regress.parallel import map_blocks
from geo_regress.stats.gwr.model import LocalModel
from geo_regress.stats.gwr.probes import DETAIL, Probes
from geo_regress.stats.gwr.smoother import Smoother, estimates, quadratic

_PROBES = 256


@dataclass(frozen=True, eq=False)
class Forecast:
    """Variances are for errors of variance 1, and NaN unless they were asked for."""

    values: np.ndarray
    variances: np.ndarray
    variance_of_mean: float
    widened: int
    """How many places needed a wider kernel."""


def forecast(
    model: LocalModel,
    partials: np.ndarray,
    shared: np.ndarray,
    points: np.ndarray,
    matrix: np.ndarray,
    with_variances: bool,
    with_mean: bool,
) -> Forecast:
    """The points are in spatial order, with a row of `matrix` for each."""
    basis, is_exact = model.basis, with_variances and model.is_plain
    own, others = basis.working(matrix)
    smoothers = [each.widened() for each in model.smoothers(np.inf, points, is_exact)]
    values = others @ shared
    for j, (group, smoother) in enumerate(zip(basis.groups, smoothers, strict=True)):
        local = smoother.coefficients(partials[:, [j]], "Predicting")
        values += estimates(own[:, group], local)[:, 0]
    widened = int(np.any([each.is_singular for each in smoothers], axis=0).sum())
    variances, of_mean = np.full(len(points), np.nan), np.nan
    if with_mean or (with_variances and not is_exact):
        probes = Probes.of(model, _PROBES, seed=0)
        detail = np.inf if probes.count == len(model.cloud) else DETAIL
        rough = [each.widened() for each in model.smoothers(detail, points)]
        answers = map_blocks(
            _probe,
            probes.blocks(len(points)),
            shared=(probes, rough, own, others),
            label="Finding intervals",
        )
        variances, of_mean = (np.sum(part, axis=0) for part in zip(*answers, strict=True))
    if is_exact:
        variances = quadratic(own, smoothers[0].covariances)
    return Forecast(values, variances, of_mean, widened)


def _probe(
    block: range, probes: Probes, smoothers: list[Smoother], own: np.ndarray, others: np.ndarray
) -> tuple[np.ndarray, float]:
    basis, solution = probes.equations.basis, probes.fitted(block)[1]
    values = others @ solution.shared
    for group, smoother in zip(basis.groups, smoothers, strict=True):
        local = smoother.coefficients(solution.partial(basis, group), None)
        values += estimates(own[:, group], local)
    return np.sum(values**2, axis=1), float(np.sum(np.nanmean(values, axis=0) ** 2))
