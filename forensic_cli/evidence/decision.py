"""The threshold of least loss, and measures of how well LRs tell Hp from Hd."""

from typing import Literal, NamedTuple

import numpy as np

from forensic_cli.arrays import Floats
from forensic_cli.distribution.binomial import upper_limits
from forensic_cli.distribution.lattice import BLUR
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

    def depth(self) -> float:
        """A rate so small that it cannot change which losses tie."""
        return EQUAL_LOSS / 1000 / max(self.weight, 1)

    def of(self, rates: Rates) -> Floats:
        if self.form == "linear":
            return rates.fnr + self.weight * rates.fpr
        return np.hypot(rates.fnr, self.weight * rates.fpr)


def _last_of_least(losses: Floats) -> int:
    return int(np.flatnonzero(losses <= losses.min() + EQUAL_LOSS)[-1])


def _best_on_lattice(listed: Totals, loss: Loss) -> float:
    """The best threshold between lattice points, unless it only seems so by splitting an outcome.

    The blur lets a threshold pass part of one heavy outcome, as no real threshold can. Taking each
    rate at its worst within the blur shows where this has happened, and gives a safe choice.
    """
    points, blur = listed.curve().log10_threshold, 5 * BLUR * listed.step
    between, beyond = points + listed.step / 2, points + blur
    candidates = np.union1d(between, beyond)
    worst = loss.of(listed.at(candidates - blur)._replace(fnr=listed.at(candidates + blur).fnr))
    best = between[_last_of_least(loss.of(listed.at(between)))]
    if worst[np.searchsorted(candidates, best)] > 1.005 * worst.min() + EQUAL_LOSS:
        best = candidates[_last_of_least(worst)]
    return float(best)


def best_threshold(totals: Totals | UnlistedTotals, loss: Loss) -> Rates:
    """The candidate of least loss; of those that tie, the highest."""
    if isinstance(totals, UnlistedTotals):
        return totals.settle(_best_on_lattice(totals.listed(loss.depth()), loss))
    curve = totals.curve()
    return totals.at([curve.log10_threshold[_last_of_least(loss.of(curve))]])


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
    # An LR that ties with 1 misleads nobody, so the first threshold lies just under the tie.
    around_one = totals.at([-2 * LOG10_TIE, 0.0])
    misleading = float(around_one.fnr[0]), float(around_one.fpr[1])
    # Cllr and the equal error rate are of the order of the lesser misleading rate, or larger.
    listed = totals.listed(depth=1e-6 * min(misleading))
    weighted = (listed.log10_lr, listed.hp / listed.hp.sum(), listed.hd / listed.hd.sum())
    return Validation(
        cllr(*weighted),
        cllr_min(*weighted),
        area_under_roc(*weighted),
        equal_error_rate(*weighted),
        *misleading,
    )
