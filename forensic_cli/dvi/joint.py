"""Marginal posteriors over all assignments: exact where that can be afforded."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from forensic_cli.arrays import Bools
from forensic_cli.dvi.approximate import approximate
from forensic_cli.dvi.contest import Contest, Marginals, no_assignment
from forensic_cli.dvi.exact import EXACT_COST, SMALL_COST, exact_plan
from forensic_cli.dvi.pruning import independent_parts, log_bounds, worth_keeping

# Pruning moves no exact posterior by more than this.
LOSS = 2e-7


class Joint(NamedTuple):
    """The marginals, and which families and bodies have approximate ones."""

    marginals: Marginals
    rough_families: Bools
    rough_bodies: Bools


def solve_contest(
    contest: Contest,
    incomplete: Bools,
    advance: Callable[[float], None] = lambda share: None,
    exact_cost: float = EXACT_COST,
) -> Joint:
    """`incomplete` marks the families whose options are known to be only the best of many."""
    rough_families, rough_bodies = incomplete.copy(), np.zeros(contest.bodies, bool)
    if not incomplete.any() and (plan := exact_plan(contest, min(SMALL_COST, exact_cost))):
        if (whole := plan.run()).log_total == -np.inf:
            raise no_assignment()
        return Joint(whole, rough_families, rough_bodies)

    is_closed = contest.log_none == -np.inf
    kept = np.arange(len(contest.family))
    if not is_closed.any():
        kept = worth_keeping(log_bounds(contest), LOSS)
    whole, log_total = contest.nothing_placed(), 0.0
    is_left = np.ones(contest.bodies, bool)
    for part in independent_parts(contest.take(kept)):
        plan = exact_plan(part.contest, exact_cost)
        found = plan.run() if plan else approximate(part.contest)
        if found.log_total == -np.inf:
            raise no_assignment()
        whole.insert(part, kept, found)
        log_total += found.log_total
        is_left[part.bodies] = False
        if plan is None or incomplete[part.families].any():
            rough_families[part.families] = rough_bodies[part.bodies] = True
        advance(len(part.options) / len(kept))
    if is_closed[is_left].any():
        raise no_assignment()
    log_total += np.nan if rough_families.any() else contest.log_none[is_left].sum()
    return Joint(whole._replace(log_total=log_total), rough_families, rough_bodies)
