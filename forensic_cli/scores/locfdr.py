"""Efron's two-groups model, as Petraco applies it to toolmarks.

The z-values of all comparisons are a mixture f, of which the null g is the part from different
sources. The posterior error probability (Efron's local false discovery rate) is pep = g / f.
Efron (2007), Annals of Statistics 35, 1351-1377.
"""

import math
from dataclasses import dataclass

import numpy as np

from forensic_cli.arrays import Bools, Floats, log10
from forensic_cli.errors import InputError
from forensic_cli.scores.curve import Curve, mean_and_sd, require, require_rising
from forensic_cli.scores.null import (
    cannot_fit,
    empirical_null,
    kolmogorov_smirnov,
    z_of_null_scores,
)

BINS = 119
MOST_MISFIT = 1.5
LEAST_KS_P = 0.01
_MOST_STEPS = 200


@dataclass(frozen=True)
class TwoGroups(Curve):
    """z is linear between `knots`, and goes on beyond them with slope 1 / `sd_hd`.

    The arrays from `midpoints` on have an entry for each bin of z. `se` is that of ln pep.
    """

    knots: Floats
    z_of_knots: Floats
    sd_hd: float
    midpoints: Floats
    counts: Floats
    fitted: Floats
    null: Floats
    pep: Floats
    se: Floats
    prior_odds: float
    p0: float
    delta: float
    sigma: float
    misfit: float
    ks: float | None
    ks_p: float | None

    def z(self, scores: Floats) -> Floats:
        return _z_values(scores, self.knots, self.z_of_knots, self.sd_hd)

    def band(self, z: Floats) -> dict[str, Floats]:
        """pep, and the same two standard errors lower and higher."""
        pep, se = (np.interp(z, self.midpoints, values) for values in (self.pep, self.se))
        with np.errstate(divide="ignore"):
            high = np.exp(np.minimum(np.log(pep) + 2 * se, 0.0))
        return {"pep": pep, "pep_low": pep * np.exp(-2 * se), "pep_high": high}

    def log10_lr(self, scores: Floats) -> Floats:
        pep = np.clip(np.interp(self.z(scores), self.midpoints, self.pep), 0.0, 1.0)
        return log10(1 - pep) - log10(pep) - math.log10(self.prior_odds)

    def details(self, scores: Floats) -> dict[str, Floats]:
        z = self.z(scores)
        return {"z": z, **self.band(z)}

    def summary(self) -> dict[str, float | None]:
        names = ("p0", "delta", "sigma", "misfit", "ks", "ks_p")
        return {name: getattr(self, name) for name in names}

    def cautions(self) -> list[str]:
        said = []
        if self.misfit > MOST_MISFIT:
            said.append(
                f"the curve follows the histogram of z badly (misfit {self.misfit:.3g}, above "
                f"{MOST_MISFIT}); raise --df, or use another method"
            )
        if self.ks_p is not None and self.ks_p < LEAST_KS_P:
            said.append(
                f"the z-values of the hd rows do not follow the null (Kolmogorov-Smirnov "
                f"distance {self.ks:.3g}, p {self.ks_p:.2g})"
            )
        return said

    def check(self) -> None:
        require_rising("knots", self.knots, self.z_of_knots)
        by_bin = self.counts, self.fitted, self.null, self.pep, self.se
        require_rising("midpoints", self.midpoints, *by_bin)
        require(len(self.pep) == BINS and self.pep.max() <= 1, f"pep must be {BINS} probabilities")
        require(np.min(by_bin) >= 0, "a count, pep or se is negative")
        require(min(self.sd_hd, self.prior_odds) > 0, "sd_hd and prior_odds must be above 0")


def _z_values(scores: Floats, knots: Floats, z_of_knots: Floats, sd_hd: float) -> Floats:
    # Among a million knots, rising scores are found many times faster than scattered ones.
    distinct, rows = np.unique(scores, return_inverse=True)
    within = np.clip(distinct, knots[0], knots[-1])
    return (np.interp(within, knots, z_of_knots) + (distinct - within) / sd_hd)[rows]


def natural_splines(df: int) -> Floats:
    """Shape (bins, df + 1): a basis of the natural cubic splines on df + 1 equally spaced knots.

    These are the uniform B-splines, with the outer two folded in so that the ends do not bend.
    """
    distance = np.abs(np.linspace(0, df, BINS)[:, None] - np.arange(-1, df + 2))
    splines = np.maximum(2 - distance, 0) ** 3 - 4 * np.maximum(1 - distance, 0) ** 3
    basis: Floats = splines[:, 1:-1].copy()
    basis[:, :2] += splines[:, :1] * [2, -1]
    basis[:, -2:] += splines[:, -1:] * [-1, 2]
    return basis


