"""Kinship evidence for any number of cases that share one pair of hypotheses."""

from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from forensic_cli.arrays import Floats, Ints, distinct, groups
from forensic_cli.errors import InputError, listing, warn
from forensic_cli.genetics.alleles import NO_ALLELE
from forensic_cli.genetics.cases import ABSENT, Cases
from forensic_cli.genetics.jobs import make_jobs, seen_alleles, warn_of_new_alleles
from forensic_cli.genetics.marker_lrs import MarkerLRs, marker_lrs
from forensic_cli.genetics.markers import Marker
from forensic_cli.genetics.pedigree import Sex
from forensic_cli.genetics.sexes import pedigree_sexes, settled_sexes, with_sexes

# Candidates share most of their work, so many more of them are taken together.
_JOBS_AT_A_TIME, _CANDIDATE_JOBS_AT_A_TIME = 1 << 15, 1 << 18


class Kinship(NamedTuple):
    """The rows of the `cases` that could be weighed, and why each of the others could not."""

    cases: Sequence[str]
    markers: Sequence[str]
    lrs: MarkerLRs
    faults: Mapping[str, str]

    @staticmethod
    def of_no_case() -> "Kinship":
        return Kinship([], [], _blank(0, 0), {})

    def totals(self) -> Floats:
        """The weight of each case, which is NaN if it holds both an LR of 0 and one of inf."""
        with np.errstate(invalid="ignore"):
            totals: Floats = self.lrs.log10_lr.sum(axis=1)
        return totals


def _blank(*size: int) -> MarkerLRs:
    return MarkerLRs(np.zeros(size), np.zeros(size, bool), np.zeros(size))


def _recorded_sexes(cases: Cases) -> Ints:
    if cases.profiles.sex is None:
        return np.zeros(cases.samples.shape, np.int8)
    return np.where(cases.samples == ABSENT, 0, cases.profiles.sex[cases.samples])


def _warn_of_contradicted_sexes(cases: Cases) -> None:
    if cases.comparison.sexless or cases.profiles.sex is None:
        return
    recorded, stated = _recorded_sexes(cases), pedigree_sexes(cases.comparison)[:, None]
    wrong = ((recorded != stated) & (recorded != Sex.UNKNOWN) & (stated != Sex.UNKNOWN)).any(axis=0)
    if wrong.any():
        ids = listing(cases.profiles.ids[row] for row in distinct(cases.samples[wrong]).tolist())
        warn(f"the sex in the profile of {ids} contradicts the pedigree; the LR does not weigh sex")


def _x_faults(
    cases: Cases, genotypes: Ints, sexes: Ints, chosen: Ints, markers: Sequence[Marker]
) -> dict[int, str]:
    """Find the calls that X inheritance cannot explain, and blank the cases that have them."""
    is_x = np.array([marker.is_x() for marker in markers])[:, None]
    first, second = genotypes[..., 0], genotypes[..., 1]
    sexless = is_x & (sexes == Sex.UNKNOWN) & (first != NO_ALLELE)
    two_alleles = is_x & (sexes == Sex.MALE) & (second != NO_ALLELE) & (first != second)
    faults = {}
    for case, marker, profile in np.argwhere(sexless | two_alleles)[::-1].tolist():
        sample, name = (
            cases.profiles.ids[cases.samples[chosen[case], profile]],
            markers[marker].name,
        )
        if profile == cases.comparison.candidate:
            sample += f" (as the missing {cases.comparison.hp.people[profile]})"
        faults[int(chosen[case])] = (
            f"{sample} is male, but has two alleles at the X marker {name}"
            if sexes[profile] == Sex.MALE
            else f"the X marker {name} needs the sex of {sample}, which is unknown"
        )
        genotypes[case] = NO_ALLELE
    return faults


def _impossible(cases: Cases, case: int, markers: Sequence[Marker], lrs: MarkerLRs) -> str:
    where = np.flatnonzero(np.isnan(lrs.log10_lr[case])).tolist()
    samples = listing(
        cases.profiles.ids[row] for row in cases.samples[case].tolist() if row != ABSENT
    )
    return (
        f"the genotypes of {samples} at {listing(markers[i].name for i in where)} are impossible "
        "under both hypotheses; check them, or change --mutation or --dropout"
    )


def kinship(
    cases: Cases,
    chosen: Mapping[int, Marker],
    keep_going: bool = False,
    advance: Callable[[float], None] = lambda cases: None,
) -> Kinship:
    """Weigh each case at the markers `chosen` among the profiles' columns.

    A case in error stops everything, unless `keep_going` asks to set it aside. `advance` is told
    of the cases as they are done.
    """
    profiles, markers = cases.profiles, list(chosen.values())
    used, rows = np.unique(cases.samples, return_inverse=True)
    panel = np.full((len(used), len(markers), 2), NO_ALLELE, np.int32)
    panel[used != ABSENT] = profiles.genotypes[used[used != ABSENT]][:, list(chosen)]
    has_x = any(marker.is_x() for marker in markers)
    sexes = (
        settled_sexes(cases.comparison, _recorded_sexes(cases)) if has_x else cases.samples[:, :0]
    )
    size = len(cases.names), len(markers)
    lrs = _blank(*size)
    faults = dict(cases.faults)

    def stop_at_a_fault() -> None:
        if faults and not keep_going:
            case = min(faults)
            lead = f"case {cases.names[case]}: " if len(cases.names) > 1 else ""
            raise InputError(lead + faults[case])

    stop_at_a_fault()
    is_search = cases.comparison.candidate is not None
    step = max(1, (_CANDIDATE_JOBS_AT_A_TIME if is_search else _JOBS_AT_A_TIME) // len(markers))
    for alike in groups(sexes):
        comparison = (
            with_sexes(cases.comparison, sexes[alike[0]].tolist()) if has_x else cases.comparison
        )
        for part in np.split(alike, range(step, len(alike), step)):
            genotypes = panel[rows[part]].swapaxes(1, 2)
            if has_x:
                faults |= _x_faults(cases, genotypes, sexes[alike[0]], part, markers)
                stop_at_a_fault()
            jobs = make_jobs(genotypes, cases.drops[part], profiles.alleles, markers)
            for whole, piece in zip(lrs, marker_lrs(comparison, jobs, markers), strict=True):
                whole[part] = piece
            for case in part[np.isnan(lrs.log10_lr[part]).any(axis=1)].tolist():
                faults[case] = _impossible(cases, case, markers, lrs)
                stop_at_a_fault()
            advance(len(part))

    warn_of_new_alleles(markers, seen_alleles(panel, profiles.alleles, markers))
    _warn_of_contradicted_sexes(cases)
    good = np.delete(np.arange(size[0]), list(faults)) if faults else slice(None)
    return Kinship(
        [name for case, name in enumerate(cases.names) if case not in faults],
        [marker.name for marker in markers],
        MarkerLRs(lrs.log10_lr[good], lrs.mismatch[good], lrs.log10_lr_without[good]),
        {cases.names[case]: faults[case] for case in sorted(faults)},
    )
