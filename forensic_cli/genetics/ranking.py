"""The best hits of several lists, kept while a database streams by."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from forensic_cli.arrays import Floats, Ints
from forensic_cli.distribution.variable import LOG10_SAME, LOG10_TIE, run_starts


class Hits(NamedTuple):
    """Hit i is of the database's profile number `row[i]`, in list number `list[i]`."""

    list: Ints
    row: Ints
    log10_lr: Floats
    markers: Ints
    mismatches: Ints

    def take(self, hits: Ints) -> "Hits":
        return Hits(*(field[hits] for field in self))  # type: ignore[arg-type]

    def ranks(self) -> Ints:
        """From 1, for hits that are in order."""
        return np.arange(1, len(self.list) + 1) - np.searchsorted(self.list, self.list)


def _in_order(parts: Sequence[Hits]) -> Hits:
    """By list, best first. LRs that only rounding parts tie, and keep the database's order."""
    hits = Hits(*map(np.concatenate, zip(*parts, strict=True)))
    best_first = np.lexsort((-hits.log10_lr, hits.list))
    starts = np.diff(hits.list[best_first], prepend=-1) != 0
    starts[run_starts(-hits.log10_lr[best_first], LOG10_SAME)] = True
    return hits.take(best_first[np.lexsort((hits.row[best_first], np.cumsum(starts)))])


class Ranking:
    """`floor` is the log10 LR that a later profile must pass to enter each list."""

    def __init__(self, lists: int, top: int | None, log10_min_lr: float) -> None:
        self._top = top
        self.floor = np.full(lists, min(log10_min_lr - LOG10_TIE, np.finfo(float).max))
        none = np.empty(0, np.intp)
        self._parts = [Hits(none, none, np.empty(0), none, none)]
        self._waiting = 0

    def add(self, hits: Hits) -> None:
        self._parts.append(hits)
        self._waiting += len(hits.row)
        if self._top and 2 * self._waiting > len(self._parts[0].row):
            self.best()

    def best(self) -> Hits:
        """The hits so far, in order."""
        if len(self._parts) > 1:
            hits = _in_order(self._parts)
            if self._top:
                ranks = hits.ranks()
                self.floor[hits.list[ranks == self._top]] = hits.log10_lr[ranks == self._top]
                hits = hits.take(np.flatnonzero(ranks <= self._top))
            self._parts, self._waiting = [hits], 0
        return self._parts[0]

    def rows_from(self, start: int) -> list[int]:
        """The profiles, from number `start` on, that may yet be listed."""
        if self._top:
            self.best()
        return sorted({row for part in self._parts for row in part.row[part.row >= start].tolist()})
