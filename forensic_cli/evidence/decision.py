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
_CLEARANCE = 0.025  # in bans: half the widest step of a lattice


class Loss(NamedTuple):
    """A false identification counts `weight` times as much as a missed one."""

    weight: float = 10.0
    form: LossForm = "euclidean"

    def of(self, rates: Rates) -> Floats:
        if self.form == "linear":
            return rates.fnr + self.weight * rates.fpr
        return np.hypot(rates.fnr, self.weight * rates.fpr)


def _last_of_least(losses: Floats) -> int:
    return int(np.flatnonzero(losses <= losses.min() + EQUAL_LOSS)[-1])


def listed_for(totals: Totals | UnlistedTotals, loss: Loss) -> Totals:
    """The totals, listed closely enough to find the least loss."""
    weight = max(loss.weight, 1)
    # A rate below this depth cannot change which losses tie.
    depth = EQUAL_LOSS / 1000 / weight
    return totals.listed(depth, lambda listed: float(loss.of(listed.curve()).min()) / weight)


def best_threshold(totals: Totals | UnlistedTotals, loss: Loss) -> Rates:
    """The candidate of least loss; of those that tie, the highest."""
    curve = listed_for(totals, loss).curve()
    row = _last_of_least(loss.of(curve))
    best = float(curve.log10_threshold[row])
    if isinstance(totals, Totals):
        return totals.at([best])
    # A listed value stands for the totals around it, and the threshold must clear these too.
    return totals.settle(best + min((curve.log10_next_lr[row] - best) / 2, _CLEARANCE))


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


def _weighted(totals: Totals) -> tuple[Floats, Floats, Floats]:
    return totals.log10_lr, totals.hp / totals.hp.sum(), totals.hd / totals.hd.sum()


def validate(totals: Totals | UnlistedTotals) -> Validation:
    # An LR that ties with 1 misleads nobody, so the first threshold lies just under the tie.
    around_one = totals.at([-2 * LOG10_TIE, 0.0])
    misleading = float(around_one.fnr[0]), float(around_one.fpr[1])
    # Cllr and the equal error rate are of the order of the lesser misleading rate, or larger.
    weighted = _weighted(
        totals.listed(1e-6 * min(misleading), lambda listed: equal_error_rate(*_weighted(listed)))
    )
    return Validation(
        cllr(*weighted),
        cllr_min(*weighted),
        area_under_roc(*weighted),
        equal_error_rate(*weighted),
        *misleading,
    )
