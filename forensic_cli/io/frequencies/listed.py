"""Frequencies as a file lists them, and the checks that make them a table that sums to 1."""

import math
from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple

from forensic_cli.errors import InputError, listing, suggestion, warn
from forensic_cli.io.lab_words import (
    NO_ALLELE_MARKS,
    date_fault,
    is_amelogenin,
    is_date,
    is_y_marker,
    read_allele,
)
from forensic_cli.io.numbers import BadCell, parse_numbers
from forensic_cli.names import marker_key

WARN_BEYOND, REFUSE_BEYOND = 0.001, 0.05
NOT_LISTED = ("", "NA", "N/A", "-", "\u2013")
_TOTALS = ("total", "totals", "sum")
_ROUNDING = 1e-12


class Listed(NamedTuple):
    """The cells of one population, an entry for each allele of each marker.

    `place` takes an entry's index. `are_counts` is set where the file says so.
    """

    name: str
    markers: Sequence[str]
    alleles: Sequence[str]
    values: Sequence[str]
    place: Callable[[int], str]
    commas_expected: bool = False
    are_counts: bool = False


def choose_population(name: str, populations: Iterable[str], wanted: str | None) -> str:
    """The casefolded name of the population to use. One without a name is the empty text."""
    known = {population.casefold(): population for population in dict.fromkeys(populations)}
    names = listing((population or "(no name)" for population in known.values()), None)
    if wanted is None:
        if len(known) > 1:
            raise InputError(f"{name} has several populations; choose with --population: {names}")
        return next(iter(known), "")
    if not any(known):
        raise InputError(f"--population {wanted}: {name} does not name any population")
    if wanted.strip().casefold() not in known:
        hint = suggestion(wanted, known.values())
        raise InputError(f"--population {wanted} is not in {name}{hint}, which has {names}")
    return wanted.strip().casefold()


def _values_by_marker(listed: Listed) -> dict[str, dict[str, float]]:
    def fault(entry: int, cause: str) -> InputError:
        what = f"{listed.markers[entry]} allele {listed.alleles[entry]}".strip()
        return InputError(f"{listed.place(entry)}, {what}: {cause}")

    first_spelling: dict[str, str] = {}
    names = {
        marker: first_spelling.setdefault(key, marker)
        for marker in dict.fromkeys(listed.markers)
        if not (is_amelogenin(key := marker_key(marker)) or is_y_marker(key))
    }
    spelled = {a: read_allele(a) for a in set(listed.alleles) if a.casefold() not in _TOTALS}
    dates = set(filter(is_date, spelled))
    entries = [
        entry
        for entry, (marker, allele) in enumerate(zip(listed.markers, listed.alleles, strict=True))
        if marker in names and allele in spelled
    ]
    cells = [listed.values[entry].removesuffix("%").rstrip() for entry in entries]
    try:
        values = parse_numbers(cells, NOT_LISTED, listed.commas_expected).tolist()
    except BadCell as bad:
        raise fault(entries[bad.row], bad.cause) from None

    tables: dict[str, dict[str, float]] = {name: {} for name in names.values()}
    for entry, value in zip(entries, values, strict=True):
        if value == 0 or value != value:
            continue
        marker, written = listed.markers[entry], listed.alleles[entry]
        table, allele = tables[names[marker]], spelled[written]
        if not 0 < value < 1e100:
            cause = "negative" if value < 0 else "too large"
            raise fault(entry, f"the frequency {listed.values[entry]} is {cause}")
        if not (marker and allele):
            missing = "allele" if marker else "marker"
            raise InputError(f"{listed.place(entry)}: {listed.values[entry]} has no {missing}")
        if written in dates:
            raise fault(entry, date_fault(written))
        if allele in table:
            raise fault(entry, f"{allele} is listed twice")
        table[allele] = value
    return {marker: table for marker, table in tables.items() if table}


def _check_allele_names(name: str, tables: dict[str, dict[str, float]]) -> None:
    """A SNP coded 0/1, or an indel written -/AT, would be read from profiles as half typed.

    Beside several other alleles, 0 is a null allele, which nobody is typed with.
    """
    for marker, table in tables.items():
        if marks := NO_ALLELE_MARKS.intersection(table) - ({"0"} if len(table) > 2 else set()):
            raise InputError(
                f"{name}: {marker} has an allele called {min(marks)}, which in a profile means "
                "no allele; use other names in both, such as 1 and 2"
            )


def normalised(listed: Listed) -> dict[str, dict[str, float]]:
    """Each marker divided by its sum. The values are counts, or all sums are near 1 or near 100."""
    tables = _values_by_marker(listed)
    if not tables:
        raise InputError(f"{listed.name} holds no allele frequencies")
    _check_allele_names(listed.name, tables)
    sums = {marker: math.fsum(table.values()) for marker, table in tables.items()}
    values = [value for table in tables.values() for value in table.values()]
    if not (all(map(float.is_integer, values)) and (listed.are_counts or max(values) > 1)):
        whole = 100 if sum(total > 10 for total in sums.values()) > len(sums) / 2 else 1

        def off_by_over(share: float) -> list[str]:
            limit = share + _ROUNDING
            return [f"{m} ({s:.6g})" for m, s in sums.items() if abs(s / whole - 1) > limit]

        if far := off_by_over(REFUSE_BEYOND):
            raise InputError(
                f"{listed.name}: the frequencies do not sum to {whole} at {listing(far)}"
            )
        if near := off_by_over(WARN_BEYOND):
            warn(f"{listed.name}: rescaled to sum to {whole}: {listing(near, 100)}")
    return {
        marker: {allele: value / sums[marker] for allele, value in table.items()}
        for marker, table in tables.items()
    }
