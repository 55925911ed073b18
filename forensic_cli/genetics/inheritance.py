"""A pedigree as factors over alleles: who holds which, and how each was passed on.

Each person has a paternal and a maternal allele. An `Allele` is a table of allele indices over
whatever variables decide it: none if it was observed, one if it is unknown, and for a typed
child also the phase, which says which of its two alleles came from the father.
"""

from collections import Counter
from collections.abc import Collection, Hashable, Iterable, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from forensic_cli.arrays import Floats, Ints
from forensic_cli.genetics.batch import Batch
from forensic_cli.genetics.pedigree import Pedigree, Sex
from forensic_cli.inference.factor import Factor

Allele = Factor
PATERNAL, MATERNAL = 0, 1
_EITHER = np.array([[False, True]])


class Meiosis(NamedTuple):
    """As a variable, a meiosis says which of its two copies the parent passed on."""

    parent: str
    child: str
    side: int


class Shape(NamedTuple):
    """What the jobs of one batch have in common.

    `typed` gives each typed genome's place in the batch, and `known` those whose calls leave one
    genotype. The alleles of the `open` genomes, and the `linked` meioses, are not summed out.
    """

    meioses: Sequence[Meiosis]
    haploid: Collection[str]
    typed: Mapping[str, int]
    known: Collection[str]
    open: Sequence[str] = ()
    linked: Sequence[Meiosis] = ()

    def kept(self) -> list[Hashable]:
        return [*self.linked, *((person, side) for person in self.open for side in (0, 1))]


class Network(NamedTuple):
    """The factors, all but the probability of the founders' alleles.

    Those are `drawn`, the observed ones as (jobs,) indices, and the variables `unknown`. The two
    variables of each pair in `swappable` can trade places without changing the product.
    """

    factors: list[Factor]
    drawn: list[Ints]
    unknown: list[Hashable]
    swappable: list[tuple[Hashable, Hashable]]


def haploid_people(pedigree: Pedigree, is_x: bool) -> set[str]:
    return {name for name, person in pedigree.people.items() if is_x and person.sex == Sex.MALE}


def meioses_above(
    pedigree: Pedigree, genomes: Iterable[str], haploid: Collection[str]
) -> list[Meiosis]:
    """The meioses that lead to these genomes. All others sum to 1."""
    queue = list(dict.fromkeys(genomes))
    found, meioses = set(queue), []
    for child in queue:
        for side, name in enumerate(pedigree.people[child][:2] if child in pedigree else ()):
            if isinstance(name, str) and not (side == PATERNAL and child in haploid):
                meioses.append(Meiosis(parent := pedigree.genome(name), child, side))
                if parent not in found:
                    found.add(parent)
                    queue.append(parent)
    return meioses


def informative_meioses(meioses: Sequence[Meiosis], haploid: Collection[str]) -> list[Meiosis]:
    """Those that linkage ties together. A founder's only gamete is the same from either copy."""
    children = {meiosis.child for meiosis in meioses}
    gametes = Counter(meiosis.parent for meiosis in meioses)
    return [
        m
        for m in meioses
        if m.parent not in haploid and (m.parent in children or gametes[m.parent] > 1)
    ]


def _joint_scope(*parts: Factor) -> tuple[Hashable, ...]:
    return tuple(dict.fromkeys(variable for part in parts for variable in part.scope))


def _transmission(batch: Batch, side: int, source: Allele, result: Allele) -> Factor:
    """M[source, result], by the matrix of the parent's sex."""
    scope = _joint_scope(source, result)
    matrices = Factor((), batch.own_matrices()).aligned(scope)
    return Factor(
        scope, batch.mutation[matrices, side, source.aligned(scope), result.aligned(scope)]
    )


def _meiosis(
    batch: Batch, meiosis: Meiosis, sources: Sequence[Allele], result: Allele, explicit: bool
) -> list[Factor]:
    """½ (M[a, c] + M[b, c]). If `explicit`, it is two smaller factors and a variable to sum."""
    paths = [_transmission(batch, meiosis.side, source, result) for source in sources]
    if len(paths) == 1:
        return paths
    if not explicit:
        scope = _joint_scope(*paths)
        return [Factor(scope, (paths[0].aligned(scope) / 2) + (paths[1].aligned(scope) / 2))]
    factors = []
    for chosen, path in zip((~_EITHER, _EITHER), paths, strict=True):
        scope = (meiosis, *path.scope)
        values = np.where(Factor((meiosis,), chosen).aligned(scope), path.aligned(scope) / 2, 1.0)
        factors.append(Factor(scope, values))
    return factors


