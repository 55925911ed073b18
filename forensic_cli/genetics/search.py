"""Ranks a database of any size against people or a family, in one pass."""

from collections.abc import Collection, Sequence
from typing import NamedTuple

import numpy as np

from forensic_cli.arrays import Bools, Floats, Ints, groups
from forensic_cli.errors import InputError, listing, suggestion, warn
from forensic_cli.genetics.alleles import NO_ALLELE
from forensic_cli.genetics.jobs import seen_alleles, table_spelling, warn_of_new_alleles
from forensic_cli.genetics.markers import Marker
from forensic_cli.genetics.pedigree import Pedigree, Sex
from forensic_cli.genetics.profiles import Profiles
from forensic_cli.genetics.ranking import Hits, Ranking
from forensic_cli.genetics.relationships import pair_comparison
from forensic_cli.genetics.search_cells import CellTable, Query
from forensic_cli.genetics.study import (
    at_markers,
    check_given,
    missing_cast,
    pair_cast,
    sexed_comparison,
)
from forensic_cli.names import marker_key

FAMILY = "missing"
_TOTALS_AT_A_TIME = 1 << 16
_LOOK_UPS_AT_A_TIME = 1 << 16
_DENSE_KEYS = 1 << 23
_LONG_DATABASE = 5000


class Question(NamedTuple):
    """What is searched for: a target and a relationship for each list, and their `queries`.

    `known` holds the targets or the family's references. Drop-out applies to the candidates
    in `dropout_in`, or to all if that is None. The database must hold the ids that are `awaited`.
    """

    lists: Sequence[tuple[str, str]]
    queries: Sequence[Query]
    known: Profiles
    dropout_in: Collection[str] | None = None
    awaited: Collection[str] = ()


def _drops(ids: Sequence[str], dropout_in: Collection[str] | None) -> Bools:
    return np.array([dropout_in is None or sample in dropout_in for sample in ids], bool)


def relatives_question(
    targets: Profiles,
    relationships: Sequence[tuple[str, Sequence[Marker]]],
    versus: str = "unrelated",
    dropout_in: Collection[str] | None = None,
) -> Question:
    """A list for each target and each relationship, which comes with its model of the markers."""
    markers = relationships[0][1]
    known, drops = at_markers(targets, markers)[:, :, None], _drops(targets.ids, dropout_in)
    queries, names = [], []
    for index, (name, own) in enumerate(relationships):
        comparison = sexed_comparison(pair_cast(pair_comparison(name, versus)), own)
        names.append(comparison.hp.pedigree.name)
        for rows in groups(drops):
            lists = rows * len(relationships) + index
            queries.append(
                Query(comparison._replace(candidate=1), own, known[rows], drops[rows[:1]], lists)
            )
    if len(set(names)) < len(names):
        raise InputError(f"--relationship names one twice: {listing(names)}")
    warn_of_new_alleles(markers, seen_alleles(known[:, :, 0], targets.alleles, markers))
    lists_of_targets = [(target, name) for target in targets.ids for name in names]
    awaited = set(dropout_in or ()) - set(targets.ids)
    return Question(lists_of_targets, queries, targets, dropout_in, awaited)


def family_question(
    pedigree: Pedigree,
    missing: str,
    given: Profiles,
    markers: Sequence[Marker],
    dropout_in: Collection[str] | None = None,
) -> Question:
    """One list. In `dropout_in`, the missing person's id stands for every candidate."""
    cast, drops = missing_cast(pedigree, missing, given), _drops(given.ids, dropout_in)
    comparison = sexed_comparison(cast, markers)
    check_given(cast.case._replace(drops=np.append(drops, True)[None]), markers)
    known = at_markers(given, markers).swapaxes(0, 1)[None]
    query = Query(comparison, markers, known, drops, np.zeros(1, np.intp))
    awaited = set(dropout_in or ()) - {missing, *given.ids}
    candidates = None if missing in (dropout_in or ()) else dropout_in
    return Question([(missing, FAMILY)], [query], given, candidates, awaited)


def _distinct_keys(keys: Ints, span: int) -> tuple[Ints, Ints, Ints]:
    """The distinct keys; and a slot for each of those and for every key, in an array to come."""
    if span > _DENSE_KEYS:
        used, slots = np.unique(keys, return_inverse=True)
        return used, np.arange(len(used)), slots.reshape(keys.shape)
    present = np.zeros(span, bool)
    present[keys.ravel()] = True
    used = np.flatnonzero(present)
    return used, used, keys


