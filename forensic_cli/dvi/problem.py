"""Pairs, a prior and the identifications already made, and the contest that they set."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from forensic_cli.arrays import Bools, Floats, Ints
from forensic_cli.dvi.contest import Contest
from forensic_cli.dvi.log_sums import ln
from forensic_cli.dvi.pairs import Pairs
from forensic_cli.dvi.placing import Question
from forensic_cli.dvi.pruning import log_claims
from forensic_cli.dvi.relatives import Search, search_together
from forensic_cli.errors import InputError
from forensic_cli.logs import LN10

# Past this many pairs, those with LR / w below 1e-8 / pairs never enter the contest.
_MANY_PAIRS, _EARLY_LOSS = 100_000, 1e-8


class Posed(NamedTuple):
    """A contest among those who are not fixed.

    `family_of[person]` is a family of the contest, and `incomplete` marks the families of which
    only the best options were found.
    """

    contest: Contest
    family_of: Ints
    incomplete: Bools


@dataclass(frozen=True)
class Problem:
    """`unlisted` is W, or None for the default. `fixed` gives some bodies' people, by index."""

    pairs: Pairs
    unlisted: float | None = None
    fixed: Mapping[int, int] = field(default_factory=dict)

    @property
    def others(self) -> float:
        """W: how many people who are not on the list a body might be."""
        return max(self.pairs.log10_lr.shape) if self.unlisted is None else self.unlisted

    @cached_property
    def log_none(self) -> Floats:
        """ln w = ln(W + Σ D) for each body, and 0 for one that is fixed."""
        log_none = ln(np.full(len(self.pairs.bodies), float(self.others)))
        for body, _, log10_d in self.pairs.likenesses:
            log_none[body] = np.logaddexp.reduce(log10_d * LN10, initial=log_none[body])
        log_none[list(self.fixed)] = 0.0
        return log_none

    @cached_property
    def _relatives(self) -> dict[int, tuple[list[int], list[tuple[int, int]]]]:
        """For each family with several missing: its open people, and its fixed (body, person)."""
        body_of = {person: body for body, person in self.fixed.items()}
        return {
            number: (
                [person for person in family.missing if person not in body_of],
                [(body_of[person], person) for person in family.missing if person in body_of],
            )
            for number, family in enumerate(self.pairs.placer.event.families)
            if len(family.missing) > 1
        } if self.pairs.placer else {}  # fmt: skip

    @cached_property
    def given_fixed(self) -> tuple[Floats, float]:
        """Each open pair's log10 LR given the fixed relatives, and that of all the fixed."""
        pairs = self.pairs
        if not self.fixed:
            return pairs.log10_lr, 0.0
        log10_lr, questions = pairs.log10_lr.copy(), []
        for family, (people, fixed) in self._relatives.items():
            bodies, placed = np.array([[body for body, _ in fixed]]), [p for _, p in fixed]
            for count, person in enumerate([*placed, *people]):
                if count and fixed:
                    questions.append(
                        Question(family, person, tuple(placed[:count]), bodies[:, :count])
                    )
        # Fewest placed first, so that an impossible placement is met before it is built upon.
        for count in sorted({len(question.placed) for question in questions}):
            asked = [question for question in questions if len(question.placed) == count]
            self._check_fixed(log10_lr)
            for number, _, scores in pairs.placer.answers(asked) if pairs.placer else ():
                person = asked[number].person
                other = 0.0 if pairs.log10_other is None else pairs.log10_other[:, person]
                log10_lr[:, person] = scores[0] + other
        total = self._check_fixed(log10_lr)
        log10_lr[list(self.fixed)] = log10_lr[:, list(self.fixed.values())] = -np.inf
        return log10_lr, total

    def _check_fixed(self, log10_lr: Floats) -> float:
        for body, person in self.fixed.items():
            if log10_lr[body, person] == -np.inf:
                alone = self.pairs.log10_lr[body, person] == -np.inf
                raise InputError(
                    f"--fix: {self.pairs.bodies[body]} cannot be {self.pairs.people[person]}, as "
                    f"the LR is 0{'' if alone else ' given the relatives who are fixed too'}"
                )
        return float(log10_lr[list(self.fixed), list(self.fixed.values())].sum())

    def _single_pairs(self, family_of: Ints, keep_all: bool) -> Contest:
        log10_lr = self.given_fixed[0].T
        least = np.full(len(self.log_none), -np.inf)
        if log10_lr.size > _MANY_PAIRS and not keep_all and self.others > 0:
            least = self.log_none / LN10 + np.log10(_EARLY_LOSS / log10_lr.size)
        person, body = (each.astype(np.int32) for each in np.nonzero(log10_lr > least))
        log_lr, size = log10_lr[person, body] * LN10, np.ones(len(body), np.int8)
        log_empty = np.zeros(len(family_of))
        return Contest(family_of[person], log_lr, size, body, person, log_empty, self.log_none)

    def _offers(self, singles: Contest, families: Sequence[Sequence[int]]) -> list[Floats]:
        """log10 of the most that each body is worth to each of these families."""
        # In a closed list a body's worth has no bound, so it is judged as if W were 1.
        log_none = np.maximum(self.log_none, 0.0)
        log_x = singles.log_lr - log_none[singles.body]
        strong = np.flatnonzero(log_x > np.log(1e-3))
        contest = replace(singles.take(strong), log_none=log_none)
        from_others, _, from_all = log_claims(contest)
        offers = []
        for people in families:
            claims, own = from_all.copy(), contest.edges.family == people[0]
            claims[contest.edges.body[own]] = from_others[own]
            offers.append(-(log_none + claims) / LN10)
        return offers

    def pose(
        self, advance: Callable[[float], None] = lambda share: None, keep_all: bool = False
    ) -> Posed:
        """With `keep_all`, no pair is left out for being weak."""
        pairs, log10_lr = self.pairs, self.given_fixed[0]
        # A family of the contest has the number of its first open person.
        family_of = np.arange(len(pairs.people), dtype=np.int32)
        related = {number: own for number, own in self._relatives.items() if len(own[0]) > 1}
        for people, _ in related.values():
            family_of[people] = people[0]
        singles = self._single_pairs(family_of, keep_all)
        incomplete = np.zeros(len(family_of), bool)
        if not related or pairs.placer is None:
            return Posed(singles, family_of, incomplete)

        offers = self._offers(singles, [people for people, _ in related.values()])
        searches = [
            Search(number, people, fixed, log10_lr.T[people], offer, self.others < 1, len(related))
            for (number, (people, fixed)), offer in zip(related.items(), offers, strict=True)
        ]
        search_together(searches, pairs.placer, pairs.log10_other, advance)
        parts = [(singles.family, singles.log_lr, singles.size, singles.body, singles.person)]
        for search in searches:
            family = family_of[search.people[0]]
            incomplete[family] = search.is_rough
            for members, (bodies, log10_joint) in search.found.items():
                count, people = len(bodies), [search.people[member] for member in members]
                size, person = np.full(count, len(members), np.int32), np.tile(people, count)
                body, log_lr = bodies.ravel().astype(np.int32), log10_joint * LN10
                parts.append((np.full(count, family), log_lr, size, body, person.astype(np.int32)))
        owner, log_lr, size, body, person = map(np.concatenate, zip(*parts, strict=True))
        contest = Contest(owner, log_lr, size, body, person, singles.log_empty, singles.log_none)
        return Posed(contest, family_of, incomplete)
