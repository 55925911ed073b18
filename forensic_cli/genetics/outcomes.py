"""Every way in which the typing of a marker can come out, with its LR and its two chances.

One person's outcome is a whole call, or a blank if every copy drops out or is silent. A blank is
weighed as an untyped marker, as `lr kinship` weighs an empty cell, but its chance is that of
seeing nothing: d² P(untyped), plus what the call "silent/silent" would have if it could be seen.
"""

import math
from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from forensic_cli.arrays import Floats, Ints, log10
from forensic_cli.errors import listing
from forensic_cli.evidence.conditional import log10_ratio
from forensic_cli.genetics.alleles import NO_ALLELE
from forensic_cli.genetics.call_tables import CallTable, all_calls
from forensic_cli.genetics.marker_lrs import without_rounding
from forensic_cli.genetics.pedigree import Sex
from forensic_cli.genetics.study import Study
from forensic_cli.genetics.typings import Hypothesis, Typings
from forensic_cli.inference.elimination import TooLarge
from forensic_cli.inference.factor import Scaled
from forensic_cli.inference.ordering import MAX_CELLS

_CELLS_IN_ONE_PASS = 1 << 23
_CELLS_AT_A_TIME = 1 << 21
_CELLS_IN_CACHE = 1 << 14
_JOBS_AT_A_TIME = 1 << 16
# Arrays that outgrow the cache take about this many times as long a cell.
_OUT_OF_CACHE = 4
# The cost of a table that takes a minute or two. Under theta, plans foresee less of the work.
_MOST_COST, _MOST_COST_WITH_THETA = 5e11, 1e11


class Choices(NamedTuple):
    """One person's outcomes. `calls` is (outcomes, 2), as the engine is asked about them.

    An outcome's chance is `weight` times the likelihood of its call, and it looks like the outcome
    `shown`: the two ways to a blank both look untyped.
    """

    calls: Ints
    weight: Floats
    shown: Ints


class Outcomes(NamedTuple):
    """The joint outcomes at a marker. Each array has an axis for each of the new `profiles`."""

    profiles: Sequence[int]
    choices: Sequence[Choices]
    log10_lr: Floats
    p_hp: Floats
    p_hd: Floats


@lru_cache(maxsize=256)
def _choices(alleles: int, haploid: bool, dropout: float, silent: bool) -> Choices:
    calls = all_calls(alleles)
    first, second = calls.T
    whole = calls[(second != NO_ALLELE) & ((first == second) | (not haploid))]
    blanks = [NO_ALLELE, alleles] if silent else [NO_ALLELE] if dropout else []
    calls = np.concatenate([whole, np.repeat(np.array(blanks, np.intp), 2).reshape(-1, 2)])
    weight = np.where(calls[:, 0] == NO_ALLELE, dropout if haploid else dropout**2, 1.0)
    return Choices(calls, weight, np.minimum(np.arange(len(calls)), len(whole)))


def choices(study: Study, marker: int, profile: int) -> Choices:
    locus = study.typings.loci[marker]
    haploid = locus.is_x and study.sex(profile) == Sex.MALE
    dropout = float(study.typings.dropout[marker, profile])
    return _choices(len(locus.alleles), haploid, dropout, locus.model.silent > 0)


def count_outcomes(study: Study, marker: int) -> int:
    return math.prod(len(choices(study, marker, p).calls) for p in study.new_at(marker))


def joint_calls(each: Sequence[Choices], outcomes: Ints) -> Ints:
    """The calls, of shape (outcomes, people, 2), at these flat indices of the joint outcomes."""
    calls = np.empty((len(outcomes), len(each), 2), np.intp)
    for person in reversed(range(len(each))):
        outcomes, own = np.divmod(outcomes, len(each[person].calls))
        calls[:, person] = each[person].calls[own]
    return calls


def _cells(study: Study, marker: int, people: int) -> int:
    """The size of the engine's table with so many people open."""
    states = len(study.typings.loci[marker].freq)
    return int(max(states**2, len(all_calls(states))) ** people)


def _is_seen_twice(study: Study, profile: int) -> bool:
    for pedigree, people in (study.comparison.hp, study.comparison.hd):
        if list(map(pedigree.genome, people)).count(pedigree.genome(people[profile])) > 1:
            return True
    return False


