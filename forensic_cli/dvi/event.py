"""An event: the families of the missing, their references, and the remains, as one case."""

from collections.abc import Collection, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from forensic_cli.arrays import Bools, Floats, Ints
from forensic_cli.errors import InputError, listing, suggestion, warn
from forensic_cli.genetics.alleles import NO_ALLELE
from forensic_cli.genetics.call_tables import call_index
from forensic_cli.genetics.jobs import seen_alleles, table_spelling, warn_of_new_alleles
from forensic_cli.genetics.linkage import linked_groups
from forensic_cli.genetics.markers import Locus, Marker, choose_markers
from forensic_cli.genetics.pedigree import Pedigree, Sex
from forensic_cli.genetics.profiles import Profiles
from forensic_cli.names import marker_key

NONE = "none"
REMAINS = "remains"
DEFAULT_DROPOUT = 0.01
DEFAULT_SEX_ERROR = 1e-4


class Typed(NamedTuple):
    """Profiles at the event's loci: `calls[profile, locus]` is a `call_index`, 0 if untyped.

    `drops` says in which of them an allele may go unseen.
    """

    ids: Sequence[str]
    calls: Ints
    sex: Ints
    drops: Bools


class Family(NamedTuple):
    """`missing` are indices into the event's people, and `references` into its references."""

    name: str
    missing: Sequence[int]
    references: Sequence[int]


class Event(NamedTuple):
    """`people` are the missing, and `sexes` theirs."""

    pedigree: Pedigree
    people: Sequence[str]
    sexes: Sequence[Sex]
    families: Sequence[Family]
    markers: Sequence[Marker]
    loci: Sequence[Locus]
    references: Typed
    samples: Typed
    sex_error: float

    def family_of_people(self) -> Ints:
        family_of = np.zeros(len(self.people), np.intp)
        for number, family in enumerate(self.families):
            family_of[family.missing] = number
        return family_of

    def log10_sex_factor(self, first: Ints, second: Ints) -> Floats:
        """`sex_error` where both sexes are known and differ, and else 1."""
        factor = np.log10(self.sex_error) if self.sex_error else -np.inf
        return np.where(first + second == Sex.MALE + Sex.FEMALE, factor, 0.0)


def id_fault(name: str) -> str | None:
    """Why a body or a missing person cannot be called this, if it cannot."""
    if name.casefold() == NONE:
        return f"{name} cannot be an id, as {NONE} stands for nobody on the list"
    return f"{name} cannot be an id, as = parts a body from a person" if "=" in name else None


def _relatives(pedigree: Pedigree) -> dict[str, str]:
    """For each person, one member of the connected pedigree that they are in."""
    linked: dict[str, list[str]] = {name: [] for name in pedigree.people}
    for name, person in pedigree.people.items():
        for other in filter(None, (person.father, person.mother, pedigree.genome(name))):
            linked[name].append(other)
            linked[other].append(name)
    root: dict[str, str] = {}
    for first in linked:
        queue = [first]
        for name in queue:
            if name not in root:
                root[name] = first
                queue += linked[name]
    return root


def _families(
    pedigree: Pedigree, people: Sequence[str], references: Sequence[str], labels: Mapping[str, str]
) -> list[Family]:
    root = _relatives(pedigree)
    label_of = {root[name]: labels[name] for name in [*labels, *people[::-1]] if labels.get(name)}
    members: dict[str, tuple[list[int], list[int]]] = {}
    for number, name in enumerate(people):
        members.setdefault(root[name], ([], []))[0].append(number)
    for number, name in enumerate(references):
        if root[name] in members:
            members[root[name]][1].append(number)
    return [
        Family(label_of.get(key, people[missing[0]]), missing, typed)
        for key, (missing, typed) in members.items()
    ]


def _check_ids(pedigree: Pedigree, people: Sequence[str], remains: Profiles) -> None:
    if not people:
        raise InputError(f"{pedigree.name}: nobody has 1 or yes in a column named missing")
    for place, names in ((pedigree.name, people), ("the remains", remains.ids)):
        if fault := next(filter(None, map(id_fault, names)), None):
            raise InputError(f"{place}: {fault}")
    if both := [sample for sample in remains.ids if sample in pedigree]:
        raise InputError(
            f"the sample {listing(both)} of the remains has the id of a person in {pedigree.name}; "
            "rename the sample, or give it in --given if it is a reference"
        )


def _references_in(pedigree: Pedigree, given: Profiles) -> Profiles:
    for sample, message in given.rejected.items():
        if sample in pedigree:
            raise InputError(message)
    if strays := [name for name in given.ids if name not in pedigree]:
        warn(f"the reference {listing(strays)} is in no pedigree, and is left out")
    rows = [row for row, name in enumerate(given.ids) if name in pedigree]
    ids, sex = [given.ids[row] for row in rows], _sexes(given)[rows]
    stated = np.array([pedigree.sex(name) for name in ids], np.int8)
    if clashes := [ids[row] for row in np.flatnonzero(sex + stated == Sex.MALE + Sex.FEMALE)]:
        warn(f"the profile of {listing(clashes)} has another sex than {pedigree.name} gives")
    return Profiles(ids, given.markers, given.alleles, given.genotypes[rows], sex)


