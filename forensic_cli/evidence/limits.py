"""How far a validation set supports an LR: empirical lower and upper bounds (ELUB).

Vergeer, van Es, de Jongh, Alberink and Stoel (2016), Science & Justice 56, 482-491.
"""

import math

import numpy as np

from forensic_cli.arrays import Bools, Floats
from forensic_cli.distribution.variable import LOG10_TIE

_STEPS_PER_BAN = 100
_ROUNDING = 1e-12


def elub(log10_lr: Floats, is_hp: Bools) -> tuple[float, float] | None:
    """The least and the greatest log10 LR supported, or None if not even LR 1 is.

    Deciding for Hp above a threshold t misses a share m of the hp rows and falsely accepts a share
    a of the hd rows, each counted with one more misleading row. t is supported if that costs no
    more than ignoring the evidence: m + 10^t a <= min(1, 10^t). The limits are the ends of the
    unbroken run of supported multiples of 0.01 around 0.
    """
    hp, hd = np.sort(log10_lr[is_hp]), np.sort(log10_lr[~is_hp])
    reach = math.ceil(_STEPS_PER_BAN * math.log10(len(log10_lr) + 1)) + 1
    t = np.arange(-reach, reach + 1) / _STEPS_PER_BAN
    missed = (1 + np.searchsorted(hp, t + LOG10_TIE, "right")) / (len(hp) + 1)
    accepted = (1 + len(hd) - np.searchsorted(hd, t + LOG10_TIE, "right")) / (len(hd) + 1)
    supported = missed + 10**t * accepted <= np.minimum(1, 10**t) * (1 + _ROUNDING)
    if not supported[reach]:
        return None
    below, above = np.argmin(supported[reach::-1]), np.argmin(supported[reach:])
    return float(t[reach - below + 1]), float(t[reach + above - 1])
