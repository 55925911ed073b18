"""The cheapest exact way to sum a contest, if there is one within a given cost."""

import math
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from forensic_cli.arrays import Floats
from forensic_cli.dvi.contest import Contest, Marginals
from forensic_cli.dvi.subsets import Sweep

# In cells of a sweep: a little more than a full table of 20 bodies and 20 people needs.
EXACT_COST = 4.6e8
# Up to this cost, pruning would save no time.
SMALL_COST = 3e7
_COST_OF_A_SWEEP = 2e5


class Plan(NamedTuple):
    cost: float
    run: Callable[[], Marginals]


def plain_sweep(contest: Contest, most: float) -> Sweep:
    """A body needs no tracking if only one family wants it and it may be left."""
    rivals = np.bincount(contest.edges.body, minlength=contest.bodies)
    return Sweep(contest, (rivals > 1) | ((rivals == 1) & (contest.log_none == -np.inf)), most)


def untracked_weights(sweep: Sweep, contest: Contest) -> tuple[Floats, float]:
    """The options' weights with the untracked bodies' `none` divided out, and the log of that."""
    untracked = np.where(sweep.tracked, 0.0, contest.log_none)
    return contest.log_lr - contest.per_option(untracked[contest.body]), float(untracked.sum())


def _swept(sweep: Sweep, contest: Contest) -> Marginals:
    log_weight, log_factor = untracked_weights(sweep, contest)
    found = sweep.marginals(log_weight, contest.log_empty, contest.log_none)
    alone = np.zeros(contest.bodies)
    alone[contest.edges.body] = contest.holding(found.option, found.empty)[1]
    none = np.where(sweep.tracked, found.none, alone)
    return found._replace(none=none, log_total=found.log_total + log_factor)


def _by_families(sweep: Sweep, transposed: Contest) -> Marginals:
    found = _swept(sweep, transposed)
    return found._replace(empty=found.none, none=found.empty)


def _conditioned(contest: Contest, most: float) -> Plan | None:
    """For few people and many bodies, where some families place several bodies at once.

    Each combination of such options is taken in turn, and all that remains is pairs.
    """
    pairs = np.flatnonzero(contest.size == 1)
    transposed = contest.take(pairs).transposed()
    sweep = Sweep(transposed, np.ones(contest.families, bool), most)
    several = np.flatnonzero(contest.size > 1)
    count = math.prod((1.0 + np.bincount(contest.family[several])).tolist())
    if (cost := count * (sweep.cost + _COST_OF_A_SWEEP)) > most:
        return None

    def run() -> Marginals:
        combinations: list[tuple[list[int], set[int], set[int]]] = [([], set(), set())]
        for option in several.tolist():
            family = int(contest.family[option])
            own = set(contest.body[contest.start[option] :][: contest.size[option]].tolist())
            combinations += [
                ([*options, option], families | {family}, bodies | own)
                for options, families, bodies in combinations
                if family not in families and own.isdisjoint(bodies)
            ]
        sizes = len(contest.family), contest.families, contest.bodies
        sums, log_total = [np.full(size, -np.inf) for size in sizes], -np.inf
        for options, families, bodies in combinations:
            log_empty, log_none = contest.log_empty.copy(), contest.log_none.copy()
            log_empty[list(families)] = log_none[list(bodies)] = 0.0
            is_out = np.isin(transposed.family, list(bodies))
            is_out |= np.isin(transposed.body, list(families))
            rest = sweep.marginals(
                np.where(is_out, -np.inf, transposed.log_lr), log_none, log_empty
            )
            chosen = np.full(len(contest.family), -np.inf)
            chosen[pairs], chosen[options] = rest.option, 0.0
            rest.none[list(families)] = rest.empty[list(bodies)] = -np.inf
            weight = rest.log_total + contest.log_lr[options].sum()
            for total, term in zip(sums, (chosen, rest.none, rest.empty), strict=True):
                np.logaddexp(total, term + weight, out=total)
            log_total = np.logaddexp(log_total, weight)
        option, empty, none = (total - np.nan_to_num(log_total, neginf=0.0) for total in sums)
        return Marginals(option, empty, none, float(log_total))

    return Plan(cost, run)


def exact_plan(contest: Contest, most: float = EXACT_COST) -> Plan | None:
    """Subsets of the bodies or, if that is cheaper, of the families."""
    sweep = plain_sweep(contest, most)
    plans = [Plan(sweep.cost, lambda: _swept(sweep, contest))]
    if sweep.cost > _COST_OF_A_SWEEP:
        if contest.is_pairs():
            transposed = contest.transposed()
            other = plain_sweep(transposed, min(most, sweep.cost))
            plans.append(Plan(other.cost, lambda: _by_families(other, transposed)))
        elif conditioned := _conditioned(contest, min(most, sweep.cost)):
            plans.append(conditioned)
    cheapest = min(plans, key=lambda plan: plan.cost)
    return cheapest if cheapest.cost <= most else None
