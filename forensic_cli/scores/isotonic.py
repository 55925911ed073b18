"""PAV calibration: the LR rises with the score, and has no other shape imposed on it."""

from dataclasses import dataclass

import numpy as np

from forensic_cli.arrays import Bools, Floats, distinct, log10
from forensic_cli.evidence.pav import balanced, pav
from forensic_cli.scores.curve import Curve, require, require_rising


@dataclass(frozen=True)
class Isotonic(Curve):
    """LR = q / (1 − q), where q is linear between the `knots`.

    1 − q is held apart, as `q_hd`, so that a large LR keeps its digits.
    """

    knots: Floats
    q_hp: Floats
    q_hd: Floats

    def log10_lr(self, scores: Floats) -> Floats:
        q_hp, q_hd = (np.interp(scores, self.knots, q) for q in (self.q_hp, self.q_hd))
        return log10(np.maximum(q_hp, 0.0)) - log10(np.maximum(q_hd, 0.0))

    def check(self) -> None:
        require_rising("knots", self.knots, self.q_hp, self.q_hd)
        require(np.allclose(self.q_hp, 1 - self.q_hd), "q_hp and q_hd must sum to 1")
        require(min(self.q_hp.min(), self.q_hd.min()) >= 0, "q_hp or q_hd is negative")


def fit_isotonic(scores: Floats, is_hp: Bools) -> Isotonic:
    pools = pav(scores, *balanced(is_hp))
    knots = distinct(np.append(pools.low, pools.high))
    pool = np.searchsorted(pools.high, knots)
    total = pools.p_hp + pools.p_hd
    return Isotonic(knots, (pools.p_hp / total)[pool], (pools.p_hd / total)[pool])
