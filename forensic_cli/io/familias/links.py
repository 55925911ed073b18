"""Pedigrees from links between a parent and a child, which is how Familias stores them."""

from collections.abc import Container, Mapping, Sequence

from forensic_cli.errors import InputError, listing
from forensic_cli.genetics.pedigree import Person, Sex

# Parent, child and place.
NamedLink = tuple[str, str, str]
_OPPOSITE = {Sex.MALE: Sex.FEMALE, Sex.FEMALE: Sex.MALE}


def direct_fault(place: str) -> InputError:
    return InputError(
        f"{place}: a Direct link (twins, or a direct match) is not read from Familias files; "
        "use a pedigree file with a twin column"
    )


def unused_name(name: str, taken: Container[str]) -> str:
    while name in taken:
        name += "'"
    return name


def _parents(links: Sequence[NamedLink]) -> dict[str, dict[str, str]]:
    """Each child's parents, with the place of each link."""
    parents: dict[str, dict[str, str]] = {}
    for parent, child, place in links:
        parents.setdefault(child, {})[parent] = place
        if len(parents[child]) > 2:
            raise InputError(f"{place}: {child} has three parents, {listing(parents[child])}")
    return parents


def settled_sexes(sexes: Mapping[str, Sex], links: Sequence[NamedLink]) -> dict[str, Sex]:
    """Someone of unknown sex has the opposite of the other parent of their child."""
    settled = dict(sexes)
    couples = [tuple(pair) for pair in _parents(links).values() if len(pair) == 2]
    couples += [couple[::-1] for couple in couples]
    while news := {a: _OPPOSITE[settled[b]] for a, b in couples if settled[b] and not settled[a]}:
        settled |= news
    return settled


def linked_people(sexes: Mapping[str, Sex], links: Sequence[NamedLink]) -> dict[str, Person]:
    """A child of a lone parent gets an untyped founder of its own as the other.

    A parent whose sex nothing settles becomes a father.
    """
    sexes = settled_sexes(sexes, links)
    for parent, _, _ in links:
        if sexes[parent] == Sex.UNKNOWN:
            sexes = settled_sexes(sexes | {parent: Sex.MALE}, links)
    people = {name: Person(sex=sex) for name, sex in sexes.items()}
    for child, parents in _parents(links).items():
        by_sex = {sexes[parent]: parent for parent in parents}
        if len(by_sex) < len(parents):
            role = "fathers" if Sex.MALE in by_sex else "mothers"
            raise InputError(
                f"{[*parents.values()][-1]}: {child} has two {role}, {listing(parents)}"
            )
        for sex, role in ((Sex.MALE, "father"), (Sex.FEMALE, "mother")):
            if sex not in by_sex:
                by_sex[sex] = unused_name(f"{child}'s {role}", people)
                people[by_sex[sex]] = Person(sex=sex)
        people[child] = Person(by_sex[Sex.MALE], by_sex[Sex.FEMALE], sexes[child])
    return people
