"""Pedigrees, and the checks that make one usable."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from enum import IntEnum
from functools import cached_property
from typing import NamedTuple

from forensic_cli.errors import InputError, listing, suggestion


class Sex(IntEnum):
    UNKNOWN = 0
    MALE = 1
    FEMALE = 2


class Person(NamedTuple):
    """A founder has no parents. People with the same `twin` label are identical twins."""

    father: str | None = None
    mother: str | None = None
    sex: Sex = Sex.UNKNOWN
    twin: str = ""


@dataclass(frozen=True)
class Pedigree:
    """People by id, in one or more components. Make one with `checked_pedigree`.

    `name` is what messages call it, usually its file.
    """

    name: str
    people: Mapping[str, Person]

    def __contains__(self, person: object) -> bool:
        return person in self.people

    @cached_property
    def _first_twins(self) -> dict[str, str]:
        return {person.twin: name for name, person in reversed(list(self.people.items()))}

    def genome(self, person: str) -> str:
        """The id under which a person's genotype is known: the first of identical twins."""
        twin = self.people[person].twin if person in self else ""
        return self._first_twins[twin] if twin else person

    def sex(self, person: str) -> Sex:
        return self.people[person].sex if person in self else Sex.UNKNOWN

    def require(self, person: str, option: str) -> None:
        if person not in self:
            hint = suggestion(person, self.people)
            raise InputError(f"{option} {person} is not in {self.name}{hint}")

    def with_sexes(self, sexes: Iterable[tuple[str, Sex]]) -> "Pedigree":
        """Settle unknown sexes. Someone who is not in the pedigree joins it as a founder."""
        people = dict(self.people)
        for name, sex in sexes:
            if (person := people.get(name, Person())).sex == Sex.UNKNOWN:
                people[name] = person._replace(sex=sex)
        return checked_pedigree(self.name, people)


UNRELATED = Pedigree("unrelated", {})


def _find_cycle(people: Mapping[str, Person]) -> list[str]:
    from graphlib import CycleError, TopologicalSorter

    parents = {name: [p for p in person[:2] if p is not None] for name, person in people.items()}
    try:
        TopologicalSorter(parents).prepare()
    except CycleError as error:
        return list(map(str, error.args[1]))
    return []


def checked_pedigree(
    name: str, people: Mapping[str, Person], places: Mapping[str, str] | None = None
) -> Pedigree:
    """Refuse what cannot be a pedigree, and give parents and twins the sex that they must have.

    `places` says where each person is written, for messages.
    """
    checked = dict(people)

    def fault(person: str, cause: str) -> InputError:
        return InputError(f"{(places or {}).get(person, name)}: {cause}")

    if cycle := _find_cycle(people):
        raise fault(cycle[0], f"{cycle[0]} is their own ancestor, in the cycle {listing(cycle)}")
    for child, person in people.items():
        if (person.father is None) != (person.mother is None):
            raise fault(child, f"{child} has one parent; give both, adding an untyped founder")
        roles = (person.father, "father", Sex.MALE), (person.mother, "mother", Sex.FEMALE)
        for parent, role, sex in roles:
            if parent is None:
                continue
            if parent not in people:
                raise fault(
                    child,
                    f"{parent}, the {role} of {child}, has no row{suggestion(parent, people)}; "
                    "--add-founders adds such parents",
                )
            if checked[parent].sex not in (Sex.UNKNOWN, sex):
                known = checked[parent].sex.name.lower()
                why = known if people[parent].sex else f"{known} as the parent of someone else"
                raise fault(child, f"{parent} is the {role} of {child}, but is {why}")
            checked[parent] = checked[parent]._replace(sex=sex)

    twins: dict[str, list[str]] = {}
    for member, person in checked.items():
        if person.twin:
            twins.setdefault(person.twin, []).append(member)
    for members in twins.values():
        sexes = {checked[member].sex for member in members} - {Sex.UNKNOWN}
        if len(sexes) > 1 or len({checked[member][:2] for member in members}) > 1:
            what = "sex" if len(sexes) > 1 else "parents"
            raise fault(members[-1], f"the identical twins {listing(members)} differ in {what}")
        for member in members:
            checked[member] = checked[member]._replace(sex=max(sexes, default=Sex.UNKNOWN))
    return Pedigree(name, checked)
