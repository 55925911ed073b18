"""Familias .fam files, ordinary and DVI.

    file = read_familias(path)
    file.frequencies(), file.models(settings)    # or GeneticOptions.familias_markers(file)
    file.profiles(), file.hypotheses(hp, hd)     # an ordinary file
    file.event()                                 # a DVI file

What would change an LR and has no equivalent here is refused by the method that would need it, so
that the profiles and the frequencies of such a file can still be read.
"""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from forensic_cli.errors import InputError, listing, suggestion, warn
from forensic_cli.genetics.alleles import spell_allele
from forensic_cli.genetics.markers import Frequencies
from forensic_cli.genetics.model import MarkerModel, Settings
from forensic_cli.genetics.pedigree import UNRELATED, Pedigree, Person, Sex, checked_pedigree
from forensic_cli.genetics.profiles import Profiles
from forensic_cli.io.familias import disaster
from forensic_cli.io.familias.database import database_frequencies, stored_model
from forensic_cli.io.familias.disaster import Sample
from forensic_cli.io.familias.links import direct_fault, linked_people, settled_sexes, unused_name
from forensic_cli.io.familias.records import PersonRecord, Records, Relations, read_records
from forensic_cli.io.profiles.assembly import assemble, warn_of_y_markers
from forensic_cli.io.profiles.calls import Calls, read_call
from forensic_cli.io.profiles.long import Entry, from_entries
from forensic_cli.io.source import Source
from forensic_cli.names import marker_key


class FamiliasEvent(NamedTuple):
    """A disaster. A family member's id is FAMILY/NAME, in `references` and `pedigree` alike.

    `pedigree` holds all families, and `family` names each member's. `missing` gives each missing
    person's sex, for matching with bodies. It is unknown for a lone parent, whom `pedigree` has as
    a father. `remains` and `references` have the same markers; only the typed are references.
    """

    remains: Profiles
    references: Profiles
    pedigree: Pedigree
    missing: Mapping[str, Sex]
    family: Mapping[str, str]


