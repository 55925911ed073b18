"""The best assignments of a large contest, by linear and integer programming."""

from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from forensic_cli.arrays import Floats, Ints
from forensic_cli.dvi.contest import Contest

_FIRST_OPTIONS = 500
# Each round adds so many options for each family and body, of those within this of a profit.
_ADDED, _NEARLY = 5, 2.0
_TOLERANCE = 1e-6


class Relaxation(NamedTuple):
    """No assignment gains more than `bound`, less the `loss` of any of its options.

    `log_a` is each body's offer at the same prices, and `whole` the options of a best assignment
    if the relaxation happens to be one.
    """

    bound: float
    loss: Floats
    log_a: Floats
    whole: Ints | None
    is_impossible: bool


def _first_few(owner: Ints) -> Ints:
    order = np.argsort(owner, kind="stable")
    return order[np.arange(len(order)) - np.searchsorted(owner[order], owner[order]) < _ADDED]


class Programme:
    """Maximise Σ gain over options, with each family and body used at most once.

    A body that cannot be left adds so much gain that it is placed if it can be.
    """

    def __init__(self, contest: Contest) -> None:
        from scipy.sparse import csc_array

        self.contest, self._is_closed = contest, contest.log_none == -np.inf
        reach = (contest.bodies + 1) * (np.abs(contest.log_lr).max(initial=0.0) + 1)
        self._log_none = np.where(self._is_closed, -2 * reach, contest.log_none)
        self.gain = contest.log_lr - contest.per_option(self._log_none[contest.body])
        rows = np.concatenate([contest.body, contest.bodies + contest.family])
        columns = np.concatenate([contest.option, np.arange(len(self.gain), dtype=np.int32)])
        shape = contest.bodies + contest.families, len(self.gain)
        self._uses: Any = csc_array((np.ones(len(rows)), (rows, columns)), shape)

    @cached_property
    def relaxed(self) -> Relaxation:
        """Options may be taken in part. Those that would profit at the prices so far are added."""
        from scipy.optimize import linprog

        contest, price = self.contest, np.zeros(self._uses.shape[0])
        is_in, taken = np.zeros(len(self.gain), bool), np.zeros(len(self.gain))
        while ((loss := price @ self._uses - self.gain)[~is_in] < -_TOLERANCE / 10).any():
            wanted = np.flatnonzero((loss < _NEARLY) & ~is_in)
            # People without references tie for every body, and must not all pick the same few.
            jitter = np.random.default_rng(0).uniform(1, 1.000000001, len(wanted))
            wanted = wanted[np.argsort(loss[wanted] * jitter)]
            for owner in (contest.family[wanted], contest.body[contest.start[wanted]]):
                is_in[wanted[_first_few(owner)]] = True
            uses, room = self._uses[:, is_in], np.ones(len(price))
            found: Any = linprog(-self.gain[is_in], uses, room, method="highs-ipm")
            price, taken[is_in] = np.maximum(-found.ineqlin.marginals, 0.0), found.x
        is_whole = np.abs(taken - taken.round()).max() < _TOLERANCE
        is_left = (self._uses @ taken)[: contest.bodies] < 1 - _TOLERANCE
        log_a = -self._log_none - price[: contest.bodies]
        whole = np.flatnonzero(taken > 0.5) if is_whole else None
        return Relaxation(float(price.sum()), loss, log_a, whole, is_left[self._is_closed].any())

    def _best_among(self, options: Ints, count: int) -> list[Ints]:
        """The best assignments of these options, each found by forbidding those before it."""
        from scipy.optimize import Bounds, LinearConstraint, milp

        needed = np.concatenate([self._is_closed, np.zeros(self.contest.families)])
        rules = [LinearConstraint(self._uses[:, options], needed, 1)]
        placed = self.contest.take(options)
        log_none = np.where(self._is_closed, 0.0, placed.log_none)
        loss = placed.per_option(log_none[placed.body]) - placed.log_lr
        found: list[Ints] = []
        while len(found) < count:
            result = milp(
                loss,
                integrality=np.ones(len(loss), int),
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

    def ranked(self, count: int) -> list[Ints]:
        """The options of each of the best assignments, sought among ever more of the options."""
        bound, loss, _, whole, is_impossible = self.relaxed
        if is_impossible:
            return []
        if count == 1 and whole is not None:
            return [whole]
        order, size = (
            np.argsort(loss, kind="stable"),
            _FIRST_OPTIONS + 2 * int((loss < _TOLERANCE).sum()),
        )
        while True:
            found = self._best_among(np.sort(order[:size]), count)
            if size >= len(order):
                return found
            if len(found) < count:
                size *= 4
            elif (gap := bound - self.gain[found[-1]].sum()) <= loss[order[size]] + _TOLERANCE:
                return found
            else:
                size = min(4 * size, int((loss < gap).sum()))
