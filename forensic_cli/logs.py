"""Sums of numbers that are held as logs. scipy's would add 0.2 s to every start."""

import math

import numpy as np

from forensic_cli.arrays import Floats

LN10 = math.log(10)


def log_sum(logs: Floats, axis: int | tuple[int, ...] = -1) -> Floats:
    """ln Σ exp(logs). Where every term is -inf, so is the sum."""
    top = logs.max(axis=axis, keepdims=True)
    # Terms below e^-700 of the greatest add nothing, and arithmetic on them is slow.
    terms = np.exp(np.maximum(logs - np.where(np.isfinite(top), top, 0.0), -700.0))
    total: Floats = top.squeeze(axis) + np.log(terms.sum(axis=axis))
    return total


def log10_sum(log10_values: Floats) -> Floats:
    """log10 of the sum along the last axis."""
    return log_sum(log10_values * LN10) / LN10


def log_mean(logs: Floats, axis: int = -1) -> Floats:
    return log_sum(logs, axis) - math.log(logs.shape[axis])


def log_shares(logs: Floats) -> Floats:
    """Rescale each row so that its exponentials sum to 1."""
    shifted = logs - logs.max(axis=-1, keepdims=True)
    shares: Floats = shifted - log_sum(shifted)[..., None]
    return shares
