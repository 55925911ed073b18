"""Each marker's source of simulated calls and LRs.

A case's calls and LR depend only on the seed, the truth, the marker and the case's number, down
to the last digit. So nothing here looks at how many cases or which other markers are wanted.
"""

from typing import NamedTuple

import numpy as np

from forensic_cli.arrays import Floats, Ints, distinct_rows
from forensic_cli.distribution.streams import draw, uniforms
from forensic_cli.genetics.alleles import NO_ALLELE
from forensic_cli.genetics.drawing import GeneDropping, OneAtATime
from forensic_cli.genetics.likelihood import Likelihood
from forensic_cli.genetics.outcomes import (
    Outcomes,
    choices,
    count_outcomes,
    joint_calls,
    log10_lr_of,
    outcome_tables,
)
from forensic_cli.genetics.study import Advance, Study

# The most joint outcomes that are worth a table: of up to two people, and of more.
_TABLE_OF_A_PAIR, _TABLE_OF_MORE = 1 << 21, 1 << 13
_BLOCK = 1 << 10


class Run(NamedTuple):
    """Consecutive cases of one truth, numbered from 0. Any truth but hp is drawn as Hd."""

    truth: str
    cases: range

    def uniforms(self, seed: int, item: str, per_case: int = 1) -> Floats:
        return uniforms(seed, self.truth, item, self.cases.start, len(self.cases), per_case)


class TableSampler(NamedTuple):
    """One look-up a case, in the table of all outcomes."""

    name: str
    outcomes: Outcomes

    def _draw(self, seed: int, run: Run) -> Ints:
        chances = self.outcomes.p_hp if run.truth == "hp" else self.outcomes.p_hd
        return draw(np.ravel(chances), run.uniforms(seed, self.name))

    def log10_lr(self, seed: int, run: Run) -> Floats:
        return np.ravel(self.outcomes.log10_lr)[self._draw(seed, run)]

    def calls(self, seed: int, run: Run) -> Ints:
        shown = [own._replace(calls=own.calls[own.shown]) for own in self.outcomes.choices]
        return joint_calls(shown, self._draw(seed, run))


class CaseSampler:
    """Where no table fits: draw the calls, then weigh each distinct case.

    The engine's rounding depends on the jobs that it takes together, so cases are always weighed
    in the same blocks, whichever of them are wanted.
    """

    def __init__(self, study: Study, marker: int) -> None:
        self.name = study.markers[marker].name
        self._study, self._marker, self._new = study, marker, study.new_at(marker)
        way = OneAtATime if (study.typings.calls[marker] != NO_ALLELE).any() else GeneDropping
        self._ways = [way(study, marker, h) for h in (study.comparison.hp, study.comparison.hd)]
        self._length = 0
        self._latest: tuple[tuple[int, str, int], Floats] | None = None

    def calls(self, seed: int, run: Run) -> Ints:
        way = self._ways[run.truth != "hp"]
        numbers = run.uniforms(seed, self.name, way.uniforms_per_case)
        return way.calls(numbers.reshape(len(run.cases), way.uniforms_per_case))

    def _planned(self, calls: Ints) -> list[Likelihood]:
        jobs, comparison = self._study.jobs(self._marker, self._new, calls), self._study.comparison
        return [Likelihood(hypothesis, jobs) for hypothesis in (comparison.hp, comparison.hd)]

    def _block_length(self) -> int:
        """Long enough that planning is a small part of a block, and else as short as can be."""
        each = [choices(self._study, self._marker, profile) for profile in self._new]
        example = joint_calls(each, np.zeros(1, np.intp))
        one, many = (
            sum(plan.cost for plan in self._planned(example.repeat(jobs, axis=0)))
            for jobs in (1, 256)
        )
        # Where a homozygote may hide another allele, each pattern of them has a plan of its own.
        plans = 2 ** min(4, sum(own.calls[own.shown[-1], 0] == NO_ALLELE for own in each))
        jobs_per_plan = one / (max(many - one, 1.0) / 255)
        return int(np.clip(2 ** np.ceil(np.log2(plans * jobs_per_plan)), 4, _BLOCK * min(plans, 4)))

    def _block(self, seed: int, truth: str, start: int) -> Floats:
        if self._latest is None or self._latest[0] != (seed, truth, start):
            calls = self.calls(seed, Run(truth, range(start, start + self._length)))
            first, rows = distinct_rows(calls)
            log10_lr = log10_lr_of(*(plan.log10() for plan in self._planned(calls[first])))
            self._latest = (seed, truth, start), log10_lr[rows]
        return self._latest[1]

    def log10_lr(self, seed: int, run: Run) -> Floats:
        self._length = self._length or self._block_length()
        skipped = run.cases.start % self._length
        starts = range(run.cases.start - skipped, run.cases.stop, self._length)
        blocks = [self._block(seed, run.truth, start) for start in starts]
        return np.concatenate(blocks)[skipped : skipped + len(run.cases)]


Sampler = TableSampler | CaseSampler


def marker_samplers(study: Study, advance: Advance = lambda markers: None) -> list[Sampler]:
    """A sampler for each marker, whose `calls` are of the profiles `study.new_at` it.

    `advance` is told of each marker whose table is made.
    """

    def fits(marker: int) -> bool:
        limit = _TABLE_OF_A_PAIR if len(study.new_at(marker)) <= 2 else _TABLE_OF_MORE
        return count_outcomes(study, marker) <= limit

    markers = range(len(study.markers))
    tables: dict[int, Sampler] = {}
    for marker, outcomes in outcome_tables(study, list(filter(fits, markers)), skip_large=True):
        tables[marker] = TableSampler(study.markers[marker].name, outcomes)
        advance(1)
    return [
        tables[marker] if marker in tables else CaseSampler(study, marker) for marker in markers
    ]
