"""Many small symmetric systems at once. The last axis counts the systems."""

import numpy as np

# A local fit is singular when a column keeps less than this of its weighted sum of squares,
# or less than this of one typical row, once the earlier columns are taken out.
_LEAST_SHARE, _LEAST_SIZE = 1e-9, 1e-8


def pair_products(columns: np.ndarray) -> np.ndarray:
    """For each row x, the lower triangle of xx'."""
    first, second = np.tril_indices(columns.shape[1])
    return np.ascontiguousarray(columns[:, first] * columns[:, second])


def cross_products(columns: np.ndarray, responses: np.ndarray) -> np.ndarray:
    """For each row, xy' flattened."""
    return np.multiply(columns[:, :, None], responses[:, None], order="C").reshape(len(columns), -1)


def symmetric(sums: np.ndarray, size: int) -> np.ndarray:
    """Rows of summed `pair_products` as matrices."""
    position = np.zeros((size, size), int)
    position[np.tril_indices(size)] = np.arange(size * (size + 1) // 2)
    return np.ascontiguousarray(sums.T)[np.maximum(position, position.T)]


def cholesky(matrices: np.ndarray) -> np.ndarray:
    """Overwrite each lower triangle with L, where LL' is the matrix. Says which are singular."""
    is_singular = np.zeros(matrices.shape[2], bool)
    for j in range(len(matrices)):
        least = np.maximum(_LEAST_SHARE * matrices[j, j], _LEAST_SIZE)
        if j:
            matrices[j:, j] -= np.einsum("imn,mn->in", matrices[j:, :j], matrices[j, :j])
        is_singular |= ~(matrices[j, j] > least)
        if is_singular.any():
            matrices[j:, j, is_singular] = np.eye(len(matrices) - j, 1)
        matrices[j:, j] /= np.sqrt(matrices[j, j])
    return is_singular


def forward(factors: np.ndarray, sides: np.ndarray) -> np.ndarray:
    """Overwrite `sides` (unknown, side, system) with L⁻¹ × sides."""
    for j in range(len(factors)):
        if j:
            sides[j] -= np.einsum("mn,msn->sn", factors[j, :j], sides[:j])
        sides[j] /= factors[j, j]
    return sides


def inverses(matrices: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The inverses, with the system as the first axis, and which are singular. Overwrites."""
    is_singular = cholesky(matrices)
    roots = forward(matrices, np.eye(len(matrices))[:, :, None].repeat(len(is_singular), axis=2))
    return np.ascontiguousarray(np.einsum("min,mjn->nij", roots, roots)), is_singular