class Search:
    """Feed it the database a chunk at a time, and then ask for the `result`.

    `top` is the most rows of a list, or None for all.
    """

    def __init__(
        self,
        question: Question,
        top: int | None = 10,
        log10_min_lr: float = -np.inf,
        exclude_self: bool = False,
    ) -> None:
        self._question, self._markers = question, question.queries[0].markers
        self._table = CellTable(question.queries, question.known.alleles)
        self._ranking = Ranking(len(question.lists), top, log10_min_lr)
        self._own_lists: dict[str, list[int]] = {}
        for index, (target, _) in enumerate(question.lists if exclude_self else ()):
            self._own_lists.setdefault(target, []).append(index)
        self._unmet = set(question.awaited)
        self._found: list[set[str]] = [set() for _ in self._markers]
        self._ids: dict[int, str] = {}
        self._not_male = 0
        self.profiles = 0

    def _cells(self, chunk: Profiles) -> Ints:
        """The number of each profile's cell, with shape (markers that the chunk has, profiles)."""
        columns = {marker_key(name): column for column, name in enumerate(chunk.markers)}
        keys_of = (marker_key(marker.name) for marker in self._markers)
        shared = {index: columns[key] for index, key in enumerate(keys_of) if key in columns}
        base, drops = len(chunk.alleles) + 1, self._question.dropout_in
        shape = len(self._markers), base, base, 2
        keys = (chunk.genotypes[..., 0] * np.intp(base) + chunk.genotypes[..., 1]).T
        keys = keys[list(shared.values())]
        keys += (np.array(list(shared), np.intp)[:, None] * base + 1) * base + 1
        keys *= 2
        if drops is None:
            keys += 1
        else:
            keys += _drops(chunk.ids, drops)
        used, slots, keys = _distinct_keys(keys, int(np.prod(shape)))
        if not len(used):
            return keys
        found: Ints = np.column_stack(np.unravel_index(used, shape))
        found[:, 1:3] -= 1
        self._note_alleles(found, chunk.alleles)
        fill = self.profiles < _LONG_DATABASE <= self.profiles + len(chunk.ids)
        numbers = np.empty(slots[-1] + 1, np.intp)
        numbers[slots] = self._table.numbers(found, chunk.alleles, fill)
        return numbers.take(keys)

    def _note_alleles(self, found: Ints, alleles: Sequence[str]) -> None:
        pairs = np.concatenate([found[:, :2], found[:, [0, 2]]])
        for marker, allele in set(map(tuple, pairs[pairs[:, 1] != NO_ALLELE].tolist())):
            self._found[marker].add(table_spelling(self._markers[marker], alleles[allele]))

    def _count_not_male(self, chunk: Profiles) -> None:
        """Two alleles at an X marker are impossible under both hypotheses about a missing man."""
        pedigree, people = self._question.queries[0].comparison.hp
        if pedigree.sex(people[-1]) == Sex.MALE:
            calls = at_markers(chunk, [marker for marker in self._markers if marker.is_x()])
            two = (calls[..., 0] != calls[..., 1]) & (calls[..., 1] != NO_ALLELE)
            self._not_male += int(two.any(axis=1).sum())

    def _totals(self, cells: Ints) -> Floats:
        """log10 LR with shape (profiles, lists). It is NaN where an LR of 0 meets one of inf."""
        log10_lr = self._table.weights.log10_lr
        totals = np.empty((cells.shape[1], log10_lr.shape[1]))
        step = max(1, _LOOK_UPS_AT_A_TIME // (len(cells) * log10_lr.shape[1]))
        with np.errstate(invalid="ignore"):
            for start in range(0, len(totals), step):
                part = slice(start, start + step)
                log10_lr.take(cells[:, part], axis=0).sum(axis=0, out=totals[part])
        return totals

    def _rank(self, cells: Ints, first_row: int, ids: Sequence[str]) -> None:
        totals = self._totals(cells)
        for row, sample in enumerate(ids):
            if sample in self._own_lists:
                totals[row, self._own_lists[sample]] = -np.inf
        rows, lists = np.nonzero(totals > self._ranking.floor)
        if len(rows):
            weights, place = self._table.weights, (cells[:, rows], lists)
            compared, mismatches = weights.compared[place].sum(0), weights.mismatch[place].sum(0)
            hits = Hits(lists, first_row + rows, totals[rows, lists], compared, mismatches)
            self._ranking.add(hits.take(np.flatnonzero(compared)))

    def add(self, chunk: Profiles) -> None:
        cells, first_row = self._cells(chunk), self.profiles
        self._count_not_male(chunk)
        self._unmet = {sample for sample in self._unmet if sample not in chunk.ids}
        step = max(1, _TOTALS_AT_A_TIME // len(self._question.lists))
        for start in range(0, len(chunk.ids) if len(cells) else 0, step):
            part = slice(start, start + step)
            self._rank(
                cells[:, part], first_row + start, chunk.ids[part] if self._own_lists else ()
            )
        self.profiles += len(chunk.ids)
        rows = self._ranking.rows_from(first_row)
        ids = list(chunk.ids) if 20 * len(rows) > len(chunk.ids) else chunk.ids
        self._ids.update((row, ids[row - first_row]) for row in rows)

    def _warn(self) -> None:
        question = self._question
        for query in question.queries:
            known = query.known.swapaxes(1, 2).reshape(-1, len(self._markers), 2)
            warned = seen_alleles(known, question.known.alleles, self._markers)
            for found, alleles in zip(self._found, warned, strict=True):
                found.difference_update(alleles)
        warn_of_new_alleles(self._markers, list(map(list, self._found)))
        if self._not_male:
            warn(
                f"profiles with two alleles at an X marker are not listed, as "
                f"{question.lists[0][0]} is male; there are {self._not_male:,}"
            )
        if self.profiles and not self._table.weights.compared.any():
            warn("no marker is typed both in the database and in what it is searched for")

    def result(self) -> tuple[Hits, list[str]]:
        """The hits in order, and their ids."""
        if self._unmet:
            name = min(self._unmet)
            hint = suggestion(name, self._question.known.ids[:2000])
            raise InputError(f"--dropout-in: there is no profile {name}{hint}")
        self._warn()
        hits = self._ranking.best()
        return hits, [self._ids[row] for row in hits.row.tolist()]
