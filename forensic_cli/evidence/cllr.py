"""The log-likelihood-ratio cost (Brümmer and du Preez, 2006): 0 is perfect, and 1 is no help.

`p_hp` and `p_hd` weigh each LR under Hp and under Hd; `pav.balanced` gives those of a sample.
"""

import math

import numpy as np

from forensic_cli.arrays import Floats
from forensic_cli.distribution.variable import LOG10_TIE
from forensic_cli.evidence.pav import pav


def _mean_cost(log10_misleading: Floats, weight: Floats) -> float:
    """The weighted mean of log2(1 + 10^x). A value that never occurs costs nothing, even inf."""
    occurs = weight > 0
    nats = np.logaddexp(0.0, log10_misleading[occurs] * math.log(10))
    return float(np.average(nats, weights=weight[occurs])) / math.log(2)


def cllr(log10_lr: Floats, p_hp: Floats, p_hd: Floats) -> float:
    """½ (mean log2(1 + 1/LR) under Hp + mean log2(1 + LR) under Hd)."""
    return (_mean_cost(-log10_lr, p_hp) + _mean_cost(log10_lr, p_hd)) / 2


def cllr_min(log10_lr: Floats, p_hp: Floats, p_hd: Floats) -> float:
    """The Cllr after the best recalibration that keeps the order of the LRs."""
    pools = pav(log10_lr, p_hp / p_hp.sum(), p_hd / p_hd.sum(), LOG10_TIE)
    return cllr(pools.log10_lr(), pools.p_hp, pools.p_hd)
