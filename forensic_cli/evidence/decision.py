"""The threshold of least loss, and measures of how well LRs tell Hp from Hd."""

from typing import Literal, NamedTuple

import numpy as np

from forensic_cli.arrays import Floats
from forensic_cli.distribution.binomial import upper_limits
from forensic_cli.distribution.variable import LOG10_TIE, run_starts
from forensic_cli.evidence.cllr import cllr, cllr_min
from forensic_cli.evidence.pav import pav
from forensic_cli.evidence.product_rates import UnlistedTotals
from forensic_cli.evidence.rates import Rates, Totals

LossForm = Literal["euclidean", "linear"]
EQUAL_LOSS = 1e-12


class Loss(NamedTuple):
    """A false identification counts `weight` times as much as a missed one."""

    weight: float = 10.0
    form: LossForm = "euclidean"

    def of(self, rates: Rates) -> Floats:
        if self.form == "linear":
            return rates.fnr + self.weight * rates.fpr
        return np.hypot(rates.fnr, self.weight * rates.fpr)


def best_threshold(totals: Totals | UnlistedTotals, loss: Loss) -> Rates:
    """The candidate of least loss; of those that tie, the highest."""
    curve = totals.curve()
    losses = loss.of(curve)
    best = np.flatnonzero(losses <= losses.min() + EQUAL_LOSS)[-1]
    return totals.settle(float(curve.log10_threshold[best]))


def fpr_upper(rates: Rates, cases_under_hd: int) -> Floats:
    """The one-sided 95% Clopper–Pearson limit on each false positive rate of a sample."""
    return upper_limits(np.rint(rates.fpr * cases_under_hd).astype(np.int64), cases_under_hd, 0.05)


class Validation(NamedTuple):
    cllr: float
    cllr_min: float
    auc: float
    eer: float
    misleading_hp: float
    misleading_hd: float


def area_under_roc(log10_lr: Floats, p_hp: Floats, p_hd: Floats) -> float:
    """The chance that an LR under Hp exceeds one under Hd, a tie counting half. The LRs rise."""
    starts = run_starts(log10_lr, LOG10_TIE)
    hp, hd = np.add.reduceat(p_hp, starts), np.add.reduceat(p_hd, starts)
    return min(float((hp * (np.cumsum(hd) - hd / 2)).sum()), 1.0)


def equal_error_rate(log10_lr: Floats, p_hp: Floats, p_hd: Floats) -> float:
    """Where fnr = fpr on the convex hull of the ROC, whose corners lie between the PAV pools."""
    pools = pav(log10_lr, p_hp, p_hd, LOG10_TIE)
    fnr = np.append(0, np.cumsum(pools.p_hp))
    fpr = np.append(np.cumsum(pools.p_hd[::-1])[::-1], 0)
    edge = int(np.argmax(fnr >= fpr)) - 1
    along = (fpr[edge] - fnr[edge]) / (pools.p_hp[edge] + pools.p_hd[edge])
    return float(fnr[edge] + along * pools.p_hp[edge])


def validate(totals: Totals | UnlistedTotals) -> Validation:
    listed = totals.weighted()
    weighted = (listed.log10_lr, listed.hp / listed.hp.sum(), listed.hd / listed.hd.sum())
    # An LR that ties with 1 misleads nobody, so the first threshold lies just under the tie.
    around_one = totals.at([-2 * LOG10_TIE, 0.0])
    return Validation(
        cllr(*weighted),
        cllr_min(*weighted),
        area_under_roc(*weighted),
        equal_error_rate(*weighted),
        misleading_hp=float(around_one.fnr[0]),
        misleading_hd=float(around_one.fpr[1]),
    )
