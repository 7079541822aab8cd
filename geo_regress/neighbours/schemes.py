"""The ways to define neighbours, and the raw links that each gives."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from scipy import sparse

from geo_regress.errors import DataError, UsageError
from geo_regress.neighbours.contiguity import contiguity
from geo_regress.neighbours.ground import Ground
from geo_regress.neighbours.placement import Placement
from geo_regress.notes import count

MAX_LINKS = 200_000_000
MAX_MEAN_NEIGHBOURS = 2_000
MAX_CONLEY_PAIRS = 2_000_000_000

_DESCRIPTIONS = {
    "queen": "polygons that touch (queen)",
    "rook": "polygons that share an edge (rook)",
    "knn": "the {} nearest",
    "band": "all within {}",
    "idw": "all within {}, by inverse distance",
    "delaunay": "Delaunay triangles",
}


@dataclass(frozen=True)
class Scheme:
    kind: str
    argument: str = ""

    @classmethod
    def parse(cls, text: str) -> "Scheme":
        kind, _, argument = (part.strip() for part in text.lower().partition(":"))
        if kind not in _DESCRIPTIONS or bool(argument) != ("{}" in _DESCRIPTIONS[kind]):
            raise UsageError(
                f"--weights cannot be '{text}'. Use queen, rook, knn:K, band:DIST, idw:DIST, "
                "delaunay, or the path of a .gal, .gwt, .kwt, .swm or .dbf file."
            )
        if kind == "knn" and not (argument.isdecimal() and len(argument) < 10 and int(argument)):
            raise UsageError(f"--weights {text} needs a whole number of neighbours, as in knn:8.")
        return cls(kind, argument)

    def __str__(self) -> str:
        return _DESCRIPTIONS[self.kind].format(self.argument)

    def with_unit(self, ground: Ground) -> str:
        """As it would be typed, with any distance in a unit that holds in another CRS."""
        argument = self.argument
        if self.kind in ("band", "idw") and ground.metres_per_unit and not argument[-1].isalpha():
            argument = f"{ground.length(argument) * ground.metres_per_unit:.15g}m"
        return f"{self.kind}:{argument}".removesuffix(":")

    def links(self, places: Placement, tolerance: str | float | None) -> sparse.csr_array:
        """The weights among `places`, before islands are attached and rows scaled."""
        n = len(places)
        if self.kind in ("queen", "rook"):
            return _touching(places, self.kind == "rook", tolerance)
        if self.kind == "knn":
            k = min(int(self.argument), n - 1)
            _allow(n * k, n, "Ask for fewer neighbours.")
            found = places.sites.nearest(k)
            found.sort(axis=1)
            starts = np.arange(0, n * k + 1, k, dtype=np.int32)
            return sparse.csr_array((np.ones(n * k), found.ravel(), starts), (n, n))
        if self.kind == "delaunay":
            between, location = places.sites.triangulation()
            between = between + sparse.eye_array(between.shape[0])
            stacked = np.bincount(location)
            _allow(stacked @ between @ stacked, n, "Use --weights knn:8 for stacked points.")
            return between[location][:, location] - sparse.eye_array(n, format="csr")
        distance = places.ground.length(self.argument)
        _allow(n * places.sites.mean_within(distance), n, "Use a shorter distance, or knn:8.")
        links = join(list(places.sites.pairs_within(distance)), n)
        links.data = self.weigh(links.data)
        return links

    def weigh(self, lengths: np.ndarray) -> np.ndarray:
        """The weights of links of these lengths. Stacked points weigh as the closest other pair."""
        if self.kind != "idw" or not lengths.any():
            return np.ones(lengths.size)
        return 1 / np.maximum(lengths, lengths[lengths > 0].min())


def join(parts: list[sparse.sparray], size: int) -> sparse.csr_array:
    """One matrix from parts that share no entry. Stored zeros stay."""
    parts = [part.tocoo() for part in [*parts, sparse.coo_array((size, size))]]
    rows, columns, values = (
        np.concatenate([getattr(part, member) for part in parts])
        for member in ("row", "col", "data")
    )
    return sparse.csr_array((values, (rows, columns)), (size, size))


def bartlett_kernel(places: Placement, reach: str) -> Iterator[sparse.sparray]:
    """Weights that fall evenly from 1 to 0 at the distance `reach`, a block at a time."""
    distance, n = places.ground.length(reach), len(places)
    within = places.sites.mean_within(distance)
    if within > 0.9 * (n - 1) or within * n > MAX_CONLEY_PAIRS:
        raise DataError(
            f"conley:{reach} takes in about {within:,.0f} of the {n:,} features round each one. "
            f"It must leave most pairs out, and keep within {MAX_CONLEY_PAIRS:,} pairs. "
            f"Use a shorter distance, such as conley:{places.typical_reach()}."
        )
    for block in places.sites.pairs_within(distance) if distance else ():
        block.data = np.maximum(1 - block.data / distance, 0)
        yield places.widen(block)


def _touching(places: Placement, rook: bool, tolerance: str | float | None) -> sparse.csr_array:
    if not places.are_polygons:
        raise DataError(
            "Queen and rook neighbours need a layer of polygons. "
            "Use --weights knn:8, band:DIST or delaunay."
        )
    ground = places.ground
    if tolerance is None:
        # A centimetre, but never more than a thousandth of a typical polygon.
        size = float(np.median((places.bounds[:, 2:] - places.bounds[:, :2]).max(axis=1)))
        gap = min(0.01 / (ground.metres_per_unit or 1) * ground.stretch, size / 1000)
    else:
        gap = ground.length(tolerance) * (1 if ground.is_geographic else ground.stretch)
    remedy = "Use a smaller --tolerance, or --weights knn:8 if the polygons overlap."
    return contiguity(
        places.geometry,
        places.bounds,
        ground,
        rook=rook,
        tolerance=gap,
        test_all=tolerance is not None,
        allow_links=lambda links: _allow(links, len(places), remedy),
    )


def _allow(links: float, n: int, remedy: str) -> None:
    if links > min(MAX_LINKS, MAX_MEAN_NEIGHBOURS * n):
        raise DataError(
            f"These weights would give each feature about {count(round(links / n), 'neighbour')}, "
            f"{links:,.0f} links in all.",
            f"The limits are {MAX_MEAN_NEIGHBOURS:,} neighbours on "
            f"average and {MAX_LINKS:,} links. {remedy}",
        )
