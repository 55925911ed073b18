"""A case before its typing: the hypotheses, the profiles that are known, and who is still to come.

`lr distribution` and `simulate` both start from a `Study`.
"""

from collections.abc import Callable, Collection, Sequence
from typing import NamedTuple

import numpy as np

from forensic_cli.arrays import Bools, Ints
from forensic_cli.errors import InputError, listing, suggestion
from forensic_cli.genetics.alleles import NO_ALLELE
from forensic_cli.genetics.cases import ABSENT, Cases, default_hd, make_cases
from forensic_cli.genetics.jobs import table_spelling
from forensic_cli.genetics.kinship import kinship
from forensic_cli.genetics.linkage import linked_groups
from forensic_cli.genetics.markers import Marker, choose_markers
from forensic_cli.genetics.pedigree import Pedigree, Sex
from forensic_cli.genetics.profiles import Profiles
from forensic_cli.genetics.relationships import Comparison, missing_comparison, pedigree_comparison
from forensic_cli.genetics.sexes import settled_sexes, with_sexes
from forensic_cli.genetics.typings import Typings
from forensic_cli.names import marker_key

NOBODY = Profiles([], [], [], np.empty((0, 0, 2), np.int32))
# Told of each amount of work that is done.
Advance = Callable[[float], None]


class Cast(NamedTuple):
    """One case, in which those who have no given profile are `ABSENT`.

    `to_type` lists the comparison's profiles whose empty cells are to be filled.
    """

    case: Cases
    to_type: Sequence[int]

    def with_dropout_in(self, names: Collection[str]) -> "Cast":
        return self._replace(case=self.case.with_dropout_in(names))


class Study(NamedTuple):
    """`typings` has a job for each marker, holding the given calls.

    `new[marker, profile]` says where a call is still to come. `people` names the profiles
    `to_type`. If there is an X marker, the pedigrees know the sex of each.
    """

    comparison: Comparison
    markers: Sequence[Marker]
    typings: Typings
    new: Bools
    to_type: Sequence[int]
    people: Sequence[str]

    def new_at(self, marker: int) -> list[int]:
        return [profile for profile in self.to_type if self.new[marker, profile]]

    def sex(self, profile: int) -> Sex:
        return self.comparison.hp.pedigree.sex(self.comparison.hp.people[profile])

    def jobs(self, marker: int, profiles: Sequence[int], calls: Ints) -> Typings:
        """The marker's given calls, with each row of `calls` (jobs, profiles, 2) filled in."""
        given = self.typings.take(np.full(len(calls), marker))
        given.calls[:, list(profiles)] = calls
        return given._replace(loci=[given.loci[marker]], locus=np.zeros(len(calls), np.intp))


def _cast(
    comparison: Comparison, given: Profiles, roles: Sequence[str], to_type: Sequence[int]
) -> Cast:
    """The given profiles come first among the `roles`."""
    samples = np.full((1, len(roles)), ABSENT)
    samples[0, : len(given.ids)] = np.arange(len(given.ids))
    return Cast(make_cases(comparison, given, ["1"], roles, samples), to_type)


def _require_members(pedigrees: Sequence[Pedigree], given: Profiles, typed: Sequence[str]) -> None:
    members = [person for pedigree in pedigrees for person in pedigree.people]
    for sample, message in given.rejected.items():
        if sample in members:
            raise InputError(message)
    names = " or ".join(pedigree.name for pedigree in pedigrees if pedigree.people)
    for what, people in (("has a profile in --given", given.ids), ("is to be typed", typed)):
        for person in people:
            if person not in members:
                hint = suggestion(person, members)
                raise InputError(f"{person} {what}, but is not in {names or 'a pedigree'}{hint}")


def pair_cast(comparison: Comparison, given: Profiles = NOBODY) -> Cast:
    """Two people, called 1 and 2, of whom the first may be given."""
    if len(given.ids) > 1:
        raise InputError(
            f"with --relationship, --given holds one profile, the first of the pair; "
            f"it has {len(given.ids):,}: {listing(given.ids, 5)}"
        )
    return _cast(comparison, given, ["1", "2"], range(len(given.ids), 2))


def missing_cast(
    pedigree: Pedigree, missing: str, given: Profiles = NOBODY, typed: Sequence[str] = ()
) -> Cast:
    """The relatives in `typed`, and last the person of interest, under the missing person's id."""
    pedigree.require(missing, "--missing")
    _require_members([pedigree], given, typed)
    relatives = [person for person in dict.fromkeys(typed) if person != missing]
    references = list(dict.fromkeys([*given.ids, *relatives]))
    comparison = missing_comparison(pedigree, missing, references)
    to_type = [*map(references.index, relatives), len(references)]
    return _cast(comparison, given, [*references, missing], to_type)


def pedigree_cast(
    hp: Pedigree, hd: Pedigree | None, given: Profiles = NOBODY, typed: Sequence[str] = ()
) -> Cast:
    _require_members([hp, hd] if hd else [hp], given, typed)
    people = list(dict.fromkeys([*given.ids, *typed]))
    comparison = pedigree_comparison(hp, hd or default_hd(people), people)
    return _cast(comparison, given, people, list(map(people.index, dict.fromkeys(typed))))


