"""Belief, held in logs until the last step, and how far it moves.

A belief is an array of natural logs of probabilities, with shape (hypotheses, moments).
"""

import math
from typing import NamedTuple

import numpy as np

from forensic_cli.arrays import Floats
from forensic_cli.distribution.variable import LOG10_TIE
from forensic_cli.logs import LN10

# The series of d e^d − (e^d − 1), which is Σ (n − 1) d^n / n!, from d^12 down to d^2.
_SERIES = [(n - 1) / math.factorial(n) for n in range(12, 1, -1)]
_SERIES_REACH = 0.1


def probability(log10_odds: Floats) -> Floats:
    """odds / (1 + odds), accurate at both extremes."""
    lesser = 10.0 ** -np.abs(log10_odds)
    return np.where(log10_odds >= 0, 1.0, lesser) / (1 + lesser)


def normalised(log10_weights: Floats) -> Floats:
    """The belief with these relative weights, of which the largest in each column is finite."""
    relative = (log10_weights - log10_weights.max(axis=0)) * LN10
    # Leaving the largest term, 1, out of the sum keeps the digits of a near certainty.
    is_lesser = relative < 0
    others = (np.exp(relative) * is_lesser).sum(axis=0) + (
        len(relative) - 1 - is_lesser.sum(axis=0)
    )
    belief: Floats = relative - np.log1p(others)
    return belief


def entropy(belief: Floats) -> Floats:
    """−Σ P log10 P, with 0 log 0 = 0."""
    bans: Floats = -(np.exp(belief) * np.where(belief == -np.inf, 0.0, belief)).sum(axis=0) / LN10
    return bans


def _ln_ratios(before: Floats, after: Floats, log10_likelihood: Floats) -> Floats:
    """ln(P after / P before) = ln L − ln Σ P L, which does not subtract two near-equal logs."""
    leader = after.argmax(axis=0), np.arange(after.shape[1])
    relative = (log10_likelihood - log10_likelihood[leader]) * LN10
    relative[(before == -np.inf) | (np.abs(relative) <= LOG10_TIE * LN10)] = 0.0
    chance = np.exp(before)
    gains = np.where(
        relative > 1, np.exp(before + relative) - chance, chance * np.expm1(np.minimum(relative, 1))
    ).sum(axis=0)
    ln_mean = np.where(
        gains > -0.5, np.log1p(np.maximum(gains, -0.5)), before[leader] - after[leader]
    )
    ratios: Floats = relative - ln_mean
    return ratios


class Movement(NamedTuple):
    """KL(after ‖ before) in bans, and the total variation ½ Σ |after − before|."""

    kl: Floats
    tv: Floats


def movement(before: Floats, after: Floats, log10_likelihood: Floats) -> Movement:
    """How far evidence with these likelihoods moves belief.

    With d = ln(p / q), KL is summed as Σ (p d − p + q). No term of that sum is negative, so it
    keeps its digits where the plain Σ p d cancels: after weak evidence, and near certainty.
    """
    with np.errstate(invalid="ignore"):  # inf − inf, for a hypothesis that was excluded before
        d = _ln_ratios(before, after, log10_likelihood)
    p, q = np.exp(after), np.exp(before)
    near = np.clip(d, -_SERIES_REACH, _SERIES_REACH)
    terms = np.where(
        near == d,
        q * near * near * np.polyval(_SERIES, near),
        p * np.where(d == -np.inf, 0.0, d) - p + q,
    )
    change = np.maximum(p, q) * -np.expm1(-np.abs(d))
    return Movement(terms.sum(axis=0) / LN10, change.sum(axis=0) / 2)
