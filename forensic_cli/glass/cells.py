"""A cell is the items of one type in one cluster: a normal population with a conjugate prior.

The prior on its mean θ and covariance V is normal-inverse-Wishart, with centre m₀ at the type's
mean, κ₀ = 0.1, ν₀ = p + 2 and Λ₀ = 0.2 diag(s²). All here is in the coordinates x = (y - m₀)/s,
where m₀ is 0 and Λ₀ is 0.2 I. Arrays may have any leading axes, one entry for each cell.
"""

import math
from dataclasses import dataclass
from functools import cache

import numpy as np

from forensic_cli.arrays import Floats, Ints

PRIOR_ITEMS = 0.1  # κ₀
PRIOR_SPREAD = 0.2  # Λ₀ over s²
CLUSTER_PRIOR = 0.5  # the Dirichlet parameter of a type's weights on the clusters

_log_gamma = np.vectorize(math.lgamma, otypes=[np.float64])


@cache
def _pairs(size: int) -> tuple[Ints, Ints]:
    rows, columns = np.triu_indices(size)
    return rows, columns


def moments(x: Floats) -> Floats:
    """The distinct products of two among (x₁, ..., xₚ, 1), for each item.

    Their sum over a cell is its sufficient statistic, and any quadratic in x is linear in them.
    So one matrix product gathers all cells, and another scores every item in every cell.
    """
    extended = np.column_stack([x, np.ones(len(x))])
    rows, columns = _pairs(extended.shape[1])
    products: Floats = extended[:, rows] * extended[:, columns]
    return products


def squared_distance(root: Floats, offset: Floats) -> Floats:
    """The coefficients that turn `moments(x)` into |root x - offset|²."""
    linear = np.concatenate([root, -offset], axis=-1)
    rows, columns = _pairs(linear.shape[-1])
    square = np.ascontiguousarray(linear.mT) @ linear
    coefficients: Floats = square[..., rows, columns] * np.where(rows == columns, 1.0, 2.0)
    return coefficients


def whitening(covariance: Floats) -> tuple[Floats, Floats]:
    """R such that RᵀR is the inverse of the covariance, and ln det R."""
    lower = np.linalg.cholesky(covariance)
    # Forward substitution in all cells at once is several times faster than np.linalg.inv.
    root = np.zeros_like(lower)
    for row in range(lower.shape[-1]):
        root[..., row, :] = -np.einsum(
            "...k,...kj->...j", lower[..., row, :row], root[..., :row, :]
        )
        root[..., row, row] = 1
        root[..., row, :] /= lower[..., row, row, None]
    return root, np.log(np.linalg.diagonal(root)).sum(axis=-1)


@dataclass(frozen=True)
class Cells:
    """The posterior of each cell: its `count` n, `centre` m, shape (..., p, 1), and `scatter` Λ."""

    count: Floats
    centre: Floats
    scatter: Floats

    @property
    def elements(self) -> int:
        return int(self.scatter.shape[-1])

    @property
    def kappa(self) -> Floats:
        return self.count + PRIOR_ITEMS


def posterior_cells(summed_moments: Floats, p: int) -> Cells:
    """κ = κ₀ + n, m = Σx/κ and Λ = Λ₀ + Σxxᵀ - κmmᵀ."""
    rows, columns = _pairs(p + 1)
    place = np.empty((p + 1, p + 1), np.intp)
    place[rows, columns] = place[columns, rows] = np.arange(len(rows))
    sums = summed_moments.take(place, axis=-1)
    count, total = sums[..., p, p], sums[..., :p, p:]
    centre = total / (count + PRIOR_ITEMS)[..., None, None]
    return Cells(count, centre, PRIOR_SPREAD * np.eye(p) + sums[..., :p, :p] - centre * total.mT)


def draw_normals(cells: Cells, random: np.random.Generator) -> Floats:
    """Draw each cell's θ and V, as the coefficients that turn `moments(x)` into ln φ(x - θ; V).

    V⁻¹ is Wishart(ν₀ + n, Λ⁻¹), by Bartlett's decomposition, and θ is normal(m, V/κ). The
    constant -(p/2) ln 2π is left out.
    """
    p, shape = cells.elements, cells.count.shape
    diagonal = np.sqrt(random.chisquare((cells.count + p + 2)[..., None] - np.arange(p)))
    bartlett = np.zeros((*shape, p, p))
    rows, columns = _pairs(p - 1)
    bartlett[..., rows, columns + 1] = random.standard_normal((*shape, len(rows)))
    bartlett[..., range(p), range(p)] = diagonal
    root, log_det = whitening(cells.scatter)
    root = bartlett @ root
    noise = random.standard_normal((*shape, p, 1)) / np.sqrt(cells.kappa)[..., None, None]
    coefficients = -0.5 * squared_distance(root, root @ cells.centre + noise)
    coefficients[..., -1] += log_det + np.log(diagonal).sum(axis=-1)
    return coefficients


def _log_t_constant(freedom: Floats, p: int) -> Floats:
    distinct, place = np.unique(freedom, return_inverse=True)
    ratio: Floats = (_log_gamma((distinct + p) / 2) - _log_gamma(distinct / 2))[place]
    return ratio - p / 2 * math.log(math.pi)


@dataclass(frozen=True)
class Predictive:
    """g, the density of a new item in each cell: Student's t with n + 3 degrees of freedom."""

    cells: Cells
    distance: Floats
    log_det: Floats
    log_constant: Floats

    def distances(self, item_moments: Floats) -> Floats:
        """Each item's squared distance from each cell over n + 3: shape (..., items)."""
        flat = self.distance.reshape(-1, self.distance.shape[-1]) @ item_moments.T
        return np.maximum(flat, 0.0).reshape(*self.log_det.shape, -1)

    def log_density(self, distances: Floats) -> Floats:
        exponent = (self.cells.count + 3 + self.cells.elements) / 2
        peak = self.log_constant + self.log_det
        return peak[..., None] - exponent[..., None] * np.log1p(distances)

    def log_density_without(self, distances: Floats, cell: tuple[Ints, ...]) -> Floats:
        """ln g of items in their own `cell`, had they not been in it. There is no widening.

        Taking x out subtracts κ/(κ - 1) (x - m)(x - m)ᵀ from Λ. That multiplies det Λ by r, which
        is also 1 over the t density's kernel, so no matrix need be factored again.
        """
        p, count, kappa = self.cells.elements, self.cells.count[cell], self.cells.kappa[cell]
        log_r = np.log1p(-distances * (kappa + 1) / (kappa - 1))
        log_det = self.log_det[cell] + p / 2 * np.log1p(-1 / kappa**2) - log_r / 2
        density: Floats = _log_t_constant(count + 2, p) + log_det + (count + 2 + p) / 2 * log_r
        return density


def predictive(cells: Cells, widening: Floats | float = 0.0) -> Predictive:
    """The t has centre m and scale matrix Λ(κ + 1)/(κ(n + 3)) + `widening`."""
    freedom, kappa = cells.count + 3, cells.kappa[..., None, None]
    spread = cells.scatter * (kappa + 1) / kappa + freedom[..., None, None] * widening
    root, log_det = whitening(spread)
    distance = squared_distance(root, root @ cells.centre)
    return Predictive(cells, distance, log_det, _log_t_constant(freedom, cells.elements))
