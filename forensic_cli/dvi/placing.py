"""The LR of placing each body as a missing person, given those who are placed already.

    LR = P(references, placed bodies, body as the person) / P(references, placed bodies, body as
    an unrelated founder)

One pass of the pedigree engine gives this for every call of a marker, so all bodies are weighed
by looking their calls up. Questions about pedigrees of one shape share a pass.
"""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from forensic_cli.arrays import Bools, Floats, Ints, distinct_rows, log10
from forensic_cli.dvi.event import Event, Typed
from forensic_cli.errors import InputError
from forensic_cli.genetics.call_tables import CallTable, all_calls
from forensic_cli.genetics.pedigree import Pedigree, Person
from forensic_cli.genetics.typings import Hypothesis, Typings

_CELLS_IN_A_PASS = 1 << 23
_CELLS_IN_AN_ANSWER = 1 << 22
_CELLS_IN_THE_CACHE = 1 << 16
# A marker that tells nothing has LR 1 exactly, though its two sums ran in different orders.
_ROUNDING = 5e-15

# Each observed profile's person, and each person's parents, with people numbered as they are met.
Shape = tuple[tuple[int, ...], tuple[tuple[int, ...], ...]]
ONE_PERSON_TWICE: Shape = (0, 0), ((),)


class Question(NamedTuple):
    """Who is `person`, if the `placed` people are the bodies of one row of `bodies`?"""

    family: int
    person: int
    placed: tuple[int, ...] = ()
    bodies: Ints = np.zeros((1, 0), np.intp)


def _shape(pedigree: Pedigree, observed: Sequence[str]) -> Shape:
    queue = list(dict.fromkeys(map(pedigree.genome, observed)))
    parents = []
    for name in queue:
        own = [pedigree.genome(parent) for parent in pedigree.people[name][:2] if parent]
        queue += [parent for parent in own if parent not in queue]
        parents.append(tuple(map(queue.index, own)))
    return tuple(queue.index(pedigree.genome(name)) for name in observed), tuple(parents)


def _siblings(shape: Shape) -> list[list[int]]:
    """Groups of profiles, before the last, that can change places: childless full siblings'."""
    observed, parents = shape
    groups: dict[tuple[int, ...], list[int]] = {}
    for column, person in enumerate(observed[:-1]):
        if observed.count(person) == 1 and not any(person in own for own in parents):
            groups.setdefault(parents[person], []).append(column)
    return [columns for columns in groups.values() if len(columns) > 1]


class CallRatios:
    """Tables of log10 LR by the call of one more profile, which is the last of a shape."""

    def __init__(self, event: Event) -> None:
        self._loci = event.loci
        self._calls = all_calls(max(len(locus.freq) for locus in event.loci))
        self._dropout = np.array([locus.model.dropout for locus in event.loci])
        self._has_theta = any(locus.model.theta for locus in event.loci)
        self._founder: dict[bool, Floats] = {}
        self.width = len(self._calls)

    def _table(self, hypothesis: Hypothesis, locus: Ints, calls: Ints, drops: Bools) -> Floats:
        """P(each call | the other profiles), which is NaN where those are impossible."""
        calls = self._calls[np.pad(calls, ((0, 0), (0, 1)))]
        typings = Typings(self._loci, locus, calls, self._dropout[locus, None] * drops)
        table, log10_scale = CallTable(hypothesis, typings, [calls.shape[1] - 1]).scaled()
        is_possible = (table[:, 0] > 0) & (log10_scale > -np.inf)
        table /= np.where(is_possible, table[:, 0], np.nan)[:, None]
        return table

    def ratios(self, shape: Shape, locus: Ints, calls: Ints, drops: Bools, drop: bool) -> Floats:
        """The LR, not its log, with shape (jobs, calls). The jobs must cover the widest locus.

        `calls` and `drops` are (jobs, the other profiles), and `drop` is for the last one.
        """
        observed, parents = shape
        people = {str(n): Person(*map(str, own)) for n, own in enumerate(parents)}  # type: ignore[arg-type]
        pedigree, names = Pedigree("a family", people), list(map(str, observed))
        drops = np.column_stack([drops, np.full(len(drops), drop)])
        table = self._table(Hypothesis(pedigree, names), locus, calls, drops)
        if self._has_theta:
            stranger = self._table(Hypothesis(pedigree, [*names[:-1], ""]), locus, calls, drops)
        else:
            if drop not in self._founder:
                every, alone = np.arange(len(self._loci)), Hypothesis(pedigree, [""])
                none, own = np.zeros((len(every), 0), np.intp), np.full((len(every), 1), drop)
                self._founder[drop] = self._table(alone, every, none, own)
            stranger = self._founder[drop][locus]
        return np.divide(table, stranger, out=table, where=stranger > 0)


def tidy_log10(ratios: Floats) -> Floats:
    logs = log10(ratios)
    logs[np.abs(logs) < _ROUNDING] = 0.0
    return logs


