"""The built-in pedigrees, and the pairs of hypotheses that commands compare."""

from collections.abc import Sequence
from typing import NamedTuple

from forensic_cli.errors import InputError, listing, suggestion
from forensic_cli.genetics.pedigree import Pedigree, Person, Sex, checked_pedigree
from forensic_cli.genetics.typings import Hypothesis

# The smallest pedigree through males that relates A and B, as "child father mother".
_FAMILIES = {
    "same-person": [],
    "parent-child": ["B A m"],
    "full-siblings": ["A f m", "B f m"],
    "half-siblings": ["A f m1", "B f m2"],
    "grandparent": ["f A m1", "B f m2"],
    "avuncular": ["A f m", "f2 f m", "B f2 m2"],
    "first-cousins": ["f1 f m", "f2 f m", "A f1 m1", "B f2 m2"],
    "second-cousins": ["f1 f m", "f2 f m", "f3 f1 m1", "f4 f2 m2", "A f3 m3", "B f4 m4"],
    "unrelated": [],
}
RELATIONSHIPS = tuple(_FAMILIES)
# An id that no file can hold, as cells are trimmed.
CANDIDATE = " the candidate"


class Comparison(NamedTuple):
    """Hp and Hd, over the same profiles in the same order.

    The profile `candidate`, if there is one, is the missing person under Hp. A comparison that is
    `sexless` runs through males whatever the people's sex, and cannot weigh X markers.
    """

    hp: Hypothesis
    hd: Hypothesis
    candidate: int | None = None
    sexless: bool = False


def named_relationship(name: str, option: str = "--relationship") -> Hypothesis:
    """Two profiles, of which the first is the elder where the two differ."""
    if (key := name.lower().replace("_", "-").replace(" ", "-")) not in _FAMILIES:
        raise InputError(
            f"{option} {name} is not known{suggestion(name, RELATIONSHIPS)}; "
            f"the names are {listing(RELATIONSHIPS)}"
        )
    families = [line.split() for line in _FAMILIES[key]]
    people = {person: Person() for family in families for person in family}
    people |= {child: Person(father, mother) for child, father, mother in families}
    return Hypothesis(checked_pedigree(key, people), ["A", "A" if key == "same-person" else "B"])


def pair_comparison(relationship: str, versus: str = "unrelated") -> Comparison:
    return Comparison(
        named_relationship(relationship), named_relationship(versus, "--versus"), sexless=True
    )


def trio_comparison() -> Comparison:
    """The profiles of a mother, her child, and a man who is the father or else unrelated."""

    def fathered_by(father: str) -> Hypothesis:
        people = {name: Person(sex=Sex.MALE) for name in ("man", father)}
        people |= {"mother": Person(), "child": Person(father, "mother")}
        return Hypothesis(checked_pedigree("--trio", people), ["mother", "child", "man"])

    return Comparison(fathered_by("man"), fathered_by("another man"))


def pedigree_comparison(hp: Pedigree, hd: Pedigree, people: Sequence[str]) -> Comparison:
    return Comparison(Hypothesis(hp, people), Hypothesis(hd, people))


def missing_comparison(pedigree: Pedigree, missing: str, references: Sequence[str]) -> Comparison:
    """The references' profiles, then a candidate's: the missing person, or one more founder."""
    pedigree.require(missing, "--missing")
    hp, hd = (Hypothesis(pedigree, [*references, last]) for last in (missing, CANDIDATE))
    return Comparison(hp, hd, candidate=len(references))
