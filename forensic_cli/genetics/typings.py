"""What the engine is asked about: who was typed, where they stand, and what was seen."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from forensic_cli.arrays import Bools, Floats, Ints
from forensic_cli.genetics.alleles import NO_ALLELE
from forensic_cli.genetics.markers import Locus
from forensic_cli.genetics.pedigree import Pedigree


class Hypothesis(NamedTuple):
    """A pedigree, and the person from whom each profile of a `Typings` comes.

    Someone who is not in the pedigree is an unrelated founder. An id that stands twice is one
    person observed twice.
    """

    pedigree: Pedigree
    people: Sequence[str]


class Typings(NamedTuple):
    """A batch of jobs, each the calls of the same profiles at one locus.

    Job j is at `loci[locus[j]]`. `calls[j, profile]` is two indices into that locus's alleles:
    equal for a homozygote, with `NO_ALLELE` second if half-typed and twice if untyped.
    `dropout[j, profile]` is the chance that one allele copy goes unseen.
    """

    loci: Sequence[Locus]
    locus: Ints
    calls: Ints
    dropout: Floats

    def take(self, jobs: Ints) -> "Typings":
        return Typings(self.loci, self.locus[jobs], self.calls[jobs], self.dropout[jobs])

    def without_mutation(self) -> "Typings":
        return self._replace(loci=[locus.without_mutation() for locus in self.loci])


def observation(calls: Ints, dropout: Floats, held: Ints, silent: Bools, haploid: Bools) -> Floats:
    """P(call | the genotype is `held` and x), for every state x.

    `calls` is (jobs, profiles, 2), `dropout` and `held` are (jobs, profiles), `silent` is (jobs,
    states), and the result is (jobs, profiles, states). A `haploid` profile has the one allele
    `held`, which is written as x = `held`.

        a/b    a/b: (1 − d)²
        a/a    a/a: 1 − d²;  a/x: d(1 − d);  a/silent: 1 − d;  a alone: 1 − d
        a/-    1 for every genotype that holds a
        empty  1
    """
    first, second, held = calls[:, :, :1], calls[:, :, 1:], held[:, :, None]
    d, x = dropout[:, :, None], np.arange(silent.shape[1])
    one, both = (held == first) | (x == first), (held == first) & (x == first)
    chance: Floats = np.select(
        [first == NO_ALLELE, second == NO_ALLELE, first != second],
        [1.0, one, (one & ((held == second) | (x == second))) * (1 - d) ** 2],
        one * (1 - d) * np.where(both, 1 + d * ~haploid[:, None], np.where(silent[:, None], 1, d)),
    )
    if haploid.any():
        chance *= ~haploid[:, None] | (x == held)
    return chance
