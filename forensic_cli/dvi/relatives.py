"""The options of a family with several missing, whose LR is no product of its pairs' LRs.

Options grow by one member at a time, and an LR is the product of its steps. There are three ways
to search, and a family takes the first that it can afford:

1. Every option.
2. Those whose LR, and each step's, reaches 1e-9. The truth fails such a test with probability at
   most 1e-9. Nor is an option weighed if one or two of its placements have failed.
3. The best of those that the other families' claims on the bodies leave worth 1e-6. Only this
   makes a result approximate.
"""

import math
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

import numpy as np

from forensic_cli.arrays import Bools, Floats, Ints, distinct_rows
from forensic_cli.dvi.log_sums import greatest
from forensic_cli.dvi.placing import Placer, Question
from forensic_cli.errors import InputError

_LOG10_CUT, _LOG10_CLOSED_CUT, _LOG10_ROUGH_CUT = -9.0, -15.0, -6.0
# Each budget is for the whole event, and a family has a share of it or else the least.
_EVERY_OPTION, _LEAST_EVERY_OPTION, _EVERY_OPTION_MEMBERS = 20_000, 300, 6
_TRIALS, _LEAST_TRIALS = 2_000_000, 20_000
_OPTIONS, _LEAST_OPTIONS = 100_000, 1_000
_EXTENDED, _LEAST_EXTENDED = 30_000, 300
_MOST_SETS = 256
_MANY_BODIES, _LOG10_ORDER_CUT = 4, -3.5
# One family's options may hold so many bodies between them, which takes up to 2 GB.
MAX_PLACEMENTS = 20_000_000

Members = tuple[int, ...]


class Options(NamedTuple):
    """Ways to place some members of a family: `bodies` is (options, members)."""

    bodies: Ints
    log10_lr: Floats

    def take(self, rows: Ints | Bools | slice) -> "Options":
        return Options(self.bodies[rows], self.log10_lr[rows])


