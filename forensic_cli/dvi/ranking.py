"""The K best assignments: by a sweep where that is cheap, and else by integer programming."""

from typing import Any, NamedTuple

import numpy as np

from forensic_cli.arrays import Floats, Ints
from forensic_cli.dvi.conclusions import NOBODY
from forensic_cli.dvi.contest import Contest, ranges
from forensic_cli.dvi.exact import plain_sweep, untracked_weights
from forensic_cli.dvi.joint import Joint, no_assignment
from forensic_cli.dvi.log_sums import LN10, greatest
from forensic_cli.dvi.problem import Posed, Problem
from forensic_cli.dvi.subsets import BEST, Sweep
from forensic_cli.errors import InputError

MAX_ROWS = 10_000_000
MAX_BY_PROGRAMMING = 100
_COST_OF_A_SWEEP = 3e8
_CELLS_AT_A_TIME = 1 << 22
_FIRST_OPTIONS = 500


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


class _Programme:
    """Maximise Σ gain over options, with each family and body used at most once.

    A body that cannot be left adds so much gain that it is placed if it can be.
    """

    def __init__(self, contest: Contest) -> None:
        from scipy.sparse import csc_array

        self.contest, self.is_closed = contest, contest.log_none == -np.inf
        reach = (contest.bodies + 1) * (np.abs(contest.log_lr).max(initial=0.0) + 1)
        log_none = np.where(self.is_closed, -2 * reach, contest.log_none)
        self.gain = contest.log_lr - contest.per_option(log_none[contest.body])
        rows = np.concatenate([contest.body, contest.bodies + contest.family])
        columns = np.concatenate([contest.option, np.arange(len(self.gain), dtype=np.int32)])
        shape = contest.bodies + contest.families, len(self.gain)
        self.uses = csc_array((np.ones(len(rows)), (rows, columns)), shape)

    def losses(self) -> tuple[Floats, float]:
        """A bound on any assignment's gain, and how far below it one with each option must stay.

        Both come from the prices of the linear relaxation, solved over ever more of the options.
        """
        from scipy.optimize import linprog

        contest, price = self.contest, np.zeros(self.uses.shape[0])
        is_in = np.zeros(len(self.gain), bool)
        while True:
            excess = self.gain - price @ self.uses
            if not len(wanted := np.flatnonzero((excess > 1e-7) & ~is_in)):
                return -excess, float(price.sum())
            wanted = wanted[np.argsort(-excess[wanted], kind="stable")]
            for owner in (contest.family[wanted], contest.body[contest.start[wanted]]):
                order = np.argsort(owner, kind="stable")
                place = np.arange(len(order)) - np.searchsorted(owner[order], owner[order])
                is_in[wanted[order[place < 5]]] = True
            inside = np.flatnonzero(is_in)
            relaxed: Any = linprog(-self.gain[inside], self.uses[:, inside], np.ones(len(price)))
            price = np.maximum(-relaxed.ineqlin.marginals, 0.0)

    def best(self, options: Ints, count: int) -> list[Ints]:
        """The best assignments of these options, each found by forbidding those before it."""
        from scipy.optimize import Bounds, LinearConstraint, milp

        needed = np.concatenate([self.is_closed, np.zeros(self.contest.families)])
        rules = [LinearConstraint(self.uses[:, options], needed, 1)]
        placed = self.contest.take(options)
        log_none = np.where(self.is_closed, 0.0, placed.log_none)
        loss = placed.per_option(log_none[placed.body]) - placed.log_lr
        found: list[Ints] = []
        while len(found) < count:
            result = milp(
                loss,
                integrality=1,
                bounds=Bounds(0, 1),
                constraints=rules,
                options={"mip_rel_gap": 0.0, "presolve": False},
            )
            if result.x is None:
                break
            is_taken = result.x > 0.5
            found.append(options[is_taken])
            rules.append(LinearConstraint(np.where(is_taken, 1, -1), ub=is_taken.sum() - 1))
        return found


def _by_programming(contest: Contest, count: int) -> list[Ints]:
    if count > MAX_BY_PROGRAMMING:
        raise InputError(
            f"--assignments {count:,} is past the limit of {MAX_BY_PROGRAMMING} for a large event"
        )
    programme = _Programme(contest)
    loss, bound = programme.losses()
    order, size = np.argsort(loss, kind="stable"), _FIRST_OPTIONS + 2 * int((loss < 1e-6).sum())
    while True:
        found = programme.best(np.sort(order[:size]), count)
        if size >= len(order):
            return found
        if len(found) < count:
            size *= 4
        elif (gap := bound - programme.gain[found[-1]].sum()) <= loss[order[size]] + 1e-6:
            return found
        else:
            size = min(4 * size, int((loss < gap).sum()))


def best_options(contest: Contest, count: int, most: float = _COST_OF_A_SWEEP) -> list[Ints]:
    """The options of each of the best assignments."""
    is_wanted = np.bincount(contest.body, minlength=contest.bodies) > 0
    if (contest.log_none[~is_wanted] == -np.inf).any():
        return []
    sweeps = [plain_sweep(contest, most)]
    if contest.is_pairs():
        sweeps.append(plain_sweep(contest.transposed(), min(most, sweeps[0].cost)))
    sweep = min(sweeps, key=lambda each: each.cost)
    return _by_sweep(sweep, count) if sweep.cost <= most else _by_programming(contest, count)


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
    person[np.repeat(rank, contest.size[options]), contest.body[placements]] = posed.person[
        placements
    ]
    log_lr = np.bincount(rank, contest.log_lr[options], len(found))
    log_weight = log_lr + np.where(person == NOBODY, contest.log_none, 0.0).sum(axis=1)
    order = np.argsort(-log_weight.round(10), kind="stable")
    posterior = np.minimum(np.exp(log_weight - joint.marginals.log_total), 1.0)
    return Ranking(person[order], log_lr[order] / LN10 + problem.given_fixed[1], posterior[order])
