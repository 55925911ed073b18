"""The two-level LR that two items of glass share a source (Aitken and Lucy 2004).

Fragments vary about their source's mean with covariance U, and sources vary with covariance C.
For item means y₁ and y₂ of n₁ and n₂ fragments, whose pooled mean is y,

    LR = φ(y₁ - y₂; U/n₁ + U/n₂) G(y, n₁ + n₂) / (G(y₁, n₁) G(y₂, n₂))
    G(y, n) = meanᵢ φ(y - cᵢ; H + U/n)

With `normal` there is one centre c, the grand mean, and H = C. With `kde` the centres are the
background items' means, and H = h²C. The model works on axes where U = I and C is diagonal.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np

from forensic_cli.arrays import Floats, Ints, groups
from forensic_cli.errors import InputError, listing
from forensic_cli.glass.measurements import Measurements, group_means, pooled_covariance
from forensic_cli.logs import log_mean, log_sum

Between = Literal["kde", "normal"]
_NUMBERS_AT_ONCE = 1 << 20
# Kernel terms are raised to e^_FLOOR, so that their products stay normal doubles. A sum of such
# products that is above e^_TRUSTED is unharmed by that.
_FLOOR, _TRUSTED = -350.0, -300.0


@dataclass(frozen=True)
class Samples:
    """Each item's mean of fragment means, (items, elements), and its number of fragments."""

    names: Sequence[str]
    mean: Floats
    fragments: Ints


def samples(data: Measurements) -> Samples:
    """Replicates are not independent, so each fragment counts once."""
    return Samples(
        data.names, group_means(data.fragment_means(), data.item), np.bincount(data.item)
    )


def halves(data: Measurements) -> tuple[Samples, Samples]:
    """The first half of each item's fragments, rounded up, and the rest."""
    counts = np.bincount(data.item)
    if (counts < 2).any():
        raise InputError(
            "without --control each item is split in two, which needs 2 or more fragments; these "
            f"have one fragment: {listing(np.array(data.names)[counts < 2])}"
        )
    order = np.argsort(data.item, kind="stable")
    place = np.empty_like(order)
    place[order] = np.arange(len(order)) - np.repeat(np.cumsum(counts) - counts, counts)
    first = 2 * place < counts[data.item]
    return samples(data.of_fragments(first)), samples(data.of_fragments(~first))


def _half_distances(points: Floats, centres: Floats, variances: Floats) -> Floats:
    """½ Σ (point - centre)²/variance, (points, centres), from exact differences."""
    unit = np.sqrt(2 * variances)
    total = np.zeros((len(points), len(centres)))
    for own, others in zip(
        (points / unit).T, np.ascontiguousarray((centres / unit).T), strict=True
    ):
        total += (own[:, None] - others) ** 2
    return total


def _log_sums_of_products(first: Floats, second: Floats) -> Floats:
    """ln Σᵢ exp(first[a, i] + second[b, i]) for all a and b, as one matrix product."""
    tops = [logs.max(axis=1, keepdims=True) for logs in (first, second)]
    first, second = first - tops[0], second - tops[1]
    sums = np.log(np.exp(np.maximum(first, _FLOOR)) @ np.exp(np.maximum(second, _FLOOR)).T)
    for row in np.flatnonzero(sums.min(axis=1) < _TRUSTED):
        far = np.flatnonzero(sums[row] < _TRUSTED)
        sums[row, far] = log_sum(first[row] + second[far])
    log_sums: Floats = sums + tops[0] + tops[1].T
    return log_sums


