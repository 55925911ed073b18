"""The characteristic function of a sum, φ(k) = E e^(2πikS/period) for k = 0, 1, 2, ...

It is the product of the terms' functions, none of which exceeds 1 in size. So a frequency at which
the product has become negligible stays so, and after a few terms only the lowest ones are left.
"""

import math

import numpy as np
from numpy.typing import NDArray

from forensic_cli.arrays import Floats, Ints
from forensic_cli.distribution.product import UNIT_ROUNDOFF, Sum

Complexes = NDArray[np.complex128]

# Covers the rounding of one term's exponentials, FFTs and product.
_ERROR_PER_TERM = 2e-13
_FEW, _BATCH = 64, 1 << 15


def _waves(frequencies: Ints, turns: Floats) -> Complexes:
    return np.exp(2j * np.pi * np.outer(frequencies, turns))


def _evenly_spaced_waves(count: int, step: int, turns: Floats) -> Complexes:
    """As `_waves` for 0, step, 2 step, ..., with few exponentials, as these are costly."""
    block = math.isqrt(count) + 1
    coarse, fine = (_waves(step * np.arange(*r), turns) for r in ((0, count, block), (block,)))
    return (coarse[:, None] * fine).reshape(-1, len(turns))[:count]


def _by_matrix(turns: Floats, p: Floats, count: int) -> Complexes:
    """For k = aB + b, e^(ikt) = e^(iaBt) e^(ibt): all frequencies are one product of matrices."""
    block = math.isqrt(count) + 1
    coarse = _evenly_spaced_waves(-(-count // block), block, turns) * p
    return (coarse @ _evenly_spaced_waves(block, 1, turns).T).ravel()


def _by_fft(turns: Floats, p: Floats, frequencies: Ints, tolerance: Floats) -> Complexes:
    """Round to a grid for the FFT, and restore each remainder r by the Taylor series of e^(ikr)."""
    size = 1 << max(2 * int(frequencies[-1]), len(turns) // 16, 1).bit_length()
    nearest = np.rint(turns * size)
    cells, remainders = nearest.astype(np.intp) & (size - 1), turns * size - nearest
    rates = 2j * np.pi * frequencies / size
    result, factor = np.zeros(len(frequencies), complex), np.ones(len(frequencies), complex)
    order = 0
    # The series errs by less than its next term, in which |r| ≤ ½ and the chances sum to 1.
    while (np.abs(factor) > 2.0**order * tolerance).any():
        result += factor * np.fft.rfft(np.bincount(cells, p, size))[frequencies].conj()
        order += 1
        p, factor = p * remainders, factor * rates / order
    return result


def _one_term(
    turns: Floats, p: Floats, frequencies: Ints, phi: Complexes, tolerance: float
) -> Complexes:
    """The term's function, so that `phi` times it errs by at most `tolerance`.

    There are three routes to the same numbers. Their costs are in rough nanoseconds.
    """
    if len(p) > _FEW:
        kept = p > tolerance / 2 / len(p)  # a strong tilt leaves few values that matter
        turns, p, tolerance = turns[kept], p[kept], tolerance / 2
    count, values = int(frequencies[-1]) + 1, len(turns)
    direct = 40 * len(frequencies) * values
    matrix = count * (3 + 0.2 * values) + (160 * count**0.25 + 10 * count**0.5) * values + 40_000
    fft = 300 * count + 40 * values + 300_000
    if direct <= min(matrix, fft):
        return _waves(frequencies, turns) @ p
    if fft < matrix:
        return _by_fft(turns, p, frequencies, tolerance / (np.abs(phi) + tolerance))
    result = _by_matrix(turns, p, count)
    return result[:count] if len(frequencies) == count else result[frequencies]


def _fastest_to_decay(total: Sum, p: Floats) -> list[int]:
    """At a high frequency a term's |φ|² is about Σ p². Take first what shrinks it most cheaply."""
    decay = np.log(total.by_term(p * p)) / (np.minimum(total.sizes, 2000) + 25)
    return list(np.argsort(decay, kind="stable").tolist())


def characteristic_function(
    total: Sum, p: Floats, period: float, highest: int, negligible: float
) -> tuple[Ints, Complexes]:
    """The frequencies up to `highest` at which |φ| is not `negligible`, and φ at those.

    `p` replaces the chances of the sum's values. Rounding aside, φ errs by at most `negligible`,
    taking it as 0 at the other frequencies.
    """
    turns = total.x / period
    frequencies, phi = np.arange(highest + 1), np.ones(highest + 1, complex)
    waiting = np.ones(len(total.starts), bool)
    tolerance = negligible / 2 / len(total.starts)
    for term in _fastest_to_decay(total, p):
        values = slice(total.starts[term], total.lasts[term] + 1)
        if len(frequencies) <= _FEW and total.sizes[term] <= _FEW:
            continue
        waiting[term] = False
        phi *= _one_term(turns[values], p[values], frequencies, phi, tolerance)
        alive = phi.real**2 + phi.imag**2 > (negligible / 2) ** 2
        if np.count_nonzero(alive) < 0.7 * len(alive):
            frequencies, phi = frequencies[alive], phi[alive]
    # Thousands of small terms may be left, at a few frequencies: take these many at a time.
    rest = np.flatnonzero(np.repeat(waiting, total.sizes))
    starts = np.append(0, np.cumsum(total.sizes[waiting]))
    step = max(1, _BATCH // int(total.sizes[waiting].max(initial=1)))
    for first in range(0, len(starts) - 1, step):
        edges = starts[first : first + step + 1]
        batch = rest[edges[0] : edges[-1]]
        waves = _waves(frequencies, turns[batch]) * p[batch]
        phi *= np.add.reduceat(waves, edges[:-1] - edges[0], axis=1).prod(axis=1)
    return frequencies, phi


def roundoff_in_phi(total: Sum) -> float:
    """A bound on the error of the computed φ, other than that from the rounding of its phases."""
    return 4 * UNIT_ROUNDOFF * len(total.x) + _ERROR_PER_TERM * len(total.starts)
