"""Guaranteed bounds on a tail, from the characteristic function of the tilted sum.

After tilting, P(S > τ) = e^(Λ − θτ) E_θ g(S − τ), where g(u) is e^(−θu) for u > 0, and else 0.

1. Cut g off at u = B and repeat it with period L, which gives f. The two differ only outside a
   window that holds all of the tilted sum but for 2ε, by Chernoff's bound.
2. Vaaler (Some extremal functions in Fourier analysis, 1985) gives a trigonometric polynomial of
   degree K that differs from the sawtooth by at most Fejér's kernel over 2K + 2, even at the jump.
   f is its mean plus the sawtooth convolved with df. So the like polynomial for f errs by at most
   that kernel convolved with |df|, which is a second polynomial of degree K.
3. The expectation of either polynomial is a finite sum over the characteristic function.

No value is rounded to a grid, so the width of the bounds does not grow with the number of items.
"""

import math
from dataclasses import dataclass

import numpy as np

from forensic_cli.arrays import Floats, Ints
from forensic_cli.distribution.characteristic import (
    Complexes,
    characteristic_function,
    roundoff_in_phi,
)
from forensic_cli.distribution.product import UNIT_ROUNDOFF, Sum
from forensic_cli.distribution.tilting import Tilt, chernoff_edge


@dataclass(frozen=True)
class Window:
    """The period L and the cut-off B that serve a range of τ, but for a tilted mass `outside`."""

    period: float
    cutoff: float
    outside: float


def window_for(
    sketch: Sum, tilted: Tilt, first: float, last: float, epsilon: float, step: float | None = None
) -> Window:
    """A window for every τ from `first` to `last`. With `step`, the period is a multiple of it."""
    low = min(chernoff_edge(sketch, tilted, epsilon, -1), first)
    high = max(chernoff_edge(sketch, tilted, epsilon, 1), last)
    margin = 0.04 * (high - low) + 4 * sketch.roundoff  # keeps the jump at B clear of the sum
    cutoff = high + margin - first
    period = cutoff + last - (low - margin)
    return Window(step * math.ceil(period / step) if step else period, cutoff, 2 * epsilon)


def degree_for(window: Window, tilted: Tilt, width: float) -> float:
    """The degree at which a smooth tail's bounds differ by `width`, relatively."""
    hazard = tilted.theta + 0.8 / max(tilted.deviation, 1e-6 * window.period)
    return 1.1 * window.period * (hazard + tilted.theta) / width


@dataclass(frozen=True)
class Spectrum:
    """E_θ g(S − τ) is within Re Σ `error` w + `allowance` of Re Σ `value` w, for w = e^(−iωτ)."""

    theta: float
    cumulant: float
    period: float
    frequencies: Ints
    value: Complexes
    error: Complexes
    allowance: float
    relative_roundoff: float

    def _untilted(self, cuts: Floats, value: Floats, error: Floats) -> Floats:
        error = np.abs(error) + self.allowance
        lower = (value - error) * math.exp(-self.relative_roundoff)
        upper = (value + error) * math.exp(self.relative_roundoff)
        # Capping a scale above e^700 only lowers `lower`, and leaves `upper` at 1.
        scale = np.exp(np.minimum(self.cumulant - self.theta * cuts, 700))
        tails: Floats = np.minimum(scale * np.clip([value, lower, upper], 0, 1), 1)
        return tails

    def at(self, cut: float) -> Floats:
        """The estimate, the lower bound and the upper bound of P(S > cut)."""
        waves = np.exp(-2j * np.pi * (cut / self.period) * self.frequencies)
        value, error = (self.value * waves).real.sum(), (self.error * waves).real.sum()
        return self._untilted(np.array([cut]), np.array([value]), np.array([error]))[:, 0]

    def on_lattice(self, first: float, step: float, count: int) -> Floats:
        """As `at` for `count` cuts, with shape (3, count). The period is a multiple of `step`."""
        size = round(self.period / step)
        waves = np.exp(-2j * np.pi * (first / self.period) * self.frequencies)

        def series(coefficients: Complexes) -> Floats:
            folded = np.zeros(size, complex)
            np.add.at(folded, self.frequencies % size, coefficients * waves)
            return np.fft.fft(folded).real[:count]

        cuts = first + step * np.arange(count)
        return self._untilted(cuts, series(self.value), series(self.error))


def spectrum(total: Sum, tilted: Tilt, window: Window, degree: int) -> Spectrum:
    theta, period, cutoff = tilted.theta, window.period, window.cutoff
    # The coefficients of the two polynomials are at most 1/(π|k|) and (1 − |k|/(K + 1))/(K + 1)
    # in size. So an error in φ counts at most this many times, and one that grows in proportion
    # to k counts no more than its size at K.
    amplification = 3 + 2 / math.pi * math.log(degree)
    negligible = window.outside / amplification
    k, phi = characteristic_function(total, tilted.p, period, degree, negligible)

    rate = theta + 2j * np.pi * k[1:] / period
    at_cutoff = np.exp(-rate * cutoff)
    of_f = (1 - at_cutoff) / rate
    of_variation = 1 + theta * of_f + at_cutoff
    t = k[1:] / (degree + 1)
    vaaler = np.pi * t * (1 - t) / np.tan(np.pi * t) + t
    fejer = (1 - t) / (2 * degree + 2)
    mean_f = (-math.expm1(-theta * cutoff) / theta if theta else cutoff) / period
    # Each k > 0 also stands for −k, its conjugate.
    value = np.append(mean_f, 2 * vaaler * of_f / period) * phi
    error = np.append(1 / (degree + 1), 2 * fejer * of_variation) * phi

    phase_error = 2 * np.pi * degree * (total.roundoff / period + 16 * UNIT_ROUNDOFF)
    allowance = window.outside + amplification * (negligible + roundoff_in_phi(total)) + phase_error
    weights_error = 32 * UNIT_ROUNDOFF * (len(total.x) - total.ln_p.min() * len(total.starts))
    relative_roundoff = min(2 * theta * total.roundoff + weights_error, 700)
    return Spectrum(theta, tilted.cumulant, period, k, value, error, allowance, relative_roundoff)
