"""Marginal posteriors over all assignments: exact where that can be afforded."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from forensic_cli.arrays import Bools, Ints
from forensic_cli.dvi.contest import Contest, Marginals, Part
from forensic_cli.dvi.exact import EXACT_COST, exact_plan
from forensic_cli.dvi.propagation import propagate, sinkhorn, softened
from forensic_cli.dvi.pruning import independent_parts, log_bounds, worth_keeping
from forensic_cli.errors import InputError

# Up to this cost a contest is summed whole, to the last digit.
_SMALL = 3e7
# Pruning moves no exact posterior by more than this.
LOSS = 2e-7
# An approximate part also drops each option that is shown to be below this.
_NEGLIGIBLE = np.log(1e-8)


class Joint(NamedTuple):
    """The marginals, and which families and bodies have approximate ones."""

    marginals: Marginals
    rough_families: Bools
    rough_bodies: Bools


def no_assignment() -> InputError:
    return InputError(
        "no assignment gives every body a listed person, so the list cannot be closed; "
        "raise --unlisted above 0"
    )


def _check_room(contest: Contest) -> None:
    """Each body that cannot be left needs a place of its own."""
    from scipy.sparse import csr_array
    from scipy.sparse.csgraph import maximum_flow

    edges, families, bodies = contest.edges, contest.families, contest.bodies
    places = np.zeros(families, np.int32)
    np.maximum.at(places, contest.family, contest.size)
    needy = np.flatnonzero(contest.log_none == -np.inf)
    source, sink = bodies + families, bodies + families + 1
    tails = np.concatenate([np.full(len(needy), source), edges.body, bodies + np.arange(families)])
    heads = np.concatenate([needy, bodies + edges.family, np.full(families, sink)])
    room = np.concatenate([np.ones(len(tails) - families, np.int32), places])
    network = csr_array((room, (tails.astype(np.int32), heads.astype(np.int32))), (sink + 1,) * 2)
    if maximum_flow(network, source, sink).flow_value < len(needy):
        raise no_assignment()


def _approximate(contest: Contest) -> Marginals:
    is_closed = contest.log_none == -np.inf
    if is_closed.any():
        _check_room(contest)
    soft = softened(contest)
    likely = log_bounds(soft) > _NEGLIGIBLE
    if (contest.log_none < 0).any():  # the bound says little here
        likely[likely] = sinkhorn(soft.take(np.flatnonzero(likely)))[1] > 2 * _NEGLIGIBLE
    whole = _nothing_placed(contest)
    for part in independent_parts(soft.take(kept := np.flatnonzero(likely))):
        plan = exact_plan(part.contest, _SMALL)
        _insert(whole, part, kept, plan.run() if plan else propagate(part.contest))
    if (whole.none[is_closed] > np.log(0.5)).any():
        raise no_assignment()
    whole.none[is_closed] = -np.inf
    return whole


def _nothing_placed(contest: Contest) -> Marginals:
    options = np.full(len(contest.family), -np.inf)
    return Marginals(options, np.zeros(contest.families), np.zeros(contest.bodies))


def _insert(whole: Marginals, part: Part, kept: Ints, found: Marginals) -> None:
    whole.option[kept[part.options]] = found.option
    whole.empty[part.families], whole.none[part.bodies] = found.empty, found.none


def solve_contest(
    contest: Contest,
    incomplete: Bools,
    advance: Callable[[float], None] = lambda share: None,
    exact_cost: float = EXACT_COST,
) -> Joint:
    """`incomplete` marks the families whose options are known to be only the best of many."""
    rough_families, rough_bodies = incomplete.copy(), np.zeros(contest.bodies, bool)
    if not incomplete.any() and (plan := exact_plan(contest, min(_SMALL, exact_cost))):
        if (whole := plan.run()).log_total == -np.inf:
            raise no_assignment()
        return Joint(whole, rough_families, rough_bodies)

    is_closed = contest.log_none == -np.inf
    kept = np.arange(len(contest.family))
    if not is_closed.any():
        kept = worth_keeping(log_bounds(contest), LOSS)
    whole, log_total = _nothing_placed(contest), 0.0
    is_left = np.ones(contest.bodies, bool)
    for part in independent_parts(contest.take(kept)):
        plan = exact_plan(part.contest, exact_cost)
        found = plan.run() if plan else _approximate(part.contest)
        if found.log_total == -np.inf:
            raise no_assignment()
        _insert(whole, part, kept, found)
        log_total += found.log_total
        is_left[part.bodies] = False
        if plan is None or incomplete[part.families].any():
            rough_families[part.families] = rough_bodies[part.bodies] = True
        advance(len(part.options) / len(kept))
    if is_closed[is_left].any():
        raise no_assignment()
    log_total += np.nan if rough_families.any() else contest.log_none[is_left].sum()
    return Joint(whole._replace(log_total=log_total), rough_families, rough_bodies)
