"""One pass that gives the likelihood of every call that the open profiles could have.

A table has an axis for each open profile, indexed by `call_index`. That index does not depend on
the number of alleles, so a locus with fewer alleles fills the start of a wider table:

    0 untyped;  1 a/-,  2 a/a;  3 b/-,  4 a/b,  5 b/b;  6 c/-,  7 a/c, ...
"""

from collections.abc import Sequence
from functools import lru_cache

import numpy as np

from forensic_cli.arrays import Bools, Floats, Ints
from forensic_cli.evidence.conditional import log10_ratio
from forensic_cli.genetics.alleles import NO_ALLELE
from forensic_cli.genetics.batch import Batch
from forensic_cli.genetics.inheritance import Shape
from forensic_cli.genetics.likelihood import Likelihood
from forensic_cli.genetics.typings import Hypothesis, Typings
from forensic_cli.inference.factor import Scaled, diagonal


def call_index(first: Ints, second: Ints) -> Ints:
    """Where the call of two allele indices, either of which may be `NO_ALLELE`, is in a table."""
    high, low = np.maximum(first, second) + 1, np.minimum(first, second) + 1
    index: Ints = high * (high + 1) // 2 + low
    return index


@lru_cache(maxsize=256)
def all_calls(alleles: int) -> Ints:
    """The calls of a locus in the order of `call_index`, with shape (calls, 2)."""
    high, low = np.tril_indices(alleles + 1)
    return np.column_stack([np.where(low == 0, high, low) - 1, np.where(low == 0, 0, high) - 1])


def _unordered(ordered: Floats, calls: Ints) -> Floats:
    """Fold the first two allele axes into one last axis of true genotypes, laid out as `calls`."""
    first, second = calls.T
    folded = ordered[:, first, second]
    folded += ordered[:, second, first]
    folded[:, first == second] /= 2
    folded[:, second == NO_ALLELE] = 0.0
    return np.moveaxis(folded, 1, -1)


def _observed(true: Floats, dropout: Floats, silent: Bools, haploid: bool) -> Floats:
    """Turn the first axis from true genotypes into calls, by `observation`, and move it last."""
    flat = true.reshape(len(true), true.shape[1], -1)
    state = np.arange(silent.shape[1])
    holding = flat[:, call_index(state[:, None], state)]  # (jobs, allele a, other allele x, rest)
    d = dropout[:, None, None]
    beside = np.where(
        np.eye(len(state), dtype=bool), 1 if haploid else 1 + d, np.where(silent[:, None], 1, d)
    )
    calls = flat * (1 - d) ** 2
    calls[:, call_index(state, state)] = (1 - d) * (beside[:, :, None] @ holding)[:, :, 0]
    calls[:, call_index(state, np.array(NO_ALLELE))] = holding.sum(axis=2)
    calls[:, 0] = flat.sum(axis=1)
    return np.moveaxis(calls.reshape(true.shape), 1, -1)


def _hide_silent(table: Floats, silent: Bools) -> None:
    """No call shows the silent allele."""
    calls = all_calls(silent.shape[1])
    shows = (silent[:, calls] & (calls != NO_ALLELE)).any(axis=2)
    for axis in range(1, table.ndim) if silent.any() else ():
        np.moveaxis(table, axis, 1)[shows] = 0.0


class CallTable:
    """The planned tables of some jobs under one hypothesis, for the profiles listed in `open`.

    The calls that `typings` gives for those profiles are ignored, and their drop-out is used.
    """

    def __init__(self, hypothesis: Hypothesis, typings: Typings, open: Sequence[int]) -> None:
        self._likelihood = Likelihood(hypothesis, typings, open)
        self._open = open
        self.cost = self._likelihood.cost

    def _of_all_calls(self, shape: Shape, batch: Batch, values: Floats) -> Floats:
        """From the open genomes' alleles to the calls, as if the silent allele could be seen."""
        likelihood = self._likelihood
        genomes = [likelihood.genomes[profile] for profile in self._open]
        for _ in shape.open:
            values = _unordered(values, all_calls(values.shape[1]))
        if len(genomes) > len(shape.open):  # one genome seen twice has one true genotype
            true, values = values, np.zeros((len(values), *values.shape[1:2] * len(genomes)))
            diagonal(values, [shape.open.index(genome) for genome in genomes])[...] = true
        for profile, genome in zip(self._open, genomes, strict=True):
            dropout = likelihood.typings.dropout[batch.jobs, profile]
            values = _observed(values, dropout, batch.silent, genome in shape.haploid)
        return values

    def scaled(self) -> Scaled:
        """P(the other profiles' calls, and each call of the open ones): (jobs, calls, calls, ...).

        As everywhere, an untyped call is no observation, so index 0 holds the sum over genotypes.
        """
        typings = self._likelihood.typings
        states = max((len(typings.loci[i].freq) for i in set(typings.locus.tolist())), default=0)
        count, size = len(typings.locus), len(all_calls(states))
        table = Scaled(np.zeros((count, *[size] * len(self._open))), np.zeros(count))
        for shape, batch, (values, scale) in self._likelihood.pieces():
            values = self._of_all_calls(shape, batch, values)
            _hide_silent(values, batch.silent)
            corner = tuple(slice(size) for size in values.shape[1:])
            table.values[:, *corner][batch.jobs] = values
            table.log10_scale[batch.jobs] = scale
        return table

    def of_calls(self, wanted: Sequence[Ints]) -> Scaled:
        """As `scaled`, with only the calls `wanted[i]`, of shape (calls, 2), on open axis i.

        Every locus must have those alleles. A call of the silent allele twice stands for all the
        ways to see nothing in which a silent copy does not drop out.
        """
        typings = self._likelihood.typings
        count = len(typings.locus)
        table = Scaled(np.zeros((count, *map(len, wanted))), np.zeros(count))
        are_whole = all((calls != NO_ALLELE).all() for calls in wanted)
        are_true = are_whole and not typings.dropout[:, list(self._open)].any()
        for shape, batch, (values, scale) in self._likelihood.pieces():
            if are_true and not batch.silent.any() and len(shape.open) == len(wanted):
                for calls in wanted:
                    values = _unordered(values, calls)
            else:
                values = self._of_all_calls(shape, batch, values)
                for axis, calls in enumerate(wanted, 1):
                    values = values.take(call_index(*calls.T), axis)
            table.values[batch.jobs], table.log10_scale[batch.jobs] = values, scale
        return table

    def log10(self) -> Floats:
        return self.scaled().log10()


def lr_table(hp: Hypothesis, hd: Hypothesis, typings: Typings, open: Sequence[int]) -> Floats:
    """log10 LR for every call of the open profiles; NaN if impossible under both hypotheses."""
    planned = CallTable(hp, typings, open), CallTable(hd, typings, open)
    return log10_ratio(*(table.log10() for table in planned))