def _ordered_chance(batch: Batch, genome: int) -> tuple[Floats, Floats]:
    """Which state is the held allele, and the chance of the calls for each ordered genotype that
    holds it. A homozygote is met under both orders, so each has half.
    """
    is_held = (np.arange(batch.freq.shape[1]) == batch.held[:, genome, None]).astype(float)
    return is_held, batch.chance[:, genome] * (1 - is_held / 2)


def genotype_chance(batch: Batch, person: str, genome: int) -> Factor:
    """The chance of a genome's calls, over both its alleles."""
    is_held, chance = _ordered_chance(batch, genome)
    one_order = is_held[:, :, None] * chance[:, None, :]
    return Factor(((person, PATERNAL), (person, MATERNAL)), one_order + one_order.mT)


def one_x(batch: Batch, person: str) -> Factor:
    """A male's one allele on X stands in both places."""
    return Factor(((person, PATERNAL), (person, MATERNAL)), np.eye(batch.freq.shape[1])[None])


def _phased(person: str, held: Allele, other: Allele) -> list[Allele]:
    scope = ((person, "phase"), *other.scope)
    swapped = Factor(scope[:1], _EITHER).aligned(scope)
    pair = held.aligned(scope), other.aligned(scope)
    return [Factor(scope, np.where(swapped, *pair[::order])) for order in (-1, 1)]


def build_network(shape: Shape, batch: Batch, split: bool) -> Network:
    """The factors for a batch. `split` makes every meiosis explicit, which suits tight loops."""
    network = Network([], [], [], [])
    children = {meiosis.child for meiosis in shape.meioses}
    gametes = Counter(meiosis.parent for meiosis in shape.meioses)
    states = np.arange(batch.freq.shape[1])[None]
    # For each person: the alleles as inherited, and as passed on, where their order may not matter.
    received: dict[str, list[Allele]] = {}
    offered: dict[str, list[Allele]] = {}

    def unknown(person: str, label: Hashable) -> Allele:
        if person not in children:
            network.unknown.append((person, label))
        return Allele(((person, label),), states)

    def untyped_or_open(person: str) -> list[Allele]:
        is_open, is_founder = person in shape.open, person not in children
        if person in shape.haploid or (is_founder and gametes[person] == 1 and not is_open):
            if is_open:
                network.factors.append(one_x(batch, person))
            return [unknown(person, MATERNAL)]
        if is_founder and not is_open and not shape.linked:
            network.swappable.append(((person, 0), (person, 1)))
        return [unknown(person, PATERNAL), unknown(person, MATERNAL)]

    def typed(person: str) -> list[Allele]:
        genome = shape.typed[person]
        held = Allele((), batch.held[:, genome])
        chance = _ordered_chance(batch, genome)[1]
        if person in shape.known:
            other, weight = Allele((), chance.argmax(axis=1)), Factor((), chance.sum(axis=1))
        else:
            other = unknown(person, "other")
            weight = Factor(other.scope, chance)
        alleles = [held] if person in shape.haploid else [held, other]
        if person not in children:
            network.drawn.extend(allele.values for allele in alleles if not allele.scope)
        if person in shape.haploid or (person not in children and not shape.linked):
            network.factors.append(Factor(weight.scope, 2 * weight.values))  # both orders at once
            return alleles
        received[person] = _phased(person, held, other)
        scope = received[person][0].scope
        network.factors.append(Factor(scope, np.repeat(weight.aligned(scope), 2, axis=1)))
        return received[person] if shape.linked else alleles

    for person in dict.fromkeys([*shape.typed, *shape.open, *gametes]):
        is_fixed = person in shape.typed and person not in shape.open
        offered[person] = typed(person) if is_fixed else untyped_or_open(person)
        received.setdefault(person, offered[person])
        if person in shape.typed and not is_fixed:
            network.factors.append(genotype_chance(batch, person, shape.typed[person]))

    unused = dict.fromkeys(shape.linked)
    for meiosis in shape.meioses:
        sources = offered[meiosis.parent]
        result = received[meiosis.child][-1 if meiosis.side == MATERNAL else 0]
        explicit = len(sources) == 2 and (meiosis in unused or (split and bool(sources[0].scope)))
        network.factors.extend(_meiosis(batch, meiosis, sources, result, explicit))
        if explicit:
            unused.pop(meiosis, None)
    network.factors.extend(Factor((meiosis,), np.full((1, 2), 0.5)) for meiosis in unused)
    return network
