"""The evidence table: a row for each item of each case, whose LRs multiply."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from forensic_cli.arrays import Bools, Coded, Floats, Ints

HD, HP, NO_TRUTH = 0, 1, -1
# Work on this many rows at a time stays in the processor's cache, and needs little memory.
BLOCK_ROWS = 1 << 17


@dataclass(frozen=True)
class Evidence:
    """Rows in order of case: those of case c are `bounds[c]` to `bounds[c + 1]`, at least one.

    `is_hp` has an entry for each case, and is None unless every case has a truth; where only some
    have, `partial_truth` holds `HP`, `HD` or `NO_TRUTH`. The other arrays have one for each row.
    Rows that depend on others (linked markers, findings in a network) bring `removal_cost`, the
    weight that their case loses when it is computed afresh without them, and `log10_lr_without`,
    the weight that it keeps. Both are None where all rows are independent.
    With `hypotheses`, a row holds an item's likelihood under one of them, and rows do not add up.
    """

    cases: Sequence[str]
    bounds: Ints
    items: Coded
    log10_lr: Floats
    is_hp: Bools | None = None
    mismatch: Ints | None = None
    log10_lr_without: Floats | None = None
    removal_cost: Floats | None = None
    partial_truth: Ints | None = None
    hypotheses: Coded | None = None

    def sizes(self) -> Ints:
        return np.diff(self.bounds)

    def case_of_rows(self) -> Ints:
        return np.repeat(np.arange(len(self.cases), dtype=np.int32), self.sizes())

    def sum_by_case(self, values: NDArray[Any]) -> NDArray[Any]:
        return np.add.reduceat(values, self.bounds[:-1])

    def totals(self) -> Floats:
        """The weight of each case, W = Σ log10 LR."""
        return self.sum_by_case(self.log10_lr)

    def truths(self) -> Ints | None:
        """`HP`, `HD` or `NO_TRUTH` for each case, or None if no case has one."""
        return self.partial_truth if self.is_hp is None else self.is_hp.astype(np.int8)

    def without(self) -> Floats:
        """For each row, the weight of its case without it."""
        if self.log10_lr_without is not None:
            return self.log10_lr_without
        return sum_of_others(self.log10_lr, self.bounds)

    def part(self, start: int, stop: int) -> "Evidence":
        """The cases from `start` to `stop`."""
        bounds = self.bounds[start : stop + 1]
        cases, rows = slice(start, stop), slice(bounds[0], bounds[-1])

        def cut(values: Any, span: slice) -> Any:
            if isinstance(values, Coded):
                return Coded(values.labels, values.codes[span])
            return None if values is None else values[span]

        return Evidence(
            self.cases[cases],
            bounds - bounds[0],
            cut(self.items, rows),
            self.log10_lr[rows],
            cut(self.is_hp, cases),
            cut(self.mismatch, rows),
            cut(self.log10_lr_without, rows),
            cut(self.removal_cost, rows),
            cut(self.partial_truth, cases),
            cut(self.hypotheses, rows),
        )

    def blocks(self) -> Iterator["Evidence"]:
        """Runs of whole cases, of about `BLOCK_ROWS` rows. There is at least one."""
        return (self.part(start, stop) for start, stop in runs_of_cases(self.bounds))


def runs_of_cases(bounds: Ints) -> Iterator[tuple[int, int]]:
    """The first case and the end of each run of about `BLOCK_ROWS` rows. There is at least one."""
    start, count = 0, len(bounds) - 1
    while True:
        stop = min(count, int(np.searchsorted(bounds, bounds[start] + BLOCK_ROWS)))
        yield start, stop
        if (start := stop) == count:
            return


def sum_of_others(log10_lr: Floats, bounds: Ints) -> Floats:
    """For each row, the sum of the other rows between the same two `bounds`.

    Infinities are counted apart, so a lone exclusion leaves a finite sum. Others that hold both
    LR 0 and LR inf give NaN.
    """

    def total(values: NDArray[Any]) -> NDArray[Any]:
        return np.repeat(np.add.reduceat(values, bounds[:-1]), np.diff(bounds))

    finite = np.isfinite(log10_lr)
    weights = log10_lr if finite.all() else np.where(finite, log10_lr, 0.0)
    result: Floats = total(weights)
    result -= weights
    # Taking a weight that dwarfs the others from the total would leave them few digits.
    dominant = 2 * np.abs(weights) > total(np.abs(weights))
    result[dominant] = total(np.where(dominant, 0.0, weights))[dominant]
    if not finite.all():
        above = total(log10_lr == np.inf) > (log10_lr == np.inf)
        below = total(log10_lr == -np.inf) > (log10_lr == -np.inf)
        result[above], result[below], result[above & below] = np.inf, -np.inf, np.nan
    return result
