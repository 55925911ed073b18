"""The K best assignments: by a sweep where that is cheap, and else by integer programming."""

from typing import NamedTuple

import numpy as np

from forensic_cli.arrays import Floats, Ints
from forensic_cli.dvi.conclusions import NOBODY
from forensic_cli.dvi.contest import Contest, no_assignment, ranges
from forensic_cli.dvi.exact import plain_sweep, untracked_weights
from forensic_cli.dvi.joint import Joint
from forensic_cli.dvi.log_sums import greatest
from forensic_cli.dvi.problem import Posed, Problem
from forensic_cli.dvi.programming import Programme
from forensic_cli.dvi.subsets import BEST, Sweep
from forensic_cli.errors import InputError
from forensic_cli.logs import LN10

MAX_ROWS = 10_000_000
MAX_BY_PROGRAMMING = 100
_COST_OF_A_SWEEP = 3e8
_CELLS_AT_A_TIME = 1 << 22


class Ranking(NamedTuple):
    """`person[rank, body]` may be `NOBODY`. `posterior` is NaN if the total is approximate."""

    person: Ints
    log10_lr: Floats
    posterior: Floats


def _top(values: Floats, count: int) -> Ints:
    order = np.argsort(-values, kind="stable")[:count]
    return order[values[order] > -np.inf]


def _by_sweep(sweep: Sweep, count: int) -> list[Ints]:
    """The best completion of any start is known, so keeping the K best starts loses nothing."""
    contest, families = sweep.contest, sweep.contest.families
    # Staying empty is an option too, and has the number of its family.
    weight = np.concatenate([contest.log_empty, untracked_weights(sweep, contest)[0]])
    choice = np.concatenate([np.arange(families), sweep.choice])
    best = greatest(weight, choice, len(sweep.bits))
    ahead = list(sweep.backward(best, contest.log_none, BEST))[::-1]
    owner = sweep.owner[choice]
    by_family = np.split(np.argsort(owner, kind="stable"), np.cumsum(np.bincount(owner))[:-1])

    used, so_far, trail = np.zeros(1, np.int64), np.zeros(1), []
    for step, table in zip(sweep.steps, ahead, strict=True):
        options = by_family[step.family]
        bits, kept, worth = sweep.bits[choice[options]], np.zeros(0, np.intp), np.zeros(0)
        stride = max(1, _CELLS_AT_A_TIME // len(options))
        for start in range(0, len(used), stride):
            states = used[start : start + stride, None]
            cell = tuple((states | bits) >> axis & 1 for axis in range(sweep.axes))
            total = so_far[start : start + stride, None] + weight[options] + table[cell]
            total[states & bits != 0] = -np.inf
            kept = np.concatenate([kept, start * len(options) + np.arange(total.size)])
            worth = np.concatenate([worth, total.ravel()])
            kept, worth = kept[top := _top(worth, count)], worth[top]
        parent, taken = np.divmod(kept, len(options))
        used, so_far = used[parent] | bits[taken], so_far[parent] + weight[options[taken]]
        for axis, body in step.closing:
            so_far += np.where(used >> axis & 1, 0.0, contest.log_none[body])
            used &= ~(1 << axis)
        trail.append((parent, options[taken] - families))
    chosen, rank = np.empty((len(used), len(trail)), np.intp), np.arange(len(used))
    for column, (parent, option) in reversed(list(enumerate(trail))):
        chosen[:, column], rank = option[rank], parent[rank]
    return [row[row >= 0] for row in chosen]


def best_options(contest: Contest, count: int, most: float = _COST_OF_A_SWEEP) -> list[Ints]:
    """The options of each of the best assignments."""
    if not len(contest.family):
        return [] if (contest.log_none == -np.inf).any() else [np.zeros(0, np.intp)]
    is_wanted = np.bincount(contest.body, minlength=contest.bodies) > 0
    if (contest.log_none[~is_wanted] == -np.inf).any():
        return []
    sweeps = [plain_sweep(contest, most)]
    if contest.is_pairs():
        sweeps.append(plain_sweep(contest.transposed(), min(most, sweeps[0].cost)))
    sweep = min(sweeps, key=lambda each: each.cost)
    if sweep.cost <= most:
        return _by_sweep(sweep, count)
    if count > MAX_BY_PROGRAMMING:
        raise InputError(
            f"--assignments {count:,} is past the limit of {MAX_BY_PROGRAMMING} for a large event"
        )
    return Programme(contest).ranked(count)


def check_count(count: int, bodies: int) -> None:
    if count * bodies > MAX_ROWS:
        raise InputError(
            f"--assignments {count:,} of {bodies:,} bodies is past the limit of {MAX_ROWS:,} rows"
        )


def best_assignments(problem: Problem, posed: Posed, joint: Joint, count: int) -> Ranking:
    contest = posed.contest
    if not (found := best_options(contest, count)):
        raise no_assignment()
    person = np.full((len(found), contest.bodies), NOBODY)
    person[:, list(problem.fixed)] = list(problem.fixed.values())
    options = np.concatenate(found)
    rank = np.repeat(np.arange(len(found)), list(map(len, found)))
    placements = ranges(contest.start[options], contest.size[options])
    person[np.repeat(rank, contest.size[options]), contest.body[placements]] = contest.person[
        placements
    ]
    log_lr = np.bincount(rank, contest.log_lr[options], len(found))
    log_weight = log_lr + np.where(person == NOBODY, contest.log_none, 0.0).sum(axis=1)
    order = np.argsort(-log_weight.round(10), kind="stable")
    posterior = np.minimum(np.exp(log_weight - joint.marginals.log_total), 1.0)
    return Ranking(person[order], log_lr[order] / LN10 + problem.given_fixed[1], posterior[order])
