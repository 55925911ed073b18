"""The slow twin of the pedigree engine: a sum over every allele of every person.

It shares no arithmetic with the engine, and is written straight from the model's definition.
"""

import itertools
import math

import numpy as np

from forensic_cli.genetics.pedigree import Person, Sex

SILENT = "silent"


def case_frequencies(marker, seen):
    table, floor = dict(marker.table), marker.model.min_freq
    for allele in seen:
        table[allele] = max(table.get(allele, floor or 0.005), floor or 0)
    taken = sum(table[allele] for allele in seen)
    rest = sum(freq for allele, freq in table.items() if allele not in seen)
    if rest == 0 or taken >= 1:
        return {allele: freq / (taken + rest) for allele, freq in table.items()}
    return {a: freq if a in seen else freq * (1 - taken) / rest for a, freq in table.items()}


def change(marker, model, p, i, j):
    """The chance of a mutation from allele i to another allele j."""
    if SILENT in (i, j) or model.model == "none":
        return 0.0
    rate = model.rate if model.rate is not None else 1e-8 if len(marker.table) == 2 else 1e-3
    if model.model == "proportional":
        return rate * p[j] / ((1 - marker.model.silent) * sum(f * (1 - f) for f in p.values()))
    if model.model == "equal" or not all(allele[0].isdigit() for allele in p):
        return rate / (len(p) - 1)
    group = [k for k in p if k.partition(".")[2] == i.partition(".")[2]]
    if j not in group:
        return model.rate2 / (len(p) - len(group))
    weight = {k: model.range ** round(abs(float(i) - float(k))) for k in group if k != i}
    return rate * weight[j] / sum(weight.values())


def matrix(marker, model, p, states):
    rows = np.array(
        [[0.0 if i == j else change(marker, model, p, i, j) for j in states] for i in states]
    )
    return rows + np.diag(1 - rows.sum(axis=1))


def chance_of_call(call, genotype, d):
    """Each visible copy is seen or lost, and the call shows what is seen."""
    if not call:
        return 1.0
    if call[1] is None:
        return float(call[0] in genotype)
    total = 0.0
    for lost in itertools.product((False, True), repeat=len(genotype)):
        shown = {a for a, gone in zip(genotype, lost, strict=True) if not gone and a != SILENT}
        total += (shown == set(call)) * math.prod(d if gone else 1 - d for gone in lost)
    return total


def joint(pedigree, observations, marker, seen):
    """P(calls, the copy that each meiosis passed on), and the list of those meioses.

    `observations` is a list of (person, call, dropout).
    """
    p = case_frequencies(marker, seen)
    silent, theta = marker.model.silent, marker.model.theta
    states = [*p, *[SILENT] * (silent > 0)]
    freq = np.array([silent if state == SILENT else p[state] * (1 - silent) for state in states])
    matrices = [
        matrix(marker, model, p, states) for model in (marker.model.male, marker.model.female)
    ]
    people = {name: Person() for name, _, _ in observations} | dict(pedigree.people)
    genome = {
        name: next(
            n for n in people if n == name or (person.twin and people[n].twin == person.twin)
        )
        for name, person in people.items()
    }
    sides = {
        name: [1] if marker.is_x() and people[name].sex == Sex.MALE else [0, 1]
        for name in dict.fromkeys(genome.values())
    }
    slots = [(name, side) for name in sides for side in sides[name]]
    allele = dict(zip(slots, np.indices([len(states)] * len(slots), sparse=True), strict=True))

    weight, drawn, meioses = 1.0, [], {}
    for name, side in slots:
        mine, parent = allele[name, side], people[name][side]
        if parent is None:
            same = sum((earlier == mine).astype(int) for earlier in drawn)
            weight = (
                weight * (same * theta + (1 - theta) * freq[mine]) / (1 + (len(drawn) - 1) * theta)
            )
            drawn.append(mine)
        else:
            copies = [allele[genome[parent], s] for s in sides[genome[parent]]]
            meioses[name, side] = [matrices[side][copy, mine] / len(copies) for copy in copies]
    for name, call, d in observations:
        own = sides[genome[name]]
        table = [chance_of_call(call, g, d) for g in itertools.product(states, repeat=len(own))]
        table = np.reshape(table, [len(states)] * len(own))
        weight = weight * table[tuple(allele[genome[name], side] for side in own)]
    return weight, list(meioses.values())


def likelihood(pedigree, observations, marker, seen):
    weight, meioses = joint(pedigree, observations, marker, seen)
    return float(np.sum(math.prod(map(sum, meioses), start=weight)))


def linked_likelihood(pedigree, observations, markers, seen):
    """A sum over every sequence of inheritance vectors along the `markers`, in map order."""
    total, previous = None, None
    for marker, calls, alleles in zip(markers, observations, seen, strict=True):
        weight, meioses = joint(pedigree, calls, marker, alleles)
        vectors = list(itertools.product(*(range(len(copies)) for copies in meioses)))
        here = np.array(
            [
                np.sum(math.prod((m[c] for m, c in zip(meioses, v, strict=True)), start=weight))
                for v in vectors
            ]
        )
        if previous is not None:
            r = (1 - math.exp(-(marker.position.cm - previous) / 50)) / 2
            free = [index for index, copies in enumerate(meioses) if len(copies) == 2]
            move = [
                [math.prod(2 * (r if u[i] != v[i] else 1 - r) for i in free) for v in vectors]
                for u in vectors
            ]
            here = total[..., None] * np.array(move) * here
        total, previous = here, marker.position.cm
    return float(total.sum())
