"""One item's discrete distribution: the values of its LR, and their chances under Hp and Hd."""

import math
from dataclasses import dataclass
from typing import Literal

import numpy as np

from forensic_cli.arrays import Floats, Ints

Truth = Literal["hp", "hd"]
TRUTHS: tuple[Truth, Truth] = ("hp", "hd")

# LRs within 1e-11 of each other, relatively, are one value that rounding has parted.
LOG10_SAME = 1e-11 / math.log(10)
# Y exceeds T if ln Y > ln T + 1e-9, so that rounding never decides a tie.
LOG10_TIE = 1e-9 / math.log(10)


@dataclass(frozen=True)
class Variable:
    """`log10_lr` rises, from -inf (LR 0) to inf. `p_hp` and `p_hd` each sum to 1.

    `p_hp` need not be LR × `p_hd`. A variable that is no LR, such as a die, has the two equal.
    """

    name: str
    log10_lr: Floats
    p_hp: Floats
    p_hd: Floats

    def __len__(self) -> int:
        return len(self.log10_lr)

    def under(self, truth: Truth) -> Floats:
        return self.p_hp if truth == "hp" else self.p_hd


def run_starts(ascending: Floats, tolerance: float) -> Ints:
    """Where each run of values starts, a run being neighbours no further apart than `tolerance`."""
    starts = np.ones(len(ascending), bool)
    with np.errstate(invalid="ignore"):  # inf − inf is NaN, which keeps equal infinities together
        np.greater(np.diff(ascending), tolerance, out=starts[1:])
    return np.flatnonzero(starts)


def from_outcomes(
    name: str, log10_lr: Floats, p_hp: Floats, p_hd: Floats, tolerance: float = LOG10_SAME
) -> Variable:
    """Sort outcomes by LR, merge those with one LR, and drop those that neither truth allows.

    The three arrays share any shape. An impossible outcome may have any LR, NaN included.
    A merged row takes the middle one of its LRs.
    """
    log10_lr, p_hp, p_hd = np.ravel(log10_lr), np.ravel(p_hp), np.ravel(p_hd)
    possible = (p_hp > 0) | (p_hd > 0)
    # Most outcomes of a large table may be exclusions, and these need no sorting.
    excluded = possible & (log10_lr == -np.inf)
    rows = np.flatnonzero(possible & ~excluded)
    rows = rows[np.argsort(log10_lr[rows])]
    ascending = log10_lr[rows]
    starts = run_starts(ascending, tolerance)
    values = ascending[(starts + np.append(starts[1:], len(rows)) - 1) // 2] if len(rows) else []
    lowest = [-np.inf] if excluded.any() else []

    def merged(chances: Floats) -> Floats:
        at_zero = [chances[excluded].sum()] if lowest else []
        return np.concatenate([at_zero, np.add.reduceat(chances[rows], starts)])

    return Variable(name, np.concatenate([lowest, values]), merged(p_hp), merged(p_hd))
