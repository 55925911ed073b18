"""Exact tails, by meeting in the middle (Kruijver 2015).

The items are multiplied out in two halves, A and B. Then P(S > τ) = Σ_a P(A = a) P(B > τ − a),
which takes one search in B for each value of A, not one step for each pair.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from forensic_cli.arrays import Floats, Ints
from forensic_cli.distribution.variable import TRUTHS, Truth, Variable, run_starts

MOST_IN_A_HALF = 1 << 21
_SAME = 1e-12 / math.log(10)
_PREDICT_FROM = 200_000


class Outcomes(NamedTuple):
    """Rising finite log10 values. `p` has a row for each of `TRUTHS`, given a finite product."""

    x: Floats
    p: Floats


_ONE = Outcomes(np.zeros(1), np.ones((2, 1)))


def _finite_part(variable: Variable) -> Outcomes:
    finite = np.isfinite(variable.log10_lr)
    if not finite.any():
        return _ONE
    p = np.array([variable.p_hp[finite], variable.p_hd[finite]])
    masses = p.sum(axis=1, keepdims=True)
    return Outcomes(variable.log10_lr[finite], p / np.where(masses > 0, masses, 1))


def _merged(x: Floats, p: Floats) -> Outcomes:
    order = np.argsort(x, kind="stable")  # the quickest sort for a few runs that already rise
    x, p = x[order], p.take(order, axis=1)
    starts = run_starts(x, max(_SAME, 4 * math.ulp(max(-x[0], x[-1]))))
    if len(starts) == len(x):
        return Outcomes(x, p)
    middles = (starts + np.append(starts[1:], len(x)) - 1) // 2
    return Outcomes(x[middles], np.add.reduceat(p, starts, axis=1))


def _multiplied(first: Outcomes, second: Outcomes, most: int) -> Outcomes | None:
    """All sums of a value of each, or None as soon as more than `most` of them differ."""
    small, large = sorted((first, second), key=lambda outcomes: len(outcomes.x))
    result = None
    step = max(1, (most + most // 4) // len(large.x))
    for start in range(0, len(small.x), step):
        rows = slice(start, start + step)
        x = np.add.outer(small.x[rows], large.x).ravel()
        p = (small.p[:, rows, None] * large.p[:, None, :]).reshape(2, -1)
        if result is not None:
            x, p = np.append(result.x, x), np.append(result.p, p, axis=1)
        result = _merged(x, p)
        if len(result.x) > most:
            return None
    return result


def _growth(first: Floats, second: Floats, product: int) -> Floats:
    """ln of the factor by which the larger grew, and of what it would have without merging."""
    small, large = sorted((len(first), len(second)))
    return np.log([product / large, small])


def multiply_out(
    variables: Sequence[Variable], parts: int, most: int, predict: bool = True
) -> list[Outcomes] | None:
    """Deal the items, largest first, each to the smallest of `parts` products of `most` values.

    Gives None if they do not fit. With `predict` it also gives up once they are unlikely to: if,
    merging as much as the last items did, the rest would still overfill the parts.
    """
    items = sorted(map(_finite_part, variables), key=lambda item: -len(item.x))
    if len(items[0].x) > most:
        return None
    products = (items + [_ONE] * parts)[:parts]
    ln_to_come = math.fsum(math.log(len(item.x)) for item in items[parts:])
    # Until there are products to judge by, the lowest values of the largest items stand in.
    first, second = (item.x[:100] for item in [*items, _ONE][:2])
    distinct = run_starts(np.sort(np.add.outer(first, second), axis=None), _SAME)
    growth = _growth(first, second, len(distinct))
    for item in items[parts:]:
        products.sort(key=lambda product: len(product.x))
        sizes = [len(product.x) for product in products]
        if predict and sizes[0] * len(item.x) > _PREDICT_FROM and len(item.x) > 1:
            ln_expected = sum(map(math.log, sizes)) + ln_to_come * growth[0] / growth[1]
            if ln_expected > parts * math.log(2 * most):
                return None
        if (product := _multiplied(products[0], item, most)) is None:
            return None
        growth = growth / 2 + _growth(products[0].x, item.x, len(product.x))
        products[0] = product
        ln_to_come -= math.log(len(item.x))
    return products


@dataclass(frozen=True)
class Halves:
    a: Outcomes
    b: Outcomes

    @cached_property
    def _above(self) -> Floats:
        """Column j is P(B ≥ b_j), summed from the top: 1 − cdf would lose a small tail."""
        return np.append(np.cumsum(self.b.p[:, ::-1], axis=1)[:, ::-1], np.zeros((2, 1)), axis=1)

    @cached_property
    def _below(self) -> Floats:
        return np.append(np.zeros((2, 1)), np.cumsum(self.b.p, axis=1), axis=1)

    def _first_above(self, cut: float, a: Floats) -> Ints:
        """For each value of A, the first value of B that takes the sum above `cut`."""
        return np.searchsorted(self.b.x, cut - a[::-1], side="right")[::-1]

    def tails(self, cut: float, above: bool = True) -> dict[Truth, float]:
        """P(S > cut) under each truth, or if not `above`, P(S ≤ cut)."""
        places, of_b = self._first_above(cut, self.a.x), self._above if above else self._below
        return {
            truth: float((self.a.p[row] * of_b[row][places]).sum())
            for row, truth in enumerate(TRUTHS)
        }

    def neighbours(self, cut: float) -> tuple[float, float]:
        """The greatest sum up to `cut` and the least above it; an infinity if there is none."""
        places = self._first_above(cut, self.a.x)
        b = np.concatenate([[-np.inf], self.b.x, [np.inf]])
        return float((self.a.x + b[places]).max()), float((self.a.x + b[places + 1]).min())

    def least_cut(self, truth: Truth, chance: float) -> float:
        """The least value c of S with P(S > c) ≤ `chance`, by bisection."""
        row = TRUTHS.index(truth)
        a, p, above = self.a.x, self.a.p[row], self._above[row]
        low, high = a[0] + self.b.x[0] - 1, a[-1] + self.b.x[-1] + 1
        at_low, at_high, settled = self._first_above(low, a), self._first_above(high, a), 0.0
        while high - low > _SAME and low < (middle := (low + high) / 2) < high:
            places = self._first_above(middle, a)
            if settled + (p * above[places]).sum() <= chance:
                high, at_high = middle, places
            else:
                low, at_low = middle, places
            # A value of A with no sum left between the two ends adds the same from now on.
            if 2 * np.count_nonzero(is_open := at_low != at_high) < len(a):
                settled += (p * above[at_high])[~is_open].sum()
                a, p, at_low, at_high = a[is_open], p[is_open], at_low[is_open], at_high[is_open]
        return self.neighbours(high)[0]


def split_in_halves(variables: Sequence[Variable], predict: bool = True) -> Halves | None:
    products = multiply_out(variables, 2, MOST_IN_A_HALF, predict)
    return None if products is None else Halves(*sorted(products, key=lambda half: len(half.x)))
