"""Planted surfaces, and local models worked out with dense n-by-n matrices."""

import geopandas as gpd
import numpy as np
import shapely

SIDE = 10_000


def planted(n, seed=0, noise=1.0, amplitude=1.0):
    """y = level + ripple × a + slope × b + 0.5 c + noise, with the true surfaces as fields."""
    rng = np.random.default_rng(seed)
    (u, v), (a, b, c, errors) = rng.uniform(size=(2, n)), rng.normal(size=(4, n))
    level, slope = 3 + amplitude * 2 * (u + v), -1 + amplitude * 2 * u * v
    ripple = 1 + amplitude * np.sin(6 * u) * np.cos(6 * v)
    y = level + ripple * a + slope * b + 0.5 * c + noise * errors
    fields = {"y": y, "a": a, "b": b, "c": c, "level": level, "ripple": ripple, "slope": slope}
    points = shapely.points(500_000 + SIDE * u, 5_000_000 + SIDE * v)
    return gpd.GeoDataFrame(fields, geometry=points, crs="EPSG:32633")


def columns(layer, *names):
    return np.column_stack([np.ones(len(layer)), layer[list(names)]])


def distances(targets, layer):
    here, there = (shapely.get_coordinates(each.geometry) for each in (targets, layer))
    if not layer.crs.is_geographic:
        return np.linalg.norm(here[:, None] - there, axis=2)
    here, there = np.radians(here)[:, None], np.radians(there)
    halves = np.sin((here - there) / 2) ** 2
    haversine = halves[..., 1] + np.cos(here[..., 1]) * np.cos(there[:, 1]) * halves[..., 0]
    return 2 * 6_371_008.8 * np.arcsin(np.sqrt(haversine))


def weights(gaps, bandwidth, kernel="bisquare"):
    """An int is a number of neighbours, and a float is in metres."""
    if isinstance(bandwidth, int):
        bandwidth = 1.0000001 * np.sort(gaps, axis=1)[:, [bandwidth - 1]].clip(1e-9)
    z = gaps / bandwidth
    shapes = {"bisquare": (1 - z**2).clip(0) ** 2, "gaussian": np.exp(-(z**2) / 2)}
    return (shapes | {"exponential": np.exp(-z)})[kernel]


def dense_gwr(matrix, weighing):
    """The map from y to coefficients: by target, column and fitted feature."""
    return np.array([np.linalg.pinv(matrix * w[:, None]) * w for w in np.sqrt(weighing)])


def hat(matrix, maps):
    return np.einsum("nk,nkm->nm", matrix, maps)


def dense_mixed(own, shared, weighing):
    """Fotheringham, Brunsdon and Charlton (2002). The global columns come last."""
    maps, identity = dense_gwr(own, weighing), np.eye(len(own))
    rest = identity - hat(own, maps)
    overall = np.linalg.pinv(rest @ shared) @ rest
    return np.hstack([maps @ (identity - shared @ overall), np.tile(overall, (len(own), 1, 1))])


def dense_mgwr(matrix, weighings):
    """A direct solve of the backfitting equations on centred predictors. None is a global term."""
    (n, k), means = matrix.shape, np.append(0, matrix[:, 1:].mean(axis=0))
    centred = matrix - means
    singles = [
        dense_gwr(centred[:, [j]], np.ones((n, n)) if w is None else w)[:, 0]
        for j, w in enumerate(weighings)
    ]
    system = np.block(
        [[np.eye(n) if i == j else singles[i] * centred[:, j] for j in range(k)] for i in range(k)]
    )
    maps = np.linalg.solve(system, np.vstack(singles)).reshape(k, n, n).transpose(1, 0, 2)
    maps[:, 0] -= np.einsum("k,nkm->nm", means, maps)
    return maps


def aicc(y, smoother):
    n, trace = len(y), np.trace(smoother)
    rss = np.sum((y - smoother @ y) ** 2)
    return n * np.log(2 * np.pi * rss / n) + n * (n + trace) / (n - 2 - trace)


def local(fit, prefix):
    """The fields of one kind, with a column for each local coefficient."""
    kind = {"b": "coefficient", "se": "std_error", "t": "t", "ok": "is_significant"}[prefix]
    return fit.features[fit.tables["local_fields"][kind].tolist()].to_numpy()
