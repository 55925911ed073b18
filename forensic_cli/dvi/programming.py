"""The best assignments of a large contest, by integer programming."""

from functools import cached_property
from typing import Any

import numpy as np

from forensic_cli.arrays import Floats, Ints
from forensic_cli.dvi.contest import Contest

_FIRST_OPTIONS = 500
_TOLERANCE = 1e-6


class Programme:
    """Maximise Σ gain over options, with each family and body used at most once.

    A body that cannot be left adds so much gain that it is placed if it can be.
    """

    def __init__(self, contest: Contest) -> None:
        from scipy.sparse import csc_array

        self.contest, self.is_closed = contest, contest.log_none == -np.inf
        reach = (contest.bodies + 1) * (np.abs(contest.log_lr).max(initial=0.0) + 1)
        self.log_none = np.where(self.is_closed, -2 * reach, contest.log_none)
        self.gain = contest.log_lr - contest.per_option(self.log_none[contest.body])
        rows = np.concatenate([contest.body, contest.bodies + contest.family])
        columns = np.concatenate([contest.option, np.arange(len(self.gain), dtype=np.int32)])
        shape = contest.bodies + contest.families, len(self.gain)
        self.uses = csc_array((np.ones(len(rows)), (rows, columns)), shape)

    @cached_property
    def relaxed(self) -> tuple[Floats, float, Floats]:
        """How far below a bound on the gain any assignment with each option must stay; that bound;
        and each body's log offer.

        All come from the prices of the linear relaxation, solved over ever more of the options.
        """
        from scipy.optimize import linprog

        contest, price = self.contest, np.zeros(self.uses.shape[0])
        is_in = np.zeros(len(self.gain), bool)
        while True:
            excess = self.gain - price @ self.uses
            if not len(wanted := np.flatnonzero((excess > 1e-7) & ~is_in)):
                return -excess, float(price.sum()), -self.log_none - price[: contest.bodies]
            wanted = wanted[np.argsort(-excess[wanted], kind="stable")]
            for owner in (contest.family[wanted], contest.body[contest.start[wanted]]):
                order = np.argsort(owner, kind="stable")
                place = np.arange(len(order)) - np.searchsorted(owner[order], owner[order])
                is_in[wanted[order[place < 5]]] = True
            inside = np.flatnonzero(is_in)
            uses: Any = self.uses[:, inside]
            relaxed: Any = linprog(-self.gain[inside], uses, np.ones(len(price)))
            price = np.maximum(-relaxed.ineqlin.marginals, 0.0)

    def _best_among(self, options: Ints, count: int) -> list[Ints]:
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
        loss, bound, _ = self.relaxed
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