def poisson_regression(counts: Floats, basis: Floats) -> tuple[Floats, Floats]:
    """ln f, the fitted counts, and H = X (Xᵀ diag(f) X)⁻¹ Xᵀ, by Newton's method."""

    def loss(log_f: Floats) -> float:
        with np.errstate(over="ignore"):
            return float(np.sum(np.exp(log_f) - counts * log_f))

    log_f = np.full(BINS, math.log(counts.mean()))
    for _ in range(_MOST_STEPS):
        f = np.exp(log_f)
        _, singular, rotation = np.linalg.svd(basis * np.sqrt(f)[:, None], full_matrices=False)
        if singular[-1] < 1e-10 * singular[0]:
            break
        root = basis @ rotation.T / singular
        step = root @ (root.T @ (counts - f))
        if np.abs(step).max() < 1e-11 * (1 + np.abs(log_f).max()):
            return log_f + step, root @ root.T
        ceiling = loss(log_f) + 1e-12 * (abs(loss(log_f)) + counts.sum())
        while not loss(log_f + step) <= ceiling:
            step /= 2
        log_f += step
    raise cannot_fit(f"the Poisson regression does not converge with --df {basis.shape[1] - 1}")


def _histogram(z: Floats) -> tuple[Floats, Floats]:
    """Midpoints and counts of equal bins that are closed on the right."""
    edges = np.linspace(z.min(), z.max(), BINS + 1)
    # As in R's hist, a value within rounding of an edge lies on it.
    bins = np.searchsorted(edges[1:-1] + 1e-7 * (edges[1] - edges[0]), z)
    return (edges[1:] + edges[:-1]) / 2, np.bincount(bins, minlength=BINS).astype(np.float64)


def _scaled(log_shape: Floats, bins: Bools, total: float) -> Floats:
    """`log_shape` plus the constant that makes its counts sum to `total` over these bins."""
    return log_shape + math.log(total) - float(np.logaddexp.reduce(log_shape[bins]))


def _prior_odds(is_hp: Bools | None, p0: float) -> float:
    if is_hp is not None:
        return int(np.count_nonzero(is_hp)) / int(np.count_nonzero(~is_hp))
    if p0 >= 1:
        raise InputError(
            f"locfdr: p0 is {p0:.5g}, so the null leaves no room for matches and there are no "
            "prior odds; give a truth column, or try the other --null"
        )
    return (1 - p0) / p0


def fit_two_groups(
    scores: Floats, is_hp: Bools | None, given_z: bool, empirical: bool, df: int
) -> TwoGroups:
    """Without `is_hp`, the scores must be z-values already."""
    knots, z_of_knots, sd_hd = np.zeros(1), np.zeros(1), 1.0
    if not given_z and is_hp is not None:
        knots, z_of_knots = z_of_null_scores(scores[~is_hp])
        if not (sd_hd := mean_and_sd(scores[~is_hp])[1]):
            raise cannot_fit("the hd scores have an sd of 0")
    z = _z_values(scores, knots, z_of_knots, sd_hd)
    x, counts = _histogram(z)

    first, third = np.quantile(z, [0.25, 0.75])
    central = (first < x) & (x < third)
    if empirical:
        delta, sigma, p0, low, high = empirical_null(z)
        central = (low <= x) & (x <= high)
    if central.sum() < 3:
        raise cannot_fit(f"only {central.sum()} of the {BINS} bins of z are central, not 3 or more")
    log_f, fit_influence = poisson_regression(counts, natural_splines(df))
    f = np.exp(log_f)

    if empirical:
        u = (x - delta) / sigma
        log_g = _scaled(-0.5 * u**2, np.ones(BINS, bool), p0 * f.sum())
        powers = np.vander(u, 3)
        window = powers * central[:, None]
        null_influence = powers @ np.linalg.solve(window.T * np.exp(log_g) @ window, window.T)
    else:
        log_g = _scaled(-0.5 * x**2, central, f[central].sum())
        with np.errstate(over="ignore"):
            delta, sigma, p0 = 0.0, 1.0, float(np.exp(log_g).sum() / f.sum())
        if not math.isfinite(p0):
            raise cannot_fit("the z-values are centred far from 0")
        null_influence = fit_influence[central].mean(axis=0)

    pep = np.exp(np.minimum(log_g - log_f, 0.0))
    # One-sided: a pair that is less alike than the null explains is no match.
    certain = (pep == 1) | (x <= (delta + sigma if empirical else 0))
    pep[: np.flatnonzero(certain).max(initial=-1) + 1] = 1.0
    ks = (None, None) if is_hp is None else kolmogorov_smirnov((z[~is_hp] - delta) / sigma)
    return TwoGroups(
        knots,
        z_of_knots,
        sd_hd,
        midpoints=x,
        counts=counts,
        fitted=f,
        null=np.exp(log_g),
        pep=pep,
        se=np.sqrt((null_influence - fit_influence) ** 2 @ f),
        prior_odds=_prior_odds(is_hp, p0),
        p0=p0,
        delta=delta,
        sigma=sigma,
        misfit=float(((counts - f) ** 2 / (f + 1))[1:-1].sum()) / (BINS - 2 - df),
        ks=ks[0],
        ks_p=ks[1],
    )
