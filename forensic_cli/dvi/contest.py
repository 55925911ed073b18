"""The sum over assignments, with names and genetics stripped away: families contest bodies.

Each family takes one of its options or stays empty, and no body is used twice. The weight of an
assignment is the product of the options' LRs, of `empty` for each family that takes none, and of
`none` for each body that is left. All weights here are natural logs.
"""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from forensic_cli.arrays import Bools, Floats, Ints
from forensic_cli.dvi.log_sums import leaders, log_less, log_sums
from forensic_cli.errors import InputError


class Edges(NamedTuple):
    """Each distinct family and body that some option joins. `of[placement]` is its edge."""

    family: Ints
    body: Ints
    of: Ints


class Marginals(NamedTuple):
    """The log posterior of each option, of each family being empty, and of each body being left.

    `log_total` is the weight of all assignments, or NaN if it is not known.
    """

    option: Floats
    empty: Floats
    none: Floats
    log_total: float = np.nan

    def insert(self, part: "Part", kept: Ints, found: "Marginals") -> None:
        """Enter what was `found` for a part of the `kept` options."""
        self.option[kept[part.options]] = found.option
        self.empty[part.families], self.none[part.bodies] = found.empty, found.none


class Part(NamedTuple):
    """Some options as a contest of their own, and what its numbers stand for in the whole."""

    contest: "Contest"
    options: Ints
    families: Ints
    bodies: Ints


def no_assignment() -> InputError:
    return InputError(
        "no assignment gives every body a listed person, so the list cannot be closed; "
        "raise --unlisted above 0"
    )


def _renumbered(numbers: Ints, count: int) -> tuple[Ints, Ints]:
    """The distinct numbers below `count`, and each one's place among them."""
    used = np.zeros(count, bool)
    used[numbers] = True
    return np.flatnonzero(used), (np.cumsum(used, dtype=np.int32) - 1)[numbers]


def ranges(starts: Ints, sizes: Ints) -> Ints:
    """The runs `start, start + 1, ...` of the given sizes, end to end."""
    runs: Ints = np.repeat(starts - (np.cumsum(sizes) - sizes), sizes) + np.arange(sizes.sum())
    return runs