class _Pieces:
    """A marker's table in pieces: each outcome of the first `fixed` people is a job of its own.

    A job cannot ask for a silent allele in a genome that is seen twice, so such people come last
    and always stay open.
    """

    def __init__(self, study: Study, marker: int, hypothesis: Hypothesis) -> None:
        self._study, self._marker, self._hypothesis = study, marker, hypothesis
        new, silent = study.new_at(marker), study.typings.loci[marker].model.silent > 0
        last = [profile for profile in new if silent and _is_seen_twice(study, profile)]
        self._order = [*(profile for profile in new if profile not in last), *last]
        self._each = [choices(study, marker, profile) for profile in self._order]
        self._sizes = [len(own.calls) for own in self._each]
        self._most_fixed = len(new) - max(1, len(last))

    def _planned(self, fixed: int, outcomes: Ints) -> CallTable:
        calls = joint_calls(self._each[:fixed], outcomes)
        jobs = self._study.jobs(self._marker, self._order[:fixed], calls)
        return CallTable(self._hypothesis, jobs, self._order[fixed:])

    def _cost(self, fixed: int) -> float:
        """In the engine's rough nanoseconds, from a trial plan of some of the jobs."""
        jobs = math.prod(self._sizes[:fixed])
        cells = _cells(self._study, self._marker, len(self._order) - fixed)
        if cells <= MAX_CELLS:
            with suppress(TooLarge):
                trial = np.linspace(0, jobs - 1, min(jobs, 512)).astype(np.intp)
                cost = jobs * (self._planned(fixed, trial).cost / len(trial) + 4 * cells)
                return cost * _OUT_OF_CACHE if cells > _CELLS_AT_A_TIME else cost
        return math.inf

    def _table(self, fixed: int) -> Scaled:
        jobs, cells = math.prod(self._sizes[:fixed]), math.prod(self._sizes[fixed:])
        step = min(_JOBS_AT_A_TIME, max(1, _CELLS_AT_A_TIME // cells))
        values, scale = np.empty((jobs, cells)), np.empty(jobs)
        for start in range(0, jobs, step):
            part = np.arange(start, min(start + step, jobs))
            piece = self._planned(fixed, part).of_calls([own.calls for own in self._each[fixed:]])
            values[start : start + step] = piece.values.reshape(len(part), cells)
            scale[part] = piece.log10_scale
        greatest = log10(values.max(axis=1)) + scale
        values *= 10.0 ** np.where(greatest == -np.inf, -np.inf, scale - greatest.max())[:, None]
        axes = list(map(self._order.index, self._study.new_at(self._marker)))
        table = np.ascontiguousarray(values.reshape(self._sizes).transpose(axes))
        return Scaled(table[None], greatest.max(keepdims=True))

    def table(self) -> Scaled:
        """By the cheapest way that the engine can follow to its end."""
        ways = sorted((self._cost(fixed), fixed) for fixed in range(self._most_fixed + 1))
        locus = self._study.typings.loci[self._marker]
        most = _MOST_COST_WITH_THETA if locus.model.theta else _MOST_COST
        for cost, fixed in ways:
            if most < cost < math.inf:
                raise TooLarge(
                    f"typing {listing(self._study.people)} would take many minutes at "
                    f"{locus.name}, past the limit on work; type fewer people, or leave out "
                    f"{'--theta or ' if locus.model.theta else ''}the marker"
                )
            if cost < math.inf:
                with suppress(TooLarge):  # theta's blocks can close loops that no plan foresaw
                    return self._table(fixed)
        return self._table(self._most_fixed)


def _likelihoods(study: Study, markers: Sequence[int], hypothesis: Hypothesis) -> Scaled:
    """P(the given calls, and each joint outcome's calls), for markers that are alike."""
    new, locus = study.new_at(markers[0]), study.typings.loci[markers[0]]
    # Theta ties the founders' alleles together, so that one pass may be far from the cheapest way.
    is_tied = len(new) > 1 and locus.model.theta > 0 and len(locus.freq) > 4
    if not is_tied and _cells(study, markers[0], len(new)) <= _CELLS_IN_ONE_PASS:
        own = study.typings.take(np.array(markers))
        loci = [own.loci[marker] for marker in markers]
        jobs = Typings(loci, np.arange(len(markers)), own.calls, own.dropout)
        try:
            table = CallTable(hypothesis, jobs, new)
            return table.of_calls([choices(study, markers[0], profile).calls for profile in new])
        except TooLarge:
            if len(new) < 2:
                raise
    tables = {m: _Pieces(study, m, hypothesis).table() for m in set(markers)}
    if len(markers) == 1:
        return tables[markers[0]]
    return Scaled._make(map(np.concatenate, zip(*(tables[m] for m in markers), strict=True)))


def _batches(study: Study, markers: Sequence[int]) -> Iterator[list[int]]:
    """Markers that the engine can take together, which pays for SNPs.

    A batch has one shape and is filled up to a fixed length by repeating its last marker, so that
    even the last digit of a marker's LR does not depend on which others are asked for.
    """
    alike: dict[object, list[int]] = {}
    for marker in markers:
        locus, typings = study.typings.loci[marker], study.typings
        model = len(locus.freq), locus.is_x, locus.model.theta > 0, locus.model.silent > 0
        key = model, typings.calls[marker].tobytes(), typings.dropout[marker].tobytes()
        alike.setdefault((key, locus.lumps()), []).append(marker)
    for group in alike.values():
        states = len(study.typings.loci[group[0]].freq)
        cells = _cells(study, group[0], len(study.new_at(group[0])))
        length = max(1, min(64, (1 << 14) // cells)) if states <= 4 else 1
        for start in range(0, len(group), length):
            batch = group[start : start + length]
            yield batch + batch[-1:] * (length - len(batch))


def _chances(likelihood: Floats, each: Sequence[Choices]) -> Floats:
    """P(outcome | the given calls), in place of the likelihoods, whose first axis is markers."""
    for axis, own in enumerate(each, 1):
        if (own.weight != 1).any():
            np.moveaxis(likelihood, axis, -1)[...] *= own.weight
    likelihood /= likelihood.sum(axis=tuple(range(1, likelihood.ndim)), keepdims=True)
    return likelihood


def log10_lr_of(log10_hp: Floats, log10_hd: Floats) -> Floats:
    return without_rounding(log10_ratio(log10_hp, log10_hd), log10_hp)


def _log10_lrs(hp: Scaled, hd: Scaled) -> Floats:
    """A slice at a time, as a table may be too large to copy."""
    flat = [each._replace(values=each.values.reshape(len(each.values), -1)) for each in (hp, hd)]
    log10_lr = np.empty_like(flat[0].values)
    for start in range(0, log10_lr.shape[1], _CELLS_IN_CACHE):
        part = np.s_[:, start : start + _CELLS_IN_CACHE]
        log10_lr[part] = log10_lr_of(*(Scaled(v[part], scale).log10() for v, scale in flat))
    return log10_lr.reshape(hp.values.shape)


def outcome_tables(
    study: Study, markers: Sequence[int], skip_large: bool = False
) -> Iterator[tuple[int, Outcomes]]:
    """Each of these markers with its outcomes, in no fixed order.

    With `skip_large`, a marker that the engine refuses is passed over.
    """
    hypotheses = study.comparison.hp, study.comparison.hd
    for batch in _batches(study, markers):
        new = study.new_at(batch[0])
        each = [choices(study, batch[0], profile) for profile in new]
        try:
            hp, hd = (_likelihoods(study, batch, hypothesis) for hypothesis in hypotheses)
        except TooLarge:
            if skip_large:
                continue
            raise
        log10_lr = _log10_lrs(hp, hd)
        if study.typings.loci[batch[0]].model.silent:
            for axis, own in enumerate(each, 1):
                log10_lr = log10_lr.take(own.shown, axis)
        p_hp, p_hd = _chances(hp.values, each), _chances(hd.values, each)
        for row, marker in enumerate(dict.fromkeys(batch)):
            yield marker, Outcomes(new, each, log10_lr[row], p_hp[row], p_hd[row])
