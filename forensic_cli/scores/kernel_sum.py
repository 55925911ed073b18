"""ln Σⱼ exp(−½ ((x − sampleⱼ) / bandwidth)²) at many points x, in far fewer than n² steps.

Kernels too distant to change a double are skipped. Where points lie thick, the sum is taken at
Chebyshev nodes and interpolated, but only if the series has converged to rounding error.
"""

import math

import numpy as np
from numpy.polynomial import chebyshev

from forensic_cli.arrays import Floats

_NODES = chebyshev.chebpts2(40)
_TO_SERIES = np.linalg.inv(chebyshev.chebvander(_NODES, len(_NODES) - 1))
_TOLERANCE = 2e-14
_LOG_EPSILON = -37.0
_CACHED_CELLS = 2**15
# A stretch of the sample longer than this many bandwidths has more detail than the nodes resolve.
_WIDEST_PIECE = 8


def _summed(origin: float, offsets: Floats, sample: Floats, bandwidth: float) -> Floats:
    """The sum itself, at the rising points origin + offsets."""
    at = origin + offsets
    after = np.searchsorted(sample, at)
    left, right = sample[np.maximum(after - 1, 0)], sample[np.minimum(after, len(sample) - 1)]
    nearest = np.minimum(np.abs(at - left), np.abs(at - right))
    felt = bandwidth * math.sqrt(2 * (math.log(len(sample)) - _LOG_EPSILON))
    with np.errstate(over="ignore"):  # An infinite reach takes in the whole sample.
        reach = np.hypot(nearest, felt)
        starts = np.maximum(np.searchsorted(sample, at - reach) - 1, 0)
        stops = np.searchsorted(sample, at + reach, "right") + 1
    size = max(1, _CACHED_CELLS // int(stops.max() - starts.min()))
    sums = np.empty(len(at))
    for first in range(0, len(at), size):
        block = slice(first, first + size)
        near = sample[starts[block].min() : stops[block].max()]
        terms = (near - origin) - offsets[block, None]
        terms /= bandwidth * math.sqrt(2)
        np.square(terms, out=terms)
        least = terms.min(axis=1, keepdims=True)
        np.exp(np.subtract(least, terms, out=terms), out=terms)
        sums[block] = np.log(terms.sum(axis=1)) - least[:, 0]
    return sums


def _interpolated(at: Floats, sample: Floats, bandwidth: float) -> Floats | None:
    half = (at[-1] - at[0]) / 2
    inside = np.searchsorted(sample, at[-1]) - np.searchsorted(sample, at[0], "right")
    if inside and 2 * half > _WIDEST_PIECE * bandwidth:
        return None
    values = _summed(at[0], half * (_NODES + 1), sample, bandwidth)
    series = _TO_SERIES @ values
    if np.abs(series[-4:]).max() > _TOLERANCE * (1 + np.abs(values).min()):
        return None
    return np.asarray(chebyshev.chebval((at - at[0]) / half - 1, series))


def log_kernel_sum(at: Floats, sample: Floats, bandwidth: float) -> Floats:
    """`at` rises strictly, and `sample` is sorted."""
    sums = np.empty(len(at))
    pending = [(0, len(at))] if len(at) else []
    while pending:
        start, stop = pending.pop()
        piece = at[start:stop]
        if len(piece) <= 3 * len(_NODES):
            sums[start:stop] = _summed(0.0, piece, sample, bandwidth)
        elif (values := _interpolated(piece, sample, bandwidth)) is not None:
            sums[start:stop] = values
        else:
            middle = start + int(np.searchsorted(piece, piece[0] + (piece[-1] - piece[0]) / 2))
            pending += [(start, middle), (middle, stop)]
    return sums