@dataclass(frozen=True)
class TwoLevelModel:
    """(z - `origin`) @ `axes` has U = I and H = diag(`spread`), and `centres` are on those axes.

    `flattened` counts the negative eigenvalues of C that were set to 0.
    """

    origin: Floats
    axes: Floats
    spread: Floats
    centres: Floats
    flattened: int

    def _log_g(self, y: Floats, fragments: int) -> Floats:
        """ln G. Factors of 2π are left out throughout, as they cancel in the LR."""
        variances = self.spread + 1 / fragments
        log_kernels = -_half_distances(y, self.centres, variances) - np.log(variances).sum() / 2
        return log_mean(log_kernels)

    def _log_g_pooled(self, y1: Floats, n1: int, y2: Floats, n2: int) -> Floats:
        """ln G of every pair's pooled mean y = a y₁ + b y₂.

        |y - c|² = a|y₁ - c|² + b|y₂ - c|² - ab|y₁ - y₂|², so each kernel term is a factor of y₁
        times a factor of y₂, and no array has both the pairs and the centres.
        """
        a, b, variances = n1 / (n1 + n2), n2 / (n1 + n2), self.spread + 1 / (n1 + n2)
        log_g = _log_sums_of_products(
            -a * _half_distances(y1, self.centres, variances),
            -b * _half_distances(y2, self.centres, variances),
        )
        log_g += a * b * _half_distances(y1, y2, variances)
        log_g -= math.log(len(self.centres)) + np.log(variances).sum() / 2
        return log_g

    def _alike(self, items: Samples) -> list[tuple[Ints, Floats, int, Floats]]:
        """Blocks of items with the same number of fragments: their rows, y, n and ln G."""
        y, blocks = (items.mean - self.origin) @ self.axes, []
        step = max(1, _NUMBERS_AT_ONCE // max(len(self.centres), 1000))
        for alike in groups(items.fragments):
            n = int(items.fragments[alike[0]])
            for rows in np.split(alike, range(step, len(alike), step)):
                blocks.append((rows, y[rows], n, self._log_g(y[rows], n)))
        return blocks

    def log10_lr(self, control: Samples, recovered: Samples) -> Floats:
        """The model's own LR, of shape (controls, recovered items)."""
        log_lr = np.empty((len(control.names), len(recovered.names)))
        recovered_blocks = self._alike(recovered)
        for rows, y1, n1, log_g1 in self._alike(control):
            for columns, y2, n2, log_g2 in recovered_blocks:
                variances = np.full(len(self.spread), 1 / n1 + 1 / n2)
                log_phi = -_half_distances(y1, y2, variances) - np.log(variances).sum() / 2
                log_g = self._log_g_pooled(y1, n1, y2, n2)
                log_lr[np.ix_(rows, columns)] = log_phi + log_g - log_g1[:, None] - log_g2
        log_lr /= math.log(10)
        return log_lr

    def cautions(self) -> list[str]:
        if not self.flattened:
            return []
        return [
            f"the background's items differ less than their own fragments in {self.flattened} of "
            f"{len(self.spread)} directions; each such negative eigenvalue was set to 0"
        ]


def _within_whitening(within: Floats, z: Floats, elements: Sequence[str]) -> Floats:
    """W such that WᵀUW = I. Singularity is judged on correlations, which have no units."""
    deviation = np.sqrt(np.diag(within))
    culprits = deviation <= 1e-12 * np.abs(z).max(axis=0)
    cause = "never differ between the fragments of an item"
    if not culprits.any():
        values, vectors = np.linalg.eigh(within / np.outer(deviation, deviation))
        if values[0] > 1e-10:
            whitening: Floats = vectors / np.sqrt(values) / deviation[:, None]
            return whitening
        culprits = np.abs(vectors[:, 0]) > 1e-3
        cause = "determine each other, or have too few fragments"
    raise InputError(
        "the background's covariance within items is singular, as these elements "
        f"{cause}: {listing(np.array(elements)[culprits])}. Choose others with --elements"
    )


def fit_two_level(background: Measurements, between: Between = "kde") -> TwoLevelModel:
    """U and B are the mean squares within and between items, and C = (B - U)/n₀."""
    z, items = background.fragment_means(), samples(background)
    (total, p), m, n = z.shape, len(items.names), items.fragments
    if total == m:
        raise InputError(
            "no item of the background has two fragments, so it says nothing of how fragments of "
            "one source differ"
        )
    if m <= p:
        raise InputError(f"the background has {m} items; it needs more than its {p} elements")
    whitening = _within_whitening(
        pooled_covariance(z, background.item), z, background.scale.elements
    )
    origin = z.mean(axis=0)
    offsets = (items.mean - origin) @ whitening
    ratios, rotation = np.linalg.eigh((offsets.T * n) @ offsets / (m - 1))
    n0 = (total - (n**2).sum() / total) / (m - 1)
    spread, centres = np.maximum(ratios - 1, 0.0) / n0, np.zeros((1, p))
    if between == "kde":
        bandwidth = (4 / ((2 * p + 1) * m)) ** (1 / (p + 4))
        spread, centres = bandwidth**2 * spread, offsets @ rotation
    return TwoLevelModel(origin, whitening @ rotation, spread, centres, int((ratios < 1).sum()))
