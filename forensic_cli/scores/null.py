"""The null of the two-groups model: z-values from scores, and a normal fitted to their centre."""

import math
from statistics import NormalDist
from typing import NamedTuple

import numpy as np

from forensic_cli.arrays import Floats
from forensic_cli.errors import InputError

_MOST_STEPS = 100
# Below this size, and without ties, R's ks.test is exact and not asymptotic.
_EXACT_KS_BELOW = 100


def cannot_fit(cause: str) -> InputError:
    return InputError(f"locfdr: {cause}; try another method, such as --method logistic")


def z_of_null_scores(hd_scores: Floats) -> tuple[Floats, Floats]:
    """The distinct hd scores, and z = Φ⁻¹(1 − p) for each.

    p is the share of the hd scores above it, plus half the share equal to it.
    """
    from scipy.special import ndtri

    distinct, counts = np.unique(hd_scores, return_counts=True)
    below = np.cumsum(counts) - counts / 2
    above = len(hd_scores) - below
    return distinct, np.sign(above - below) * ndtri(np.minimum(below, above) / len(hd_scores)) + 0.0


def _truncated_normal(z: Floats, centre: float, half_width: float) -> tuple[float, float]:
    """Mean and sd, by maximum likelihood, of a normal seen only in centre ± half_width.

    On u in [−1, 1] the density is proportional to exp(θ₁u + θ₂u²), so the likelihood is greatest
    where the moments of u and u² are those observed. Newton's method finds that θ.
    """
    u = (z - centre) / half_width
    if len(u) < 3 or u.min() == u.max():
        raise cannot_fit("the centre of the z-values has too few distinct values for a null")
    observed = np.array([u.mean(), (u**2).mean()])
    nodes, widths = np.polynomial.legendre.leggauss(200)
    powers = np.column_stack([nodes, nodes**2])
    theta = np.array([u.mean(), -0.5]) / u.var()
    for _ in range(_MOST_STEPS):
        exponent = powers @ theta
        share = widths * np.exp(exponent - exponent.max())
        share /= share.sum()
        expected = share @ powers
        covariance = (powers - expected).T * share @ (powers - expected)
        step = np.linalg.lstsq(covariance, observed - expected)[0]
        theta += step
        if np.abs(observed - expected).max() < 1e-12 and theta[1] < 0:
            variance = -0.5 / theta[1]
            return centre + half_width * theta[0] * variance, half_width * math.sqrt(variance)
    raise cannot_fit("the fit of a normal null to the centre of the z-values does not converge")


class EmpiricalNull(NamedTuple):
    """N(delta, sigma²) holds a share `p0` of all z. It was fitted on those from `low` to `high`."""

    delta: float
    sigma: float
    p0: float
    low: float
    high: float


def empirical_null(z: Floats) -> EmpiricalNull:
    """Efron's (2007) estimate, on a window that narrows as the sample grows."""
    first, delta, third = np.quantile(z, [0.25, 0.5, 0.75]).tolist()
    sigma = (third - first) / (2 * NormalDist().inv_cdf(0.75))
    width = 4.3 * math.exp(-0.26 * math.log10(len(z)))
    for _ in range(2):
        low, high = delta - width * sigma, delta + width * sigma
        inside = z[(low <= z) & (z <= high)]
        delta, sigma = _truncated_normal(inside, delta, width * sigma)
    null = NormalDist(delta, sigma)
    if not (probability := null.cdf(high) - null.cdf(low)) > 0:
        raise cannot_fit("the fit of a normal null does not converge on the centre of the z-values")
    return EmpiricalNull(float(delta), sigma, len(inside) / len(z) / probability, low, high)


def kolmogorov_smirnov(standardised: Floats) -> tuple[float, float]:
    """The distance from the standard normal, and its two-sided p-value."""
    from scipy.special import kolmogorov, ndtr

    n, ordered = len(standardised), np.sort(standardised)
    excess = ndtr(ordered) - np.arange(n) / n
    distance = float(max(excess.max(), 1 / n - excess.min()))
    if n < _EXACT_KS_BELOW and np.diff(ordered).all():
        if distance < 0.500001 / n:  # The least possible, as when z was made from these scores.
            return distance, 1.0
        from scipy.stats import kstwo

        return distance, float(kstwo.sf(distance, n))
    return distance, float(kolmogorov(math.sqrt(n) * distance))
