"""Jobs stacked into arrays, padded with alleles of frequency 0 to one number of states."""

from collections.abc import Collection, Sequence
from typing import NamedTuple

import numpy as np

from forensic_cli.arrays import Bools, Floats, Ints
from forensic_cli.genetics.alleles import NO_ALLELE
from forensic_cli.genetics.typings import Typings, observation


class Batch(NamedTuple):
    """All that is known of each job, by genome: identical twins and repeated samples are one.

    A typed genome certainly holds the allele `held[job, genome]`, and `chance[job, genome, x]` is
    the probability of all its calls if its other allele is x. An untyped one has `NO_ALLELE`.
    `mutation[matrices[job]]` is the paternal and the maternal matrix.
    """

    mutation: Floats
    matrices: Ints
    jobs: Ints
    states: Ints
    freq: Floats
    silent: Bools
    theta: Floats
    held: Ints
    chance: Floats

    def take(self, rows: Ints | slice) -> "Batch":
        return Batch(self.mutation, *(field[rows] for field in self[1:]))  # type: ignore[arg-type]

    def own_matrices(self) -> Ints:
        """`matrices`, or just one if it serves every job, so that its factors are made once."""
        first = self.matrices[:1]
        return first if (self.matrices == first).all() else self.matrices

    def trimmed(self) -> "Batch":
        """Without the padding that none of these jobs needs."""
        n = int(self.states.max())
        return self._replace(
            mutation=self.mutation[:, :, :n, :n],
            freq=self.freq[:, :n],
            silent=self.silent[:, :n],
            chance=self.chance[:, :, :n],
        )


def _stack_loci(typings: Typings, used: Ints) -> tuple[Ints, Floats, Floats, Bools, Floats]:
    loci = [typings.loci[index] for index in used.tolist()]
    states = np.array([len(locus.freq) for locus in loci])
    visible = np.array([len(locus.alleles) for locus in loci])
    n = int(states.max())
    freq = np.zeros((len(loci), n))
    freq[np.arange(n) < states[:, None]] = np.concatenate([locus.freq for locus in loci])
    # The silent allele, like the padding, neither gives nor takes mutations.
    mutation = np.tile(np.eye(n), (len(loci), 2, 1, 1))
    for size in set(visible.tolist()):
        rows = np.flatnonzero(visible == size).tolist()
        mutation[rows, :, :size, :size] = [(loci[i].paternal, loci[i].maternal) for i in rows]
    silent = (np.arange(n) == visible[:, None]) & (states > visible)[:, None]
    return states, freq, mutation, silent, np.array([locus.model.theta for locus in loci])


def make_batch(
    typings: Typings, jobs: Ints, genomes: Sequence[str], haploid: Collection[str]
) -> Batch:
    """Stack the `jobs`. Profile i observes `genomes[i]`; the batch has each distinct one once."""
    used, matrices = np.unique(typings.locus[jobs], return_inverse=True)
    states, freq, mutation, silent, theta = _stack_loci(typings, used)
    calls = typings.calls[jobs]
    number = {genome: index for index, genome in enumerate(dict.fromkeys(genomes))}
    owner = [number[genome] for genome in genomes]
    held = np.full((len(jobs), len(number)), NO_ALLELE)
    for profile, genome in enumerate(owner):
        np.maximum(held[:, genome], calls[:, profile, 0], out=held[:, genome])
    is_haploid = np.array([genome in haploid for genome in genomes], bool)
    chance = observation(calls, typings.dropout[jobs], held[:, owner], silent[matrices], is_haploid)
    if len(number) < len(genomes):
        each, chance = chance, np.ones((len(jobs), len(number), freq.shape[1]))
        for profile, genome in enumerate(owner):
            chance[:, genome] *= each[:, profile]
    chance *= freq[matrices, None] > 0
    return Batch(
        mutation,
        matrices,
        jobs,
        states[matrices],
        freq[matrices],
        silent[matrices],
        theta[matrices],
        held,
        chance,
    )


def lumped(batch: Batch, calls: Ints) -> Batch:
    """Merge the alleles that no call shows into one last state.

    This is exact where the chance of mutating into an allele does not depend on the allele left,
    as under the equal and proportional models.
    """
    count, n = batch.freq.shape
    job = np.arange(count)[:, None]
    seen = np.column_stack([batch.silent, np.zeros(count, bool)])  # NO_ALLELE falls in the spare
    seen[job, calls.reshape(count, -1)] = True
    kept = int(seen[:, :n].sum(axis=1).max())
    if kept + 1 >= n:
        return batch
    # The seen alleles come first, so the state after those kept can speak for all the rest.
    order = np.argsort(~seen[:, :n], axis=1, kind="stable")
    place, first = np.argsort(order, axis=1), order[:, : kept + 1]
    merge = (np.minimum(place, kept)[:, :, None] == np.arange(kept + 1)).astype(float)
    rows = batch.mutation[batch.matrices[:, None, None], np.arange(2)[:, None], first[:, None, :]]
    return batch._replace(
        mutation=rows @ merge[:, None],
        matrices=np.arange(count),
        states=np.minimum(batch.states, kept + 1),
        freq=(batch.freq[:, None] @ merge)[:, 0],
        silent=batch.silent[job, first],
        held=np.where(batch.held == NO_ALLELE, NO_ALLELE, place[job, batch.held]),
        chance=np.take_along_axis(batch.chance, first[:, None, :], axis=2),
    )
