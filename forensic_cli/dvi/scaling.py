"""Sinkhorn's scaling: one offer a for each body, such that none × a + Σ shares of it is 1.

The shares are more even than the posteriors, so they overlook no serious rival. They choose the
blocks of belief propagation, the steps of the sampler, and what is pruned in a closed list.
"""

from typing import NamedTuple

import numpy as np

from forensic_cli.arrays import Floats, Ints
from forensic_cli.dvi.contest import Contest, no_assignment
from forensic_cli.dvi.log_sums import log_sums
from forensic_cli.dvi.programming import Programme

_ROUNDS, _ROUNDS_PER_TEMPERATURE = 40, 5
_DESCENTS = 300
# An option that costs the best assignment this much has no share worth counting.
_LOG_LOST = 30.0


class Offers(NamedTuple):
    """`log_slack` is by how much the shares can understate an option of the best assignment.

    It is 0 unless halves of several options fit together better than any whole ones.
    """

    log_a: Floats
    log_slack: float = 0.0

    def likely(self, contest: Contest, log_least: float) -> Ints:
        """The options that reach a share, and all others made of their placements alone.

        Those with a member left out have no share in a closed list, but the sampler needs them.
        """
        is_likely = log_shares(contest, self.log_a)[0] > log_least - self.log_slack
        pair = contest.person.astype(np.int64) * contest.bodies + contest.body
        is_new = ~np.isin(pair, pair[is_likely[contest.option]])
        return np.flatnonzero(contest.per_option(is_new) == 0)


def log_shares(contest: Contest, log_a: Floats, temperature: float = 1.0) -> tuple[Floats, Floats]:
    """Each option's share of its family under the offers a, and each family's of staying empty."""
    weight = (contest.log_lr + contest.per_option(log_a[contest.body])) / temperature
    total = contest.per_family(weight, contest.log_empty / temperature)
    return weight - total[contest.family], contest.log_empty / temperature - total


def quick_offers(contest: Contest) -> Floats:
    """Repeat a ← a / (none × a + Σ shares), first on flattened weights so as to cross many bans.

    Where bodies can hardly be left this settles slowly, so nothing may be pruned by it.
    """
    log_a = -contest.log_none
    spread = np.abs(contest.log_lr + contest.per_option(log_a[contest.body])).max(initial=4.0)
    for halvings in range(int(np.log2(spread)) - 2, -1, -1):
        temperature = 2.0**halvings
        for _ in range(_ROUNDS_PER_TEMPERATURE if halvings else _ROUNDS):
            share = log_shares(contest, log_a, temperature)[0]
            demand = log_sums(share[contest.option], contest.body, contest.bodies)
            log_a -= temperature * np.logaddexp(demand, (contest.log_none + log_a) / temperature)
    return log_a


def settled_offers(contest: Contest) -> Offers:
    """Minimise Σ ln(a family's total) + Σ (none × a − ln a), whose gradient is the imbalance.

    The start is the prices of the best assignment, which are right but for the entropy.
    """
    from scipy.optimize import Bounds, minimize

    programme, slack = Programme(contest), 0.0
    bound, loss, start, *_ = programme.relaxed
    if not contest.is_pairs():
        if not (best := programme.ranked(1)):
            raise no_assignment()
        slack = max(0.0, bound - float(programme.gain[best[0]].sum()))
    near = contest.take(np.flatnonzero(loss < _LOG_LOST))
    log_share, log_empty = log_shares(near, start)
    log_none = contest.log_none + start

    def imbalance(change: Floats) -> tuple[float, Floats]:
        weight = log_share + near.per_option(change[near.body])
        total, left = near.per_family(weight, log_empty), np.exp(log_none + change)
        demand = np.bincount(near.body, np.exp(weight - total[near.family])[near.option], len(left))
        gradient: Floats = left - 1
        gradient += demand
        return float(total.sum() + left.sum() - change.sum()), gradient

    bounds = Bounds(-_LOG_LOST / 2, np.minimum(_LOG_LOST / 2, np.maximum(-log_none, 0.0)))
    found = minimize(
        imbalance,
        np.zeros(contest.bodies),
        method="L-BFGS-B",
        jac=True,
        bounds=bounds,
        options={"maxiter": _DESCENTS, "gtol": 1e-4, "ftol": 0.0},
    )
    return Offers(start + found.x, slack)
