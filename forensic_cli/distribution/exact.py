"""Exact tails, by meeting in the middle (Kruijver 2015).

The items are multiplied out in two halves, A and B. Then P(S > τ) = Σ_a P(A = a) P(B > τ − a),
which takes one search in B for each value of A, not one step for each pair.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property, reduce
from typing import NamedTuple

import numpy as np

from forensic_cli.arrays import Floats, Ints
from forensic_cli.distribution.variable import TRUTHS, Truth, Variable, run_starts

MOST_IN_A_HALF = 1 << 21
_SAME = 1e-12 / math.log(10)
# Tied items merge, so that thousands may fit in the halves, but only after minutes of sorting.
MOST_SUMS_UNASKED = 300_000_000


class Outcomes(NamedTuple):
    """Rising finite log10 values. `p` has a row for each of `TRUTHS`, given a finite product."""

    x: Floats
    p: Floats


ONE = Outcomes(np.zeros(1), np.ones((2, 1)))


def finite_part(variable: Variable) -> Outcomes:
    finite = np.isfinite(variable.log10_lr)
    if not finite.any():
        return ONE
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


def product_of(first: Outcomes, second: Outcomes) -> Outcomes:
    """All sums of a value of each."""
    small, large = sorted((first, second), key=lambda outcomes: len(outcomes.x))
    p = small.p[:, :, None] * large.p[:, None, :]
    return _merged(np.add.outer(small.x, large.x).ravel(), p.reshape(2, -1))


def _multiplied(first: Outcomes, second: Outcomes, most: int) -> Outcomes | None:
    """As `product_of`, a block at a time, or None as soon as more than `most` sums differ."""
    small, large = sorted((first, second), key=lambda outcomes: len(outcomes.x))
    result = None
    step = max(1, (most + most // 4) // len(large.x))
    for start in range(0, len(small.x), step):
        rows = slice(start, start + step)
        block = product_of(Outcomes(small.x[rows], small.p[:, rows]), large)
        if result is not None:
            block = _merged(np.append(result.x, block.x), np.append(result.p, block.p, axis=1))
        result = block
        if len(result.x) > most:
            return None
    return result


def _fewest_sums(items: Sequence[Outcomes], most: int) -> float:
    """A cautious count of the items' different sums, up to 8 × `most`, by the birthday problem.

    Among N values, two random sums are equal with a chance of at least 1 / N. So n draws that
    repeat r times show that N is at least about n² / 2r. Six deviations are added to r.
    """
    generator, sums = np.random.default_rng(0), np.zeros(math.isqrt(288 * most) + 1)
    repeats = len(sums)
    for start in range(0, min(len(items), 256), 8):
        for item in items[start : start + 8]:
            sums += generator.choice(item.x, len(sums))
        if not (repeats := len(sums) - len(run_starts(np.sort(sums), 100 * _SAME))):
            break
    return 1.0 if 2 * repeats > len(sums) else 144 * most / (repeats + 6 * repeats**0.5 + 18)


def _dealt_by_count(items: Sequence[Outcomes], parts: int) -> list[list[Outcomes]]:
    """The parts that `_dealt` would make if no sums merged."""
    hands: list[list[Outcomes]] = [[] for _ in range(parts)]
    ln_sizes = [0.0] * parts
    for item in items:
        smallest = ln_sizes.index(min(ln_sizes))
        hands[smallest].append(item)
        ln_sizes[smallest] += math.log(len(item.x))
    return hands


def _dealt(items: Sequence[Outcomes], parts: int, most: int, sums: float) -> list[Outcomes] | None:
    """Multiply each item into the smallest product, unless that takes more than `sums` sums."""
    products = [*items[:parts], *[ONE] * parts][:parts]
    values_to_come = sum(len(item.x) for item in items[parts:])
    for item in items[parts:]:
        products.sort(key=lambda product: len(product.x))
        size = len(products[0].x)
        if size * values_to_come > sums:  # products never shrink
            return None
        if (product := _multiplied(products[0], item, most)) is None:
            return None
        products[0] = product
        sums, values_to_come = sums - size * len(item.x), values_to_come - len(item.x)
    return products


def _sorted_items(variables: Sequence[Variable]) -> list[Outcomes]:
    return sorted(map(finite_part, variables), key=lambda item: -len(item.x))


def multiply_out(
    variables: Sequence[Variable], parts: int, most: int, sums: float = MOST_SUMS_UNASKED
) -> list[Outcomes] | None:
    """Deal the items, largest first, each to the smallest of `parts` products of `most` values.

    Gives None if they do not fit, or if that would take more than `sums` sums.
    """
    items = _sorted_items(variables)
    if len(items[0].x) > most:
        return None
    # Building parts in vain would cost more than all of `bounds`.
    if math.prod(len(item.x) for item in items[:64]) > most**parts:
        hands = _dealt_by_count(items, parts)
        if math.prod(_fewest_sums(hand, most) for hand in hands) > most**parts:
            return None
    return _dealt(items, parts, most, sums)


def _packed_halves(variables: Sequence[Variable], most: int) -> list[Outcomes] | None:
    """The most even halves by the items' counts, which dealing can miss, if they fit unmerged."""
    items = _sorted_items(variables)
    whole = math.prod(len(item.x) for item in items)
    if whole > most**2:
        return None
    members: dict[int, tuple[int, ...]] = {1: ()}
    for index, item in enumerate(items):
        grown = {size * len(item.x): (*chosen, index) for size, chosen in members.items()}
        members = {size: chosen for size, chosen in grown.items() if size <= most} | members
    if whole // max(members) > most:
        return None
    first = members[max(members)]
    rest = (index for index in range(len(items)) if index not in first)
    return [reduce(product_of, (items[index] for index in half), ONE) for half in (first, rest)]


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


def split_in_halves(
    variables: Sequence[Variable], sums: float = MOST_SUMS_UNASKED
) -> Halves | None:
    most = MOST_IN_A_HALF
    products = multiply_out(variables, 2, most, sums) or _packed_halves(variables, most)
    return None if products is None else Halves(*sorted(products, key=lambda half: len(half.x)))
