"""The part of a Familias file that has one value a line, read without judging what it means."""

import math
import re
from typing import NamedTuple

from forensic_cli.errors import InputError
from forensic_cli.genetics.pedigree import Sex

MAX_EXTRAS = 10_000
_NUMBER = r"[+-]?(?:[0-9]+[.,]?[0-9]*|[.,][0-9]+)(?:[eE][+-]?[0-9]+)?"


class PersonRecord(NamedTuple):
    """A genotype is two allele indices, a marker index, and its place."""

    name: str
    sex: Sex
    may_drop_out: bool
    genotypes: list[tuple[int, int, int, str]]
    place: str


class Link(NamedTuple):
    parent: int
    child: int
    is_direct: bool
    place: str


class Relations(NamedTuple):
    name: str
    extra_females: int
    extra_males: int
    links: list[Link]


class MutationRecord(NamedTuple):
    model: int
    rate: float
    range: float
    rate2: float


class MarkerRecord(NamedTuple):
    """`silent` is None without a silent allele. `line` is that of the first allele."""

    name: str
    female: MutationRecord
    male: MutationRecord
    silent: float | None
    dropout: float
    minor_freq: float
    alleles: list[str]
    freqs: list[float]
    place: str
    line: int


class Records(NamedTuple):
    """`sections` is the numbered lines that follow the database, such as the DVI part."""

    persons: list[PersonRecord]
    known: Relations
    pedigrees: list[Relations]
    theta: float
    markers: list[MarkerRecord]
    sections: list[tuple[int, str]]


class _Lines:
    def __init__(self, name: str, text: str) -> None:
        self.name, self.number = name, 0
        self.lines = [line.strip() for line in re.split(r"\r\n|\r|\n", text.rstrip())]

    def place(self) -> str:
        return f"{self.name}, line {self.number}"

    def error(self, cause: str) -> InputError:
        return InputError(f"{self.place()}: {cause}")

    def match(self, pattern: str, what: str) -> re.Match[str]:
        if self.number == len(self.lines):
            raise self.error(f"the file is cut short, and {what} should follow")
        line, self.number = self.lines[self.number], self.number + 1
        if found := re.fullmatch(pattern, line):
            return found
        cut = "; is the file cut short?" if self.number == len(self.lines) else ""
        raise self.error(f"expected {what}, but found {line[:60] or 'an empty line'}{cut}")

    def text(self, what: str) -> str:
        return self.match('"(.*)"', f"{what} in quotes")[1].strip()

    def flag(self, what: str) -> bool:
        return self.match("#(TRUE|FALSE)#", f"#TRUE# or #FALSE# for {what}")[1] == "TRUE"

    def count(self, what: str, most: int = 10**9) -> int:
        if (value := int(self.match("[0-9]{1,9}", what)[0])) > most:
            raise self.error(f"{what} is {value}, past the limit of {most:,}")
        return value

    def real(self, what: str) -> float:
        return float(self.match(_NUMBER, what)[0].replace(",", "."))

    def labelled(self, label: str, remark: str) -> float:
        """A number in the remark on the present line. Old files lack these, and mean 0."""
        if label not in remark:
            return 0.0
        if found := re.search(rf"{label}\s*[:=]\s*({_NUMBER})\s*[,;)]", remark):
            return float(found[1].replace(",", "."))
        raise self.error(f"{label} has no number in {remark.strip()}")


def _person(lines: _Lines) -> PersonRecord:
    name, place = lines.text("a person's name"), lines.place()
    lines.flag(name)
    remark = lines.match(r"-?[0-9]+(\s.*|\(.*)?", f"the year of birth of {name}")[0]
    lines.flag(name)
    sex = Sex.MALE if lines.flag(f"the sex of {name}") else Sex.FEMALE
    what = f"an index in the genotypes of {name}"
    genotypes = [
        (lines.count(what), lines.count(what), lines.count(what), lines.place())
        for _ in range(lines.count(f"the number of genotypes of {name}"))
    ]
    return PersonRecord(name, sex, "dropout" in remark.lower(), genotypes, place)


