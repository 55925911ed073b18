"""The product Y of independent variables under one truth.

Y is 0 or infinite with chances that have closed forms. Otherwise log10 Y is a sum S of independent
finite terms, and every method of this package works on that sum.
"""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from forensic_cli.arrays import Floats, Ints
from forensic_cli.distribution.variable import Truth, Variable
from forensic_cli.errors import InputError

UNIT_ROUNDOFF = 2.0**-53
SMALLEST_TAIL = 1e-300


class Tail(NamedTuple):
    probability: float
    lower: float
    upper: float

    @staticmethod
    def exactly(probability: float) -> "Tail":
        return Tail(probability, probability, probability)

    def relative_width(self) -> float:
        if self.upper <= SMALLEST_TAIL:
            return 0.0
        return (self.upper - self.lower) / max(self.probability, SMALLEST_TAIL)


@dataclass(frozen=True)
class Sum:
    """Terms end to end. Term i starts at `starts[i]`; its `x` rise, and its `p` > 0 sum to 1."""

    x: Floats
    p: Floats
    starts: Ints

    @staticmethod
    def of(terms: Sequence[tuple[Floats, Floats]]) -> "Sum":
        x, p = zip(*terms, strict=True)
        return Sum(np.concatenate(x), np.concatenate(p), np.cumsum([0, *map(len, x[:-1])]))

    @cached_property
    def sizes(self) -> Ints:
        return np.diff(self.starts, append=len(self.x))

    @cached_property
    def ln_p(self) -> Floats:
        return np.log(self.p)

    @cached_property
    def lasts(self) -> Ints:
        return self.starts + self.sizes - 1

    @cached_property
    def bottom(self) -> float:
        return math.fsum(self.x[self.starts].tolist())

    @cached_property
    def top(self) -> float:
        return math.fsum(self.x[self.lasts].tolist())

    @cached_property
    def roundoff(self) -> float:
        """More than all the rounding that one value of S, or a phase made from it, can suffer."""
        largest = np.maximum(-self.x[self.starts], self.x[self.lasts])
        return 32 * UNIT_ROUNDOFF * float(largest.sum())

    def terms(self) -> Iterator[tuple[Floats, Floats]]:
        for start, last in zip(self.starts.tolist(), self.lasts.tolist(), strict=True):
            yield self.x[start : last + 1], self.p[start : last + 1]

    def by_term(self, values: Floats) -> Floats:
        return np.add.reduceat(values, self.starts)

    def by_value(self, of_terms: Floats) -> Floats:
        return np.repeat(of_terms, self.sizes)

    def negated(self) -> "Sum":
        """−S, whose upper tail is the lower tail of S."""
        return Sum(-self.x[::-1], self.p[::-1], (len(self.x) - 1 - self.lasts)[::-1])

    def reaching(self, cut: float) -> tuple["Sum", float]:
        """S given that no term is so low that S cannot reach `cut`, and ln of that chance."""
        spare = max(self.top - cut, 0) + 2 * self.roundoff
        kept = self.by_value(self.x[self.lasts]) - self.x <= spare
        if kept.all():
            return self, 0.0
        chances = self.by_term(self.p * kept)
        starts: Ints = (np.cumsum(kept) - kept)[self.starts]
        rest = Sum(self.x[kept], (self.p / self.by_value(chances))[kept], starts)
        return rest, float(np.log(chances).sum())


@dataclass(frozen=True)
class Product:
    """The chances that Y is 0, infinite or neither, and log10 Y given the last.

    `is_never_finite` tells a `finite` of 0 from one that has only underflowed.
    """

    at_zero: float
    at_infinity: float
    finite: float
    log10: Sum
    is_never_finite: bool

    def tail(self, of_sum: Tail, above: bool = True) -> Tail:
        """P(Y > T) from P(S > log10 T), or if not `above`, P(Y ≤ T) from P(S ≤ log10 T)."""
        aside = self.at_infinity if above else self.at_zero
        return Tail(*(min(1.0, aside + self.finite * chance) for chance in of_sum))


def _chance_of_any(chances: Sequence[float]) -> float:
    if max(chances) >= 1:
        return 1.0
    return 0.0 - math.expm1(math.fsum(math.log1p(-chance) for chance in chances))


def _check_defined(names: Sequence[str], zero: Sequence[float], infinite: Sequence[float]) -> None:
    with_zero = [name for name, chance in zip(names, zero, strict=True) if chance][:2]
    with_infinity = [name for name, chance in zip(names, infinite, strict=True) if chance][:2]
    for first in with_zero:
        for second in with_infinity:
            if first != second:
                raise InputError(
                    f"{first} can be 0 while {second} is inf, and 0 times inf has no value"
                )


def product_under(variables: Sequence[Variable], truth: Truth) -> Product:
    """Set aside the chances of 0 and infinity. There must be at least one variable."""
    zero, infinite, finite, terms = [], [], [], []
    for variable in variables:
        x, p = variable.log10_lr, variable.under(truth)
        zero.append(float(p[0]) if x[0] == -math.inf else 0.0)
        infinite.append(float(p[-1]) if x[-1] == math.inf else 0.0)
        kept = np.isfinite(x) & (p > 0)
        chance = float(p[kept].sum())
        finite.append(chance if zero[-1] or infinite[-1] else 1.0)
        terms.append((x[kept], p[kept] / chance) if chance else (np.zeros(1), np.ones(1)))
    _check_defined([variable.name for variable in variables], zero, infinite)
    at_zero, at_infinity = _chance_of_any(zero), _chance_of_any(infinite)
    return Product(at_zero, at_infinity, math.prod(finite), Sum.of(terms), not all(finite))
