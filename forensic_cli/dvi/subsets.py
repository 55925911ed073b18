"""Exact sums over assignments, by a sweep over the families that tracks which bodies are used.

The table has an axis of length 2 (free, used) for each tracked body. A body gets its axis at the
first family that wants it and is summed out after the last, so a dense n × n contest costs n² 2ⁿ
and a sparse one far less. A forward and a backward pass give every marginal.
"""

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np

from forensic_cli.arrays import Bools, Floats, Ints
from forensic_cli.dvi.contest import Contest, Marginals
from forensic_cli.dvi.log_sums import greatest, ln, log_sums

MOST_AXES = 22
MOST_CELLS = 6e7
# A call into numpy costs as much as this many cells.
_CALL = 1500
# Plain doubles have lost nothing that matters if the scaled total is above this.
_SAFE = 1e-200

Index = tuple[Any, ...]


class Arithmetic(NamedTuple):
    plus: np.ufunc
    times: np.ufunc
    zero: float
    one: float


PLAIN = Arithmetic(np.add, np.multiply, 0.0, 1.0)
LOGS = Arithmetic(np.logaddexp, np.add, -np.inf, 0.0)
BEST = Arithmetic(np.maximum, np.add, -np.inf, 0.0)


class Step(NamedTuple):
    """One family's turn. Its options that use the same tracked bodies are one choice.

    A move is a choice, with the cells where its bodies are free and those where they are used.
    `closing` gives the axis and the body of those that no later family wants.
    """

    family: int
    shape: tuple[int, ...]
    moves: list[tuple[int, Index, Index]]
    closing: list[tuple[int, int]]


def _order(wants: list[list[int]], bodies: int) -> Iterator[tuple[int, list[int], list[int]]]:
    """Each family with the bodies that it opens and closes, greedily keeping few open."""
    waiting: list[set[int]] = [set() for _ in range(bodies)]
    for family, wanted in enumerate(wants):
        for body in wanted:
            waiting[body].add(family)
    growth, is_open = np.array([float(len(wanted)) for wanted in wants]), [False] * bodies
    for _ in wants:
        family = int(growth.argmin())
        growth[family] = np.inf
        opening = [body for body in wants[family] if not is_open[body]]
        for body in opening:
            is_open[body] = True
            growth[list(waiting[body])] -= 1.001
        for body in wants[family]:
            waiting[body].remove(family)
            if len(waiting[body]) == 1:
                growth[next(iter(waiting[body]))] -= 1
        yield family, opening, [body for body in wants[family] if not waiting[body]]


def _along(axis: int, weights: tuple[float, float], axes: int) -> Floats:
    return np.array(weights).reshape([2 if each == axis else 1 for each in range(axes)])


def _corner(shape: tuple[int, ...]) -> Index:
    return (*map(slice, shape), ...)


