"""Traits recorded as categories: one alone (sex), or several that depend on each other."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, replace
from functools import cached_property, reduce

import numpy as np

from forensic_cli.arrays import Floats, Ints, log10
from forensic_cli.errors import InputError, listing, suggestion

NOT_RECORDED = -1
ROW_SUM_TOLERANCE = 1e-6

# P(recorded category | true category), as {true: {recorded: probability}}.
Confusion = Mapping[str, Mapping[str, float]]


def spelling_among(word: str, known: Collection[str]) -> str | None:
    """`word` itself if it is known, else the one known text that differs only in letter case."""
    if word in known:
        return word
    alike = [text for text in known if text.casefold() == word.casefold()]
    return alike[0] if len(alike) == 1 else None


@dataclass(frozen=True)
class Member:
    """One recorded column. `shares` maps each category to its share of the population."""

    name: str
    shares: Mapping[str, float]
    error: float | Confusion

    @cached_property
    def _positions(self) -> dict[str, int]:
        return {category: position for position, category in enumerate(self.shares)}

    def position(self, category: str) -> int:
        if (known := spelling_among(category, self.shares)) is None:
            raise InputError(
                f"the population of {self.name} has no {category}"
                f"{suggestion(category, self.shares)}; it has {listing(self.shares)}. "
                "A rare category can be listed there with weight 0 and a pseudocount"
            )
        return self._positions[known]

    def recorded_given(self, true: str) -> Floats:
        """P(each category is recorded | the true one).

        An error rate e falls on the other categories in proportion to their shares.
        """
        if isinstance(self.error, Mapping):
            return self._confusion_row(self.error, true)
        match, shares = self.position(true), np.array(list(self.shares.values()))
        chances: Floats = self.error * shares / np.delete(shares, match).sum()
        chances[match] = 1 - self.error
        return chances

    def _confusion_row(self, confusion: Confusion, true: str) -> Floats:
        if (known := spelling_among(true, confusion)) is None:
            raise InputError(
                f"the error matrix of {self.name} has no row for {true}; "
                f"its rows are {listing(confusion)}"
            )
        chances = np.zeros(len(self.shares))
        for recorded, chance in confusion[known].items():
            if chance > 0:
                chances[self.position(recorded)] += chance
        # The slack lets 0.999999, which is just within the tolerance, pass in spite of rounding.
        if abs(chances.sum() - 1) > ROW_SUM_TOLERANCE * (1 + 1e-9):
            raise InputError(
                f"in the error matrix of {self.name}, the probabilities for {known} "
                f"sum to {chances.sum():.9g}, not 1"
            )
        return chances


def shares_with_margins(weights: Floats) -> Floats:
    """Joint shares, with one more entry at the end of each axis: the sum over that axis.

    `NOT_RECORDED` indexes that entry, so a trait that a record lacks is summed over.
    """
    for axis in range(weights.ndim):
        weights = np.concatenate([weights, weights.sum(axis, keepdims=True)], axis)
    shares: Floats = weights / weights.flat[-1]
    return shares


@dataclass(frozen=True)
class CategoryTrait:
    """LR = Π P(a member's record | its true value) / the population's share of those records.

    `shares` is from `shares_with_margins`, with an axis for each member. `value` is the missing
    person's category for each member. One that is "" is unknown, and that member is summed over.
    """

    name: str
    members: tuple[Member, ...]
    shares: Floats
    value: tuple[str, ...] | None = None

    @property
    def columns(self) -> list[str]:
        return [member.name for member in self.members]

    @cached_property
    def _recorded_given_person(self) -> dict[int, Floats]:
        """For the axis of each member whose true value is known."""
        return {
            axis: self.members[axis].recorded_given(true)
            for axis, true in enumerate(self.value or ())
            if true
        }

    def outcomes(self) -> tuple[Floats, Floats]:
        """The chance of each complete record, for the missing person and for the population."""
        known = self._recorded_given_person
        cells = tuple(slice(-1) if axis in known else -1 for axis in range(len(self.members)))
        return reduce(np.multiply.outer, known.values(), np.ones(())), self.shares[cells]

    def log10_lr(self, records: Ints) -> Floats:
        """`records` has shape (records, members), and holds positions or `NOT_RECORDED`."""
        numerator = np.ones(len(records))
        cells = np.full_like(records, NOT_RECORDED)
        for axis, chances in self._recorded_given_person.items():
            cells[:, axis] = records[:, axis]
            numerator *= np.append(chances, 1.0)[records[:, axis]]
        return log10(numerator / self.shares[tuple(cells.T)])

    def with_error(self, rate: float, names: Collection[str]) -> "CategoryTrait":
        members = (replace(m, error=rate) if m.name in names else m for m in self.members)
        return replace(self, members=tuple(members))