@dataclass(frozen=True)
class Contest:
    """Option o belongs to `family[o]` and places `size[o]` bodies, the next so many of `body`.

    Each entry of `body`, with that of `person`, is called a placement. No option has LR 0.
    """

    family: Ints
    log_lr: Floats
    size: Ints
    body: Ints
    person: Ints
    log_empty: Floats
    log_none: Floats

    @property
    def families(self) -> int:
        return len(self.log_empty)

    @property
    def bodies(self) -> int:
        return len(self.log_none)

    @cached_property
    def start(self) -> Ints:
        return np.cumsum(self.size, dtype=np.int32) - self.size

    @cached_property
    def option(self) -> Ints:
        """The option of each placement."""
        return np.repeat(np.arange(len(self.size), dtype=np.int32), self.size)

    @property
    def member(self) -> Ints:
        """Tells the placements' people apart within a family, and is 0 in a family of one."""
        family, someone = self.family[self.option], np.zeros(self.families, self.person.dtype)
        someone[family] = self.person
        member: Ints = self.person - someone[family]
        return member

    @cached_property
    def edges(self) -> Edges:
        family = self.family[self.option]
        has_several = np.zeros(self.families, bool)
        has_several[family[self.member != 0]] = True
        # Only in a family of several people can two placements be on one edge.
        shared = np.flatnonzero(has_several[family])
        keys = family[shared].astype(np.int64) * self.bodies + self.body[shared]
        _, first, inverse = np.unique(keys, return_index=True, return_inverse=True)
        is_first = np.ones(len(family), bool)
        is_first[shared], is_first[shared[first]] = False, True
        of = np.cumsum(is_first, dtype=np.int32) - 1
        of[shared] = of[shared[first]][inverse]
        return Edges(family[is_first], self.body[is_first], of)

    def is_pairs(self) -> bool:
        return len(self.body) == len(self.family)

    def per_option(self, per_placement: Floats | Bools) -> Floats:
        if self.is_pairs():
            return per_placement.astype(float, copy=False)
        return np.bincount(self.option, per_placement, len(self.size)).astype(float, copy=False)

    def per_edge(self, log_weight: Floats) -> Floats:
        """The weight of the options of each edge's family that use its body."""
        if self.is_pairs() and len(self.edges.body) == len(self.body):
            return log_weight.copy()
        return log_sums(log_weight[self.option], self.edges.of, len(self.edges.body))

    def per_family(self, log_weight: Floats, log_empty: Floats) -> Floats:
        return np.logaddexp(log_empty, log_sums(log_weight, self.family, self.families))

    def holding(self, log_weight: Floats, log_empty: Floats) -> tuple[Floats, Floats]:
        """For each edge, the weight of its family's choices that use the body, and of the rest.

        A subtraction would lose the rest where the body is in the family's best option, so there
        it is summed.
        """
        edges, used = self.edges, self.per_edge(log_weight)
        spared = log_less(self.per_family(log_weight, log_empty)[edges.family], used)
        best = leaders(log_weight, self.family, self.families)
        for place in range(int(self.size[best].max(initial=0))):
            best = best[self.size[best] > place]
            edge = edges.of[self.start[best] + place]
            is_held, is_open = np.zeros(len(used), bool), np.zeros(self.families, bool)
            is_held[edge] = is_open[self.family[best]] = True
            counts = is_open[self.family]
            counts[self.option[is_held[edges.of]]] = False
            rest = log_sums(log_weight[counts], self.family[counts], self.families)
            spared[edge] = np.logaddexp(log_empty, rest)[self.family[best]]
        return used, spared

    def log_unfound(
        self, log_weight: Floats, log_empty: Floats, person: Ints, family_of: Ints
    ) -> Floats:
        """For each person, the weight of the family's choices that leave them out.

        `person` numbers the placements' people as `family_of` does.
        """
        sizes = np.bincount(family_of, minlength=self.families)
        order, rank = np.argsort(family_of, kind="stable"), np.empty(len(family_of), np.intp)
        rank[order] = np.arange(len(order)) - (np.cumsum(sizes) - sizes)[family_of[order]]
        unfound = log_empty[family_of]
        for place in range(sizes[sizes > 1].max(initial=0)):
            own = rank == place
            counts = (self.per_option(own[person]) == 0) & (sizes > place)[self.family]
            rest = log_sums(log_weight[counts], self.family[counts], self.families)
            unfound[own] = np.logaddexp(unfound[own], rest[family_of[own]])
        return unfound

    def take(self, options: Ints) -> "Contest":
        """With these options alone, and all the families and bodies."""
        size = self.size[options]
        placements = options if self.is_pairs() else ranges(self.start[options], size)
        own = self.family[options], self.log_lr[options], size
        placed = self.body[placements], self.person[placements]
        return Contest(*own, *placed, self.log_empty, self.log_none)

    def nothing_placed(self) -> Marginals:
        options = np.full(len(self.family), -np.inf)
        return Marginals(options, np.zeros(self.families), np.zeros(self.bodies))

    def part(self, options: Ints) -> Part:
        """With these options, and only the families and bodies that they concern."""
        taken = self.take(options)
        families, family = _renumbered(taken.family, self.families)
        bodies, body = _renumbered(taken.body, self.bodies)
        taken = replace(taken, log_empty=self.log_empty[families], log_none=self.log_none[bodies])
        return Part(replace(taken, family=family, body=body), options, families, bodies)

    def transposed(self) -> "Contest":
        """Bodies contest families. This is the same sum if every option is one pair."""
        return Contest(
            self.body,
            self.log_lr,
            self.size,
            self.family,
            self.member,
            self.log_none,
            self.log_empty,
        )