def _relations(lines: _Lines, name: str) -> Relations:
    females = lines.count(f"the number of extra females in {name}", MAX_EXTRAS)
    males = lines.count(f"the number of extra males in {name}", MAX_EXTRAS)
    links = []
    for _ in range(lines.count(f"the number of links in {name}")):
        parent, child = (
            lines.match(r"([0-9]{1,9})(\D*Direct.*)?", f"the index of a {role} in {name}")
            for role in ("parent", "child")
        )
        links.append(Link(int(parent[1]), int(child[1]), any((parent[2], child[2])), lines.place()))
    return Relations(name, females, males, links)


def _pedigree(lines: _Lines) -> Relations:
    lines.count("a pedigree's index")
    return _relations(lines, lines.text("a pedigree's name"))


def _marker(lines: _Lines) -> MarkerRecord:
    name, place = lines.text("a marker's name"), lines.place()
    rates = [lines.real(f"a mutation rate of {name}") for _ in range(2)]
    models = [int(lines.match("[0-4]", f"a mutation model of {name}, 0 to 4")[0]) for _ in range(2)]
    lines.count(f"the number of alleles of {name}")
    ranges = [lines.real(f"a mutation range of {name}") for _ in range(2)]
    rates2 = [lines.real(f"a second mutation rate of {name}") for _ in range(2)]
    has_silent = lines.flag(f"a silent allele at {name}")
    silent = lines.real(f"the silent frequency of {name}")
    size = lines.match(r"([0-9]{1,9})(\s*\(.*\)|)", f"the number of alleles of {name}")
    dropout = lines.labelled("Dropout probability", size[2])
    minor_freq = lines.labelled("Minor allele frequency", size[2])
    line, alleles, freqs = lines.number + 1, [], []
    for _ in range(int(size[1])):
        alleles.append(lines.text(f"an allele of {name}"))
        freqs.append(lines.real(f"the frequency of {name} allele {alleles[-1]}"))
    female, male = map(MutationRecord, models, rates, ranges, rates2)
    return MarkerRecord(
        name,
        female,
        male,
        silent if has_silent else None,
        dropout,
        minor_freq,
        alleles,
        freqs,
        place,
        line,
    )


def _theta(lines: _Lines) -> float:
    head = lines.match(r"#(TRUE|FALSE)#(\s*\(.*\)|)", "the start of the database")
    if head[1] == "TRUE":
        raise lines.error("the file holds stored results, which are not read; save it without them")
    if (count := lines.labelled("#Databases", head[2])) > 1:
        raise lines.error(f"the file has several databases ({count:g}); save it with only one")
    if not 0 <= (theta := lines.labelled("Theta/Kinship/Fst", head[2])) < 1:
        raise lines.error(f"theta is {theta:g}; it must be at least 0 and below 1")
    return theta


def read_records(name: str, text: str) -> Records:
    lines = _Lines(name, text)
    lines.match('"Output from Familias.*', '"Output from Familias", which starts a .fam file')
    lines.match(".*", "a comment")
    version = lines.match(".*", "the version")[0]
    if lines.lines[3:4] == ['""']:
        lines.number += 1
    persons = [_person(lines) for _ in range(lines.count("the number of persons"))]
    lines.match('"Known relations"', '"Known relations"')
    known = _relations(lines, "the known relations")
    pedigrees = [_pedigree(lines) for _ in range(lines.count("the number of pedigrees"))]
    theta, count = _theta(lines), lines.count("the number of markers")
    if lines.flag("the database's name"):
        lines.text("the database's name")
    markers = [_marker(lines) for _ in range(count)]

    rest = enumerate(lines.lines[lines.number :], lines.number + 1)
    sections = [(number, line) for number, line in rest if line]
    if sections and not sections[0][1].startswith("["):
        lines.number = sections[0][0]
        raise lines.error(f"{sections[0][1][:60]} follows the last of the {count} markers")
    if "DVI" in version and not sections:
        raise lines.error("the file is cut short, and [DVI] should follow")
    # A file that ends within its last number differs from a whole one only in that sum.
    may_be_cut = markers and not sections and text == text.rstrip()
    if may_be_cut and math.fsum(markers[-1].freqs) < 1 - 1e-9:
        raise lines.error("the file seems cut short, as its last line has no end")
    return Records(persons, known, pedigrees, theta, markers, sections)
