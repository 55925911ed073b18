"""Simulated cases, a run at a time, in memory that does not grow with their number."""

from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

import numpy as np

from forensic_cli.arrays import Floats, Ints
from forensic_cli.distribution.streams import draw
from forensic_cli.distribution.variable import Variable
from forensic_cli.errors import InputError
from forensic_cli.genetics.alleles import NO_ALLELE, allele_order
from forensic_cli.genetics.markers import Marker
from forensic_cli.genetics.pedigree import Person, Sex, checked_pedigree
from forensic_cli.genetics.profiles import Profiles
from forensic_cli.genetics.samplers import Run, Sampler, marker_samplers
from forensic_cli.genetics.study import Advance, Study, make_study, pedigree_cast
from forensic_cli.names import marker_key

UNRELATED_PEOPLE = "person"
_ROWS_AT_A_TIME = 1 << 19
_MOST_CASES_AT_A_TIME = 1 << 16
# No item's name starts with a space, so this stream is apart from all of theirs.
_SEX_STREAM = " sex"


class TraitSampler(NamedTuple):
    variable: Variable

    @property
    def name(self) -> str:
        return self.variable.name

    def log10_lr(self, seed: int, run: Run) -> Floats:
        chances = self.variable.under("hp" if run.truth == "hp" else "hd")
        return self.variable.log10_lr[draw(chances, run.uniforms(seed, self.name))]


Item = Sampler | TraitSampler


def with_traits(markers: Sequence[Sampler], traits: Sequence[Variable]) -> list[Item]:
    keys = {marker_key(marker.name) for marker in markers}
    for trait in traits:
        if marker_key(trait.name) in keys:
            raise InputError(f"the trait {trait.name} has the name of a marker; rename the trait")
    return [*markers, *map(TraitSampler, traits)]


def shard_runs(truths: Sequence[str], count: int, shard: int = 1, shards: int = 1) -> list[Run]:
    """The `shard`th of `shards` near-equal parts of `count` cases of each truth in turn."""
    start, stop = (len(truths) * count * edge // shards for edge in (shard - 1, shard))
    return [
        Run(truth, range(count)[max(0, start - index * count) : max(0, stop - index * count)])
        for index, truth in enumerate(truths)
    ]


def in_chunks(runs: Iterable[Run], rows_per_case: int) -> Iterator[Run]:
    """Each item has a fixed cost in each chunk, so a panel of thousands gets larger chunks."""
    rows = min(max(_ROWS_AT_A_TIME, 512 * rows_per_case), 8 * _ROWS_AT_A_TIME)
    step = max(1, min(_MOST_CASES_AT_A_TIME, rows // rows_per_case))
    for truth, cases in runs:
        for start in range(0, len(cases), step):
            yield Run(truth, cases[start : start + step])


def case_names(run: Run) -> list[str]:
    lead = f"{run.truth}-"
    return [lead + str(number) for number in range(run.cases.start + 1, run.cases.stop + 1)]


def weights(
    items: Sequence[Item], seed: int, run: Run, advance: Advance = lambda draws: None
) -> Iterator[Floats]:
    """Each item's log10 LR in each case of the run."""
    for item in items:
        yield item.log10_lr(seed, run)
        advance(len(run.cases))


class ProfileSampler:
    """The profiles of a study's new people. A call that was given stands as it was."""

    def __init__(self, study: Study, advance: Advance = lambda markers: None) -> None:
        self._study, self._samplers = study, marker_samplers(study, advance)
        loci = study.typings.loci
        self._alleles = sorted({a for locus in loci for a in locus.alleles}, key=allele_order)
        place = {allele: index for index, allele in enumerate(self._alleles)}
        self._places = [np.array([*map(place.get, locus.alleles), NO_ALLELE]) for locus in loci]
        self.cells_per_case = len(loci) * len(study.people)

    def _genotypes(self, marker: int, seed: int, run: Run) -> Ints:
        study = self._study
        drawn = self._samplers[marker].calls(seed, run)
        calls = np.repeat(study.typings.calls[marker, None], len(drawn), axis=0)
        calls[:, study.new_at(marker)] = drawn
        first, second = self._places[marker][calls[:, list(study.to_type)].reshape(-1, 2).T]
        is_swapped = (second < first) & (second != NO_ALLELE)
        return np.where(is_swapped, [second, first], [first, second]).T

    def profiles(self, seed: int, run: Run, advance: Advance = lambda draws: None) -> Profiles:
        study, ids = self._study, case_names(run)
        if len(study.people) > 1:
            ids = [f"{case}:{person}" for case in ids for person in study.people]
        genotypes = np.empty((len(study.markers), len(ids), 2), np.int32)
        for marker in range(len(study.markers)):
            genotypes[marker] = self._genotypes(marker, seed, run)
            advance(len(run.cases))
        sex = None
        if any(locus.is_x for locus in study.typings.loci):
            sex = np.tile(np.array(list(map(study.sex, study.to_type)), np.int8), len(run.cases))
        names = [marker.name for marker in study.markers]
        return Profiles(ids, names, self._alleles, genotypes.swapaxes(0, 1), sex)


class PopulationSampler:
    """Unrelated people. With an X marker, each is a man or a woman with equal chances."""

    def __init__(self, markers: Sequence[Marker]) -> None:
        def of_sex(sex: Sex) -> ProfileSampler:
            alone = checked_pedigree("", {UNRELATED_PEOPLE: Person(sex=sex)})
            cast = pedigree_cast(alone, alone, typed=[UNRELATED_PEOPLE])
            return ProfileSampler(make_study(cast, markers))

        self._women = of_sex(Sex.FEMALE)
        self._men = of_sex(Sex.MALE) if any(marker.is_x() for marker in markers) else None
        self.cells_per_case = len(markers)

    def profiles(self, seed: int, run: Run, advance: Advance = lambda draws: None) -> Profiles:
        people = self._women.profiles(seed, run, advance)
        if self._men is not None and people.sex is not None:
            is_man = run.uniforms(seed, _SEX_STREAM) < 0.5
            people.genotypes[is_man] = self._men.profiles(seed, run).genotypes[is_man]
            people.sex[is_man] = Sex.MALE
        return people
