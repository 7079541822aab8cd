"""Who surrounds each feature that a spatial model predicts: others of its layer, or fitted ones."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Self

import numpy as np
import pandas as pd
from scipy import sparse

from geo_regress.models.protocols import Target, saved_array
from geo_regress.neighbours.anchors import Anchors
from geo_regress.neighbours.sites import Sites
from geo_regress.notes import Note, count
from geo_regress.problem.links import Timeline
from geo_regress.problem.problem import Problem

# A layer with this share of the fitted features is the fitted layer, not a part of it.
_WHOLE = 0.9


@dataclass(frozen=True, eq=False)
class Surroundings:
    weights: sparse.csr_array
    """Among the predicted features."""
    outside: np.ndarray
    """What neighbours beyond them add to each one's weighted sum of the fitted values."""
    is_borrowing: np.ndarray
    """Whether a feature's neighbours are the nearest fitted features."""
    twins: np.ndarray
    """The fitted feature that each one is, or -1."""
    notes: tuple[Note, ...]


@dataclass(frozen=True, eq=False)
class FittedFeatures:
    """What predicted features need to know of the fitted ones."""

    anchors: Anchors | None
    values: np.ndarray
    """A row for each fitted feature, which ends with its response and its error."""
    links: int
    """How many neighbours a feature had, on average."""
    total: float
    """And the sum of their weights."""
    weights: sparse.csr_array | None = None
    ids: pd.Index | None = None
    """Where features share a location, to tell them apart."""
    times: np.ndarray | None = None
    """In a panel, where neighbours are of one period."""

    @classmethod
    def of(cls, problem: Problem, weights: sparse.csr_array, values: np.ndarray) -> Self:
        linked = np.count_nonzero(np.diff(weights.indptr))
        links, total = round(weights.nnz / linked), weights.sum() / linked
        if not problem.places:
            return cls(None, values, links, total)
        sites, times = problem.places.sites, _times(problem.timeline)
        if times is not None:
            one, other = (times[end] for end in weights.tocoo().coords)
            times = times if (one == other).all() and (times != times[0]).any() else None
        ids = problem.sample.ids if sites.locations.max() + 1 < len(sites) else None
        return cls(Anchors(sites), values, links, total, weights, ids, times)

    def around(self, target: Target) -> Surroundings:
        """A fitted feature keeps its neighbours, and a new one among them takes the nearest.
        The rest take them from their own layer, as all do if that is the fitted one with more."""
        size, fitted = len(target.predictors.ids), len(self.values)
        twins, is_borrowing = np.full(size, -1), np.zeros(size, bool)
        uses_own = np.full(size, self.anchors is None and size > 2 * self.links)
        to_fitted = sparse.csr_array((size, fitted))
        notes: list[Note] = []
        if self.anchors and (places := target.rows.placed):
            rows, points = self.anchors.locate(places)
            notes += target.rows.timeline.notes if self._is_panel else ()
            points, is_new_period = self._in_time(points, target, rows)
            distance, nearest = self._sites.tree.query(points, workers=-1)
            in_place = (distance <= 1e-4 * self._spacing) & ~is_new_period
            twins[rows[in_place]] = self._identify(target, rows[in_place], nearest[in_place])
            is_new = twins[rows] < 0
            if in_place.sum() >= _WHOLE * fitted and (is_new.any() or self.weights is None):
                uses_own[rows] = True
            else:
                near = is_new & (distance <= self._reach(nearest))
                if (is_new & (is_new_period | ~near)).sum() > 2 * self.links:
                    near &= ~is_new_period
                    uses_own[rows[is_new & ~near]] = True
                is_borrowing[rows[near]] = True
                to_fitted = self._kept(twins) + self._borrowed(rows[near], points[near], size)
                notes += _whose((~is_new).sum(), "those that they had in the fit")
                who = f"the {self.links} nearest fitted features"
                notes += _whose(
                    near.sum(), f"{who} of the nearest period" if self._is_panel else who
                )
        # A fitted neighbour that is predicted too passes changes on. The others stay as they were.
        present = _selection(twins, fitted)
        weights = to_fitted @ present.T
        outside = to_fitted @ (self.values * (1 - present.sum(axis=0))[:, None])
        is_placed = is_borrowing | ((twins >= 0) & ~uses_own)
        if uses_own.any() and (own := target.rows.neighbours.value):
            weights += sparse.diags_array(uses_own * 1.0) @ own.matrix
            notes += (*target.rows.notes, *own.notes)
            is_placed |= uses_own
        outside[~is_placed] = self.total * self.values.mean(axis=0)
        notes += _whose((~is_placed).sum(), "unknown, and taken to be average")
        return Surroundings(weights.tocsr(), outside, is_borrowing, twins, tuple(notes))

    def rehearsal(self) -> tuple[np.ndarray, np.ndarray]:
        """Some fitted features' values, and the sums that they would borrow if they were new."""
        tree = self._sites.tree
        rows = tree.indices[:: tree.n // 5_000 + 1]
        found = self._sites.nearest(self.links, rows)
        return self.values[rows], self.total * self.values[found].mean(axis=1)

    @property
    def _is_panel(self) -> bool:
        return self.times is not None

    @cached_property
    def _span(self) -> float:
        assert self.anchors is not None
        return float(np.linalg.norm(np.ptp(self.anchors.sites.points, axis=0))) or 1.0

    @property
    def _spacing(self) -> float:
        return self._span / len(self.values) ** 0.5

    @cached_property
    def _sites(self) -> Sites:
        """A panel's periods lie far apart, along one more axis."""
        assert self.anchors is not None
        sites = self.anchors.sites
        if self.times is None:
            return sites
        return replace(sites, points=self._lifted(sites.points, self.times)[0])

    def _lifted(self, points: np.ndarray, times: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The points in their nearest fitted periods, and whether those differ from their own."""
        assert self.times is not None
        periods = np.unique(self.times)
        codes = np.searchsorted(periods[:-1] / 2 + periods[1:] / 2, times)
        return np.column_stack([points, 4 * self._span * codes]), periods[codes] != times

    def _in_time(
        self, points: np.ndarray, target: Target, rows: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray]:
        if not self._is_panel:
            return points, np.zeros(len(rows), bool)
        times = _times(target.rows.timeline.value)
        return self._lifted(points, np.full(len(rows), np.inf) if times is None else times[rows])

    def _reach(self, fitted: np.ndarray) -> np.ndarray:
        """How far from these fitted features a new one still lies among them."""
        tree = self._sites.tree
        distinct, which = np.unique(fitted, return_inverse=True)
        reach = tree.query(tree.data[distinct], [self.links + 1], workers=-1)[0][which, 0]
        return np.clip(reach, self._spacing, self._span)

    def _identify(self, target: Target, rows: np.ndarray, nearest: np.ndarray) -> np.ndarray:
        """Which fitted feature each is: by its place, and in a stack by its id or response."""
        places = self._sites.locations
        twins = _matches([places], [places[nearest]])
        if self.ids is not None and (twins < 0).any():
            marks: list[Any] = [(self.ids.astype(str), target.predictors.ids[rows].astype(str))]
            if target.observed is not None:
                marks.append((self.values[:, -2], target.observed[rows]))
            for ours, theirs in marks:
                found = _matches([places, ours], [places[nearest], theirs])
                twins = np.where((twins < 0) & ~np.isin(found, twins), found, twins)
        return twins

    def _kept(self, twins: np.ndarray) -> sparse.csr_array:
        """The twins' links to the fitted features. Some saved models hold none."""
        if self.weights is not None:
            return _selection(twins, len(self.values)) @ self.weights
        rows = np.flatnonzero(twins >= 0)
        return self._even(rows, self._sites.nearest(self.links, twins[rows]), len(twins))

    def _borrowed(self, rows: np.ndarray, points: np.ndarray, size: int) -> sparse.csr_array:
        return self._even(rows, self._sites.tree.query(points, self.links, workers=-1)[1], size)

    def _even(self, rows: np.ndarray, found: np.ndarray, size: int) -> sparse.csr_array:
        shares = np.full(found.size, self.total / self.links)
        positions = np.repeat(rows, self.links), found.ravel()
        return sparse.csr_array((shares, positions), (size, len(self.values)))

    def record(self) -> dict[str, Any]:
        weights = self.weights
        return {
            "anchors": self.anchors and self.anchors.record(),
            "values": self.values,
            "links": self.links,
            "total": self.total,
            "weights": None
            if weights is None
            else {"starts": weights.indptr, "columns": weights.indices, "values": weights.data},
            "ids": None if self.ids is None else self.ids.astype(str).tolist(),
            "times": self.times,
        }

    @classmethod
    def from_record(cls, record: Mapping[str, Any], columns: int) -> Self:
        anchors = record["anchors"] and Anchors.from_record(record["anchors"])
        values = saved_array(record, "values", len(anchors.sites) if anchors else -1, columns)
        size, weights, ids, times = len(values), record["weights"], record["ids"], record["times"]
        if weights is not None:
            parts = [saved_array(weights, key, -1, least=0) for key in ("columns", "starts")]
            shares = saved_array(weights, "values", -1, least=0)
            weights = sparse.csr_array((shares, *(p.astype(int) for p in parts)), (size, size))
            weights.check_format()
        if ids is not None and len(ids := pd.Index(list(map(str, ids)))) != size:
            raise ValueError("its ids do not suit its features")
        return cls(
            anchors,
            values,
            min(int(saved_array(record, "links", least=1)), size - 1),
            float(saved_array(record, "total", least=0)),
            weights,
            ids,
            None if times is None else saved_array(record, "times", size),
        )


def _whose(features: int, who: str) -> list[Note]:
    message = f"The neighbours of {count(int(features), 'feature')} are {who}."
    return [Note(message)] if features else []


def _times(line: Timeline) -> np.ndarray | None:
    """As finite numbers, which are the same however a file stores its dates."""
    if line.values is None:
        return None
    is_date = line.values.dtype.kind == "M"
    values = line.values.astype("M8[ms]").astype(np.int64) if is_date else line.values
    return np.nan_to_num(values.astype(float), nan=-1e300)


def _matches(ours: list[Any], theirs: list[Any]) -> np.ndarray:
    """For each of their keys, our row with it. -1 unless each side has that key just once."""
    known, wanted = (pd.MultiIndex.from_arrays(keys) for keys in (ours, theirs))
    single = np.flatnonzero(~known.duplicated(keep=False))
    found = np.append(single, -1)[known[single].get_indexer(wanted)]
    return np.where(wanted.duplicated(keep=False), -1, found)


def _selection(twins: np.ndarray, fitted: int) -> sparse.csr_array:
    """A 1 in each twin's row, at the column of the fitted feature that it is."""
    rows = np.flatnonzero(twins >= 0)
    return sparse.csr_array((np.ones(len(rows)), (rows, twins[rows])), (len(twins), fitted))
