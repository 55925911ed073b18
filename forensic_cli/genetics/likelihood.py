"""P(calls | hypothesis) for many jobs: sorts them into batches of one shape, and plans each.

Planning comes first and touches no probability, so a job that is too large is refused at once.
"""

import math
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

import numpy as np

from forensic_cli.arrays import Floats, Ints, groups
from forensic_cli.errors import InputError
from forensic_cli.genetics.alleles import NO_ALLELE
from forensic_cli.genetics.batch import Batch, lumped, make_batch
from forensic_cli.genetics.founders import (
    MAX_UNKNOWN_WITH_THETA,
    partitions,
    sum_over_founders,
    with_blocks,
)
from forensic_cli.genetics.inheritance import (
    Meiosis,
    Network,
    Shape,
    build_network,
    haploid_people,
    meioses_above,
)
from forensic_cli.genetics.lineages import lineage_networks
from forensic_cli.genetics.pedigree import Sex
from forensic_cli.genetics.typings import Hypothesis, Typings
from forensic_cli.inference.elimination import TooLarge
from forensic_cli.inference.factor import Scaled
from forensic_cli.inference.ordering import MAX_CELLS
from forensic_cli.inference.slicing import plan_slices

# Loci whose numbers of states fall between two of these are padded to share a batch.
_SIZE_CLASSES = [4, 20, 32, 48, 64, 96]
# Planning again takes about this many nanoseconds, so cheaper work is not worth improving.
_COST_OF_A_PLAN = 1.5e6
_CELLS_AT_A_TIME = 1 << 19
_HEAVY = 2e9
_FEW_PARTITIONS, _MANY_PARTITIONS = 6, 24


# A way to write a batch's likelihood as the sum of some networks.
Form = Callable[[Shape, Batch], list[Network]]


def _compact(shape: Shape, batch: Batch) -> list[Network]:
    return [build_network(shape, batch, split=False)]


def _split(shape: Shape, batch: Batch) -> list[Network]:
    return [build_network(shape, batch, split=True)]


class _Task(NamedTuple):
    """`terms` counts the eliminations, `work` is their cost for one job, and `largest` the cells
    of their biggest array.
    """

    shape: Shape
    batch: Batch
    form: Form
    terms: int
    work: float
    largest: float

    def cost(self) -> float:
        return self.terms * _COST_OF_A_PLAN + self.work * len(self.batch.jobs)

    def rank(self) -> tuple[bool, float]:
        return self.largest > MAX_CELLS, self.cost()


def _name(typings: Typings, batch: Batch) -> str:
    return typings.loci[int(typings.locus[batch.jobs[batch.states.argmax()]])].name


def _too_large(typings: Typings, shape: Shape, batch: Batch) -> TooLarge:
    remedy = (
        f"linkage follows {len(shape.linked)} meioses here, so keep one of the linked markers"
        if shape.linked
        else "type more of the pedigree's people, use --mutation equal (which merges the alleles "
        "that nobody shows), or leave the marker out with --markers"
    )
    return TooLarge(
        f"{_name(typings, batch)} needs an array past the limit of {MAX_CELLS:,} numbers; {remedy}"
    )


def _task(
    typings: Typings, shape: Shape, batch: Batch, form: Form, tried: int = _FEW_PARTITIONS
) -> _Task:
    """Theta's blocks of equal alleles can close further loops, so that a few of its partitions
    may be most of the work. Some are `tried`, and more where the work is heavy.
    """
    shapes_only, with_theta, kept = batch.take(slice(0)), bool(batch.theta[0]), shape.kept()
    terms, work, largest = 0, 0.0, 0.0
    for network in form(shape, shapes_only):
        if with_theta and (unknown := len(network.unknown)) > MAX_UNKNOWN_WITH_THETA:
            raise TooLarge(
                f"{_name(typings, batch)}: --theta would sum over {unknown} unknown founder "
                f"alleles, past the limit of {MAX_UNKNOWN_WITH_THETA}; type more founders, or "
                "leave --theta out"
            )
        ways = partitions(network, with_theta)
        plans = [
            plan_slices(with_blocks(network, partition, shapes_only.freq, kept), kept)[1]
            for partition, _ in ways[:: -math.ceil(len(ways) / tried)]
        ]
        terms += len(ways)
        work += len(ways) * sum(plan.cost for plan in plans) / len(plans)
        largest = max(largest, *(plan.largest for plan in plans))
    if tried < _MANY_PARTITIONS < terms and work * len(batch.jobs) > _HEAVY:
        return _task(typings, shape, batch, form, _MANY_PARTITIONS)
    return _Task(shape, batch, form, terms, work, largest if terms else math.inf)