def _sexes(profiles: Profiles) -> Ints:
    return np.zeros(len(profiles.ids), np.int8) if profiles.sex is None else profiles.sex


def _usable(
    markers: Sequence[Marker], both: Sequence[Profiles], wanted: Sequence[str], skip_unknown: bool
) -> list[Marker]:
    spelling: dict[str, str] = {}
    for name in (name for profiles in both for name in profiles.markers):
        spelling.setdefault(marker_key(name), name)
    chosen = choose_markers(markers, list(spelling.values()), wanted, skip_unknown).values()
    if on_x := [marker.name for marker in chosen if marker.is_x()]:
        warn(f"X markers are not used to identify remains, so {listing(on_x)} is left out")
    if not (usable := [marker for marker in chosen if not marker.is_x()]):
        raise InputError("no marker is left that has both genotypes and frequencies")
    if linked := [usable[i].name for group, _ in linked_groups(usable) for i in group]:
        warn(f"linkage is not used to identify remains, so {listing(linked)} count as independent")
    return usable


def _aligned(profiles: Profiles, markers: Sequence[Marker]) -> Ints:
    """The genotypes at these markers, untyped at those that the profiles lack."""
    column = {marker_key(name): number for number, name in enumerate(profiles.markers)}
    genotypes = np.pad(profiles.genotypes, ((0, 0), (0, 1), (0, 0)), constant_values=NO_ALLELE)
    return genotypes[:, [column.get(marker_key(marker.name), -1) for marker in markers]]


def _locus(marker: Marker, seen: Sequence[str]) -> Locus:
    """Where the model allows it, the alleles that nobody in the event shows become one."""
    locus = marker.locus(seen)
    unseen = [number for number, allele in enumerate(locus.alleles) if allele not in seen]
    if len(unseen) < 2 or not locus.lumps():
        return locus
    kept = [number for number in range(len(locus.alleles)) if number not in unseen[1:]]
    merge = np.eye(len(locus.alleles))[:, kept]
    merge[unseen, kept.index(unseen[0])] = 1.0
    visible, silent = np.split(locus.freq, [len(locus.alleles)])
    return locus._replace(
        alleles=tuple(locus.alleles[number] for number in kept),
        freq=np.append(visible @ merge, silent),
        paternal=locus.paternal[kept] @ merge,
        maternal=locus.maternal[kept] @ merge,
    )


def _calls(
    genotypes: Ints, alleles: Sequence[str], markers: Sequence[Marker], loci: Sequence[Locus]
) -> Ints:
    calls = np.empty(genotypes.shape[:2], np.int32)
    for column, (marker, locus) in enumerate(zip(markers, loci, strict=True)):
        index = np.full(len(alleles) + 1, NO_ALLELE)
        for allele in set(genotypes[:, column].ravel().tolist()) - {NO_ALLELE}:
            index[allele] = locus.alleles.index(table_spelling(marker, alleles[allele]))
        calls[:, column] = call_index(*index[genotypes[:, column]].T)
    return calls


def _drops(both: Sequence[Profiles], names: Collection[str] | None) -> list[Bools]:
    known = {name for profiles in both for name in profiles.ids}
    whole = names is None or any(name.casefold() == REMAINS for name in names)
    for name in names or ():
        if name not in known and name.casefold() != REMAINS:
            hint = suggestion(name, [REMAINS, *sorted(known)[:2000]])
            raise InputError(f"--dropout-in takes profiles or the word remains, not {name}{hint}")
    return [
        np.array([every or name in (names or ()) for name in profiles.ids], bool)
        for profiles, every in zip(both, (whole, names is None), strict=True)
    ]


def make_event(
    remains: Profiles,
    given: Profiles,
    pedigree: Pedigree,
    missing: Mapping[str, Sex],
    markers: Sequence[Marker],
    family_names: Mapping[str, str] | None = None,
    *,
    dropout_in: Collection[str] | None = (REMAINS,),
    sex_error: float = DEFAULT_SEX_ERROR,
    wanted: Sequence[str] = (),
    skip_unknown: bool = False,
) -> Event:
    """Check an event and put its profiles on common loci.

    The markers' drop-out applies to the profiles in `dropout_in`, or to all if that is None.
    `missing` gives each missing person's sex, and `family_names` anyone's family.
    """
    if not 0 <= sex_error <= 1:
        raise InputError(f"--sex-error {sex_error:g} is out of range; it must be from 0 to 1")
    people, sexes = list(missing), list(missing.values())
    _check_ids(pedigree, people, remains)
    both = remains, _references_in(pedigree, given)
    markers = _usable(markers, both, wanted, skip_unknown)
    genotypes = [_aligned(profiles, markers) for profiles in both]
    shown = (seen_alleles(g, p.alleles, markers) for g, p in zip(genotypes, both, strict=True))
    seen = [sorted({*first, *second}) for first, second in zip(*shown, strict=True)]
    warn_of_new_alleles(markers, seen)
    loci = list(map(_locus, markers, seen))
    samples, references = (
        Typed(profiles.ids, _calls(own, profiles.alleles, markers, loci), _sexes(profiles), drops)
        for profiles, own, drops in zip(both, genotypes, _drops(both, dropout_in), strict=True)
    )
    families = _families(pedigree, people, references.ids, family_names or {})
    return Event(pedigree, people, sexes, families, markers, loci, references, samples, sex_error)