class Search:
    """One family's search. `single[member, body]` is the log10 LR given the `fixed` placements.

    `log10_offer` is what each body is worth at most, in view of its `none` and other families.
    `found` is by set of members, as indices into `people`, and `is_rough` tells way 3.
    """

    def __init__(
        self,
        family: int,
        people: Sequence[int],
        fixed: Sequence[tuple[int, int]],
        single: Floats,
        log10_offer: Floats,
        is_closed: bool,
        searches: int,
    ) -> None:
        self.family, self._fixed, self._offer, self._searches = family, fixed, log10_offer, searches
        bodies, members = int(np.isfinite(single).any(axis=0).sum()), len(people)
        every = sum(math.comb(members, k) * math.perm(bodies, k) for k in range(members + 1))
        is_small = members <= _EVERY_OPTION_MEMBERS and every <= max(
            _LEAST_EVERY_OPTION, _EVERY_OPTION // searches
        )
        self._cut = -np.inf if is_small else _LOG10_CLOSED_CUT if is_closed else _LOG10_CUT
        order = np.argsort((single > self._cut).sum(axis=1), kind="stable")
        self.people, self._single = [people[member] for member in order], single[order]
        self.is_rough = self._in_any_order = False
        self.found: dict[Members, Options] = {}
        self._latest: dict[Members, Options] = {}
        self._parts: dict[Members, list[Options]] = {}
        for member, log10_lr in enumerate(self._single):
            fitting = np.flatnonzero(log10_lr > self._cut)
            self._latest[member,] = Options(fitting[:, None], log10_lr[fitting])

    def _worth(self, options: Options) -> Floats:
        worth: Floats = options.log10_lr + self._offer[options.bodies].sum(axis=1)
        return worth

    def _best(self, options: Options, most: int) -> Options:
        """Ties go by the bodies alone, so that siblings who cannot be told apart fare alike.

        Many bodies have more orders than there is room for, and to keep only some would be to
        guess who is who. So an option that is kept brings the other likely orders of its bodies.
        """
        if len(options.bodies) <= most:
            return options
        bodies, worth = np.sort(options.bodies, axis=1), self._worth(options)
        kept = np.lexsort((*bodies.T, -worth.round(9)))[:most]
        if bodies.shape[1] < _MANY_BODIES:
            return options.take(kept)
        first, group = distinct_rows(bodies)
        best = greatest(worth[kept], group[kept], len(first))[group]
        is_kept = (best > -np.inf) & (worth > best + _LOG10_ORDER_CUT)
        is_kept[kept] = True
        return options.take(is_kept)

    def _next_members(self, members: Members) -> list[int]:
        first = 0 if self._in_any_order else members[-1] + 1
        return [member for member in range(first, len(self.people)) if member not in members]

    def _candidates(self, member: int) -> Bools:
        least = _LOG10_CUT - self._offer if self.is_rough else self._cut
        is_candidate: Bools = self._single[member] > least
        return is_candidate

    def sizes(self) -> list[int]:
        """Turn rough if need be, and say how many options of each set wait to be extended."""
        waiting = {s: o for s, o in self._latest.items() if self._next_members(s) and len(o.bodies)}
        candidates = [int(self._candidates(m).sum()) for m in range(len(self.people))]
        trials = sum(
            len(options.bodies) * candidates[member]
            for members, options in waiting.items()
            for member in self._next_members(members)
        )
        if not self.is_rough and trials > max(_LEAST_TRIALS, _TRIALS // self._searches):
            self.is_rough = True
            for members, options in self._latest.items():
                self._latest[members] = options.take(self._worth(options) > _LOG10_ROUGH_CUT)
        return [len(self._latest[members].bodies) for members in waiting]

    def _narrow(self, beam: int) -> None:
        """Where some options cannot be extended, an order of members would favour one sibling."""
        latest = {members: options for members, options in self._latest.items() if len(options[0])}
        waiting = [len(latest[members].bodies) for members in latest if self._next_members(members)]
        if len(waiting) > _MOST_SETS or max(waiting, default=0) > beam:
            self.is_rough = self._in_any_order = True
        if self._in_any_order:
            best = {s: round(float(self._worth(options).max()), 9) for s, options in latest.items()}
            most = max(len(self.people), _MOST_SETS // len(self.people))
            least = min(sorted(best.values(), reverse=True)[:most], default=0.0)
            latest = {s: self._best(latest[s], beam) for s in latest if best[s] >= least}
        self._latest = latest

    def _allowed(self, members: Members, bodies: Ints, member: int) -> Bools:
        """Which body may join each of some options as the `member`."""
        allowed = np.tile(self._candidates(member), (len(bodies), 1))
        allowed[np.arange(len(bodies))[:, None], bodies] = False
        if len(members) > 1 and not self._in_any_order:
            count = allowed.shape[1]
            for other, placed in zip(members, bodies.T, strict=True):
                if (pairs := self.found.get((other, member))) is None:
                    return allowed & False
                row, body = np.nonzero(allowed)
                allowed[row, body] = np.isin(placed[row] * count + body, pairs.bodies @ [count, 1])
        return allowed

    def questions(self, beam: int) -> Iterator[tuple[Question, Members, Options, int]]:
        self._narrow(beam)
        fixed_bodies, fixed_people = np.array(self._fixed, np.intp).reshape(-1, 2).T
        for members, options in self._latest.items():
            for member in self._next_members(members):
                allowed = self._allowed(members, options.bodies, member)
                parents = options.take(np.flatnonzero(allowed.any(axis=1)))
                if len(parents.bodies):
                    placed = (*fixed_people.tolist(), *(self.people[each] for each in members))
                    before = np.tile(fixed_bodies, (len(parents.bodies), 1))
                    bodies = np.column_stack([before, parents.bodies])
                    question = Question(self.family, self.people[member], placed, bodies)
                    yield question, members, parents, member

    def extend(self, members: Members, parents: Options, member: int, step: Floats) -> None:
        """Keep the worthy of the options that a `step`, (parents, bodies), makes."""
        before, single, cut = parents.log10_lr, self._single[member], self._cut
        gain = step
        if self.is_rough:
            before, single, cut = self._worth(parents), single + self._offer, _LOG10_ROUGH_CUT
            gain = step + self._offer
        to_beat = np.maximum(np.maximum(before, 0.0)[:, None], single)
        worthy = before[:, None] + gain > to_beat + cut
        row, body = np.nonzero(worthy & self._allowed(members, parents.bodies, member))
        bodies = np.column_stack([parents.bodies[row], body])[:, np.argsort([*members, member])]
        options = Options(bodies, parents.log10_lr[row] + step[row, body])
        self._parts.setdefault(tuple(sorted([*members, member])), []).append(self._capped(options))

    def _capped(self, options: Options) -> Options:
        most = max(_LEAST_OPTIONS, _OPTIONS // self._searches)
        return self._best(options, most) if self.is_rough else options

    def finish_round(self) -> None:
        self._latest = {}
        for members, parts in self._parts.items():
            options = Options(*map(np.concatenate, zip(*parts, strict=True)))
            if self._in_any_order:
                options = options.take(distinct_rows(options.bodies)[0])
            if len(options.bodies):
                self._latest[members] = self._capped(options)
        self.found |= self._latest
        self._parts = {}


def _beam(sizes: Sequence[int]) -> int:
    """The most options of one set that can be extended, if all sets share the budget."""
    left = _EXTENDED
    for number, size in enumerate(sorted(sizes)):
        if size > (share := left // (len(sizes) - number)):
            return max(_LEAST_EXTENDED, share)
        left -= size
    return _EXTENDED


def search_together(
    searches: Sequence[Search],
    placer: Placer,
    log10_other: Floats | None,
    advance: Callable[[float], None] = lambda share: None,
) -> None:
    """Run the searches in step, so that families of one shape share the engine's passes."""
    rounds = max((len(search.people) for search in searches), default=1) - 1
    for _ in range(rounds):
        beam = _beam([size for search in searches for size in search.sizes()])
        asked = [(search, *each) for search in searches for each in search.questions(beam)]
        work = sum(len(question.bodies) for _, question, *_ in asked)
        for number, rows, step in placer.answers([question for _, question, *_ in asked]):
            search, question, members, parents, member = asked[number]
            if log10_other is not None:
                step += log10_other[:, question.person]
            search.extend(members, parents.take(rows), member, step)
            advance(len(step) / work / rounds)
        for search in searches:
            search.finish_round()
            if sum(options.bodies.size for options in search.found.values()) > MAX_PLACEMENTS:
                raise InputError(
                    f"the {len(search.people)} missing of the family "
                    f"{placer.event.families[search.family].name} are past the limit of "
                    f"{MAX_PLACEMENTS:,} placements; tell some apart by sex, --evidence or --fix, "
                    "or weigh them as if unrelated with --as-pairs"
                )
