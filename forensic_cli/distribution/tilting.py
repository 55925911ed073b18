"""Exponential tilting, which moves the bulk of a sum to where its tail is wanted.

Weighting each value x by e^(θx) gives a distribution P_θ. With Λ(θ) = ln E e^(θS), for any θ,

    P(S > τ) = e^(Λ(θ) − θτ) E_θ[e^(−θ(S − τ)); S > τ].

If S has mean τ under P_θ, the expectation is not small, however small the tail is.
"""

import math
from typing import NamedTuple

import numpy as np

from forensic_cli.arrays import Floats
from forensic_cli.distribution.product import Sum


class Tilt(NamedTuple):
    """`p` are the tilted chances of the sum's values, and `cumulant` is Λ(θ)."""

    theta: float
    p: Floats
    cumulant: float
    mean: float
    deviation: float

    def ln_chernoff(self) -> float:
        """ln of Chernoff's bound on the tail beyond the tilted mean."""
        return self.cumulant - self.theta * self.mean

    def typical_expectation(self) -> float:
        """About what the expectation above comes to at τ = mean, if S is nearly normal."""
        return 1 / (2 + 2.5 * self.theta * self.deviation)


def tilt(total: Sum, theta: float) -> Tilt:
    exponents = total.ln_p + theta * total.x
    peaks = np.maximum.reduceat(exponents, total.starts)
    p = np.exp(exponents - total.by_value(peaks))
    masses = total.by_term(p)
    p /= total.by_value(masses)
    means = total.by_term(p * total.x)
    variance = float(p @ (total.x - total.by_value(means)) ** 2)
    cumulant = math.fsum((peaks + np.log(masses)).tolist())
    return Tilt(theta, p, cumulant, float(means.sum()), math.sqrt(variance))


def tilt_towards(total: Sum, cut: float) -> Tilt:
    """The tilt θ ≥ 0 under which the mean is near `cut`, by Newton's method within a bracket."""
    current, low, high = tilt(total, 0.0), 0.0, math.inf
    if current.mean >= cut or total.top == total.bottom:
        return current
    for _ in range(100):
        miss = cut - current.mean
        if abs(miss) <= max(0.02 * current.deviation, total.roundoff):
            break
        low, high = (current.theta, high) if miss > 0 else (low, current.theta)
        theta = current.theta + miss / max(current.deviation**2, 1e-200)
        theta = min(theta, 4 * low + 50 / (total.top - total.bottom) + 2)
        current = tilt(total, theta if low < theta < high else (low + high) / 2)
    return current


def _spread_to_grid(x: Floats, p: Floats, count: int) -> tuple[Floats, Floats]:
    grid = np.linspace(x[0], x[-1], count + 1)
    places = (x - x[0]) * (count / (x[-1] - x[0]))
    cells = np.minimum(places.astype(np.intp), count - 1)
    upward = p * np.minimum(places - cells, 1)
    chances = np.zeros(len(grid))
    chances[:-1] += np.bincount(cells, p - upward, count)
    chances[1:] += np.bincount(cells, upward, count)
    return grid[chances > 0], chances[chances > 0]


def outline(total: Sum, cells: int = 1024) -> Sum:
    """A small stand-in for a sum with large terms, good enough to choose a tilt or a window.

    Each value is shared between the two grid points around it so that its mean stays. As e^(θx) is
    convex, the outline's Λ is at least that of the sum, and its Chernoff bounds hold for the sum.
    """
    if total.sizes.max() <= 2 * cells:
        return total
    return Sum.of(
        [_spread_to_grid(x, p, cells) if len(x) > 2 * cells else (x, p) for x, p in total.terms()]
    )


def chernoff_edge(sketch: Sum, tilted: Tilt, chance: float, side: int) -> float:
    """A point above (`side` 1) or below (−1) which the tilted sum lies with at most `chance`.

    P_θ(S > b) ≤ e^(Λ(θ + λ) − Λ(θ) − λb) for every λ > 0, so λ need only be roughly the best.
    `sketch` is the sum or its outline.
    """
    level, span = -math.log(chance), sketch.top - sketch.bottom
    if not span:
        return sketch.top

    def edge(rate: float) -> float:
        growth = tilt(sketch, tilted.theta + side * rate).cumulant - tilted.cumulant
        return (growth + level) / rate

    rate = math.sqrt(2 * level) / max(tilted.deviation, 1e-6 * span)
    best = edge(rate)
    for factor in (0.5, 2.0):
        while (nearer := edge(rate * factor)) < best - 0.01 * abs(best - side * tilted.mean):
            best, rate = nearer, rate * factor
            if rate * span > 1e12:
                break
    return min(best, sketch.top) if side > 0 else max(-best, sketch.bottom)


def rough_quantile(total: Sum, chance: float) -> float:
    """Roughly where the upper tail equals `chance`, by the saddlepoint approximation."""
    low, high = total.bottom, total.top
    for _ in range(30):
        cut = (low + high) / 2
        tilted = tilt_towards(total, cut)
        if tilted.theta:
            ln_tail = tilted.ln_chernoff() + math.log(tilted.typical_expectation())
        else:
            below = (tilted.mean - cut) / max(tilted.deviation, 1e-100)
            ln_tail = math.log(math.erfc(-below / math.sqrt(2)) / 2)
        if abs(ln_tail - math.log(chance)) < 0.2:
            break
        low, high = (cut, high) if ln_tail > math.log(chance) else (low, cut)
    return cut