def _tasks(typings: Typings, shape: Shape, batch: Batch) -> Iterator[_Task]:
    """Plan a batch, trying the other forms and less padding where the work is heavy."""
    task = _task(typings, shape, batch, _compact)
    if task.terms > _FEW_PARTITIONS:
        task = min(task, _task(typings, shape, batch, lineage_networks), key=_Task.rank)
    if task.form is _compact and task.work * len(batch.jobs) > _COST_OF_A_PLAN:
        task = min(task, _task(typings, shape, batch, _split), key=_Task.rank)
    sizes = len(set(batch.states.tolist()))
    if sizes > 1 and task.work * len(batch.jobs) > 2 * sizes * task.terms * _COST_OF_A_PLAN:
        for rows in groups(batch.states):
            yield from _tasks(typings, shape, batch.take(rows).trimmed())
    elif task.largest > MAX_CELLS:
        raise _too_large(typings, shape, batch)
    else:
        yield task


class Likelihood:
    """The planned likelihoods of some jobs under one hypothesis.

    The profiles listed in `open` count as untyped, and their genomes' alleles stay as axes of the
    result: a paternal and a maternal one for each of `open_genomes`. The `linked` meioses come
    before them as axes of length 2.
    """

    def __init__(
        self,
        hypothesis: Hypothesis,
        typings: Typings,
        open: Sequence[int] = (),
        linked: Sequence[Meiosis] = (),
    ) -> None:
        self._pedigree, self._linked = hypothesis.pedigree, linked
        self.genomes = [self._pedigree.genome(person) for person in hypothesis.people]
        self.open_genomes = list(dict.fromkeys(self.genomes[profile] for profile in open))
        if open:
            calls = typings.calls.copy()
            calls[:, open] = NO_ALLELE
            typings = typings._replace(calls=calls)
        self.typings = typings
        kinds = np.array(
            [
                (len(locus.freq), locus.is_x, locus.model.theta > 0, not open and locus.lumps())
                for locus in typings.loci
            ]
        ).reshape(-1, 4)
        kinds[:, 0] = np.searchsorted(_SIZE_CLASSES, kinds[:, 0])
        kind = (kinds @ [8, 4, 2, 1])[typings.locus]
        self._tasks = [task for jobs in groups(kind) for task in self._plan(jobs)]
        self.cost = sum(task.cost() for task in self._tasks)

    def _plan(self, jobs: Ints) -> Iterator[_Task]:
        typings, pedigree = self.typings, self._pedigree
        locus = typings.loci[typings.locus[jobs[0]]]
        haploid = haploid_people(pedigree, locus.is_x)
        batch = make_batch(typings, jobs, self.genomes, haploid)
        if locus.lumps() and not self.open_genomes:
            batch = lumped(batch, typings.calls[jobs])
        is_typed = batch.held != NO_ALLELE
        is_known = is_typed & (np.count_nonzero(batch.chance, axis=2) <= 1)
        genomes = list(dict.fromkeys(self.genomes))
        for rows in groups(np.packbits(np.column_stack([is_typed, is_known]), axis=1)):
            typed = {genome: i for i, genome in enumerate(genomes) if is_typed[rows[0], i]}
            known = {genome for genome, i in typed.items() if is_known[rows[0], i]}
            observed = [*typed, *self.open_genomes]
            for genome in observed if locus.is_x else ():
                if pedigree.sex(genome) == Sex.UNKNOWN:
                    raise InputError(f"the X marker {locus.name} needs the sex of {genome}")
            meioses = meioses_above(pedigree, observed, haploid)
            shape = Shape(meioses, haploid, typed, known, self.open_genomes, self._linked)
            yield from _tasks(typings, shape, batch.take(rows).trimmed())

    def pieces(self) -> Iterator[tuple[Shape, Batch, Scaled]]:
        """The results, a few jobs at a time. `batch.jobs` says which."""
        for task in self._tasks:
            step = max(1, int(_CELLS_AT_A_TIME // task.largest))
            for start in range(0, len(task.batch.jobs), step):
                batch = task.batch.take(slice(start, start + step))
                networks = task.form(task.shape, batch)
                try:
                    result = sum_over_founders(networks, batch, task.shape.kept())
                except TooLarge:  # theta's blocks of equal alleles can close further loops
                    raise _too_large(self.typings, task.shape, batch) from None
                yield task.shape, batch, result

    def log10(self) -> Floats:
        """log10 P(calls), with shape (jobs, 2 for each linked meiosis). No profile may be open."""
        result = np.empty((len(self.typings.locus), *[2] * len(self._linked)))
        for _, batch, piece in self.pieces():
            result[batch.jobs] = piece.log10()
        return result