class Sweep:
    """The plan for a contest's shape. Only the `tracked` bodies are kept from being used twice.

    `cost` is in cells, and infinite if the plan was given up. Choice f is that family f uses no
    tracked body, `choice[o]` is that of option o, and `bits[choice]` has its axes.
    """

    def __init__(self, contest: Contest, tracked: Bools, most: float = np.inf) -> None:
        self.contest, self.tracked, self.cost = contest, tracked, np.inf
        self.steps: list[Step] = []
        edges = contest.edges
        family, body = edges.family[tracked[edges.body]], edges.body[tracked[edges.body]]
        counts = np.bincount(family, minlength=contest.families)
        if counts.max(initial=0) > MOST_AXES or (len(body) + len(counts)) * _CALL > most:
            return
        by_family = body[np.argsort(family, kind="stable")]
        wants = [each.tolist() for each in np.split(by_family, np.cumsum(counts))[:-1]]
        axis, free = np.zeros(contest.bodies, np.int64), list(range(MOST_AXES))
        turns = []
        for turn, opening, closing in _order(wants, contest.bodies):
            if len(opening) > len(free):
                return
            axis[opening], free = free[: len(opening)], free[len(opening) :]
            turns.append((turn, set(range(MOST_AXES)).difference(free), closing))
            free = sorted([*free, *axis[closing].tolist()])
        if sum(2 ** len(live) for _, live, _ in turns) > MOST_CELLS:
            return
        self.axes = max((len(live) for _, live, _ in turns), default=0)
        bits = contest.per_option((tracked << axis)[contest.body].astype(float)).astype(np.int64)
        keys = np.concatenate([np.arange(len(counts)), contest.family + bits * len(counts)])
        distinct, choice = np.unique(keys, return_inverse=True)
        self.choice = choice[len(counts) :]
        self.bits, self.owner = np.divmod(distinct, max(1, len(counts)))
        choices = np.bincount(self.owner)
        self.cost = sum(float(choices[f]) * (2 ** len(live) + _CALL) for f, live, _ in turns)
        if self.cost <= most:
            self._lay_out(turns, axis)

    def _lay_out(self, turns: list[tuple[int, set[int], list[int]]], axis: Ints) -> None:
        def cells(bits: int, state: int) -> Index:
            return (*(state if bits >> a & 1 else slice(None) for a in range(self.axes)), ...)

        index = {bits: (cells(bits, 0), cells(bits, 1)) for bits in set(self.bits.tolist())}
        moves: list[list[tuple[int, Index, Index]]] = [[] for _ in turns]
        for choice, (family, bits) in enumerate(
            zip(self.owner.tolist(), self.bits.tolist(), strict=True)
        ):
            moves[family].append((choice, *index[bits]))
        for family, live, closing in turns:
            shape = tuple(2 if a in live else 1 for a in range(self.axes))
            ends = [(int(axis[body]), body) for body in closing]
            self.steps.append(Step(family, shape, moves[family], ends))

    def _forward(
        self, weights: Floats, none: Floats, math: Arithmetic
    ) -> tuple[float, list[tuple[Floats, Floats | None]]]:
        """The total, and the table before each step and, if it closes a body, after it."""
        table, tables = np.full([1] * self.axes, math.one), []
        for step in self.steps:
            before = table
            if table.shape != step.shape:
                before = np.full(step.shape, math.zero)
                before[_corner(table.shape)] = table
            table = np.full(step.shape, math.zero)
            for choice, free, used in step.moves:
                math.plus(table[used], math.times(before[free], weights[choice]), out=table[used])
            tables.append((before, table if step.closing else None))
            for axis, body in step.closing:
                left = math.times(table.take([0], axis), none[body])
                table = math.plus(left, table.take([1], axis))
        return table.item(), tables

    def backward(self, weights: Floats, none: Floats, math: Arithmetic) -> Iterator[Floats]:
        """For each step from the last, the weight of all that follows it, by the bodies used."""
        table = np.full([1] * self.axes, math.one)
        for number in reversed(range(len(self.steps))):
            step = self.steps[number]
            for axis, body in step.closing:
                table = math.times(table, _along(axis, (none[body], math.one), self.axes))
            yield table
            after, table = table, np.full(step.shape, math.zero)
            for choice, free, used in step.moves:
                math.plus(table[free], math.times(after[used], weights[choice]), out=table[free])
            earlier = self.steps[number - 1]
            shape = list(earlier.shape)
            for axis, _ in earlier.closing:
                shape[axis] = 1
            table = table[_corner(tuple(shape))]

    def _sums(
        self, weights: Floats, none: Floats, math: Arithmetic
    ) -> tuple[float, Floats, Floats]:
        """The total; for each choice, the total of all else; and that with each body left."""
        total, tables = self._forward(weights, none, math)
        around, left = np.full(len(weights), math.zero), np.full(len(none), math.zero)
        for step, ahead in zip(self.steps[::-1], self.backward(weights, none, math), strict=True):
            before, after = tables.pop()
            for choice, free, used in step.moves:
                around[choice] = math.plus.reduce(math.times(before[free], ahead[used]), None)
            if after is not None:
                both = math.times(after, ahead)
                for axis, body in step.closing:
                    left[body] = math.plus.reduce(both[(*[slice(None)] * axis, 0)], None)
        return total, around, left

    def marginals(self, log_weight: Floats, log_empty: Floats, log_none: Floats) -> Marginals:
        """Given each option's weight. `none` is of use, in and out, for tracked bodies alone."""
        contest, families = self.contest, len(log_empty)
        # Scaling bodies and families changes no posterior, and brings every weight to at most 1.
        share = (log_weight / contest.size)[contest.option]
        price = np.maximum(log_none, greatest(share, contest.body, contest.bodies))
        price = np.where(self.tracked & np.isfinite(price), price, 0.0)
        log_weight = log_weight - contest.per_option(price[contest.body])
        choices = log_sums(log_weight, self.choice, len(self.bits))
        choices[:families] = np.logaddexp(choices[:families], log_empty)
        scale = np.nan_to_num(greatest(choices, self.owner, families), neginf=0.0)
        choices, log_none = choices - scale[self.owner], np.where(self.tracked, log_none - price, 0)

        with np.errstate(over="ignore", invalid="ignore"):
            total, around, left = self._sums(np.exp(choices), np.exp(log_none), PLAIN)
        if _SAFE < total < 1 / _SAFE:
            total, around, left = float(np.log(total)), ln(around), ln(left)
        else:
            total, around, left = self._sums(choices, log_none, LOGS)
        divisor = total if total > -np.inf else 0.0
        around -= scale[self.owner] + divisor
        return Marginals(
            log_weight + around[self.choice],
            log_empty + around[:families],
            left - divisor,
            total + float(scale.sum() + price.sum()),
        )
