"""Random calls for any number of people at one marker, with the cases as an array axis.

Each way of drawing takes a fixed number of uniform numbers for a case, so a case's calls do not
depend on the other cases.
"""

from collections.abc import Iterator, Sequence

import numpy as np

from forensic_cli.arrays import Floats, Ints, distinct_rows
from forensic_cli.distribution.streams import draw
from forensic_cli.genetics.alleles import NO_ALLELE
from forensic_cli.genetics.call_tables import CallTable
from forensic_cli.genetics.inheritance import MATERNAL, PATERNAL, haploid_people, meioses_above
from forensic_cli.genetics.markers import Locus
from forensic_cli.genetics.outcomes import choices
from forensic_cli.genetics.study import Study
from forensic_cli.genetics.typings import Hypothesis

_CELLS_AT_A_TIME = 1 << 21


def _pick(weights: Floats, rows: Ints, uniform: Floats) -> Ints:
    """For each case, a column of its row of `weights`, with a chance in proportion to its value."""
    edges = np.cumsum(weights, axis=1)
    edges /= edges[:, -1:]
    low = np.zeros(len(rows), np.intp)
    for bit in reversed(range((edges.shape[1] - 1).bit_length())):  # bisection, in all rows at once
        trial = np.minimum(low + (1 << bit), edges.shape[1] - 1)
        low = np.where(edges[rows, trial - 1] <= uniform, trial, low)
    return low


def _founder_allele(locus: Locus, earlier: Sequence[Ints], coin: Floats, uniform: Floats) -> Ints:
    """After m draws, the next copies one of them with chance mθ / (1 + (m − 1)θ), or is fresh."""
    allele, theta = draw(locus.freq, uniform), locus.model.theta
    if theta and earlier:
        which = (coin * (1 + (len(earlier) - 1) * theta) / theta).clip(max=len(earlier))
        return np.stack([*earlier, allele])[which.astype(np.intp), np.arange(len(coin))]
    return allele


def _passed_on(
    locus: Locus, side: int, copies: Sequence[Ints], coin: Floats, uniform: Floats
) -> Ints:
    """Either of the parent's copies, through the mutation matrix of the parent's sex."""
    source = np.where(coin < 0.5, copies[0], copies[-1])
    if not locus.mutates():
        return source
    matrix, visible = np.eye(len(locus.freq)), len(locus.alleles)
    matrix[:visible, :visible] = locus.paternal if side == PATERNAL else locus.maternal
    return _pick(matrix, source, uniform)


def _called(locus: Locus, copies: Sequence[Ints], dropout: float, coins: Iterator[Floats]) -> Ints:
    """A lone copy that shows is called as a homozygote, and none as untyped."""
    shown = [
        np.where((next(coins) < dropout) | (copy == len(locus.alleles)), NO_ALLELE, copy)
        for copy in copies
    ]
    low, high = np.minimum(shown[0], shown[-1]), np.maximum(shown[0], shown[-1])
    return np.column_stack([np.where(low == NO_ALLELE, high, low), high])


class GeneDropping:
    """Draw the founders' alleles and pass them down. This needs a marker with no given call."""

    def __init__(self, study: Study, marker: int, hypothesis: Hypothesis) -> None:
        from graphlib import TopologicalSorter

        pedigree, new = hypothesis.pedigree, study.new_at(marker)
        self._locus = study.typings.loci[marker]
        self._dropout = study.typings.dropout[marker, new].tolist()
        self._genomes = [pedigree.genome(hypothesis.people[profile]) for profile in new]
        self._haploid = haploid_people(pedigree, self._locus.is_x)
        self._parents: dict[str, dict[int, str]] = {genome: {} for genome in self._genomes}
        for parent, child, side in meioses_above(pedigree, self._genomes, self._haploid):
            self._parents.setdefault(parent, {})
            self._parents[child][side] = parent
        graph = {child: parents.values() for child, parents in self._parents.items()}
        self._elders_first = list(TopologicalSorter(graph).static_order())
        self.uniforms_per_case = 4 * len(self._parents) + 2 * len(new)

    def calls(self, uniforms: Floats) -> Ints:
        """From (cases, `uniforms_per_case`) numbers to calls of shape (cases, new people, 2)."""
        locus, columns = self._locus, iter(np.ascontiguousarray(uniforms.T))
        copies: dict[str, list[Ints]] = {}
        founders: list[Ints] = []
        for genome in self._elders_first:
            copies[genome] = own = []
            for side in [MATERNAL] if genome in self._haploid else [PATERNAL, MATERNAL]:
                coin, uniform = next(columns), next(columns)
                if (parent := self._parents[genome].get(side)) is None:
                    founders.append(_founder_allele(locus, founders, coin, uniform))
                    own.append(founders[-1])
                else:
                    own.append(_passed_on(locus, side, copies[parent], coin, uniform))
        typed = zip(self._genomes, self._dropout, strict=True)
        return np.stack([_called(locus, copies[g], d, columns) for g, d in typed], axis=1)


class OneAtATime:
    """Draw each person from the engine's table, given the known calls and those drawn so far."""

    def __init__(self, study: Study, marker: int, hypothesis: Hypothesis) -> None:
        self._study, self._marker, self._hypothesis = study, marker, hypothesis
        self.uniforms_per_case = len(study.new_at(marker))

    def _next(self, earlier: Ints, uniform: Floats) -> Ints:
        study, marker, person = self._study, self._marker, earlier.shape[1]
        new = study.new_at(marker)
        own = choices(study, marker, new[person])
        first, rows = distinct_rows(earlier)
        jobs = study.jobs(marker, new[:person], earlier[first])
        table = CallTable(self._hypothesis, jobs, [new[person]]).of_calls([own.calls])
        calls: Ints = own.calls[_pick(table.values * own.weight, rows, uniform)]
        return calls

    def calls(self, uniforms: Floats) -> Ints:
        """From (cases, `uniforms_per_case`) numbers to calls of shape (cases, new people, 2)."""
        locus = self._study.typings.loci[self._marker]
        calls = np.empty((*uniforms.shape, 2), np.intp)
        step = max(1, _CELLS_AT_A_TIME // len(locus.freq) ** 2 * 2)
        for start in range(0, len(calls), step):
            part = slice(start, start + step)
            for person in range(self.uniforms_per_case):
                calls[part, person] = self._next(calls[part, :person], uniforms[part, person])
        # A blank that was due to a silent allele told the later draws so, and now looks untyped.
        calls[calls == len(locus.alleles)] = NO_ALLELE
        return calls
