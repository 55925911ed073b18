"""Error rates of the rule "declare an identification if LR > T", for totals that can be listed."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from forensic_cli.arrays import Floats
from forensic_cli.distribution.variable import LOG10_TIE, run_starts
from forensic_cli.errors import InputError
from forensic_cli.evidence.table import Evidence


class Rates(NamedTuple):
    """A row for each T. The true rates are kept, as 1 − `fnr` would lose a small `tpr`."""

    log10_threshold: Floats
    log10_next_lr: Floats
    fpr: Floats
    fnr: Floats
    tpr: Floats
    tnr: Floats

    def mcc(self) -> Floats:
        """Matthews' correlation with both truths weighted equally; 0 where it is undefined."""
        spread = np.sqrt((self.tpr + self.fpr) * (self.tnr + self.fnr))
        agreement = self.tpr * self.tnr - self.fpr * self.fnr
        return np.divide(agreement, spread, out=np.zeros_like(spread), where=spread > 0)


@dataclass(frozen=True)
class Totals:
    """Rising log10 LRs of whole cases, and the weight of each under Hp and under Hd.

    The weights are numbers of cases if `is_sample`, and otherwise probabilities.
    """

    log10_lr: Floats
    hp: Floats
    hd: Floats
    is_sample: bool = False

    def at(self, log10_thresholds: Sequence[float] | Floats) -> Rates:
        thresholds = np.asarray(log10_thresholds, float)
        first_above = np.searchsorted(self.log10_lr, thresholds + LOG10_TIE, side="right")

        def shares(weights: Floats) -> tuple[Floats, Floats]:
            at_most = np.append(0, np.cumsum(weights))
            above = np.append(np.cumsum(weights[::-1])[::-1], 0)
            return at_most[first_above] / at_most[-1], above[first_above] / above[0]

        (fnr, tpr), (tnr, fpr) = shares(self.hp), shares(self.hd)
        return Rates(thresholds, np.append(self.log10_lr, np.inf)[first_above], fpr, fnr, tpr, tnr)

    def curve(self) -> Rates:
        """The rates at 0 and at every finite total. Of totals that tie, the highest stands."""
        finite = self.log10_lr[np.isfinite(self.log10_lr)]
        lasts = np.append(run_starts(finite, LOG10_TIE), len(finite))[1:] - 1
        return self.at(np.append(-np.inf, finite[lasts]))

    def listed(self, depth: float, least_rate: "LeastRate") -> "Totals":
        """All the totals, where `UnlistedTotals` must make do with fewer."""
        return self


# The smallest error rate that matters to a question, as found from a list of totals.
LeastRate = Callable[[Totals], float]


def totals_of_sample(evidence: Evidence) -> Totals:
    if evidence.is_hp is None:
        raise InputError(
            "error rates need the truth, hp or hd, of every case, or a distribution table with "
            "p_hp and p_hd"
        )
    for truth, present in (("hp", evidence.is_hp.any()), ("hd", not evidence.is_hp.all())):
        if not present:
            raise InputError(f"no case has truth {truth}; error rates need both truths")
    values, places = np.unique(evidence.totals(), return_inverse=True)
    hp, hd = (np.bincount(places, of_truth) for of_truth in (evidence.is_hp, ~evidence.is_hp))
    return Totals(values, hp.astype(float), hd.astype(float), is_sample=True)
