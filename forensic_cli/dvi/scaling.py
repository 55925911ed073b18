"""Sinkhorn's scaling: one offer for each body, such that the families' shares of it sum to 1.

The shares are more even than the posteriors, so they overlook no serious rival. They choose what
is pruned in a closed list, the blocks of belief propagation, and the steps of the sampler.
"""

import numpy as np

from forensic_cli.arrays import Floats
from forensic_cli.dvi.contest import Contest
from forensic_cli.dvi.log_sums import log_sums

_ROUNDS, _ROUNDS_PER_TEMPERATURE = 60, 8
_LOG_LOST = -40.0


def log_shares(contest: Contest, log_a: Floats, temperature: float = 1.0) -> tuple[Floats, Floats]:
    """Each option's share of its family under the offers a, and each family's of staying empty."""
    weight = (contest.log_lr + contest.per_option(log_a[contest.body])) / temperature
    total = contest.per_family(weight, contest.log_empty / temperature)
    return weight - total[contest.family], contest.log_empty / temperature - total


def log_offers(contest: Contest) -> Floats:
    """Repeat a ← a / (none × a + Σ shares). Every body needs an option or a `none` above 0.

    The weights start flattened and are sharpened by degrees, which lets an offer cross any number
    of bans. Options that have lost out are dropped on the way.
    """
    log_a = np.zeros(contest.bodies)
    weights = np.concatenate([contest.log_lr, contest.log_none[contest.log_none > -np.inf], [1]])
    for halvings in range(int(np.log2(np.abs(weights).max())), -1, -1):
        temperature = 2.0**halvings
        for _ in range(_ROUNDS_PER_TEMPERATURE if halvings else _ROUNDS):
            share = log_shares(contest, log_a, temperature)[0]
            demand = log_sums(share[contest.option], contest.body, contest.bodies)
            demand = np.logaddexp(demand, (contest.log_none + log_a) / temperature)
            log_a -= temperature * demand
        is_alive = share - contest.per_option(np.minimum(demand, 0)[contest.body]) > _LOG_LOST
        contest = contest.take(np.flatnonzero(is_alive))
    return log_a
