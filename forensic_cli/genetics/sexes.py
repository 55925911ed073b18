"""Whose sex is what: X markers need it, and a profile may contradict its pedigree."""

from collections.abc import Sequence

import numpy as np

from forensic_cli.arrays import Ints
from forensic_cli.errors import InputError
from forensic_cli.genetics.pedigree import Sex
from forensic_cli.genetics.relationships import Comparison
from forensic_cli.genetics.typings import Hypothesis


def pedigree_sexes(comparison: Comparison) -> Ints:
    """Each profile's sex under Hp and under Hd, with shape (2, profiles)."""
    hypotheses = comparison.hp, comparison.hd
    return np.array([[h.pedigree.sex(person) for person in h.people] for h in hypotheses], np.int8)


def settled_sexes(comparison: Comparison, recorded: Ints) -> Ints:
    """The pedigrees' sexes, and else those `recorded` in the profiles: (cases, profiles).

    A candidate has the sex of the missing person, and twins have one sex.
    """
    if comparison.sexless:
        raise InputError(
            "X markers need pedigree files, since a named relationship runs through males"
        )
    stated = pedigree_sexes(comparison)
    if len(clash := np.flatnonzero((stated[0] != stated[1]) & stated.all(axis=0))):
        raise InputError(
            f"{comparison.hp.people[clash[0]]} has one sex in {comparison.hp.pedigree.name} and "
            f"another in {comparison.hd.pedigree.name}, so X markers cannot be weighed"
        )
    sexes = np.where(stated.any(axis=0), stated.max(axis=0), recorded)
    if comparison.candidate is not None:
        sexes[:, comparison.candidate] = stated[0, comparison.candidate]
    genomes = np.array([comparison.hp.pedigree.genome(person) for person in comparison.hp.people])
    for profile, genome in enumerate(genomes):
        of_twins = sexes[:, genomes == genome].max(axis=1)
        sexes[:, profile] = np.where(sexes[:, profile] == Sex.UNKNOWN, of_twins, sexes[:, profile])
    return sexes


def with_sexes(comparison: Comparison, sexes: Sequence[int]) -> Comparison:
    """The comparison in whose pedigrees every profile's person has the given sex."""
    hp, hd = (
        Hypothesis(pedigree.with_sexes(zip(people, map(Sex, sexes), strict=True)), people)
        for pedigree, people in (comparison.hp, comparison.hd)
    )
    return comparison._replace(hp=hp, hd=hd)
