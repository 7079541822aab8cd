"""Local models against dense n-by-n algebra, on seeded layers."""

import numpy as np
import pytest
import shapely

import geo_regress as gr
from tests.support import close
from tests.support import gwr as dense
from tests.support.gwr import columns, distances, local, planted, weights

KERNELS = ["bisquare", "gaussian", "exponential"]


def awkward(n, seed, place):
    layer, rng = planted(n, seed), np.random.default_rng(seed)
    layer["b"] = 2000 + 30 * (layer["b"] + layer["a"])
    if place == "stacked":
        layer.geometry = layer.geometry.to_numpy()[rng.integers(n // 4, size=n)]
    elif place == "clustered":
        xy = shapely.get_coordinates(layer.geometry)
        layer.geometry = shapely.points(xy[0] + (xy - xy[0]) * rng.choice([0.02, 1], (n, 1)))
    elif place == "globe":
        points = shapely.points(rng.uniform([-180, -80], [180, 80], (n, 2)))
        layer = layer.set_geometry(list(points)).set_crs(4326, allow_override=True)
    return layer.to_crs(4326) if place == "degrees" else layer


def spelled(bandwidth):
    return bandwidth if isinstance(bandwidth, int) else f"{bandwidth}m"


def agree(fit, layer, matrix, maps, rtol=1e-6):
    y, smoother = layer["y"].to_numpy(), dense.hat(matrix, maps)
    size = len(fit.tables["local_fields"])
    deviation = np.sqrt(np.sum((y - smoother @ y) ** 2) / (len(y) - np.trace(smoother)))
    close(local(fit, "b"), (maps @ y)[:, :size], rtol, rtol)
    close(local(fit, "se"), deviation * np.linalg.norm(maps, axis=2)[:, :size], rtol)
    close(fit.features["leverage"], np.diag(smoother), rtol, rtol / 10)
    close(fit.statistics["aicc"], dense.aicc(y, smoother), rtol)
    close(fit.coefficients["estimate"], maps.mean(axis=0) @ y, rtol)
    return deviation, smoother


@pytest.mark.parametrize("place", ["plane", "stacked", "clustered", "degrees", "globe"])
@pytest.mark.parametrize("kernel", KERNELS)
@pytest.mark.parametrize("is_adaptive", [True, False])
def test_gwr(place, kernel, is_adaptive):
    rng = np.random.default_rng([len(place), len(kernel), is_adaptive])
    n = int(rng.integers(70, 400))
    layer = awkward(n, n, place)
    reach = float(rng.uniform(0.5, 1) * (1.2e7 if place == "globe" else 8000))
    bandwidth = int(rng.integers(25, n + 1)) if is_adaptive else reach
    fit = gr.gwr(layer, "y ~ a + b", kernel=kernel, bandwidth=spelled(bandwidth))
    matrix, gaps = columns(layer, "a", "b"), distances(layer, layer)
    agree(fit, layer, matrix, dense.dense_gwr(matrix, weights(gaps, bandwidth, kernel)))


def test_narrow_kernels_on_many_tiles():
    layer = awkward(900, 1, "clustered")
    matrix, gaps = columns(layer, "a", "b"), distances(layer, layer)
    for kernel in KERNELS:
        fit = gr.gwr(layer, "y ~ a + b", kernel=kernel, bandwidth=12)
        agree(fit, layer, matrix, dense.dense_gwr(matrix, weights(gaps, 12, kernel)))


def test_a_stack_that_fills_its_kernel_is_fitted_alone():
    layer = planted(200)
    layer.geometry = layer.geometry.to_numpy()[np.arange(200) % 10]
    matrix = columns(layer, "a")
    maps = dense.dense_gwr(matrix, 1.0 * (distances(layer, layer) == 0))
    agree(gr.gwr(layer, "y ~ a", bandwidth=15), layer, matrix, maps)


def three_models(layer):
    """Each fit, with its map from y to the coefficients."""
    matrix, gaps, formula = columns(layer, "a", "b", "c"), distances(layer, layer), "y ~ a + b + c"
    yield gr.gwr(layer, formula, bandwidth=60), dense.dense_gwr(matrix, weights(gaps, 60))
    mixed = dense.dense_mixed(matrix[:, :3], matrix[:, 3:], weights(gaps, 50))
    yield gr.gwr(layer, formula, bandwidth=50, global_="c"), mixed
    each = [weights(gaps, 40), weights(gaps, 70), weights(gaps, 140), None]
    fit = gr.mgwr(layer, formula, bandwidth=[40, 70, 140], global_="c")
    yield fit, dense.dense_mgwr(matrix, each)


def test_means_intervals_and_moran_of_each_model():
    from scipy.stats import t

    layer = awkward(150, 3, "plane")
    matrix = columns(layer, "a", "b", "c")
    for fit, maps in three_models(layer):
        deviation, smoother = agree(fit, layer, matrix, maps, 1e-4)
        means = maps.mean(axis=0)
        close(fit.coefficients["std_error"], deviation * np.linalg.norm(means, axis=1), 1e-4)

        margin = t.ppf(0.975, len(layer) - np.trace(smoother)) * deviation
        found = fit.predict(layer, set="a = a + 2")
        changed = dense.hat(matrix + [0, 2, 0, 0], maps)  # noqa: RUF005
        close(found["estimated"], changed @ layer["y"], 1e-5, 1e-5)
        close(
            found["mean_high"] - found["estimated"], margin * np.linalg.norm(changed, axis=1), 1e-4
        )
        close(
            found["change_high"] - found["change"],
            2 * margin * np.linalg.norm(maps[:, 1], axis=1),
            1e-4,
        )
        change = found.tables["change"].iloc[0]
        close(change["high"] - change["estimate"], 2 * margin * np.linalg.norm(means[1]), 1e-4)

        rest, links = np.eye(len(layer)) - smoother, fit._problem.neighbours.matrix.toarray()
        errors = np.random.default_rng(0).normal(size=(20_000, len(layer))) @ rest.T
        simulated = np.sum(errors @ links * errors, axis=1) / np.sum(errors**2, axis=1)
        moments = fit.checks["moran"].details
        assert moments["expectation"] == pytest.approx(simulated.mean(), abs=0.05 * simulated.std())
        assert moments["variance"] == pytest.approx(simulated.var(), rel=0.06)


def test_probes_come_close_on_a_larger_layer():
    layer = awkward(640, 4, "plane")
    y, matrix = layer["y"].to_numpy(), columns(layer, "a", "b", "c")
    for fit, maps in three_models(layer):
        size, trace = len(fit.tables["local_fields"]), np.trace(dense.hat(matrix, maps))
        deviation = fit.statistics["residual_se"]
        close(local(fit, "b"), (maps @ y)[:, :size], 1e-5, 1e-5)
        close(local(fit, "se"), deviation * np.linalg.norm(maps, axis=2)[:, :size], 0.12)
        close(fit.statistics["parameters"], trace, 0.005)
        errors = deviation * np.linalg.norm(maps.mean(axis=0), axis=1)
        close(fit.coefficients["std_error"], errors, 0.1)


@pytest.mark.parametrize("bandwidth", [40, 3500.0])
def test_predictions_at_new_places(bandwidth):
    layer, new = planted(200, 5), planted(90, 6)
    matrix, y, gaps = columns(layer, "a", "b"), layer["y"].to_numpy(), distances(new, layer)
    fit = gr.gwr(layer, "y ~ a + b", bandwidth=spelled(bandwidth))
    maps = dense.dense_gwr(matrix, weights(gaps, bandwidth))
    close(fit.predict(new)["estimated"], dense.hat(columns(new, "a", "b"), maps) @ y, 1e-6)

    fit = gr.mgwr(layer, "y ~ a + b", bandwidth=spelled(bandwidth))
    means = np.append(0, matrix[:, 1:].mean(axis=0))
    found = dense.dense_mgwr(matrix, [weights(distances(layer, layer), bandwidth)] * 3) @ y
    residuals = y - np.sum(found * matrix, axis=1)
    found[:, 0] += found @ means
    expected = 0
    for j, (x, x_new) in enumerate(
        zip((matrix - means).T, (columns(new, "a", "b") - means).T, strict=True)
    ):
        single = dense.dense_gwr(x[:, None], weights(gaps, bandwidth))[:, 0]
        expected += x_new * (single @ (residuals + x * found[:, j]))
    close(fit.predict(new)["estimated"], expected, 1e-5, 1e-6)


@pytest.mark.parametrize("criterion", ["aicc", "cv"])
@pytest.mark.parametrize("kernel", KERNELS)
def test_the_search_finds_the_lowest_score(criterion, kernel):
    layer = planted(70, 7, noise=0.4)
    matrix, y, gaps = columns(layer, "a", "b"), layer["y"].to_numpy(), distances(layer, layer)

    def score(bandwidth):
        smoother = dense.hat(matrix, dense.dense_gwr(matrix, weights(gaps, bandwidth, kernel)))
        left_out = (y - smoother @ y) / (1 - np.diag(smoother))
        return np.mean(left_out**2) if criterion == "cv" else dense.aicc(y, smoother)

    fit = gr.gwr(layer, "y ~ a + b", criterion=criterion, kernel=kernel)
    assert fit.statistics["bandwidth"] == min(range(5, 71), key=score)
    close(
        fit.tables["bandwidth_search"][criterion].min(),
        score(int(fit.statistics["bandwidth"])),
        1e-6,
    )


def test_local_collinearity():
    layer = awkward(120, 8, "plane")
    fit, matrix = gr.gwr(layer, "y ~ a + b + c", bandwidth=30), columns(layer, "a", "b", "c")
    for row, w in enumerate(weights(distances(layer, layer), 30)):
        covariance = np.cov(matrix[:, 1:].T, aweights=w)
        vif = np.diag(covariance) * np.diag(np.linalg.inv(covariance))
        weighted = matrix * np.sqrt(w)[:, None]
        condition = np.linalg.cond(weighted / np.linalg.norm(weighted, axis=0))
        close(fit.features.loc[row, ["local_vif", "local_cn"]], [vif.max(), condition], 1e-6)