def named_markers(markers: Sequence[Marker], wanted: Sequence[str]) -> list[Marker]:
    """The markers of --markers, in the order and spelling of the frequency table."""
    known, keys = {marker_key(marker.name): marker for marker in markers}, set()
    for name in wanted:
        if (key := marker_key(name)) not in known:
            hint = suggestion(name, [marker.name for marker in markers])
            raise InputError(f"--markers: there are no frequencies for {name}{hint}")
        if key in keys:
            raise InputError(f"--markers names {name} twice")
        keys.add(key)
    return [marker for key, marker in known.items() if key in keys]


def independent_markers(
    markers: Sequence[Marker],
    given: Profiles,
    wanted: Sequence[str] = (),
    skip_unknown: bool = False,
) -> list[Marker]:
    """Those `wanted`, else those at which a given person is typed, else all."""
    is_typed = (given.genotypes != NO_ALLELE).any(axis=(0, 2)).tolist()
    typed = [name for name, flag in zip(given.markers, is_typed, strict=True) if flag]
    if typed and not wanted:
        wanted = [each.name for each in choose_markers(markers, typed, (), skip_unknown).values()]
    chosen = named_markers(markers, wanted) if wanted else list(markers)
    choose_markers(chosen, [marker.name for marker in chosen])  # refuses Y and mitochondrial ones
    for group, _ in linked_groups(chosen):
        raise InputError(
            f"--map has {listing(chosen[i].name for i in group)} linked, and this command needs "
            "independent markers; keep one of them with --markers"
        )
    return chosen


def at_markers(profiles: Profiles, markers: Sequence[Marker]) -> Ints:
    """The genotypes, of shape (samples, markers, 2), untyped where the profiles lack a marker."""
    columns = {marker_key(name): column for column, name in enumerate(profiles.markers)}
    genotypes = np.full((len(profiles.ids), len(markers), 2), NO_ALLELE, np.int32)
    for index, marker in enumerate(markers):
        if (column := columns.get(marker_key(marker.name))) is not None:
            genotypes[:, index] = profiles.genotypes[:, column]
    return genotypes


def check_given(case: Cases, markers: Sequence[Marker]) -> None:
    """Weigh the given profiles alone, which warns as `lr kinship` does and finds what cannot be."""
    given = case.profiles
    if not len(given.ids):
        return
    names = [marker.name for marker in markers]
    aligned = Profiles(given.ids, names, given.alleles, at_markers(given, markers), given.sex)
    log10_lr = kinship(case._replace(profiles=aligned), dict(enumerate(markers))).lrs.log10_lr[0]
    for hypothesis, bound in (("Hp", -np.inf), ("Hd", np.inf)):
        if where := np.flatnonzero(log10_lr == bound).tolist():
            raise InputError(
                f"the given genotypes at {listing(names[i] for i in where)} are impossible under "
                f"{hypothesis}; check them, or change --mutation or --dropout"
            )


def sexed_comparison(cast: Cast, markers: Sequence[Marker]) -> Comparison:
    """The comparison, with everyone's sex in its pedigrees if an X marker needs that."""
    case, x_markers = cast.case, [marker.name for marker in markers if marker.is_x()]
    if not x_markers:
        return case.comparison
    recorded = np.zeros(case.samples.shape, np.int8)
    if case.profiles.sex is not None:
        recorded = np.where(case.samples == ABSENT, 0, case.profiles.sex[case.samples])
    try:
        sexes = settled_sexes(case.comparison, recorded)[0].tolist()
    except InputError as error:
        raise InputError(f"{error}; --markers can leave out {listing(x_markers, 5)}") from None
    if unknown := [case.roles[i] for i in cast.to_type if sexes[i] == Sex.UNKNOWN]:
        raise InputError(
            f"the X marker {x_markers[0]} needs the sex of {listing(unknown)}, which is unknown"
        )
    return with_sexes(case.comparison, sexes)


def make_study(cast: Cast, markers: Sequence[Marker], check: bool = True) -> Study:
    """Every allele of the tables counts as seen, so that all outcomes share one set of frequencies.

    `check` may be false if another study has had the same given profiles.
    """
    case, given = cast.case, cast.case.profiles
    comparison = sexed_comparison(cast, markers)
    if check:
        check_given(case, markers)
    calls = np.full((len(markers), len(case.roles), 2), NO_ALLELE)
    genotypes, loci = at_markers(given, markers), []
    for index, marker in enumerate(markers):
        called = genotypes[:, index] != NO_ALLELE
        seen = [table_spelling(marker, given.alleles[a]) for a in genotypes[:, index][called]]
        changes = marker.model.min_freq or set(seen) - marker.table.keys()
        loci.append(marker.locus([*marker.table, *seen] if changes else ()))
        calls[index, : len(given.ids)][called] = list(map(loci[-1].alleles.index, seen))
    new = np.isin(np.arange(len(case.roles)), cast.to_type) & (calls[..., 0] == NO_ALLELE)
    dropout = np.array([marker.model.dropout for marker in markers])[:, None] * case.drops
    typings = Typings(loci, np.arange(len(markers)), calls, dropout)
    people = [case.roles[profile] for profile in cast.to_type]
    return Study(comparison, markers, typings, new, cast.to_type, people)
