"""What every layout of profiles comes down to, and what one sample's call at one marker means."""

import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import lru_cache
from types import MappingProxyType
from typing import NamedTuple

import numpy as np

from forensic_cli.arrays import Coded, Ints
from forensic_cli.errors import InputError
from forensic_cli.genetics.alleles import allele_order, is_numeric, spell_allele
from forensic_cli.genetics.pedigree import Sex
from forensic_cli.io.lab_words import (
    NO_ALLELE_MARKS,
    NOT_AVAILABLE,
    date_fault,
    is_date,
    read_allele,
)

MAX_GENOTYPES = 10**8
_OFF_LADDER = r"OL\b.*|OMR|[<>].*"
_TWO_ALLELES = r"[0-9.,]*[0-9]\s*([-\u2013/;:|+&\\\s]|,\s)\s*[0-9][-0-9.,/:\s]*|\w[/|,]\w"
# A negative number, one with two marks, one that an analyst has flagged, a spreadsheet's error.
_NOT_AN_ALLELE = r"-[0-9.,]+|[0-9]+[.,][0-9]+[.,][0-9.,]+|[(\[]?[0-9.,]+ ?[)\]?*!]+|#[A-Z/0]+[!?]"
_ONE_OR_TWO = r"(?<![0-9.])([5-9]|[1-9][0-9]+),[1-4](?![0-9.])"


class Calls(NamedTuple):
    """One file as it was written: `cells[codes[row, marker]]` is the cells of one call.

    Rows may share an id, and `markers` still has Amelogenin and the Y markers. `separator` parts
    the alleles within a cell, and is empty if each has its own. `place` takes a row and a marker.
    `sex` and `population` have an entry per row. `rejected` is as in `Profiles`.
    """

    ids: Sequence[str]
    markers: Sequence[str]
    codes: Ints
    cells: Sequence[tuple[str, ...]]
    separator: str
    place: Callable[[int, int], str]
    sex: Ints | None = None
    population: Coded | None = None
    rejected: Mapping[str, str] = MappingProxyType({})


class Call(NamedTuple):
    """`alleles` holds two in order, one for half a genotype, or none.

    `doubt` says why a call gives no genotype, and `fault` why it cannot be read at all.
    """

    alleles: tuple[str, ...] = ()
    doubt: str = ""
    is_crowded: bool = False
    fault: str = ""


def check_size(name: str, rows: int, markers: int) -> None:
    if rows * markers > MAX_GENOTYPES:
        raise InputError(
            f"{name}: {rows:,} profiles of {markers:,} markers are past the limit of "
            f"{MAX_GENOTYPES:,} genotypes"
        )


def has_slash(cell: str) -> bool:
    return "/" in cell and cell.upper() not in NOT_AVAILABLE and not cell.startswith("#")


def has_dash(cell: str) -> bool:
    """A dash between two alleles, and not one that stands for a missing allele."""
    return "-" in cell and re.search(r"[^,\s-]\s*-\s*[^,\s]", cell) is not None


def find_separator(cells: Iterable[str]) -> str:
    cells = list(cells)
    for separator, holds in (("/", has_slash), ("-", has_dash)):
        if any(holds(cell) and not is_date(cell) for cell in cells):
            return separator
    return ","


def _split(cell: str, separator: str) -> list[str]:
    if not separator or cell.upper() in NO_ALLELE_MARKS or cell.startswith("#"):
        return [cell]
    parts = [part.strip() for part in cell.split(separator)]
    # Where dashes part alleles, the dash for a missing one leaves empty parts: 15-- and --15.
    return [part or "-" for part in parts] if separator == "-" and len(parts) > 1 else parts


def _allele_fault(text: str) -> str:
    if text.upper() in NO_ALLELE_MARKS:
        return ""
    if is_numeric(text):
        is_pair = "," in text and len(spell_allele(text).partition(".")[2]) > 1
    else:
        is_pair = re.fullmatch(_TWO_ALLELES, text) is not None
    if is_pair:
        return f"{text} looks like two alleles where one is expected; part them alike in all cells"
    return f"{text} is not an allele" if re.fullmatch(_NOT_AN_ALLELE, text) else ""


@lru_cache(maxsize=1 << 16)
def read_call(cells: tuple[str, ...], separator: str) -> Call:
    for cell in cells:
        if is_date(cell):
            return Call(fault=date_fault(cell))
        if separator == "," and re.search(_ONE_OR_TWO, cell):
            return Call(fault=f"{cell} is ambiguous: a comma may part alleles or be a decimal mark")
    parts = [part for cell in cells for part in _split(cell, separator)]
    if fault := next(filter(None, map(_allele_fault, parts)), ""):
        return Call(fault=fault)
    parts = list(map(read_allele, parts))
    called = [i for i, part in enumerate(parts) if part and part.upper() not in NO_ALLELE_MARKS]
    alleles = [parts[i] for i in called]
    if len(alleles) > 2:
        return Call(doubt=f"{'/'.join(alleles)} is more than two alleles", is_crowded=True)
    if any(re.fullmatch(_OFF_LADDER, allele, re.I) for allele in alleles):
        return Call(doubt=f"{'/'.join(alleles)} is off the ladder")
    if len(alleles) == 1 and called[0] == 0 and not any(parts[1:2]):
        return Call((alleles[0], alleles[0]))
    return Call(tuple(sorted(alleles, key=allele_order)))


def amelogenin_sex(cells: tuple[str, ...]) -> Sex:
    """Any Y is male, and nothing but X is female."""
    words = set(re.findall("[A-Z]+", " ".join(cells).upper())) - {"NA"}
    if not words.isdisjoint(("Y", "XY", "YX", "YY", "XXY", "XYY")):
        return Sex.MALE
    return Sex.FEMALE if words and words <= {"X", "XX"} else Sex.UNKNOWN


def distinct_numbers(keys: Ints, bound: int) -> tuple[Ints, Ints]:
    """The distinct keys in order, and each key's place among them. All are below `bound`."""
    if bound > 4 * keys.size:
        used, inverse = np.unique(keys, return_inverse=True)
        return used, inverse.reshape(keys.shape).astype(np.int32)
    is_used = np.zeros(bound, bool)  # spares the sort
    is_used[keys] = True
    return np.flatnonzero(is_used), (np.cumsum(is_used, dtype=np.int32) - 1)[keys]


def distinct_calls(
    labels: Sequence[str], columns: Iterable[Ints]
) -> tuple[list[tuple[str, ...]], Ints]:
    """The distinct calls whose cells are coded by `columns`, and the code of each call."""
    cells: list[tuple[str, ...]] = [()]
    codes: Ints = np.zeros(1, np.int32)
    for column in columns:
        keys = codes.astype(np.int64) * len(labels) + column
        used, codes = distinct_numbers(keys, len(cells) * len(labels))
        steps = (divmod(key, len(labels)) for key in used.tolist())
        cells = [(*cells[earlier], labels[label]) for earlier, label in steps]
    return cells, codes
