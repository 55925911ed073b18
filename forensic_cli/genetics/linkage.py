"""Linked markers: a Markov chain along the map over the copy that each meiosis passed on.

This is the algorithm of Lander and Green (1987). The state has one binary axis for each meiosis,
and between neighbours x cM apart each flips with Haldane's probability (1 − exp(−x/50)) / 2.
"""

from collections.abc import Sequence
from functools import cache
from typing import NamedTuple

import numpy as np

from forensic_cli.arrays import Floats, Ints, distinct, distinct_rows, log10
from forensic_cli.errors import listing
from forensic_cli.genetics.alleles import NO_ALLELE
from forensic_cli.genetics.inheritance import haploid_people, informative_meioses, meioses_above
from forensic_cli.genetics.likelihood import Likelihood
from forensic_cli.genetics.markers import Marker
from forensic_cli.genetics.typings import Hypothesis, Typings
from forensic_cli.inference.elimination import TooLarge
from forensic_cli.inference.ordering import MAX_CELLS

_CELLS_AT_A_TIME = 1 << 22
_MEIOSES_AT_A_TIME = 5


class Chain(NamedTuple):
    """log10 P(marker | those before it), and log10 P(all the other markers): (cases, markers)."""

    conditional: Floats
    without: Floats


def linked_groups(markers: Sequence[Marker]) -> list[tuple[list[int], Floats]]:
    """For each chromosome with several placed markers: their indices in map order, and their cM."""
    placed: dict[str, list[tuple[float, int]]] = {}
    for index, marker in enumerate(markers):
        if marker.position and marker.position.cm is not None:
            placed.setdefault(marker.position.chrom, []).append((marker.position.cm, index))
    ordered = [sorted(group) for group in placed.values() if len(group) > 1]
    return [([i for _, i in group], np.array([cm for cm, _ in group])) for group in ordered]


@cache
def _flips(meioses: int) -> Ints:
    states = np.arange(2**meioses)
    return np.bitwise_count(states[:, None] ^ states).astype(np.intp)


def _recombine(belief: Floats, fraction: float, meioses: int) -> Floats:
    """Mix every axis with its flip, a few axes to each matrix product."""
    cases = len(belief)
    for done in range(0, meioses, _MEIOSES_AT_A_TIME):
        count = min(_MEIOSES_AT_A_TIME, meioses - done)
        chances = np.array([fraction**k * (1 - fraction) ** (count - k) for k in range(count + 1)])
        belief = belief.reshape(cases, 2**count, -1).mT @ chances[_flips(count)]
    return belief.reshape(cases, -1)


def _sweep(emission: Floats, jobs: Ints, fractions: Floats, meioses: int) -> tuple[Floats, Floats]:
    """P(state | earlier markers) at each marker, and the mean emission under it."""
    cases, markers = jobs.shape
    predicted = np.empty((markers, cases, 2**meioses))
    means = np.empty((markers, cases))
    predicted[0] = 0.5**meioses
    for marker, fraction in enumerate([*fractions.tolist(), None]):
        joint = predicted[marker] * emission[jobs[:, marker]]
        means[marker] = mean = joint.sum(axis=1)
        if fraction is not None:
            joint /= (mean + (mean == 0))[:, None]
            predicted[marker + 1] = _recombine(joint, fraction, meioses)
    return predicted, means.T


def _before(log10_steps: Floats) -> Floats:
    return np.cumsum(np.pad(log10_steps[:, :-1], ((0, 0), (1, 0))), axis=1)


def _chain(log10_joint: Floats, jobs: Ints, fractions: Floats, meioses: int) -> Chain:
    """`log10_joint` is P(calls, state) for each job, where all states are equally likely."""
    peak = np.nan_to_num(log10_joint.max(axis=1), neginf=0.0)
    emission = 10.0 ** (log10_joint - peak[:, None])
    scale = peak[jobs] + meioses * np.log10(2)
    ahead, forward = _sweep(emission, jobs, fractions, meioses)
    behind, backward = _sweep(emission, jobs[:, ::-1], fractions[::-1], meioses)
    forward, backward = log10(forward) + scale, log10(backward) + scale[:, ::-1]
    across = log10(np.einsum("mcs,mcs->cm", ahead, behind[::-1]) * 2**meioses)
    return Chain(forward, _before(forward) + _before(backward)[:, ::-1] + across)


def linked_likelihoods(
    hypotheses: Sequence[Hypothesis], typings: Typings, jobs: Ints, cm: Floats
) -> list[Chain]:
    """The chain under each hypothesis. `jobs` is (cases, markers), with markers in map order."""
    first, case_of = distinct_rows(jobs)
    jobs = jobs[first]
    loci = [typings.loci[index] for index in typings.locus[jobs[0]].tolist()]
    is_typed = (typings.calls[distinct(jobs), :, 0] != NO_ALLELE).any(axis=0)
    followed = []
    for pedigree, people in hypotheses:
        haploid = haploid_people(pedigree, loci[0].is_x)
        genomes = [pedigree.genome(p) for p, typed in zip(people, is_typed, strict=True) if typed]
        followed.append(informative_meioses(meioses_above(pedigree, genomes, haploid), haploid))
    most = max(map(len, followed))
    if len(loci) * 2**most > MAX_CELLS:
        raise TooLarge(
            f"the linked markers {listing(locus.name for locus in loci)} follow {most} meioses, "
            f"which needs an array past the limit of {MAX_CELLS:,} numbers; "
            "keep one of them with --markers"
        )
    fractions = -np.expm1(-np.diff(cm) / 50) / 2
    chains = [Chain(np.empty(jobs.shape), np.empty(jobs.shape)) for _ in hypotheses]
    step = max(1, _CELLS_AT_A_TIME // (len(loci) * 2**most))
    for start in range(0, len(jobs), step):
        cases = slice(start, start + step)
        needed, local = np.unique(jobs[cases], return_inverse=True)
        planned = [
            Likelihood(hypothesis, typings.take(needed), linked=meioses)
            for hypothesis, meioses in zip(hypotheses, followed, strict=True)
        ]
        for chain, likelihood, meioses in zip(chains, planned, followed, strict=True):
            joint = likelihood.log10().reshape(len(needed), -1)
            chain.conditional[cases], chain.without[cases] = _chain(
                joint, local, fractions, len(meioses)
            )
    return [Chain(chain.conditional[case_of], chain.without[case_of]) for chain in chains]
