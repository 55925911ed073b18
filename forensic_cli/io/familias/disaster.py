"""The DVI part of a Familias file: sections nested by their brackets, holding key= value lines."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from forensic_cli.errors import InputError, listing, suggestion
from forensic_cli.genetics.pedigree import Sex
from forensic_cli.io.familias.links import NamedLink, direct_fault
from forensic_cli.io.lab_words import SEX_WORDS, sex_fault
from forensic_cli.io.profiles.long import Entry

REFERENCE_PEDIGREE = "Reference pedigree"


class Value(NamedTuple):
    key: str
    text: str
    place: str


@dataclass
class Section:
    title: str
    place: str
    values: list[Value] = field(default_factory=list)
    sections: list["Section"] = field(default_factory=list)

    def all(self, *keys: str) -> list[Value]:
        return [value for value in self.values if value.key in keys]

    def one(self, key: str) -> Value:
        if len(found := self.all(key)) != 1 or not found[0].text:
            raise InputError(f"{self.place}: {self.title} needs one {key}; is the file cut short?")
        return found[0]

    def part(self, title: str) -> "Section | None":
        found = [section for section in self.sections if section.title == title]
        if found[1:]:
            raise InputError(f"{found[1].place}: the section {title} is there twice")
        return found[0] if found else None

    def required(self, title: str) -> "Section":
        if (section := self.part(title)) is None:
            raise InputError(f"{self.place}: {self.title} has no {title}; is the file cut short?")
        return section

    def check_count(self, key: str, found: int) -> None:
        if (stated := self.one(key)).text != str(found):
            raise InputError(
                f"{stated.place}: {key} is {stated.text}, but {found} follow; "
                "the file is cut short or damaged"
            )

    def counted(self, key: str) -> list["Section"]:
        self.check_count(key, len(self.sections))
        return self.sections


class Sample(NamedTuple):
    """A person of either part of the file, with alleles by name."""

    name: str
    sex: Sex
    entries: list[Entry]
    may_drop_out: bool = False


class Family(NamedTuple):
    name: str
    members: list[Sample]
    section: Section


def read_sections(name: str, lines: Sequence[tuple[int, str]]) -> Section:
    path = [Section("the file", name)]
    for number, line in lines:
        place = f"{name}, line {number}"
        if heading := re.fullmatch(r"(\[+)([^\[\]]*)\]+", line):
            del path[len(heading[1]) :]
            path[-1].sections.append(Section(heading[2].strip(), place))
            path.append(path[-1].sections[-1])
        else:
            key, _, text = line.partition("=")
            path[-1].values.append(Value(key.strip(), text.strip(), place))
    return path[0]


def _sample(section: Section, prefix: str = "") -> Sample:
    name, gender = prefix + section.one("Name").text, section.one("Gender")
    if (sex := SEX_WORDS.get(gender.text.casefold())) is None:
        raise InputError(f"{gender.place}: {sex_fault(gender.text)}")
    data = section.required("DNA data")
    keys = ("SystemName", "Allele1", "Allele2")
    values = [value for value in data.values if value.key != "nSystems"]
    for index, value in enumerate(values):
        if value.key != keys[index % 3] or not (value.text or index % 3):
            raise InputError(f"{value.place}: expected {keys[index % 3]}= and its value")
    data.check_count("nSystems", len(values) // 3)
    entries = [
        Entry(name, marker.text, (first.text, second.text), marker.place)
        for marker, first, second in zip(values[::3], values[1::3], values[2::3], strict=False)
    ]
    if len(values) % 3:
        raise InputError(f"{values[-1].place}: the last genotype of {name} is cut short")
    return Sample(name, sex, entries)


def victims(dvi: Section) -> list[Sample]:
    return list(map(_sample, dvi.required("Unidentified persons").counted("nPersons")))


def families(dvi: Section) -> list[Family]:
    found: dict[str, Family] = {}
    for section in dvi.required("Reference Families").counted("nFamilies"):
        if (name := section.one("Name").text) in found:
            raise InputError(f"{section.place}: two reference families are named {name}")
        members: dict[str, Sample] = {}
        for person in section.required("Persons").counted("nPersons"):
            member = _sample(person, f"{name}/")
            if members.setdefault(member.name, member) is not member:
                raise InputError(f"{person.place}: {member.name} is listed twice")
        found[name] = Family(name, list(members.values()), section)
    return list(found.values())


def _pedigree(family: Family) -> Section:
    stored = family.section.required("Pedigrees").counted("nPedigrees")
    others = [one for one in stored if one.one("Name").text != REFERENCE_PEDIGREE]
    if len(chosen := others or stored) != 1:
        names = listing(one.one("Name").text for one in chosen) or "none"
        raise InputError(
            f"{family.section.place}: {family.name} needs one pedigree, apart from its "
            f"{REFERENCE_PEDIGREE}, but has {names}"
        )
    return chosen[0]


def family_links(family: Family) -> list[NamedLink]:
    pedigree = _pedigree(family)
    values = [value for value in pedigree.values if value.key not in ("Name", "nRelations")]
    listed = {member.name for member in family.members}
    ids = [f"{family.name}/{value.text}" for value in values]
    for index, (value, member) in enumerate(zip(values, ids, strict=True)):
        if "Direct" in value.key or ("Direct" in value.text and member not in listed):
            raise direct_fault(value.place)
        if value.key != (key := ("Parent", "Child")[index % 2]):
            raise InputError(f"{value.place}: expected {key}=, but found {value.key}")
        if member not in listed and not value.text.startswith("Missing"):
            hint = suggestion(member, listed)
            raise InputError(f"{value.place}: {member} is linked but not listed{hint}")
    if len(values) % 2:
        raise InputError(f"{values[-1].place}: the link is cut short, and has no child")
    pedigree.check_count("nRelations", len(values) // 2)
    return list(zip(ids[::2], ids[1::2], (value.place for value in values[::2]), strict=True))