class Placer:
    """Answers `Question`s about the bodies of an event. Sex is weighed along with the markers."""

    def __init__(self, event: Event, bodies: Typed) -> None:
        self.event, self.bodies, self._tables = event, bodies, CallRatios(event)
        self._kinds: list[bool] = sorted(set(bodies.drops.tolist()))
        columns = (
            bodies.calls + self._tables.width * np.searchsorted(self._kinds, bodies.drops)[:, None]
        )
        self._columns = [np.unique(column, return_inverse=True) for column in columns.T]
        self._calls = np.concatenate([bodies.calls, event.references.calls])
        self._drops = np.concatenate([bodies.drops, event.references.drops])
        self._by_sex = event.log10_sex_factor(np.arange(3)[:, None], bodies.sex)

    def _weigh(self, shape: Shape, profiles: Ints, families: Ints) -> Floats:
        """log10 LR of the markers, (rows, bodies). A row lists the profiles that it observes."""
        rows, markers = len(profiles), len(self._columns)
        jobs = np.empty((rows, markers, 1 + profiles.shape[1]), np.int32)
        jobs[:, :, 0] = np.arange(markers)
        jobs[:, :, 1:] = (2 * self._calls[profiles] + self._drops[profiles, None]).swapaxes(1, 2)
        first, job = distinct_rows(jobs.reshape(rows * markers, -1))
        distinct, job = jobs.reshape(rows * markers, -1)[first], job.reshape(rows, markers)
        asked = distinct[:, 0], distinct[:, 1:] // 2, distinct[:, 1:] % 2 == 1
        table = np.hstack([self._tables.ratios(shape, *asked, drop) for drop in self._kinds])
        if len(impossible := np.argwhere(np.isnan(table[job, 0]))):
            row, marker = impossible[0]
            raise InputError(
                f"the references of the family {self.event.families[families[row]].name} are "
                f"impossible in their pedigree at {self.event.markers[marker].name}; check the "
                "pedigree and the profiles, or allow for it with --mutation or --dropout"
            )
        scores = np.empty((rows, len(self.bodies.ids)))
        step = max(16, _CELLS_IN_THE_CACHE // scores.shape[1])
        for start in range(0, rows, step):
            part = job[start : start + step]
            total = np.zeros((scores.shape[1], len(part)))
            for marker, (seen, of_body) in enumerate(self._columns):
                total += tidy_log10(table[part[:, marker], seen[:, None]]).take(of_body, axis=0)
            scores[start : start + step] = total.T
        return scores

    def _weigh_once(self, shape: Shape, profiles: Ints, families: Ints) -> Floats:
        """As `_weigh`. Rows that differ only in which sibling is which have the same LRs."""
        profiles = profiles.copy()
        for columns in _siblings(shape):
            profiles[:, columns] = np.sort(profiles[:, columns], axis=1)
        first, row = distinct_rows(np.column_stack([families, profiles]))
        step = max(1, _CELLS_IN_A_PASS // (len(self._columns) * self._tables.width))
        parts = np.split(first, range(step, len(first), step))
        return np.vstack([self._weigh(shape, profiles[own], families[own]) for own in parts])[row]

    def answers(self, questions: Sequence[Question]) -> Iterator[tuple[int, slice, Floats]]:
        """A question's number, some of its rows, and their log10 LR for each body."""
        event, by_shape = self.event, dict[Shape, list[int]]()
        for number, (family, person, placed, _) in enumerate(questions):
            observed = [event.references.ids[row] for row in event.families[family].references]
            observed += [event.people[each] for each in (*placed, person)]
            by_shape.setdefault(_shape(event.pedigree, observed), []).append(number)
        step = max(1, _CELLS_IN_AN_ANSWER // len(self.bodies.ids))
        for shape, numbers in by_shape.items():
            asked = [questions[number] for number in numbers]
            sizes = [len(question.bodies) for question in asked]
            profiles = np.concatenate([self._profiles(question) for question in asked])
            families = np.repeat([question.family for question in asked], sizes)
            owner, begins = np.repeat(np.arange(len(asked)), sizes), np.cumsum(sizes) - sizes
            for start in range(0, len(profiles), step):
                stop = min(start + step, len(profiles))
                scores = self._weigh_once(shape, profiles[start:stop], families[start:stop])
                for index in range(owner[start], owner[stop - 1] + 1):
                    low, high = max(start, begins[index]), min(stop, begins[index] + sizes[index])
                    sex = self._by_sex[event.sexes[asked[index].person]]
                    rows = slice(low - begins[index], high - begins[index])
                    yield numbers[index], rows, scores[low - start : high - start] + sex

    def _profiles(self, question: Question) -> Ints:
        references = np.array(self.event.families[question.family].references, np.intp)
        rows = np.tile(len(self.bodies.ids) + references, (len(question.bodies), 1))
        return np.column_stack([rows, question.bodies])
