"""The evidence table: a row for each item of each case, whose LRs multiply."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from forensic_cli.arrays import Bools, Coded, Floats, Ints

# LRs whose natural logs lie within 1e-9 are equal, so that rounding never decides a tie.
LOG10_TIE = 1e-9 / math.log(10)


@dataclass(frozen=True)
class Evidence:
    """Rows in order of case: those of case c are `bounds[c]` to `bounds[c + 1]`, at least one.

    `is_hp` has an entry for each case; `items` and the other arrays have one for each row.
    Rows that depend on others (linked markers, findings in a network) bring `removal_cost`, the
    weight that their case loses when it is computed afresh without them, and `log10_lr_without`,
    the weight that it keeps. Both are None where all rows are independent.
    """

    cases: Sequence[str]
    bounds: Ints
    items: Coded
    log10_lr: Floats
    is_hp: Bools | None = None
    mismatch: Ints | None = None
    log10_lr_without: Floats | None = None
    removal_cost: Floats | None = None

    def sizes(self) -> Ints:
        return np.diff(self.bounds)

    def case_of_rows(self) -> Ints:
        return np.repeat(np.arange(len(self.cases), dtype=np.int32), self.sizes())

    def sum_by_case(self, values: NDArray[Any]) -> NDArray[Any]:
        return np.add.reduceat(values, self.bounds[:-1])

    def totals(self) -> Floats:
        """The weight of each case, W = Σ log10 LR."""
        return self.sum_by_case(self.log10_lr)

    def without(self) -> Floats:
        """For each row, the weight of its case without it."""
        if self.log10_lr_without is not None:
            return self.log10_lr_without
        return sum_of_others(self.log10_lr, self.bounds)


def sum_of_others(log10_lr: Floats, bounds: Ints) -> Floats:
    """For each row, the sum of the other rows between the same two `bounds`.

    Infinities are counted apart, so a lone exclusion leaves a finite sum. Others that hold both
    LR 0 and LR inf give NaN.
    """

    def others(values: NDArray[Any]) -> NDArray[Any]:
        sums: NDArray[Any] = np.repeat(np.add.reduceat(values, bounds[:-1]), np.diff(bounds))
        sums -= values
        return sums

    finite = np.isfinite(log10_lr)
    if finite.all():
        return others(log10_lr)
    result = others(np.where(finite, log10_lr, 0.0))
    above = others((log10_lr == np.inf).astype(np.int32)) > 0
    below = others((log10_lr == -np.inf).astype(np.int32)) > 0
    result[above], result[below], result[above & below] = np.inf, -np.inf, np.nan
    return result
