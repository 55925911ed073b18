"""Pool adjacent violators: the rising function of a score that best predicts the truth.

Here, in `cllr` and in the Tippett plot, data are values with two weights each: `p_hp` and `p_hd`,
the probability of the value under Hp and under Hd. `balanced` gives those of a sample.
"""

from typing import NamedTuple

import numpy as np

from forensic_cli.arrays import Bools, Floats, log10


def balanced(is_hp: Bools) -> tuple[Floats, Floats]:
    """`p_hp` and `p_hd` of a sample with both truths: 1/n₁ on each hp row, 1/n₀ on each hd row."""
    return is_hp / np.count_nonzero(is_hp), ~is_hp / np.count_nonzero(~is_hp)


class Pools(NamedTuple):
    """Runs of scores from `low` to `high`, in rising order of both the score and the LR.

    The running sums of `p_hp` and `p_hd` are the corners of the ROC's convex hull.
    """

    low: Floats
    high: Floats
    p_hp: Floats
    p_hd: Floats

    def log10_lr(self) -> Floats:
        return log10(self.p_hp) - log10(self.p_hd)


def pav(scores: Floats, p_hp: Floats, p_hd: Floats, tie: float = 0.0) -> Pools:
    """The weighted isotonic regression of truth on score; in a pool it is p_hp / (p_hp + p_hd).

    Scores may be infinite and in any order. Neighbours no more than `tie` apart share a pool.
    """
    from scipy.optimize import isotonic_regression

    occurring = np.flatnonzero(p_hp + p_hd > 0)
    order = occurring[np.argsort(scores[occurring])]
    scores, p_hp, p_hd = scores[order], p_hp[order], p_hd[order]
    starts = np.flatnonzero(np.append(True, scores[1:] > scores[:-1] + tie))
    under_hp, under_hd = np.add.reduceat(p_hp, starts), np.add.reduceat(p_hd, starts)
    weight = under_hp + under_hd
    rising = isotonic_regression(under_hp / weight, weights=weight)
    # Near 1 a double cannot tell LRs past 1e16 apart, so the upper half is fitted by Hd's share.
    middle = int(np.searchsorted(rising.x, 0.5))
    pools = [rising.blocks[rising.blocks < middle]]
    if middle < len(weight):
        shares = (under_hd / weight)[middle:]
        falling = isotonic_regression(shares, weights=weight[middle:], increasing=False)
        pools.append(middle + falling.blocks[:-1])
    starts = starts[np.concatenate(pools)]
    ends = np.append(starts[1:], len(scores)) - 1
    return Pools(
        scores[starts], scores[ends], np.add.reduceat(p_hp, starts), np.add.reduceat(p_hd, starts)
    )
