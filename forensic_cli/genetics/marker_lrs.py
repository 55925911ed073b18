"""The LR of each marker in each case: P(calls | Hp) / P(calls | Hd)."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import NamedTuple

import numpy as np

from forensic_cli.arrays import Bools, Floats, distinct, distinct_rows
from forensic_cli.evidence.conditional import conditional_rows, log10_ratio
from forensic_cli.evidence.table import sum_of_others
from forensic_cli.genetics.call_tables import CallTable, call_index
from forensic_cli.genetics.jobs import Jobs
from forensic_cli.genetics.likelihood import Likelihood
from forensic_cli.genetics.linkage import linked_groups, linked_likelihoods
from forensic_cli.genetics.markers import Marker
from forensic_cli.genetics.relationships import Comparison
from forensic_cli.genetics.typings import Hypothesis, Typings
from forensic_cli.inference.elimination import TooLarge

# A table costs several single jobs. New or rare alleles give many a job a locus of its own.
_JOBS_WORTH_A_TABLE = 2
# Below this many nanoseconds, a table is not worth comparing with the direct way.
_CHEAP = 1e8
# A table is exact down to this many bans below its greatest cell.
_DEPTH_OF_A_TABLE = 150


class MarkerLRs(NamedTuple):
    """Arrays of (cases, markers). `log10_lr` is NaN where both hypotheses are impossible.

    `mismatch` is true where Hp is impossible without mutation. `log10_lr_without` is the case's
    weight computed afresh without the marker.
    """

    log10_lr: Floats
    mismatch: Bools
    log10_lr_without: Floats


def _by_table(
    hypothesis: Hypothesis, typings: Typings, profile: int
) -> tuple[float, Callable[[], Floats]]:
    """Plan one table for each set of jobs that differ in this profile's call alone."""
    others = np.delete(typings.calls, profile, axis=1).reshape(len(typings.calls), -1)
    first, table_of = distinct_rows(np.column_stack([typings.locus, others, typings.dropout]))
    is_shared = np.bincount(table_of) > _JOBS_WORTH_A_TABLE
    shared, alone = np.flatnonzero(is_shared[table_of]), np.flatnonzero(~is_shared[table_of])
    tables = CallTable(hypothesis, typings.take(first[is_shared]), [profile])
    singles = Likelihood(hypothesis, typings.take(alone))

    def run() -> Floats:
        result, table = np.empty(len(table_of)), tables.log10()
        rows = (np.cumsum(is_shared) - 1)[table_of[shared]]
        result[shared] = table[rows, call_index(*typings.calls[shared, profile].T)]
        result[alone] = singles.log10()
        mutates = np.array([locus.mutates() for locus in typings.loci])[typings.locus[shared]]
        deep = shared[mutates & (result[shared] < table[rows, 0] - _DEPTH_OF_A_TABLE)]
        result[deep] = Likelihood(hypothesis, typings.take(deep)).log10()
        return result

    return tables.cost + singles.cost, run


def _planned(
    hypothesis: Hypothesis, typings: Typings, candidate: int | None
) -> Callable[[], Floats]:
    """log10 P(calls) for each job, ready to run: directly, or by look-up where that is quicker."""
    if candidate is not None and len(typings.locus) > _JOBS_WORTH_A_TABLE * len(
        distinct(typings.locus)
    ):
        with suppress(TooLarge):
            cost, run = _by_table(hypothesis, typings, candidate)
            if cost < _CHEAP or cost < Likelihood(hypothesis, typings).cost:
                return run
    return Likelihood(hypothesis, typings).log10


def without_rounding(log10_lr: Floats, log10_hp: Floats) -> Floats:
    """An uninformative marker has LR 1 exactly, though its two sums ran in different orders."""
    noise = np.minimum(2e-15 * (1 + np.abs(log10_hp)), 1e-13)
    return np.where(np.abs(log10_lr) < noise, 0.0, log10_lr)


def marker_lrs(comparison: Comparison, jobs: Jobs, markers: Sequence[Marker]) -> MarkerLRs:
    hypotheses, typings = (comparison.hp, comparison.hd), jobs.typings
    chromosomes = linked_groups(markers)
    is_free = np.ones(len(markers), bool)
    for group, _ in chromosomes:
        is_free[group] = False
    free = np.flatnonzero(is_free[jobs.marker])
    planned = [_planned(h, typings.take(free), comparison.candidate) for h in hypotheses]
    chains = [linked_likelihoods(hypotheses, typings, jobs.of[:, g], cm) for g, cm in chromosomes]

    likelihoods = np.zeros((2, len(jobs.marker)))
    likelihoods[:, free] = [run() for run in planned]
    hp, hd = likelihoods
    log10_lr = without_rounding(log10_ratio(hp, hd), hp)[jobs.of]
    if chromosomes or any(locus.mutates() for locus in typings.loci):
        hp = _planned(comparison.hp, typings.without_mutation(), comparison.candidate)()

    # A chromosome's weight stands at its first marker, so that all independent parts sum alike.
    parts = log10_lr.copy()
    for (group, _), (under_hp, under_hd) in zip(chromosomes, chains, strict=True):
        rows = conditional_rows(under_hp.conditional, under_hd.conditional)
        log10_lr[:, group] = without_rounding(rows, under_hp.conditional)
        parts[:, group[0]] = rows.sum(axis=1)
    bounds = np.arange(0, parts.size + 1, len(markers))
    without = sum_of_others(parts.ravel(), bounds).reshape(parts.shape)
    for (group, _), (under_hp, under_hd) in zip(chromosomes, chains, strict=True):
        with np.errstate(invalid="ignore"):
            without[:, group] = without[:, group[:1]] + log10_ratio(
                under_hp.without, under_hd.without
            )
    return MarkerLRs(log10_lr, (hp == -np.inf)[jobs.of], without)