@dataclass(frozen=True)
class FamiliasFile:
    name: str
    _records: Records
    _dvi: disaster.Section | None

    def _sample(self, person: PersonRecord) -> Sample:
        entries, markers = [], self._records.markers
        for *indices, marker, place in person.genotypes:
            if marker >= len(markers) or max(indices) >= len(markers[marker].alleles):
                raise InputError(
                    f"{place}: a genotype of {person.name} points outside the database"
                )
            cells = tuple(markers[marker].alleles[index] for index in indices)
            call = read_call(cells, "")
            if len(call.alleles) < 2 and not (call.doubt or call.fault):
                raise InputError(
                    f"{place}: {person.name} has {'/'.join(cells)} at {markers[marker].name}, "
                    "where an allele's name means no allele; rename it"
                )
            entries.append(Entry(person.name, markers[marker].name, cells, place))
        return Sample(person.name, person.sex, entries, person.may_drop_out)

    @cached_property
    def _persons(self) -> list[Sample]:
        seen = set()
        for person in self._records.persons:
            if not person.name or person.name in seen:
                cause = f"two persons are named {person.name}" if person.name else "no name"
                raise InputError(f"{person.place}: {cause}")
            seen.add(person.name)
        return list(map(self._sample, self._records.persons))

    @cached_property
    def _victims(self) -> list[Sample]:
        return disaster.victims(self._dvi) if self._dvi else []

    @cached_property
    def _families(self) -> list[disaster.Family]:
        return disaster.families(self._dvi) if self._dvi else []

    @cached_property
    def _typed(self) -> list[Sample]:
        members = (member for family in self._families for member in family.members)
        return [sample for sample in (*self._persons, *self._victims, *members) if sample.entries]

    @cached_property
    def _typed_alleles(self) -> dict[str, set[str]]:
        """By marker: those of the database in its order, and then any others."""
        alleles: dict[str, set[str]] = {marker.name: set() for marker in self._records.markers}
        for sample in self._typed:
            for entry in sample.entries:
                alleles.setdefault(entry.marker, set()).update(entry.cells)
        return {marker: seen for marker, seen in alleles.items() if seen}

    def _calls(self, samples: Sequence[Sample]) -> Calls:
        entries = [entry for sample in samples for entry in sample.entries]
        sexes = {sample.name: sample.sex for sample in samples}
        calls = from_entries(self.name, entries, list(sexes), list(self._typed_alleles))
        return calls._replace(sex=np.array([sexes[name] for name in calls.ids], np.int8))

    def calls(self) -> Calls:
        """Everyone who is typed, for `read_profiles`."""
        return self._calls(self._typed)

    def profiles(self) -> Profiles:
        """The typed persons of an ordinary file."""
        if not (typed := [person for person in self._persons if person.entries]):
            hint = "; for its victims and families, use forensic dvi" if self._dvi else ""
            raise InputError(f"{self.name} has no typed persons{hint}")
        warn_of_y_markers([calls := self._calls(typed)])
        return assemble([calls])

    def frequencies(self) -> Frequencies:
        return database_frequencies(self.name, self._records.markers)

    def models(self, settings: Settings, wanted: Collection[str] = ()) -> dict[str, MarkerModel]:
        """The stored model, with theta, of each marker that is typed and, if any are, `wanted`.

        `settings` is the user's model options. They are not applied here, but each lifts the
        refusal of the stored feature that it replaces.
        """
        typed = {marker_key(name): seen for name, seen in self._typed_alleles.items()}
        used = typed.keys() & (map(marker_key, wanted) if wanted else typed)
        markers = [marker for marker in self._records.markers if marker_key(marker.name) in used]
        marked = [sample.name for sample in self._typed if sample.may_drop_out]
        models = {m.name: stored_model(m, self._records.theta, marked, settings) for m in markers}
        floored = []
        for marker in (marker for marker in markers if marker.minor_freq > 0):
            table = dict(zip(map(spell_allele, marker.alleles), marker.freqs, strict=True))
            seen = map(spell_allele, typed[marker_key(marker.name)])
            if any(table.get(allele, 0.0) < marker.minor_freq for allele in seen):
                floored.append(f"{marker.name} ({marker.minor_freq:g})")
        if floored and "min_freq" not in settings:
            warn(
                f"{self.name}: a typed allele is rarer than the minor allele frequency at "
                f"{listing(floored)}, which applies only if given with --min-freq"
            )
        return models

    def _pedigree(self, own: Relations) -> Pedigree:
        sexes = {person.name: person.sex for person in self._persons}
        links = []
        for relations in (self._records.known, own):
            extras = [Sex.FEMALE] * relations.extra_females + [Sex.MALE] * relations.extra_males
            for sex in extras:
                sexes[unused_name(f"extra {sex.name.lower()} {len(sexes) + 1}", sexes)] = sex
            names = list(sexes)
            for parent, child, is_direct, place in relations.links:
                if is_direct:
                    raise direct_fault(place)
                if max(parent, child) >= len(names):
                    raise InputError(f"{place}: there is no person {max(parent, child)} to link")
                links.append((names[parent], names[child], place))
        return checked_pedigree(f"{self.name}, pedigree {own.name}", linked_people(sexes, links))

    def _named(self, option: str, name: str) -> int | None:
        """The index of a pedigree, or None for everyone being unrelated."""
        names = [pedigree.name for pedigree in self._records.pedigrees]
        found = [i for i, own in enumerate(names) if own == name]
        found = found or [i for i, own in enumerate(names) if own.casefold() == name.casefold()]
        if len(found) == 1 or (not found and option == "--hd" and name.casefold() == "unrelated"):
            return found[0] if found else None
        cause = "names several pedigrees of" if found else "is not a pedigree of"
        hint = "" if found else suggestion(name, names)
        raise InputError(f"{option} {name} {cause} {self.name}{hint}, which has {listing(names)}")

    def hypotheses(self, hp: str | None, hd: str | None) -> tuple[Pedigree, Pedigree | None]:
        """The pedigrees with these names. Of two, the first is Hp. A lone one leaves Hd open."""
        stored = self._records.pedigrees
        if not stored:
            raise InputError(f"{self.name} has no pedigrees")
        if len(stored) > 2 and None in (hp, hd):
            raise InputError(
                f"{self.name} has {len(stored)} pedigrees; choose with --hp and --hd from "
                f"{listing((pedigree.name for pedigree in stored), None)}"
            )
        first = None if hp is None else self._named("--hp", hp)
        second = None if hd is None else self._named("--hd", hd)
        if first is None:
            first = 1 if second == 0 and len(stored) == 2 else 0
        if hd is None and len(stored) == 2:
            second = 1 - first
        if second is None:
            return self._pedigree(stored[first]), None if hd is None else UNRELATED
        return self._pedigree(stored[first]), self._pedigree(stored[second])

    def event(self) -> FamiliasEvent:
        """The victims and the families of a DVI file."""
        if not self._victims:
            raise InputError(f"{self.name} has no victims (unidentified persons) in a DVI part")
        if not self._families:
            raise InputError(f"{self.name} has no reference family")
        people: dict[str, Person] = {}
        missing: dict[str, Sex] = {}
        family_of: dict[str, str] = {}
        for family in self._families:
            links = disaster.family_links(family)
            sexes = {member.name: member.sex for member in family.members}
            sexes |= {name: Sex.UNKNOWN for link in links for name in link[:2] if name not in sexes}
            own_missing = {
                name: sex
                for name, sex in settled_sexes(sexes, links).items()
                if name.startswith(f"{family.name}/Missing")
            }
            if not own_missing:
                raise InputError(f"{family.section.place}: nobody in {family.name} is Missing")
            members = linked_people(sexes, links)
            if shared := people.keys() & members.keys():
                raise InputError(f"{family.section.place}: {min(shared)} is in two families")
            people |= members
            missing |= own_missing
            family_of |= dict.fromkeys(members, family.name)
        typed = [member for family in self._families for member in family.members if member.entries]
        remains, references = self._calls(self._victims), self._calls(typed)
        warn_of_y_markers([remains])
        pedigree = checked_pedigree(self.name, people)
        return FamiliasEvent(
            assemble([remains]), assemble([references]), pedigree, missing, family_of
        )


def read_familias(source: Source | str) -> FamiliasFile:
    """Read a .fam file from a path, or `-` for standard input."""
    opened = source if isinstance(source, Source) else Source(source, "a Familias file")
    if not opened.is_familias():
        raise InputError(
            f'{opened.name} is not a Familias file, which starts with "Output from Familias'
        )
    text = opened.text()
    records = read_records(opened.name, text)
    sections = disaster.read_sections(opened.name, records.sections)
    dvi = sections.part("DVI")
    if dvi and text == text.rstrip() and records.sections[-1][1].startswith("Child="):
        raise InputError(f"{opened.name} seems cut short, as its last line has no end")
    return FamiliasFile(opened.name, records, dvi)
