"""The LR of each distinct cell of a database, for every list of a search.

A cell is a marker and a call. It goes through the same code as a case of `lr kinship`, once, when
it is first met. A profile's weight is then a sum of look-ups.
"""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from forensic_cli.arrays import Bools, Floats, Ints, distinct_rows, groups
from forensic_cli.errors import InputError
from forensic_cli.genetics.alleles import NO_ALLELE
from forensic_cli.genetics.call_tables import all_calls
from forensic_cli.genetics.jobs import make_jobs
from forensic_cli.genetics.marker_lrs import marker_lrs
from forensic_cli.genetics.markers import Marker
from forensic_cli.genetics.relationships import Comparison

MAX_LOOK_UPS = 1 << 28
_JOBS_AT_A_TIME = 1 << 15

# A marker's index, its two alleles (the greater index first), and whether drop-out applies.
Cell = tuple[int, int, int, bool]


class Query(NamedTuple):
    """Lists that share their hypotheses and model. The candidate is the comparison's last profile.

    `known` is (lists, markers, other profiles, 2), and `drops` says where drop-out applies among
    those profiles. `lists` gives each list's place in the result.
    """

    comparison: Comparison
    markers: Sequence[Marker]
    known: Ints
    drops: Bools
    lists: Ints


class Weights(NamedTuple):
    """Arrays of (cells, lists). A cell that is not `compared` has LR 1 and no mismatch."""

    log10_lr: Floats
    compared: Bools
    mismatch: Bools


def _blank(cells: int, lists: int) -> Weights:
    size = cells, lists
    return Weights(np.zeros(size), np.zeros(size, bool), np.zeros(size, bool))


def _layers(counts: Ints) -> Iterator[tuple[slice, Ints]]:
    """Cut ragged columns of these lengths into rectangles: the rows, and the columns with any."""
    start = 0
    while len(columns := np.flatnonzero(counts > start)):
        stop = min(start + max(1, _JOBS_AT_A_TIME // len(columns)), int(counts.max()))
        yield slice(start, stop), columns
        start = stop


def _weigh_jobs(
    query: Query, alleles: Sequence[str], jobs: Sequence[Ints], drops: bool
) -> list[tuple[Floats, Bools]]:
    """log10 LR and mismatch for each marker's `jobs`, of shape (jobs, profiles, 2)."""
    counts = np.array(list(map(len, jobs)))
    results = [(np.empty(count), np.empty(count, bool)) for count in counts.tolist()]
    for rows, columns in _layers(counts):
        cases = np.arange(rows.start, rows.stop)
        genotypes = np.stack([jobs[c].take(cases, axis=0, mode="clip") for c in columns], axis=1)
        markers = [query.markers[column] for column in columns.tolist()]
        where = np.tile([*query.drops, drops], (len(cases), 1))
        lrs = marker_lrs(query.comparison, make_jobs(genotypes, where, alleles, markers), markers)
        for index, column in enumerate(columns.tolist()):
            for whole, piece in zip(results[column], (lrs.log10_lr, lrs.mismatch), strict=True):
                whole[rows] = piece[: len(whole[rows]), index]
    return results


def _weigh(query: Query, alleles: Sequence[str], cells: Ints, into: Weights, rows: Ints) -> None:
    """Fill the `rows` of these typed cells, in all or none of which drop-out applies."""
    jobs = [np.empty((0, query.known.shape[2] + 1, 2), np.intp)] * len(query.markers)
    places = {}
    for own in groups(cells[:, 0]):
        marker = int(cells[own[0], 0])
        typed = np.flatnonzero((query.known[:, marker] != NO_ALLELE).any(axis=(1, 2)))
        first, kind = distinct_rows(query.known[typed, marker])
        known = query.known[typed[first], marker].repeat(len(own), axis=0)
        candidates = np.tile(cells[own, 1:3], (len(first), 1))
        jobs[marker] = np.concatenate([known, candidates[:, None]], axis=1)
        job = kind * len(own) + np.arange(len(own))[:, None]
        places[marker] = np.ix_(rows[own], query.lists[typed]), job
    results = _weigh_jobs(query, alleles, jobs, bool(cells[0, 3]))
    for marker, (place, job) in places.items():
        log10_lr, mismatch = results[marker]
        # What neither hypothesis can explain is no hit.
        into.log10_lr[place] = np.where(np.isnan(log10_lr), -np.inf, log10_lr)[job]
        into.compared[place], into.mismatch[place] = True, mismatch[job]


class CellTable:
    """The cells met so far, and their `weights`. `alleles` starts as the queries' vocabulary."""

    def __init__(self, queries: Sequence[Query], alleles: Sequence[str]) -> None:
        self._queries = queries
        self._alleles = {allele: index for index, allele in enumerate(alleles)}
        self._cells: dict[Cell, int] = {}
        self.weights = _blank(0, sum(len(query.lists) for query in queries))

    def _cells_of(self, found: Ints, alleles: Sequence[str]) -> list[Cell]:
        """From rows of marker, two indices into `alleles`, and drop-out."""
        own = [self._alleles.setdefault(allele, len(self._alleles)) for allele in alleles]
        calls = np.array([*own, NO_ALLELE])[found[:, 1:3]]
        columns = found[:, 0], calls.max(axis=1), calls.min(axis=1), found[:, 3] > 0
        return list(zip(*(column.tolist() for column in columns), strict=True))

    def _usual_cells(self, drops: bool) -> list[Cell]:
        """Every call of the markers that one table serves, as they change no frequency."""
        names, cells = list(self._alleles), []
        for index, marker in enumerate(self._queries[0].markers):
            known = {a for query in self._queries for a in query.known[:, index].ravel().tolist()}
            seen = [*marker.table, *(names[allele] for allele in known - {NO_ALLELE})]
            if len(marker.table) <= 100 and marker.frequencies(seen) is marker.table:
                calls = all_calls(len(marker.table))
                found = np.insert(calls, [0, 2], [index, drops], axis=1)
                cells += self._cells_of(found, list(marker.table))
        return cells

    def _add(self, wanted: Sequence[Cell]) -> None:
        if not (new := [cell for cell in dict.fromkeys(wanted) if cell not in self._cells]):
            return
        old, lists = self.weights.log10_lr.shape
        if (old + len(new)) * lists > MAX_LOOK_UPS:
            raise InputError(
                f"{lists:,} lists against {old + len(new):,} distinct genotypes pass the limit of "
                f"{MAX_LOOK_UPS:,} LRs; search for fewer targets at a time"
            )
        self._cells.update(zip(new, range(old, old + len(new)), strict=True))
        cells, added = np.array(new), _blank(len(new), lists)
        typed = np.flatnonzero(cells[:, 1] != NO_ALLELE)
        for alike in groups(cells[typed, 3]):
            for query in self._queries:
                _weigh(query, list(self._alleles), cells[typed[alike]], added, typed[alike])
        self.weights = Weights._make(map(np.concatenate, zip(self.weights, added, strict=True)))

    def numbers(self, found: Ints, alleles: Sequence[str], fill: bool = False) -> Ints:
        """The row in `weights` of each cell: a marker, two indices into `alleles`, and drop-out.

        `fill` weighs the usual cells as well, which spares a long database many short calls.
        """
        cells = self._cells_of(found, alleles)
        self._add(cells + self._usual_cells(bool(found[0, 3])) if fill else cells)
        return np.fromiter(map(self._cells.__getitem__, cells), np.intp, len(cells))
